// The part of a commit that describes an entity: who has authority over it, and what it is.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/details.h"
#include "gateway/core/world/family.h"
#include "gateway/core/world/motion.h"
#include "gateway/core/world/teams.h"

static const char *invalid_value(const entity_update_t *update) {
    if (!update->id || !update->epoch)
        return "an entity's id and epoch must not be 0";
    if (!(isfinite(update->range_m) && update->range_m >= 0 && isfinite(update->priority) &&
          update->priority >= 0))
        return "range and priority must be finite and not negative";
    if (update->is_whole && update->patched_fields)
        return "an entity with all its fields has no patch";
    return update->fault;
}

// 0, or the error for which the update is refused. Then `text` says why.
static int check(const entity_update_t *update, const entity_t *old, const char **text) {
    if ((*text = invalid_value(update)))
        return AMBIT_EINVAL;
    if (update->only_count <= AMB_MAX_GROUPS && update->hidden_count <= AMB_MAX_GROUPS)
        return commit_check_fields(update, old, text);
    *text = "an entity has at most 16 groups that may see it, and 16 that it is hidden from";
    return AMBIT_ELIMIT;
}

static bool is_acceptable(commit_t *commit, const entity_update_t *update, const entity_t *old) {
    if (update->is_whole)
        amb_map_remove(&commit->host->refused, update->id);
    else if (!old->id && (amb_map_get(&commit->host->refused, update->id) || commit->host->refused_more))
        return false; // a change to a refused entity describes only part of it
    const char *text;
    int error = check(update, old, &text);
    entity_limit_t limit = commit_may_pass_limits(commit) ? 0 : commit_limit_passed(commit, update, old);
    if (error)
        commit_refuse(commit, update->id, error == AMBIT_ELIMIT ? BAD_SIZE : BAD_VALUE, error, text);
    else if (limit)
        commit_refuse_at_limit(commit, update->id, limit);
    return !error && !limit;
}

static void tell_loser(commit_t *commit, const host_t *loser, uint64_t id, uint64_t epoch,
                       const host_t *winner, bool may_be_late) {
    commit->reject(loser, &(rejection_t){id, BAD_EPOCH, AMBIT_EREPLACED, "a higher epoch holds the entity",
                                         epoch, winner ? winner->name : NULL, may_be_late});
}

static bool wins_authority(commit_t *commit, const entity_update_t *update, const entity_t *old) {
    const tombstones_t *tombstones = &commit->instance->tombstones;
    uint64_t recent = amb_map_get(&tombstones->recent, update->id),
             older = amb_map_get(&tombstones->older, update->id), barred = recent > older ? recent : older;
    // A lost worker's orphan gives way to any other entity with its id, so that a successor never loses to
    // it.
    bool is_same_entity = old->birth == update->birth && old->epoch != update->epoch;
    bool succeeds = old->id && !old->host && old->birth != update->birth;
    if (old->id ? !succeeds && commit_is_outranked(commit, old, update->epoch) : update->epoch <= barred) {
        tell_loser(commit, commit->host, update->id, old->id ? old->epoch : barred, old->host,
                   old->id ? is_same_entity : commit->instance->hosts.count > 1);
        return false;
    }
    // In a handover the old host knows that it has given the entity away: its removal is only late.
    bool is_handover = update->birth == old->birth && update->epoch == old->epoch + 1;
    if (old->host && old->host != commit->host && !old->orphan_until_ns && !is_handover)
        tell_loser(commit, old->host, update->id, update->epoch, commit->host, is_same_entity);
    return true;
}

