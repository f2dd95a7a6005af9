// Where things are, for the live map. It only reads, keeps nothing, and is called between ticks.
// Pointers and names live until the next call into the core. Start each cursor at 0.
#pragma once

#include "gateway/core/gateway.h"
#include "gateway/core/interest/shape.h"

typedef struct instance instance_t;

typedef struct surveyed_world {
    const instance_t *instance;
    const char *name;
    const world_settings_t *settings;
    size_t clients, entities;
} surveyed_world_t;

typedef struct surveyed_worker {
    const void *mark; // as in its entities
    const char *name;
    size_t entities;
} surveyed_worker_t;

typedef struct surveyed_entity {
    uint64_t id;
    ambit_vec3_t absolute;
    const void *worker_mark; // NULL once its worker is lost
    uint32_t kind;
} surveyed_entity_t;

typedef struct surveyed_region {
    ambit_box_t bounds;
    uint32_t entities, foci;
} surveyed_region_t;

typedef struct surveyed_focus {
    shape_t shape;
    double half_angle_rad; // 0 unless it is a cone
    ambit_vec3_t axis;
} surveyed_focus_t;

typedef struct surveyed_count {
    ambit_box_t cell;
    uint64_t count; // of all kinds
} surveyed_count_t;

typedef struct surveyed_client {
    const client_t *client;
    uint64_t player, avatar;
    const char *world, *transport;
    uint32_t visible;
    bool gets_counts; // for one of its foci
    double round_trip_s;
    uint32_t focus_count; // of those in effect
    surveyed_focus_t foci[AMB_MAX_FOCI];
} surveyed_client_t;

typedef struct surveyed_neighbours {
    uint64_t previous, next;
} surveyed_neighbours_t;

bool survey_next_world(const gateway_t *gateway, size_t *cursor, surveyed_world_t *world);
bool survey_next_worker(const instance_t *instance, size_t *cursor, surveyed_worker_t *worker);
bool survey_next_entity(const instance_t *instance, size_t *cursor, surveyed_entity_t *entity);
// The subscribed ones.
bool survey_next_region(const instance_t *instance, size_t *cursor, surveyed_region_t *region);
bool survey_next_client(const instance_t *instance, size_t *cursor, surveyed_client_t *client);
// How far a playing client's foci see the kinds that have a range, where that is not their own size.
bool survey_next_range(const client_t *client, size_t *cursor, surveyed_focus_t *range);
// The entities that a playing client has been sent and has not been told to let go of.
bool survey_next_in_view(const client_t *client, size_t *cursor, surveyed_entity_t *entity);
// The cells that a playing client has been sent counts of.
bool survey_next_count(const client_t *client, size_t *cursor, surveyed_count_t *count);

// The ids on either side of `player` among an instance's clients, round the ends. 0 if it has no client.
surveyed_neighbours_t survey_neighbours(const instance_t *instance, uint64_t player);
// Of several connections, one that plays. NULL if the player has none.
const client_t *survey_find_player(const gateway_t *gateway, uint64_t player);
// False unless it plays.
bool survey_client(const client_t *client, surveyed_client_t *surveyed);
