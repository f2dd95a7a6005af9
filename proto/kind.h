// An entity's kind where only one byte has room for it.
#pragma once

#include <stdint.h>

// Saturates, because the low byte of a large kind would name an unrelated small one.
static inline uint8_t amb_kind_byte(uint16_t kind) {
    return kind < UINT8_MAX ? (uint8_t)kind : UINT8_MAX;
}
