#include "tests/grid/vectors.h"

#include <ambit/render.h>

#include <float.h>

static const ambit_vec3_t MOON = {384400000.123, -6371000.456, 1000000.789};
static const float ROOT_HALF = (float)M_SQRT1_2;

START_TEST(a_cell_origin_waits_for_the_hysteresis_and_reports_its_shift) {
    ambit_origin_t origin = {.mode = AMBIT_ORIGIN_CELL};
    ambit_vec3_t shift;
    ck_assert_int_eq(ambit_origin_update(&origin, VEC3(768, -768, 768), &shift), 0);
    ck_assert_int_eq(ambit_origin_update(&origin, VEC3(769, 0, -600), &shift), 1);
    assert_near(shift, VEC3(1024, 0, -1024), 0);
    assert_near(origin.previous, VEC3(0), 0);
    for (int i = 0; i < 10; i++)
        ck_assert_int_eq(ambit_origin_update(&origin, VEC3(i % 2 ? 256 : 800, 0, -600), &shift), 0);
    assert_near(shift, VEC3(0), 0);
    assert_near(origin.previous, VEC3(1024, 0, -1024), 0);
}
END_TEST

START_TEST(modes_and_cells_can_change_between_frames) {
    ambit_origin_t origin = {.mode = AMBIT_ORIGIN_CAMERA};
    ck_assert_int_eq(ambit_origin_update(&origin, MOON, NULL), 1);
    assert_near(origin.current, MOON, 0);
    origin.mode = AMBIT_ORIGIN_CELL;
    origin.cell_m = 1000;
    origin.hysteresis_m = 5000;
    ck_assert_int_eq(ambit_origin_update(&origin, MOON, NULL), 1);
    assert_near(origin.current, VEC3(384400000, -6371000, 1000000), 0);
    ck_assert_int_eq(ambit_origin_update(&origin, amb_vec3_add(MOON, VEC3(4000)), NULL), 0);
    origin.mode = AMBIT_ORIGIN_NONE;
    ck_assert_int_eq(ambit_origin_update(&origin, MOON, NULL), 1);
    assert_near(origin.current, VEC3(0), 0);
}
END_TEST

START_TEST(a_bad_camera_or_setting_leaves_the_origin_alone) {
    ambit_origin_t origin = {.mode = AMBIT_ORIGIN_CAMERA, .current = MOON};
    ck_assert_int_eq(ambit_origin_update(&origin, VEC3(0, NAN), NULL), AMBIT_ENOTFINITE);
    origin.cell_m = -1;
    ck_assert_int_eq(ambit_origin_update(&origin, VEC3(0), NULL), AMBIT_EINVAL);
    assert_near(origin.current, MOON, 0);
}
END_TEST

START_TEST(a_wingman_holds_still_through_ten_origin_changes) {
    ambit_origin_t origin = {.mode = AMBIT_ORIGIN_CELL};
    ambit_transform_t camera = {.position = MOON};
    ambit_vec3_t kept = {0}, shift; // the start, held in render space by applying each shift
    for (int changes = 0; changes <= 10; camera.position.x += 200.0 / 60) {
        changes += ambit_origin_update(&origin, camera.position, &shift);
        kept = amb_vec3_subtract(kept, shift);
        ambit_vec3f_t eye = ambit_eye_position(origin.current, &camera), drawn;
        ambit_vec3_t wingman = amb_vec3_add(camera.position, VEC3(3.21, 0, -7.65));
        ambit_points_to_render(origin.current, &wingman, 1, &drawn);
        assert_near(VEC3(drawn.x - eye.x, drawn.y - eye.y, drawn.z - eye.z), VEC3(3.21, 0, -7.65), 1e-4);
        assert_near(amb_vec3_add(kept, origin.current), VEC3(0), 0);
    }
}
END_TEST

