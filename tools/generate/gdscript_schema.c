#include "base/number.h"
#include "tools/generate/gdscript.h"
#include "tools/generate/names.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BYTES_PER_LINE = 48 };

#define TEXT(...) source_print(output->source, __VA_ARGS__)

// GDScript's keywords and types, what a RefCounted has already, and the classes of Godot's that an item's
// struct could be named as.
static const char RESERVED[] =
    " and as assert await bool break breakpoint class class_name const continue elif else enum extends false"
    " float for func if in int is match namespace not null or pass preload property_list_changed return"
    " script script_changed self signal static super trait true var void when while yield"
    " INF NAN PI TAU InputEvent VisualShaderNodeInput ";

// No name ends in an underscore, so adding one makes no two alike.
static const char *safe(output_t *output, const char *name) {
    return strstr(RESERVED, TEXT(" %s ", name)) ? TEXT("%s_", name) : name;
}

const char *gdscript_schema_class(output_t *output) {
    return TEXT("%sSchema", name_in_pascal_case(output->source, output->stem));
}

static bool is_wide(const type_t *type) {
    return type->least < INT32_MIN || type->most > INT32_MAX;
}

// Godot's vectors are floats, which tell 2^22 steps apart with room for rounding.
static bool needs_doubles(const type_t *type) {
    return fmax(fabs(type->min), fabs(type->max)) / type->step > 0x1p22;
}

static bool is_struct_of_item(const output_t *output, const type_t *type) {
    for (size_t i = 0; i < output->game->item_count; i++)
        if (output->game->items[i].type == type)
            return output->game->items[i].section != AMBIT_SCHEMA_FIELD && !type->is_declared;
    return false;
}

// A class may not have the name of one of Godot's, which has a thousand. None of them ends in "Type".
static const char *own_name(output_t *output, const type_t *type) {
    const char *name = name_in_pascal_case(output->source, type->name);
    return is_struct_of_item(output, type) ? safe(output, name) : TEXT("%sType", name);
}

// GDScript has no typed collections within typed collections.
static const char *element_name(output_t *output, const type_t *type) {
    return type->form == AMBIT_FORM_MAP     ? "Dictionary"
           : type->form > AMBIT_FORM_STRUCT ? "Array"
                                            : gdscript_type_name(output, type);
}

const char *gdscript_type_name(output_t *output, const type_t *type) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return "bool";
    case AMBIT_FORM_INT:
    case AMBIT_FORM_ENTITY:
        return "int";
    case AMBIT_FORM_VEC2:
        return needs_doubles(type) ? "PackedFloat64Array" : "Vector2";
    case AMBIT_FORM_VEC3:
        return needs_doubles(type) ? "PackedFloat64Array" : "Vector3";
    case AMBIT_FORM_QUATERNION:
        return "Quaternion";
    case AMBIT_FORM_STRING:
        return "String";
    case AMBIT_FORM_BYTES:
        return "PackedByteArray";
    case AMBIT_FORM_ENUM:
    case AMBIT_FORM_STRUCT:
        return TEXT("%s.%s", gdscript_schema_class(output), own_name(output, type));
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
        return TEXT("Array[%s]", element_name(output, type->element));
    case AMBIT_FORM_MAP:
        return TEXT("Dictionary[%s, %s]", element_name(output, type->element->members[0].type),
                    element_name(output, type->element->members[1].type));
    default:
        return "float";
    }
}

// A value in memory, as docs/schema-format.md lays it out.
typedef struct layout {
    size_t size, alignment;
} layout_t;

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

// Adds `count` parts to a struct, and returns where they start.
static size_t add_parts(layout_t *whole, layout_t part, int64_t count) {
    size_t offset = round_up(whole->size, part.alignment);
    whole->size = offset + part.size * (size_t)count;
    whole->alignment = part.alignment > whole->alignment ? part.alignment : whole->alignment;
    return offset;
}

static layout_t before_elements(const type_t *type) {
    return type->form == AMBIT_FORM_ARRAY ? (layout_t){0, 1} : (layout_t){4, 4};
}

