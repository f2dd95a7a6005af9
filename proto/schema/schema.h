// An open schema: the tables that descriptor.c reads from a descriptor, and that the codec walks.
// Every type's children come before it, so no type holds itself, and every size is within its limit.
#pragma once

#include "base/array.h"
#include "base/compiler.h"
#include "base/map.h"
#include "proto/limits.h"

#include <ambit/schema.h>

enum {
    AMB_SCHEMA_SECTIONS = AMBIT_SCHEMA_EVENT + 1,
    AMB_MAX_TYPE_DEPTH = 8,
    AMB_MAX_MAP_ENTRIES = 1024,
    AMB_MAX_SCHEMA_ITEMS = 4096,
    AMB_MAX_SCHEMA_PARTS = 1000000, // types and enum values, counted at every use
    AMB_MAX_ENCODED_BYTES = 65536,
    AMB_MAX_VALUE_BYTES = 524288,
    // The type that grows most when it is decoded is a quaternion of 2 bytes.
    AMB_MAX_SAMPLED_VALUE_BYTES = AMBIT_MAX_SAMPLED_BYTES / 2 * sizeof(ambit_quaternion_t),
};

typedef struct amb_type amb_type_t;

// A struct's member, or with only a name, an enum's value.
typedef struct amb_member {
    const char *name;
    const amb_type_t *type;
    uint32_t value_offset, fixed_offset;
} amb_member_t;

struct amb_type {
    ambit_schema_form_t form;
    ambit_schema_draw_t draw;
    bool clamps;
    double min, max, step;
    int64_t least, most; // of a number, in steps
    uint32_t count;      // of an enum's values or a struct's members; or the bound on elements or bytes
    amb_member_t *members;
    const amb_type_t *element; // a map's is a struct of a key and a value

    unsigned bits; // of a number's code, of one component's, or of a length
    unsigned depth;
    uint64_t parts;
    uint64_t fixed_bytes, packed_bits; // the most, in a field and elsewhere
    uint64_t value_bytes, value_alignment;
    uint32_t elements_offset; // in a value
};

typedef struct amb_item {
    ambit_schema_section_t section;
    const char *name;
    uint32_t id;
    const amb_type_t *type;
    uint8_t audience; // an ambit_audience_t
    bool sampled;
    uint32_t max_bytes;
} amb_item_t;

// By index, the place of each field among the items, counted from 1; or 0.
typedef struct amb_field_set {
    uint16_t places[AMB_MAX_FIELDS];
} amb_field_set_t;

typedef struct amb_kind {
    const char *name;
    uint32_t id, count;
    const amb_field_set_t *fields;
} amb_kind_t;

struct ambit_schema {
    amb_buffer_t descriptor;
    uint64_t hash;
    AMB_ARRAY(amb_type_t) types;
    AMB_ARRAY(amb_item_t) items;
    AMB_ARRAY(amb_field_set_t) field_sets;
    AMB_ARRAY(amb_kind_t) kinds; // sorted by id
    char *names;
    amb_map_t by_id;         // the places of inputs, messages and events, by amb_id_key
    amb_map_t by_name;       // the places of items and kinds, by amb_name_key
    uint32_t shared_indices; // by bit: those that several fields have
    bool has_section[AMB_SCHEMA_SECTIONS];
};

extern const char *const AMB_SECTION_NAMES[AMB_SCHEMA_SECTIONS];

// FNV-1a, which takes a few lines in any language.
uint64_t amb_schema_hash_bytes(const void *bytes, size_t size);

static inline uint64_t amb_id_key(ambit_schema_section_t section, uint32_t id) {
    return (uint64_t)section << 32 | id;
}

// Kinds count as the section AMB_SCHEMA_SECTIONS.
uint64_t amb_name_key(unsigned section, const char *name);

bool amb_schema_is_of(const ambit_schema_t *schema, const ambit_descriptor_t *descriptor);

// These three take a NULL schema, and return NULL for what it does not declare.
const amb_item_t *amb_schema_item(const ambit_schema_t *schema, ambit_schema_key_t key);
const amb_kind_t *amb_schema_kind(const ambit_schema_t *schema, uint32_t kind);
// Also NULL, with the reason in `fault`, if the item's values have another size.
const amb_item_t *amb_schema_sized_item(const ambit_schema_t *schema, ambit_schema_key_t key,
                                        size_t value_size, ambit_schema_fault_t *fault);

// By bit, the indices whose bytes mean something else once an entity goes from one kind to the other.
uint32_t amb_schema_retyped_fields(const ambit_schema_t *schema, uint32_t old_kind, uint32_t new_kind);

// By bit, the indices of a kind's fields.
uint32_t amb_schema_fields_of(const ambit_schema_t *schema, uint32_t kind);

// Writes the fault's text, unless it is NULL, and returns `error`.
int amb_schema_fail(ambit_schema_fault_t *fault, int error, const char *format, ...) AMB_PRINTF(3, 4);

static inline bool amb_item_starts_with_id(const amb_item_t *item) {
    return item->section == AMBIT_SCHEMA_INPUT || item->section == AMBIT_SCHEMA_MESSAGE;
}

static inline unsigned amb_type_components(const amb_type_t *type) {
    return type->form == AMBIT_FORM_VEC3 ? 3 : type->form == AMBIT_FORM_VEC2 ? 2 : 1;
}

// Whether an int's value is an int64_t rather than an int32_t.
static inline bool amb_type_is_wide(const amb_type_t *type) {
    return type->least < INT32_MIN || type->most > INT32_MAX;
}

// layout.c: checks a type's parameters, and works out its sizes. AMBIT_ESCHEMA.
int amb_type_lay_out(amb_type_t *type, ambit_schema_fault_t *fault);

// The bytes of a field that hold one part, and those that hold the count of the innermost list or map around
// it.
typedef struct amb_part {
    size_t start, end;
    size_t count_start, count_end;
} amb_part_t;

// `path` has the places of members and elements, outermost first. False if there is no such part.
bool amb_type_find_part(const amb_type_t *type, const uint32_t *path, size_t depth, amb_part_t *part);
