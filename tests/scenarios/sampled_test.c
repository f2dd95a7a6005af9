// Sampled fields: who gets which bytes, when, and what they cost.
#include "tests/sim/story.h"

enum { PHASE = 1, SPEED = 4, AMMO = 9, PARTY = 10, CROWD = 200 };

static void sample_for(uint64_t id, uint32_t index, ambit_audience_t audience, const void *value,
                       size_t size) {
    MUST(ambit_worker_set_sampled(W->api, &id, 1, index, audience, PARTY, value, size));
}

static void sample(uint64_t id, uint32_t index, uint32_t value) {
    sample_for(id, index, AMBIT_AUDIENCE_EVERYONE, &value, sizeof value);
}

// -1 if the client lacks it.
static int64_t value_at(const sim_client_t *client, uint64_t id, uint32_t index) {
    const uint8_t *bytes;
    uint32_t value;
    if (ambit_client_get_field(client->api, id, index, &bytes) != sizeof value)
        return -1;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static ambit_client_entity_t held(const sim_client_t *client, uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    MUST(ambit_client_get_entity(client->api, id, &entity));
    return entity;
}

static uint32_t ticks, stride;

// E is `ticks` centimetres along x whenever it moves, and its phase is always `ticks`.
static void walk(sim_worker_t *worker) {
    if (++ticks % stride == 0)
        move(worker, E, ticks * 0.01, 0);
    sample(E, PHASE, ticks);
}

static void stage_walker(uint32_t every) {
    ticks = 0, stride = every;
    spawn(W, E, 0, 0);
    sample(E, PHASE, 0);
    W->on_tick = walk;
    run_for(2);
}

static void assert_in_step(sim_client_t *client) {
    ck_assert_int_eq(value_at(client, E, PHASE) / stride * stride,
                     lround(held(client, E).local.position.x * 100));
}

START_TEST(a_value_is_of_the_same_tick_as_the_pose_through_loss_reordering_and_a_drain) {
    fleet.worlds[0].codec = (amb_codec_t)(_i % 2);
    stage_two_gateways();
    set_weather(C, (weather_t){.delay_s = 0.04, .jitter_s = 0.08, .loss = 0.2});
    W->period_ns = seconds(_i / 2 ? 0.02 : 0.05);
    stage_walker(_i / 2 ? 4 : 1);
    C->after_poll = assert_in_step;
    run_for(3);
    drain_gateway(G, 100);
    run_for(4);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_RESUMED), 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 0);
    ck_assert_int_eq(value_at(C, E, PHASE) % stride, 0); // it waits for the next move
    C->after_poll = NULL;
    W->on_tick = NULL;
    settle();
    ck_assert_int_eq(value_at(C, E, PHASE), ticks);
}

START_TEST(a_held_value_does_not_outlive_a_link) {
    stage();
    stage_walker(4);
    C->after_poll = assert_in_step;
    for (int cut = 0; cut < 8; cut++) {
        cut_link(W, G);
        run_for(1 + 0.05 * cut);
    }
    ck_assert_int_gt(value_at(C, E, PHASE), ticks - 8);
}

static void assert_drawn_in_step(sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(client->api, &(ambit_camera_t){sizeof(ambit_camera_t), true}, &frame));
    ambit_blend_t blend;
    MUST(ambit_client_draw_field(client->api, E, PHASE, &blend));
    uint32_t from, to;
    memcpy(&from, blend.from, sizeof from);
    memcpy(&to, blend.to, sizeof to);
    ck_assert_uint_eq(frame.count, 1);
    if (fleet.now_ns > seconds(8))
        ck_assert_double_eq_tol(from + (to - from) * (double)blend.fraction,
                                frame.absolute[0].position.x * 100, 0.01);
}

START_TEST(a_value_is_drawn_at_the_time_of_the_pose_in_any_tier) {
    fleet.worlds[0].tiers[0].distance_m = 20;
    fleet.worlds[0].tiers[0].interval = 5;
    fleet.worlds[0].tier_count = 1;
    stage();
    LOOK(C, disc(_i ? 50 : 0, 0, 100));
    stage_walker(1);
    C->after_poll = assert_drawn_in_step;
    run_for(8);
    uint64_t updates = client_stats(C).updates_total;
    run_ticks(50);
    ck_assert_uint_eq(client_stats(C).updates_total - updates, _i ? 10 : 50);
}

static void assert_of_its_kind(sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(client->api, &(ambit_camera_t){.size = sizeof(ambit_camera_t)}, &frame));
    ambit_blend_t blend;
    MUST(ambit_client_draw_field(client->api, E, PHASE, &blend));
    ck_assert(blend.from[0] == frame.kinds[0] && blend.to[0] == frame.kinds[0]);
}

