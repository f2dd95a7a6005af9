// A game's schema at run time: its descriptor, and the codec that the descriptor drives. Games call the typed
// functions that `ambit generate` writes, and those call these. An open schema never changes, so threads may
// share it. docs/schema.md is the guide, and docs/schema-format.md has the bytes and the layout of values.
#ifndef AMBIT_SCHEMA_H
#define AMBIT_SCHEMA_H

#include <ambit/error.h>

AMBIT_BEGIN

enum {
    AMBIT_SCHEMA_VERSION = 1, // of the file and of the descriptor
    AMBIT_MAX_DESCRIPTOR_BYTES = 262144,
    AMBIT_MAX_SCHEMA_NAME = 48, // letters in a name
    AMBIT_RAW_ID = 0,           // an input or a message that starts with this byte is not checked
};

// A compiled schema, as generated code embeds it.
typedef struct ambit_descriptor {
    const uint8_t *bytes;
    size_t size;
} ambit_descriptor_t;

typedef struct ambit_schema ambit_schema_t;

// Names one item, that is a field, an input, a message or an event, of one schema. It is the schema's hash
// with the low 16 bits replaced by the item's place, counted from 1. 0 is no item.
typedef uint64_t ambit_schema_key_t;
#define AMBIT_SCHEMA_PLACE_BITS UINT64_C(0xffff)

// The numbers in a descriptor.

typedef enum ambit_schema_section {
    AMBIT_SCHEMA_FIELD = 0,
    AMBIT_SCHEMA_INPUT = 1,
    AMBIT_SCHEMA_MESSAGE = 2,
    AMBIT_SCHEMA_EVENT = 3,
} ambit_schema_section_t;

typedef enum ambit_schema_form {
    AMBIT_FORM_BOOL = 0,
    AMBIT_FORM_INT = 1,
    AMBIT_FORM_ENUM = 2,
    AMBIT_FORM_FLOAT = 3,
    AMBIT_FORM_VEC2 = 4,
    AMBIT_FORM_VEC3 = 5,
    AMBIT_FORM_ANGLE = 6,
    AMBIT_FORM_QUATERNION = 7,
    AMBIT_FORM_ENTITY = 8,
    AMBIT_FORM_STRING = 9,
    AMBIT_FORM_BYTES = 10,
    AMBIT_FORM_STRUCT = 11,
    AMBIT_FORM_ARRAY = 12,
    AMBIT_FORM_LIST = 13,
    AMBIT_FORM_MAP = 14,
} ambit_schema_form_t;

typedef enum ambit_schema_draw {
    AMBIT_DRAW_STEP = 0,
    AMBIT_DRAW_LINEAR = 1,
    AMBIT_DRAW_ANGLE = 2,
} ambit_schema_draw_t;

// Values that have no type in ambit/types.h.

typedef struct ambit_vec2 {
    double x, y;
} ambit_vec2_t;

typedef struct ambit_quaternion {
    double x, y, z, w;
} ambit_quaternion_t;

// Why a call failed. Wherever one is asked for, NULL will do.
typedef struct ambit_schema_fault {
    size_t offset; // for ambit_schema_open: where the descriptor's bad record starts
    char text[256];
} ambit_schema_fault_t;

// Copies the descriptor, or sets *schema to NULL. AMBIT_ESCHEMA, AMBIT_ENOMEM.
AMBIT_API int ambit_schema_open(const ambit_descriptor_t *descriptor, ambit_schema_t **schema,
                                ambit_schema_fault_t *fault);
// Takes NULL.
AMBIT_API void ambit_schema_close(ambit_schema_t *schema);
AMBIT_API uint64_t ambit_schema_hash(const ambit_schema_t *schema);
// 0 if programs of the two schemas can play together, or AMBIT_ESCHEMA. The fault calls them by these names.
AMBIT_API int ambit_schema_compare(const ambit_schema_t *a, const char *a_name, const ambit_schema_t *b,
                                   const char *b_name, ambit_schema_fault_t *fault);

// Looking things up. `schema` may be NULL, which declares nothing. Names live as long as the schema.

typedef struct ambit_schema_item {
    uint32_t size;
    ambit_schema_section_t section;
    const char *name;
    uint32_t id;
    uint32_t max_bytes;  // encoded
    uint32_t value_size; // in memory
    bool sampled;
} ambit_schema_item_t;

// NULL for an undeclared kind. `variant` may be NULL, or gets the kind's place among those of a `count`, and
// -1 for a kind that has its name to itself.
AMBIT_API const char *ambit_schema_kind_name(const ambit_schema_t *schema, uint32_t kind, int32_t *variant);
// The field that entities of this kind have at this index, or 0.
AMBIT_API ambit_schema_key_t ambit_schema_field(const ambit_schema_t *schema, uint32_t kind, uint32_t index);
// The input, message or event of this id, or 0.
AMBIT_API ambit_schema_key_t ambit_schema_find(const ambit_schema_t *schema, ambit_schema_section_t section,
                                               uint32_t id);
// AMBIT_ESCHEMA for a key that is not this schema's.
AMBIT_API int ambit_schema_get_item(const ambit_schema_t *schema, ambit_schema_key_t key,
                                    ambit_schema_item_t *item);

// The codec. `value` is of the item's generated type, and `value_size` is its sizeof. Each call gives
// AMBIT_ESCHEMA for a key or a size that is not the schema's, and AMBIT_EVALUE for a value that it does not
// allow.

// Returns the size. AMBIT_ECAPACITY unless there is room for the item's max_bytes.
AMBIT_API int ambit_schema_encode(const ambit_schema_t *schema, ambit_schema_key_t key, const void *value,
                                  size_t value_size, uint8_t *bytes, size_t capacity,
                                  ambit_schema_fault_t *fault);
// With a NULL `value` it only checks. After AMBIT_EVALUE the value is all zeros.
AMBIT_API int ambit_schema_decode(const ambit_schema_t *schema, ambit_schema_key_t key, const uint8_t *bytes,
                                  size_t size, void *value, size_t value_size, ambit_schema_fault_t *fault);
// A sampled field's value between two samples, each part by its own way of drawing.
AMBIT_API int ambit_schema_mix(const ambit_schema_t *schema, ambit_schema_key_t key,
                               const ambit_blend_t *blend, void *value, size_t value_size);
// Writes an encoded value as JSON. Returns the whole length, as snprintf does. AMBIT_ENOMEM.
AMBIT_API int ambit_schema_format(const ambit_schema_t *schema, ambit_schema_key_t key, const uint8_t *bytes,
                                  size_t size, char *text, size_t capacity);

AMBIT_END

#endif
