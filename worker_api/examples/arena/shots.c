#include "shots.h"

#include "walls.h"

static const double FIGHTER_RADIUS_M = 0.8;

typedef struct {
    double length_m;
    uint64_t victim;
} trace_t;

static ambit_vec2_t forward_of(const shot_t *shot) {
    double yaw = shot->from.rotation[0];
    return (ambit_vec2_t){-sin(yaw), -cos(yaw)};
}

static trace_t trace_to_wall(const shot_t *shot) {
    trace_t trace = {.length_m = ARENA_SHOT_RANGE_M};
    walls_stop(shot->from.position, forward_of(shot), 0, &trace.length_m);
    return trace;
}

// Ends the trace at this figure, if it is an enemy that stands in the way at `position`.
static void try_figure(trace_t *trace, const shot_t *shot, const figure_t *figure, ambit_vec3_t position) {
    ambit_vec2_t forward = forward_of(shot);
    double x = position.x - shot->from.position.x, z = position.z - shot->from.position.z;
    double along_m = x * forward.x + z * forward.y, aside_m = fabs(x * forward.y - z * forward.x);
    bool is_enemy = figure->kind == ARENA_KIND_FIGHTER && figure->team != shot->team;
    if (is_enemy && along_m >= 0 && along_m < trace->length_m && aside_m <= FIGHTER_RADIUS_M)
        *trace = (trace_t){along_m, figure->id};
}

static arena_shot_event_t outcome(const shot_t *shot, trace_t trace) {
    ambit_vec2_t from = {shot->from.position.x, shot->from.position.z}, forward = forward_of(shot);
    ambit_vec2_t to = {from.x + forward.x * trace.length_m, from.y + forward.y * trace.length_m};
    return (arena_shot_event_t){from, to, trace.victim};
}

arena_shot_event_t shot_judge(const shot_t *shot, const scene_t *scene) {
    trace_t trace = trace_to_wall(shot);
    for (const figure_t *figure = scene->figures; figure < scene->figures + scene->count; figure++)
        try_figure(&trace, shot, figure, figure->position);
    return outcome(shot, trace);
}

int shot_rewind(const shot_t *shot, ambit_worker_t *worker, const ambit_worker_event_t *input) {
    ambit_rewind_t rewind = ambit_rewind_defaults();
    rewind.center = shot->from.position;
    rewind.radius_m = ARENA_SHOT_RANGE_M + FIGHTER_RADIUS_M;
    rewind.kinds = (uint32_t[]){ARENA_KIND_FIGHTER};
    rewind.kind_count = 1;
    rewind.data = shot;
    rewind.data_size = sizeof *shot;
    return ambit_worker_rewind(worker, input, &rewind);
}

arena_shot_event_t shot_judge_rewound(const shot_t *shot, const scene_t *scene,
                                      const ambit_worker_event_t *answer) {
    trace_t trace = trace_to_wall(shot);
    for (uint32_t i = 0; i < answer->rewound_count; i++) {
        const ambit_rewound_t *drawn = &answer->rewound[i];
        const figure_t *figure = scene_find(scene, drawn->id);
        if (figure && !drawn->destroyed)
            try_figure(&trace, shot, figure, drawn->pose.position);
    }
    return outcome(shot, trace);
}
