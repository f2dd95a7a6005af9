// What interest decided for one client in one tick. Each lane has one, and reuses it from client to client.
#pragma once

#include "gateway/core/interest/ranking.h"

// A mark is an entity's handle below these flags.
enum {
    MARK_HANDLE = (1 << 22) - 1,
    MARK_NEAR = 1 << 22,   // within a focus or its exit margin
    MARK_INSIDE = 1 << 23, // within a focus
    MARK_HELD = 1 << 24,   // in the view: the handle is valid
    MARK_RANGED = 1 << 25, // a root that brings its whole family
    MARK_ALWAYS = 1 << 26, // owned, pinned or global, or an ancestor of one
    MARK_ARRIVING = 1 << 27,
    MARK_OWN = 1 << 28,         // the avatar, one of the few that the client owns, or an ancestor of one
    MARK_UNUSUAL = 1 << 29,     // set by the cap alone
    MARK_EVENTS_SENT = 1 << 30, // so that one that leaves and enters in a tick has them once
};

// A mark counts only under the current stamp, which saves clearing them for each client.
typedef struct mark {
    uint32_t stamp, bits;
} mark_t;

// Every array has room for every entity of the world.
typedef struct verdict {
    uint32_t stamp;
    AMB_ARRAY(mark_t) marks; // by entity

    amb_u32s_t unusual; // held handles that are not simply near and settled
    amb_u32s_t leaving; // handles
    amb_u32s_t owned;   // entities that the client owns and may see
    ranking_t arrivals; // roots of families with members to enter, by distance; below 0 they may not wait

    amb_u32s_t near; // roots with MARK_NEAR, some with FOUND_INSIDE added; emptied if none of them can enter
    size_t inside_count; // of those, with MARK_INSIDE

    amb_u32s_t found; // scratch
    ranking_t ranking;
} verdict_t;

bool verdict_reserve(verdict_t *verdict, size_t entities);
void verdict_clear(verdict_t *verdict);
void verdict_free(verdict_t *verdict);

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

// For arrays that are known to have room.
#define append(array, ...) ((array)->items[(array)->count++] = (__VA_ARGS__))
