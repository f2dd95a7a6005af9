// The rules of rewinding, one at a time. Workers tick at 20 Hz, and most tests write an input's times
// themselves, as any client can.
#include "tests/sim/story.h"

#include "base/durations.h"
#include "proto/messages/targets.h"

enum { TICK_MS = 50, CRATE = 3 };

static struct {
    size_t count, answers;
    int error;
    uint64_t data;
    ambit_rewound_t items[AMBIT_MAX_REWOUND];
} got;

static ambit_rewind_t asked;

static void take_answer(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_INPUT)
        MUST(ambit_worker_rewind(worker->api, event, &asked));
    if (event->type != AMBIT_WORKER_REWOUND)
        return;
    got.answers++;
    got.count = event->rewound_count;
    got.error = event->error;
    got.data = event->data_size ? *(const uint64_t *)event->data : 0;
    memcpy(got.items, event->rewound, got.count * sizeof *got.items);
}

static sim_worker_t *add_rewinder(const char *name, const ambit_box_t *area) {
    ambit_worker_options_t options = worker_options(name);
    options.max_rewind_s = 1;
    options.area = area;
    options.hand_over_by_area = false;
    sim_worker_t *worker = add_worker_with(options);
    worker->on_event = take_answer;
    RUN_UNTIL(is_linked(worker));
    run_ticks(2);
    return worker;
}

static void stage_rewinder(void) {
    G = add_gateway();
    W = add_rewinder("first", NULL);
    asked = ambit_rewind_defaults();
}

static void commit(const sim_worker_t *worker) {
    int64_t before_ns = worker->committed_ns;
    RUN_UNTIL(worker->committed_ns != before_ns);
}

// Moves E to x = 1, 2, ... `ticks`, one in each commit.
static void walk(sim_worker_t *worker, int ticks) {
    for (int x = 1; x <= ticks; x++) {
        move(worker, E, x, 0);
        commit(worker);
    }
}

// Times are milliseconds before W's latest commit. With a chord, the input is a shot that names E.
static void ask(int64_t shown_ms, const int64_t *chord_ms) {
    int64_t now_ns = W->committed_ns, shown_ns = now_ns - shown_ms * AMB_MS;
    uint8_t bytes[AMB_MAX_TARGET_BYTES];
    amb_writer_t list = amb_writer(bytes, sizeof bytes);
    if (chord_ms) {
        amb_chord_t chord = {now_ns - chord_ms[0] * AMB_MS, now_ns - chord_ms[1] * AMB_MS,
                             now_ns - chord_ms[2] * AMB_MS, 0};
        amb_write_targets(&list, &(amb_drawn_targets_t){1, {{E, chord}}}, shown_ns);
    }
    ambit_worker_event_t input = {AMBIT_WORKER_INPUT, .player = PLAYER, .time_ns = shown_ns, .targets = bytes,
                                  .targets_size = (uint32_t)amb_writer_size(&list)};
    MUST(ambit_worker_rewind(W->api, &input, &asked));
}

// The answer must be there at once.
static void take(void) {
    ambit_worker_event_t event;
    ck_assert(ambit_worker_next_event(W->api, &event) && event.type == AMBIT_WORKER_REWOUND);
    take_answer(W, &event);
}

static void await_answer(double limit_s) {
    size_t before = got.answers;
    RUN_WITHIN(limit_s, got.answers > before);
}

static void ask_for(uint64_t id) {
    static uint64_t wanted;
    wanted = id;
    asked.ids = &wanted;
    asked.count = 1;
}

static const ambit_rewound_t *plainly(int64_t shown_ms) {
    ask(shown_ms, NULL);
    take();
    return got.count ? got.items : NULL;
}

static const ambit_rewound_t *as_named(int64_t drawn_ms, int64_t from_ms, int64_t to_ms) {
    ask(0, (int64_t[]){drawn_ms, from_ms, to_ms});
    take();
    return got.count ? got.items : NULL;
}

#define ASSERT_AT(answer, wanted_x, is_clamped)                                                              \
    do {                                                                                                     \
        const ambit_rewound_t *found = (answer);                                                             \
        ck_assert_ptr_nonnull(found);                                                                        \
        ck_assert_double_eq_tol(found->pose.position.x, wanted_x, 0.01);                                     \
        ck_assert_int_eq(found->clamped, is_clamped);                                                        \
    } while (0)

