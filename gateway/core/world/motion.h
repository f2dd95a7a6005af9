// Turns poses into the records that clients are sent, and notices when an entity comes to rest.
#pragma once

#include "gateway/core/world/entities.h"

// 0, AMBIT_ENOTFINITE or AMBIT_ERANGE. A root's pose also gives the key of its region.
int motion_check(const entities_t *entities, const ambit_pose_t *pose, bool is_root, uint64_t *key);

// Takes a checked pose. A restated entity is encoded afresh even if it has not moved.
void motion_set_pose(entities_t *entities, uint32_t index, const ambit_pose_t *pose, int64_t time_ns);

// Nearly every pose is of a root that stays in its region, which spares working out its key. A mover checks,
// sets and places such poses, and returns how many it took before it met one that it leaves to the caller.
// Their bodies must suit it.
static inline bool motion_suits_mover(const body_t *body) {
    return body->region && !body->region->is_far && !body->input;
}
typedef size_t motion_mover_t(entities_t *entities, const uint32_t *indices, const ambit_pose_t *poses,
                              size_t count, int64_t time_ns);
motion_mover_t motion_move_within_regions;
// AVX2 where the processor has it and the codec suits it.
motion_mover_t *motion_fastest_mover(const amb_pose_format_t *format);

// Gives one last record, marked as resting, to each entity that its worker has stopped moving.
void motion_settle(entities_t *entities, int64_t now_ns, int64_t period_ns);