static layout_t layout_of(const type_t *type) {
    static const layout_t PLAIN[] = {
        [AMBIT_FORM_BOOL] = {1, 1},  [AMBIT_FORM_INT] = {4, 4},         [AMBIT_FORM_ENUM] = {4, 4},
        [AMBIT_FORM_FLOAT] = {8, 8}, [AMBIT_FORM_VEC2] = {16, 8},       [AMBIT_FORM_VEC3] = {24, 8},
        [AMBIT_FORM_ANGLE] = {8, 8}, [AMBIT_FORM_QUATERNION] = {32, 8}, [AMBIT_FORM_ENTITY] = {8, 8}};
    if (type->form <= AMBIT_FORM_ENTITY)
        return type->form == AMBIT_FORM_INT && is_wide(type) ? (layout_t){8, 8} : PLAIN[type->form];
    if (type->form == AMBIT_FORM_STRING)
        return (layout_t){(size_t)type->count + 1, 1};
    layout_t whole = type->form == AMBIT_FORM_STRUCT ? (layout_t){0, 1} : before_elements(type);
    if (type->form == AMBIT_FORM_STRUCT)
        for (int64_t i = 0; i < type->count; i++)
            add_parts(&whole, layout_of(type->members[i].type), 1);
    else
        add_parts(&whole, type->form == AMBIT_FORM_BYTES ? (layout_t){1, 1} : layout_of(type->element),
                  type->count);
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}

// The allowed value that is nearest to zero.
static const char *default_of(output_t *output, const type_t *type) {
    char text[AMB_NUMBER_TEXT_BYTES];
    amb_number_format(fmin(fmax(0, type->min), type->max), text);
    const char *name = gdscript_type_name(output, type);
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return "false";
    case AMBIT_FORM_INT:
        return TEXT("%" PRId64, type->least > 0 ? type->least : type->most < 0 ? type->most : 0);
    case AMBIT_FORM_ENUM:
        return TEXT("(0 as %s)", name);
    case AMBIT_FORM_FLOAT:
        return TEXT("float(%s)", text);
    case AMBIT_FORM_ANGLE:
        return "0.0";
    case AMBIT_FORM_ENTITY:
        return "0";
    case AMBIT_FORM_VEC2:
    case AMBIT_FORM_VEC3: {
        const char *axes =
            TEXT("%s, %s%s", text, text, type->form == AMBIT_FORM_VEC3 ? TEXT(", %s", text) : "");
        return needs_doubles(type) ? TEXT("%s([%s])", name, axes) : TEXT("%s(%s)", name, axes);
    }
    case AMBIT_FORM_STRUCT:
        return TEXT("%s.new()", name);
    default:
        return type->form > AMBIT_FORM_STRUCT
                   ? TEXT("%s._new_%zu()", gdscript_schema_class(output), type->place)
                   : TEXT("%s()", name);
    }
}

// Names AmbitPacker's methods for a type that has no parts of its own, and gives their last argument.
static const char *packer_word(output_t *output, const type_t *type, const char **bound) {
    static const char *const WORDS[] = {[AMBIT_FORM_BOOL] = "bool",    [AMBIT_FORM_INT] = "int32",
                                        [AMBIT_FORM_ENUM] = "int32",   [AMBIT_FORM_FLOAT] = "float",
                                        [AMBIT_FORM_VEC2] = "vector2", [AMBIT_FORM_VEC3] = "vector3",
                                        [AMBIT_FORM_ANGLE] = "float",  [AMBIT_FORM_QUATERNION] = "quaternion",
                                        [AMBIT_FORM_ENTITY] = "int64", [AMBIT_FORM_STRING] = "string",
                                        [AMBIT_FORM_BYTES] = "bytes"};
    *bound = type->form >= AMBIT_FORM_STRING ? TEXT(", %" PRId64, type->count) : "";
    if ((type->form == AMBIT_FORM_VEC2 || type->form == AMBIT_FORM_VEC3) && needs_doubles(type)) {
        *bound = type->form == AMBIT_FORM_VEC2 ? ", 2" : ", 3";
        return "doubles";
    }
    return type->form == AMBIT_FORM_INT && is_wide(type) ? "int64" : WORDS[type->form];
}

static const char *put(output_t *output, const type_t *type, const char *at, const char *value) {
    if (type->form >= AMBIT_FORM_STRUCT)
        return TEXT("_put_%zu(packer, %s, %s)", type->place, at, value);
    const char *bound, *word = packer_word(output, type, &bound);
    if (type->form == AMBIT_FORM_INT && type->clamps)
        value = TEXT("clampi(%s, %" PRId64 ", %" PRId64 ")", value, type->least, type->most);
    return TEXT("packer.put_%s(%s, %s%s)", word, at, value, bound);
}

