#include "proto/pose_section.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

static amb_pose_format_t format_of(amb_codec_t codec, ambit_profile_t profile, ambit_rotation_t rotation) {
    return (amb_pose_format_t){profile, codec, 0.001, rotation, 12, 2};
}

static ambit_pose_t through_the_wire(const amb_pose_format_t *format, const ambit_pose_t *pose) {
    uint8_t bytes[AMB_MAX_WHOLE_POSE_BYTES];
    amb_writer_t writer = amb_writer(bytes, sizeof bytes);
    amb_coded_pose_t coded = amb_pose_encode(format, pose);
    amb_write_whole_pose(&writer, format, &coded);
    amb_reader_t reader = amb_reader(bytes, amb_writer_size(&writer));
    coded = amb_read_whole_pose(&reader, format);
    ck_assert(!writer.failed && !reader.failed);
    return amb_pose_decode(format, &coded);
}

START_TEST(cell_is_within_half_a_step_from_a_room_to_the_edge_of_the_far_band) {
    amb_pose_format_t format = format_of(AMB_CODEC_CELL, AMBIT_PROFILE_LARGE, AMBIT_ROTATION_YAW);
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        double x = seeded_between(&seed, -1, 1) * pow(2, i % 32), yaw = seeded_between(&seed, -20, 20);
        ambit_pose_t pose = {{x, -x, x / 3}, {(float)yaw}}, got = through_the_wire(&format, &pose);
        double bound = 0.0005 + fabs(x) * 0x1p-51;
        ck_assert(fabs(got.position.x - x) <= bound && fabs(got.position.y + x) <= bound &&
                  fabs(got.position.z - x / 3) <= bound);
        ck_assert(fabs(remainder(got.rotation[0] - yaw, 2 * M_PI)) <= M_PI / 4096 + 2e-6);
    }
}
END_TEST

START_TEST(a_quaternion_keeps_its_turn_and_the_identity_is_exact) {
    amb_pose_format_t format = format_of(AMB_CODEC_CELL, AMBIT_PROFILE_LARGE, AMBIT_ROTATION_QUATERNION);
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        ambit_pose_t pose = {0};
        double length = 0, dot = 0;
        for (int c = 0; c < 4; c++)
            length += pow(pose.rotation[c] = (float)seeded_between(&seed, -3, 3), 2);
        ambit_pose_t got = through_the_wire(&format, &pose);
        for (int c = 0; c < 4; c++)
            dot += got.rotation[c] * (pose.rotation[c] / sqrt(length));
        ck_assert(fabs(dot) > 1 - 1e-6);
    }
    ambit_pose_t got = through_the_wire(&format, &(ambit_pose_t){.rotation = {0, 0, 0, 1}});
    ck_assert(got.rotation[0] == 0 && got.rotation[1] == 0 && got.rotation[2] == 0 && got.rotation[3] == 1);
}
END_TEST

START_TEST(an_exact_look_record_is_30_or_42_bytes) {
    amb_pose_format_t format =
        format_of(AMB_CODEC_EXACT, _i ? AMBIT_PROFILE_LARGE : AMBIT_PROFILE_COMPACT, AMBIT_ROTATION_LOOK);
    uint8_t bytes[64];
    amb_writer_t writer = amb_writer(bytes, sizeof bytes);
    amb_write_whole_record(&writer, &format, &(amb_whole_record_t){.pose = &(amb_coded_pose_t){0}});
    ck_assert_uint_eq(writer.bit, 8 * (_i ? 42 : 30));
}
END_TEST

// The expected word is put together a bit at a time, as the protocol page words it.
START_TEST(layers_follow_the_protocol_and_reach_half_their_range) {
    uint64_t seed = 3;
    for (unsigned i = 0; i < 2000; i++) {
        unsigned layers = 1 + i % AMB_LAYERS, drop = i / AMB_LAYERS % 4, at = 0, used[3] = {0};
        int64_t steps[3], held[3];
        uint64_t expected = 0;
        for (int axis = 0; axis < 3; axis++) {
            int64_t reach = ((int64_t)1 << (amb_axis_width(layers) - (axis == 1 ? drop : 0) - 1)) - 1;
            steps[axis] = (int64_t)(seeded_bits(&seed) >> 14) - ((int64_t)1 << 49);
            held[axis] = steps[axis] + reach * ((int64_t)seeded_below(&seed, 3) - 1);
        }
        for (unsigned layer = 0; layer < layers; layer++)
            for (int axis = 0; axis < 3; axis++)
                for (unsigned bit = 0; bit < (layer ? 3 : axis == 1 ? 5 - drop : 5); bit++)
                    expected |= ((uint64_t)steps[axis] >> used[axis]++ & 1) << at++;
        ck_assert_uint_eq(at, amb_layers_width(layers, drop));
        ck_assert_uint_eq(amb_low_bits(amb_layer_steps(steps, drop), at), expected);
        amb_apply_layers(held, expected, layers, drop);
        ck_assert_mem_eq(held, steps, sizeof steps);
    }
}
END_TEST

START_TEST(a_run_that_is_cut_short_is_malformed_and_gives_no_record_that_it_lacks) {
    enum { HANDLES = 200, FIRST = 190, SECOND = 199 };
    amb_pose_format_t format = format_of(AMB_CODEC_CELL, AMBIT_PROFILE_LARGE, AMBIT_ROTATION_YAW);
    uint8_t whole[64];
    amb_writer_t bits = amb_writer(whole, sizeof whole);
    amb_write_bits(&bits, AMB_OPERATION_RUN << AMB_TAG_BITS, 2 * AMB_TAG_BITS);
    amb_write_bits(&bits, AMB_TAG_FIRST_LAYERED, AMB_TAG_BITS);
    amb_write_bits(&bits, HANDLES - 1, AMB_RUN_COUNT_BITS);
    amb_write_bits(&bits, 1, 1);
    for (int handle = 0; handle < HANDLES; handle++)
        amb_write_bits(&bits, handle == FIRST || handle == SECOND, 1);
    size_t ends[2];
    for (int i = 0; i < 2; i++) {
        amb_write_bits(&bits, 0, format.rotation_bits + amb_layers_width(1, format.vertical_drop));
        ends[i] = amb_writer_size(&bits);
    }
    amb_write_bits(&bits, AMB_OPERATION_END << AMB_TAG_BITS, 2 * AMB_TAG_BITS);

    for (size_t size = 1; size <= amb_writer_size(&bits); size++) {
        uint8_t *cut = malloc(size); // so that a sanitizer sees any read past it
        ck_assert_ptr_nonnull(cut);
        memcpy(cut, whole, size);
        amb_pose_reader_t reader = amb_pose_reader(amb_reader(cut, size), &format, 0);
        int records = 0;
        for (amb_pose_record_t record; amb_next_pose_record(&reader, &record); records++)
            ck_assert_uint_eq(record.handle, records ? SECOND : FIRST);
        ck_assert_int_eq(records, (size >= ends[0]) + (size >= ends[1]));
        ck_assert_int_eq(reader.bits.failed, size < amb_writer_size(&bits));
        free(cut);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, cell_is_within_half_a_step_from_a_room_to_the_edge_of_the_far_band);
    tcase_add_test(tests, a_quaternion_keeps_its_turn_and_the_identity_is_exact);
    tcase_add_loop_test(tests, an_exact_look_record_is_30_or_42_bytes, 0, 2);
    tcase_add_test(tests, layers_follow_the_protocol_and_reach_half_their_range);
    tcase_add_test(tests, a_run_that_is_cut_short_is_malformed_and_gives_no_record_that_it_lacks);
}