START_TEST(points_transforms_and_boxes_return_from_render_space) {
    uint64_t seed = 8;
    for (int i = 0; i < 1000; i++) {
        ambit_transform_t object = {amb_vec3_add(MOON, seeded_vec3(&seed, 1000)), {1, 0, 0, 0}, {1, 2, 3}};
        ambit_transformf_t render = ambit_transform_to_render(MOON, &object);
        ambit_transform_t back = ambit_transform_from_render(MOON, &render);
        assert_near(back.position, object.position, 0x1p-15);
        ck_assert(back.rotation[0] == 1 && back.scale.z == 3);

        ambit_vec3_t p = object.position;
        ambit_box_t box = ambit_box_from_render(MOON, ambit_box_to_render(MOON, (ambit_box_t){p, p}));
        ck_assert(box.min.x <= p.x && box.min.y <= p.y && box.min.z <= p.z);
        ck_assert(box.max.x >= p.x && box.max.y >= p.y && box.max.z >= p.z);
        assert_near(box.min, box.max, 0x1p-14);
    }
}
END_TEST

START_TEST(a_plane_keeps_its_distance_to_a_point) {
    uint64_t seed = 9;
    ambit_frustum_t frustum;
    for (int i = 0; i < 6; i++) {
        ambit_vec3_t normal = seeded_vec3(&seed, 1);
        frustum.planes[i] = (ambit_plane_t){normal, i - amb_vec3_dot(normal, MOON)};
    }
    ambit_vec3_t origin = amb_vec3_add(MOON, VEC3(300, -200, 100));
    ambit_frustumf_t render = ambit_frustum_to_render(origin, &frustum);
    ambit_frustum_t back = ambit_frustum_from_render(origin, &render);
    for (int i = 0; i < 6; i++) {
        ambit_planef_t plane = render.planes[i];
        ck_assert_double_eq_tol(amb_vec3_dot(amb_vec3_widen(plane.normal), VEC3(-300, 200, -100)) + plane.d,
                                i, 1e-4);
        ck_assert_double_eq_tol(amb_vec3_dot(back.planes[i].normal, MOON) + back.planes[i].d, i, 1e-4);
    }
}
END_TEST

// In float, as a shader would, and with the division by w.
static ambit_vec3f_t apply(ambit_mat4f_t matrix, ambit_vec3f_t p) {
    float out[4];
    for (int row = 0; row < 4; row++)
        out[row] =
            matrix.m[row] * p.x + matrix.m[4 + row] * p.y + matrix.m[8 + row] * p.z + matrix.m[12 + row];
    return (ambit_vec3f_t){out[0] / out[3], out[1] / out[3], out[2] / out[3]};
}

START_TEST(matrices_put_a_vertex_at_the_moon_where_it_belongs) {
    // The camera faces -X. The object is 10 m ahead, stretched along its x, which is rolled to point up.
    ambit_transform_t camera = {MOON, {0, ROOT_HALF, 0, ROOT_HALF}, {5, 5, 5}};
    ambit_transform_t object = {
        amb_vec3_add(MOON, VEC3(-10, 0, -1)), {0, 0, ROOT_HALF, ROOT_HALF}, {2, 1, 1}};
    ambit_mat4_t projection = {{2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, -1, 0, 0, 0.1, 0}};
    ambit_vec3_t origin = amb_vec3_add(MOON, VEC3(500, 0, 0));
    ambit_vec3f_t vertex = {1, 0, 0}, render = apply(ambit_world_matrix(origin, &object), vertex);
    assert_near(render, VEC3(-510, 2, -1), 1e-4);
    assert_near(apply(ambit_view_matrix(origin, &camera), render), VEC3(1, 2, -10), 1e-4);
    assert_near(apply(ambit_world_view_matrix(&object, &camera), vertex), VEC3(1, 2, -10), 1e-6);
    assert_near(apply(ambit_view_projection_matrix(origin, &camera, &projection), render),
                VEC3(0.2, 0.6, 0.01), 1e-4);
    assert_near(apply(ambit_world_view_projection_matrix(&object, &camera, &projection), vertex),
                VEC3(0.2, 0.6, 0.01), 1e-6);

    ambit_mat4f_t world = ambit_world_matrix(origin, &object);
    ambit_mat4_t absolute = ambit_matrix_from_render(origin, &world);
    assert_near(VEC3(absolute.m[12], absolute.m[13], absolute.m[14]), object.position, 1e-4);
    assert_near(apply(ambit_matrix_to_render(MOON, &absolute), vertex), VEC3(-10, 2, -1), 1e-4);
}
END_TEST

