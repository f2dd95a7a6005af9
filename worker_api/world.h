// The worlds that a worker has declared, and the ones that it is serving: each declared world, and every
// instance in use. A world's terms are its declaration's, which the first gateway settles for all.
#pragma once

#include "proto/name.h"
#include "worker_api/link/feed.h"
#include "worker_api/link/fleet.h"

typedef struct amb_declaration {
    char name[AMB_NAME_BYTES];
    ambit_grid_t grid; // these three are as the game asked
    ambit_profile_t profile;
    ambit_rotation_t rotation;
    ambit_box_t area;
    bool has_grid, has_area;

    bool agreed;
    amb_store_terms_t terms; // until agreed, the best guess
    double tick_rate, worker_grace_s;
    uint64_t unjudged_floats; // the first entity placed with floats while the profile was not known
} amb_declaration_t;

typedef struct amb_world {
    char name[AMB_NAME_BYTES];
    amb_declaration_t *declaration;
    amb_store_t store;
    AMB_ARRAY(amb_feed_t *) feeds;
    amb_buffer_t events; // this tick's, as an item queue

    amb_map_t seats;                      // player to amb_seat_t
    amb_u64s_t unsent;                    // players whose seat has changed
    amb_map_t input_orders;               // player to the order of its inputs
    amb_u64s_t reordering;                // players with inputs that wait for earlier ones
    amb_map_t entity_trails, seat_trails; // id or player to the amb_parcel_t that it left in
} amb_world_t;

typedef struct amb_worlds {
    AMB_ARRAY(amb_declaration_t *) declarations; // the first is options.world
    AMB_ARRAY(amb_world_t *) list;               // sorted by name
    amb_map_t homes;                             // entity id to world
    uint64_t last_removed_epoch;                 // the highest, so that a reused id wins over it
    amb_report_t *report;
} amb_worlds_t;

// world.c

void amb_worlds_free(amb_worlds_t *worlds);
// NULL names the first world. Returns NULL if it is not in use.
amb_world_t *amb_worlds_find(const amb_worlds_t *worlds, const char *name);
// Makes a declared world or instance if need be. AMBIT_ENOTFOUND, AMBIT_ENOMEM.
int amb_worlds_open(amb_worlds_t *worlds, const char *name, amb_world_t **world);
// Frees the instances in which nothing is left.
void amb_worlds_sweep(amb_worlds_t *worlds);

static inline amb_world_t *amb_worlds_home(const amb_worlds_t *worlds, uint64_t id) {
    return amb_map_get_pointer(&worlds->homes, id);
}

// As amb_store_add, and AMBIT_EEXISTS if any world has the id.
int amb_worlds_add_entity(amb_worlds_t *worlds, amb_world_t *world, uint64_t id, amb_slot_t parent,
                          const ambit_pose_t *pose, amb_slot_t *slot);
// With its descendants.
void amb_worlds_remove_entity(amb_worlds_t *worlds, amb_world_t *world, amb_slot_t top,
                              Amb__Link__Cause cause);

// A gateway's feed, or NULL. Opening makes one if need be; out of memory it fails the link.
amb_feed_t *amb_world_feed(const amb_world_t *world, uint64_t gateway);
amb_feed_t *amb_world_open_feed(amb_world_t *world, amb_uplink_t *link);
void amb_world_close_feed(amb_world_t *world, const amb_uplink_t *link);

// declaration.c

// Adds a declaration, or changes one's area.
int amb_worlds_declare(amb_worlds_t *worlds, const ambit_worker_world_t *options);
// The exact declaration of a name, else the one for all its instances, else NULL.
amb_declaration_t *amb_worlds_declaration(const amb_worlds_t *worlds, const char *name);
void amb_worlds_send_declarations(const amb_worlds_t *worlds, amb_uplink_t *link);

// agreement.c

// Checks a gateway's terms for a name, and adopts them unless another gateway's bind. On a mismatch it fails
// the link and returns false.
bool amb_worlds_agree(amb_worlds_t *worlds, const amb_fleet_t *fleet, amb_uplink_t *link, const char *name,
                      const Amb__Link__Terms *terms);
