// A host is one worker's part in one instance: how many entities it holds there, how much of the subscription
// it has answered, and when it commits.
#pragma once

#include "base/map.h"
#include "gateway/core/world/event_stream.h"
#include "gateway/core/world/kinds.h"
#include "gateway/core/world/occluders.h"
#include "gateway/core/world/worker_clock.h"

// The limit that kept an entity out. With LIMIT_NO_BASE, the gateway only lacks the base of a patch.
typedef enum entity_limit { LIMIT_ENTITIES = 1, LIMIT_FAR_SEEN, LIMIT_NO_BASE } entity_limit_t;

typedef struct host {
    struct instance *instance;
    const char *name;
    uint64_t serial;           // never reused within the instance
    size_t entities;           // whose `host` is this one
    amb_map_t refused;         // id to entity_limit_t, until the worker has sent the whole entity again
    uint64_t answered_version; // the newest version of the subscription that it has answered, or 0
    event_stream_t events;
    shared_kinds_t *kinds; // the rules by kind that it states, or NULL
    given_occluders_t occluders;

    const worker_clock_t *clock; // its worker's
    int64_t offset_ns;           // takes a time on that clock to the instance's timeline

    int64_t challenge_at_ns; // when a host with an offset next calls a vote on the timeline

    int64_t time_ns;             // of its latest commit, on the timeline; 0 before the first
    int64_t ticked_ns;           // when its latest tick arrived, or when it began to host
    int64_t interval_ns;         // between its ticks, smoothed; 0 before the first
    int64_t tick_time_ns;        // of its latest tick, on the timeline; or 0
    int64_t gap_ns, last_gap_ns; // between ticks: the lesser of the last two gaps, and the last
    int64_t told_gap_ns;         // the gap that its entities were last redefined for, or 0
    uint32_t ticks;              // how many it has committed here; it wraps
    bool is_easing;              // its offset is on the way to another
    bool has_stepped;            // its clock, ever
    bool has_ticked;             // since the instance's last tick
    bool refused_more;           // some refusals did not fit in `refused`
} host_t;

// One of a host's ticks, or a commit between that tick and the next.
typedef struct host_tick {
    uint32_t number;
    int64_t time_ns, previous_ns; // of this tick, and of the one before or 0
} host_tick_t;

static inline void host_free(host_t *host) {
    amb_map_free(&host->refused);
    amb_map_free(&host->occluders.by_id);
    shared_kinds_replace(&host->kinds, NULL);
}

// Remembers to ask again for an entity that the worker has sent and the gateway does not hold.
static inline void host_ask_again(host_t *host, uint64_t id, entity_limit_t limit) {
    enum { MAX_REMEMBERED = 1 << 20 };
    if (!amb_map_get(&host->refused, id) &&
        (host->refused.count >= MAX_REMEMBERED || !amb_map_put(&host->refused, id, limit)))
        host->refused_more = true;
}
