// A schema as its file gives it, with names and lines: what the writers of each language read. All of its
// memory is the source's.
#pragma once

#include "tools/generate/source.h"

#include <ambit/schema.h>
#include <ambit/worker.h>

typedef struct type type_t;

// A struct's member, or without a type, an enum's value.
typedef struct member {
    const char *name;
    unsigned line;
    const type_t *type;
} member_t;

struct type {
    const char *name; // under `types`, or made from where it stands, as in "inventory_item"
    bool is_declared; // under `types`
    unsigned line;
    const char *subject; // for messages
    size_t place;
    const type_t *next;

    ambit_schema_form_t form;
    ambit_schema_draw_t draw;
    bool clamps;
    int64_t least, most;   // of an int
    double min, max, step; // of a float or a vector
    int64_t bits;
    int64_t count; // of members or values; or the bound on elements or bytes
    member_t *members;
    const type_t *element; // a map's is a struct of `key` and `value`
};

typedef struct item {
    ambit_schema_section_t section;
    const char *name;
    unsigned line;
    const char *subject;
    int64_t id;
    const type_t *type;
    ambit_audience_t audience;
    bool sampled;
    uint32_t max_bytes;
} item_t;

typedef struct kind {
    const char *name;
    unsigned line;
    int64_t id, count;
    uint32_t *fields; // places among the items, ascending
    size_t field_count;
} kind_t;

typedef struct game {
    const type_t *first_type; // a list, in which each type comes after those that it holds
    size_t type_count;
    item_t *items; // fields, inputs, messages and events, in that order
    size_t item_count;
    kind_t *kinds; // by id
    size_t kind_count;
    ambit_descriptor_t descriptor;
    uint64_t hash;
} game_t;

extern const char *const SECTION_WORDS[AMBIT_SCHEMA_EVENT + 1]; // "field", "input", "message", "event"

// Reads a schema's file and makes its descriptor. False after a mistake.
bool game_compile(source_t *source, const uint8_t *bytes, size_t size, game_t *game);

// Whether a type has parts, or names of its own: all but booleans, numbers, vectors and ids.
static inline bool type_is_composed(const type_t *type) {
    return type->form == AMBIT_FORM_ENUM || type->form >= AMBIT_FORM_STRING;
}
