#include "gateway/core/world/moments.h"

uint8_t moments_note(moments_t *moments, int64_t time_ns, uint32_t tick) {
    const moment_t *newest = &moments->items[moments->newest];
    if (moments->newest && newest->tick == tick && newest->time_ns == time_ns)
        return moments->newest;
    uint8_t next = (uint8_t)(moments->newest % (MOMENTS - 1) + 1);
    if (moments->items[next].tick == tick)
        return 0;
    moments->items[next] = (moment_t){.time_ns = time_ns, .tick = tick};
    return moments->newest = next;
}
