#include "grid/bit_coord.h"
#include "tests/grid/vectors.h"

#include <ambit/bit_coord.h>

START_TEST(a_stream_of_mixed_codings_reads_back_cut_towards_zero) {
    enum { VALUES = 3000 };
    const ambit_coding_t codings[] = {AMBIT_CODING_COORD, AMBIT_CODING_COORD_MP,
                                      AMBIT_CODING_COORD_MP_LOW_PRECISION, AMBIT_CODING_COORD_MP_INTEGRAL,
                                      AMBIT_CODING_VEC3_COORD};
    const float steps[] = {32, 32, 8, 1, 32};
    static uint8_t bytes[VALUES * 9];
    static float written[VALUES][3];
    uint64_t seed = 5;
    size_t end = 0, bit = 0;
    for (int i = 0; i < VALUES; i++) {
        for (int axis = 0; axis < 3; axis++)
            written[i][axis] =
                (float)ldexp(seeded_between(&seed, -16384.9, 16384.9), -(int)seeded_below(&seed, 22));
        ck_assert_int_eq(ambit_coding_write(codings[i % 5], written[i], bytes, sizeof bytes, &end), 0);
    }
    for (int i = 0; i < VALUES; i++) {
        float read[3];
        ck_assert_int_eq(ambit_coding_read(codings[i % 5], read, bytes, (end + 7) / 8, &bit), 0);
        for (uint32_t axis = 0; axis < ambit_coding_values(codings[i % 5]); axis++)
            ck_assert_float_eq(read[axis], truncf(written[i][axis] * steps[i % 5]) / steps[i % 5]);
    }
    ck_assert_uint_eq(bit, end);
}
END_TEST

START_TEST(a_unit_normal_comes_back_within_a_step_and_with_unit_length) {
    uint64_t seed = 6;
    for (int i = 0; i < 1000; i++) {
        ambit_vec3_t v = seeded_vec3(&seed, 1);
        v = amb_vec3_scale(v, 1 / amb_vec3_length(v));
        float values[3] = {(float)v.x, (float)v.y, (float)v.z};
        uint8_t bytes[4];
        ck_assert_int_eq(ambit_coding_write(AMBIT_CODING_VEC3_NORMAL, values, bytes, 4, &(size_t){0}), 0);
        ck_assert_int_eq(ambit_coding_read(AMBIT_CODING_VEC3_NORMAL, values, bytes, 4, &(size_t){0}), 0);
        assert_near(VEC3(values[0], values[1]), VEC3(v.x, v.y), 1.001 / 2047);
        ck_assert_double_eq_tol(amb_vec3_length(VEC3(values[0], values[1], values[2])), 1, 1e-6);
        ck_assert(fabs(v.z) < 0.001 || values[2] * v.z > 0);
    }
}
END_TEST

START_TEST(an_error_changes_nothing_and_a_write_only_its_own_bytes) {
    uint8_t bytes[4] = {0xff, 0xff, 0xff, 0xff};
    size_t bit = 0;
    float value = 1.5f;
    ck_assert_int_eq(ambit_coding_write(AMBIT_CODING_COORD, &(float){NAN}, bytes, 4, &bit), AMBIT_ENOTFINITE);
    ck_assert_int_eq(ambit_coding_write(AMBIT_CODING_COORD, &(float){-16385}, bytes, 4, &bit), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_coding_write(AMBIT_CODING_NORMAL, &value, bytes, 4, &bit), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_coding_write((ambit_coding_t)7, &value, bytes, 4, &bit), AMBIT_EINVAL);
    ck_assert_int_eq(ambit_coding_write(AMBIT_CODING_COORD, &value, bytes, 2, &bit), AMBIT_ECAPACITY);
    ck_assert_int_eq(ambit_coding_read(AMBIT_CODING_COORD, &value, bytes, 2, &bit), AMBIT_ECAPACITY);
    ck_assert(bit == 0 && value == 1.5f && bytes[0] == 0xff);
    ck_assert_int_eq(ambit_coding_write(AMBIT_CODING_COORD, &value, bytes, 4, &bit), 0);
    ck_assert_uint_eq(bit, 22);
    ck_assert_mem_eq(bytes, "\x03\x00\x20\xff", 4);
}
END_TEST

START_TEST(the_longest_value_fits_its_stated_size_and_a_larger_one_never_wraps) {
    uint8_t bytes[16];
    size_t bit = 7;
    bytes[0] = 0;
    ck_assert_int_eq(
        ambit_coding_write(AMBIT_CODING_VEC3_COORD, (float[]){16384.5f, -1.5f, 2.5f}, bytes, 16, &bit), 0);
    ck_assert_uint_eq(bit, 7 + AMBIT_MAX_CODING_BITS);
    amb_writer_t large = amb_writer(bytes, sizeof bytes), not_finite = large;
    amb_write_vec3_coord(&large, (ambit_vec3f_t){0, 0, 16385});
    amb_write_vec3_coord(&not_finite, (ambit_vec3f_t){0, NAN, 0});
    ck_assert(large.failed && not_finite.failed);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_stream_of_mixed_codings_reads_back_cut_towards_zero);
    tcase_add_test(tests, a_unit_normal_comes_back_within_a_step_and_with_unit_length);
    tcase_add_test(tests, an_error_changes_nothing_and_a_write_only_its_own_bytes);
    tcase_add_test(tests, the_longest_value_fits_its_stated_size_and_a_larger_one_never_wraps);
}
