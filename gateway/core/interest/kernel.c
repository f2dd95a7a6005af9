#include "gateway/core/interest/kernel.h"

static size_t search_portable(region_t *const *regions, size_t count, const shape_t *shape, double margin_m,
                              uint32_t *found) {
    double inner = shape->radius_m * shape->radius_m;
    double outer = (shape->radius_m + margin_m) * (shape->radius_m + margin_m);
    size_t length = 0;
    for (size_t r = 0; r < count; r++) {
        for (uint32_t place = 0; place < regions[r]->points; place++) {
            const point_block_t *block = &regions[r]->blocks.items[place / BLOCK_POINTS];
            uint32_t i = place % BLOCK_POINTS;
            double squared =
                shape_distance_squared(shape, (ambit_vec3_t){block->x[i], block->y[i], block->z[i]});
            found[length] = block->entity[i] | (squared <= inner ? FOUND_INSIDE : 0);
            length += squared <= outer;
        }
    }
    return length;
}

kernel_t kernel_portable(void) {
    return (kernel_t){"portable", search_portable};
}

#if defined(__x86_64__)

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,popcnt")))

// For each 4-bit mask, the lanes that it has, moved to the front.
static const _Alignas(16) int32_t gathered_lanes[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
};

// A point's distance from the nearest point of the span is its gap, up to the sign.
AVX2 static inline __m256d gap_squared(const double *column, __m256d min, __m256d max) {
    __m256d at = _mm256_loadu_pd(column);
    __m256d gap = _mm256_sub_pd(at, _mm256_min_pd(_mm256_max_pd(at, min), max));
    return _mm256_mul_pd(gap, gap);
}

// The search's loops are short and their ends are mispredicted, so its cache misses would not overlap.
static void fetch_regions(region_t *const *regions, size_t count) {
    for (size_t r = 0; r < count && r < 32; r++)
        amb_prefetch_span(regions[r]->blocks.items,
                          (regions[r]->blocks.count < 4 ? regions[r]->blocks.count : 4) *
                              sizeof(point_block_t));
}

AVX2 static size_t search_avx2(region_t *const *regions, size_t count, const shape_t *shape, double margin_m,
                               uint32_t *found) {
    const ambit_box_t *core = &shape->core;
    const __m256d min_x = _mm256_set1_pd(core->min.x), max_x = _mm256_set1_pd(core->max.x),
                  min_y = _mm256_set1_pd(core->min.y), max_y = _mm256_set1_pd(core->max.y),
                  min_z = _mm256_set1_pd(core->min.z), max_z = _mm256_set1_pd(core->max.z),
                  inner = _mm256_set1_pd(shape->radius_m * shape->radius_m),
                  outer = _mm256_set1_pd((shape->radius_m + margin_m) * (shape->radius_m + margin_m));
    size_t length = 0;
    fetch_regions(regions, count);
    for (size_t r = 0; r < count; r++) {
        const point_block_t *block = regions[r]->blocks.items;
        for (size_t left = regions[r]->blocks.count; left; left--, block++) {
            __m256d squared =
                _mm256_add_pd(gap_squared(block->x, min_x, max_x), gap_squared(block->y, min_y, max_y));
            squared = _mm256_add_pd(squared, gap_squared(block->z, min_z, max_z));
            int near = _mm256_movemask_pd(_mm256_cmp_pd(squared, outer, _CMP_LE_OQ));

            __m256 wide = _mm256_castpd_ps(_mm256_cmp_pd(squared, inner, _CMP_LE_OQ));
            __m128 inside =
                _mm_shuffle_ps(_mm256_castps256_ps128(wide), _mm256_extractf128_ps(wide, 1), 0x88);
            __m128i entities = _mm_or_si128(_mm_loadu_si128((const __m128i *)block->entity),
                                            _mm_slli_epi32(_mm_castps_si128(inside), 31));
            __m128i order = _mm_load_si128((const __m128i *)gathered_lanes[near]);
            _mm_storeu_si128((__m128i *)(found + length),
                             _mm_castps_si128(_mm_permutevar_ps(_mm_castsi128_ps(entities), order)));
            length += (size_t)__builtin_popcount((unsigned)near);
        }
    }
    return length;
}

kernel_t kernel_fastest(void) {
    return __builtin_cpu_supports("avx2") ? (kernel_t){"avx2", search_avx2} : kernel_portable();
}

#else

kernel_t kernel_fastest(void) {
    return kernel_portable();
}

#endif
