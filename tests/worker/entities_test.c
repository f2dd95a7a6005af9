// What a gateway is sent of the entities, and what the library refuses.
#include "tests/worker/rig.h"

#include <math.h>

static rig_t *rig;
static gateway_t *gateway;

static void begin(ambit_worker_options_t options) {
    rig = linked_rig(options);
    gateway = rig->gateways;
}

static void begin_without_gateway(ambit_worker_options_t options) {
    rig = make_rig();
    gateway = rig->gateways;
    gateway->down = true;
    ck_assert_int_eq(start(rig, options), 0);
    skip_events(rig);
    rig->warnings = 0;
}

static void set_field(uint64_t id, uint32_t index, uint8_t value) {
    ck_assert_int_eq(ambit_worker_set_field(rig->worker, id, index, AMBIT_AUDIENCE_EVERYONE, 0, &value, 1),
                     0);
}

static void emit_from(uint64_t id, uint32_t kind) {
    ambit_emission_t event = ambit_emission_defaults();
    event.target = AMBIT_TO_VIEWERS;
    event.id = id;
    event.kind = kind;
    ck_assert_int_eq(ambit_worker_emit(rig->worker, &event), 0);
}

START_TEST(only_what_is_wanted_and_has_changed_is_sent) {
    begin(rig_options("a"));
    spawn(rig, 1, 5);
    spawn(rig, 2, 500);
    set_field(1, 0, 7);
    set_field(1, 1, 8);
    tick(rig);
    HEARD(gateway, "entity 1");
    move(rig, 1, 5);
    move(rig, 2, 501);
    set_field(1, 0, 7);
    tick(rig);
    HEARD(gateway, "");
    set_field(1, 1, 9);
    tick(rig);
    HEARD(gateway, "state 1 with 1 fields");
    move(rig, 1, 70);
    move(rig, 2, 6);
    tick(rig);
    HEARD(gateway, "entity 2, row 1, left 1");
    free_rig(rig);
}

START_TEST(a_subscription_waits_for_the_commit_while_changes_are_pending) {
    begin(rig_options("a"));
    spawn(rig, 1, 100);
    subscribe(gateway, REGIONS, region_at(gateway, 100), true);
    run_for(rig, 50);
    ck_assert_uint_lt(gateway->answered, gateway->number);
    tick(rig);
    ck_assert_uint_eq(gateway->answered, gateway->number);
    HEARD(gateway, "entity 1");
    free_rig(rig);
}

START_TEST(a_reused_id_comes_after_the_old_entitys_end_with_a_higher_epoch) {
    begin(rig_options("a"));
    spawn(rig, 1, 5);
    tick(rig);
    HEARD(gateway, "entity 1");
    uint64_t epoch = gateway->entities[1].epoch;
    move(rig, 1, 6);
    emit_from(1, 10);
    ambit_worker_destroy(rig->worker, &(uint64_t){1}, 1);
    spawn(rig, 1, 20);
    emit_from(1, 11);
    ambit_worker_commit(rig->worker, 0); // at the same time as the last
    HEARD(gateway, "row 1, event 10, event 11, destroyed 1, entity 1");
    const heard_event_t *early = &gateway->kept_events[1]; // it brings the new entity along
    ck_assert(early->birth == gateway->entities[1].birth && early->entity.birth == early->birth &&
              early->entity.position.x == 20);
    ck_assert_uint_eq(gateway->kept_events[0].birth, epoch);
    ck_assert_uint_eq(gateway->entities[1].epoch, epoch + 1);
    free_rig(rig);
}

