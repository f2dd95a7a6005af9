#include "tests/sim/story.h"

#include "grid/vec3.h"

static const double TOLERANCE_M = 0.002;

sim_gateway_t *G;
sim_worker_t *W;
sim_client_t *C;

static void begin(void) {
    const char *seed = getenv("AMBIT_SEED");
    fleet_begin(seed ? strtoull(seed, NULL, 10) : 1);
}

void use_fleet(TCase *tests) {
    tcase_add_checked_fixture(tests, begin, fleet_end);
}

void stage_servers(void) {
    G = add_gateway();
    W = add_worker("first");
    RUN_UNTIL(is_linked(W));
}

void stage(void) {
    stage_servers();
    C = add_client(free_claims(PLAYER));
    LOOK(C, disc(0, 0, fleet.worlds[0].radius_m));
    RUN_UNTIL(is_complete(C));
}

void stage_with_avatar(void) {
    stage_servers();
    W->makes_avatars = true;
    C = join(free_claims(PLAYER));
    RUN_UNTIL(sees(C, AVATAR));
}

sim_gateway_t *stage_two_gateways(void) {
    stage_servers();
    sim_gateway_t *other = add_gateway();
    W->makes_avatars = true;
    RUN_UNTIL(is_linked(W));
    C = join(free_claims(PLAYER));
    ck_assert_ptr_eq(gateway_of(C), G);
    return other;
}

sim_client_t *join(ambit_claims_t claims) {
    sim_client_t *client = add_client(claims);
    RUN_UNTIL(is_complete(client));
    return client;
}

ambit_claims_t claims_in_group(uint64_t player, uint64_t group) {
    ambit_claims_t claims = free_claims(player);
    claims.groups[claims.group_count++] = group;
    return claims;
}

ambit_claims_t claims_in_world(uint64_t player, const char *world) {
    ambit_claims_t claims = free_claims(player);
    snprintf(claims.world, sizeof claims.world, "%s", world);
    return claims;
}

ambit_vec3_t at(double x, double z) {
    return (ambit_vec3_t){x, 0, z};
}

static ambit_pose_t pose_at(double x, double z) {
    return (ambit_pose_t){.position = at(x, z)};
}

void spawn_in(sim_worker_t *worker, const char *world, uint64_t id, double x, double z) {
    ambit_pose_t pose = pose_at(x, z);
    MUST(ambit_worker_spawn(worker->api, world, &id, NULL, &pose, 1));
}

void spawn(sim_worker_t *worker, uint64_t id, double x, double z) {
    spawn_in(worker, NULL, id, x, z);
}

void spawn_child(sim_worker_t *worker, uint64_t id, uint64_t parent, double x, double z) {
    ambit_pose_t local = pose_at(x, z);
    spawn(worker, id, 0, 0);
    MUST(ambit_worker_set_parent(worker->api, id, parent, &local));
}

void spawn_ring(sim_worker_t *worker, uint64_t first, size_t count, double near_m, double far_m) {
    for (uint64_t id = first; id < first + count; id++) {
        double distance_m = random_between(near_m, far_m), angle = random_between(0, 2 * M_PI);
        spawn(worker, id, distance_m * cos(angle), distance_m * sin(angle));
    }
}

void move(sim_worker_t *worker, uint64_t id, double x, double z) {
    ambit_pose_t pose = pose_at(x, z);
    MUST(ambit_worker_move(worker->api, &id, &pose, 1));
}

ambit_pose_t worker_pose(const sim_worker_t *worker, uint64_t id) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    MUST(ambit_worker_get_entity(worker->api, id, &entity));
    return entity.pose;
}

void jiggle(sim_worker_t *worker, uint64_t first, size_t count) {
    for (uint64_t id = first; id < first + count; id++) {
        ambit_vec3_t was = worker_pose(worker, id).position;
        move(worker, id, round(was.x * 10) / 10 + random_between(-0.049, 0.049),
             round(was.z * 10) / 10 + random_between(-0.049, 0.049));
    }
}

void destroy(sim_worker_t *worker, uint64_t id) {
    MUST(ambit_worker_destroy(worker->api, &id, 1));
}

void restrict_to(sim_worker_t *worker, uint64_t id, uint64_t group) {
    MUST(ambit_worker_set_only_groups(worker->api, id, &group, 1));
}

void hide_from(sim_worker_t *worker, uint64_t id, uint64_t player) {
    uint64_t group = ambit_worker_own_group(player);
    MUST(ambit_worker_set_hidden_groups(worker->api, id, &group, 1));
}

