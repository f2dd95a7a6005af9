// A client sees a commit in order: its enters and fields, its events, and then its leaves.
#include "tests/sim/fleet/mishaps.h"

enum { BULLET = 20, SHIP = 30 };

// What the handler of each event found.
static struct finding {
    uint64_t kind;
    ambit_client_entity_t entity;
    uint32_t enters;
    int field_bytes;
    uint8_t field_end;
} findings[64];
static size_t finding_count;

static void inspect(sim_client_t *client, const ambit_client_event_t *event) {
    if (event->type != AMBIT_CLIENT_EVENT)
        return;
    REQUIRE(finding_count < sizeof findings / sizeof *findings, "too many events");
    struct finding *found = &findings[finding_count++];
    *found = (struct finding){.kind = event->number,
                              .entity.size = sizeof found->entity,
                              .enters = seen(client, event->entity)->enters};
    if (event->entity)
        MUST(ambit_client_get_entity(client->api, event->entity, &found->entity));
    const uint8_t *value;
    found->field_bytes = ambit_client_get_field(client->api, event->entity ? event->entity : E, 0, &value);
    found->field_end = found->field_bytes > 0 ? value[found->field_bytes - 1] : 0;
}

static void stage_inspector(void) {
    finding_count = 0;
    stage_gateways(2);
    C = join(free_claims(PLAYER));
    C->on_event = inspect;
}

static void fill_field(uint64_t id, size_t size, uint8_t value) {
    static uint8_t bytes[60000];
    memset(bytes, value, size);
    MUST(ambit_worker_set_field(W->api, id, 0, AMBIT_AUDIENCE_EVERYONE, 0, bytes, size));
}

START_TEST(handler_reads_large_fields_of_its_commit_on_a_small_budget) {
    static const size_t SIZES[] = {10, 3000, 60000};
    size_t size = SIZES[_i % 3];
    bool is_new = _i / 3 & 1, is_for_player = _i / 3 & 2, is_lossy = _i / 3 & 4;
    fleet.worlds[0].client_budget = 8000;
    stage_inspector();
    if (!is_new) {
        spawn(W, E, 90, 0);
        fill_field(E, size, 1);
        RUN_UNTIL(has_field(C, E, 0));
    }
    if (is_lossy)
        set_weather(C, LOSSY_WEATHER);
    spawn_ring(W, 100, 200, 1, 50); // nearer, so they compete for the budget
    if (is_new)
        spawn(W, E, 90, 0);
    fill_field(E, size, 2);
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = is_for_player ? AMBIT_TO_PLAYER : AMBIT_TO_VIEWERS;
    emission.id = is_for_player ? PLAYER : E;
    MUST(ambit_worker_emit(W->api, &emission));
    RUN_WITHIN(60, finding_count);
    ck_assert_int_eq(findings[0].field_bytes, (int)size);
    ck_assert_uint_eq(findings[0].field_end, 2);
}

// Shot n is at x = n, and has n in its field.
static void shoot(uint64_t id, uint8_t shot) {
    spawn(W, id, shot, 0);
    fill_field(id, 5, shot);
    emit_from(W, id, shot);
}

static void assert_found_shot(size_t index, uint8_t shot) {
    const struct finding *found = &findings[index];
    REQUIRE(found->kind == shot && found->field_end == shot &&
                fabs(found->entity.absolute.position.x - shot) < 0.002,
            "the handler of shot %d got event %" PRIu64 ", field %d and x = %g", shot, found->kind,
            found->field_end, found->entity.absolute.position.x);
}

enum { SHOTS = 12 };
static uint8_t shots;
static bool reuses_ids, dies_at_once;

static uint64_t bullet_id(unsigned shot) {
    return reuses_ids ? BULLET : BULLET + shot;
}

static void fire(sim_worker_t *worker) {
    if (ambit_worker_holds(worker->api, bullet_id(shots)))
        destroy(worker, bullet_id(shots));
    if (shots == SHOTS)
        return;
    shots++;
    shoot(bullet_id(shots), shots);
    if (dies_at_once)
        destroy(worker, bullet_id(shots));
}

START_TEST(bullets_between_snapshots_each_enter_hit_and_leave) {
    enum { PERFECT, LOSSY, KILLED, CUT };
    shots = 0;
    reuses_ids = _i & 1;
    dies_at_once = _i & 2;
    fleet.worlds[0].tick_rate = 10;
    stage_inspector();
    W->period_ns = seconds(0.02);
    settle();
    W->on_tick = fire;
    if (_i / 4 == LOSSY)
        set_weather(C, LOSSY_WEATHER);
    run_for(0.1);
    if (_i / 4 >= KILLED)
        suffer(C, _i / 4 == CUT ? MISHAP_CUT_LINKS : MISHAP_KILL);
    run_for(5);
    ck_assert_uint_eq(finding_count, SHOTS);
    for (unsigned shot = 1; shot <= SHOTS; shot++) {
        assert_found_shot(shot - 1, (uint8_t)shot);
        ck_assert_uint_eq(findings[shot - 1].enters, reuses_ids ? shot : 1);
        ASSERT_STAYS(C, bullet_id(shot), reuses_ids ? SHOTS : 1, reuses_ids ? SHOTS : 1);
    }
}

