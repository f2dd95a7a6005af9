// The reliable events that a worker numbers, keeps and replays.
#include "tests/worker/players.h"

#include <math.h>

enum { SHIP = 2, CARGO = 3, KIB = 1024 };

static rig_t *rig;
static gateway_t *gateway;

static void begin(ambit_worker_options_t options) {
    rig = linked_rig(options);
    gateway = rig->gateways;
}

static void emit_sized(ambit_target_t target, uint64_t id, uint32_t kind, bool reliable, size_t size) {
    static const uint8_t zeros[KIB];
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = target;
    emission.id = id;
    emission.kind = kind;
    emission.reliable = reliable;
    emission.data = zeros;
    emission.data_size = size;
    ck_assert_int_eq(ambit_worker_emit(rig->worker, &emission), 0);
}

static void emit(ambit_target_t target, uint64_t id, uint32_t kind) {
    emit_sized(target, id, kind, true, 0);
}

static void announce(uint32_t kind) {
    emit(AMBIT_TO_WORLD, 0, kind);
    tick(rig);
}

// On behalf of PLAYER. What the gateway had heard before is cleared.
static void ask_for_replay(uint64_t after, int64_t max_age_ns) {
    Amb__Link__Replay replay = AMB__LINK__REPLAY__INIT;
    replay.world = "default";
    replay.serial = gateway->progress.replay + 1;
    replay.after = after;
    replay.max_age_ns = max_age_ns;
    replay.players = &(uint64_t){PLAYER};
    replay.n_players = 1;
    gateway->transcript[0] = 0;
    gateway->events = 0;
    SEND(gateway, REPLAY, &replay);
    tick(rig);
    ck_assert_uint_eq(gateway->progress.replay, replay.serial);
}

START_TEST(reliable_events_are_numbered_and_progress_counts_those_for_other_gateways) {
    begin(rig_options("a"));
    spawn(rig, SHIP, 5000);
    emit(AMBIT_TO_WORLD, 0, 10);
    emit_sized(AMBIT_TO_WORLD, 0, 11, false, 0);
    emit(AMBIT_TO_WORLD, 0, 12);
    tick(rig);
    HEARD(gateway, "event 10, event 11, event 12");
    const heard_event_t *events = gateway->kept_events;
    ck_assert(events[0].number == 1 && events[1].number == 0 && events[2].number == 2);
    ck_assert(gateway->progress.after == 0 && gateway->progress.through == 2);
    emit(AMBIT_TO_VIEWERS, SHIP, 13);
    tick(rig);
    HEARD(gateway, "");
    ck_assert(gateway->progress.after == 2 && gateway->progress.through == 3);
    free_rig(rig);
}

START_TEST(a_new_link_and_a_new_seat_are_told_where_their_events_start) {
    begin(rig_options("a"));
    cut(gateway);
    announce(10);
    announce(11);
    run_for(rig, 2000);
    subscribe_whole(gateway);
    join(gateway, PLAYER, SESSION, 0);
    run_for(rig, 10);
    skip_events(rig);
    tick(rig);
    HEARD(gateway, "proven, seat 100 in 0 groups");
    ck_assert(gateway->progress.after == 2 && gateway->progress.through == 2 &&
              gateway->seat_events_after == 2);
    ask_for_replay(0, INT64_MAX);
    HEARD(gateway, "seat 100 in 0 groups, event 10, event 11");
    free_rig(rig);
}

START_TEST(a_replay_has_the_reliable_events_after_a_number_for_the_players_who_ask) {
    begin(rig_options("a"));
    announce(10);
    emit(AMBIT_TO_PLAYER, PLAYER, 11);
    emit(AMBIT_TO_PLAYER, PLAYER + 1, 12);
    emit_sized(AMBIT_TO_WORLD, 0, 13, false, 0);
    emit(AMBIT_TO_DISC, 0, 14);
    ck_assert_int_eq(ambit_worker_commit(rig->worker, 777000 * MS), 0);
    run_for(rig, 990);
    emit(AMBIT_TO_WORLD, 0, 15);
    ask_for_replay(1, INT64_MAX);
    HEARD(gateway, "event 11, event 14, event 15");
    const heard_event_t *events = gateway->kept_events;
    ck_assert(events[0].replayed && events[0].number == 2 && events[0].time_ns == 777000 * MS);
    ck_assert_int_le(llabs(events[0].age_ns - 1000 * MS), MS);
    ck_assert(events[1].replayed && !events[2].replayed);
    ck_assert(gateway->progress.after == 4 && gateway->progress.through == 5 && !gateway->progress.forgotten);
    free_rig(rig);
}

START_TEST(a_replay_leaves_out_what_is_older_than_it_asks_for) {
    begin(rig_options("a"));
    announce(10);
    run_for(rig, 2000);
    announce(11);
    ask_for_replay(0, 1000 * MS);
    HEARD(gateway, "event 11");
    free_rig(rig);
}

START_TEST(the_history_forgets_by_time_and_says_so) {
    ambit_worker_options_t options = rig_options("a");
    if (_i)
        options.event_history_s = 5;
    int64_t keep_ms = _i ? 5000 : 60000;
    begin(options);
    announce(10);
    run_for(rig, keep_ms - 100);
    announce(11);
    ask_for_replay(0, INT64_MAX);
    HEARD(gateway, "event 10, event 11");
    run_for(rig, 500);
    ask_for_replay(0, INT64_MAX);
    HEARD(gateway, "event 11");
    ck_assert_uint_eq(gateway->progress.forgotten, 1);
    ck_assert_int_le(llabs(gateway->progress.forgotten_age_ns - (keep_ms + 430) * MS), MS);
    free_rig(rig);
}

