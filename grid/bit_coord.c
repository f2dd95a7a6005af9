#include "grid/bit_coord.h"

#include <ambit/bit_coord.h>

#include <math.h>

enum {
    WHOLE_BITS = 14,
    SHORT_WHOLE_BITS = 11,
    FRACTION_BITS = 5,
    LOW_PRECISION_FRACTION_BITS = 3,
    NORMAL_BITS = 11,
    NORMAL_STEPS = (1 << NORMAL_BITS) - 1,
    COORD_LIMIT = (1 << WHOLE_BITS) + 1,
};

static const float COORD_STEP = 1.0f / (1 << FRACTION_BITS);
static const double NORMAL_STEP = 1.0 / NORMAL_STEPS;

typedef struct parts {
    uint32_t whole, fraction;
    bool negative;
} parts_t;

static bool read_flag(amb_reader_t *reader) {
    return amb_read_bits(reader, 1);
}

static bool write_flag(amb_writer_t *writer, bool flag) {
    amb_write_bits(writer, flag, 1);
    return flag;
}

static bool admit(amb_writer_t *writer, bool fits) {
    writer->failed |= !fits;
    return fits;
}

static bool coord_fits(float value) {
    return fabsf(value) < COORD_LIMIT;
}

static bool normal_fits(float value) {
    return fabsf(value) <= 1;
}

static parts_t split(float value, unsigned fraction_bits) {
    uint32_t steps = (uint32_t)(fabsf(value) * (float)(1u << fraction_bits));
    return (parts_t){steps >> fraction_bits, (uint32_t)amb_low_bits(steps, fraction_bits),
                     value < 0 && steps};
}

static float join(parts_t parts, unsigned fraction_bits) {
    float magnitude = (float)parts.whole + (float)parts.fraction / (float)(1u << fraction_bits);
    return parts.negative ? -magnitude : magnitude;
}

static void write_coord(amb_writer_t *writer, float value) {
    if (!admit(writer, coord_fits(value)))
        return;
    parts_t parts = split(value, FRACTION_BITS);
    write_flag(writer, parts.whole);
    write_flag(writer, parts.fraction);
    if (parts.whole || parts.fraction)
        write_flag(writer, parts.negative);
    if (parts.whole)
        amb_write_bits(writer, parts.whole - 1, WHOLE_BITS);
    if (parts.fraction)
        amb_write_bits(writer, parts.fraction, FRACTION_BITS);
}

static float read_coord(amb_reader_t *reader) {
    bool has_whole = read_flag(reader);
    bool has_fraction = read_flag(reader);
    parts_t parts = {.negative = (has_whole || has_fraction) && read_flag(reader)};
    if (has_whole)
        parts.whole = (uint32_t)amb_read_bits(reader, WHOLE_BITS) + 1;
    if (has_fraction)
        parts.fraction = (uint32_t)amb_read_bits(reader, FRACTION_BITS);
    return join(parts, FRACTION_BITS);
}

// With no fraction bits this is the integral form, in which zero has no sign.
static void write_coord_mp(amb_writer_t *writer, float value, unsigned fraction_bits) {
    if (!admit(writer, coord_fits(value)))
        return;
    parts_t parts = split(value, fraction_bits);
    bool is_short = write_flag(writer, parts.whole < 1u << SHORT_WHOLE_BITS);
    write_flag(writer, parts.whole);
    if (parts.whole || fraction_bits)
        write_flag(writer, parts.negative);
    if (parts.whole)
        amb_write_bits(writer, parts.whole - 1, is_short ? SHORT_WHOLE_BITS : WHOLE_BITS);
    amb_write_bits(writer, parts.fraction, fraction_bits);
}

static float read_coord_mp(amb_reader_t *reader, unsigned fraction_bits) {
    bool is_short = read_flag(reader);
    bool has_whole = read_flag(reader);
    parts_t parts = {.negative = (has_whole || fraction_bits) && read_flag(reader)};
    if (has_whole)
        parts.whole = (uint32_t)amb_read_bits(reader, is_short ? SHORT_WHOLE_BITS : WHOLE_BITS) + 1;
    parts.fraction = (uint32_t)amb_read_bits(reader, fraction_bits);
    return join(parts, fraction_bits);
}

void amb_write_vec3_coord(amb_writer_t *writer, ambit_vec3f_t value) {
    if (!admit(writer, coord_fits(value.x) && coord_fits(value.y) && coord_fits(value.z)))
        return;
    const float values[3] = {value.x, value.y, value.z};
    bool present[3];
    for (int i = 0; i < 3; i++)
        present[i] = write_flag(writer, fabsf(values[i]) >= COORD_STEP);
    for (int i = 0; i < 3; i++)
        if (present[i])
            write_coord(writer, values[i]);
}

ambit_vec3f_t amb_read_vec3_coord(amb_reader_t *reader) {
    uint64_t present = amb_read_bits(reader, 3);
    ambit_vec3f_t value;
    value.x = present & 1 ? read_coord(reader) : 0;
    value.y = present & 2 ? read_coord(reader) : 0;
    value.z = present & 4 ? read_coord(reader) : 0;
    return value;
}

static void write_normal(amb_writer_t *writer, float value) {
    write_flag(writer, value <= -NORMAL_STEP);
    amb_write_bits(writer, (uint32_t)(fabsf(value) * NORMAL_STEPS), NORMAL_BITS);
}