START_TEST(high_and_low_floats_subtract_to_micrometres) {
    ambit_split_t a = ambit_point_split(amb_vec3_add(MOON, VEC3(17.001, 0.002, -0.003))),
                  b = ambit_point_split(MOON);
    ambit_vec3f_t difference = {(a.high.x - b.high.x) + (a.low.x - b.low.x),
                                (a.high.y - b.high.y) + (a.low.y - b.low.y),
                                (a.high.z - b.high.z) + (a.low.z - b.low.z)};
    assert_near(difference, VEC3(17.001, 0.002, -0.003), 4e-6);
}
END_TEST

START_TEST(a_cell_offset_is_never_negative_and_never_a_whole_cell) {
    ambit_cell_offset_t offset;
    ck_assert_int_eq(ambit_point_to_cell(VEC3(-0.5, -1e-9, 2048), 1024, &offset), 0);
    ck_assert(offset.x == -1 && offset.y == 0 && offset.z == 2);
    assert_near(offset.local, VEC3(1023.5, 0, 0), 0);
    ck_assert_int_eq(ambit_point_to_cell(MOON, 0.1, &offset), 0);
    assert_near(ambit_point_from_cell(&offset, 0.1), MOON, 1e-6);
    ck_assert_int_eq(ambit_point_to_cell(MOON, 0, &offset), AMBIT_EINVAL);
    ck_assert_int_eq(ambit_point_to_cell(VEC3(1e300), 1, &offset), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_point_to_cell(VEC3(NAN), 1, &offset), AMBIT_ENOTFINITE);
}
END_TEST

START_TEST(a_container_adds_in_double) {
    ambit_pose_t pose = ambit_pose_from_container(MOON, &(ambit_posef_t){{0.125f, 0, 0}, {0, 0, 0, 1}});
    ck_assert(pose.position.x == MOON.x + 0.125 && pose.rotation[3] == 1);
}
END_TEST

START_TEST(the_float_step_is_the_gap_to_the_next_float) {
    ck_assert_double_eq(ambit_float_step(100000), 0.0078125);
    ck_assert_double_eq(ambit_float_step(-384400000), 32);
    ck_assert_double_eq(ambit_float_step(0), FLT_TRUE_MIN);
    ck_assert(isinf(ambit_float_step(1e39)) && isnan(ambit_float_step(NAN)));
    for (int power = -140; power < 127; power++) {
        float value = ldexpf(power % 2 ? 1 : 1.9f, power);
        ck_assert_double_eq(ambit_float_step(value), nextafterf(value, INFINITY) - value);
    }
}
END_TEST

START_TEST(a_budget_ends_where_floats_become_too_coarse) {
    double budget_m = ambit_float_budget(0.001);
    ck_assert_double_eq(budget_m, 16384);
    ambit_transform_t camera = {.position = amb_vec3_add(MOON, VEC3(0, -1000, 0))};
    ck_assert(ambit_view_is_safe(MOON, &camera, 15000, budget_m));
    ck_assert(!ambit_view_is_safe(MOON, &camera, 15500, budget_m));
    ck_assert(!ambit_object_is_safe(VEC3(0), MOON, 1, budget_m));
    ck_assert(!ambit_object_is_safe(VEC3(0), VEC3(NAN), 1, budget_m));
    ck_assert(!ambit_object_is_safe(VEC3(0), VEC3(0), NAN, budget_m));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cell_origin_waits_for_the_hysteresis_and_reports_its_shift);
    tcase_add_test(tests, modes_and_cells_can_change_between_frames);
    tcase_add_test(tests, a_bad_camera_or_setting_leaves_the_origin_alone);
    tcase_add_test(tests, a_wingman_holds_still_through_ten_origin_changes);
    tcase_add_test(tests, points_transforms_and_boxes_return_from_render_space);
    tcase_add_test(tests, a_plane_keeps_its_distance_to_a_point);
    tcase_add_test(tests, matrices_put_a_vertex_at_the_moon_where_it_belongs);
    tcase_add_test(tests, high_and_low_floats_subtract_to_micrometres);
    tcase_add_test(tests, a_cell_offset_is_never_negative_and_never_a_whole_cell);
    tcase_add_test(tests, a_container_adds_in_double);
    tcase_add_test(tests, the_float_step_is_the_gap_to_the_next_float);
    tcase_add_test(tests, a_budget_ends_where_floats_become_too_coarse);
}
