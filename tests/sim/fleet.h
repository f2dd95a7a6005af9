// Real gateways, workers and clients in one thread, on virtual time and a simulated network.
// The same seed gives the same bytes. There is one fleet, since libsodium has one source of randomness.
#pragma once

#include "tests/sim/fleet/client_host.h"
#include "tests/sim/fleet/gateway_host.h"
#include "tests/sim/fleet/worker_host.h"

typedef struct fleet {
    uint64_t seed;
    int64_t now_ns;  // since fleet_begin; each host's clocks have an offset of their own
    int64_t step_ns; // 10 ms. Every host gets one turn a step
    bool verbose;    // AMBIT_VERBOSE: print every log line and event

    bool
        clocks_are_wrong; // some worker's is, so the times that clients see may be shifted, and may step back

    // What add_gateway starts a gateway with. Set these first.
    gateway_options_t gateway_options;
    world_settings_t worlds[8]; // the first is "default", with radius 100 and exit margin 10
    size_t world_count;

    weather_t weather; // both ways, for the clients added from now on

    AMB_ARRAY(sim_gateway_t *) gateways;
    AMB_ARRAY(sim_worker_t *) workers;
    AMB_ARRAY(sim_client_t *) clients;
    AMB_ARRAY(link_t *) links;
    void (*after_step)(void);
} fleet_t;

extern fleet_t fleet;

void fleet_begin(uint64_t seed);
void fleet_end(void);
// Starts as a copy of the first world.
world_settings_t *add_world(const char *name);

void fleet_step(void);
void run_for(double duration_s);
// Of the first world. Changes made before the call go out in the first of them.
void run_ticks(int64_t count);
// Until every worker is linked and every open client's view is complete, and then two seconds more.
void settle(void);

#define RUN_WITHIN(limit_s, condition)                                                                       \
    for (int64_t deadline_ns = fleet.now_ns + seconds(limit_s); !(condition); fleet_step())                  \
    REQUIRE(fleet.now_ns < deadline_ns, "waited %g s in vain for %s", (double)(limit_s), #condition)

#define RUN_UNTIL(condition) RUN_WITHIN(30, condition)

static inline int64_t seconds(double duration_s) {
    return (int64_t)(duration_s * 1e9 + 0.5);
}

static inline double now_s(void) {
    return (double)fleet.now_ns / 1e9;
}

int64_t fleet_unix_ns(void);
// Prints the line if the fleet is verbose.
void trace(const char *format, ...) __attribute__((format(printf, 1, 2)));
