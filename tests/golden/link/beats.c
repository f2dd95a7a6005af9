#include "tests/golden/link/beats.h"

#include "gateway/core/inspect/whereabouts.h"
#include "grid/vec3.h"

enum {
    SHIP = 10,
    CARGO = 11,
    BEACON = 12,
    SPY = 13,
    FAR_PINNED = 14,
    TEAM = 5,
    FOES = 6,
    GUILD = 8,
    BIRD = 20
};
enum { SPARK = 21, WALKER = 22, GLIDER = 23, FIRST_OF_FLOCK = 30, FIRST_OF_CONVOY = 60, MAX_ENTITIES = 6 };

static const ambit_box_t WEST = {{-INFINITY, -INFINITY, -INFINITY}, {500, INFINITY, INFINITY}};
static const ambit_box_t EAST = {{500, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
static const ambit_grid_t GRID = {{64, 64, 32}, {-0.5, 0, 8}, true},
                          OTHER_GRID = {{9, 9, 9}, {0, 0, 0}, true};

static sim_worker_t *first, *second;
static bool loses_a_delta, spoils_terms;

// What a client was showing depends on its clock estimate, which is no part of this protocol.
static bool edit_to_worker(Amb__Link__ToWorker *message) {
    if (message->body_case == AMB__LINK__TO_WORKER__BODY_INPUT)
        message->input->view_time_ns = -7;
    if (spoils_terms && message->body_case == AMB__LINK__TO_WORKER__BODY_SUBSCRIBE &&
        message->subscribe->terms)
        message->subscribe->terms->profile = AMB__LINK__PROFILE__PROFILE_COMPACT;
    bool is_lost = loses_a_delta && message->body_case == AMB__LINK__TO_WORKER__BODY_SUBSCRIBE;
    loses_a_delta &= !is_lost;
    return !is_lost;
}

void set_stage(void) {
    fleet.worlds[0].grid = GRID;
    world_settings_t *small = add_world("small");
    small->profile = AMBIT_PROFILE_COMPACT;
    small->rotation = AMBIT_ROTATION_LOOK;
    fleet.gateway_options.limits.entities = MAX_ENTITIES;
    G = add_gateway();
    loses_a_delta = spoils_terms = false;
}

sim_worker_t *add_named_worker(const char *name) {
    ambit_worker_options_t options = worker_options(name);
    options.grid = strcmp(name, "odd") ? &GRID : &OTHER_GRID;
    options.profile = AMBIT_PROFILE_LARGE;
    options.rotation = AMBIT_ROTATION_YAW;
    options.area = strcmp(name, "first") ? &EAST : &WEST;
    options.hand_over_by_area = false;
    options.max_rewind_s = 0.2;
    sim_worker_t *worker = add_worker_with(options);
    worker->idle = true;
    wiring(worker, G)->edit_to_worker = G->paused ? NULL : edit_to_worker;
    return worker;
}

static const worker_news_t *latest(const sim_worker_t *worker, ambit_worker_event_type_t type) {
    return nth_news(worker, type, count_news(worker, type) - 1);
}

static const ambit_client_event_t *latest_heard(ambit_client_event_type_t type) {
    return &nth_heard(C, type, count_heard(C, type) - 1)->event;
}

static bool holds_text(const uint8_t *data, size_t size, const char *text) {
    return size == strlen(text) && !memcmp(data, text, size);
}

// Opening

static void start_first(void) {
    W = first = add_named_worker("first");
}

static void start_second(void) {
    second = add_named_worker("second");
    ambit_worker_world_t instances = ambit_worker_world_defaults();
    instances.name = "small/*";
    MUST(ambit_worker_declare(second->api, &instances));
}

static void workers_know_each_other(void) {
    ambit_worker_terms_t terms = {.size = sizeof terms};
    MUST(ambit_worker_get_terms(second->api, "small/1", &terms));
    ck_assert(ambit_grid_equals(&terms.grid, &GRID) && terms.profile == AMBIT_PROFILE_COMPACT &&
              terms.rotation == AMBIT_ROTATION_LOOK && terms.tick_rate == 20);
    ck_assert(is_linked(W) && is_linked(second) && worker_status(W).peers == 1);
}

static void gateway_has_both(void) {
    ck_assert_uint_eq(gateway_report(G->core).workers, 2);
}

// Entities and a seat

static void populate(void) {
    MUST(ambit_worker_spawn(W->api, NULL, &(uint64_t){SHIP}, &(uint8_t){3},
                            &(ambit_pose_t){{10, 2, -20}, {1.5f}}, 1));
    MUST(ambit_worker_set_flags(W->api, SHIP, 129));
    MUST(ambit_worker_set_priority(W->api, SHIP, 2.5f));
    set_text(W, SHIP, 0, "for all");
    MUST(ambit_worker_set_field(W->api, SHIP, 1, AMBIT_AUDIENCE_GROUP, TEAM, "for the team", 12));
    MUST(ambit_worker_set_field(W->api, SHIP, 31, AMBIT_AUDIENCE_OWNER, 0, "for the owner", 13));
    MUST(ambit_worker_set_sampled(W->api, &(uint64_t){SHIP}, 1, 5, AMBIT_AUDIENCE_GROUP, TEAM, "sail", 4));
    spawn_child(W, CARGO, SHIP, 0, 0);
    restrict_to(W, CARGO, TEAM);
    spawn(W, BEACON, -900, 0);
    MUST(ambit_worker_set_range(W->api, BEACON, 1000));
    spawn(W, SPY, 5, 5);
    MUST(ambit_worker_set_global(W->api, SPY, true));
    hide_from(W, SPY, PLAYER);
    spawn(W, FAR_PINNED, -7e7, 0);
}

static void log_in(void) {
    ambit_claims_t claims = claims_in_group(PLAYER, TEAM);
    claims.start = at(1, 2);
    claims.max_radius_m = 200;
    claims.data[claims.data_size++] = 'k';
    C = add_client(claims);
}

static void first_has_the_player(void) {
    const ambit_claims_t *claims = latest(W, AMBIT_WORKER_PLAYER_JOINED)->claims;
    ck_assert(claims->player == PLAYER && claims->groups[0] == TEAM && claims->start.z == 2 &&
              claims->max_radius_m == 200 && claims->free_focus && claims->data[0] == 'k');
    ck_assert_uint_eq(worker_status(second).players, 0);
}

static void player_sees_what_it_may(void) {
    ck_assert(is_complete(C) && sees(C, CARGO) && sees(C, BEACON) && !sees(C, SPY) && !sees(C, FAR_PINNED));
    const sighting_t *ship = seen(C, SHIP);
    ck_assert(ship->kind == 3 && ship->flags == 129 && fabs(ship->pose.rotation[0] - 1.5) < 0.001 &&
              amb_vec3_distance(ship->pose.position, (ambit_vec3_t){10, 2, -20}) < 0.001);
    ck_assert(seen(C, CARGO)->parent == SHIP && has_text(C, SHIP, 0, "for all") &&
              has_text(C, SHIP, 1, "for the team") && !has_field(C, SHIP, 31));
}

static void set_policy(void) {
    MUST(ambit_worker_set_avatar(W->api, NULL, PLAYER, SHIP));
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, (uint64_t[]){TEAM, GUILD}, 2));
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, &(uint64_t){FAR_PINNED}, 1));
    MUST(ambit_worker_set_foci(W->api, NULL, PLAYER,
                               (ambit_focus_t[]){follow(SHIP, 20), disc(-3, 4, 5), box(-1, -2, 3, 4)}, 3));
}

