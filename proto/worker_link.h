// What both ends of a worker link share beside the messages: limits, frames, the
// subscription hash and conversions of values. docs/worker-protocol.md is the specification.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "proto/focus.h"
#include "proto/keys.h"
#include "proto/limits.h"
#include "proto/versions.h"
#include "proto/worker_link.pb-c.h"

#include <ambit/grid.h>

// The epoch clock is set forward only by more than its tolerance, and never past the year 2225.
#define AMB_MAX_EPOCH_CLOCK (INT64_C(7) << 60)
enum { AMB_EPOCH_CLOCK_TOLERANCE_MS = 20 };

enum {
    AMB_MAX_OPENING_FRAME_BYTES = 4096,
    AMB_MAX_FRAME_BYTES = 16 * 1024 * 1024,
    AMB_MAX_COMMIT_BYTES = 512 * 1024 * 1024,
    AMB_MAX_UNPACKED_BYTES = 256 * 1024 * 1024, // of one frame
    AMB_MAX_REJECTIONS_PER_COMMIT = 64, // that a gateway tells a worker, and that a worker tells its game
    AMB_LINK_PING_MS = 1000,

};

// AMBIT_ELIMIT or AMBIT_ENOMEM leave `output` as it was.
int amb_append_frame(amb_buffer_t *output, const ProtobufCMessage *message);
// Looks for a frame at the start of `bytes`, and sets *size to the size of the message after its header.
// Returns 1 if the whole frame is there, 0 if not yet, and AMBIT_ELIMIT if *size is over `max_size`.
int amb_peek_frame(const uint8_t *bytes, size_t available, size_t max_size, size_t *size);

// Memory for unpacked messages, reused from frame to frame. A zeroed one is ready.
typedef struct amb_arena {
    struct amb_arena_block *blocks;
    size_t total;
} amb_arena_t;

// NULL if the bytes are malformed or need too much memory. The message lives until the arena's next use.
void *amb_unpack(amb_arena_t *arena, const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                 size_t size);
void amb_arena_free(amb_arena_t *arena);

// The hash of a subscribed set is the sum of its keys' hashes.
static inline uint64_t amb_key_hash(uint64_t key) {
    return amb_mix64(key + 0x9e3779b97f4a7c15u);
}

// A Grid message with the arrays that it points to, so it must not be copied.
typedef struct amb_grid_message {
    Amb__Link__Grid message;
    float edge[3], offset[3];
    double exact_edge[3], exact_offset[3];
} amb_grid_message_t;

void amb_grid_to_message(const ambit_grid_t *grid, amb_grid_message_t *out);
// Reads the exact values or the f32 ones. A malformed message gives an invalid grid, which matches nothing.
ambit_grid_t amb_grid_from_message(const Amb__Link__Grid *message, bool exact);
// Whether two grids match once both are rounded to f32.
bool amb_grids_agree(const ambit_grid_t *a, const ambit_grid_t *b);

// For messages to people. A value that does not exist is "unknown".
const char *amb_profile_name(ambit_profile_t profile);
const char *amb_rotation_name(ambit_rotation_t rotation);

// Reads a field that must hold an error code. A negative code passes even if this build does not know it.
static inline int amb_error_from_message(int32_t error) {
    return error < 0 ? error : AMBIT_EPROTOCOL;
}

// The moment that an age in a message stands for. An age that is negative or absurd is cut.
static inline int64_t amb_before_ns(int64_t now_ns, int64_t age_ns) {
    return now_ns - (age_ns < 0 ? 0 : age_ns < INT64_MAX / 4 ? age_ns : INT64_MAX / 4);
}

// Whether its lists are within their limits, and its positions finite.
bool amb_past_is_valid(const Amb__Link__Past *past);

// An absent vector is zero.
ambit_vec3_t amb_vec3_from_message(const Amb__Link__Vec3 *message);
Amb__Link__Vec3 amb_vec3_to_message(ambit_vec3_t value);

// A Box message with the vectors that it points to, so it must not be copied.
typedef struct amb_box_message {
    Amb__Link__Box message;
    Amb__Link__Vec3 min, max;
} amb_box_message_t;

void amb_box_to_message(const ambit_box_t *box, amb_box_message_t *out);
// Does not check the values.
ambit_box_t amb_box_from_message(const Amb__Link__Box *message);

// A Focus message with the parts that it points to, so it must not be copied.
typedef struct amb_focus_message {
    Amb__Link__Focus message;
    amb_box_message_t box;
    Amb__Link__Vec3 center, direction;
    uint32_t kinds[2 * AMBIT_MAX_KIND_RUNS];
} amb_focus_message_t;

void amb_focus_to_message(const amb_focus_t *focus, amb_focus_message_t *out);
// Does not check the values.
amb_focus_t amb_focus_from_message(const Amb__Link__Focus *message);

// Both ends cast between the public enums and protobuf's, which needs their values to be equal.
#define AMB_ASSERT_SAME_VALUE(ours, on_wire)                                                                 \
    _Static_assert((int)(ours) == (int)(on_wire), #ours " is sent as it is")
