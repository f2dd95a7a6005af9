// How late the gateway itself is in sending and in reading. Whatever judges a client's path or its silence
// asks here first, so that a gateway that is short of CPU blames no client. Changes only between ticks.
#pragma once

#include "base/durations.h"

#include <stddef.h>

enum { LONG_TICKS_KEPT = 128 };

typedef struct time_span {
    int64_t from_ns, until_ns;
} time_span_t;

typedef struct lateness {
    int64_t read_until_ns; // all that arrived earlier has been read. AMB_NEVER if nothing ever waits
    int64_t overflow_ns;   // when the gateway's own socket was last found to have dropped datagrams
    size_t long_tick_count;
    time_span_t long_ticks[LONG_TICKS_KEPT]; // a ring of the latest
} lateness_t;

static inline lateness_t lateness_none(void) {
    return (lateness_t){.read_until_ns = AMB_NEVER, .overflow_ns = INT64_MIN};
}

// A tick dates all its payloads `tick.from_ns`, and the last of them left at `tick.until_ns`.
void lateness_note_tick(lateness_t *lateness, time_span_t tick);
// When every payload that is dated `sent_ns` or earlier had left, to within 10 ms.
int64_t lateness_departure_ns(const lateness_t *lateness, int64_t sent_ns);
