// Reads types. Whether their numbers make sense is for the library's reader of descriptors to say.
#pragma once

#include "base/map.h"
#include "tools/generate/game.h"
#include "tools/generate/mapping.h"

typedef struct declared_type declared_type_t;

// Start with the first two members set, and free `by_name` at the end.
typedef struct type_reader {
    source_t *source;
    game_t *game;
    type_t *last;
    declared_type_t *declared;
    size_t declared_count;
    amb_map_t by_name;
    unsigned depth;
} type_reader_t;

// Reads the section `types`, which may be NULL.
bool read_declared_types(type_reader_t *reader, const node_t *section);

// These two return NULL after a mistake. `name` is for a type that is spelled out in place.

// A type's name, or a mapping with `type`, that type's keys, and `other_keys`.
const type_t *read_type(type_reader_t *reader, const node_t *node, const char *name, const char *subject,
                        const char *other_keys);
// The struct of a mapping's `members`.
const type_t *read_members_as_type(type_reader_t *reader, const mapping_t *owner, const char *name);
