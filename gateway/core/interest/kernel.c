#include "gateway/core/interest/kernel.h"

// What floats can decide. Each measure is a squared distance, except that a box's inner one is the largest
// of the signed gaps on the three axes, since the distance is 0 all through a box.
typedef struct gauge {
    bool is_disc;
    double span_m;                  // from a region's origin to the shape, beyond which floats are too coarse
    float inner, outer;             // the measures of the two boundaries
    float inner_doubt, outer_doubt; // how far from those a measure must be to be believed
} gauge_t;

static gauge_t make_gauge(const search_t *search) {
    const shape_t *shape = search->shape;
    double inner_m = shape->radius_m, outer_m = inner_m + search->margin_m;
    gauge_t gauge = {.is_disc = shape_is_disc(shape)};
    gauge.span_m = 64 * outer_m + amb_vec3_largest(amb_vec3_subtract(shape->core.max, shape->core.min)) +
                   AMBIT_FAR_SCALE * amb_vec3_largest(search->entities->regions.grid.edge);
    // Two roundings to float on each of three axes make 2.1e-7 of the span, and the arithmetic far less.
    double blur_m = 5e-7 * gauge.span_m;
    if (!(gauge.span_m > 1e-6 && gauge.span_m < 1e12) || (!gauge.is_disc && inner_m > 0))
        return (gauge_t){.span_m = -1}; // squares could leave a float's range, or it is neither disc nor box
    gauge.inner = (float)(inner_m * inner_m);
    gauge.outer = (float)(outer_m * outer_m);
    gauge.inner_doubt = (float)(gauge.is_disc ? (2 * inner_m + blur_m) * blur_m : blur_m);
    gauge.outer_doubt = (float)((2 * outer_m + blur_m) * blur_m);
    return gauge;
}

// Appends to `found` what belongs there of so many places of a region, and returns its new end.
static uint32_t *search_exactly(const search_t *search, const region_t *region, uint32_t first,
                                uint32_t count, uint32_t *found) {
    double inner_m = search->shape->radius_m, outer_m = inner_m + search->margin_m;
    for (uint32_t place = first; place < first + count; place++) {
        uint32_t entity = *region_entity(region, place);
        double squared =
            shape_distance_squared(search->shape, entity_at(search->entities, entity)->pose.position);
        *found = entity | (squared <= inner_m * inner_m ? FOUND_INSIDE : 0);
        found += squared <= outer_m * outer_m;
    }
    return found;
}

static float larger(float a, float b) {
    return a > b ? a : b;
}

static uint32_t *search_region(const search_t *search, const gauge_t *gauge, const region_t *region,
                               uint32_t *found) {
    ambit_vec3_t from_origin = amb_vec3_subtract(search->shape->core.min, region->origin);
    if (!(amb_vec3_largest(from_origin) <= gauge->span_m))
        return search_exactly(search, region, 0, region->points, found);
    ambit_vec3f_t min = amb_vec3_narrow(from_origin),
                  max = amb_vec3_narrow(amb_vec3_subtract(search->shape->core.max, region->origin));
    for (uint32_t place = 0; place < region->points; place++) {
        const point_block_t *block = &region->blocks[place / BLOCK_POINTS];
        uint32_t i = place % BLOCK_POINTS;
        float x = larger(min.x - block->x[i], block->x[i] - max.x),
              y = larger(min.y - block->y[i], block->y[i] - max.y),
              z = larger(min.z - block->z[i], block->z[i] - max.z);
        float squared =
            larger(x, 0) * larger(x, 0) + larger(y, 0) * larger(y, 0) + larger(z, 0) * larger(z, 0);
        float inner = (gauge->is_disc ? squared : larger(larger(x, y), z)) - gauge->inner,
              outer = squared - gauge->outer;
        if (fabsf(inner) <= gauge->inner_doubt || (fabsf(outer) <= gauge->outer_doubt && inner > 0)) {
            found = search_exactly(search, region, place, 1, found);
        } else {
            *found = block->entity[i] | (inner < 0 ? FOUND_INSIDE : 0);
            found += (inner < 0) | (outer < 0);
        }
    }
    return found;
}

static size_t search_portable(const search_t *search, uint32_t *found) {
    gauge_t gauge = make_gauge(search);
    uint32_t *end = found;
    for (size_t i = 0; i < search->region_count; i++)
        end = search_region(search, &gauge, search->regions[i], end);
    return (size_t)(end - found);
}

kernel_t kernel_portable(void) {
    return (kernel_t){"portable", search_portable};
}

#if defined(__x86_64__)

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,popcnt")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

// For each 4-bit mask, the lanes that it has, moved to the front.
static const _Alignas(16) int32_t gathered_lanes[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
};

typedef struct corner {
    __m256 x, y, z;
} corner_t;

AVX2_INLINE __m128 from_origin(const ambit_vec3_t *absolute, const region_t *region) {
    __m256d origin = _mm256_set_m128d(_mm_load_sd(&region->origin.z), _mm_loadu_pd(&region->origin.x));
    return _mm256_cvtpd_ps(_mm256_sub_pd(_mm256_set_pd(0, absolute->z, absolute->y, absolute->x), origin));
}

