// What the referees share: how they read a view, and what they can find wrong with it.
#pragma once

#include "base/array.h"

#include <ambit/client.h>
#include <math.h>

enum { REFEREE_MAX_LINGER_S = 3 };

// The gateway's settings that say how long an entity may stay in a view.
typedef struct leave_rule {
    double exit_margin_m, linger_s;
} leave_rule_t;

typedef enum fault_kind {
    FAULT_MISPLACED,   // not where the worker had it at that time
    FAULT_WRONG_VALUE, // a kind or a field that it never had, or a sampled field of another tick than its
                       // pose
    FAULT_LEAKED,      // an entity or a field that the client may not see
    FAULT_MISSING,
    FAULT_SURPLUS,
    FAULT_STALE,
    FAULT_FIELDS,         // one is missing or stale
    FAULT_NO_PROJECTILES, // at all. A single one is gone before a delay can be ruled out
    FAULT_COUNTS,         // are those of no recent tick
} fault_kind_t;

typedef struct fault {
    fault_kind_t kind;
    uint64_t id;
    double amount;   // metres off, metres away, or seconds old
    int64_t seen_ns; // of a stale entity: the time of its pose
} fault_t;

typedef AMB_ARRAY(fault_t) faults_t;

static inline bool delay_may_explain(const fault_t *fault) {
    return fault->kind > FAULT_LEAKED;
}

// The tick that was committed `since_ns` after tick 0, among `ticks`. Negative if none was.
static inline int64_t committed_tick(int64_t since_ns, int64_t tick_ns, int64_t ticks) {
    return since_ns % tick_ns || since_ns / tick_ns >= ticks ? -1 : since_ns / tick_ns;
}

static inline double distance_m(ambit_vec3_t a, ambit_vec3_t b) {
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return sqrt(x * x + y * y + z * z);
}

// The step of the client's codec: each coordinate may be off by half of it.
double view_step_m(const ambit_client_t *client);
// Replaces `ids` with those of the view, in ascending order. False when out of memory.
bool view_list_ids(const ambit_client_t *client, amb_u64s_t *ids);