static const char *take(output_t *output, const type_t *type, const char *at) {
    if (type->form >= AMBIT_FORM_STRUCT)
        return TEXT("_take_%zu(packer, %s)", type->place, at);
    const char *bound, *word = packer_word(output, type, &bound);
    const char *taken = TEXT("packer.take_%s(%s%s)", word, at, bound);
    return type->form == AMBIT_FORM_ENUM ? TEXT("(%s as %s)", taken, gdscript_type_name(output, type))
                                         : taken;
}

static void write_enum(output_t *output, const type_t *type) {
    emit(output, "\n## A newer worker may send a greater value.\nenum %s {\n",
         output_define(output, type->line, "%s", own_name(output, type)));
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "\t%s,\n", safe(output, name_in_capitals(output->source, type->members[i].name)));
    emit(output, "}\n");
}

static void write_class(output_t *output, const type_t *type) {
    const member_t *members = type->members, *end = members + type->count;
    emit(output, "\n\nclass %s:\n", output_define(output, type->line, "%s", own_name(output, type)));
    if (!type->count) {
        emit(output, "\tpass\n");
        return;
    }
    for (const member_t *member = members; member < end; member++) {
        const char *bounds = output_bounds(output, member->type);
        emit(output, "\tvar %s: %s%s%s\n", safe(output, member->name),
             gdscript_type_name(output, member->type), *bounds ? " ## " : "", bounds);
    }
    emit(output, "\n\tfunc _init(\n");
    for (const member_t *member = members; member < end; member++)
        emit(output, "\t\t_%s: %s = %s,\n", member->name, gdscript_type_name(output, member->type),
             default_of(output, member->type));
    emit(output, "\t) -> void:\n");
    for (const member_t *member = members; member < end; member++)
        emit(output, "\t\t%s = _%s\n", safe(output, member->name), member->name);
}

// A collection that stands within another is not typed, so neither is the parameter.
static void begin_put(output_t *output, const type_t *type) {
    emit(output, "\n\nstatic func _put_%zu(packer: AmbitPacker, at: int, value: %s) -> void:\n", type->place,
         element_name(output, type));
}

static void begin_take(output_t *output, const type_t *type) {
    emit(output, "\n\nstatic func _take_%zu(packer: AmbitPacker, at: int) -> %s:\n", type->place,
         gdscript_type_name(output, type));
}

static void write_struct_packing(output_t *output, const type_t *type) {
    const member_t *members = type->members, *end = members + type->count;
    layout_t whole = {0, 1};
    begin_put(output, type);
    emit(output, "\tif not packer.has(value, \"%s\"):\n\t\treturn\n", own_name(output, type));
    for (const member_t *member = members; member < end; member++)
        emit(output, "\t%s\n",
             put(output, member->type, TEXT("at + %zu", add_parts(&whole, layout_of(member->type), 1)),
                 TEXT("value.%s", safe(output, member->name))));
    whole = (layout_t){0, 1};
    begin_take(output, type);
    emit(output, "\treturn %s.new(\n", own_name(output, type));
    for (const member_t *member = members; member < end; member++)
        emit(output, "\t\t%s,\n",
             take(output, member->type, TEXT("at + %zu", add_parts(&whole, layout_of(member->type), 1))));
    emit(output, "\t)\n");
}

