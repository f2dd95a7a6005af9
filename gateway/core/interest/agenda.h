// What a client's next tick must look at. Most of a view is plain entities that cannot have reached a
// boundary yet, and those are left out. An agenda is made a little ahead of its use, and fetches the memory
// of what it lists.
#pragma once

#include "gateway/core/interest/viewer.h"

// Each array has room for every entity of the world, or for every handle.
typedef struct agenda {
    AMB_ARRAY(gist_t) gists; // by handle, as the view was before the tick. Fan-out reads them too
    amb_u32s_t handles;      // that are due a look, or are not plain and settled
    amb_u32s_t outsiders;    // taken off the lookout's list
    bool searches;           // the regions, in place of any outsiders
} agenda_t;

bool agenda_reserve(agenda_t *agenda, size_t entities, size_t handles);
void agenda_free(agenda_t *agenda);

// Once in each tick: it advances the viewer's odometer.
void agenda_make(agenda_t *agenda, viewer_t *viewer, const entities_t *entities, int64_t now_ns);

// For arrays that are known to have room.
#define append(array, ...) ((array)->items[(array)->count++] = (__VA_ARGS__))