START_TEST(a_plain_input_is_rewound_to_its_time_within_the_bound) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    walk(W, 40);
    ask_for(E);
    ASSERT_AT(plainly(125), 37.5, false);
    ck_assert(got.items[0].time_ns == W->committed_ns - 125 * AMB_MS && got.items[0].held &&
              !got.items[0].named);
    ASSERT_AT(plainly(1000), 20, false);
    ASSERT_AT(plainly(1001), 20, true);
    ASSERT_AT(plainly(INT64_C(1) << 40), 20, true);
    ASSERT_AT(plainly(-30), 40, true);
}
END_TEST

START_TEST(a_shot_names_times_and_a_chord_out_of_bounds_is_clamped) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    for (int tick = 40; tick >= 0; tick--) { // x is the square of the commit's age in ticks
        move(W, E, tick * tick, 0);
        commit(W);
    }
    ASSERT_AT(as_named(200, 300, 100), (36 + 4) / 2.0, false);
    ck_assert(got.items[0].named && got.items[0].time_ns == W->committed_ns - 200 * AMB_MS);
    ASSERT_AT(as_named(100, 300, 200), 16 - (36 - 16), false);
    ASSERT_AT(as_named(100, 200, 200), 16, false);
    ASSERT_AT(as_named(400, 900, 200), (144 + 16) / 2.0, true);   // wider than 0.4 s: from 600
    ASSERT_AT(as_named(900, 1200, 800), (400 + 256) / 2.0, true); // beyond the bound: from 1,000
    ASSERT_AT(as_named(50, 100, -100), 4 / 2.0, true);
    ASSERT_AT(as_named(-100, 50, 0), 0, true);
    ASSERT_AT(as_named(0, 900, 900), 64, true);
    // Two times that lie close around a commit give the speed of that tick, and no more.
    ASSERT_AT(as_named(100, 206, 204), 16 - 2 * (25 - 16), true);
}
END_TEST

START_TEST(no_chord_leads_through_a_teleport) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    walk(W, 5);
    MUST(ambit_worker_teleport(W->api, &(uint64_t){E}, &(ambit_pose_t){.position = at(90, 0)}, 1));
    commit(W);
    commit(W);
    ask_for(E);
    ASSERT_AT(plainly(60), 5, false);
    ASSERT_AT(plainly(50), 90, false);
    ASSERT_AT(as_named(75, 100, 50), 5, true);
    ASSERT_AT(as_named(60, 150, 100), 5.8, false); // a client extrapolates until the teleport's time
}
END_TEST

START_TEST(rest_ends_one_tick_before_a_move_and_a_stride_is_a_chord) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    run_for(3);
    ask_for(E);
    ASSERT_AT(as_named(100, 2500, 2500), 0, false);
    commit(W);
    walk(W, 1);
    ASSERT_AT(plainly(60), 0, false);
    ASSERT_AT(plainly(25), 0.5, false);
    for (int x = 5; x <= 13; x += 4) {
        for (int tick = 0; tick < 3; tick++)
            commit(W);
        move(W, E, x, 0);
        commit(W);
    }
    ASSERT_AT(plainly(3 * TICK_MS), 10, false);
}
END_TEST

START_TEST(an_entity_is_found_while_it_lived_and_an_id_may_be_reused) {
    stage_rewinder();
    ask_for(E);
    spawn(W, E, 0, 0);
    walk(W, 4);
    destroy(W, E);
    ck_assert(plainly(0)->destroyed && !got.items[0].held);
    commit(W);
    commit(W);
    spawn(W, E, 70, 0);
    MUST(ambit_worker_set_kind(W->api, E, 600));
    commit(W);
    ASSERT_AT(plainly(0), 70, false);
    ck_assert(got.items[0].kind == 600 && !got.items[0].destroyed && got.items[0].held);
    ck_assert_ptr_null(plainly(75));
    ASSERT_AT(plainly(175), 3.5, false);
    ck_assert(got.items[0].kind == 0 && got.items[0].destroyed && !got.items[0].held);
    ck_assert_ptr_null(plainly(310));
    ck_assert_ptr_null(as_named(75, 150, 0));
    destroy(W, E);
    run_for(1.2);
    ck_assert_ptr_null(plainly(1000));
}
END_TEST