static void player_has_an_avatar_and_a_pin(void) {
    ck_assert(latest_heard(AMBIT_CLIENT_SEAT)->entity == SHIP && has_text(C, SHIP, 31, "for the owner"));
    ck_assert(sees_at(C, FAR_PINNED, -7e7, 0));
}

static void speak(void) {
    MUST(ambit_client_send_input(C->api, 0, "up", 2));
    MUST(ambit_client_send_message(C->api, 0, "chat", 4));
    MUST(ambit_client_send_message(C->api, CARGO, "lift", 4));
    MUST(ambit_client_send_message(C->api, CARGO, "open", 4));
}

static void first_has_heard(void) {
    const worker_news_t *input = latest(W, AMBIT_WORKER_INPUT), *message = latest(W, AMBIT_WORKER_MESSAGE);
    ck_assert(input->player == PLAYER && input->entity == SHIP && input->input == 1 && input->time_ns == -7 &&
              holds_text(input->data, input->data_size, "up"));
    ck_assert(message->entity == CARGO && holds_text(message->data, message->data_size, "open"));
}

static void emit(ambit_target_t target, uint64_t id, uint64_t group) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = target;
    emission.id = id;
    emission.group = group;
    emission.center = at(30, -20);
    emission.radius_m = 25;
    emission.reliable = target != AMBIT_TO_WORLD;
    emission.kind = 100 + target;
    emission.data = "bang";
    emission.data_size = 4;
    MUST(ambit_worker_emit(W->api, &emission));
}