START_TEST(a_bad_row_is_refused_and_the_others_apply) {
    ambit_worker_options_t options = rig_options("a");
    options.profile = _i ? AMBIT_PROFILE_COMPACT : AMBIT_PROFILE_LARGE;
    begin(options);
    for (uint64_t id = 1; id <= 5; id++)
        spawn(rig, id, 1);
    tick(rig);
    const uint64_t ids[] = {1, 2, 3, 4, 99, 0, 5};
    const ambit_pose_t poses[7] = {{.position.y = NAN},
                                   {.rotation = {INFINITY}},
                                   {.position.x = 3e9},
                                   {.position.x = 1e300},
                                   [6].position.x = 9};
    const int errors[] = {AMBIT_ENOTFINITE, AMBIT_ENOTFINITE, AMBIT_ERANGE,
                          AMBIT_ERANGE,     AMBIT_ENOTFOUND,  AMBIT_ENOTFOUND};
    ck_assert_int_eq(ambit_worker_move(rig->worker, ids, poses, 7), AMBIT_ENOTFINITE);
    ck_assert_ptr_nonnull(strstr(ambit_worker_error_text(rig->worker), "entity 1: "));
    for (size_t i = 0; i < 6; i++) {
        ambit_worker_event_t event = expect(rig, AMBIT_WORKER_REJECTED);
        ck_assert(event.entity == ids[i] && event.error == errors[i]);
    }
    gateway->transcript[0] = 0;
    tick(rig);
    HEARD(gateway, "row 5");
    ck_assert_uint_eq(status(rig).rejections_total, 6);
    free_rig(rig);
}

START_TEST(the_float_policy_concerns_roots_of_large_worlds) {
    ambit_worker_options_t options = rig_options("a");
    options.float_policy = (ambit_float_policy_t)_i;
    begin(options);
    spawn(rig, 1, 0);
    spawn(rig, 2, 0);
    ambit_worker_set_parent(rig->worker, 2, 1, NULL);
    ambit_posef_t pose = {.position.x = 3};
    ck_assert(ambit_worker_movef(rig->worker, &(uint64_t){2}, &pose, 1) == 0 && rig->warnings == 0);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(ambit_worker_movef(rig->worker, &(uint64_t){1}, &pose, 1),
                         _i == AMBIT_FLOATS_ERROR ? AMBIT_EFLOAT : 0);
    if (_i != AMBIT_FLOATS_ERROR)
        ck_assert_int_eq(rig->warnings, _i == AMBIT_FLOATS_WARN);
    free_rig(rig);
}

START_TEST(families_keep_their_limits_and_end_together) {
    begin(rig_options("a"));
    for (uint64_t id = 1; id <= 1025; id++)
        spawn(rig, id, 500);
    for (uint64_t id = 2; id <= 17; id++)
        ck_assert_int_eq(ambit_worker_set_parent(rig->worker, id, id - 1, NULL), 0);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 18, 17, NULL), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 1, 18, NULL), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 1, 9, NULL), AMBIT_ECYCLE);
    for (uint64_t id = 18; id <= 1025; id++)
        ck_assert_int_eq(ambit_worker_set_parent(rig->worker, id, 1, NULL), id == 1025 ? AMBIT_ELIMIT : 0);
    ck_assert_int_eq(ambit_worker_destroy(rig->worker, (uint64_t[]){1, 2}, 2), 0);
    ck_assert_uint_eq(status(rig).entities, 1);
    free_rig(rig);
}

START_TEST(one_array_moves_entities_of_several_worlds) {
    begin(rig_options("a"));
    ambit_worker_world_t dungeons = ambit_worker_world_defaults();
    dungeons.name = "dungeon/*";
    ambit_pose_t poses[3] = {{.position.x = 1}, {.position.x = 2}, {.position.x = 3}};
    const uint64_t ids[] = {1, 2, 3};
    ck_assert_int_eq(ambit_worker_spawn(rig->worker, "dungeon/4", &ids[1], NULL, poses, 1), AMBIT_ENOTFOUND);
    ck_assert_int_eq(ambit_worker_declare(rig->worker, &dungeons), 0);
    ck_assert_int_eq(ambit_worker_spawn(rig->worker, "dungeon/4", &ids[1], NULL, poses, 1), 0);
    ck_assert_int_eq(ambit_worker_spawn(rig->worker, NULL, ids, NULL, (ambit_pose_t[3]){0}, 3),
                     AMBIT_EEXISTS);
    ck_assert_int_eq(ambit_worker_move(rig->worker, ids, poses, 3), 0);
    for (uint64_t id = 1; id <= 3; id++) {
        ambit_worker_entity_t entity = {.size = sizeof entity};
        ambit_worker_get_entity(rig->worker, id, &entity);
        ck_assert_double_eq(entity.pose.position.x, (double)id);
        ck_assert_str_eq(entity.world, id == 2 ? "dungeon/4" : "default");
    }
    free_rig(rig);
}