START_TEST(a_child_takes_its_ancestors_time_and_changes_parent_in_absolute_space) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    spawn_child(W, F, E, 100, 0);
    spawn(W, CRATE, 50, 0);
    walk(W, 10);
    ask_for(F);
    ASSERT_AT(as_named(200, 300, 100), 106, false);
    MUST(ambit_worker_set_parent(W->api, F, CRATE, &(ambit_pose_t){.position = at(62, 0)}));
    commit(W);
    ASSERT_AT(plainly(25), 111, false);
    ASSERT_AT(plainly(100), 109, false);
}
END_TEST

START_TEST(sampled_fields_are_blended_but_not_extrapolated) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    for (uint8_t tick = 1; tick <= 6; tick++) {
        MUST(ambit_worker_set_sampled(W->api, &(uint64_t){E}, 1, 9, AMBIT_AUDIENCE_OWNER, 0,
                                      (uint8_t[]){tick, 7}, 2));
        if (tick >= 5)
            MUST(
                ambit_worker_set_sampled(W->api, &(uint64_t){E}, 1, 2, AMBIT_AUDIENCE_EVERYONE, 0, &tick, 1));
        commit(W);
    }
    ambit_blend_t blend;
    MUST(ambit_rewound_field(as_named(150, 200, 0), 9, &blend));
    ck_assert(blend.size == 2 && blend.from[0] == 2 && blend.to[0] == 6 && blend.to[1] == 7 &&
              blend.fraction == 0.25f);
    MUST(ambit_rewound_field(got.items, 2, &blend));
    ck_assert(blend.from[0] == 6 && blend.to[0] == 6);
    MUST(ambit_rewound_field(as_named(50, 200, 100), 9, &blend));
    ck_assert(blend.from[0] == 4 && blend.to[0] == 4);
    ck_assert_int_eq(ambit_rewound_field(got.items, 2, &blend), AMBIT_ENOTFOUND);
    ck_assert_int_eq(ambit_rewound_field(got.items, 32, &blend), AMBIT_ENOTFOUND);
}
END_TEST

START_TEST(a_sphere_has_what_was_in_it_nearest_first) {
    stage_rewinder();
    for (uint64_t id = 10; id < 310; id++) {
        spawn(W, id, 0, (double)id);
        MUST(ambit_worker_set_kind(W->api, id, id % 2 + 1));
    }
    spawn(W, CRATE, 900, 0);
    spawn_child(W, F, CRATE, -895, 0);
    spawn(W, E, 0, 0);
    run_for(1.5);
    walk(W, 20);
    move(W, 10, 500, 0); // these two are not committed yet
    destroy(W, 11);
    asked.radius_m = 12.5;
    plainly(900);
    ck_assert_uint_eq(got.count, 5);
    for (size_t i = 0; i < 5; i++)
        ck_assert_uint_eq(got.items[i].id, ((uint64_t[]){E, F, 10, 11, 12})[i]);
    asked.kinds = (uint32_t[]){2, 9};
    asked.kind_count = 2;
    ck_assert(plainly(900)->id == 11 && got.count == 1 && !got.error);
    asked.kind_count = 0;
    asked.radius_m = 1e6;
    plainly(900);
    ck_assert(got.error == AMBIT_ELIMIT && got.count == 256 && got.items[255].id == 263);
}
END_TEST

START_TEST(a_sphere_has_an_entity_that_has_since_gone_far_or_was_extrapolated_into_it) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    walk(W, 40);
    asked.radius_m = 0.1;
    asked.center = at(20, 0);
    ASSERT_AT(plainly(1000), 20, false);
    move(W, E, 140, 0);
    for (int tick = 0; tick < 8; tick++)
        commit(W);
    asked.center = at(740, 0); // its whole path is 120 m long
    ck_assert_ptr_null(plainly(0));
    ASSERT_AT(as_named(50, 400, 350), 740, false);
}
END_TEST

