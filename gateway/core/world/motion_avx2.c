// motion_move_within_regions for the cell codec, with the arithmetic of four entities side by side.
// It leaves exactly what the portable code would.
#include "gateway/core/world/motion.h"

#if defined(__x86_64__)

#include "gateway/core/world/record_update.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

// Adding it to a whole number of up to 51 bits leaves that number in the low bits.
#define INTEGER_BIAS 0x1.8p52

enum { LANES = 4 };

typedef struct vec3s {
    __m256d x, y, z;
} vec3s_t;

// What the arithmetic gives, by lane.
typedef struct moves {
    float x[LANES], y[LANES], z[LANES]; // from the region's origin
    uint32_t travel[LANES], stride[LANES];
    uint64_t rotation[LANES], layers[LANES];
} moves_t;

AVX2_INLINE __m256d all(double value) {
    return _mm256_set1_pd(value);
}

// Each is followed by at least 8 more bytes.
AVX2_INLINE vec3s_t load_vec3s(const ambit_vec3_t *a, const ambit_vec3_t *b, const ambit_vec3_t *c,
                               const ambit_vec3_t *d) {
    __m256d xy_even = _mm256_loadu2_m128d(&c->x, &a->x), xy_odd = _mm256_loadu2_m128d(&d->x, &b->x);
    return (vec3s_t){
        _mm256_unpacklo_pd(xy_even, xy_odd), _mm256_unpackhi_pd(xy_even, xy_odd),
        _mm256_unpacklo_pd(_mm256_loadu2_m128d(&c->z, &a->z), _mm256_loadu2_m128d(&d->z, &b->z))};
}

AVX2_INLINE vec3s_t subtract(vec3s_t a, vec3s_t b) {
    return (vec3s_t){a.x - b.x, a.y - b.y, a.z - b.z};
}

AVX2_INLINE __m256d magnitude(__m256d value) {
    return _mm256_andnot_pd(all(-0.0), value);
}

AVX2_INLINE __m256d is_below(__m256d value, double bound) {
    return _mm256_cmp_pd(magnitude(value), all(bound), _CMP_LT_OQ);
}

