// The handovers that are wanted and have not begun. The game asks for one, or an entity leaves the worker's
// area. Invariant: `index` maps the id of each request, and no other, to its place in `list`.
#pragma once

#include "base/expiring_set.h"
#include "worker_api/worlds/worlds.h"

enum {
    AMB_MAX_HANDOVERS_PER_TICK = 1024, // the rest wait for the next tick
    AMB_MAX_HANDOVER_FIELD_BYTES = 8 * 1024 * 1024,
};

typedef struct amb_handover_request {
    uint64_t id, serial; // of the family's root
    char to[AMB_NAME_BYTES];
    amb_buffer_t data;
    bool has_unread;     // the game has yet to read an event about the family, such as HANDOVER_DUE
    bool awaits_reading; // the game has yet to read inputs or messages for the family, so it takes no more
} amb_handover_request_t;

typedef struct amb_requests {
    bool by_area;
    double hysteresis_m;
    amb_report_t *report;

    AMB_ARRAY(amb_handover_request_t) list;
    amb_map_t index;                 // id to its place in `list`, plus one
    int64_t full_scan_at_ns;         // when entities that have not moved are next compared with the areas
    amb_expiring_set_t cooling_down; // ids whose handover has just failed
} amb_requests_t;

void amb_requests_free(amb_requests_t *requests);

// Adds a request, or replaces the entity's. False when out of memory.
bool amb_requests_add(amb_requests_t *requests, const amb_stored_entity_t *root, const char *to,
                      const void *data, size_t size);
// Whether the library may request the root by itself: it is not requested yet, and has not just come back.
bool amb_requests_may_announce(const amb_requests_t *requests, uint64_t id);
// Adds a request, and tells the game with HANDOVER_DUE. Out of memory it does neither.
void amb_requests_announce(amb_requests_t *requests, const amb_world_t *world,
                           const amb_stored_entity_t *root, const char *to);
// The request for the family of the entity, or NULL.
amb_handover_request_t *amb_requests_of_member(const amb_requests_t *requests, const amb_world_t *world,
                                               uint64_t id);
void amb_requests_cancel(amb_requests_t *requests, uint64_t id);
// After a failed handover: the entity is not requested by area for a second.
void amb_requests_cool_down(amb_requests_t *requests, uint64_t id, int64_t now_ns);
void amb_requests_expire(amb_requests_t *requests, int64_t now_ns);

// Before a tick is published: requests the roots that have gone into another worker's area, and tells the
// game.
void amb_requests_check_areas(amb_requests_t *requests, const amb_worlds_t *worlds,
                              const amb_gateways_t *gateways, int64_t now_ns);
// For when an area has changed: the next check looks at every entity.
void amb_requests_rescan(amb_requests_t *requests);

void amb_requests_validate(const amb_requests_t *requests);