AVX2_INLINE corner_t broadcast(__m128 point) {
    __m256 twice = _mm256_set_m128(point, point);
    return (corner_t){_mm256_permute_ps(twice, 0), _mm256_permute_ps(twice, 0x55),
                      _mm256_permute_ps(twice, 0xaa)};
}

// Here and below the operand that is NaN in an unused place comes last, where max passes it on.
AVX2_INLINE __m256 gap(const float *column, __m256 min, __m256 max, bool is_disc) {
    __m256 at = _mm256_load_ps(column);
    return is_disc ? _mm256_sub_ps(at, max) : _mm256_max_ps(_mm256_sub_ps(min, at), _mm256_sub_ps(at, max));
}

AVX2_INLINE __m256 square(__m256 signed_gap, bool is_disc) {
    __m256 outside = is_disc ? signed_gap : _mm256_max_ps(_mm256_setzero_ps(), signed_gap);
    return _mm256_mul_ps(outside, outside);
}

AVX2_INLINE __m256 within(__m256 value, float limit) {
    return _mm256_cmp_ps(_mm256_andnot_ps(_mm256_set1_ps(-0.0f), value), _mm256_set1_ps(limit), _CMP_LE_OQ);
}

AVX2_INLINE uint32_t *append_lanes(uint32_t *found, __m256 values, unsigned lanes) {
    __m256 gathered =
        _mm256_permutevar_ps(values, _mm256_loadu2_m128i((const __m128i *)gathered_lanes[lanes >> 4],
                                                         (const __m128i *)gathered_lanes[lanes & 15]));
    _mm_storeu_ps((float *)found, _mm256_castps256_ps128(gathered));
    _mm_storeu_ps((float *)found + __builtin_popcount(lanes & 15), _mm256_extractf128_ps(gathered, 1));
    return found + __builtin_popcount(lanes);
}

__attribute__((noinline, cold)) static uint32_t *settle_doubts(const search_t *search, const region_t *region,
                                                               uint32_t first, unsigned lanes,
                                                               uint32_t *found) {
    for (; lanes; lanes &= lanes - 1)
        found = search_exactly(search, region, first + (uint32_t)__builtin_ctz(lanes), 1, found);
    return found;
}

// search_region, a block at a time.
AVX2_INLINE uint32_t *search_blocks(const search_t *search, const gauge_t *gauge, const region_t *region,
                                    bool is_disc, uint32_t *found) {
    __m128 local = from_origin(&search->shape->core.min, region);
    if (_mm_movemask_ps(
            _mm_cmpnle_ps(_mm_andnot_ps(_mm_set1_ps(-0.0f), local), _mm_set1_ps((float)gauge->span_m))))
        return search_exactly(search, region, 0, region->points, found);
    corner_t min = broadcast(local),
             max = is_disc ? min : broadcast(from_origin(&search->shape->core.max, region));
    const point_block_t *block = region->blocks;
    for (uint32_t first = 0, points = region->points; first < points; first += BLOCK_POINTS, block++) {
        __m256 x = gap(block->x, min.x, max.x, is_disc), y = gap(block->y, min.y, max.y, is_disc),
               z = gap(block->z, min.z, max.z, is_disc);
        __m256 squared =
            _mm256_add_ps(_mm256_add_ps(square(x, is_disc), square(y, is_disc)), square(z, is_disc));
        __m256 inner = is_disc ? _mm256_sub_ps(squared, _mm256_set1_ps(gauge->inner))
                               : _mm256_max_ps(_mm256_max_ps(y, z), x);
        __m256 outer = _mm256_sub_ps(squared, _mm256_set1_ps(gauge->outer));
        __m256 near = _mm256_cmp_ps(outer, _mm256_setzero_ps(), _CMP_LE_OQ),
               at_outer = within(outer, gauge->outer_doubt);
        __m256 inside = _mm256_and_ps(inner, _mm256_set1_ps(-0.0f)); // the sign is FOUND_INSIDE
        unsigned doubts = (unsigned)_mm256_movemask_ps(
            _mm256_or_ps(within(inner, gauge->inner_doubt), _mm256_andnot_ps(inside, at_outer)));
        found = append_lanes(found, _mm256_or_ps(_mm256_load_ps((const float *)block->entity), inside),
                             (unsigned)_mm256_movemask_ps(near) & ~doubts);
        if (__builtin_expect(doubts, 0))
            found = settle_doubts(search, region, first, doubts, found);
    }
    return found;
}

AVX2 static size_t search_avx2(const search_t *search, uint32_t *found) {
    const gauge_t gauge = make_gauge(search);
    uint32_t *end = found;
    for (size_t i = 0; i < search->region_count; i++)
        end = gauge.is_disc ? search_blocks(search, &gauge, search->regions[i], true, end)
                            : search_blocks(search, &gauge, search->regions[i], false, end);
    return (size_t)(end - found);
}

kernel_t kernel_fastest(void) {
    return __builtin_cpu_supports("avx2") ? (kernel_t){"avx2", search_avx2} : kernel_portable();
}

#else

kernel_t kernel_fastest(void) {
    return kernel_portable();
}

#endif