START_TEST(an_event_for_no_player_is_refused) {
    begin(rig_options("a"));
    ambit_emission_t event = ambit_emission_defaults();
    event.target = AMBIT_TO_PLAYER;
    ck_assert_int_eq(ambit_worker_emit(rig->worker, &event), AMBIT_EINVAL);
    ck_assert_ptr_nonnull(strstr(ambit_worker_error_text(rig->worker), "player 0"));
    free_rig(rig);
}
END_TEST

START_TEST(an_empty_field_differs_from_a_missing_one) {
    begin(rig_options("a"));
    spawn(rig, 1, 0);
    ambit_worker_set_field(rig->worker, 1, 0, AMBIT_AUDIENCE_EVERYONE, 0, NULL, 0);
    const uint8_t *value;
    ck_assert(ambit_worker_get_field(rig->worker, 1, 0, &value) == 0 && value);
    ck_assert(ambit_worker_get_field(rig->worker, 1, 1, &value) == AMBIT_ENOTFOUND && !value);
    free_rig(rig);
}
END_TEST

// Random changes, against a brute-force answer to what the gateway should hold.

enum { IDS_IN_USE = 24 };

static uint64_t seed;

static uint64_t pick(uint64_t count) {
    return amb_mix64(++seed) % count;
}

static void change_something(void) {
    static const uint8_t large[65536];
    ambit_worker_t *worker = rig->worker;
    uint64_t id = 1 + pick(IDS_IN_USE);
    ambit_pose_t pose = {.position.x = (double)pick(400)};
    ambit_emission_t filler = {
        .size = sizeof filler, .reliable = true, .data = large, .data_size = sizeof large};
    switch (pick(16)) {
    case 0:
        ambit_worker_destroy(worker, &id, 1);
        break;
    case 1:
        ambit_worker_set_parent(worker, id, pick(2) * pick(IDS_IN_USE), &pose);
        break;
    case 2:
        ambit_worker_set_global(worker, id, !pick(6));
        break;
    case 3:
        ambit_worker_set_owner(worker, id, pick(8));
        break;
    case 4:
        ambit_worker_set_field(worker, id, 0, AMBIT_AUDIENCE_EVERYONE, 0, &(uint8_t){(uint8_t)pick(3)}, 1);
        break;
    case 5:
        ambit_worker_remove_field(worker, id, 0);
        break;
    case 6:
        subscribe(gateway, REGIONS, region_at(gateway, pose.position.x), pick(2));
        break;
    case 7:
        subscribe(gateway, pick(2) ? IDS : OWNERS, id, !pick(4));
        break;
    case 8:
        gateway->stalled = !pick(3);
        if (gateway->stalled)
            ambit_worker_emit(worker, &filler);
        break;
    default:
        if (ambit_worker_move(worker, &id, &pose, 1))
            ambit_worker_spawn(worker, NULL, &id, NULL, &pose, 1);
    }
}

static ambit_worker_entity_t held(uint64_t id) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    ambit_worker_get_entity(rig->worker, id, &entity);
    return entity;
}

static uint64_t root_of(uint64_t id) {
    return held(id).parent ? root_of(held(id).parent) : id;
}

static bool is_wanted(uint64_t root) {
    bool wanted = amb_map_get(&gateway->sets[REGIONS], region_at(gateway, held(root).pose.position.x));
    for (uint64_t id = 1; id <= IDS_IN_USE; id++)
        wanted |= root_of(id) == root && (held(id).global || amb_map_get(&gateway->sets[IDS], id) ||
                                          amb_map_get(&gateway->sets[OWNERS], held(id).owner));
    return wanted;
}

static bool is_right(uint64_t id) {
    const replica_t *replica = &gateway->entities[id];
    if (!ambit_worker_holds(rig->worker, id) || !is_wanted(root_of(id)))
        return !replica->present;
    const uint8_t *field;
    int field_size = ambit_worker_get_field(rig->worker, id, 0, &field);
    return replica->present && replica->epoch == held(id).epoch && replica->parent == held(id).parent &&
           replica->position.x == held(id).pose.position.x && replica->field == (field_size > 0 ? *field : 0);
}

