#include "tests/grid/vectors.h"

#include <ambit/pose.h>

static const float QUARTER = (float)M_PI_2, ROOT_HALF = (float)M_SQRT1_2;

static void assert_same_turn(const float a[4], const float b[4]) {
    float sign = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
    for (int i = 0; i < 4; i++)
        ck_assert_float_eq_tol(a[i], sign * b[i], 1e-6);
}

START_TEST(a_quarter_turn_left_takes_forward_to_minus_x) {
    ambit_pose_t parent = {{1e9, 0, 0}, {QUARTER, 1, 2}}, child = {{0, 1, -10}, {3, 0.25f, 1.75f}};
    ambit_pose_t look = ambit_pose_compose(AMBIT_ROTATION_LOOK, &parent, &child);
    assert_near(look.position, VEC3(1e9 - 10, 1, 0), 1e-6);
    assert_near(VEC3(look.rotation[0], look.rotation[1], look.rotation[2]), VEC3(3 - 3 * M_PI_2, 0.25, 1.75),
                1e-6);
    ambit_pose_t yaw = ambit_pose_compose(AMBIT_ROTATION_YAW, &parent, &child);
    assert_near(yaw.position, look.position, 0);
    ck_assert_float_eq(yaw.rotation[1], 0);
    assert_near(ambit_pose_compose(AMBIT_ROTATION_NONE, &parent, &child).position, VEC3(1e9, 1, -10), 0);
}
END_TEST

START_TEST(a_child_turns_first_and_its_parent_second) {
    ambit_pose_t parent = {{0}, {0, ROOT_HALF, 0, ROOT_HALF}},
                 child = {{0, 0, -1}, {ROOT_HALF, 0, 0, ROOT_HALF}};
    ambit_pose_t pose = ambit_pose_compose(AMBIT_ROTATION_QUATERNION, &parent, &child);
    assert_near(pose.position, VEC3(-1, 0, 0), 1e-12);
    assert_same_turn(pose.rotation, (float[]){0.5f, 0.5f, -0.5f, 0.5f});
    float look[4];
    ambit_rotation_to_quaternion(AMBIT_ROTATION_LOOK, (float[]){QUARTER, QUARTER, 2, 0}, look);
    assert_same_turn(look, pose.rotation);
}
END_TEST

START_TEST(a_zero_quaternion_is_no_turn) {
    ambit_pose_t pose =
        ambit_pose_compose(AMBIT_ROTATION_QUATERNION, &(ambit_pose_t){0}, &(ambit_pose_t){{1, 2, 3}});
    assert_near(pose.position, VEC3(1, 2, 3), 0);
    assert_same_turn(pose.rotation, (float[]){0, 0, 0, 1});
}
END_TEST

START_TEST(relative_undoes_compose_at_the_moon) {
    uint64_t seed = 7;
    for (int i = 0; i < 2000; i++) {
        ambit_rotation_t kind = AMBIT_ROTATION_NONE + i % 4;
        ambit_pose_t parent = {seeded_vec3(&seed, 4e8)}, local = {seeded_vec3(&seed, 1000)};
        seeded_quaternion(&seed, parent.rotation);
        seeded_quaternion(&seed, local.rotation);
        ambit_pose_t absolute = ambit_pose_compose(kind, &parent, &local);
        ambit_pose_t back = ambit_pose_relative(kind, &parent, &absolute);
        assert_near(back.position, local.position, 1e-6);
        for (uint32_t r = 0; r < 4; r++)
            ck_assert_float_eq_tol(back.rotation[r], r < ambit_rotation_floats(kind) ? local.rotation[r] : 0,
                                   1e-6);
    }
}
END_TEST

START_TEST(angles_mix_the_short_way_and_are_exact_at_both_ends) {
    const float from[4] = {3, 0, 1}, to[4] = {-3, 1, 2};
    float mixed[4];
    ambit_rotation_mix(AMBIT_ROTATION_LOOK, from, to, 0.25f, mixed);
    assert_near(VEC3(mixed[0], mixed[1], mixed[2]), VEC3(3 + (2 * M_PI - 6) / 4, 0.25, 1.25), 1e-6);
    ambit_rotation_mix(AMBIT_ROTATION_LOOK, from, to, 0, mixed);
    ck_assert_mem_eq(mixed, from, sizeof mixed);
    ambit_rotation_mix(AMBIT_ROTATION_LOOK, from, to, 1, mixed);
    ck_assert_mem_eq(mixed, to, sizeof mixed);
}
END_TEST

START_TEST(quaternions_mix_at_a_steady_rate_whatever_their_sign) {
    const float from[4] = {0, 0, 0, 1}, to[4] = {0, 0, -sinf(0.5f), -cosf(0.5f)};
    float mixed[4];
    for (int i = 0; i <= 8; i++) {
        float t = (float)i / 4;
        ambit_rotation_mix(AMBIT_ROTATION_QUATERNION, from, to, t, mixed);
        assert_same_turn(mixed, (float[]){0, 0, sinf(t / 2), cosf(t / 2)});
    }
    ambit_rotation_mix(AMBIT_ROTATION_QUATERNION, to, to, 0.5f, mixed);
    assert_same_turn(mixed, to);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_quarter_turn_left_takes_forward_to_minus_x);
    tcase_add_test(tests, a_child_turns_first_and_its_parent_second);
    tcase_add_test(tests, a_zero_quaternion_is_no_turn);
    tcase_add_test(tests, relative_undoes_compose_at_the_moon);
    tcase_add_test(tests, angles_mix_the_short_way_and_are_exact_at_both_ends);
    tcase_add_test(tests, quaternions_mix_at_a_steady_rate_whatever_their_sign);
}