static void write_collection_packing(output_t *output, const type_t *type) {
    const type_t *element = type->element;
    bool is_array = type->form == AMBIT_FORM_ARRAY;
    layout_t whole = before_elements(type), one = layout_of(element);
    const char *at = TEXT("at + %zu + i * %zu", add_parts(&whole, one, 1), one.size);
    const char *name = gdscript_type_name(output, type), *putting, *taking;
    if (type->form == AMBIT_FORM_MAP) {
        const type_t *key = element->members[0].type, *value = element->members[1].type;
        const char *value_at =
            TEXT("%s + %zu", at, round_up(layout_of(key).size, layout_of(value).alignment));
        putting = TEXT("%s\n\t\t%s", put(output, key, at, "keys[i]"),
                       put(output, value, value_at, "value[keys[i]]"));
        taking = TEXT("value[%s] = %s", take(output, key, at), take(output, value, value_at));
    } else {
        putting = put(output, element, at, "value[i]");
        taking = TEXT("value.append(%s)", take(output, element, at));
    }
    begin_put(output, type);
    emit(output, "%s\tfor i in packer.%svalue.size(), %" PRId64 "):\n\t\t%s\n",
         type->form == AMBIT_FORM_MAP ? "\tvar keys := value.keys()\n" : "",
         is_array ? "exactly(" : "put_count(at, ", type->count, putting);
    begin_take(output, type);
    emit(output, "\tvar value: %s\n\tfor i in %s:\n\t\t%s\n\treturn value\n", name,
         is_array ? TEXT("%" PRId64, type->count) : "packer.take_int32(at)", taking);
    emit(output, "\n\nstatic func _new_%zu() -> %s:\n", type->place, name);
    if (is_array)
        emit(output, "\tvar value: %s\n\tfor i in %" PRId64 ":\n\t\tvalue.append(%s)\n\treturn value\n", name,
             type->count, default_of(output, element));
    else
        emit(output, "\treturn %s\n", type->form == AMBIT_FORM_MAP ? "{}" : "[]");
}

static bool is_named_struct(const type_t *type) {
    return type->form == AMBIT_FORM_STRUCT &&
           !(type->next && type->next->form == AMBIT_FORM_MAP && type->next->element == type);
}

static void write_constants(output_t *output) {
    const game_t *game = output->game;
    emit(output, "\nenum Kind {\n");
    for (const kind_t *kind = game->kinds; kind < game->kinds + game->kind_count; kind++) {
        const char *name = safe(output, name_in_capitals(output->source, kind->name));
        output_define(output, kind->line, "Kind.%s", name);
        emit(output, "\t%s = %" PRId64 ",\n", name, kind->id);
    }
    emit(output, "}\n");
    for (const kind_t *kind = game->kinds; kind < game->kinds + game->kind_count; kind++)
        if (kind->count > 1)
            emit(output, "const %s := %" PRId64 "\n",
                 output_define(output, kind->line, "KIND_%s_COUNT",
                               name_in_capitals(output->source, kind->name)),
                 kind->count);
    emit(output, "\nconst DESCRIPTOR := (\"\"");
    for (size_t i = 0; i < game->descriptor.size; i++)
        emit(output, "%s%02x%s", i % BYTES_PER_LINE ? "" : "\n\t+ \"", game->descriptor.bytes[i],
             (i + 1) % BYTES_PER_LINE && i + 1 < game->descriptor.size ? "" : "\"");
    emit(output, ")\n");
}

static void write_items(output_t *output) {
    const item_t *items = output->game->items, *end = items + output->game->item_count;
    for (const item_t *item = items; item < end; item++)
        emit(output,
             "\n\nstatic func pack_%s_%s(value: %s) -> AmbitPacker:\n"
             "\tvar packer := AmbitPacker.sized(\"the %s %s\", %zu)\n\t%s\n\treturn packer\n",
             item->name, SECTION_WORDS[item->section], gdscript_type_name(output, item->type),
             SECTION_WORDS[item->section], item->name, layout_of(item->type).size,
             put(output, item->type, "0", "value"));
    emit(output, "\n\n## The value of the item at a place, from 1. Without a packer it is the default.\n"
                 "static func unpack(item: int, packer: AmbitPacker) -> Variant:\n\tmatch item:\n");
    for (const item_t *item = items; item < end; item++)
        emit(output, "\t\t%td:\n\t\t\treturn %s if packer else %s\n", item - items + 1,
             take(output, item->type, "0"), default_of(output, item->type));
    emit(output, "\t\t_:\n\t\t\treturn null\n");
}

void gdscript_write_schema(output_t *output) {
    emit(output,
         "class_name %s\n## The kinds and the types of a schema.\n\n"
         "@warning_ignore_start(\"unused_parameter\", \"shadowed_global_identifier\", "
         "\"shadowed_variable_base_class\")\n",
         gdscript_schema_class(output));
    write_constants(output);
    for (const type_t *type = output->game->first_type; type; type = type->next)
        if (type->form == AMBIT_FORM_ENUM)
            write_enum(output, type);
        else if (is_named_struct(type))
            write_class(output, type);
    write_items(output);
    for (const type_t *type = output->game->first_type; type; type = type->next)
        if (is_named_struct(type))
            write_struct_packing(output, type);
        else if (type->form > AMBIT_FORM_STRUCT)
            write_collection_packing(output, type);
}
