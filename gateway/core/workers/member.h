// One gateway's entry in the roster: where clients reach it, and how it fares. The entry of another gateway
// is as old as roster_period_ns, apart from its health, which is passed on at once.
#pragma once

#include "base/address.h"
#include "gateway/core/placement/figures.h"
#include "proto/limits.h"

#include <ambit/types.h>

enum { MEMBER_URLS_BYTES = 4096, MEMBER_HTTP_BYTES = AMB_HOST_BYTES + 8, MEMBER_MAX_AREAS = 4 };

// From best to worst for a client that looks for a gateway.
typedef enum member_health {
    MEMBER_READY,
    MEMBER_STARTING, // it admits clients, but some workers have yet to find it
    MEMBER_FULL,
    MEMBER_OVERLOADED,
    MEMBER_DRAINING,
    MEMBER_LOST, // never sent: no worker that reports to this gateway is linked to that one any more
} member_health_t;

// Where a gateway's clients are in one world or instance.
typedef struct member_area {
    char world[AMB_NAME_BYTES];
    uint32_t clients;
    ambit_box_t bounds;
} member_area_t;

typedef struct member {
    uint64_t id;      // random, and new with each process
    uint64_t version; // rises with each announcement

    // These never change.
    char pool[AMB_NAME_BYTES];
    amb_address_list_t addresses; // public; at least one, and the best first
    char urls[MEMBER_URLS_BYTES]; // for browsers: a list for amb_list_next, which may be empty
    char http[MEMBER_HTTP_BYTES]; // HOST:PORT, for people

    member_health_t health; // as it announced it; see member_state
    uint32_t clients, max_clients, entities, workers;
    float busy;          // the share of its time that ticks take
    uint64_t known_hash; // of the members that it knows, itself included
    uint32_t area_count; // those with the most clients
    member_area_t areas[MEMBER_MAX_AREAS];
    placement_figures_t placement;

    // Not sent.
    int64_t heard_ns; // when this version was made, or came
    int64_t lost_ns;  // since when it is lost, or 0
} member_t;

static inline member_health_t member_state(const member_t *member) {
    return member->lost_ns ? MEMBER_LOST : member->health;
}

// Whether it is a good place to send a player to.
static inline bool member_is_ready(const member_t *member) {
    return member_state(member) == MEMBER_READY;
}

static inline const char *member_state_name(const member_t *member) {
    static const char *const NAMES[] = {"ready", "starting", "full", "overloaded", "draining", "lost"};
    return NAMES[member_state(member)];
}
