#include "actors.h"

#include <ambit/pose.h>

actor_t *actors_find(actors_t *actors, uint64_t id) {
    for (size_t i = 0; i < actors->count; i++)
        if (actors->items[i].id == id)
            return &actors->items[i];
    return NULL;
}

bool actors_add(actors_t *actors, uint64_t id) {
    if (actors_find(actors, id))
        return true;
    if (actors->count == MAX_ACTORS)
        return false;
    actors->items[actors->count++] = (actor_t){.id = id};
    return true;
}

void actors_prune(actors_t *actors, const ambit_worker_t *worker) {
    size_t kept = 0;
    for (size_t i = 0; i < actors->count; i++)
        if (ambit_worker_holds(worker, actors->items[i].id))
            actors->items[kept++] = actors->items[i];
    actors->count = kept;
}

ambit_worker_entity_t entity_of(const ambit_worker_t *worker, uint64_t id) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    ambit_worker_get_entity(worker, id, &entity);
    return entity;
}

ambit_pose_t absolute_pose_of(const ambit_worker_t *worker, uint64_t id) {
    ambit_worker_entity_t entity = entity_of(worker, id);
    if (!entity.parent)
        return entity.pose;
    ambit_pose_t parent = absolute_pose_of(worker, entity.parent);
    return ambit_pose_compose(AMBIT_ROTATION_YAW, &parent, &entity.pose);
}

arena_team_t team_of(const ambit_worker_t *worker, uint64_t id) {
    arena_badge_t badge;
    arena_worker_get_badge(worker, id, &badge);
    return badge.team;
}

int32_t health_of(const ambit_worker_t *worker, uint64_t id) {
    int32_t health;
    arena_worker_get_health(worker, id, &health);
    return health;
}

arena_inventory_t inventory_of(const ambit_worker_t *worker, uint64_t id) {
    arena_inventory_t bag;
    arena_worker_get_inventory(worker, id, &bag);
    return bag;
}
