// A gateway looks at few entities in a tick. Its views must still be, on every tick, those of a model that
// looks at them all.
#include "gateway/core/state.h"
#include "gateway/core/world/commit.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <xxhash.h>

enum {
    KINDS = 3,
    ENTITIES = 400,
    RIDERS = 40,
    CLIENTS = 3,
    TICKS = 300,
    WIDTH_M = 500,
    GROUP = 5,
    TICK_NS = 50000000
};

enum { UNCAPPED_VARIANTS = 32 };

// Ids up to RIDERS may ride the one RIDERS higher. The rest may be destroyed, or owned by the first client.
typedef struct walker {
    ambit_vec3_t at, velocity; // a tick
    uint64_t birth, parent, owner;
    float range_m;
    bool alive, hidden, global;
} walker_t;

typedef struct hold {
    bool ranged, was_ranged;
    int beyond_ticks;
    uint64_t birth;
} hold_t;

typedef struct watcher {
    foci_request_t request;
    ambit_vec3_t velocity;
    hold_t holds[ENTITIES + 1];
} watcher_t;

// One of two gateways, of which the second uses only portable code.
typedef struct twin {
    gateway_t *gateway;

    commit_t commit;
    client_t *clients[CLIENTS];
    uint64_t digest; // of all its payloads
} twin_t;

static uint64_t seed;
static int64_t now_ns;
static world_settings_t world;
static walker_t movers[ENTITIES + 1];
static watcher_t watchers[CLIENTS];
static twin_t twins[2];
static uint32_t kind_caps[KINDS]; // an entity's kind is its id modulo KINDS
static size_t changes;            // of the model's views

static bool one_in(uint32_t count) {
    return !seeded_below(&seed, count);
}

static ambit_vec3_t about(double most_m) {
    double x = seeded_between(&seed, -most_m, most_m), z = seeded_between(&seed, -most_m, most_m);
    return (ambit_vec3_t){x, seeded_between(&seed, -most_m, most_m) / 16, z};
}

static void advance(ambit_vec3_t *at, ambit_vec3_t *velocity, double share) {
    velocity->x = fabs(at->x) > WIDTH_M / 2.0 ? copysign(velocity->x, -at->x) : velocity->x;
    velocity->y = fabs(at->y) > WIDTH_M / 16.0 ? copysign(velocity->y, -at->y) : velocity->y;
    velocity->z = fabs(at->z) > WIDTH_M / 2.0 ? copysign(velocity->z, -at->z) : velocity->z;
    *at = amb_vec3_add(*at, amb_vec3_scale(*velocity, share));
}

// The gateways

static void digest_payload(void *connection, unsigned thread, const uint8_t *payload, size_t size) {
    twin_t *twin = connection;
    twin->digest = XXH3_64bits_withSeed(payload, size, twin->digest + thread);
}

static void fail_on_rejection(const host_t *host, const rejection_t *rejection) {
    (void)host;
    ck_abort_msg("%s", rejection->text);
}

static void state_kind_caps(const commit_t *commit) {
    shared_kinds_t *kinds = calloc(1, sizeof *kinds);
    for (uint16_t kind = 0; kind < (uint16_t)KINDS; kind++) {
        ambit_kind_rules_t rules = {.size = sizeof rules, .max_visible = kind_caps[kind]};
        char reason[200];
        ck_assert_int_eq(amb_kind_table_set(&kinds->table, &kind, 1, &rules, reason, sizeof reason), 0);
    }
    shared_kinds_replace(&commit->host->kinds, kinds);
    commit->instance->kinds_are_unsettled = true;
}

