#include "proto/pose_codec.h"

#include <float.h>
#include <math.h>

#define ROOT_HALF 0.7071067811865476
// Steps stay exact in a double, also after zigzag coding, so that JavaScript can decode them.
#define MAX_STEPS ((int64_t)1 << 51)

enum { EYE_HEIGHT_BITS = 16 };

static const char *const codec_names[AMB_CODECS] = {"cell", "exact", "source"};

const char *amb_codec_name(amb_codec_t codec) {
    return codec < AMB_CODECS ? codec_names[codec] : "unknown";
}

amb_codec_t amb_codec_named(const char *name) {
    amb_codec_t codec = AMB_CODEC_CELL;
    while (codec < AMB_CODECS && strcmp(name, codec_names[codec]) != 0)
        codec++;
    return codec;
}

bool amb_pose_format_is_valid(const amb_pose_format_t *format) {
    return (format->profile == AMBIT_PROFILE_LARGE || format->profile == AMBIT_PROFILE_COMPACT) &&
           format->codec < AMB_CODECS && format->resolution_m > 0 && format->resolution_m <= 1e12 &&
           format->rotation >= AMBIT_ROTATION_NONE && format->rotation <= AMBIT_ROTATION_QUATERNION &&
           format->rotation_bits >= AMB_MIN_ROTATION_BITS && format->rotation_bits <= AMB_MAX_ROTATION_BITS &&
           format->vertical_drop <= AMB_MAX_VERTICAL_DROP;
}

double amb_max_coordinate(const amb_pose_format_t *format) {
    // Sums and squares of coordinates must stay finite, in a float too.
    return format->codec == AMB_CODEC_EXACT ? 1e30 : (double)(MAX_STEPS - 2) * format->resolution_m;
}

unsigned amb_rotation_width(const amb_pose_format_t *format) {
    switch (format->rotation) {
    case AMBIT_ROTATION_YAW:
        return format->rotation_bits;
    case AMBIT_ROTATION_LOOK:
        return 2u * format->rotation_bits + EYE_HEIGHT_BITS;
    case AMBIT_ROTATION_QUATERNION:
        return 2 + 3u * format->rotation_bits;
    default:
        return 0;
    }
}

static int64_t signed_field(uint64_t bits, unsigned width) {
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (int64_t)(amb_low_bits(bits, width) ^ sign) - (int64_t)sign;
}

// A signed field of steps, with the fraction of a step that its refinement adds.
static double refined_steps(uint64_t bits, unsigned width, uint64_t refinement) {
    return (double)signed_field(bits, width) +
           (double)signed_field(refinement, AMB_REFINEMENT_BITS) / (1 << AMB_REFINEMENT_BITS);
}

static uint64_t remainder_bits(double steps) {
    int64_t fraction = amb_nearest((steps - (double)amb_nearest(steps)) * (1 << AMB_REFINEMENT_BITS));
    return amb_low_bits((uint64_t)(fraction < INT16_MAX ? fraction : INT16_MAX), AMB_REFINEMENT_BITS);
}

static float decode_angle(uint64_t bits, unsigned width, uint64_t refinement) {
    return (float)(refined_steps(bits, width, refinement) * AMB_TURN / (double)(1u << width));
}

static double quaternion_step(unsigned width) {
    return ROOT_HALF / (double)((1u << (width - 1)) - 1);
}

// Returns the index of the largest component, and gives the other three in steps.
static unsigned quaternion_steps(const float q[4], unsigned width, double steps[3]) {
    unsigned largest = 3;
    double squares = 0;
    for (unsigned i = 0; i < 4; i++) {
        squares += (double)q[i] * q[i];
        if (fabsf(q[i]) > fabsf(q[largest]))
            largest = i;
    }
    // A zeroed pose is not turned.
    double scale = squares == 0 ? 0 : copysign(1, q[largest]) / sqrt(squares) / quaternion_step(width);
    for (unsigned i = 0; i < 3; i++)
        steps[i] = q[i + (i >= largest)] * scale;
    return largest;
}

static uint64_t encode_quaternion(const float q[4], unsigned width) {
    double steps[3];
    uint64_t bits = quaternion_steps(q, width, steps);
    for (unsigned i = 0; i < 3; i++)
        bits |= amb_low_bits((uint64_t)amb_nearest(steps[i]), width) << (2 + i * width);
    return bits;
}

