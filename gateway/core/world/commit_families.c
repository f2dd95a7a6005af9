// The changes of parent in a commit. A parent may come later than its child, so they wait for the end.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/family.h"
#include "gateway/core/world/motion.h"

bool commit_plan_relink(commit_t *commit, uint32_t index, uint64_t parent_id, bool is_new) {
    instance_t *instance = commit->instance;
    entity_t *entity = entity_at(&instance->entities, index);
    for (size_t i = instance->relinks.count; entity->relinking && i-- > 0;) {
        if (instance->relinks.items[i].entity == index) {
            instance->relinks.items[i].parent_id = parent_id;
            return true;
        }
    }
    if (!parent_id && !entity->parent)
        return true;
    entity->relinking =
        amb_array_push(&instance->relinks, (relink_t){index, entity->parent, parent_id, is_new,
                                                      body_at(&instance->entities, index)->pose});
    return entity->relinking;
}

static bool is_gone(const entities_t *entities, uint32_t index) {
    return entity_traits(entities, index) & TRAIT_GONE;
}

static bool keeps_parent(const entities_t *entities, const relink_t *relink) {
    const entity_t *parent = entity_at(entities, relink->old_parent);
    uint32_t named = entities_find(entities, relink->parent_id);
    return parent->id == relink->parent_id && (named == relink->old_parent || !named);
}

// An entity's last state is judged under its last parent, even if that went in the same commit.
static uint32_t find_parent(const entities_t *entities, const relink_t *relink) {
    uint32_t parent = entities_find(entities, relink->parent_id);
    for (size_t i = 0; !parent && is_gone(entities, relink->entity) && i < entities->news.count; i++)
        if (entity_at(entities, entities->news.items[i])->id == relink->parent_id)
            parent = entities->news.items[i];
    return parent;
}

// False if the entity has no good state to go back to.
static bool link_or_go_back(commit_t *commit, const relink_t *relink, ambit_pose_t *pose) {
    entities_t *entities = &commit->instance->entities;
    uint32_t parent = find_parent(entities, relink);
    int error = parent              ? family_link(entities, relink->entity, parent)
                : relink->parent_id ? AMBIT_ENOTFOUND
                                    : 0;
    if (!error)
        return true;
    if (!is_gone(entities, relink->entity))
        commit_refuse(commit, entity_at(entities, relink->entity)->id, REFUSED_entity_family, error,
                      error == AMBIT_ELIMIT ? "a family has at most 1,024 members, 16 deep"
                                            : "the parent does not exist, or descends from the entity");
    *pose = relink->old_pose;
    // Its worker may well have that parent, and then its next poses are relative to it.
    if (!parent && !is_gone(entities, relink->entity))
        return false;
    // In half a commit, the old place beside the new groups could show what neither state does.
    return !relink->is_new && !commit->out_of_memory &&
           (!relink->old_parent || !family_link(entities, relink->entity, relink->old_parent));
}

// Its old place beside its new groups could show what neither state does, so it waits with its parent.
static bool follows_refused_parent(commit_t *commit, const relink_t *relink) {
    entities_t *entities = &commit->instance->entities;
    shortage_t shortage = (shortage_t)amb_map_get(&commit->host->refused, relink->parent_id);
    if (!shortage || entities_find(entities, relink->parent_id))
        return false;
    if (is_gone(entities, relink->entity))
        entity_at(entities, relink->entity)->gone_cause = AMBIT_LEAVE_HIDDEN;
    else
        commit_evict(commit, relink->entity, shortage);
    return true;
}

static void finish_relink(commit_t *commit, const relink_t *relink) {
    entities_t *entities = &commit->instance->entities;
    entity_t *entity = entity_at(entities, relink->entity);
    entity->relinking = false;
    if (keeps_parent(entities, relink) && relink->old_parent)
        return;
    if (follows_refused_parent(commit, relink))
        return;
    ambit_pose_t pose = body_at(entities, relink->entity)->pose;
    uint64_t key;
    bool linked = link_or_go_back(commit, relink, &pose);
    if (linked) {
        entities_note(entities, relink->entity, TRAIT_RESTATED);
        motion_set_pose(entities, relink->entity, &pose, commit->time_ns);
    }
    if (is_gone(entities, relink->entity))
        return;
    if (!linked && relink->parent_id && !entities_find(entities, relink->parent_id)) {
        commit_evict(commit, relink->entity, SHORT_OF_ENTITIES);
    } else if (!linked || motion_check(entities, &pose, !entity->parent, &key)) {
        entities_remove(entities, relink->entity, AMBIT_LEAVE_OUT_OF_RANGE);
    } else if (!entities_place(entities, relink->entity, key)) {
        entities_remove(entities, relink->entity, AMBIT_LEAVE_OUT_OF_RANGE);
        commit->out_of_memory = true;
    }
}

void commit_families(commit_t *commit) {
    instance_t *instance = commit->instance;
    // All let go first, or two entities that swap places would look like a cycle.
    for (size_t i = 0; i < instance->relinks.count; i++)
        if (!keeps_parent(&instance->entities, &instance->relinks.items[i]))
            family_unlink(&instance->entities, instance->relinks.items[i].entity);
    for (size_t i = 0; i < instance->relinks.count; i++)
        finish_relink(commit, &instance->relinks.items[i]);
    instance->relinks.count = 0;
    commit_settle_overdrafts(commit);
    family_remove_bereaved(&instance->entities);
}
