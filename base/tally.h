// Counts names by their addresses, to list the commonest. A zeroed tally is empty; free it with amb_map_free.
#pragma once

#include "base/map.h"

#include <string.h>

typedef amb_map_t amb_tally_t;

// Skips NULL, and without memory, a new name.
static inline void amb_tally_add(amb_tally_t *tally, const char *name) {
    if (name)
        amb_map_put(tally, (uintptr_t)name, amb_map_get(tally, (uintptr_t)name) + 1);
}

// Takes out the commonest name; of equals, the first in the alphabet. NULL when none is left.
static inline const char *amb_tally_take_most(amb_tally_t *tally, size_t *count) {
    amb_map_entry_t entry, most = {0};
    for (size_t cursor = 0; amb_map_next(tally, &cursor, &entry);)
        if (!most.key || entry.value > most.value ||
            (entry.value == most.value && strcmp(amb_map_pointer(entry.key), amb_map_pointer(most.key)) < 0))
            most = entry;
    *count = (size_t)amb_map_remove(tally, most.key);
    return amb_map_pointer(most.key);
}
