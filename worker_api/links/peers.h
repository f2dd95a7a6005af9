// The other workers that are linked to one gateway, and the worlds and areas that they declared.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "proto/limits.h"
#include "proto/worker_link.pb-c.h"

#include <ambit/types.h>

// One world of one worker.
typedef struct amb_peer {
    char name[AMB_NAME_BYTES];
    char world[AMB_NAME_BYTES + 2]; // as declared
    uint64_t incarnation;
    bool has_area, is_retiring;
    ambit_box_t area;
} amb_peer_t;

typedef struct amb_peers {
    AMB_ARRAY(amb_peer_t) list;
    uint32_t workers;
    amb_map_t incarnations; // the set of those in `list`
    uint64_t hash;          // of that set, so that equal lists compare at once
    bool known;             // the gateway has sent its list
} amb_peers_t;

void amb_peers_free(amb_peers_t *peers);
// False when out of memory.
bool amb_peers_take(amb_peers_t *peers, const Amb__Link__Peers *message, const char *own_name);
// Finds a worker by name, in any world if `world` is NULL. Returns NULL if there is none.
const amb_peer_t *amb_peers_find(const amb_peers_t *peers, const char *name, const char *world);
// Whether `peers` has a worker of the world that `others` lacks.
bool amb_peers_exceed(const amb_peers_t *peers, const amb_peers_t *others, const char *world);
// Finds a worker that is not retiring and whose area holds the position, or returns NULL.
const amb_peer_t *amb_peers_at(const amb_peers_t *peers, const char *world, ambit_vec3_t position);
