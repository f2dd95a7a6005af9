#include "tests/worker/rig.h"

#include "worker_api/calls/testing.h"

#include <math.h>

static int64_t read_clock(void *context) {
    return ((rig_t *)context)->now_ns;
}

static void fill_random(void *context, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)amb_mix64(++((rig_t *)context)->random);
}

static int look_up(void *context, const char *host, uint16_t port, amb_address_t *addresses,
                   size_t capacity) {
    const rig_t *rig = context;
    ck_assert(strcmp(host, "fleet") == 0 && capacity >= GATEWAYS);
    for (int i = 0; i < rig->listed; i++)
        addresses[i] = (amb_address_t){{10, 0, 0, (uint8_t)(i + 1)}, port, AMB_IPV4};
    return rig->listed ? rig->listed : AMBIT_EADDRESS;
}

static int open_connection(void *context, const amb_address_t *address) {
    gateway_t *gateway = &((rig_t *)context)->gateways[address->ip[3] - 1];
    gateway->dials++;
    if (gateway->down)
        return AMBIT_ESYSTEM;
    accept_worker(gateway);
    return address->ip[3] - 1;
}

// A few bytes at a time, so that every frame arrives in pieces.
static ptrdiff_t read_connection(void *context, int connection, void *bytes, size_t capacity) {
    gateway_t *gateway = &((rig_t *)context)->gateways[connection];
    const uint8_t *ready;
    size_t size = amb_output_next(&gateway->to_worker, &ready);
    size = size < 7 ? size : 7;
    if (!gateway->connected || size > capacity)
        return AMBIT_ESYSTEM;
    memcpy(bytes, ready, size);
    amb_output_wrote(&gateway->to_worker, size);
    return (ptrdiff_t)size;
}

static ptrdiff_t write_connection(void *context, int connection, const void *bytes, size_t size) {
    gateway_t *gateway = &((rig_t *)context)->gateways[connection];
    if (!gateway->connected || gateway->stalled)
        return gateway->connected ? 0 : AMBIT_ESYSTEM;
    hear_worker(gateway, bytes, size);
    return (ptrdiff_t)size;
}

static void close_connection(void *context, int connection) {
    cut(&((rig_t *)context)->gateways[connection]);
}

static void count_warning(void *context, ambit_log_level_t level, const char *message) {
    (void)message;
    ((rig_t *)context)->warnings += level >= AMBIT_LOG_WARNING;
}

rig_t *make_rig(void) {
    rig_t *rig = calloc(1, sizeof *rig);
    rig->listed = 1;
    rig->peer_incarnation = 1;
    rig->now_ns = 1000 * MS;
    for (int i = 0; i < GATEWAYS; i++)
        rig->gateways[i] = (gateway_t){ambit_grid_uniform(64, true), AMBIT_PROFILE_LARGE, ambit_dev_secret(),
                                       .identity = (uint64_t)i + 1};
    return rig;
}

ambit_worker_options_t rig_options(const char *name) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = "fleet:7401";
    options.secret = ambit_dev_secret();
    options.name = name;
    return options;
}

int start(rig_t *rig, ambit_worker_options_t options) {
    options.log = count_warning;
    options.log_context = rig;
    amb_worker_io_t io = {rig,
                          read_clock,
                          read_clock,
                          fill_random,
                          look_up,
                          open_connection,
                          read_connection,
                          write_connection,
                          close_connection,
                          NULL,
                          NULL,
                          NULL};
    int error = amb_worker_open_with(&options, &io, &rig->worker);
    if (!error)
        run_for(rig, 50);
    return error;
}

rig_t *linked_rig(ambit_worker_options_t options) {
    rig_t *rig = make_rig();
    gateway_t *gateway = rig->gateways;
    gateway->profile = options.profile ? options.profile : AMBIT_PROFILE_LARGE;
    ck_assert_int_eq(start(rig, options), 0);
    expect(rig, AMBIT_WORKER_LINKED);
    subscribe_whole(gateway);
    subscribe(gateway, REGIONS, region_at(gateway, 0), true);
    tick(rig);
    HEARD(gateway, "proven");
    return rig;
}

void free_rig(rig_t *rig) {
    ambit_worker_close(rig->worker);
    for (gateway_t *gateway = rig->gateways; gateway < rig->gateways + GATEWAYS; gateway++) {
        amb_output_free(&gateway->to_worker);
        amb_input_free(&gateway->from_worker);
        amb_array_free(&gateway->letter);
        for (int set = REGIONS; set <= OWNERS; set++)
            amb_map_free(&gateway->sets[set]);
    }
    free(rig);
}

void run_for(rig_t *rig, int64_t ms) {
    for (; ms > 0; ms -= 10) {
        rig->now_ns += 10 * MS;
        for (gateway_t *gateway = rig->gateways; gateway < rig->gateways + GATEWAYS; gateway++)
            if (gateway->connected && !gateway->silent && rig->now_ns % (1000 * MS) == 0)
                SEND(gateway, PING, &(Amb__Link__Ping)AMB__LINK__PING__INIT);
        ambit_worker_poll(rig->worker);
    }
}

void tick(rig_t *rig) {
    run_for(rig, 10);
    ck_assert_int_eq(ambit_worker_commit(rig->worker, 0), 0);
    amb_worker_validate(rig->worker);
}

void list_peer(rig_t *rig, char *name) {
    Amb__Link__Vec3 min = amb_vec3_to_message((ambit_vec3_t){32, -INFINITY, -INFINITY});
    Amb__Link__Vec3 max = amb_vec3_to_message((ambit_vec3_t){INFINITY, INFINITY, INFINITY});
    Amb__Link__Box area = AMB__LINK__BOX__INIT;
    area.min = &min;
    area.max = &max;
    Amb__Link__Declaration world = AMB__LINK__DECLARATION__INIT;
    world.world = "default";
    world.area = &area;
    Amb__Link__Peer peer = AMB__LINK__PEER__INIT;
    peer.name = name;
    peer.incarnation = rig->peer_incarnation;
    peer.worlds = &(Amb__Link__Declaration *){&world};
    peer.n_worlds = 1;
    Amb__Link__Peers peers = AMB__LINK__PEERS__INIT;
    peers.peers = &(Amb__Link__Peer *){&peer};
    peers.n_peers = name != NULL;
    SEND(rig->gateways, PEERS, &peers);
    run_for(rig, 10);
}

void spawn(rig_t *rig, uint64_t id, double x) {
    ck_assert_int_eq(ambit_worker_spawn(rig->worker, NULL, &id, NULL, &(ambit_pose_t){.position.x = x}, 1),
                     0);
}

void move(rig_t *rig, uint64_t id, double x) {
    ck_assert_int_eq(ambit_worker_move(rig->worker, &id, &(ambit_pose_t){.position.x = x}, 1), 0);
}

ambit_worker_status_t status(const rig_t *rig) {
    ambit_worker_status_t figures = {.size = sizeof figures};
    ck_assert_int_eq(ambit_worker_get_status(rig->worker, &figures), 0);
    return figures;
}

ambit_worker_event_t expect(rig_t *rig, ambit_worker_event_type_t type) {
    ambit_worker_event_t event;
    ck_assert_msg(ambit_worker_next_event(rig->worker, &event), "no event of type %d", type);
    ck_assert_int_eq(event.type, type);
    return event;
}

void skip_events(rig_t *rig) {
    for (ambit_worker_event_t event; ambit_worker_next_event(rig->worker, &event);)
        continue;
}