void set_text(sim_worker_t *worker, uint64_t id, uint32_t index, const char *text) {
    MUST(ambit_worker_set_field(worker->api, id, index, AMBIT_AUDIENCE_EVERYONE, 0, text, strlen(text)));
}

void emit_from(sim_worker_t *worker, uint64_t id, uint32_t kind) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_VIEWERS;
    emission.id = id;
    emission.kind = kind;
    MUST(ambit_worker_emit(worker->api, &emission));
}

ambit_focus_t disc(double x, double z, double radius_m) {
    return (ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .center = at(x, z), .radius_m = radius_m};
}

ambit_focus_t follow(uint64_t id, double radius_m) {
    return (ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = id, .radius_m = radius_m};
}

ambit_focus_t box(double min_x, double min_z, double max_x, double max_z) {
    return (ambit_focus_t){.kind = AMBIT_FOCUS_BOX, .box = {{min_x, -10, min_z}, {max_x, 10, max_z}}};
}

const sighting_t *seen(const sim_client_t *client, uint64_t id) {
    return journal_find(&client->journal, id);
}

bool sees(const sim_client_t *client, uint64_t id) {
    return seen(client, id)->present;
}

bool sees_at(const sim_client_t *client, uint64_t id, double x, double z) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    return !ambit_client_get_entity(client->api, id, &entity) &&
           amb_vec3_distance(entity.absolute.position, at(x, z)) <= TOLERANCE_M;
}

bool sees_all_in_place(const sim_client_t *client, const sim_worker_t *worker, uint64_t first, size_t count) {
    for (uint64_t id = first; id < first + count; id++)
        if (!sees(client, id) || amb_vec3_distance(seen(client, id)->pose.position,
                                                   worker_pose(worker, id).position) > TOLERANCE_M)
            return false;
    return true;
}

bool has_text(const sim_client_t *client, uint64_t id, uint32_t index, const char *text) {
    const uint8_t *value;
    int size = ambit_client_get_field(client->api, id, index, &value);
    return size == (int)strlen(text) && !memcmp(value, text, (size_t)size);
}

bool has_field(const sim_client_t *client, uint64_t id, uint32_t index) {
    const uint8_t *value;
    return ambit_client_get_field(client->api, id, index, &value) >= 0;
}

bool is_complete(const sim_client_t *client) {
    return ambit_client_view_is_complete(client->api);
}

size_t count_heard(const sim_client_t *client, ambit_client_event_type_t type) {
    size_t count = 0;
    for (size_t i = 0; i < client->journal.news.count; i++)
        count += client->journal.news.items[i].event.type == type;
    return count;
}

const client_news_t *nth_heard(const sim_client_t *client, ambit_client_event_type_t type, size_t n) {
    for (size_t i = 0, passed = 0; i < client->journal.news.count; i++)
        if (client->journal.news.items[i].event.type == type && passed++ == n)
            return &client->journal.news.items[i];
    fail_test(__FILE__, __LINE__, "player %" PRIu64 " has had no event number %zu of type %d",
              client->claims.player, n, type);
}

uint64_t bytes_sent_during(const sim_client_t *client, double duration_s) {
    uint64_t before = client->down.bytes;
    run_for(duration_s);
    return client->down.bytes - before;
}

static const char *forbidden;

static void search_payload(sim_client_t *client, const uint8_t *payload, size_t size) {
    REQUIRE(!memmem(payload, size, forbidden, strlen(forbidden)), "\"%s\" was sent to player %" PRIu64,
            forbidden, client->claims.player);
}

void forbid_on_the_wire(sim_client_t *client, const char *text) {
    forbidden = text;
    client->on_payload = search_payload;
}

void assert_costs_nothing(sim_client_t *client) {
    enum { SECONDS = 5, BYSTANDER = 999999, ONE_KEEP_ALIVE_BYTES = 50 };
    sim_client_t *bystander = add_client(free_claims(BYSTANDER));
    LOOK(bystander, disc(-50000, -50000, 1));
    run_for(3);
    uint64_t updates = client_stats(client).updates_total;
    int dearer_seconds = 0;
    for (int second = 0; second < SECONDS; second++) {
        uint64_t before = bystander->down.bytes, bytes = bytes_sent_during(client, 1);
        dearer_seconds += bytes > bystander->down.bytes - before + ONE_KEEP_ALIVE_BYTES;
    }
    REQUIRE(client_stats(client).updates_total == updates, "poses are still sent");
    // One second may hold a fresh resume token.
    REQUIRE(dearer_seconds <= 1, "a resting view costs more than an empty one");
    quit_client(bystander);
}
