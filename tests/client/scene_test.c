// Drawing under clocks that jump and families that never stop changing. tests/drawing has the whole path.
#include "tests/client/scripted/scripted.h"

#include "base/map.h"
#include "client_api/client.h"

#include <math.h>

enum { HANDLES = 12 };

static ambit_client_frame_t draw(void) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    ambit_camera_t camera = {.size = sizeof camera, .want_absolute = true};
    if (ambit_client_draw(client, &camera, &frame))
        ck_abort_msg("cannot draw");
    return frame;
}

// The entity is at x = the tick's number, on a workers' clock that is `skew_ns` ahead.
static void walk(int first_tick, int ticks, int64_t skew_ns) {
    for (int tick = first_tick; tick < first_tick + ticks; tick++) {
        now_ns += skew_ns;
        int64_t sent_ns = A->sent_ns;
        send_pose(A, 0, tick, world_ns());
        A->sent_ns = sent_ns;
        now_ns -= skew_ns;
        for (int step = 0; step < 5; step++) {
            run_ms(10);
            draw();
        }
    }
}

START_TEST(drawing_follows_a_workers_clock_that_jumps) {
    int64_t skew_ns = (int64_t[]){3600 * AMB_SECOND, -3600 * AMB_SECOND, AMB_SECOND, -AMB_SECOND}[_i];
    connect_client(1);
    STATE(A, {.id = 1});
    walk(1, 40, 0);
    walk(41, 400, skew_ns);
    ambit_client_frame_t frame = draw();
    ck_assert_double_eq_tol(frame.absolute[0].position.x, 439.5, 1);
    ck_assert_int_eq(frame.times_ns[0], frame.time_ns);
}
END_TEST

START_TEST(an_enter_from_before_a_step_back_does_not_stay_in_the_future) {
    connect_client(1);
    STATE(A, {.id = 1});
    walk(1, 10, 0);
    STATE(A, {.handle = 1, .id = 2, .x = 7, .resting = true, .time_ns = world_ns() + 3600 * AMB_SECOND});
    walk(11, 10, 0);
    ambit_client_frame_t frame = draw();
    ck_assert_double_eq(frame.absolute[1].position.x, 7);
    ck_assert_int_eq(frame.times_ns[1], frame.time_ns);
}
END_TEST

START_TEST(an_entity_is_drawn_from_its_first_frame) {
    connect_client(1);
    STATE(A, {.id = 1, .x = 3});
    poll_client();
    ambit_client_frame_t frame = draw();
    ck_assert_uint_eq(frame.count, 1);
    ck_assert_double_eq(frame.absolute[0].position.x, 3);
    ck_assert_int_eq(frame.times_ns[0], world_ns());
}
END_TEST

START_TEST(bad_cameras_and_origins_are_refused) {
    options.history = _i;
    connect_client(1);
    ambit_client_frame_t frame = {.size = sizeof frame};
    ambit_camera_t camera = {.size = sizeof camera, .position = {NAN, 0, 0}};
    ck_assert_int_eq(ambit_client_draw(client, &camera, &frame), _i ? AMBIT_ENOTFINITE : AMBIT_EINVAL);
    ck_assert_int_eq(ambit_client_set_origin(client, AMBIT_ORIGIN_CELL, -1, 0), AMBIT_EINVAL);
}
END_TEST

static stated_t held[HANDLES];

static bool is_within(uint32_t handle, uint32_t ancestor) {
    while (handle && handle != ancestor)
        handle = held[handle].parent;
    return handle == ancestor;
}

static bool has_children(uint32_t handle) {
    for (uint32_t other = 1; other < HANDLES; other++)
        if (held[other].id && held[other].parent == handle)
            return true;
    return false;
}

static void change_something(uint64_t luck) {
    uint32_t handle = 1 + (luck >> 8) % (HANDLES - 1), parent = (luck >> 24) % HANDLES;
    stated_t *entity = &held[handle];
    if (entity->id && luck % 4 == 0) {
        send_pose(A, handle, (double)(luck >> 60), world_ns() - (int64_t)(luck >> 36));
    } else if (entity->id && luck % 4 == 1 && !has_children(handle)) {
        send_leave(A, (uint8_t)handle, luck >> 63 ? AMBIT_LEAVE_DESTROYED : AMBIT_LEAVE_HIDDEN);
        *entity = (stated_t){0};
    } else {
        *entity = (stated_t){.handle = handle,
                             .id = handle,
                             .x = 1,
                             .resting = luck >> 40 & 1,
                             .teleports = luck >> 41 & 1,
                             .parent = held[parent].id && !is_within(parent, handle) ? parent : 0};
        send_entities(A, entity, 1);
    }
}

static void check_frame(const ambit_client_frame_t *frame) {
    for (uint32_t i = 0, drawn = 0; i < frame->count; drawn |= 1u << frame->ids[i++])
        if (drawn >> frame->ids[i] & 1 || !isfinite(frame->render[i].position.x))
            ck_abort_msg("entity %d is drawn twice, or nowhere", (int)frame->ids[i]);
}

START_TEST(churning_families_are_drawn_once_each_and_leave_nothing_behind) {
    connect_client(1);
    memset(held, 0, sizeof held);
    for (uint64_t step = 0; step < 1500; step++) {
        change_something(amb_mix64(step | (uint64_t)_i << 32));
        run_ms(step % 3 ? 0 : 10);
        if (_i) {
            ambit_client_frame_t frame = draw();
            check_frame(&frame);
        }
    }
    run_ms(10000);
    ck_assert_int_eq(poll_client(), 0);
    ck_assert_uint_eq(client->replica.scene.tracks.count, ambit_client_entity_count(client));
    ambit_client_frame_t frame = draw();
    ck_assert_uint_eq(frame.count, ambit_client_entity_count(client));
}
END_TEST

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_loop_test(tests, drawing_follows_a_workers_clock_that_jumps, 0, 4);
    tcase_add_test(tests, an_enter_from_before_a_step_back_does_not_stay_in_the_future);
    tcase_add_test(tests, an_entity_is_drawn_from_its_first_frame);
    tcase_add_loop_test(tests, bad_cameras_and_origins_are_refused, 0, 2);
    tcase_add_loop_test(tests, churning_families_are_drawn_once_each_and_leave_nothing_behind, 0, 4);
}
