// Checks and stores entities' poses.
#pragma once

#include "gateway/core/world/entities.h"

// 0, AMBIT_ENOTFINITE or AMBIT_ERANGE. A root's pose also gives the key of its region.
int motion_check(const entities_t *entities, const ambit_pose_t *pose, bool is_root, uint64_t *key);
// Stores a checked pose, and lists the entity as moved. The caller then calls entities_place.
void motion_set_pose(entities_t *entities, uint32_t index, const ambit_pose_t *pose, int64_t time_ns);
// The same for a pose that the entity's worker reports in a tick. If it has not changed, it keeps its time.
void motion_take_pose(entities_t *entities, uint32_t index, const ambit_pose_t *pose,
                      const host_tick_t *tick);
// Checks, stores and places the usual poses, of roots that `host` moves within their regions, without working
// out keys. Returns how many it took before it met another kind.
size_t motion_move_within_regions(entities_t *entities, const host_t *host, const pose_row_t *rows,
                                  const ambit_pose_t *poses, size_t count, const host_tick_t *tick);