static void decode_quaternion(uint64_t bits, unsigned width, uint64_t refinement, float q[4]) {
    unsigned largest = bits & 3;
    double squares = 0;
    for (unsigned i = 0, shift = 2; i < 4; i++) {
        if (i == largest)
            continue;
        double component = refined_steps(bits >> shift, width, refinement) * quaternion_step(width);
        squares += component * component;
        q[i] = (float)component;
        refinement >>= AMB_REFINEMENT_BITS;
        shift += width;
    }
    q[largest] = squares < 1 ? (float)sqrt(1 - squares) : 0;
}

uint64_t amb_rotation_encode(const amb_pose_format_t *format, const float rotation[4]) {
    unsigned width = format->rotation_bits;
    switch (format->rotation) {
    case AMBIT_ROTATION_YAW:
        return amb_angle_encode(rotation[0], width);
    case AMBIT_ROTATION_LOOK: {
        int64_t eye_mm = amb_nearest(fmax(INT16_MIN, fmin(INT16_MAX, rotation[2] * 1000.0)));
        return amb_angle_encode(rotation[0], width) | amb_angle_encode(rotation[1], width) << width |
               amb_low_bits((uint64_t)eye_mm, EYE_HEIGHT_BITS) << 2 * width;
    }
    case AMBIT_ROTATION_QUATERNION:
        return encode_quaternion(rotation, width);
    default:
        return 0;
    }
}

double amb_rotation_error(const amb_pose_format_t *format) {
    if (!amb_refinement_width(format))
        return 0;
    // Half a step on each of three components, as much again on the fourth, and twice that in angle.
    return format->rotation == AMBIT_ROTATION_QUATERNION ? 3.5 * quaternion_step(format->rotation_bits)
                                                         : AMB_TURN / 2 / (1u << format->rotation_bits);
}

unsigned amb_refinement_width(const amb_pose_format_t *format) {
    if (format->codec == AMB_CODEC_EXACT || format->rotation == AMBIT_ROTATION_NONE)
        return 0;
    return (format->rotation == AMBIT_ROTATION_QUATERNION ? 3 : 1) * AMB_REFINEMENT_BITS;
}

uint64_t amb_rotation_refine(const amb_pose_format_t *format, const float rotation[4]) {
    if (format->rotation != AMBIT_ROTATION_QUATERNION)
        return remainder_bits(amb_angle_steps(rotation[0], format->rotation_bits));
    double steps[3];
    quaternion_steps(rotation, format->rotation_bits, steps);
    return remainder_bits(steps[0]) | remainder_bits(steps[1]) << AMB_REFINEMENT_BITS |
           remainder_bits(steps[2]) << 2 * AMB_REFINEMENT_BITS;
}

void amb_rotation_decode(const amb_pose_format_t *format, const uint64_t coded[2], float rotation[4]) {
    uint64_t bits = coded[0];
    unsigned width = format->rotation_bits;
    memset(rotation, 0, 4 * sizeof *rotation);
    if (format->rotation == AMBIT_ROTATION_QUATERNION)
        decode_quaternion(bits, width, coded[1], rotation);
    else if (format->rotation != AMBIT_ROTATION_NONE)
        rotation[0] = decode_angle(bits, width, coded[1]);
    if (format->rotation == AMBIT_ROTATION_LOOK) {
        rotation[1] = decode_angle(bits >> width, width, 0);
        rotation[2] = (float)((double)signed_field(bits >> 2 * width, EYE_HEIGHT_BITS) / 1000);
    }
}

static amb_coded_pose_t encode_exact(const amb_pose_format_t *format, const ambit_pose_t *pose) {
    const double position[3] = {pose->position.x, pose->position.y, pose->position.z};
    amb_coded_pose_t coded = {0};
    for (int axis = 0; axis < 3; axis++) {
        double value = format->profile == AMBIT_PROFILE_COMPACT ? (float)position[axis] : position[axis];
        memcpy(&coded.steps[axis], &value, sizeof value);
    }
    memcpy(coded.rotation, pose->rotation, ambit_rotation_floats(format->rotation) * sizeof(float));
    return coded;
}

