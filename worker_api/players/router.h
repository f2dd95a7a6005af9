// Gives the game each input and message of one world once and in order, and answers each with a Receipt. A
// gateway keeps what has not been taken, and sends it again, so nothing waits here.
#pragma once

#include "worker_api/players/watermarks.h"

typedef struct amb_router {
    const char *world;
    const ambit_schema_t *schema; // or NULL
    const amb_store_t *store;
    amb_seats_t *seats;
    amb_report_t *report;
    amb_watermarks_t *watermarks;
} amb_router_t;

// What the handovers say of a target.
typedef struct amb_whereabouts {
    const char *taker; // the worker that it was last handed to, or NULL
    bool is_leaving;   // its handover waits only for the game to read what it has been sent
} amb_whereabouts_t;

// An Input or a Message.
typedef struct amb_routed {
    const char *world;
    amb_target_t target;
    const Amb__Link__Order *order;
    bool for_avatar;
    ambit_worker_event_t event;
} amb_routed_t;

amb_routed_t amb_routed_input(const Amb__Link__Input *input);
amb_routed_t amb_routed_message(const Amb__Link__Message *message);

// `router` is NULL if the worker is not serving the world.
void amb_router_route(amb_router_t *router, amb_link_t *link, const amb_routed_t *routed,
                      amb_whereabouts_t whereabouts);
