// Chooses the worker that gets an entity or a seat of a retiring worker. A world that is not divided by areas
// stays in one piece.
#pragma once

#include "worker_api/worlds/worlds.h"

// The candidates for one world. They last until the next poll.
typedef struct amb_heirs {
    const amb_peer_t *whole;                  // gets everything; or NULL
    AMB_ARRAY(const amb_peer_t *) neighbours; // otherwise: the workers that have an area
} amb_heirs_t;

// `successor` is the name that the game gave, or empty. False if no worker can take the world, or without
// memory.
bool amb_heirs_find(amb_heirs_t *heirs, const amb_gateways_t *gateways, amb_world_t *world,
                    const char *successor);
const amb_peer_t *amb_heirs_at(const amb_heirs_t *heirs, ambit_vec3_t position);
// Whether every linked gateway lists them. Players on a gateway that does not would be lost until it does.
bool amb_heirs_are_ready(const amb_heirs_t *heirs, const amb_gateways_t *gateways);
