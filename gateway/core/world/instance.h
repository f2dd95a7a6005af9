// One running world, such as "arena" or "dungeon/42": its entities, events and hosts, what it subscribes to,
// and when its next tick is due. Nothing in it changes while clients take their turns.
#pragma once

#include "gateway/core/world/counts.h"
#include "gateway/core/world/events.h"
#include "gateway/core/world/schemas.h"
#include "gateway/core/world/settings.h"
#include "gateway/core/world/timeline.h"

// A world of the settings file, with totals that the tick keeps over all its instances.
typedef struct world {
    world_settings_t settings;
    uint64_t updates_sent, ticks;
    amb_map_t geometries; // of its instances' occluders, by hash
} world_t;

// A change of parent in the commit being applied, and the state to go back to if the change is refused.
typedef struct reparent {
    uint32_t entity, old_parent;
    uint64_t parent_id;
    uint32_t named_parent; // the entity that had that id when the change was read, or 0
    bool is_new;           // the entity came in this commit
    ambit_pose_t old_pose;
} reparent_t;

// An entity that takes the commit being applied past a limit, unless the commit goes on to remove another.
typedef struct over_limit {
    uint32_t entity;
    bool is_new;
} over_limit_t;

// By the id of a removed entity, the highest epoch at which a late commit may not bring it back. Each of the
// two generations lasts world.worker_grace.
typedef struct tombstones {
    amb_map_t recent, older;
    int64_t rotate_ns;
} tombstones_t;

typedef struct instance {
    char name[AMB_NAME_BYTES];
    world_t *world;
    const world_settings_t *settings;
    int64_t period_ns;

    entities_t entities;
    events_t events;
    counts_t counts;
    tombstones_t tombstones;
    AMB_ARRAY(reparent_t) reparents;
    AMB_ARRAY(over_limit_t) over_limit;
    timeline_t timeline;
    instance_schemas_t schemas;
    occluders_t occluders;
    shared_kinds_t *kinds;         // the rules by kind that are chosen, or NULL. See kinds.h
    shared_kinds_t *applied_kinds; // those in `entities`, which follow with the next tick
    bool kinds_are_unsettled;
    bool has_new_layers;    // which the hosts have yet to be told of
    int64_t kinds_until_ns; // when the grace of the last host that was lost with rules ends
    int64_t time_ns;        // of the newest commit, on the timeline

    AMB_ARRAY(host_t *) hosts;
    amb_map_t hosts_by_serial;
    uint64_t hosts_version;                            // rises whenever a host comes or goes
    key_set_t wanted_ids, wanted_owners, wanted_teams; // with the subscribed regions: the subscription
    uint64_t version;          // of the subscription, which workers/subscription.c sets
    uint64_t answered_version; // the least of the hosts', as this tick began; 0 without hosts

    int64_t first_commit_ns; // when the oldest commit that waits for a tick arrived, or AMB_NEVER
    const host_t *awaited;   // of the hosts that the tick waits for, the one expected last; or NULL
    int64_t earliest_ns;     // when world.tick_rate allows the next tick
    int64_t due_ns;
} instance_t;

// False without memory. Call instance_free either way.
bool instance_init(instance_t *instance, world_t *world, const char *name, uint32_t first_tick,
                   int64_t now_ns);
void instance_free(instance_t *instance);

// The caller owns the host's memory and `name`. False without memory.
bool instance_add_host(instance_t *instance, host_t *host, const char *name, int64_t now_ns);
// The host's entities become orphans.
void instance_remove_host(instance_t *instance, host_t *host, int64_t now_ns);

// Has the next tick remove the orphans, whatever is left of their grace.
void instance_end_grace(instance_t *instance, int64_t now_ns);

// Sets the instance's time to the latest of its hosts'.
void instance_take_hosts_time(instance_t *instance);
// Notes a commit from `host`. If the commit is a tick of the worker, works out when the instance's is due.
void instance_note_commit(instance_t *instance, host_t *host, int64_t time_ns, bool is_tick, int64_t now_ns);
// By one period.
void instance_put_off_tick(instance_t *instance, int64_t now_ns);
// Before and after the clients' turns.
void instance_begin_tick(instance_t *instance, int64_t now_ns);
void instance_end_tick(instance_t *instance, int64_t now_ns);