static void move_and_emit(void) {
    move(W, SHIP, 11, -21);
    emit(AMBIT_TO_WORLD, 0, TEAM);
    emit(AMBIT_TO_WORLD, 0, FOES);
    emit(AMBIT_TO_PLAYER, PLAYER, 0);
    emit(AMBIT_TO_VIEWERS, CARGO, 0);
    emit(AMBIT_TO_DISC, 0, 0);
}

static void player_hears_four_events(void) {
    ck_assert(sees_at(C, SHIP, 11, -21) && latest_heard(AMBIT_CLIENT_CONTROL)->number == 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 4);
}

static void change_and_remove(void) {
    MUST(ambit_worker_teleport(W->api, &(uint64_t){SHIP}, &(ambit_pose_t){.position = at(15, -25)}, 1));
    MUST(ambit_worker_remove_field(W->api, SHIP, 0));
    MUST(ambit_worker_set_range(W->api, BEACON, 0));
    destroy(W, FAR_PINNED);
}

static void player_sees_two_leave(void) {
    ck_assert(sees_at(C, SHIP, 15, -25) && !has_field(C, SHIP, 0) && has_field(C, SHIP, 1));
    ck_assert_int_eq(seen(C, BEACON)->cause, AMBIT_LEAVE_OUT_OF_RANGE);
    ck_assert_int_eq(seen(C, FAR_PINNED)->cause, AMBIT_LEAVE_DESTROYED);
}

// Subscriptions

static void look_while_a_delta_is_lost(void) {
    loses_a_delta = true;
    LOOK(C, follow(0, 50), disc(-300, 0, 1));
}

static void look_at_the_beacon(void) {
    LOOK(C, follow(0, 50), disc(-900, 0, 1));
}

static void first_has_resynced(void) {
    ck_assert(worker_status(W).resyncs_total + worker_status(second).resyncs_total == 1);
}

static void player_sees_the_beacon(void) {
    ck_assert(is_complete(C) && sees(C, BEACON));
}

static void ask_for_a_token(void) {
    MUST(ambit_worker_request_token(W->api, NULL));
}

static void first_has_a_token(void) {
    ck_assert_uint_eq(latest(W, AMBIT_WORKER_TOKEN)->data_size, AMBIT_TOKEN_BYTES);
}

// Between workers

static void give_the_ship(void) {
    MUST(ambit_worker_hand_over(W->api, SHIP, "second", "logbook", 7));
}

static void second_has_the_ship_and_the_player(void) {
    const worker_news_t *arrival = latest(second, AMBIT_WORKER_ENTITY_ARRIVED);
    ck_assert(arrival->entity == SHIP && arrival->family_count == 2 && !strcmp(arrival->peer, "first") &&
              holds_text(arrival->data, arrival->data_size, "logbook"));
    ck_assert(worker_status(second).players == 1 && !worker_status(W).handovers_pending);
    ck_assert_int_eq(ambit_worker_get_field(second->api, SHIP, 31, NULL), strlen("for the owner"));
    ck_assert_uint_eq(latest(second, AMBIT_WORKER_INPUT)->input, 2);
    ck_assert_uint_eq(count_news(second, AMBIT_WORKER_MESSAGE), 3);
}

static void sail_on(void) {
    move(second, SHIP, 16, -26);
}

static void player_saw_no_break(void) {
    ck_assert(sees_at(C, SHIP, 16, -26));
    ASSERT_STAYS(C, CARGO, 1, 0);
}

