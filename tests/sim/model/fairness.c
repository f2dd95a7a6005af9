#include "tests/sim/model/fairness.h"

#include "tests/sim/fleet/neighbours.h"

enum { PLAIN_ENTITIES = 6000, WATCHER = 1, VISITOR = 2, ROUNDS = 8 };
// The bounds of docs/limits.md, and the most that sending and taking back an entity of the plain costs a
// link.
enum { ALLOWANCE_PER_S = 8192, BURST_S = 4, ENTITY_LINK_BYTES = 80 };
static const double PLAIN_SIDE_M = 1600, MAX_TICK_S = 0.4, MAX_STALL_S = 1.5;

static void vary_cpu(sim_gateway_t *gateway) {
    size_t kind = random_below(4);
    double duration_s = random_between(0.02, kind ? MAX_TICK_S : MAX_STALL_S);
    if (kind == 0)
        stall_gateway(gateway, duration_s);
    else
        gateway->tick_s = kind == 1 ? 0 : duration_s;
    trace("FAULT: gateway %zu takes %.2f s for a tick, and stalls for %.2f s", gateway->index,
          gateway->tick_s, kind ? 0 : duration_s);
}

void vary_cpu_at_random(void) {
    sim_gateway_t *gateway = fleet.gateways.items[random_below(fleet.gateways.count)];
    if (chance(0.003) && gateway->core)
        vary_cpu(gateway);
}

void give_cpu_back(void) {
    for (size_t i = 0; i < fleet.gateways.count; i++)
        fleet.gateways.items[i]->tick_s = 0;
}

static uint64_t ticks(void) {
    return gateway_counters(G->core)->ticks;
}

// Lateness is counted in the gateway's ticks, however long those take.
static void watch_for_ticks(const sim_client_t *watcher, uint64_t count) {
    for (uint64_t last = ticks() + count; ticks() < last; fleet_step())
        REQUIRE(sees_crowd_whole(watcher), "a client with a perfect path got part of a snapshot");
}

static void play_round(const sim_client_t *watcher, sim_client_t *visitor) {
    enum { TICKS_TO_SEE = 12 };
    if (chance(0.6))
        vary_cpu(G);
    G->socket_buffer_packets = chance(0.3) ? 0 : 4096;
    watch_for_ticks(watcher, G->tick_s > 0 ? 3 : 25);
    G->socket_buffer_packets = 4096;
    ambit_focus_t focus = random_disc_on_plain(fleet.worlds[0].radius_m);
    LOOK(visitor, focus);
    watch_for_ticks(watcher, TICKS_TO_SEE);
    size_t missing = count_missing(visitor, focus);
    REQUIRE(!missing, "an honest client lacks %zu entities %d ticks after it looked", missing, TICKS_TO_SEE);
    REQUIRE(!count_heard(visitor, AMBIT_CLIENT_NOTICE), "an honest client was told: %s",
            nth_heard(visitor, AMBIT_CLIENT_NOTICE, 0)->event.text);
}

// With nothing lingering and the CPU back, a greedy client spends what is left of its burst and then keeps to
// its allowance.
static void check_worker_traffic(void) {
    enum { SECONDS = 2 };
    W->on_tick = NULL;
    give_cpu_back();
    run_for(BURST_S);
    uint64_t before = gateway_counters(G->core)->worker_bytes_received;
    run_for(SECONDS);
    uint64_t bytes = gateway_counters(G->core)->worker_bytes_received - before;
    REQUIRE(bytes <= (uint64_t)SECONDS * (ALLOWANCE_PER_S + PLAIN_ENTITIES / 2) * ENTITY_LINK_BYTES,
            "one client made a worker send %" PRIu64 " bytes in %d s", bytes, SECONDS);
}

void play_fairness_trial(void) {
    habit_t habit = (habit_t)random_below(HABITS);
    bool is_cramped = chance(0.6);
    fleet.step_ns = seconds(0.025);
    fleet.weather.delay_s = random_between(0, 0.05);
    fleet.worlds[0].region_linger_s = is_cramped ? 3 : 0;
    if (is_cramped)
        fleet.gateway_options.limits.entities = 1500 + (uint32_t)random_below(2000);
    trace("habit %d, limits.entities %u", habit, fleet.gateway_options.limits.entities);
    stage_servers();
    spawn_plain(PLAIN_ENTITIES, PLAIN_SIDE_M);
    sim_client_t *watcher = add_crowd_and_watcher(WATCHER), *visitor = join(free_claims(VISITOR));
    add_greedy_client(habit, free_claims(GREEDY_PLAYER));
    for (int round = 0; round < ROUNDS; round++)
        play_round(watcher, visitor);
    REQUIRE(!client_stats(watcher).resumes_total, "a client with a perfect path had to resume");
    if (!is_cramped)
        check_worker_traffic();
}
