#include "sdk/godot/extension/engine.h"

#include <string.h>

#define FUNCTIONS(X)                                                                                         \
    X(ClassdbGetClassTag, classdb_get_class_tag)                                                             \
    X(ClassdbGetMethodBind, classdb_get_method_bind)                                                         \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                      \
    X(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                                         \
    X(ObjectCastTo, object_cast_to)                                                                          \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                                  \
    X(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                                   \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                                        \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                             \
    X(PrintError, print_error)                                                                               \
    X(PrintWarning, print_warning)                                                                           \
    X(StringNameNewWithLatin1Chars, string_name_new_with_latin1_chars)                                       \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                                    \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                               \
    X(VariantCall, variant_call)                                                                             \
    X(VariantConstruct, variant_construct)                                                                   \
    X(VariantDestroy, variant_destroy)                                                                       \
    X(VariantGetIndexed, variant_get_indexed)                                                                \
    X(VariantGetKeyed, variant_get_keyed)                                                                    \
    X(VariantGetObjectInstanceId, variant_get_object_instance_id)                                            \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                                   \
    X(VariantGetType, variant_get_type)                                                                      \
    X(VariantSetKeyed, variant_set_keyed)                                                                    \
    X(VariantStringify, variant_stringify)

static struct {
#define DECLARE(type, name) GDExtensionInterface##type name;
    FUNCTIONS(DECLARE)
    void *node_3d;
    GDExtensionMethodBindPtr is_inside_tree, get_global_transform, set_transform;
} godot;

void engine_load(GDExtensionInterfaceGetProcAddress find) {
#define LOAD(type, name) godot.name = ENGINE_FUNCTION(find, type, name);
    FUNCTIONS(LOAD)
}

name_t engine_name(const char *text) {
    name_t name;
    godot.string_name_new_with_latin1_chars(&name, text, false);
    return name;
}

void engine_free_name(name_t name) {
    godot.variant_get_ptr_destructor(TYPE(STRING_NAME))(&name);
}

// `hash` is of the method's signature, as `godot --dump-extension-api` lists it. Godot keeps old ones
// working.
static GDExtensionMethodBindPtr bind(const char *class_text, const char *method_text, int64_t hash) {
    name_t class_name = engine_name(class_text), method_name = engine_name(method_text);
    GDExtensionMethodBindPtr method = godot.classdb_get_method_bind(&class_name, &method_name, hash);
    engine_free_name(class_name);
    engine_free_name(method_name);
    return method;
}

void engine_bind_nodes(void) {
    name_t name = engine_name("Node3D");
    godot.node_3d = godot.classdb_get_class_tag(&name);
    engine_free_name(name);
    godot.is_inside_tree = bind("Node", "is_inside_tree", 36873697);
    godot.get_global_transform = bind("Node3D", "get_global_transform", 3229777777);
    godot.set_transform = bind("Node3D", "set_transform", 2952846383);
}

void engine_report(bool is_error, const char *text) {
    (is_error ? godot.print_error : godot.print_warning)(text, "Ambit", "addons/ambit", 0, false);
}

GDExtensionVariantType variant_type(const variant_t *variant) {
    return godot.variant_get_type(variant);
}

const void *variant_peek(const variant_t *variant, GDExtensionVariantType type) {
    return variant_type(variant) == type ? godot.variant_get_ptr_internal_getter(type)((void *)variant)
                                         : NULL;
}

variant_t variant_of(GDExtensionVariantType type, const void *value) {
    variant_t variant;
    godot.get_variant_from_type_constructor(type)(&variant, (void *)value);
    return variant;
}

variant_t variant_empty(GDExtensionVariantType type) {
    variant_t variant;
    GDExtensionCallError error;
    godot.variant_construct(type, &variant, NULL, 0, &error);
    return variant;
}

variant_t variant_of_int(int64_t number) {
    return variant_of(TYPE(INT), &number);
}

variant_t variant_of_bool(bool truth) {
    GDExtensionBool byte = truth;
    return variant_of(TYPE(BOOL), &byte);
}

variant_t variant_of_text(const char *text) {
    name_t string;
    godot.string_new_with_utf8_chars(&string, text ? text : "");
    variant_t variant = variant_of(TYPE(STRING), &string);
    godot.variant_get_ptr_destructor(TYPE(STRING))(&string);
    return variant;
}

static variant_t call_method(const variant_t *variant, const char *method, const variant_t *argument) {
    name_t name = engine_name(method);
    GDExtensionConstVariantPtr arguments[] = {argument};
    GDExtensionCallError error;
    variant_t result;
    godot.variant_call((void *)variant, &name, arguments, argument ? 1 : 0, &result, &error);
    engine_free_name(name);
    return result;
}

variant_t variant_of_bytes(const void *bytes, size_t size) {
    variant_t variant = variant_empty(TYPE(PACKED_BYTE_ARRAY)), length = variant_of_int((int64_t)size);
    call_method(&variant, "resize", &length);
    void *array = (void *)variant_peek(&variant, TYPE(PACKED_BYTE_ARRAY));
    uint8_t *start = size ? godot.packed_byte_array_operator_index(array, 0) : NULL;
    if (start)
        memcpy(start, bytes, size);
    return variant;
}

variant_t variant_of_doubles(const double *numbers, size_t count) {
    variant_t list = variant_empty(TYPE(PACKED_FLOAT64_ARRAY));
    for (size_t i = 0; i < count; i++)
        variant_append(&list, variant_of(TYPE(FLOAT), &numbers[i]));
    return list;
}

void variant_free(variant_t variant) {
    godot.variant_destroy(&variant);
}

size_t variant_print(const variant_t *variant, char *text, size_t capacity) {
    name_t string = {0};
    godot.variant_stringify(variant, &string);
    size_t length = (size_t)godot.string_to_utf8_chars(&string, text, capacity ? (int64_t)capacity - 1 : 0);
    if (capacity)
        text[length < capacity ? length : capacity - 1] = 0;
    godot.variant_get_ptr_destructor(TYPE(STRING))(&string);
    return length;
}

int64_t variant_length(const variant_t *list) {
    if (variant_type(list) < TYPE(ARRAY))
        return -1;
    variant_t length = call_method(list, "size", NULL);
    return *(const int64_t *)variant_peek(&length, TYPE(INT));
}

variant_t variant_at(const variant_t *list, int64_t place) {
    variant_t element;
    GDExtensionBool is_valid, is_outside;
    godot.variant_get_indexed(list, place, &element, &is_valid, &is_outside);
    return element;
}

void variant_append(variant_t *list, variant_t element) {
    call_method(list, "append", &element);
    variant_free(element);
}

const uint8_t *variant_bytes(const variant_t *bytes) {
    return godot.packed_byte_array_operator_index_const(variant_peek(bytes, TYPE(PACKED_BYTE_ARRAY)), 0);
}

variant_t variant_keys(const variant_t *dictionary) {
    return call_method(dictionary, "keys", NULL);
}

variant_t variant_get(const variant_t *dictionary, const variant_t *key) {
    variant_t value;
    GDExtensionBool is_valid;
    godot.variant_get_keyed(dictionary, key, &value, &is_valid);
    return value;
}

void variant_put(variant_t *dictionary, const char *key, variant_t value) {
    variant_t text = variant_of_text(key);
    GDExtensionBool is_valid;
    godot.variant_set_keyed(dictionary, &text, &value, &is_valid);
    variant_free(text);
    variant_free(value);
}

uint64_t node_id(const variant_t *variant) {
    uint64_t id = variant_type(variant) == TYPE(OBJECT) ? godot.variant_get_object_instance_id(variant) : 0;
    void *object = node_find(id);
    return object && godot.object_cast_to(object, godot.node_3d) ? id : 0;
}

void *node_find(uint64_t id) {
    return id ? godot.object_get_instance_from_id(id) : NULL;
}

bool node_get_global_transform(void *node, transform_t *transform) {
    GDExtensionBool is_inside;
    godot.object_method_bind_ptrcall(godot.is_inside_tree, node, NULL, &is_inside);
    if (is_inside)
        godot.object_method_bind_ptrcall(godot.get_global_transform, node, NULL, transform);
    return is_inside;
}

void node_set_transform(void *node, const transform_t *transform) {
    GDExtensionConstTypePtr arguments[] = {transform};
    godot.object_method_bind_ptrcall(godot.set_transform, node, arguments, NULL);
}