static void rewind_the_ship(void) {
    ambit_rewind_t rewind = ambit_rewind_defaults();
    rewind.ids = &(uint64_t){SHIP};
    rewind.count = 1;
    MUST(ambit_worker_rewind(first->api, &(ambit_worker_event_t){AMBIT_WORKER_INPUT, .time_ns = INT64_MAX},
                             &rewind));
}

static void first_has_the_answer(void) {
    const worker_news_t *answer = latest(first, AMBIT_WORKER_REWOUND);
    ck_assert(!answer->error && answer->rewound_count == 1);
}

static void spawn_a_rival_beacon(void) {
    spawn(second, BEACON, -900.5, 0);
}

static void first_has_lost_the_beacon(void) {
    const worker_news_t *loss = latest(W, AMBIT_WORKER_ENTITY_DEPARTED);
    ck_assert(loss->entity == BEACON && loss->error == AMBIT_EREPLACED && !strcmp(loss->peer, "second"));
}

static void player_sees_the_rival(void) {
    ck_assert(sees_at(C, BEACON, -900.5, 0));
}

static void give_the_beacon_to_a_frozen_worker(void) {
    W->paused = true;
    MUST(ambit_worker_hand_over(second->api, BEACON, "first", NULL, 0));
}

// The event is committed before the worker has linked, so the gateway must ask for it.
static void restart_first(void) {
    restart_worker(W);
    spawn(W, SPARK, 17, -26);
    emit_from(W, SPARK, SPARK);
    destroy(W, SPARK);
}

static void player_hears_the_spark(void) {
    ck_assert_uint_eq(latest_heard(AMBIT_CLIENT_EVENT)->entity, SPARK);
    ASSERT_STAYS(C, SPARK, 1, 1);
}

static void second_has_the_beacon_back(void) {
    const worker_news_t *arrival = latest(second, AMBIT_WORKER_ENTITY_ARRIVED);
    ck_assert(arrival->entity == BEACON && arrival->error < 0);
}

// Another world, and endings

static void move_the_player(void) {
    MUST(ambit_worker_spawn(second->api, "small/1", &(uint64_t){BIRD}, NULL, &(ambit_pose_t){0}, 1));
    MUST(ambit_worker_move_player(second->api, NULL, PLAYER, "small/1", at(3, 4), "bag", 3));
}

static void player_has_moved(void) {
    const worker_news_t *joined = latest(second, AMBIT_WORKER_PLAYER_JOINED);
    ck_assert(joined->moved && !strcmp(joined->world, "small/1") && joined->claims->start.x == 3 &&
              holds_text(joined->data, joined->data_size, "bag"));
    ck_assert(!latest(second, AMBIT_WORKER_MOVE_RESULT)->error &&
              latest(second, AMBIT_WORKER_PLAYER_LEFT)->moved);
}

static void fly(void) {
    MUST(ambit_worker_move(second->api, &(uint64_t){BIRD}, &(ambit_pose_t){{1, 0, 2}, {1, -0.5f, 1.75f}}, 1));
}

static void player_sees_the_bird(void) {
    const float *look = seen(C, BIRD)->pose.rotation;
    ck_assert(sees_at(C, BIRD, 1, 2) && !sees(C, SHIP));
    ck_assert(fabs(look[0] - 1.0) + fabs(look[1] + 0.5) + fabs(look[2] - 1.75) < 0.003);
}

static void spawn_a_flock(void) {
    for (uint64_t id = FIRST_OF_FLOCK; id < FIRST_OF_FLOCK + MAX_ENTITIES; id++)
        spawn_in(second, "small/1", id, 0, 0);
}

static void second_is_told_of_the_limit(void) {
    ck_assert_int_eq(latest(second, AMBIT_WORKER_REJECTED)->error, AMBIT_ELIMIT);
}

static void make_room(void) {
    destroy(second, BIRD);
}

static void player_sees_the_whole_flock(void) {
    ck_assert_uint_eq(C->journal.present, MAX_ENTITIES);
    ck_assert(!sees(C, BIRD));
}

static void kick(void) {
    MUST(ambit_worker_kick(second->api, "small/1", PLAYER, "idle"));
}