START_TEST(a_value_of_one_kind_is_never_drawn_as_anothers) {
    stage();
    spawn(W, E, 10, 0);
    sample(E, PHASE, 0);
    settle();
    C->after_poll = assert_of_its_kind;
    for (uint32_t kind = 1; kind <= 3; kind++) {
        MUST(ambit_worker_set_kind(W->api, E, kind));
        sample(E, PHASE, kind);
        run_ticks(kind);
    }
    settle();
    ck_assert_int_eq(value_at(C, E, PHASE), 3);
}

static size_t changing_bytes;

static void churn(sim_worker_t *worker) {
    uint8_t value[AMBIT_MAX_SAMPLED_BYTES] = {0};
    memset(value + 20, (int)++ticks, changing_bytes);
    jiggle(worker, 100, CROWD);
    for (uint64_t id = 100; id < 100 + CROWD; id++)
        sample_for(id, PHASE, AMBIT_AUDIENCE_EVERYONE, value, sizeof value);
}

START_TEST(only_the_bytes_that_change_are_sent) {
    stage();
    spawn_ring(W, 100, CROWD, 5, 80);
    W->on_tick = churn;
    double bytes[2];
    for (size_t i = 0; i < 2; i++) {
        changing_bytes = 3 * i;
        run_for(3);
        bytes[i] = (double)bytes_sent_during(C, 2) / 40 / CROWD;
    }
    ck_assert_double_lt(bytes[0], 6);
    // The three bytes need a second packet, with its headers.
    ck_assert_double_ge(bytes[1] - bytes[0], 3);
    ck_assert_double_lt(bytes[1] - bytes[0], 3.5);
}

START_TEST(the_budget_holds_and_every_value_arrives_in_the_end) {
    fleet.worlds[0].client_budget = 20000;
    stage();
    spawn_ring(W, 100, CROWD, 5, 80);
    changing_bytes = 44;
    W->on_tick = churn;
    run_for(4);
    ck_assert_uint_lt(bytes_sent_during(C, 4), 4 * 22000);
    W->on_tick = NULL;
    settle();
    for (uint64_t id = 100; id < 100 + CROWD; id++) {
        const uint8_t *value;
        ck_assert_int_eq(ambit_client_get_field(C->api, id, PHASE, &value), AMBIT_MAX_SAMPLED_BYTES);
        ck_assert_uint_eq(value[63], (uint8_t)ticks);
    }
}

static void fire(sim_worker_t *worker) {
    (void)worker;
    ticks++;
    sample_for(E, AMMO, AMBIT_AUDIENCE_OWNER, &ticks, sizeof ticks);
    sample_for(E, 0, AMBIT_AUDIENCE_GROUP, &(uint32_t){~ticks}, sizeof ticks);
}

START_TEST(a_private_value_reaches_its_audience_and_costs_others_nothing) {
    stage();
    sim_client_t *owner = join(free_claims(8)), *friend = join(claims_in_group(9, PARTY));
    spawn(W, E, 10, 0);
    MUST(ambit_worker_set_owner(W->api, E, 8));
    sample(E, SPEED, 77);
    W->on_tick = fire;
    run_for(1);
    move(W, E, 11, 0);
    sample(E, SPEED, 0x01020304);
    run_for(1);
    ck_assert(held(C, E).resting && !held(owner, E).resting && sees_at(C, E, 11, 0));
    assert_costs_nothing(C);
    W->on_tick = NULL;
    uint64_t updates = client_stats(C).updates_total;
    settle();
    ck_assert_uint_eq(client_stats(C).updates_total, updates);
    ck_assert_uint_eq(held(C, E).fields, 1 << SPEED);
    ck_assert_uint_eq(held(owner, E).fields, 1 << SPEED | 1 << AMMO);
    ck_assert_uint_eq(held(friend, E).fields, 1 << SPEED | 1);
    ck_assert(value_at(C, E, SPEED) == 0x01020304 && value_at(friend, E, SPEED) == 0x01020304);
    ck_assert(value_at(owner, E, AMMO) == ticks && value_at(friend, E, 0) == ~ticks);
}

START_TEST(values_follow_changes_of_owner_group_size_and_removal) {
    stage();
    spawn(W, E, 10, 0);
    fire(W);
    settle();
    ck_assert_uint_eq(held(C, E).fields, 0);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, (uint64_t[]){PARTY}, 1));
    settle();
    ck_assert(value_at(C, E, 0) == ~ticks && value_at(C, E, AMMO) == -1);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, NULL, 0));
    MUST(ambit_worker_set_owner(W->api, E, PLAYER));
    fire(W);
    settle();
    ck_assert(value_at(C, E, 0) == -1 && value_at(C, E, AMMO) == ticks);
    MUST(ambit_worker_remove_field(W->api, E, 0));
    sample_for(E, AMMO, AMBIT_AUDIENCE_EVERYONE, "seventeen letters", 17);
    settle();
    ck_assert(has_text(C, E, AMMO, "seventeen letters"));
    MUST(ambit_worker_remove_field(W->api, E, AMMO));
    set_text(W, E, AMMO, "reliable");
    settle();
    ck_assert(has_text(C, E, AMMO, "reliable"));
    ASSERT_STAYS(C, E, 1, 0);
}