// amb_nearest
AVX2_INLINE __m256d nearest(__m256d value) {
    __m256d half = _mm256_or_pd(_mm256_and_pd(value, all(-0.0)), all(0.5));
    return _mm256_round_pd(value + half, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

// Its low 51 bits, under some others.
AVX2_INLINE __m256i low_bits(__m256d whole) {
    return _mm256_castpd_si256(whole + all(INTEGER_BIAS));
}

// amb_position_steps
AVX2_INLINE vec3s_t steps_of(vec3s_t position, double resolution_m) {
    return (vec3s_t){nearest(position.x / resolution_m), nearest(position.y / resolution_m),
                     nearest(position.z / resolution_m)};
}

// amb_spread_digits, of what lies above an axis's first layer.
AVX2_INLINE __m256i further_layers(__m256i steps, int first_width) {
    __m256i digits = _mm256_srli_epi64(steps, first_width) & 0xfff;
    digits = (digits | digits << 12) & 0xfc003f;
    return (digits | digits << 6) & 0x381c0e07;
}

// amb_layer_steps
AVX2_INLINE __m256i layers_of(vec3s_t steps, int vertical_drop) {
    const int level = AMB_FIRST_LAYER_BITS, upright = level - vertical_drop;
    __m256i x = low_bits(steps.x), y = low_bits(steps.y), z = low_bits(steps.z);
    __m256i first = (x & ((1 << level) - 1)) | (y & ((1 << upright) - 1)) << level |
                    (z & ((1 << level) - 1)) << (level + upright);
    __m256i further = further_layers(x, level) | further_layers(y, upright) << AMB_LAYER_BITS |
                      further_layers(z, level) << 2 * AMB_LAYER_BITS;
    return first | further << (2 * level + upright);
}

// pace_units
AVX2_INLINE __m128i travel_of(vec3s_t way, double units_per_m) {
    __m256d units = _mm256_sqrt_pd(way.x * way.x + way.y * way.y + way.z * way.z) * units_per_m;
    return _mm256_cvttpd_epi32(_mm256_ceil_pd(_mm256_min_pd(units, all(PACE_MAX_UNITS))));
}

AVX2_INLINE __m128i stride_of(vec3s_t steps, unsigned vertical_drop) {
    __m256d most = _mm256_max_pd(_mm256_max_pd(magnitude(steps.x), magnitude(steps.z)),
                                 magnitude(steps.y) * (double)(1 << vertical_drop));
    return _mm256_cvttpd_epi32(_mm256_min_pd(most, all(STRIDE_UNKNOWN)));
}

// Returns a bit for each lane whose rotation it could encode.
AVX2_INLINE int encode_rotations(const amb_pose_format_t *format, const ambit_pose_t *poses,
                                 uint64_t *coded) {
    if (format->rotation == AMBIT_ROTATION_YAW) {
        __m256d yaw = _mm256_cvtps_pd(_mm_setr_ps(poses[0].rotation[0], poses[1].rotation[0],
                                                  poses[2].rotation[0], poses[3].rotation[0]));
        const int64_t turn = (int64_t)1 << format->rotation_bits;
        _mm256_storeu_si256((__m256i *)coded,
                            low_bits(nearest(yaw * ((double)turn * (1 / AMB_TURN)))) & (turn - 1));
        return _mm256_movemask_pd(is_below(yaw, AMB_PLAIN_RADIANS));
    }
    int lanes = 0;
    for (int i = 0; i < LANES; i++) {
        const float *rotation = poses[i].rotation;
        bool is_finite = isfinite(rotation[0] + rotation[1] + rotation[2] + rotation[3]);
        coded[i] = is_finite ? amb_rotation_encode(format, rotation) : 0;
        lanes |= is_finite << i;
    }
    return lanes;
}

// Returns a bit for each lane whose pose is good and stays in its region.
AVX2_INLINE int work_out(const entities_t *entities, body_t *const *bodies, const ambit_pose_t *poses,
                         moves_t *moves) {
    const amb_pose_format_t *format = &entities->format;
    vec3s_t to = load_vec3s(&poses[0].position, &poses[1].position, &poses[2].position, &poses[3].position);
    vec3s_t local = subtract(to, load_vec3s(&bodies[0]->region->origin, &bodies[1]->region->origin,
                                            &bodies[2]->region->origin, &bodies[3]->region->origin));
    const ambit_vec3_t reach = entities->regions.sure_reach;
    __m256d largest = _mm256_max_pd(_mm256_max_pd(magnitude(to.x), magnitude(to.y)), magnitude(to.z));
    int lanes = _mm256_movemask_pd(_mm256_and_pd(
        _mm256_and_pd(is_below(local.x, reach.x), is_below(local.y, reach.y)),
        _mm256_and_pd(is_below(local.z, reach.z), is_below(largest, entities->max_coordinate))));
    _mm_storeu_ps(moves->x, _mm256_cvtpd_ps(local.x));
    _mm_storeu_ps(moves->y, _mm256_cvtpd_ps(local.y));
    _mm_storeu_ps(moves->z, _mm256_cvtpd_ps(local.z));

    vec3s_t from = load_vec3s(&bodies[0]->pose.position, &bodies[1]->pose.position, &bodies[2]->pose.position,
                              &bodies[3]->pose.position);
    vec3s_t steps = steps_of(to, format->resolution_m);
    _mm_storeu_si128((__m128i *)moves->travel, travel_of(subtract(from, to), entities->pace.units_per_m));
    _mm_storeu_si128((__m128i *)moves->stride,
                     stride_of(subtract(steps, steps_of(from, format->resolution_m)), format->vertical_drop));
    _mm256_storeu_si256((__m256i *)moves->layers, layers_of(steps, format->vertical_drop));
    return lanes & encode_rotations(format, poses, moves->rotation);
}

// False, with nothing changed, for an entity that needs more than this.
AVX2_INLINE bool apply(entities_t *entities, uint32_t index, body_t *body, const ambit_pose_t *pose,
                       const moves_t *moves, int lane, int64_t time_ns) {
    entity_record_t *record = &entities->records.items[index];
    if (record->traits & TRAIT_RESTATED)
        return false;
    point_block_t *block = &body->region->blocks[body->place / BLOCK_POINTS];
    uint32_t place = body->place % BLOCK_POINTS;
    block->x[place] = moves->x[lane];
    block->y[place] = moves->y[lane];
    block->z[place] = moves->z[lane];
    body->pose = *pose;
    record_add_travel(entities, index, body, moves->travel[lane]);
    if (moves->stride[lane] || moves->rotation[lane] != record_coded_rotation(entities, record)) {
        record_add_stride(body, record, entities->tick, moves->stride[lane]);
        record_set_layers(entities, record, moves->rotation[lane], moves->layers[lane]);
        record_mark_changed(entities, index, record, time_ns);
    }
    return true;
}

// The second pose of one entity must start from the first.
AVX2_INLINE bool are_distinct(const uint32_t *indices) {
    __m128i lanes = _mm_loadu_si128((const __m128i *)indices);
    return !_mm_movemask_epi8(_mm_cmpeq_epi32(lanes, _mm_shuffle_epi32(lanes, _MM_SHUFFLE(0, 3, 2, 1))) |
                              _mm_cmpeq_epi32(lanes, _mm_shuffle_epi32(lanes, _MM_SHUFFLE(1, 0, 3, 2))));
}

AVX2 static size_t move_with_avx2(entities_t *restrict entities, const uint32_t *indices,
                                  const ambit_pose_t *poses, size_t count, int64_t time_ns) {
    size_t first = 0;
    for (; first + LANES <= count && are_distinct(indices + first); first += LANES) {
        body_t *bodies[LANES];
        for (int lane = 0; lane < LANES; lane++)
            bodies[lane] = body_at(entities, indices[first + (size_t)lane]);
        moves_t moves;
        int lanes = work_out(entities, bodies, poses + first, &moves);
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane++) {
            size_t i = first + (size_t)lane;
            if (!(lanes >> lane & 1) ||
                !apply(entities, indices[i], bodies[lane], &poses[i], &moves, lane, time_ns))
                return i;
        }
    }
    return first +
           motion_move_within_regions(entities, indices + first, poses + first, count - first, time_ns);
}

motion_mover_t *motion_fastest_mover(const amb_pose_format_t *format) {
    bool is_able =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    return is_able && format->codec == AMB_CODEC_CELL ? move_with_avx2 : motion_move_within_regions;
}

#else

motion_mover_t *motion_fastest_mover(const amb_pose_format_t *format) {
    (void)format;
    return motion_move_within_regions;
}

#endif