static void player_is_kicked(void) {
    const ambit_client_event_t *closed = latest_heard(AMBIT_CLIENT_CLOSED);
    ck_assert(closed->error == AMBIT_EKICKED && strstr(closed->text, "idle"));
}

static void start_odd(void) {
    W = add_named_worker("odd");
}

static void odd_is_refused(void) {
    ck_assert(worker_status(W).error == AMBIT_EGRID && worker_status(W).permanent && is_linked(second));
    kill_worker(W);
}

static void gateway_counts_a_mismatch(void) {
    ck_assert(gateway_counters(G->core)->grid_mismatches && gateway_report(G->core).workers == 2);
}

static void start_wary(void) {
    W = add_named_worker("wary");
}

static void spoil_terms(void) {
    spoils_terms = true;
}

static void wary_has_refused(void) {
    ck_assert_int_eq(worker_status(W).error, AMBIT_EPROFILE);
    kill_worker(W);
}

static void gateway_counts_the_refusal(void) {
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_worker_profile], 1);
}

// A Leave that must follow its seat

static void log_in_again(void) {
    spoils_terms = false;
    C = add_client(free_claims(PLAYER));
}

static void look_for_the_player(void) {
    ck_assert(gateway_locate(G->core, PLAYER).is_pending);
}

static void give_a_new_avatar(void) {
    spawn(first, WALKER, 0, 0);
    MUST(ambit_worker_set_avatar(first->api, NULL, PLAYER, WALKER));
    MUST(ambit_worker_hand_over(first->api, WALKER, "second", NULL, 0));
}

static void state_rules(void) {
    const ambit_kind_rules_t rules = {sizeof rules, 900, 2.5F, 40, 2, .tiers = {{50, 2}, {100.5, 6}}};
    const uint16_t kinds[] = {700, 701, 900};
    MUST(ambit_worker_set_kind_rules(first->api, NULL, kinds, 3, &rules));
    MUST(ambit_worker_spawn_wide(first->api, NULL, &(uint64_t){GLIDER}, kinds,
                                 &(ambit_pose_t){.position = at(-800, 0)}, 1));
    const ambit_narrow_focus_t foci[] = {{.focus = disc(0, 0, 10)},
                                         {disc(0, 0, 30), 0.125, {1, 0, -2}, kinds, 3, 4}};
    MUST(ambit_worker_set_narrow_foci(first->api, NULL, PLAYER, foci, 2));
    MUST(ambit_worker_set_max_cone(first->api, NULL, PLAYER, 600, 0.25));
}

static void player_sees_the_glider(void) {
    ck_assert(sees_at(C, GLIDER, -800, 0));
}

static void give_occluders(void) {
    const ambit_kind_rules_t rules = {sizeof rules, .needs_sight = true, 8, 0.5F, 2, 0.25F, 6, 4, 1.5F,
                                      0.75F};
    MUST(ambit_worker_set_kind_rules(first->api, NULL, &(uint16_t){702}, 1, &rules));
    const ambit_vec3f_t corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    ambit_occluder_t occluder = {sizeof occluder,
                                 .position = {3, 2, 1},
                                 .rotation = {0, 0, 0, 1},
                                 .passable = true,
                                 .half_size = {1, 2, 3},
                                 .vertices = corners,
                                 .indices = (const uint32_t[]){0, 1, 2},
                                 .vertex_count = 3,
                                 .triangle_count = 1,
                                 .heights = (const float[]){1, 2, 3, 4},
                                 .columns = 2,
                                 .rows = 2,
                                 .spacing_m = 2};
    for (occluder.shape = AMBIT_OCCLUDER_BOX; occluder.shape <= AMBIT_OCCLUDER_HEIGHTS; occluder.shape++)
        MUST(ambit_worker_set_occluder(first->api, NULL, occluder.shape, &occluder));
    MUST(ambit_worker_set_team(first->api, GLIDER, GUILD, true));
}

static void change_occluders(void) {
    MUST(ambit_worker_open_occluder(first->api, NULL, 1, true));
    MUST(ambit_worker_remove_occluder(first->api, NULL, 2));
}

static void quit(void) {
    quit_client(C);
}