amb_coded_pose_t amb_pose_encode(const amb_pose_format_t *format, const ambit_pose_t *pose) {
    if (format->codec == AMB_CODEC_EXACT)
        return encode_exact(format, pose);
    amb_coded_pose_t coded = {.rotation = {amb_rotation_encode(format, pose->rotation)}};
    amb_position_steps(format, &pose->position, coded.steps);
    return coded;
}

ambit_pose_t amb_pose_decode(const amb_pose_format_t *format, const amb_coded_pose_t *coded) {
    ambit_vec3_t position;
    float turn[4] = {0};
    if (format->codec == AMB_CODEC_EXACT) {
        memcpy(&position, coded->steps, sizeof position);
        memcpy(turn, coded->rotation, sizeof turn);
    } else {
        double step_m = format->resolution_m;
        position = (ambit_vec3_t){(double)coded->steps[0] * step_m, (double)coded->steps[1] * step_m,
                                  (double)coded->steps[2] * step_m};
        amb_rotation_decode(format, coded->rotation, turn);
    }
    // Member by member: a wide copy of what was just written in parts would stall.
    return (ambit_pose_t){{position.x, position.y, position.z}, {turn[0], turn[1], turn[2], turn[3]}};
}

size_t amb_exact_pose_size(const amb_pose_format_t *format) {
    size_t axis_size = format->profile == AMBIT_PROFILE_COMPACT ? sizeof(float) : sizeof(double);
    return 3 * axis_size + ambit_rotation_floats(format->rotation) * sizeof(float);
}

void amb_write_exact_pose(amb_writer_t *writer, const amb_pose_format_t *format, const ambit_pose_t *pose) {
    const double position[3] = {pose->position.x, pose->position.y, pose->position.z};
    for (int axis = 0; axis < 3; axis++) {
        if (format->profile == AMBIT_PROFILE_COMPACT)
            amb_write_f32(writer, (float)position[axis]);
        else
            amb_write_f64(writer, position[axis]);
    }
    for (uint32_t i = 0; i < ambit_rotation_floats(format->rotation); i++)
        amb_write_f32(writer, pose->rotation[i]);
}

static double read_finite(amb_reader_t *reader, bool narrow) {
    double value = narrow ? amb_read_f32(reader) : amb_read_f64(reader);
    if (fabs(value) <= FLT_MAX)
        return value;
    reader->failed = true;
    return 0;
}

ambit_pose_t amb_read_exact_pose(amb_reader_t *reader, const amb_pose_format_t *format) {
    bool narrow = format->profile == AMBIT_PROFILE_COMPACT;
    ambit_pose_t pose = {0};
    pose.position.x = read_finite(reader, narrow);
    pose.position.y = read_finite(reader, narrow);
    pose.position.z = read_finite(reader, narrow);
    for (uint32_t i = 0; i < ambit_rotation_floats(format->rotation); i++)
        pose.rotation[i] = (float)read_finite(reader, true);
    return pose;
}

void amb_write_whole_pose(amb_writer_t *writer, const amb_pose_format_t *format,
                          const amb_coded_pose_t *coded) {
    if (format->codec == AMB_CODEC_EXACT) {
        ambit_pose_t pose = amb_pose_decode(format, coded);
        amb_write_exact_pose(writer, format, &pose);
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        amb_write_svarint(writer, coded->steps[axis]);
    amb_write_bits(writer, coded->rotation[0], amb_rotation_width(format));
}

int64_t amb_read_steps(amb_reader_t *reader) {
    int64_t steps = amb_read_svarint(reader);
    if (steps >= -MAX_STEPS && steps <= MAX_STEPS)
        return steps;
    reader->failed = true;
    return 0;
}

amb_coded_pose_t amb_read_whole_pose(amb_reader_t *reader, const amb_pose_format_t *format) {
    if (format->codec == AMB_CODEC_EXACT) {
        ambit_pose_t pose = amb_read_exact_pose(reader, format);
        return amb_pose_encode(format, &pose);
    }
    amb_coded_pose_t coded = {0};
    for (int axis = 0; axis < 3; axis++)
        coded.steps[axis] = amb_read_steps(reader);
    coded.rotation[0] = amb_read_bits(reader, amb_rotation_width(format));
    return coded;
}
