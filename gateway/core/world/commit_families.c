// The changes of parent in a commit. A parent may come later than its child, so they wait for the end.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/family.h"
#include "gateway/core/world/motion.h"

bool commit_plan_reparent(commit_t *commit, uint32_t index, uint64_t parent_id, bool is_new) {
    instance_t *instance = commit->instance;
    entity_t *entity = entity_at(&instance->entities, index);
    uint32_t named = entities_find(&instance->entities, parent_id);
    for (size_t i = instance->reparents.count; entity->reparenting && i-- > 0;) {
        if (instance->reparents.items[i].entity == index) {
            instance->reparents.items[i].parent_id = parent_id;
            instance->reparents.items[i].named_parent = named;
            return true;
        }
    }
    if (!parent_id && !entity->parent)
        return true;
    entity->reparenting =
        amb_array_push(&instance->reparents, (reparent_t){index, entity->parent, parent_id, named, is_new,
                                                          body_at(&instance->entities, index)->pose});
    return entity->reparenting;
}

static bool is_gone(const entities_t *entities, uint32_t index) {
    return entity_traits(entities, index) & TRAIT_GONE;
}

// A child that went with its parent is no child of the parent's successor, whose rules may show more.
static uint32_t find_named(const entities_t *entities, const reparent_t *reparent) {
    bool went_together = reparent->named_parent && is_gone(entities, reparent->named_parent) &&
                         is_gone(entities, reparent->entity);
    return went_together ? reparent->named_parent : entities_find(entities, reparent->parent_id);
}

static bool keeps_parent(const entities_t *entities, const reparent_t *reparent) {
    const entity_t *parent = entity_at(entities, reparent->old_parent);
    uint32_t named = find_named(entities, reparent);
    return parent->id == reparent->parent_id && (named == reparent->old_parent || !named);
}

// An entity's last state is judged under its last parent, even if that went in the same commit.
static uint32_t find_parent(const entities_t *entities, const reparent_t *reparent) {
    uint32_t parent = find_named(entities, reparent);
    for (size_t i = 0; !parent && is_gone(entities, reparent->entity) && i < entities->dirty.count; i++)
        if (entity_at(entities, entities->dirty.items[i])->id == reparent->parent_id)
            parent = entities->dirty.items[i];
    return parent;
}

// False if the entity has no good state to go back to.
static bool link_or_go_back(commit_t *commit, const reparent_t *reparent, ambit_pose_t *pose) {
    entities_t *entities = &commit->instance->entities;
    uint32_t parent = find_parent(entities, reparent);
    int error = parent                ? family_link(entities, reparent->entity, parent)
                : reparent->parent_id ? AMBIT_ENOTFOUND
                                      : 0;
    if (!error)
        return true;
    if (!is_gone(entities, reparent->entity))
        commit_refuse(commit, entity_at(entities, reparent->entity)->id, BAD_FAMILY, error,
                      error == AMBIT_ELIMIT ? "a family has at most 1,024 members, 16 deep"
                                            : "the parent does not exist, or descends from the entity");
    *pose = reparent->old_pose;
    // The worker may have the parent that the gateway lacks, and the next poses would be relative to that.
    if (!parent && !is_gone(entities, reparent->entity))
        return false;
    // After half a commit, the old parent together with the new groups could show what neither state does.
    return !reparent->is_new && !commit->out_of_memory &&
           (!reparent->old_parent || !family_link(entities, reparent->entity, reparent->old_parent));
}

// A child of a refused parent waits with it: the old parent and the new groups together could leak.
static bool follows_refused_parent(commit_t *commit, const reparent_t *reparent) {
    entities_t *entities = &commit->instance->entities;
    entity_limit_t limit = (entity_limit_t)amb_map_get(&commit->host->refused, reparent->parent_id);
    if (!limit || entities_find(entities, reparent->parent_id))
        return false;
    if (is_gone(entities, reparent->entity))
        entity_at(entities, reparent->entity)->gone_cause = AMBIT_LEAVE_HIDDEN;
    else
        commit_evict(commit, reparent->entity, limit);
    return true;
}

static void finish_reparent(commit_t *commit, const reparent_t *reparent) {
    entities_t *entities = &commit->instance->entities;
    entity_t *entity = entity_at(entities, reparent->entity);
    entity->reparenting = false;
    if (keeps_parent(entities, reparent) && reparent->old_parent)
        return;
    entity->is_partial = true;
    if (follows_refused_parent(commit, reparent))
        return;
    ambit_pose_t pose = body_at(entities, reparent->entity)->pose;
    uint64_t key;
    bool linked = link_or_go_back(commit, reparent, &pose);
    if (linked) {
        entity->is_partial = false;
        entities_mark_dirty(entities, reparent->entity, TRAIT_REDEFINED);
        motion_set_pose(entities, reparent->entity, &pose, commit->time_ns);
    }
    if (is_gone(entities, reparent->entity))
        return;
    if (!linked && reparent->parent_id && !entities_find(entities, reparent->parent_id)) {
        commit_evict(commit, reparent->entity, LIMIT_ENTITIES);
    } else if (!linked || motion_check(entities, &pose, !entity->parent, &key)) {
        entities_remove(entities, reparent->entity, AMBIT_LEAVE_OUT_OF_RANGE);
    } else if (!entities_place(entities, reparent->entity, key)) {
        entities_remove(entities, reparent->entity, AMBIT_LEAVE_OUT_OF_RANGE);
        commit->out_of_memory = true;
    }
}

void commit_finish(commit_t *commit) {
    instance_t *instance = commit->instance;
    // Every child leaves its old parent first, or two entities that swap places would look like a cycle.
    for (size_t i = 0; i < instance->reparents.count; i++)
        if (!keeps_parent(&instance->entities, &instance->reparents.items[i]))
            family_unlink(&instance->entities, instance->reparents.items[i].entity);
    for (size_t i = 0; i < instance->reparents.count; i++)
        finish_reparent(commit, &instance->reparents.items[i]);
    instance->reparents.count = 0;
    commit_enforce_limits(commit);
    family_remove_descendants_of_gone(&instance->entities);
    instance->entities.moment++;
    if (!commit->out_of_memory)
        occluders_end_relink(&instance->occluders, &commit->host->occluders, commit->host->events.source);
    commit->out_of_memory |= !level_sort(&instance->occluders.level);
}
