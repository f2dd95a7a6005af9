// What the handler of an event reads when the client was away during the event's commit.
#include "tests/sim/fleet/mishaps.h"

#include <stdio.h>

enum { BOARD = 20, PINNED, PET, RACK, SECRET, BYSTANDER, ARMY = 100, RESULTS = 9, OTHER_TEAM = 11 };

// Field 0 of each entity, as the latest handler of RESULTS read it. Empty if there was none.
static char readings[ARMY][16], avatar_reading[16];
static size_t results, held_at_results;

static void read_field(const sim_client_t *client, uint64_t id, char reading[16]) {
    const uint8_t *value;
    int size = ambit_client_get_field(client->api, id, 0, &value);
    snprintf(reading, 16, "%.*s", size > 0 ? size : 0, size > 0 ? (const char *)value : "");
    ambit_client_entity_t entity = {.size = sizeof entity};
    if (!ambit_client_get_entity(client->api, id, &entity))
        ck_assert_int_eq(entity.fields & 1, size > 0);
}

static void read_all(sim_client_t *client, const ambit_client_event_t *event) {
    if (event->type != AMBIT_CLIENT_EVENT || event->number != RESULTS)
        return;
    results++;
    held_at_results = client->journal.present;
    read_field(client, AVATAR, avatar_reading);
    for (uint64_t id = 1; id < ARMY; id++)
        read_field(client, id, readings[id]);
}

static void add_reader(void) {
    results = 0;
    ambit_client_options_t options = ambit_client_defaults();
    options.connect_timeout_s = 30; // so that it resumes after every blackout here
    C = add_client_with(free_claims(PLAYER), G, options);
    C->on_event = read_all;
    settle();
}

static void emit_results(void) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_PLAYER;
    emission.id = PLAYER;
    emission.kind = RESULTS;
    MUST(ambit_worker_emit(W->api, &emission));
}

static void go_away(void) {
    set_blackout(C, true);
    kill_gateway(G);
    run_for(0.5);
}

static void come_back(void) {
    run_for(1);
    set_blackout(C, false);
    RUN_UNTIL(results);
}

static const uint64_t CAST[] = {AVATAR, BOARD, PINNED, PET, RACK, SECRET, BYSTANDER};

static void set_all(const char *text) {
    for (size_t i = 0; i < sizeof CAST / sizeof *CAST; i++)
        if (ambit_worker_holds(W->api, CAST[i]))
            set_text(W, CAST[i], 0, text);
}

static void stage_match(void) {
    add_world("lobby");
    stage_gateways(2);
    ambit_worker_options_t options = worker_options("lobby");
    options.world = "lobby";
    add_worker_with(options);
    add_reader();
    spawn(W, BOARD, 5000, 0);
    spawn(W, SECRET, 5000, 0);
    spawn(W, PINNED, 6000, 0);
    spawn(W, RACK, 7000, 0);
    spawn_child(W, PET, RACK, 1, 0);
    spawn(W, BYSTANDER, 5, 0);
    MUST(ambit_worker_set_global(W->api, BOARD, true));
    MUST(ambit_worker_set_global(W->api, SECRET, true));
    restrict_to(W, SECRET, OTHER_TEAM);
    MUST(ambit_worker_set_owner(W->api, PET, PLAYER));
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, (uint64_t[]){PINNED}, 1));
    set_all("old");
    settle();
    forbid_on_the_wire(C, "forbidden");
}

START_TEST(client_that_missed_its_kick_or_move_reads_what_was_always_relevant) {
    bool is_moved = _i & 1, destroys_avatar = _i & 2, has_earlier_events = _i & 4;
    stage_match();
    set_blackout(C, true);
    if (has_earlier_events) {
        emit_from(W, AVATAR, 1);
        emit_from(W, PET, 2);
        run_ticks(2);
    }
    set_all("final");
    set_text(W, SECRET, 0, "forbidden");
    MUST(ambit_worker_set_field(W->api, BOARD, 1, AMBIT_AUDIENCE_GROUP, OTHER_TEAM, "forbidden", 9));
    MUST(ambit_worker_set_field(W->api, BOARD, 2, AMBIT_AUDIENCE_OWNER, 0, "forbidden", 9));
    emit_results();
    if (is_moved)
        MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "lobby", at(0, 0), NULL, 0));
    else
        MUST(ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
    if (destroys_avatar && !is_moved)
        destroy(W, AVATAR);
    W->makes_avatars = destroys_avatar; // which it does when a player leaves
    RUN_UNTIL(count_news(W, AMBIT_WORKER_PLAYER_LEFT));
    run_ticks(1);
    go_away();
    set_all("forbidden");
    come_back();
    ck_assert_str_eq(avatar_reading, "final");
    for (uint64_t id = BOARD; id <= BYSTANDER; id++)
        ck_assert_str_eq(readings[id], id <= RACK ? "final" : "");
    RUN_UNTIL(is_moved ? count_heard(C, AMBIT_CLIENT_WORLD) == 2 : C->journal.closed);
    ASSERT_STAYS(C, BOARD, 2, 2);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), has_earlier_events ? 3 : 1);
}

START_TEST(last_view_returns_after_an_event_of_an_earlier_entity_with_its_id) {
    stage_match();
    go_away();
    emit_from(W, BOARD, 1);
    run_ticks(1);
    emit_from(W, BOARD, 2);
    destroy(W, BOARD);
    run_ticks(1);
    spawn(W, BOARD, 0, 0);
    MUST(ambit_worker_set_global(W->api, BOARD, true));
    set_all("final");
    emit_results();
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
    come_back();
    ck_assert_str_eq(readings[BOARD], "final");
    RUN_UNTIL(C->journal.closed);
    ASSERT_STAYS(C, BOARD, 3, 3);
}

