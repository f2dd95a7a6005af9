// The part of a commit that describes an entity: who has authority over it, and what it is.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/details.h"
#include "gateway/core/world/family.h"
#include "gateway/core/world/motion.h"

// By bit: the fields that the entity has and the update takes away.
static uint32_t dropped_fields(const entity_update_t *update, const entity_t *entity) {
    return entity_fields(entity) & (update->is_whole ? ~update->set_fields : update->removed_fields);
}

static size_t field_bytes_after(const entity_update_t *update, const entity_t *old) {
    size_t total = 0;
    uint32_t fields = (entity_fields(old) & ~dropped_fields(update, old)) | update->set_fields;
    for (; fields; fields &= fields - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(fields);
        total +=
            update->set_fields >> index & 1 ? update->fields[index].size : entity_field(old, index)->size;
    }
    return total;
}

static const char *invalid_value(const entity_update_t *update) {
    if (!update->id || !update->epoch)
        return "an entity's id and epoch must not be 0";
    if (!(isfinite(update->range_m) && update->range_m >= 0 && isfinite(update->priority) &&
          update->priority >= 0))
        return "range and priority must be finite and not negative";
    return update->fault;
}

static const char *invalid_size(const entity_update_t *update, const entity_t *old) {
    if (update->only_count > AMB_MAX_GROUPS || update->hidden_count > AMB_MAX_GROUPS)
        return "an entity has at most 16 groups that may see it, and 16 that it is hidden from";
    if (update->set_fields && field_bytes_after(update, old) > AMB_MAX_FIELD_BYTES)
        return "an entity's fields hold at most 64 KiB together";
    return NULL;
}

static bool is_acceptable(commit_t *commit, const entity_update_t *update, const entity_t *old) {
    if (update->is_whole)
        amb_map_remove(&commit->host->refused, update->id);
    else if (!old->id && (amb_map_get(&commit->host->refused, update->id) || commit->host->refused_more))
        return false; // a change to a refused entity describes only part of it
    const char *text = invalid_value(update);
    entity_limit_t limit = commit_may_pass_limits(commit) ? 0 : commit_limit_passed(commit, update, old);
    if (text)
        commit_refuse(commit, update->id, BAD_VALUE, AMBIT_EINVAL, text);
    else if ((text = invalid_size(update, old)))
        commit_refuse(commit, update->id, BAD_SIZE, AMBIT_ELIMIT, text);
    else if (limit)
        commit_refuse_at_limit(commit, update->id, limit);
    return !text && !limit;
}

static void tell_loser(commit_t *commit, const host_t *loser, uint64_t id, uint64_t epoch,
                       const host_t *winner) {
    commit->reject(loser, &(rejection_t){id, BAD_EPOCH, AMBIT_EREPLACED, "a higher epoch holds the entity",
                                         epoch, winner ? winner->name : NULL});
}

