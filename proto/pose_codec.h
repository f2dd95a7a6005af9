// A pose as a world's codec carries it. A coded pose is exact: equal ones decode to equal values.
#pragma once

#include "base/bytes.h"

#include <ambit/pose.h>

#include <math.h>

#define AMB_TURN 6.283185307179586

typedef enum amb_codec { AMB_CODEC_CELL, AMB_CODEC_EXACT, AMB_CODEC_SOURCE, AMB_CODECS } amb_codec_t;

enum {
    AMB_MIN_ROTATION_BITS = 4,
    AMB_MAX_ROTATION_BITS = 16,
    AMB_MAX_VERTICAL_DROP = 3,
    AMB_REFINEMENT_BITS = 16,
    AMB_SOURCE_STEPS_PER_M = 32,
    AMB_SOURCE_REACH_STEPS = 16384 * AMB_SOURCE_STEPS_PER_M, // from the anchor, on each axis
    AMB_MAX_WHOLE_POSE_BYTES = 40,
};

typedef struct amb_pose_format {
    ambit_profile_t profile;
    amb_codec_t codec;
    double resolution_m; // 1/32 for the source codec
    ambit_rotation_t rotation;
    uint8_t rotation_bits;
    uint8_t vertical_drop; // how many fewer bits y has than x and z in a layered record
} amb_pose_format_t;

// `rotation` is the rotation's bits and their refinement. For the exact codec, the members hold the bits of
// the floats instead.
typedef struct amb_coded_pose {
    int64_t steps[3];
    uint64_t rotation[2];
} amb_coded_pose_t;

const char *amb_codec_name(amb_codec_t codec);
// AMB_CODECS if there is no such codec.
amb_codec_t amb_codec_named(const char *name);
bool amb_pose_format_is_valid(const amb_pose_format_t *format);

// The largest magnitude that a position may have on any axis.
double amb_max_coordinate(const amb_pose_format_t *format);
// How many bits a rotation takes in the cell and source codecs: at most 50.
unsigned amb_rotation_width(const amb_pose_format_t *format);

// The pose must be finite and within amb_max_coordinate.
amb_coded_pose_t amb_pose_encode(const amb_pose_format_t *format, const ambit_pose_t *pose);
ambit_pose_t amb_pose_decode(const amb_pose_format_t *format, const amb_coded_pose_t *coded);

// The functions from here to amb_rotation_decode code a position or a rotation alone, for cell and source.

static inline int64_t amb_nearest(double value) {
    return (int64_t)(value + copysign(0.5, value));
}

static inline void amb_position_steps(const amb_pose_format_t *format, const ambit_vec3_t *position,
                                      int64_t steps[3]) {
    steps[0] = amb_nearest(position->x / format->resolution_m);
    steps[1] = amb_nearest(position->y / format->resolution_m);
    steps[2] = amb_nearest(position->z / format->resolution_m);
}

#define AMB_PLAIN_RADIANS 1e6f // a larger angle is first brought within a turn

static inline double amb_angle_steps(float radians, unsigned width) {
    double angle = fabsf(radians) < AMB_PLAIN_RADIANS ? radians : remainder(radians, AMB_TURN);
    return angle * ((double)(1u << width) * (1 / AMB_TURN));
}

static inline uint64_t amb_angle_encode(float radians, unsigned width) {
    return amb_low_bits((uint64_t)amb_nearest(amb_angle_steps(radians, width)), width);
}

uint64_t amb_rotation_encode(const amb_pose_format_t *format, const float rotation[4]);
// The most by which a rotation's bits can misplace a point that turns with it, for each metre of distance.
double amb_rotation_error(const amb_pose_format_t *format);
// A refinement has further bits of each number that turns children: what rounding to a step left over.
unsigned amb_refinement_width(const amb_pose_format_t *format);
uint64_t amb_rotation_refine(const amb_pose_format_t *format, const float rotation[4]);
void amb_rotation_decode(const amb_pose_format_t *format, const uint64_t coded[2], float rotation[4]);

// The whole form, which is not padded. A value that is out of range or not finite fails the reader.
void amb_write_whole_pose(amb_writer_t *writer, const amb_pose_format_t *format,
                          const amb_coded_pose_t *coded);
amb_coded_pose_t amb_read_whole_pose(amb_reader_t *reader, const amb_pose_format_t *format);
// The exact codec's whole form, whichever codec `format` names.
size_t amb_exact_pose_size(const amb_pose_format_t *format);
void amb_write_exact_pose(amb_writer_t *writer, const amb_pose_format_t *format, const ambit_pose_t *pose);
ambit_pose_t amb_read_exact_pose(amb_reader_t *reader, const amb_pose_format_t *format);
// One axis of a whole form or of an anchor.
int64_t amb_read_steps(amb_reader_t *reader);