static void open_twin(twin_t *twin, bool portable) {
    static const transport_t transport = {.name = "test", .send = digest_payload};
    gateway_options_t options = gateway_defaults();
    options.worlds = &world, options.world_count = 1;
    options.portable_kernel = portable;
    options.validate = true;
    *twin = (twin_t){0};
    ck_assert_int_eq(gateway_open(&options, &twin->gateway), 0);
    gateway_t *gateway = twin->gateway;
    twin->commit = (commit_t){.entity_room = (ptrdiff_t)10 * ENTITIES,

                              .reject = fail_on_rejection};
    worker_t *worker = gateway_worker_open(gateway, NULL, "w", now_ns);
    worker->proven = worker->declared = true;
    ck_assert(amb_array_push(&worker->declarations,
                             (declaration_t){.world = "default", .hash = directory_hash("default")}));
    ck_assert_int_eq(population_open(&gateway->workers, gateway->directory.worlds.items[0], "default", 0,
                                     now_ns, &twin->commit.instance),
                     0);
    twin->commit.host = twin->commit.instance->hosts.items[0];
    state_kind_caps(&twin->commit);
    for (size_t i = 0; i < CLIENTS; i++) {
        ambit_claims_t claims = ambit_claims_defaults();
        claims.player = i + 1, claims.free_focus = true, claims.max_radius_m = 200;
        twin->clients[i] = gateway_client_open(
            gateway, &(admission_t){.claims = &claims, .transport = &transport, .connection = twin}, now_ns);
        twin->clients[i]->seat.session = i + 1;
        ck_assert(amb_map_put_pointer(&gateway->sessions.by_session, i + 1, twin->clients[i]));
        ck_assert(client_enter_instance(twin->clients[i], twin->commit.instance, now_ns));
    }
}

static void state_entity(uint64_t id) {
    const walker_t *mover = &movers[id];
    entity_update_t entity = {.id = id,
                              .kind = (uint16_t)(id % KINDS),
                              .epoch = mover->birth,
                              .birth = mover->birth,
                              .pose.position = mover->at,
                              .parent = mover->parent,
                              .owner = mover->owner,
                              .range_m = mover->range_m,
                              .global = mover->global,
                              .only_groups = (uint64_t[]){GROUP},
                              .only_count = mover->hidden};
    for (twin_t *twin = twins; twin < twins + 2; twin++) {
        if (mover->alive)
            commit_entity(&twin->commit, &entity);
        else
            commit_removal(&twin->commit, id, mover->birth, REMOVAL_DESTROYED);
        commit_finish(&twin->commit);
    }
}

static void commit_moves(double share) {
    static uint64_t ids[ENTITIES];
    static ambit_vec3_t positions[ENTITIES];
    static float yaws[ENTITIES];
    size_t count = 0;
    for (uint64_t id = 1; id <= ENTITIES; id++) {
        advance(&movers[id].at, &movers[id].velocity, share);
        ids[count] = id, positions[count] = movers[id].at;
        count += movers[id].alive;
    }
    pose_columns_t poses = {.rows = count, .ids = ids, .large = &positions->x, .rotations = yaws};
    for (twin_t *twin = twins; twin < twins + 2; twin++)
        commit_poses(&twin->commit, &poses);
}

static void acknowledge(gateway_t *gateway, client_t *client) {
    const channel_t *channel = &client->channel;
    uint8_t bytes[64];
    amb_writer_t payload = amb_writer(bytes, sizeof bytes);
    amb_write_ack_section(
        &payload, &(amb_ack_t){.newest = (uint16_t)(channel->acks.next_sequence - 1), .mask = UINT32_MAX});
    amb_stream_write_ack(&(amb_stream_receiver_t){.ack_due = true, .next = channel->out.next}, &payload);
    gateway_client_receive(gateway, client, bytes, amb_writer_size(&payload), false, now_ns);
}

static void run_tick(twin_t *twin, bool acknowledges) {
    for (size_t i = 0; i < CLIENTS; i++) {
        ck_assert(viewer_request_foci(&twin->clients[i]->viewer, &watchers[i].request));
    }
    twin->commit.instance->due_ns = twin->commit.host->ticked_ns = now_ns;
    ticker_run(&twin->gateway->ticker, now_ns);
    for (size_t i = 0; acknowledges && i < CLIENTS; i++)
        acknowledge(twin->gateway, twin->clients[i]);
}

// The story

static void upset_a_mover(double speed_m) {
    uint64_t id = 1 + seeded_below(&seed, one_in(4) ? RIDERS : ENTITIES);
    walker_t *mover = &movers[id];
    bool is_single = id > 2 * (uint64_t)RIDERS;
    if (!mover->alive || (is_single && one_in(6))) {
        mover->alive = !mover->alive;
        mover->birth += mover->alive;
    } else if (id <= RIDERS && one_in(2)) {
        mover->parent = mover->parent ? 0 : id + RIDERS;
    } else if (is_single && one_in(4)) {
        mover->owner = !mover->owner;
    } else if (one_in(3)) {
        mover->hidden = !mover->hidden;
    } else if (one_in(4)) {
        mover->range_m = mover->range_m > 0 ? 0 : (float)(20 + seeded_below(&seed, 200));
    } else if (one_in(2)) {
        mover->at = about(WIDTH_M / 2.0);
    } else {
        mover->velocity = about(20 * speed_m);
    }
    state_entity(id);
}

