// What interest decided for one client in one tick. Each lane has one, and reuses it from client to client.
#pragma once

#include "gateway/core/interest/agenda.h"
#include "gateway/core/interest/ranking.h"

// A mark is an entity's handle below these flags.
enum {
    MARK_HANDLE = (1 << 22) - 1,
    MARK_HELD = 1 << 22,   // in the view: the handle is valid
    MARK_RANGED = 1 << 23, // a root that brings its whole family
    MARK_ALWAYS = 1 << 24, // owned, pinned or global, or an ancestor of one
    MARK_ARRIVING = 1 << 25,
    MARK_OWN = 1 << 26,         // the avatar, one of the few that the client owns, or an ancestor of one
    MARK_UNUSUAL = 1 << 27,     // set by the cap alone
    MARK_EVENTS_SENT = 1 << 28, // so that one that leaves and enters in a tick has them once
};

// A mark counts only under the current stamp, which saves clearing them for each client.
typedef struct mark {
    uint32_t stamp, bits;
} mark_t;

// Every array has room for every entity of the world.
typedef struct verdict {
    agenda_t agenda; // the next client's, once this one's poses are scheduled
    uint32_t stamp;
    AMB_ARRAY(mark_t) marks; // by entity

    amb_u32s_t unusual; // held handles that are not simply near and settled
    amb_u32s_t leaving; // handles
    amb_u32s_t owned;   // entities that the client owns and may see
    ranking_t arrivals; // roots of families with members to enter, by distance; below 0 they may not wait

    unsigned view_searches; // for an entity without a mark
    bool marks_whole_view;  // or else a plain entity in view may have no mark

    amb_u32s_t found; // scratch
    ranking_t ranking;
} verdict_t;

bool verdict_reserve(verdict_t *verdict, size_t entities);
void verdict_clear(verdict_t *verdict);
void verdict_free(verdict_t *verdict);
// Once for each root.
void verdict_add_arrival(verdict_t *verdict, const entities_t *entities, uint32_t root);

static inline uint32_t verdict_mark(const verdict_t *verdict, uint32_t entity) {
    const mark_t *mark = &verdict->marks.items[entity];
    return mark->stamp == verdict->stamp ? mark->bits : 0;
}

static inline void verdict_set_mark(verdict_t *verdict, uint32_t entity, uint32_t bits) {
    verdict->marks.items[entity] = (mark_t){verdict->stamp, bits};
}

static inline void verdict_add_mark(verdict_t *verdict, uint32_t entity, uint32_t bits) {
    verdict_set_mark(verdict, entity, verdict_mark(verdict, entity) | bits);
}
