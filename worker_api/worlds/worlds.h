// The worlds that a worker has declared, and those that it is serving: each declared world, and every
// instance in use. A world holds its entities, subscribers and players together. Its terms are its
// declaration's, and the first gateway to link sets them.
//
// Invariants:
// - `list` is sorted by name, and each world's declaration covers its name.
// - `by_entity` maps exactly the live entities to their worlds, so no two worlds share an id.
#pragma once

#include "proto/kind_table.h"
#include "proto/name.h"
#include "worker_api/links/gateways.h"
#include "worker_api/players/router.h"
#include "worker_api/rewind/pose_history.h"
#include "worker_api/worlds/schemas.h"

typedef struct amb_declaration {
    char name[AMB_NAME_BYTES];
    ambit_grid_t grid; // these three are as the game asked
    ambit_profile_t profile;
    ambit_rotation_t rotation;
    ambit_box_t area;
    bool has_grid, has_area;
    amb_declared_schema_t schema; // zeroed if it has none
    amb_kind_table_t kinds;
    amb_occluders_t occluders; // of a pattern

    bool agreed;
    amb_store_terms_t terms; // until they are agreed: what the game asked for, or placeholders
    double tick_rate, worker_grace_s;
    uint64_t unjudged_floats; // the first entity placed with floats before the profile was known
} amb_declaration_t;

typedef struct amb_world {
    char name[AMB_NAME_BYTES];
    amb_declaration_t *declaration;
    size_t references; // see amb_world_retain
    amb_store_t store;
    amb_occluders_t occluders;
    amb_pose_history_t pose_history;
    amb_subscribers_t subscribers;
    amb_seats_t seats;
    amb_watermarks_t watermarks;
    amb_router_t router;

    // Of a retirement.
    char heir[AMB_NAME_BYTES]; // the worker that gets the whole world, or empty
    amb_slot_t next_to_leave;
} amb_world_t;

typedef struct amb_worlds {
    AMB_ARRAY(amb_declaration_t *) declarations; // the first is options.world
    AMB_ARRAY(amb_world_t *) list;               // sorted by name
    amb_map_t by_entity;
    amb_histories_t histories;
    amb_rewind_bounds_t rewind_bounds;
    int64_t committed_ns; // the latest commit's time, from which a new world's pose history starts
    amb_schemas_t schemas;
    uint64_t last_removed_epoch; // the highest epoch of any removed entity
    Amb__Link__Stage stage;      // as declared
    bool has_occluder_changes;   // that wait for a commit
    const amb_gateways_t *gateways;
    amb_report_t *report;
} amb_worlds_t;

// worlds.c

void amb_worlds_free(amb_worlds_t *worlds);
// A NULL name means options.world. Returns NULL if the world is not being served.
amb_world_t *amb_worlds_find(const amb_worlds_t *worlds, const char *name);
// Finds a world, or starts serving a declared world or instance. AMBIT_ENOTFOUND, AMBIT_ENOMEM.
int amb_worlds_open(amb_worlds_t *worlds, const char *name, amb_world_t **world);
// Frees the instances that are empty and not retained.
void amb_worlds_sweep(amb_worlds_t *worlds);

// Keeps an instance from being freed, until a matching release.
static inline void amb_world_retain(amb_world_t *world) {
    world->references++;
}

static inline void amb_world_release(amb_world_t *world) {
    world->references--;
}

static inline amb_world_t *amb_worlds_of_entity(const amb_worlds_t *worlds, uint64_t id) {
    return amb_map_get_pointer(&worlds->by_entity, id);
}

// As amb_store_add, and AMBIT_EEXISTS if any world has the id.
int amb_worlds_add_entity(amb_worlds_t *worlds, amb_world_t *world, uint64_t id, amb_slot_t parent,
                          const ambit_pose_t *pose, amb_slot_t *slot);
// Removes an entity and its descendants.
void amb_worlds_remove_entity(amb_worlds_t *worlds, amb_world_t *world, amb_slot_t top,
                              Amb__Link__Cause cause);

// Moves the pose histories on to a commit. `previous_ns` is the last one's time as the clock counts now, or
// 0.
void amb_worlds_advance(amb_worlds_t *worlds, int64_t time_ns, int64_t previous_ns);
// Before a tick's commit: calls amb_store_prepare_commit on every store, with the epoch for new entities,
// and notes where the avatars are.
void amb_worlds_prepare_commit(amb_worlds_t *worlds, uint64_t epoch);
// Writes the world's changes into the commits that have begun, and ends its store's tick.
void amb_world_publish(amb_world_t *world, amb_pose_batch_t *batch);

void amb_worlds_validate(const amb_worlds_t *worlds);

// declaration.c

// Adds a declaration, or changes one's area.
int amb_worlds_declare(amb_worlds_t *worlds, const ambit_worker_world_t *options);
// Returns the declaration of exactly this name, or else the NAME/* that covers it, or else NULL.
amb_declaration_t *amb_worlds_declaration(const amb_worlds_t *worlds, const char *name);
void amb_worlds_send_declarations(const amb_worlds_t *worlds, amb_link_t *link);

// agreement.c

// Checks a gateway's terms for a declared name against the game's, and against those of any other linked
// gateway. With no other gateway, it adopts the terms. On a mismatch it fails the link and returns false.
bool amb_worlds_agree(amb_worlds_t *worlds, const amb_gateways_t *gateways, amb_link_t *link,
                      const char *name, const Amb__Link__Terms *terms);