static float read_normal(amb_reader_t *reader) {
    bool negative = read_flag(reader);
    float magnitude = (float)((double)amb_read_bits(reader, NORMAL_BITS) * NORMAL_STEP);
    return negative ? -magnitude : magnitude;
}

static void write_vec3_normal(amb_writer_t *writer, const float values[3]) {
    bool has_x = write_flag(writer, fabsf(values[0]) >= NORMAL_STEP);
    bool has_y = write_flag(writer, fabsf(values[1]) >= NORMAL_STEP);
    if (has_x)
        write_normal(writer, values[0]);
    if (has_y)
        write_normal(writer, values[1]);
    write_flag(writer, values[2] <= -NORMAL_STEP);
}

static void read_vec3_normal(amb_reader_t *reader, float values[3]) {
    uint64_t present = amb_read_bits(reader, 2);
    values[0] = present & 1 ? read_normal(reader) : 0;
    values[1] = present & 2 ? read_normal(reader) : 0;
    float used = values[0] * values[0] + values[1] * values[1];
    float z = used < 1 ? sqrtf(1 - used) : 0;
    values[2] = read_flag(reader) ? -z : z;
}

static unsigned mp_fraction_bits(ambit_coding_t coding) {
    if (coding == AMBIT_CODING_COORD_MP_INTEGRAL)
        return 0;
    return coding == AMBIT_CODING_COORD_MP ? FRACTION_BITS : LOW_PRECISION_FRACTION_BITS;
}

static void write_values(amb_writer_t *writer, ambit_coding_t coding, const float *values) {
    if (coding == AMBIT_CODING_COORD)
        write_coord(writer, values[0]);
    else if (coding == AMBIT_CODING_NORMAL)
        write_normal(writer, values[0]);
    else if (coding == AMBIT_CODING_VEC3_COORD)
        amb_write_vec3_coord(writer, (ambit_vec3f_t){values[0], values[1], values[2]});
    else if (coding == AMBIT_CODING_VEC3_NORMAL)
        write_vec3_normal(writer, values);
    else
        write_coord_mp(writer, values[0], mp_fraction_bits(coding));
}

static void read_values(amb_reader_t *reader, ambit_coding_t coding, float values[3]) {
    if (coding == AMBIT_CODING_COORD) {
        values[0] = read_coord(reader);
    } else if (coding == AMBIT_CODING_NORMAL) {
        values[0] = read_normal(reader);
    } else if (coding == AMBIT_CODING_VEC3_COORD) {
        ambit_vec3f_t vector = amb_read_vec3_coord(reader);
        values[0] = vector.x;
        values[1] = vector.y;
        values[2] = vector.z;
    } else if (coding == AMBIT_CODING_VEC3_NORMAL) {
        read_vec3_normal(reader, values);
    } else {
        values[0] = read_coord_mp(reader, mp_fraction_bits(coding));
    }
}

uint32_t ambit_coding_values(ambit_coding_t coding) {
    if (coding == AMBIT_CODING_VEC3_COORD || coding == AMBIT_CODING_VEC3_NORMAL)
        return 3;
    return (unsigned)coding <= AMBIT_CODING_NORMAL;
}

static int check_values(ambit_coding_t coding, const float *values) {
    uint32_t count = ambit_coding_values(coding);
    bool is_normal = coding == AMBIT_CODING_NORMAL || coding == AMBIT_CODING_VEC3_NORMAL;
    for (uint32_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return AMBIT_ENOTFINITE;
        if (!(is_normal ? normal_fits(values[i]) : coord_fits(values[i])))
            return AMBIT_ELIMIT;
    }
    return count ? 0 : AMBIT_EINVAL;
}

int ambit_coding_write(ambit_coding_t coding, const float *values, uint8_t *bytes, size_t capacity,
                       size_t *bit) {
    int error = check_values(coding, values);
    if (error)
        return error;
    size_t at = *bit / 8;
    if (at >= capacity)
        return AMBIT_ECAPACITY;
    // The writer zeroes ahead of itself, so it works on a copy of the byte in progress.
    uint8_t scratch[(7 + AMBIT_MAX_CODING_BITS + 7) / 8] = {*bit % 8 ? bytes[at] : 0};
    amb_writer_t writer = {.bytes = scratch, .capacity = sizeof scratch, .bit = *bit % 8};
    write_values(&writer, coding, values);
    if (amb_writer_size(&writer) > capacity - at)
        return AMBIT_ECAPACITY;
    memcpy(bytes + at, scratch, amb_writer_size(&writer));
    *bit = at * 8 + writer.bit;
    return 0;
}

int ambit_coding_read(ambit_coding_t coding, float *values, const uint8_t *bytes, size_t size, size_t *bit) {
    uint32_t count = ambit_coding_values(coding);
    if (!count)
        return AMBIT_EINVAL;
    if (*bit / 8 >= size)
        return AMBIT_ECAPACITY;
    amb_reader_t reader = {.bytes = bytes, .size = size, .bit = *bit};
    float decoded[3];
    read_values(&reader, coding, decoded);
    if (reader.failed)
        return AMBIT_ECAPACITY;
    memcpy(values, decoded, count * sizeof *values);
    *bit = reader.bit;
    return 0;
}
