// The occluders that the game has given one world, instance or pattern. Each is kept as it goes on the link.
// A zeroed set is empty.
#pragma once

#include "base/map.h"

#include <ambit/occluder.h>

typedef struct amb_stored_occluder {
    bool is_open;
    size_t counted_bytes; // see amb_occluder_bytes
    size_t size;
    uint8_t geometry[]; // a packed Geometry
} amb_stored_occluder_t;

typedef struct amb_occluders {
    amb_map_t by_id;
    size_t counted_bytes;
    const struct amb_occluders *pattern; // of an instance: its declaration's
    amb_map_t flipped; // the ids of the pattern's that are open here and closed there, or the reverse
} amb_occluders_t;

// The set's own, or else its pattern's; or NULL. `is_open` may be NULL.
const amb_stored_occluder_t *amb_occluders_find(const amb_occluders_t *set, uint64_t id, bool *is_open);
// For a checked occluder. Returns whether the geometry is new, or AMBIT_ELIMIT or AMBIT_ENOMEM.
int amb_occluders_set(amb_occluders_t *set, uint64_t id, const ambit_occluder_t *occluder);
// For one that amb_occluders_find has. False without memory.
bool amb_occluders_open(amb_occluders_t *set, uint64_t id, bool is_open);
// False if the set has none of its own with this id.
bool amb_occluders_remove(amb_occluders_t *set, uint64_t id);
// Leaves it empty, with its pattern.
void amb_occluders_free(amb_occluders_t *set);

static inline bool amb_occluders_are_empty(const amb_occluders_t *set) {
    return !set->by_id.count && !set->flipped.count;
}