// The index that the update describes: the old entity's if that lives on, or a new one. 0 without memory.
static uint32_t claim(commit_t *commit, const entity_update_t *update, uint32_t index) {
    entities_t *entities = &commit->instance->entities;
    entity_t *old = entity_at(entities, index);
    if (index && old->birth == update->birth) {
        commit->handovers += old->host && old->host != commit->host;
        return index;
    }
    // A lost worker's successor makes its entities anew. To clients they are the same ones, teleported.
    if (index && !old->host && old->kind == update->kind) {
        old->worker_teleports = update->teleports - 1;
        return index;
    }
    if (index)
        entities_remove(entities, index, AMBIT_LEAVE_DESTROYED);
    else
        commit->entity_room--;
    index = entities_add(entities, update->id);
    if (index) {
        entity_t *entity = entity_at(entities, index);
        entity->worker_teleports = update->teleports;
        entity->teleports = (uint8_t)update->teleports;
        entity->exact_tick = entities->tick;
        entities_mark_dirty(entities, index, TRAIT_REDEFINED);
    }
    return index;
}

static bool set_groups(entities_t *entities, uint32_t index, const entity_update_t *update) {
    int changed = details_set_groups(entity_at(entities, index), update->only_groups, update->only_count,
                                     update->hidden_groups, update->hidden_count);
    if (changed < 0)
        return false;
    if (changed) // other clients may see it now
        entities_mark_dirty(entities, index, TRAIT_OUTLIER);
    entities_note_rules(entities, index);
    return teams_set(entities, index, update->team, update->is_lookout);
}

// False without memory.
static bool describe(entities_t *entities, uint32_t index, const entity_update_t *update) {
    entity_t *entity = entity_at(entities, index);
    bool teleported = entity->worker_teleports != update->teleports;
    if (teleported || entity->kind != update->kind || entity->flags != update->flags)
        entities_mark_dirty(entities, index, TRAIT_REDEFINED);
    if (entity->kind != update->kind) // foci may see it from another distance
        entities_mark_dirty(entities, index, TRAIT_OUTLIER);
    if (entity->owner != update->owner)
        entities_mark_dirty(entities, index, TRAIT_REDEFINED | TRAIT_FIELDS_CHANGED);
    entity->teleports = (uint8_t)(entity->teleports + update->teleports - entity->worker_teleports);
    entity->worker_teleports = update->teleports;
    entity->kind = update->kind;
    entity->flags = update->flags;
    entity->priority = update->priority > 0 ? update->priority : 1;
    entity->follows_events = update->follows_events;
    entities_set_far_seen(entities, index, update->global, update->range_m);

    return set_groups(entities, index, update) && entities_set_owner(entities, index, update->owner) &&
           commit_set_fields(entities, index, update);
}

void commit_abandon(commit_t *commit, uint32_t index) {
    entity_at(&commit->instance->entities, index)->is_partial = true;
    entities_remove(&commit->instance->entities, index, AMBIT_LEAVE_HIDDEN);
    commit->out_of_memory = true;
}

// Returns the entity's index, or 0 if the update has not been applied.
static uint32_t apply(commit_t *commit, const entity_update_t *update, uint32_t old_index) {
    entities_t *entities = &commit->instance->entities;
    if (!is_acceptable(commit, update, entity_at(entities, old_index)))
        return 0;
    uint64_t key;
    int error = motion_check(entities, &update->pose, !update->parent, &key);
    if (error)
        commit_refuse_pose(commit, update->id, error);
    if (error || !wins_authority(commit, update, entity_at(entities, old_index)))
        return 0;

    bool is_over_limit = commit_limit_passed(commit, update, entity_at(entities, old_index));
    uint32_t index = claim(commit, update, old_index);
    if (!index) {
        commit->out_of_memory = true;
        return 0;
    }
    entity_t *entity = entity_at(entities, index);
    entity->epoch = update->epoch;
    entity->birth = update->birth;
    entity->orphan_until_ns = 0;
    commit_take_over(commit, index);
    bool is_new = index != old_index, has_jumped = is_new || entity->worker_teleports != update->teleports;
    for (size_t i = 0; !is_new && i < commit->instance->schemas.count; i++)
        entity->retyped_fields |= amb_schema_retyped_fields(commit->instance->schemas.items[i].schema->tables,
                                                            entity->kind, update->kind);
    bool described =
        describe(entities, index, update) && commit_plan_reparent(commit, index, update->parent, is_new) &&
        (!is_over_limit || amb_array_push(&commit->instance->over_limit, (over_limit_t){index, is_new}));
    described &= commit_set_samples(commit, index, update, has_jumped);
    if (described && entities_place(entities, index, key))
        return index;
    commit_abandon(commit, index);
    return 0;
}

