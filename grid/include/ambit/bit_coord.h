// The Source engine's bit codings of coordinates and normals, bit for bit. Pure; any thread.
// Bits fill each byte from its lowest. Values are cut towards zero, not rounded.
#ifndef AMBIT_BIT_COORD_H
#define AMBIT_BIT_COORD_H

#include <ambit/error.h>

AMBIT_BEGIN

enum { AMBIT_MAX_CODING_BITS = 69 };

// Coordinates need |v| < 16385 and the components of normals |v| <= 1.
typedef enum ambit_coding {
    AMBIT_CODING_COORD = 0,                  // steps of 1/32
    AMBIT_CODING_COORD_MP = 1,               // steps of 1/32, shorter below 2048
    AMBIT_CODING_COORD_MP_LOW_PRECISION = 2, // steps of 1/8
    AMBIT_CODING_COORD_MP_INTEGRAL = 3,      // whole numbers
    AMBIT_CODING_NORMAL = 4,                 // steps of 1/2047
    AMBIT_CODING_VEC3_COORD = 5,             // three values
    AMBIT_CODING_VEC3_NORMAL = 6,            // three values; z keeps its sign, and unit length gives the rest
} ambit_coding_t;

// Write or read one value (three for the VEC3 codings) at bit position *bit, and move *bit past it.
// Writing zeroes the rest of the last byte and touches none after it. On an error nothing changes:
// AMBIT_ENOTFINITE, AMBIT_ELIMIT for a value too large, AMBIT_ECAPACITY when the bytes run out, AMBIT_EINVAL.
AMBIT_API int ambit_coding_write(ambit_coding_t coding, const float *values, uint8_t *bytes, size_t capacity,
                                 size_t *bit);
AMBIT_API int ambit_coding_read(ambit_coding_t coding, float *values, const uint8_t *bytes, size_t size,
                                size_t *bit);

// How many values a coding holds: 1 or 3, or 0 if there is no such coding.
AMBIT_API uint32_t ambit_coding_values(ambit_coding_t coding);

AMBIT_END

#endif