START_TEST(the_history_goes_on_through_a_step_of_the_clock) {
    stage_rewinder();
    spawn(W, E, 0, 0);
    walk(W, 10);
    W->clock_offset_ns += _i ? seconds(3600) : -seconds(3600);
    move(W, E, 11, 0);
    commit(W);
    ask_for(E);
    ASSERT_AT(plainly(125), 8.5, false);
}
END_TEST

static sim_worker_t *stage_two_rewinders(void) {
    static const ambit_box_t AREA = {{-50, -50, -50}, {50, 50, 50}};
    stage_rewinder();
    sim_worker_t *other = add_rewinder("other", &AREA);
    other->next_tick_ns = W->next_tick_ns;
    RUN_UNTIL(worker_status(W).peers == 1);
    ask_for(E);
    return other;
}

START_TEST(the_past_travels_with_a_handover) {
    sim_worker_t *other = stage_two_rewinders();
    spawn(other, E, 0, 0);
    walk(other, 10);
    MUST(ambit_worker_hand_over(other->api, E, "first", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(W->api, E));
    kill_worker(other);
    ASSERT_AT(plainly(175), 7.5, false);
    commit(W);
    ASSERT_AT(plainly(225), 7.5, false);
    ck_assert(got.items[0].held && !got.items[0].destroyed);
}
END_TEST

START_TEST(another_worker_answers_by_event_or_the_time_runs_out) {
    sim_worker_t *other = stage_two_rewinders();
    spawn(W, E, 0, 0);
    walk(W, 10);
    MUST(ambit_worker_hand_over(W->api, E, "other", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(other->api, E));
    destroy(other, E);
    commit(other);
    asked.data = &(uint64_t){77};
    asked.data_size = sizeof(uint64_t);
    ask(225, NULL);
    await_answer(0.05);
    ASSERT_AT(got.items, 7.5, false);
    ck_assert(got.count == 1 && !got.error && got.data == 77 && got.items[0].destroyed && !got.items[0].held);

    commit(W);
    other->paused = true;
    int64_t asked_ns = fleet.now_ns;
    ask(275, NULL);
    await_answer(0.26);
    ck_assert(fleet.now_ns - asked_ns >= seconds(0.25) && got.error == AMBIT_ETIMEOUT && got.count == 1);
    ASSERT_AT(got.items, 7.5, false); // the giver knows this much by itself
    other->paused = false;
    run_for(0.5);
    ck_assert_uint_eq(got.answers, 2);
}
END_TEST

START_TEST(only_workers_near_a_sphere_are_asked_and_4096_rewinds_may_wait) {
    stage_two_rewinders()->paused = true;
    asked = ambit_rewind_defaults();
    asked.center = at(100, 0);
    asked.radius_m = 13;
    plainly(0);
    asked.radius_m = 15; // with the hysteresis of 4 m and 32 m more, it reaches the other's area
    for (int i = 0; i < 4096; i++)
        ask(0, NULL);
    ck_assert_int_eq(ambit_worker_rewind(W->api, &(ambit_worker_event_t){.type = AMBIT_WORKER_INPUT}, &asked),
                     AMBIT_ELIMIT);
    run_for(0.3);
    ck_assert_uint_eq(got.answers, 4097);
}
END_TEST

START_TEST(a_shot_names_the_given_targets_or_the_nearest_movers) {
    stage_rewinder();
    W->makes_avatars = true;
    C = join(free_claims(PLAYER));
    for (uint64_t id = 1; id <= 70; id++)
        spawn(W, id, 0, (double)id);
    spawn_child(W, 80, 70, 0, -69.5);
    ambit_client_frame_t frame = {.size = sizeof frame};
    for (int tick = 0; tick < 20; tick++) {
        jiggle(W, 3, 68);
        jiggle(W, AVATAR, 1);
        commit(W);
        MUST(ambit_client_draw(C->api, &(ambit_camera_t){sizeof(ambit_camera_t), .entity = AVATAR}, &frame));
    }
    uint64_t ids[AMBIT_MAX_TARGETS + 1] = {80};
    for (uint64_t i = 1; i <= AMBIT_MAX_TARGETS; i++)
        ids[i] = i;
    ck_assert_int_eq(ambit_client_send_shot(C->api, 0, NULL, 0, NULL, 65), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_client_send_shot(C->api, 0, NULL, 0, ids, 64),
                     AMBIT_ELIMIT); // 80 brings its parent
    static const struct {
        size_t count, answered;
        bool is_picked;
        uint64_t sum;
    } shots[] = {
        {3, 4, true, 80 + 70 + 3 + 4}, {64, 64, true, 80 + 70 + (3 + 64) * 31}, {2, 3, false, 80 + 70 + 1}};
    for (size_t i = 0; i < 3; i++) {
        MUST(ambit_client_send_shot(C->api, 0, NULL, 0, shots[i].is_picked ? NULL : ids, shots[i].count));
        await_answer(0.1);
        uint64_t sum = 0;
        for (size_t j = 0; j < got.count; j++)
            sum += got.items[j].named ? got.items[j].id : 0;
        ck_assert(got.count == shots[i].answered && sum == shots[i].sum);
    }
    run_for(0.3);
    MUST(ambit_client_send_shot(C->api, 0, NULL, 0, ids, 2));
    await_answer(0.1);
    ck_assert_uint_eq(got.count, 0);
}
END_TEST

START_TEST(a_shot_tells_of_its_frame_although_samples_have_come_since) {
    stage_rewinder();
    W->makes_avatars = true;
    C = join(free_claims(PLAYER));
    spawn(W, E, 0, 0);
    ask_for(E);
    ambit_client_frame_t frame = {.size = sizeof frame};
    for (int tick = 0; tick < 24; tick++) {
        C->down.blackout = _i && tick >= 18 && tick < 20; // the last frame must extrapolate
        move(W, E, tick * tick / 10.0, 0);
        commit(W);
        if (tick < 20)
            MUST(ambit_client_draw(C->api, &(ambit_camera_t){sizeof(ambit_camera_t), .want_absolute = true},
                                   &frame));
    }
    double drawn_x = frame.absolute[frame.ids[1] == E].position.x;
    MUST(ambit_client_send_shot(C->api, 0, NULL, 0, asked.ids, 1));
    await_answer(0.1);
    ASSERT_AT(got.items, drawn_x, false);
    ck_assert(got.items[0].named);
}
END_TEST

// It sets off at 6 m/s. Of its updates, only the one of tick `_i` arrives.
START_TEST(a_start_from_rest_whose_updates_are_lost_is_not_overshot_and_rewinds_as_drawn) {
    stage_rewinder();
    W->makes_avatars = true;
    C = join(free_claims(PLAYER));
    spawn(W, E, 0, 0);
    ask_for(E);
    ambit_client_frame_t frame = {.size = sizeof frame};
    double drawn_x = 0;
    for (int tick = -20; tick < _i + 6; tick++) {
        C->down.blackout = tick >= 0 && tick != _i;
        double x = tick < 0 ? 0 : 0.3 * (tick + 1);
        move(W, E, x, 0);
        jiggle(W, AVATAR, 1);
        commit(W);
        MUST(ambit_client_draw(C->api, &(ambit_camera_t){sizeof(ambit_camera_t), .want_absolute = true},
                               &frame));
        drawn_x = frame.count == 2 ? frame.absolute[frame.ids[1] == E].position.x : 0;
        ck_assert_double_le(drawn_x, x + 0.01);
    }
    ck_assert_double_gt(drawn_x, 0);
    MUST(ambit_client_send_shot(C->api, 0, NULL, 0, asked.ids, 1));
    await_answer(0.1);
    ASSERT_AT(got.items, drawn_x, false);
}
END_TEST

// It moves in ticks 0 to 3, of which only the last arrives, and again in tick 7. Frames are 0.4 s behind.
START_TEST(a_shot_at_a_start_from_rest_rewinds_as_drawn_although_a_later_rest_has_ended) {
    stage_rewinder();
    W->makes_avatars = true;
    ambit_client_options_t options = ambit_client_defaults();
    options.min_delay_s = 0.4;
    C = add_client_with(free_claims(PLAYER), NULL, options);
    spawn(W, E, 0, 0);
    settle();
    ask_for(E);
    ambit_client_frame_t frame = {.size = sizeof frame};
    for (int tick = -20; tick < 9 + _i; tick++) {
        C->down.blackout = tick >= 0 && tick < 4;
        move(W, E, tick < 0 ? 0 : tick < 4 ? tick + 1 : tick < 7 ? 4 : 5, 0);
        jiggle(W, AVATAR, 1);
        commit(W);
        MUST(ambit_client_draw(C->api, &(ambit_camera_t){sizeof(ambit_camera_t), .want_absolute = true},
                               &frame));
    }
    assert(frame.ids && frame.absolute);
    double drawn_x = frame.absolute[frame.ids[1] == E].position.x;
    MUST(ambit_client_send_shot(C->api, 0, NULL, 0, asked.ids, 1));
    await_answer(0.1);
    ASSERT_AT(got.items, drawn_x, false);
}
END_TEST

static void assert_refused(const ambit_worker_event_t *input, ambit_rewind_t rewind, int error,
                           const char *text) {
    rewind.size = sizeof rewind;
    ck_assert_int_eq(ambit_worker_rewind(W->api, input, &rewind), error);
    ck_assert_msg(strstr(ambit_worker_error_text(W->api), text), "%s", ambit_worker_error_text(W->api));
}

START_TEST(bad_questions_are_named) {
    stage_servers();
    const ambit_worker_event_t input = {.type = AMBIT_WORKER_INPUT};
    assert_refused(&input, asked, AMBIT_EINVAL, "max_rewind_s");
    W = add_rewinder("other", NULL);
    const uint64_t *ids = (uint64_t[257]){0};
    assert_refused(&(ambit_worker_event_t){.type = AMBIT_WORKER_MESSAGE}, asked, AMBIT_EINVAL, "INPUT");
    assert_refused(&(ambit_worker_event_t){AMBIT_WORKER_INPUT, .world = "nowhere"}, asked, AMBIT_ENOTFOUND,
                   "nowhere");
    assert_refused(&input, (ambit_rewind_t){.ids = ids, .count = 257}, AMBIT_ELIMIT, "256");
    assert_refused(&input, (ambit_rewind_t){.data = ids, .data_size = 1025}, AMBIT_ELIMIT, "1024");
    assert_refused(&input, (ambit_rewind_t){.ids = ids, .radius_m = 1}, AMBIT_EINVAL, "radius_m");
    assert_refused(&input, (ambit_rewind_t){.radius_m = NAN}, AMBIT_ENOTFINITE, "NaN");
    assert_refused(&input, (ambit_rewind_t){.count = 1}, AMBIT_EINVAL, "NULL");
}
END_TEST

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, a_plain_input_is_rewound_to_its_time_within_the_bound);
    tcase_add_test(tests, a_shot_names_times_and_a_chord_out_of_bounds_is_clamped);
    tcase_add_test(tests, no_chord_leads_through_a_teleport);
    tcase_add_test(tests, rest_ends_one_tick_before_a_move_and_a_stride_is_a_chord);
    tcase_add_test(tests, an_entity_is_found_while_it_lived_and_an_id_may_be_reused);
    tcase_add_test(tests, a_child_takes_its_ancestors_time_and_changes_parent_in_absolute_space);
    tcase_add_test(tests, sampled_fields_are_blended_but_not_extrapolated);
    tcase_add_test(tests, a_sphere_has_what_was_in_it_nearest_first);
    tcase_add_test(tests, a_sphere_has_an_entity_that_has_since_gone_far_or_was_extrapolated_into_it);
    tcase_add_loop_test(tests, the_history_goes_on_through_a_step_of_the_clock, 0, 2);
    tcase_add_test(tests, the_past_travels_with_a_handover);
    tcase_add_test(tests, another_worker_answers_by_event_or_the_time_runs_out);
    tcase_add_test(tests, only_workers_near_a_sphere_are_asked_and_4096_rewinds_may_wait);
    tcase_add_test(tests, a_shot_names_the_given_targets_or_the_nearest_movers);
    tcase_add_loop_test(tests, a_shot_tells_of_its_frame_although_samples_have_come_since, 0, 2);
    tcase_add_loop_test(tests, a_start_from_rest_whose_updates_are_lost_is_not_overshot_and_rewinds_as_drawn,
                        0, 5);
    tcase_add_loop_test(tests, a_shot_at_a_start_from_rest_rewinds_as_drawn_although_a_later_rest_has_ended,
                        0, 4);
    tcase_add_test(tests, bad_questions_are_named);
}