static amb_focus_t any_focus(void) {
    ambit_vec3_t center = about(WIDTH_M / 2.0), half = {70, 10, 40};
    if (one_in(3))
        return (amb_focus_t){.kind = AMBIT_FOCUS_BOX,
                             .box = {amb_vec3_subtract(center, half), amb_vec3_add(center, half)}};
    return (amb_focus_t){
        .kind = AMBIT_FOCUS_DISC, .center = center, .radius_m = 30 + seeded_below(&seed, 100)};
}

static void move_foci(watcher_t *watcher, double speed_m) {
    foci_request_t *request = &watcher->request;
    if (!request->given || one_in(120)) {
        *request = (foci_request_t){.given = true, .count = 2, .foci = {any_focus(), any_focus()}};
        watcher->velocity = about(speed_m * seeded_below(&seed, 4));
    } else if (one_in(60)) {
        request->count = 1 + seeded_below(&seed, 2);
    }
    amb_focus_t *focus = &request->foci[0];
    ambit_vec3_t size = amb_vec3_subtract(focus->box.max, focus->box.min);
    advance(focus->kind == AMBIT_FOCUS_BOX ? &focus->box.min : &focus->center, &watcher->velocity, 1);
    focus->box.max = amb_vec3_add(focus->box.min, size);
    focus->radius_m += focus->kind == AMBIT_FOCUS_DISC && one_in(30) ? about(6).x : 0;
}

// The model

static double excess_m(const foci_request_t *request, const walker_t *mover) {
    double least_m = INFINITY;
    for (const amb_focus_t *focus = request->foci; focus < request->foci + request->count; focus++) {
        ambit_vec3_t at = mover->at, min = focus->box.min, max = focus->box.max;
        ambit_vec3_t nearest = {fmin(fmax(at.x, min.x), max.x), fmin(fmax(at.y, min.y), max.y),
                                fmin(fmax(at.z, min.z), max.z)};
        least_m = fmin(least_m, focus->kind == AMBIT_FOCUS_BOX
                                    ? amb_vec3_distance(at, nearest)
                                    : amb_vec3_distance(at, focus->center) -
                                          (mover->range_m > 0 ? mover->range_m : focus->radius_m));
    }
    return least_m;
}

static void judge(watcher_t *watcher, uint64_t id) {
    const walker_t *mover = &movers[id];
    hold_t *hold = &watcher->holds[id];
    double beyond_m = excess_m(&watcher->request, mover);
    bool was_ranged = hold->ranged && hold->birth == mover->birth;
    hold->beyond_ticks =
        was_ranged && !mover->parent && beyond_m > world.exit_margin_m ? hold->beyond_ticks + 1 : 0;
    bool stays = beyond_m <= world.exit_margin_m + world.subscribe_margin_m &&
                 (hold->beyond_ticks - 1) * (int64_t)TICK_NS < (int64_t)(world.linger_s * 1e9);
    bool ranged = mover->parent ? watcher->holds[mover->parent].ranged : was_ranged ? stays : beyond_m <= 0;
    hold->ranged = ranged && mover->alive && !mover->hidden;
    hold->birth = mover->birth;
    hold->was_ranged = was_ranged;
    changes += hold->ranged != was_ranged;
}

static bool is_owned(size_t number, uint64_t id) {
    return movers[id].owner == number + 1 && movers[id].alive && !movers[id].hidden;
}

// As the manual has it: from the nearest centre or box, 5% less for a root in view, which also wins a tie.
static float rank_of(const watcher_t *watcher, uint64_t id) {
    foci_request_t cores = watcher->request;
    for (size_t i = 0; i < cores.count; i++)
        cores.foci[i].radius_m = 0;
    double distance_m = excess_m(&cores, &(walker_t){.at = movers[id].at});
    return watcher->holds[id].was_ranged ? (float)(0.95 * distance_m) - 1e-30f : (float)distance_m;
}

