// The POSES section: its tags, the layered record, and a reader that yields one record at a time.
// Every narrower record is a prefix of the widest, so a gateway encodes an entity once for all clients.
#pragma once

#include "proto/limits.h"
#include "proto/pose_codec.h"
#include "proto/sampled.h"

enum {
    AMB_TAG_BITS = 3,
    AMB_TAG_OPERATION = 0,
    AMB_TAG_SKIP = 1,
    AMB_TAG_FIRST_LAYERED = 2, // one layer; each further tag has one more
    AMB_TAG_WHOLE = 7,

    AMB_OPERATION_END = 0,
    AMB_OPERATION_SEEK = 1,
    AMB_OPERATION_NEW_TIME = 2,
    AMB_OPERATION_LISTED_TIME = 3,
    AMB_OPERATION_RESTING = 4,
    AMB_OPERATION_GUARD = 5,
    AMB_OPERATION_RUN = 6,
    AMB_OPERATION_EXTRA = 7,

    AMB_EXTRA_BITS = 2,
    AMB_EXTRA_MASK = 0,
    AMB_EXTRA_LEAD = 1,
    AMB_EXTRA_REFINEMENT = 2,

    AMB_GUARD_BITS = 16,
    AMB_RUN_COUNT_BITS = 10,
    AMB_LISTED_TIMES = 8,
    AMB_LAYERS = 5,
    AMB_FIRST_LAYER_BITS = 5,
    AMB_LAYER_BITS = 3,
};

// The bits of x or z in a record with this number of layers.
static inline unsigned amb_axis_width(unsigned layers) {
    return AMB_FIRST_LAYER_BITS + (layers - 1) * AMB_LAYER_BITS;
}

// The bits of all three axes.
static inline unsigned amb_layers_width(unsigned layers, unsigned vertical_drop) {
    return 3 * amb_axis_width(layers) - vertical_drop;
}

// In each half of the word, spreads the low 12 bits into four 3-bit digits that start 9 bits apart.
static inline uint64_t amb_spread_digits(uint64_t digits) {
    const uint64_t both = 0x100000001;
    digits &= 0xfff * both;
    digits = (digits | digits << 12) & 0xfc003f * both;
    return (digits | digits << 6) & 0x381c0e07 * both;
}

// Encodes a position as all AMB_LAYERS layers, the first in the lowest bits.
static inline uint64_t amb_layer_steps(const int64_t steps[3], unsigned vertical_drop) {
    const unsigned xz_bits = AMB_FIRST_LAYER_BITS, y_bits = xz_bits - vertical_drop;
    uint64_t x = (uint64_t)steps[0], y = (uint64_t)steps[1], z = (uint64_t)steps[2];
    uint64_t first = amb_low_bits(x, xz_bits) | amb_low_bits(y, y_bits) << xz_bits |
                     amb_low_bits(z, xz_bits) << (xz_bits + y_bits);
    uint64_t xz = amb_spread_digits((uint32_t)x >> xz_bits | z >> xz_bits << 32);
    uint64_t further = (uint32_t)xz | amb_spread_digits((uint32_t)y >> y_bits) << 3 | xz >> 32 << 6;
    return first | further << (2 * xz_bits + y_bits);
}

// Moves `steps` to the nearest position that has the low bits in the first `layers` of `word`.
void amb_apply_layers(int64_t steps[3], uint64_t word, unsigned layers, unsigned vertical_drop);

typedef struct amb_whole_record {
    uint32_t handle; // these three are written by the exact codec only
    uint16_t kind;
    uint8_t flags;
    const int64_t *anchor; // for the source codec
    const amb_coded_pose_t *pose;
} amb_whole_record_t;

// Writes the record that follows AMB_TAG_WHOLE.
void amb_write_whole_record(amb_writer_t *writer, const amb_pose_format_t *format,
                            const amb_whole_record_t *record);

typedef struct amb_pose_record {
    uint32_t handle;
    bool resting, guarded;
    uint16_t guard;
    int64_t time_ns;
    uint32_t lead_us; // if not 0, the entity left rest this long before the record's time
    uint64_t mask;    // of the bytes in `sampled` that the record has
    uint8_t sampled[AMBIT_MAX_SAMPLED_BYTES];
    unsigned layers;       // 0 for a self-contained record
    uint64_t word;         // the layers
    amb_coded_pose_t pose; // the rotation; the steps too if self-contained (from the anchor, for source)
} amb_pose_record_t;

// What is left of a run.
typedef struct amb_pose_run {
    unsigned tag, handles;
    size_t map_bit; // where the section says whether the next handle has a record; 0 if all have
} amb_pose_run_t;

// The tag of the run's next handle. `bytes` are the section's.
static inline unsigned amb_run_tag(const amb_pose_run_t *run, const uint8_t *bytes) {
    return !run->map_bit || bytes[run->map_bit / 8] >> run->map_bit % 8 & 1 ? run->tag : AMB_TAG_SKIP;
}

static inline void amb_run_advance(amb_pose_run_t *run) {
    run->map_bit += run->map_bit != 0;
    run->handles--;
}

typedef struct amb_pose_reader {
    amb_reader_t bits;
    const amb_pose_format_t *format;
    unsigned rotation_width;
    uint32_t cursor;
    amb_pose_run_t run;
    uint64_t mask; // of the sampled bytes that follow each record
    int64_t time_ns;
    int64_t times_ns[AMB_LISTED_TIMES];
    unsigned time_count;
} amb_pose_reader_t;

amb_pose_reader_t amb_pose_reader(amb_reader_t body, const amb_pose_format_t *format, int64_t header_time_ns);
// False at the end, or with reader->bits.failed when the section is malformed.
bool amb_next_pose_record(amb_pose_reader_t *reader, amb_pose_record_t *record);