START_TEST(the_history_forgets_by_bytes_and_still_sends_each_event_live) {
    ambit_worker_options_t options = rig_options("a");
    options.event_history_bytes = _i ? 3 * KIB : 0; // two events with their heads, or none
    begin(options);
    for (uint32_t kind = 10; kind < 14; kind++)
        emit_sized(AMBIT_TO_WORLD, 0, kind, true, KIB);
    tick(rig);
    HEARD(gateway, "event 10, event 11, event 12, event 13");
    ask_for_replay(0, INT64_MAX);
    HEARD(gateway, _i ? "event 12, event 13" : "");
    ck_assert_uint_eq(gateway->progress.forgotten, _i ? 2 : 4);
    free_rig(rig);
}

static void set_field(uint64_t id, uint8_t value) {
    ck_assert_int_eq(ambit_worker_set_field(rig->worker, id, 0, AMBIT_AUDIENCE_EVERYONE, 0, &value, 1), 0);
}

START_TEST(a_replayed_event_has_its_entity_and_ancestors_as_they_were) {
    begin(rig_options("a"));
    spawn(rig, SHIP, 5);
    spawn(rig, CARGO, 6);
    ck_assert_int_eq(ambit_worker_set_parent(rig->worker, CARGO, SHIP, NULL), 0);
    set_field(CARGO, 'a');
    emit(AMBIT_TO_VIEWERS, CARGO, 10);
    tick(rig);
    const heard_event_t *event = gateway->kept_events;
    ck_assert(gateway->events == 1 && !event->lineage_count);
    move(rig, SHIP, 5000);
    set_field(CARGO, 'b');
    if (_i)
        ambit_worker_destroy(rig->worker, &(uint64_t){SHIP}, 1);
    tick(rig);
    ask_for_replay(0, INT64_MAX);
    HEARD(gateway, "event 10");
    ck_assert(event->lineage_count == 2 && event->root.position.x == 5 && event->entity.parent == SHIP);
    ck_assert(event->entity.field == 'a' && event->birth == gateway->entities[CARGO].birth);
    ck_assert_int_eq(event->destroyed, _i);
    free_rig(rig);
}

START_TEST(a_lineage_counts_against_the_bytes) {
    ambit_worker_options_t options = rig_options("a");
    options.event_history_bytes = 3 * KIB;
    begin(options);
    spawn(rig, SHIP, 5);
    ck_assert_int_eq(
        ambit_worker_set_field(rig->worker, SHIP, 0, AMBIT_AUDIENCE_EVERYONE, 0, (uint8_t[KIB]){1}, KIB), 0);
    for (uint32_t kind = 10; kind < 13; kind++)
        emit(AMBIT_TO_VIEWERS, SHIP, kind);
    tick(rig);
    ask_for_replay(0, INT64_MAX);
    HEARD(gateway, "event 11, event 12");
    free_rig(rig);
}

START_TEST(an_entity_says_while_the_history_has_events_of_its_predecessor) {
    begin(rig_options("a"));
    spawn(rig, SHIP, 5);
    emit(AMBIT_TO_VIEWERS, SHIP, 10);
    tick(rig);
    ambit_worker_destroy(rig->worker, &(uint64_t){SHIP}, 1);
    tick(rig);
    run_for(rig, _i ? 61000 : 59000);
    spawn(rig, SHIP, 5);
    tick(rig);
    ck_assert_int_eq(gateway->entities[SHIP].follows_events, !_i);
    free_rig(rig);
}

START_TEST(bad_bounds_for_the_history_are_refused) {
    ambit_worker_options_t options = rig_options("a");
    ck_assert(options.event_history_s == 60 && options.event_history_bytes == 32 * KIB * KIB);
    if (_i)
        options.event_history_s = _i == 1 ? -1 : NAN;
    else
        options.event_history_bytes++;
    rig = make_rig();
    ck_assert_int_eq(start(rig, options), AMBIT_EINVAL);
    free_rig(rig);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, reliable_events_are_numbered_and_progress_counts_those_for_other_gateways);
    tcase_add_test(tests, a_new_link_and_a_new_seat_are_told_where_their_events_start);
    tcase_add_test(tests, a_replay_has_the_reliable_events_after_a_number_for_the_players_who_ask);
    tcase_add_test(tests, a_replay_leaves_out_what_is_older_than_it_asks_for);
    tcase_add_loop_test(tests, the_history_forgets_by_time_and_says_so, 0, 2);
    tcase_add_loop_test(tests, the_history_forgets_by_bytes_and_still_sends_each_event_live, 0, 2);
    tcase_add_loop_test(tests, a_replayed_event_has_its_entity_and_ancestors_as_they_were, 0, 2);
    tcase_add_test(tests, a_lineage_counts_against_the_bytes);
    tcase_add_loop_test(tests, an_entity_says_while_the_history_has_events_of_its_predecessor, 0, 2);
    tcase_add_loop_test(tests, bad_bounds_for_the_history_are_refused, 0, 3);
}
