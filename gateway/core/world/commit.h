// Applies what a worker commits to an instance. A change that is refused leaves the entity's last good state.
#pragma once

#include "gateway/core/world/instance.h"
#include "gateway/core/world/sampled.h"

// With a patch in `bytes`, the audience and the group stay as they are.
typedef struct field_update {
    audience_t audience;
    uint64_t group;
    const uint8_t *bytes;
    size_t size;
} field_update_t;

// Everything about an entity but its unchanged fields.
typedef struct entity_update {
    const char *fault; // NULL, or what the worker sent that this struct cannot hold
    uint64_t id, owner, parent;
    uint64_t epoch, birth; // an entity's epoch rises with each handover; its birth is its first epoch
    uint16_t kind;
    uint8_t flags;
    uint32_t teleports;
    ambit_pose_t pose;
    float range_m, priority;
    bool global, follows_events, is_last_seen;
    const uint64_t *only_groups, *hidden_groups;
    size_t only_count, hidden_count;
    uint64_t team;
    bool is_lookout;
    bool is_whole;                       // fields that are not set do not exist
    uint32_t set_fields, removed_fields; // by bit
    uint32_t patched_fields;             // those of `set_fields` that have a patch
    const field_update_t *fields;        // by index
    sampled_update_t sampled;
} entity_update_t;

// A row for each id, with three doubles in `large` or else three floats in `compact`, and the floats of the
// world's rotation, and `sampled_size` bytes of sampled values.
typedef struct pose_columns {
    size_t rows;
    const uint64_t *ids;
    const double *large;
    const float *compact, *rotations;
    const uint8_t *sampled;
    size_t sampled_size;
} pose_columns_t;

enum { POSES_PER_PREFETCH = 8 };

typedef enum removal_cause { REMOVAL_DESTROYED, REMOVAL_UNSUBSCRIBED, REMOVAL_HANDED_OVER } removal_cause_t;

typedef enum rejection_kind { BAD_VALUE, BAD_RANGE, BAD_FAMILY, BAD_EPOCH, BAD_SIZE } rejection_kind_t;

typedef struct rejection {
    uint64_t id;
    rejection_kind_t kind;
    int error;
    const char *text;
    uint64_t winning_epoch; // these three are for BAD_EPOCH
    const char *winner;
    bool may_be_late; // the worker may have handed the entity over since, and then nothing is wrong
} rejection_t;

// One worker's commit. `host` and `instance` say which part of it is being applied.
typedef struct commit {
    instance_t *instance;
    host_t *host;
    int64_t time_ns; // on the instance's timeline
    bool is_tick;
    int64_t now_ns;
    int64_t made_ns;       // when the worker made it, on the gateway's clock. Its ages count back from then
    ptrdiff_t entity_room; // how many more entities the gateway may hold; below 0 while it is over its limit
    uint64_t handovers;    // entities that this commit has taken over

    bool out_of_memory; // part of the commit is missing, so the link must start afresh

    // `host` is the commit's, or one that loses an entity to it.
    void (*reject)(const host_t *host, const rejection_t *rejection);
    // May be NULL. Called before every POSES_PER_PREFETCH poses, with all the rows that are left.
    void (*prefetch)(const entities_t *entities, const pose_columns_t *columns, const pose_row_t *rows,
                     size_t count);
} commit_t;

// The steps of a commit, in their order.
void commit_entity(commit_t *commit, const entity_update_t *update);
// Reads only the id, the fault and the fields of the update.
void commit_patches(commit_t *commit, const entity_update_t *update);
void commit_poses(commit_t *commit, const pose_columns_t *columns);
// The entity's pose is the result of its owner's inputs up to `input`.
void commit_applied_input(commit_t *commit, uint64_t id, uint32_t input);
// Adds a ghost under the ghost `parent`, or under none. 0 if it is not valid, or without memory.
uint32_t commit_ghost(commit_t *commit, const entity_update_t *update, uint32_t parent, bool is_destroyed,
                      int64_t time_ns);
// The event has its times. If a numbered one cannot be kept, the host's stream is broken.
void commit_event(commit_t *commit, event_t event, const uint8_t *data, size_t size);
void commit_removal(commit_t *commit, uint64_t id, uint64_t epoch, removal_cause_t cause);
// The commit accounts for the host's events from `after` up to `through`. `answer` is NULL without a replay.
void commit_progress(commit_t *commit, uint64_t after, uint64_t through, const replay_answer_t *answer);
// Settles parents and limits, once the whole commit is in.
void commit_finish(commit_t *commit);

// The rest is shared by the files that implement those steps.

static inline host_tick_t commit_host_tick(const commit_t *commit) {
    return (host_tick_t){commit->host->ticks + commit->is_tick, commit->time_ns, commit->host->tick_time_ns};
}

void commit_refuse(commit_t *commit, uint64_t id, rejection_kind_t kind, int error, const char *text);
// `error` is motion_check's.
void commit_refuse_pose(commit_t *commit, uint64_t id, int error);
// Whether an entity's present host outranks the commit's, which claims it at `epoch`.
bool commit_is_outranked(const commit_t *commit, const entity_t *entity, uint64_t epoch);
// Makes the commit's host the entity's.
void commit_take_over(const commit_t *commit, uint32_t index);
// Stores the pose and the sampled fields. False without memory.
bool commit_set_samples(const commit_t *commit, uint32_t index, const entity_update_t *update,
                        bool has_jumped);
// Notes the parent that commit_finish is to give an entity. False without memory.
bool commit_plan_reparent(commit_t *commit, uint32_t index, uint64_t parent_id, bool is_new);

// Removes an entity that memory did not suffice to describe: half a description could show it to the wrong
// clients.
void commit_abandon(commit_t *commit, uint32_t index);

// The update without the patches whose base the gateway lacks.
entity_update_t commit_without_baseless(const commit_t *commit, const entity_update_t *update,
                                        const entity_t *old);
// Has the worker send the whole entity again.
void commit_ask_for_base(commit_t *commit, uint64_t id);
// 0, or the error for which the update's fields are refused. Then `text` says why.
int commit_check_fields(const entity_update_t *update, const entity_t *old, const char **text);
// For fields that have passed the check. False without memory.
bool commit_set_fields(entities_t *entities, uint32_t index, const entity_update_t *update);

// 0, or the limit that the update would pass unless the commit goes on to make room.
entity_limit_t commit_limit_passed(const commit_t *commit, const entity_update_t *update,
                                   const entity_t *old);
bool commit_may_pass_limits(const commit_t *commit);
// After either, the worker is asked again when there is room. Evicting removes an entity and its descendants.
void commit_evict(commit_t *commit, uint32_t index, entity_limit_t limit);
void commit_refuse_at_limit(commit_t *commit, uint64_t id, entity_limit_t limit);
// Refuses the entities that no room was made for.
void commit_enforce_limits(commit_t *commit);