// The manual leaves the order of equals open, so those that the gateway has chosen go first.
static void apply_caps(size_t number, const entities_t *entities, const handles_t *handles) {
    hold_t *holds = watchers[number].holds;
    amb_ranked_t roots[ENTITIES];
    size_t count = 0, taken = 0, taken_by_kind[KINDS] = {0};
    for (uint64_t id = 1; id <= ENTITIES; id++) {
        taken += is_owned(number, id), taken_by_kind[id % KINDS] += is_owned(number, id);
        if (holds[id].ranged && !movers[id].parent && !is_owned(number, id))
            roots[count++] = (amb_ranked_t){
                rank_of(&watchers[number], id),
                (uint32_t)id + (handles_hold(handles, entities_find(entities, id)) ? 0 : ENTITIES + 1)};
    }
    amb_ranking_sort(roots, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t id = roots[i].index % (ENTITIES + 1), kind = id % KINDS;
        uint64_t rider =
            id > RIDERS && movers[id - RIDERS].parent == id && holds[id - RIDERS].ranged ? id - RIDERS : 0;
        size_t members = rider ? 2 : 1;
        if ((world.max_visible && taken + members > world.max_visible) ||
            (kind_caps[kind] && taken_by_kind[kind] >= kind_caps[kind]))
            holds[id].ranged = holds[rider].ranged = false;
        else
            taken += members, taken_by_kind[kind]++;
    }
}

static void check_view(size_t number, int tick) {
    const entities_t *entities = &twins[0].commit.instance->entities;
    const handles_t *handles = &twins[0].clients[number]->replica.handles;
    uint32_t held = 0;
    for (uint64_t id = ENTITIES; id; id--) // from the last, so that parents come first
        judge(&watchers[number], id);
    apply_caps(number, entities, handles);
    for (uint64_t id = ENTITIES; id; id--) {
        bool wanted = watchers[number].holds[id].ranged || is_owned(number, id);
        if (wanted != handles_hold(handles, entities_find(entities, id)))
            ck_abort_msg("in tick %d, client %zu %s entity %d", tick, number, wanted ? "lacks" : "holds",
                         (int)id);
        held += wanted;
    }
    ck_assert_uint_eq(handles->held, held);
}

static void choose_world(int variant) {
    static const double margins_m[][3] = {{16, 32, 1}, {3, 4, 0.2}, {0, 0, 0}, {16, 32, 0}}; // and the linger
    seed = (uint64_t)variant, now_ns = 1000 * (int64_t)TICK_NS, changes = 0;
    world = world_settings_defaults();
    world.exit_margin_m = margins_m[variant % 4][0], world.subscribe_margin_m = margins_m[variant % 4][1];
    world.linger_s = margins_m[variant % 4][2];
    world.grid.planar = variant % 5, world.resolution_m = variant % 7 ? 0.01 : 0.001;
    bool has_caps = variant >= UNCAPPED_VARIANTS;
    world.max_visible = has_caps && variant % 5 ? 5 + seeded_below(&seed, 40) : 0;
    for (size_t kind = 0; kind < KINDS; kind++)
        kind_caps[kind] = has_caps && one_in(2) ? 1 + seeded_below(&seed, 15) : 0;
}

static void begin_story(double speed_m) {
    open_twin(&twins[0], false);
    open_twin(&twins[1], true);
    memset(watchers, 0, sizeof watchers);
    for (uint64_t id = 1; id <= ENTITIES; id++) {
        movers[id] =
            (walker_t){.at = about(WIDTH_M / 2.0), .velocity = about(speed_m), .birth = 1, .alive = true};
        state_entity(id);
    }
    for (uint64_t id = 1; id <= RIDERS; id += 2) {
        movers[id].parent = id + RIDERS;
        state_entity(id);
    }
}