static void second_has_heard_the_goodbye(void) {
    const worker_news_t *left = latest(second, AMBIT_WORKER_PLAYER_LEFT);
    ck_assert(left->entity == WALKER && !left->error && !left->moved);
}

// Counts

static void log_in_to_count(void) {
    ambit_claims_t claims = claims_in_group(PLAYER + 1, TEAM);
    claims.counts = true;
    C = add_client(claims);
    LOOK(C, box(99000, 99000, 102000, 102000));
}

static void spawn_a_convoy(void) {
    for (uint64_t id = FIRST_OF_CONVOY; id < FIRST_OF_CONVOY + 3; id++)
        spawn(second, id, 100000, 100000);
    restrict_to(second, FIRST_OF_CONVOY, TEAM);
    restrict_to(second, FIRST_OF_CONVOY + 1, FOES);
}

static void player_counts_what_it_may(void) {
    ambit_count_t count;
    ck_assert(ambit_client_counts(C->api, &count, 1) == 1 && count.count == 2 && !sees(C, FIRST_OF_CONVOY));
}

const beat_t BEATS[] = {
    {"a worker links", .workers_do = start_first},
    {"another links, also for instances", start_second, NULL, workers_know_each_other, gateway_has_both, 0},
    {"entities are made", .workers_do = populate},
    {"a player logs in", NULL, log_in, first_has_the_player, player_sees_what_it_may, 0},
    {"its policy changes", set_policy, .players_check = player_has_an_avatar_and_a_pin},
    {"it sends input and a message", NULL, speak, .workers_check = first_has_heard},
    {"a pose and events", move_and_emit, .players_check = player_hears_four_events},
    {"a teleport and removals", change_and_remove, .players_check = player_sees_two_leave},
    {"a delta is lost", .players_do = look_while_a_delta_is_lost},
    {"the next one shows the gap", NULL, look_at_the_beacon, first_has_resynced, player_sees_the_beacon, 0},
    {"a worker asks for a token", ask_for_a_token, .workers_check = first_has_a_token},
    {"the avatar is handed over as input comes", give_the_ship, speak, second_has_the_ship_and_the_player,
     NULL, 0},
    {"its taker publishes it", sail_on, .players_check = player_saw_no_break},
    {"its giver asks where it was drawn", rewind_the_ship, .workers_check = first_has_the_answer},
    {"two workers publish one id", spawn_a_rival_beacon, NULL, first_has_lost_the_beacon,
     player_sees_the_rival, 0},
    {"a taker does not answer", .workers_do = give_the_beacon_to_a_frozen_worker},
    {"it restarts, the giver claims, and an event is replayed", restart_first, NULL,
     second_has_the_beacon_back, player_hears_the_spark, 0},
    {"the player moves to an instance", .workers_do = move_the_player},
    {"a pose in a compact world", fly, NULL, player_has_moved, player_sees_the_bird, 0},
    {"the gateway is full", spawn_a_flock, NULL, second_is_told_of_the_limit, NULL, 4},
    {"it has room again", make_room, NULL, NULL, player_sees_the_whole_flock, 1.5},
    {"the player is kicked", kick, .players_check = player_is_kicked},
    {"a worker has another grid", start_odd, NULL, odd_is_refused, gateway_counts_a_mismatch, 0},
    {"a gateway's terms are wrong", start_wary, spoil_terms, wary_has_refused, gateway_counts_the_refusal, 0},
    {"the player logs in again", .players_do = log_in_again},
    {"the gateway asks where it is", .players_do = look_for_the_player},
    {"a worker states rules by kind, and narrows foci", .workers_do = state_rules},
    {"it answers for their layer", .players_check = player_sees_the_glider},
    {"it gives occluders and a lookout", .workers_do = give_occluders},
    {"it opens one and removes another", .workers_do = change_occluders},
    {"it quits as its avatar is handed over", give_a_new_avatar, quit,
     .workers_check = second_has_heard_the_goodbye},
    {"a player asks for counts", .players_do = log_in_to_count},
    {"a worker counts", spawn_a_convoy, .players_check = player_counts_what_it_may, .duration_s = 1},
};

const size_t BEAT_COUNT = sizeof BEATS / sizeof *BEATS;
