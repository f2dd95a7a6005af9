// Where everything stood when this tick began, on both sides of a border: what bots and hands search.
#pragma once

#include "arena.h"

enum { SCENE_CAPACITY = 2048 };

typedef struct {
    uint64_t id;
    uint8_t kind;
    arena_team_t team; // 0 unless it is a fighter
    ambit_vec3_t position;
} figure_t;

typedef struct {
    figure_t figures[SCENE_CAPACITY];
    size_t count;
} scene_t;

// A full scene takes no more, and what it left out cannot be hit.
void scene_add(scene_t *scene, figure_t figure);

// NULL if it is not there.
const figure_t *scene_find(const scene_t *scene, uint64_t id);
// The nearest figure of a kind within `reach_m`, or NULL. Passes over the team `spared`, unless that is 0.
const figure_t *scene_nearest(const scene_t *scene, ambit_vec3_t from, double reach_m, uint8_t kind,
                              arena_team_t spared);