START_TEST(views_are_those_of_brute_force_on_every_tick_and_portable_code_sends_the_same_bytes) {
    static const double speeds_m[] = {0.25, 0.25, 2, 0}; // a tick
    double speed_m = speeds_m[_i / 4 % 4];
    int commits = _i % 3 ? 1 : 3; // in a tick
    choose_world(_i);
    begin_story(speed_m);
    for (int tick = 0; tick < TICKS; tick++) {
        now_ns += TICK_NS;
        for (int commit = 0; commit < commits; commit++) {
            for (twin_t *twin = twins; twin < twins + 2; twin++)
                twin->commit.now_ns = twin->commit.time_ns = now_ns + commit;
            commit_moves(1.0 / commits);
        }
        if (one_in(_i / 4 % 2 ? 1 : 8))
            upset_a_mover(speed_m);
        for (size_t i = 0; i < CLIENTS; i++)
            move_foci(&watchers[i], speed_m);
        run_tick(&twins[0], tick % 3 == 0);
        run_tick(&twins[1], tick % 3 == 0);
        for (size_t i = 0; i < CLIENTS; i++)
            check_view(i, tick);
        ck_assert_uint_eq(twins[0].digest, twins[1].digest);
    }
    ck_assert_uint_gt(changes, 100);
    gateway_close(twins[0].gateway);
    gateway_close(twins[1].gateway);
}
END_TEST

static void change_a_policy(void) {
    size_t number = seeded_below(&seed, CLIENTS);
    policy_t policy = twins[0].clients[number]->viewer.policy;
    policy.groups[0] = GROUP, policy.group_count = one_in(2);
    policy.pin_count = seeded_below(&seed, 16);
    for (uint32_t i = 0; i < policy.pin_count; i++)
        policy.pins[i] = 1 + seeded_below(&seed, ENTITIES);
    policy.foci[0] = (amb_focus_t){
        .kind = AMBIT_FOCUS_FOLLOW, .entity = 1 + seeded_below(&seed, 4 * RIDERS), .radius_m = 60};
    policy.focus_count = one_in(2);
    for (twin_t *twin = twins; twin < twins + 2; twin++)
        ck_assert(client_set_policy(twin->clients[number], &policy));
}

static void toggle_a_global(void) {
    uint64_t id = 1 + seeded_below(&seed, ENTITIES);
    movers[id].global = !movers[id].global;
    state_entity(id);
}

// The model knows none of these rules, so here the second gateway is made to look at everything.
START_TEST(spared_checks_change_no_byte_under_caps_tiers_budgets_pins_and_silence) {
    double speed_m = _i / 4 % 2 ? 0.25 : 1.5;
    choose_world(_i % 2 ? _i : _i / 2 + UNCAPPED_VARIANTS);
    world.client_budget = _i % 5 == 1 ? 4000 : world.client_budget;
    world.tiers[0] = (rate_tier_t){40, 3}, world.tier_count = _i % 7 == 2;
    begin_story(speed_m);
    for (int tick = 0; tick < TICKS; tick++) {
        now_ns += TICK_NS;
        for (twin_t *twin = twins; twin < twins + 2; twin++)
            twin->commit.now_ns = twin->commit.time_ns = now_ns;
        if (tick % 50 < 44)
            commit_moves(1);
        if (one_in(3))
            upset_a_mover(speed_m);
        if (one_in(_i % 3 ? 20 : 4))
            toggle_a_global();
        if (one_in(20))
            change_a_policy();
        for (size_t i = 0; i < CLIENTS; i++) {
            move_foci(&watchers[i], speed_m);
            twins[1].clients[i]->viewer.foci.shift_m = INFINITY;
        }
        for (twin_t *twin = twins; twin < twins + 2; twin++)
            run_tick(twin, tick % 2 && tick % 130 < 100);
        ck_assert_msg(twins[0].digest == twins[1].digest, "the payloads of tick %d differ", tick);
    }
    ck_assert_uint_gt(twins[0].gateway->counters.leaves_sent, 50);
    gateway_close(twins[0].gateway);
    gateway_close(twins[1].gateway);
}
END_TEST

START_TEST(a_client_that_was_sent_nothing_can_be_prefetched) {
    choose_world(0);
    open_twin(&twins[0], false);
    gateway_client_prefetch(twins[0].clients[0], false);
    gateway_client_prefetch(twins[0].clients[0], true);
    gateway_close(twins[0].gateway);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_client_that_was_sent_nothing_can_be_prefetched);
    tcase_add_loop_test(tests, spared_checks_change_no_byte_under_caps_tiers_budgets_pins_and_silence, 0, 24);
    tcase_add_loop_test(
        tests, views_are_those_of_brute_force_on_every_tick_and_portable_code_sends_the_same_bytes, 0, 64);
}
