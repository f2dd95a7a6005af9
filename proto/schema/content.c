// What strings and maps must satisfy, in both directions.
#include "proto/schema/codec.h"

bool amb_is_text(const uint8_t *bytes, size_t size) {
    static const uint32_t least_by_followers[] = {1, 0x80, 0x800, 0x10000};
    for (size_t at = 0; at < size;) {
        uint32_t point = bytes[at++];
        unsigned followers = (unsigned)((point >= 0xc0) + (point >= 0xe0) + (point >= 0xf0));
        if ((point >= 0x80 && !followers) || point >= 0xf8 || followers > size - at)
            return false;
        point &= 0x7fU >> followers;
        for (unsigned i = 0; i < followers; i++, at++) {
            if (bytes[at] >> 6 != 2)
                return false;
            point = point << 6 | (bytes[at] & 0x3fU);
        }
        if (point < least_by_followers[followers] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
            return false;
    }
    return true;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

bool amb_keys_are_distinct(uint64_t *keys, size_t count) {
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count; i++)
        if (keys[i] == keys[i - 1])
            return false;
    return true;
}
