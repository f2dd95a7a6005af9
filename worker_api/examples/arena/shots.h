// Whom a shot hits. A bot's is judged against the scene, and a player's against what that player drew.
#pragma once

#include "scene.h"

#include <ambit/worker.h>

// For the worker's options. Over WebSocket a loss stalls both directions, so a shot can come this late.
enum { SHOTS_MAX_REWIND_S = 2 };

// It goes along the pose's yaw, and ends at the first fighter of another team, or at its range.
typedef struct {
    uint64_t shooter;
    arena_team_t team;
    ambit_pose_t from;
} shot_t;

arena_shot_event_t shot_judge(const shot_t *shot, const scene_t *scene);

// Asks where the player drew the fighters in range. A REWOUND event answers, and its data is the shot.
// Returns 0 or an Ambit error.
int shot_rewind(const shot_t *shot, ambit_worker_t *worker, const ambit_worker_event_t *input);
// The scene gives only the fighters' teams.
arena_shot_event_t shot_judge_rewound(const shot_t *shot, const scene_t *scene,
                                      const ambit_worker_event_t *answer);
