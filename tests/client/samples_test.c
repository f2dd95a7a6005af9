// The ring of samples in every layout, against the straight line and steady turn that fill it.
#include "client_api/drawing/samples.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <math.h>

enum { STEP_NS = 1000, STEPS = 2000 };

static ambit_pose_t truth(ambit_rotation_t rotation, int64_t time_ns) {
    double steps = (double)time_ns / STEP_NS;
    float angle = (float)(steps / STEPS);
    ambit_pose_t pose = {.position = {steps, -2 * steps, 7}};
    if (rotation == AMBIT_ROTATION_YAW)
        pose.rotation[0] = angle;
    if (rotation == AMBIT_ROTATION_LOOK)
        pose = (ambit_pose_t){pose.position, {angle, -angle, 1 + angle}};
    if (rotation == AMBIT_ROTATION_QUATERNION)
        pose = (ambit_pose_t){pose.position, {0, 0, sinf(angle), cosf(angle)}};
    return pose;
}

static double difference(const ambit_pose_t *a, const ambit_pose_t *b) {
    double sum = fabs(a->position.x - b->position.x) + fabs(a->position.y - b->position.y) +
                 fabs(a->position.z - b->position.z);
    for (int i = 0; i < 4; i++)
        sum += 100 * fabsf(a->rotation[i] - b->rotation[i]);
    return sum;
}

START_TEST(every_time_since_the_horizon_can_be_drawn_as_the_ring_grows_and_wraps) {
    ambit_rotation_t rotation = (ambit_rotation_t)(AMBIT_ROTATION_NONE + _i / 2);
    amb_sample_layout_t layout =
        amb_sample_layout(_i % 2 ? AMBIT_PROFILE_COMPACT : AMBIT_PROFILE_LARGE, rotation);
    amb_samples_t samples = {0};
    uint64_t seed = (uint64_t)_i;
    for (int64_t time_ns = 0; time_ns < (int64_t)STEPS * STEP_NS; time_ns += STEP_NS) {
        int64_t horizon_ns = time_ns - time_ns / 5,
                asked_ns = time_ns - (int64_t)seeded_below(&seed, (uint64_t)time_ns / 5 + 1);
        ambit_pose_t newest = truth(rotation, time_ns), expected = truth(rotation, asked_ns), drawn;
        ck_assert(amb_samples_push(&samples, &layout, time_ns, &newest, horizon_ns));
        amb_samples_pose(&samples, &layout, asked_ns, &drawn);
        ck_assert_double_lt(difference(&drawn, &expected), 0.001);
    }
    ck_assert_uint_le(samples.count, STEPS / 5 + 2);
    amb_samples_free(&samples);
}
END_TEST

START_TEST(a_ring_that_is_never_read_keeps_its_limit) {
    amb_sample_layout_t layout = amb_sample_layout(AMBIT_PROFILE_LARGE, AMBIT_ROTATION_YAW);
    amb_samples_t samples = {0};
    for (int64_t time_ns = 0; time_ns < STEPS; time_ns++)
        ck_assert(amb_samples_push(&samples, &layout, time_ns, &(ambit_pose_t){0}, INT64_MIN));
    ck_assert_uint_eq(samples.count, AMB_MAX_SAMPLES);
    ck_assert_int_eq(amb_samples_time(&samples, &layout, 0), STEPS - AMB_MAX_SAMPLES);
    amb_samples_free(&samples);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_time_since_the_horizon_can_be_drawn_as_the_ring_grows_and_wraps, 0, 8);
    tcase_add_test(tests, a_ring_that_is_never_read_keeps_its_limit);
}
