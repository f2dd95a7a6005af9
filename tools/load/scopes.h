// What `scopes` adds to the walkers: kinds with ranges, and for each client a scope and a minimap. An
// entity's kind follows from its id alone.
#pragma once

#include "tools/load/scenario.h"

#include <ambit/client.h>
#include <ambit/worker.h>

// Of the gateway's default settings.
#define SCOPES_CONE_MARGIN_RAD 0.25
#define SCOPES_HALF_ANGLE_RAD 0.1

enum { SCOPES_PLAIN, SCOPES_LOOT, SCOPES_VEHICLE, SCOPES_MARKER };
enum {
    LOOT_RANGE_M = 30,
    VEHICLE_RANGE_M = 400,
    SCOPE_LENGTH_M = 300,
    MINIMAP_RADIUS_M = 250,
    MINIMAP_INTERVAL = 4
};

static inline uint16_t scopes_kind(const scenario_t *scenario, uint64_t id) {
    return id <= scenario->clients ? SCOPES_PLAIN
           : id % 2                ? SCOPES_LOOT
           : id % 50 == 0          ? SCOPES_VEHICLE
           : id % 50 == 2          ? SCOPES_MARKER
                                   : SCOPES_PLAIN;
}

// States the rules, and gives the spawned entities their kinds. These return 0 or an Ambit error.
int scopes_begin(ambit_worker_t *worker, const scenario_t *scenario);
// Client `number` follows the entity with that id.
int scopes_seat(ambit_worker_t *worker, uint64_t player, uint32_t number);
int scopes_look(ambit_client_t *client, uint32_t number);