START_TEST(values_go_with_a_handover) {
    stage();
    sim_worker_t *taker = add_worker("taker");
    spawn(W, E, 10, 0);
    sample(E, PHASE, 5);
    sample_for(E, AMMO, AMBIT_AUDIENCE_GROUP, "secret", 6);
    forbid_on_the_wire(C, "secret");
    settle();
    MUST(ambit_worker_hand_over(W->api, E, "taker", NULL, 0));
    settle();
    const uint8_t *value;
    ck_assert_int_eq(ambit_worker_get_field(taker->api, E, AMMO, &value), 6);
    ck_assert_mem_eq(value, "secret", 6);
    W = taker;
    sample(E, PHASE, 6);
    settle();
    ck_assert(value_at(C, E, PHASE) == 6 && !has_field(C, E, AMMO));
}

static int64_t value_in_handler;

static void read_speed(sim_client_t *client, const ambit_client_event_t *event) {
    if (event->type == AMBIT_CLIENT_EVENT)
        value_in_handler = value_at(client, event->entity, SPEED);
}

START_TEST(the_handler_of_an_event_reads_the_values_of_an_entity_that_came_and_went) {
    stage();
    C->on_event = read_speed;
    spawn(W, E, 10, 0);
    sample(E, SPEED, 900);
    emit_from(W, E, 1);
    destroy(W, E);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
    ck_assert_int_eq(value_in_handler, 900);
    ASSERT_STAYS(C, E, 1, 1);
}

START_TEST(a_bad_value_is_refused_with_its_cause_and_other_rows_apply) {
    stage();
    spawn(W, E, 10, 0);
    spawn(W, F, 20, 0);
    set_text(W, E, PHASE, "reliable");
    uint8_t bytes[65] = {0};
    ck_assert_int_eq(
        ambit_worker_set_sampled(W->api, (uint64_t[]){E, 99, F}, 3, PHASE, 0, 0, (uint32_t[]){1, 2, 3}, 4),
        AMBIT_EINVAL);
    ck_assert_ptr_nonnull(strstr(ambit_worker_error_text(W->api), "field 1 is not sampled"));
    ck_assert_int_eq(ambit_worker_set_field(W->api, F, PHASE, 0, 0, "x", 1), AMBIT_EINVAL);
    ck_assert_int_eq(ambit_worker_set_sampled(W->api, &(uint64_t){F}, 1, SPEED, 0, 0, bytes, 61),
                     AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_worker_set_sampled(W->api, &(uint64_t){E}, 1, SPEED, 0, 0, bytes, 65),
                     AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_worker_set_sampled(W->api, &(uint64_t){E}, 1, SPEED, 0, 0, bytes, 0),
                     AMBIT_EINVAL);
    ck_assert_int_eq(ambit_worker_set_sampled(W->api, &(uint64_t){E}, 1, 32, 0, 0, bytes, 1), AMBIT_ELIMIT);
    settle();
    ck_assert(has_text(C, E, PHASE, "reliable") && value_at(C, F, PHASE) == 3);
    ck_assert_uint_eq(held(C, F).fields, 1 << PHASE);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, a_value_is_of_the_same_tick_as_the_pose_through_loss_reordering_and_a_drain, 0,
                        4);
    tcase_add_loop_test(tests, a_value_is_drawn_at_the_time_of_the_pose_in_any_tier, 0, 2);
    tcase_add_test(tests, a_value_of_one_kind_is_never_drawn_as_anothers);
    tcase_add_test(tests, a_held_value_does_not_outlive_a_link);
    tcase_add_test(tests, only_the_bytes_that_change_are_sent);
    tcase_add_test(tests, the_budget_holds_and_every_value_arrives_in_the_end);
    tcase_add_test(tests, a_private_value_reaches_its_audience_and_costs_others_nothing);
    tcase_add_test(tests, values_follow_changes_of_owner_group_size_and_removal);
    tcase_add_test(tests, values_go_with_a_handover);
    tcase_add_test(tests, the_handler_of_an_event_reads_the_values_of_an_entity_that_came_and_went);
    tcase_add_test(tests, a_bad_value_is_refused_with_its_cause_and_other_rows_apply);
}
