// The few things that the extension needs of Godot, in C's terms. Only engine.c calls Godot's interface for
// values and nodes. A function that returns a variant_t gives it to the caller; one that takes a variant_t,
// and not a pointer to one, takes it over.
#pragma once

#include <ambit/types.h>
#include <gdextension_interface.h>

// A Variant of a Godot in single precision. All zeros is null.
typedef struct variant {
    uint64_t opaque[3];
} variant_t;

// A String or a StringName.
typedef struct name {
    void *opaque;
} name_t;

// A Transform3D.
typedef struct transform {
    float rows[3][3];
    ambit_vec3f_t origin;
} transform_t;

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

// Only a function without parameters may be cast to any other without a warning.
#define ENGINE_FUNCTION(find, type, name) ((GDExtensionInterface##type)(void (*)(void))(find)(#name))

void engine_load(GDExtensionInterfaceGetProcAddress find);
// Call it once Godot has its scene classes.
void engine_bind_nodes(void);
void engine_report(bool is_error, const char *text);
// For text that lives as long as the extension.
name_t engine_name(const char *text);
void engine_free_name(name_t name);

GDExtensionVariantType variant_type(const variant_t *variant);
// The value within, such as an int64_t or a transform_t, or NULL if it has another type.
const void *variant_peek(const variant_t *variant, GDExtensionVariantType type);
variant_t variant_of(GDExtensionVariantType type, const void *value);
variant_t variant_empty(GDExtensionVariantType type);
variant_t variant_of_int(int64_t number);
variant_t variant_of_bool(bool truth);
variant_t variant_of_text(const char *text);
variant_t variant_of_bytes(const void *bytes, size_t size);
variant_t variant_of_doubles(const double *numbers, size_t count);
void variant_free(variant_t variant);

// As snprintf does, in UTF-8.
size_t variant_print(const variant_t *variant, char *text, size_t capacity);
// Of an Array or a packed array, or else -1.
int64_t variant_length(const variant_t *list);
variant_t variant_at(const variant_t *list, int64_t place);
void variant_append(variant_t *list, variant_t element);
// Of a PackedByteArray that is not empty.
const uint8_t *variant_bytes(const variant_t *bytes);

variant_t variant_keys(const variant_t *dictionary);
variant_t variant_get(const variant_t *dictionary, const variant_t *key);
void variant_put(variant_t *dictionary, const char *key, variant_t value);

// The instance id of a living Node3D, or else 0.
uint64_t node_id(const variant_t *variant);
// NULL once the node is freed.
void *node_find(uint64_t id);
// False for a node that is outside the tree.
bool node_get_global_transform(void *node, transform_t *transform);
void node_set_transform(void *node, const transform_t *transform);