// The avatar, and as many others as the tightest limit has room for. Each takes about 60 bytes beside its
// field.
START_TEST(last_view_keeps_to_its_limits_and_has_the_avatar_first) {
    static const struct {
        size_t field_bytes, queue_bytes, history_bytes, held;
    } ROWS[] = {{1, 1 << 22, 1 << 20, 256},
                {10000, 1 << 22, 1 << 20, 27},
                {1000, 1 << 15, 1 << 20, 8},
                {1000, 1 << 22, 10000, 10}};
    static const uint8_t bytes[10000];
    fleet.gateway_options.limits.client_queue_bytes = (uint32_t)ROWS[_i].queue_bytes;
    stage_gateways(2);
    W->options.event_history_bytes = ROWS[_i].history_bytes;
    restart_worker(W);
    add_reader();
    go_away();
    for (uint64_t id = ARMY; id < ARMY + 300; id++) {
        spawn(W, id, 5000, 0);
        MUST(ambit_worker_set_owner(W->api, id, PLAYER));
        MUST(ambit_worker_set_field(W->api, id, 0, AMBIT_AUDIENCE_EVERYONE, 0, bytes, ROWS[_i].field_bytes));
    }
    set_all("final");
    emit_results();
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
    come_back();
    ck_assert_str_eq(avatar_reading, "final");
    ck_assert_uint_eq(held_at_results, ROWS[_i].held);
    RUN_UNTIL(C->journal.closed);
    ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EKICKED);
}

START_TEST(handler_reads_no_field_from_before_a_resume) {
    enum { STAYS = 1, DESTROYED, GONE_FAR, HIDDEN, OF_ANOTHER };
    bool other_is_stalled = _i;
    stage_gateways(2);
    add_reader();
    sim_worker_t *other = add_worker("other");
    for (uint64_t id = STAYS; id <= OF_ANOTHER; id++) {
        spawn(id == OF_ANOTHER ? other : W, id, 10, 0);
        set_text(id == OF_ANOTHER ? other : W, id, 0, "old");
    }
    settle();
    go_away();
    for (uint64_t id = STAYS; id <= OF_ANOTHER; id++)
        set_text(id == OF_ANOTHER ? other : W, id, 0, "new");
    emit_results();
    run_ticks(1);
    destroy(W, DESTROYED);
    move(W, GONE_FAR, 5000, 0);
    hide_from(W, HIDDEN, PLAYER);
    wiring(other, fleet.gateways.items[1])->delay_s = other_is_stalled ? 1 : 0.12;
    come_back();
    ck_assert_str_eq(readings[STAYS], "new");
    for (uint64_t id = DESTROYED; id <= HIDDEN; id++)
        ck_assert_str_eq(readings[id], "");
    ck_assert_str_eq(readings[OF_ANOTHER], other_is_stalled ? "" : "new");
    ck_assert(has_text(C, OF_ANOTHER, 0, other_is_stalled ? "old" : "new")); // outside a handler
    settle();
    ASSERT_STAYS(C, STAYS, 1, 0);
    ASSERT_STAYS(C, OF_ANOTHER, 1, 0);
}

static void require_no_step_back(sim_client_t *client, const ambit_client_event_t *event) {
    read_all(client, event);
    REQUIRE(event->entity != E || event->type != AMBIT_CLIENT_FIELD || memcmp(event->data, "old", 3) != 0,
            "the client is shown the orphan");
}

// The next gateway has lost its link meanwhile, and with it the entity's end.
START_TEST(replayed_event_is_shown_with_its_own_state_and_not_an_orphans) {
    bool is_of_a_parent = _i;
    stage_gateways(2);
    sim_gateway_t *next = fleet.gateways.items[1];
    add_reader();
    add_client_with(free_claims(PLAYER + 1), next, ambit_client_defaults());
    spawn(W, F, 10, 0);
    spawn_child(W, E, F, 1, 0);
    set_text(W, E, 0, "old");
    settle();
    wiring(W, next)->stalled = true;
    set_text(W, E, 0, "new");
    RUN_UNTIL(has_text(C, E, 0, "new"));
    C->on_event = require_no_step_back;
    set_blackout(C, true);
    emit_from(W, is_of_a_parent ? F : E, RESULTS);
    run_ticks(1);
    destroy(W, E);
    run_ticks(1);
    kill_gateway(G);
    run_for(1);
    cut_link(W, next);
    wiring(W, next)->stalled = false;
    set_blackout(C, false);
    RUN_UNTIL(results);
    ck_assert_str_eq(readings[E], is_of_a_parent ? "" : "new");
    run_for(fleet.worlds[0].worker_grace_s + 1);
    ck_assert(!sees(C, E) && sees(C, F));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, client_that_missed_its_kick_or_move_reads_what_was_always_relevant, 0, 8);
    tcase_add_test(tests, last_view_returns_after_an_event_of_an_earlier_entity_with_its_id);
    tcase_add_loop_test(tests, last_view_keeps_to_its_limits_and_has_the_avatar_first, 0, 4);
    tcase_add_loop_test(tests, handler_reads_no_field_from_before_a_resume, 0, 2);
    tcase_add_loop_test(tests, replayed_event_is_shown_with_its_own_state_and_not_an_orphans, 0, 2);
}