void commit_entity(commit_t *commit, const entity_update_t *update) {
    entities_t *entities = &commit->instance->entities;
    uint32_t old_index = entities_find(entities, update->id);
    entity_t *old = entity_at(entities, old_index);
    entity_update_t usable = commit_without_baseless(commit, update, old);
    bool stays_in_step = old->host == commit->host && old->birth == update->birth && old->is_in_step;
    if (old->host == commit->host)
        old->is_in_step = false;
    if (old->host == commit->host && old->sampled)
        sampled_values(entities, old_index)->is_suspended = true;
    uint32_t index = apply(commit, &usable, old_index);
    if (!index)
        return;
    entity_at(entities, index)->is_in_step = update->is_whole || stays_in_step;
    if (usable.patched_fields != update->patched_fields)
        commit_ask_for_base(commit, update->id);
}

// A lost worker's orphan gives way to a successor that has come and gone. So it does to a later state of
// itself, if its worker has linked again and has not claimed it.
static void drop_outdated_orphan(entities_t *entities, const entity_update_t *ghost,
                                 ambit_leave_cause_t cause, int64_t time_ns) {
    uint32_t index = entities_find(entities, ghost->id);
    const entity_t *orphan = entity_at(entities, index);
    if (!index || orphan->host)
        return;
    if (orphan->birth != ghost->birth && orphan->epoch < ghost->epoch)
        entities_remove(entities, index, AMBIT_LEAVE_DESTROYED);
    else if (orphan->birth == ghost->birth && orphan->epoch <= ghost->epoch &&
             body_at(entities, index)->time_ns < time_ns)
        entities_remove(entities, index, cause);
}

uint32_t commit_ghost(commit_t *commit, const entity_update_t *update, uint32_t parent, bool is_destroyed,
                      int64_t time_ns) {
    entities_t *entities = &commit->instance->entities;
    uint64_t key;
    for (uint32_t ancestor = parent; ancestor; ancestor = entity_at(entities, ancestor)->parent)
        if (entity_at(entities, ancestor)->id == update->id)
            return 0;
    const char *text;
    if (check(update, entity_at(entities, 0), &text) || motion_check(entities, &update->pose, !parent, &key))
        return 0;
    ambit_leave_cause_t cause = is_destroyed ? AMBIT_LEAVE_DESTROYED : AMBIT_LEAVE_OUT_OF_RANGE;
    drop_outdated_orphan(entities, update, cause, time_ns);
    uint32_t index = entities_add_ghost(entities, update->id, cause);
    if (!index) {
        commit->out_of_memory = true;
        return 0;
    }
    entity_t *ghost = entity_at(entities, index);
    ghost->birth = update->birth;
    ghost->owner = update->owner;
    ghost->kind = update->kind;
    ghost->flags = update->flags;
    ghost->teleports = (uint8_t)update->teleports;
    ghost->is_last_seen = update->is_last_seen;
    ghost->global = update->global;
    ghost->range_m = update->range_m;
    motion_set_pose(entities, index, &update->pose, time_ns);
    bool is_whole = set_groups(entities, index, update) && commit_set_fields(entities, index, update) &&
                    sampled_set(entities, index, &update->sampled, &(host_tick_t){.time_ns = time_ns});
    commit->out_of_memory |= !is_whole;
    return is_whole && !(parent && family_link(entities, index, parent)) ? index : 0;
}