START_TEST(entity_that_reaches_the_view_in_its_last_tick_delivers_its_event) {
    stage_inspector();
    spawn(W, E, _i ? 5000 : 125, 0); // out of the gateway's regions, or only out of view
    fill_field(E, 5, 9);
    settle();
    move(W, E, 9, 0);
    emit_from(W, E, 9);
    destroy(W, E);
    settle();
    ck_assert_uint_eq(finding_count, 1);
    assert_found_shot(0, 9);
    ASSERT_STAYS(C, E, 1, 1);
}

START_TEST(events_of_two_entities_with_one_id_in_one_tick_each_meet_their_own) {
    stage_inspector();
    shoot(E, 1);
    settle();
    C->down.drop_next = (uint32_t)_i * 3;
    emit_from(W, E, 1);
    destroy(W, E);
    shoot(E, 2);
    settle();
    ck_assert_uint_eq(finding_count, 3);
    assert_found_shot(1, 1);
    assert_found_shot(2, 2);
    ASSERT_STAYS(C, E, 2, 1);
}

static void require_not_at_the_relative_pose(sim_client_t *client, const ambit_client_event_t *event) {
    inspect(client, event);
    REQUIRE(event->entity != E || event->parent || event->pose.position.x != 3,
            "E is shown as a root at x = 3");
    REQUIRE(!sees_at(client, E, 3, 0), "E is shown at its relative pose");
}

START_TEST(entity_that_boards_a_far_ship_with_an_event_is_never_shown_at_its_relative_pose) {
    bool emits_first = _i & 1, dies = _i & 2;
    stage_inspector();
    spawn(W, E, 10, 0);
    spawn(W, SHIP, 5000, 0);
    settle();
    C->on_event = require_not_at_the_relative_pose;
    if (emits_first)
        emit_from(W, E, 1);
    MUST(ambit_worker_set_parent(W->api, E, SHIP, &(ambit_pose_t){.position = at(3, 0)}));
    if (!emits_first)
        emit_from(W, E, 1);
    if (dies)
        destroy(W, E);
    if (_i & 4)
        suffer(C, MISHAP_KILL);
    settle();
    ASSERT_STAYS(C, E, 1, 1);
    ASSERT_STAYS(C, SHIP, 0, 0);
    for (size_t i = 0; i < finding_count; i++)
        ck_assert_double_eq_tol(findings[i].entity.absolute.position.x, 10, 0.002);
}

START_TEST(bullet_with_the_id_of_an_orphan_does_not_bring_the_orphan_back) {
    stage_inspector();
    sim_worker_t *doomed = add_worker("doomed");
    spawn(doomed, E, 50, 0);
    settle();
    kill_worker(doomed);
    run_for(1);
    shoot(E, 4);
    run_ticks(_i);
    destroy(W, E);
    run_for(0.5);
    ck_assert_uint_eq(finding_count, 1);
    assert_found_shot(0, 4);
    ck_assert(!sees(C, E));
    uint32_t enters = seen(C, E)->enters;
    run_for(fleet.worlds[0].worker_grace_s);
    ASSERT_STAYS(C, E, enters, enters);
}

START_TEST(event_from_before_the_workers_first_link_keeps_its_entitys_rotation) {
    static const ambit_rotation_t ROTATIONS[] = {AMBIT_ROTATION_YAW, AMBIT_ROTATION_QUATERNION};
    static const ambit_pose_t POSES[] = {{{4, 0, 0}, {1}}, {{4, 0, 0}, {0, 0.6f, 0, 0.8f}}};
    fleet.worlds[0].rotation = ROTATIONS[_i];
    stage_inspector();
    settle();
    sim_worker_t *late = add_worker("late");
    wiring(late, G)->stalled = wiring(late, fleet.gateways.items[1])->stalled = true;
    MUST(ambit_worker_spawn(late->api, NULL, (uint64_t[]){E}, NULL, &POSES[_i], 1));
    emit_from(late, E, 1);
    destroy(late, E);
    run_for(0.5);
    wiring(late, G)->stalled = wiring(late, fleet.gateways.items[1])->stalled = false;
    settle();
    ck_assert_uint_eq(finding_count, 1);
    for (size_t i = 0; i < 4; i++)
        ck_assert_float_eq_tol(findings[0].entity.local.rotation[i], POSES[_i].rotation[i], 0.01f);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, handler_reads_large_fields_of_its_commit_on_a_small_budget, 0, 24);
    tcase_add_loop_test(tests, bullets_between_snapshots_each_enter_hit_and_leave, 0, 16);
    tcase_add_loop_test(tests, entity_that_reaches_the_view_in_its_last_tick_delivers_its_event, 0, 2);
    tcase_add_loop_test(tests, events_of_two_entities_with_one_id_in_one_tick_each_meet_their_own, 0, 2);
    tcase_add_loop_test(
        tests, entity_that_boards_a_far_ship_with_an_event_is_never_shown_at_its_relative_pose, 0, 8);
    tcase_add_loop_test(tests, bullet_with_the_id_of_an_orphan_does_not_bring_the_orphan_back, 0, 2);
    tcase_add_loop_test(tests, event_from_before_the_workers_first_link_keeps_its_entitys_rotation, 0, 2);
}
