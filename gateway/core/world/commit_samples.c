// The part of an entity's description that rows of poses go on to change: its pose and its sampled fields.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/motion.h"
#include "gateway/core/world/pace.h"

void commit_take_over(const commit_t *commit, uint32_t index) {
    entities_t *entities = &commit->instance->entities;
    body_t *body = body_at(entities, index);
    if (body->authority != commit->host) {
        const host_tick_t tick = commit_host_tick(commit);
        sampled_values_t *values = sampled_values(entities, index);

        pace_change_host(body, commit->host, &tick);
        if (values)
            values->changed_at = body->moved_at; // its next move may come in this very commit
    }
    entities_set_host(entities, index, commit->host);
}

bool commit_set_samples(const commit_t *commit, uint32_t index, const entity_update_t *update,
                        bool has_jumped) {
    entities_t *entities = &commit->instance->entities;
    const host_tick_t tick = commit_host_tick(commit);
    body_t *body = body_at(entities, index);
    if (has_jumped)
        pace_restart(body, &tick);
    // A move that clients have yet to hear of keeps its time, or a stop would be drawn late.
    bool keeps_time = body->moved_tick == entities->tick && !has_jumped;
    motion_take_pose(entities, index, &update->pose, &tick);
    bool is_set = sampled_set(entities, index, &update->sampled, &tick);
    if (entity_traits(entities, index) & TRAIT_REDEFINED && !keeps_time &&
        !pace_awaits_move(body, tick.number))
        body->time_ns = tick.time_ns;
    return is_set;
}