static bool wins_authority(commit_t *commit, const entity_update_t *update, const entity_t *old) {
    const tombstones_t *tombstones = &commit->instance->tombstones;
    uint64_t recent = amb_map_get(&tombstones->recent, update->id),
             older = amb_map_get(&tombstones->older, update->id), barred = recent > older ? recent : older;
    // A lost worker's orphan gives way to any other entity with its id, so that a successor never loses to
    // it.
    bool succeeds = old->id && !old->host && old->birth != update->birth;
    if (old->id ? !succeeds && commit_is_outranked(commit, old, update->epoch) : update->epoch <= barred) {
        tell_loser(commit, commit->host, update->id, old->id ? old->epoch : barred, old->host);
        return false;
    }
    // In a handover the old host knows that it has given the entity away: its removal is only late.
    bool is_handover = update->birth == old->birth && update->epoch == old->epoch + 1;
    if (old->host && old->host != commit->host && !old->orphan_until_ns && !is_handover)
        tell_loser(commit, old->host, update->id, update->epoch, commit->host);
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

static bool set_fields(entities_t *entities, uint32_t index, const entity_update_t *update) {
    entity_t *entity = entity_at(entities, index);
    uint32_t dropped = dropped_fields(update, entity);
    bool changed = dropped;
    for (uint32_t left = update->set_fields; left; left &= left - 1) {
        uint32_t number = (uint32_t)__builtin_ctz(left);
        const field_update_t *field = &update->fields[number];
        int result =
            details_set_field(entity, number, field->audience, field->group, field->bytes, field->size);
        if (result < 0)
            return false;
        changed |= result;
    }
    for (; dropped; dropped &= dropped - 1)
        details_remove_field(entity, (uint32_t)__builtin_ctz(dropped));
    if (changed)
        entities_mark_dirty(entities, index, TRAIT_FIELDS_CHANGED);
    return true;
}

static bool set_groups(entities_t *entities, uint32_t index, const entity_update_t *update) {
    if (!details_set_groups(entity_at(entities, index), update->only_groups, update->only_count,
                            update->hidden_groups, update->hidden_count))
        return false;
    entities_set_trait(entities, index, TRAIT_HAS_RULES, update->only_count || update->hidden_count);
    return true;
}

// False without memory.
static bool describe(entities_t *entities, uint32_t index, const entity_update_t *update) {
    entity_t *entity = entity_at(entities, index);
    bool teleported = entity->worker_teleports != update->teleports;
    if (teleported || entity->kind != update->kind || entity->flags != update->flags)
        entities_mark_dirty(entities, index, TRAIT_REDEFINED);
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
           set_fields(entities, index, update);
}

void commit_entity(commit_t *commit, const entity_update_t *update) {
    entities_t *entities = &commit->instance->entities;
    uint32_t old_index = entities_find(entities, update->id);
    if (!is_acceptable(commit, update, entity_at(entities, old_index)))
        return;
    uint64_t key;
    int error = motion_check(entities, &update->pose, !update->parent, &key);
    if (error)
        commit_refuse_pose(commit, update->id, error);
    if (error || !wins_authority(commit, update, entity_at(entities, old_index)))
        return;

    bool is_over_limit = commit_limit_passed(commit, update, entity_at(entities, old_index));
    uint32_t index = claim(commit, update, old_index);
    if (!index) {
        commit->out_of_memory = true;
        return;
    }
    entity_t *entity = entity_at(entities, index);
    entity->epoch = update->epoch;
    entity->birth = update->birth;
    entity->orphan_until_ns = 0;
    entities_set_host(entities, index, commit->host);
    bool is_new = index != old_index;
    bool described =
        describe(entities, index, update) && commit_plan_reparent(commit, index, update->parent, is_new) &&
        (!is_over_limit || amb_array_push(&commit->instance->over_limit, (over_limit_t){index, is_new}));
    motion_set_pose(entities, index, &update->pose, commit->time_ns);
    if (!described || !entities_place(entities, index, key)) {
        // Half a description could show the entity to the wrong clients.
        entity_at(entities, index)->is_partial = true;
        entities_remove(entities, index, AMBIT_LEAVE_HIDDEN);
        commit->out_of_memory = true;
    }
}

uint32_t commit_ghost(commit_t *commit, const entity_update_t *update, uint32_t parent, bool is_destroyed,
                      int64_t time_ns) {
    entities_t *entities = &commit->instance->entities;
    uint64_t key;
    for (uint32_t ancestor = parent; ancestor; ancestor = entity_at(entities, ancestor)->parent)
        if (entity_at(entities, ancestor)->id == update->id)
            return 0;
    if (invalid_value(update) || invalid_size(update, entity_at(entities, 0)) ||
        motion_check(entities, &update->pose, !parent, &key))
        return 0;
    // A lost worker's orphan gives way to a successor that has come and gone, too.
    uint32_t rival = entities_find(entities, update->id);
    const entity_t *orphan = entity_at(entities, rival);
    if (rival && !orphan->host && orphan->birth != update->birth && orphan->epoch < update->epoch)
        entities_remove(entities, rival, AMBIT_LEAVE_DESTROYED);
    uint32_t index = entities_add_ghost(entities, update->id,
                                        is_destroyed ? AMBIT_LEAVE_DESTROYED : AMBIT_LEAVE_OUT_OF_RANGE);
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
    ghost->global = update->global;
    ghost->range_m = update->range_m;
    motion_set_pose(entities, index, &update->pose, time_ns);
    bool is_whole = set_groups(entities, index, update) && set_fields(entities, index, update);
    commit->out_of_memory |= !is_whole;
    return is_whole && !(parent && family_link(entities, index, parent)) ? index : 0;
}
