// motion_move_within_regions for the cell codec, with x, y and z side by side in one register.
// It leaves exactly what the portable code would.
#include "gateway/core/world/motion.h"

#if defined(__x86_64__)

#include "gateway/core/world/record_update.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

// Adding it to a whole number of up to 51 bits leaves that number in the low bits.
#define INTEGER_BIAS 0x1.8p52

// A vec3 is followed by at least 8 more bytes wherever this reads one.
AVX2_INLINE __m256d load_vec3(const ambit_vec3_t *vec3) {
    return _mm256_blend_pd(_mm256_loadu_pd(&vec3->x), _mm256_setzero_pd(), 8);
}

AVX2_INLINE __m256d magnitude(__m256d value) {
    return _mm256_andnot_pd(_mm256_set1_pd(-0.0), value);
}

// amb_position_steps, plus INTEGER_BIAS.
AVX2_INLINE __m256d biased_steps(__m256d position, __m256d resolution_m) {
    __m256d steps = _mm256_div_pd(position, resolution_m);
    __m256d half = _mm256_or_pd(_mm256_and_pd(steps, _mm256_set1_pd(-0.0)), _mm256_set1_pd(0.5));
    return _mm256_add_pd(_mm256_round_pd(_mm256_add_pd(steps, half), _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC),
                         _mm256_set1_pd(INTEGER_BIAS));
}

AVX2_INLINE uint32_t largest_or_unknown(__m256d gaps) {
    __m128d most = _mm_max_pd(_mm256_castpd256_pd128(gaps), _mm256_extractf128_pd(gaps, 1));
    most = _mm_min_sd(_mm_max_sd(most, _mm_unpackhi_pd(most, most)), _mm_set_sd(STRIDE_UNKNOWN));
    return (uint32_t)_mm_cvttsd_si32(most);
}

// Of each axis in amb_layer_steps: the width of its first layer, and where that and its further ones begin.
typedef struct layout {
    __m256i first_width, first_mask, first_at, further_at;
} layout_t;

AVX2_INLINE layout_t layout_for(int64_t drop) {
    const int64_t level = AMB_FIRST_LAYER_BITS, upright = level - drop, all = 2 * level + upright;
    return (layout_t){_mm256_setr_epi64x(level, upright, level, 64),
                      _mm256_setr_epi64x((1 << level) - 1, (1 << upright) - 1, (1 << level) - 1, 0),
                      _mm256_setr_epi64x(0, level, level + upright, 0),
                      _mm256_setr_epi64x(all, all + AMB_LAYER_BITS, all + 2 * AMB_LAYER_BITS, 0)};
}

AVX2_INLINE uint64_t layers_of(__m256i steps, const layout_t *layout) {
    __m256i digits = _mm256_srlv_epi64(steps, layout->first_width) & _mm256_set1_epi64x(0xfff);
    digits = (digits | _mm256_slli_epi64(digits, 12)) & _mm256_set1_epi64x(0xfc003f);
    digits = (digits | _mm256_slli_epi64(digits, 6)) & _mm256_set1_epi64x(0x381c0e07);
    __m256i axes = _mm256_sllv_epi64(steps & layout->first_mask, layout->first_at) |
                   _mm256_sllv_epi64(digits, layout->further_at);
    __m128i halves = _mm256_castsi256_si128(axes) | _mm256_extracti128_si256(axes, 1);
    return (uint64_t)_mm_cvtsi128_si64(halves | _mm_unpackhi_epi64(halves, halves));
}

AVX2_INLINE void move_point(const entity_t *entity, __m256d local) {
    point_block_t *block = &entity->region->blocks[entity->place / BLOCK_POINTS];
    __m128 point = _mm256_cvtpd_ps(local);
    block->x[entity->place % BLOCK_POINTS] = point[0];
    block->y[entity->place % BLOCK_POINTS] = point[1];
    block->z[entity->place % BLOCK_POINTS] = point[2];
}

AVX2 static size_t move_with_avx2(entities_t *entities, const uint32_t *indices, const ambit_pose_t *poses,
                                  size_t count, int64_t time_ns) {
    const amb_pose_format_t format = entities->format;
    const layout_t layout = layout_for(format.vertical_drop);
    const ambit_vec3_t sure = entities->regions.sure_reach;
    const __m256d reach = _mm256_setr_pd(sure.x, sure.y, sure.z, 1),
                  max = _mm256_set1_pd(entities->max_coordinate),
                  resolution_m = _mm256_set1_pd(format.resolution_m),
                  weights = _mm256_setr_pd(1, 1 << format.vertical_drop, 1, 0);
    const __m256i bias = _mm256_castpd_si256(_mm256_set1_pd(INTEGER_BIAS));
    entity_t *all = entities->all.items;
    entity_record_t *records = entities->records.items;
    for (size_t i = 0; i < count; i++) {
        entity_t *entity = &all[indices[i]];
        entity_record_t *record = &records[indices[i]];
        if (!entity->region || entity->region->is_far || entity->input || record->traits & TRAIT_RESTATED)
            return i;
        __m256d position = load_vec3(&poses[i].position);
        __m256d local = _mm256_sub_pd(position, load_vec3(&entity->region->origin));
        __m128 turn = _mm_loadu_ps(poses[i].rotation);
        if (_mm256_movemask_pd(_mm256_and_pd(_mm256_cmp_pd(magnitude(local), reach, _CMP_LT_OQ),
                                             _mm256_cmp_pd(magnitude(position), max, _CMP_LE_OQ))) != 15 ||
            _mm_movemask_ps(_mm_cmpunord_ps(turn, _mm_sub_ps(turn, turn))))
            return i;
        move_point(entity, local);
        entity->pose = poses[i];

        __m256i *coded = (__m256i *)&entity->coded; // the steps, and the first word of the rotation
        __m256d to = biased_steps(position, resolution_m);
        __m256d from =
            _mm256_blend_pd(_mm256_castsi256_pd(_mm256_add_epi64(_mm256_loadu_si256(coded), bias)), to, 8);
        uint32_t stride = largest_or_unknown(_mm256_mul_pd(magnitude(_mm256_sub_pd(to, from)), weights));
        uint64_t rotation = record_rotation(&format, poses[i].rotation);
        if (!stride && rotation == entity->coded.rotation[0])
            continue;
        __m256i steps = _mm256_sub_epi64(_mm256_castpd_si256(to), bias);
        _mm256_storeu_si256(coded, steps);
        entity->coded.rotation[0] = rotation;
        record_add_stride(entity, record, entities->tick, stride);
        record_set_layers(entities, record, rotation, layers_of(steps, &layout));
        record_mark_changed(entities, indices[i], entity, record, time_ns);
    }
    return count;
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
