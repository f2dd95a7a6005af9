#include "gateway/core/world/moments.h"

static uint8_t next_number(uint8_t number) {
    return (uint8_t)(number % (MOMENTS - 1) + 1);
}

uint8_t moments_note(moments_t *moments, int64_t time_ns, uint32_t tick) {
    uint8_t number = moments->newest, after = next_number(number);
    for (; number && moments->items[number].tick == tick; number = number > 1 ? number - 1 : MOMENTS - 1) {
        if (moments->items[number].time_ns == time_ns)
            return number;
        if (number == after)
            return 0;
    }
    moments->items[after] = (moment_t){.time_ns = time_ns, .tick = tick};
    return moments->newest = after;
}