START_TEST(a_gateway_holds_exactly_what_it_wants_after_any_changes) {
    ambit_worker_options_t options = rig_options("a");
    options.profile = _i % 2 ? AMBIT_PROFILE_COMPACT : AMBIT_PROFILE_LARGE;
    begin(options);
    seed = (uint64_t)_i << 32;
    for (int round = 0; round < 1500; round++) {
        for (uint64_t changes = pick(12); changes; changes--)
            change_something();
        tick(rig);
        skip_events(rig);
        for (uint64_t id = 1; id <= IDS_IN_USE && !gateway->stalled; id++)
            if (!is_right(id))
                ck_abort_msg("entity %d is wrong in round %d", (int)id, round);
    }
    ck_assert(status(rig).commits_skipped_total > 100 && !status(rig).links_lost_total);
    free_rig(rig);
}

START_TEST(floats_from_before_the_first_link_are_judged_at_it) {
    ambit_worker_options_t options = rig_options("a");
    options.float_policy = (ambit_float_policy_t)_i;
    begin_without_gateway(options);
    ck_assert_int_eq(ambit_worker_spawnf(rig->worker, NULL, &(uint64_t){1}, NULL, &(ambit_posef_t){0}, 1), 0);
    gateway->down = false;
    run_for(rig, 2000);
    ck_assert_int_eq(rig->warnings, _i != AMBIT_FLOATS_ALLOW);
    expect(rig, AMBIT_WORKER_LINKED);
    if (_i == AMBIT_FLOATS_ERROR)
        ck_assert_int_eq(expect(rig, AMBIT_WORKER_REJECTED).error, AMBIT_EFLOAT);
    EXPECT_NO_EVENT(rig);
    free_rig(rig);
}

START_TEST(a_child_is_not_placed_by_a_rotation_of_unknown_meaning) {
    begin_without_gateway(rig_options("a"));
    ambit_pose_t poses[3] = {{.rotation = {1}}, {.position.x = 5}, {.position.x = 9}};
    ck_assert_int_eq(ambit_worker_spawn(rig->worker, NULL, (uint64_t[]){1, 2, 3}, NULL, poses, 3), 0);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 3, 2, NULL), 0);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 2, 1, NULL), AMBIT_ENOTCONNECTED);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 2, 1, &poses[1]), 0);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 3, 0, NULL), AMBIT_ENOTCONNECTED);
    gateway->down = false;
    run_for(rig, 2000);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, 3, 0, NULL), 0);
    free_rig(rig);
}

START_TEST(rejections_that_nobody_reads_are_only_counted_past_the_limit) {
    enum { TICKS = 5000 };
    ambit_worker_options_t options = rig_options("a");
    options.max_queued_bytes = 128 * 1024;
    begin(options);
    for (int i = 0; i < TICKS; i++) {
        ambit_worker_move(rig->worker, &(uint64_t){1}, &(ambit_pose_t){0}, 1);
        ambit_worker_commit(rig->worker, 0);
    }
    size_t told = 0;
    for (ambit_worker_event_t event; ambit_worker_next_event(rig->worker, &event);)
        told++;
    ck_assert_uint_le(told, options.max_queued_bytes / sizeof(ambit_worker_event_t));
    ck_assert_uint_eq(status(rig).rejections_total, TICKS);
    free_rig(rig);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_event_for_no_player_is_refused);
    tcase_add_test(tests, an_empty_field_differs_from_a_missing_one);
    tcase_add_test(tests, only_what_is_wanted_and_has_changed_is_sent);
    tcase_add_test(tests, a_subscription_waits_for_the_commit_while_changes_are_pending);
    tcase_add_test(tests, a_reused_id_comes_after_the_old_entitys_end_with_a_higher_epoch);
    tcase_add_loop_test(tests, a_bad_row_is_refused_and_the_others_apply, 0, 2);
    tcase_add_loop_test(tests, the_float_policy_concerns_roots_of_large_worlds, 0, 3);
    tcase_add_test(tests, families_keep_their_limits_and_end_together);
    tcase_add_test(tests, one_array_moves_entities_of_several_worlds);
    tcase_add_loop_test(tests, a_gateway_holds_exactly_what_it_wants_after_any_changes, 0, 4);
    tcase_add_loop_test(tests, floats_from_before_the_first_link_are_judged_at_it, 0, 3);
    tcase_add_test(tests, a_child_is_not_placed_by_a_rotation_of_unknown_meaning);
    tcase_add_test(tests, rejections_that_nobody_reads_are_only_counted_past_the_limit);
}
