#include "gateway/core/replication/lateness.h"

#define LONG_TICK_NS (10 * AMB_MS)

void lateness_note_tick(lateness_t *lateness, time_span_t tick) {
    if (tick.until_ns - tick.from_ns > LONG_TICK_NS)
        lateness->long_ticks[lateness->long_tick_count++ % LONG_TICKS_KEPT] = tick;
}

int64_t lateness_departure_ns(const lateness_t *lateness, int64_t sent_ns) {
    size_t count = lateness->long_tick_count, oldest = count > LONG_TICKS_KEPT ? count - LONG_TICKS_KEPT : 0;
    for (size_t i = count; i-- > oldest;) {
        const time_span_t *tick = &lateness->long_ticks[i % LONG_TICKS_KEPT];
        if (tick->from_ns <= sent_ns)
            return amb_max_ns(sent_ns, tick->until_ns);
    }
    // A tick that the ring has forgotten ended before the oldest one in the ring began.
    return oldest ? lateness->long_ticks[oldest % LONG_TICKS_KEPT].from_ns : sent_ns;
}
