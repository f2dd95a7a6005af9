// Generated Python is one module, NAME_schema.py: a class for each struct and enum, and a layout for each
// type. The module's own names start with an underscore or are in lower case, so no type can hide one.
#include "tools/generate/names.h"
#include "tools/generate/output.h"

#include <inttypes.h>
#include <string.h>

enum { BYTES_PER_LINE = 50 };

#define TEXT(...) source_print(output->source, __VA_ARGS__)

// The keywords; the built-in types, which a member would hide from the annotations after it; and what a class
// has already, which a dataclass would take for the member's default.
static const char RESERVED[] =
    " False None True and as assert async await break class continue def del elif else except finally for"
    " from global if import in is lambda nonlocal not or pass raise return try while with yield"
    " bool bytes dict float int list str decode encode mro ";

// No name ends in an underscore, so adding one makes no two alike.
static const char *safe_name(output_t *output, const char *name) {
    return strstr(RESERVED, TEXT(" %s ", name)) ? TEXT("%s_", name) : name;
}

static const char *class_name(output_t *output, const type_t *type) {
    return safe_name(output, name_in_pascal_case(output->source, type->name));
}

static const char *annotation(output_t *output, const type_t *type) {
    static const char *const plain[] = {
        [AMBIT_FORM_BOOL] = "bool",        [AMBIT_FORM_INT] = "int",
        [AMBIT_FORM_FLOAT] = "float",      [AMBIT_FORM_VEC2] = "_ambit.Vec2",
        [AMBIT_FORM_VEC3] = "_ambit.Vec3", [AMBIT_FORM_QUATERNION] = "_ambit.Quaternion",
        [AMBIT_FORM_ANGLE] = "float",      [AMBIT_FORM_ENTITY] = "int",
        [AMBIT_FORM_STRING] = "str",       [AMBIT_FORM_BYTES] = "bytes"};
    switch (type->form) {
    case AMBIT_FORM_ENUM:
    case AMBIT_FORM_STRUCT:
        return class_name(output, type);
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
        return TEXT("list[%s]", annotation(output, type->element));
    case AMBIT_FORM_MAP:
        return TEXT("dict[%s, %s]", annotation(output, type->element->members[0].type),
                    annotation(output, type->element->members[1].type));
    default:
        return plain[type->form];
    }
}

static const char *layout(output_t *output, const type_t *type) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return "_layout.BOOL";
    case AMBIT_FORM_INT:
        return type->least < INT32_MIN || type->most > INT32_MAX ? "_layout.INT64" : "_layout.INT32";
    case AMBIT_FORM_VEC2:
        return "_layout.VEC2";
    case AMBIT_FORM_VEC3:
        return "_layout.VEC3";
    case AMBIT_FORM_QUATERNION:
        return "_layout.QUATERNION";
    case AMBIT_FORM_ENTITY:
        return "_layout.ENTITY";
    case AMBIT_FORM_STRING:
    case AMBIT_FORM_BYTES:
        return TEXT("_layout.%s(%" PRId64 ")", type->form == AMBIT_FORM_BYTES ? "Bytes" : "String",
                    type->count);
    case AMBIT_FORM_ENUM:
    case AMBIT_FORM_STRUCT:
        return TEXT("_of_%s", class_name(output, type));
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
        return TEXT("_layout.%s(%s, %" PRId64 ")", type->form == AMBIT_FORM_LIST ? "List" : "Array",
                    layout(output, type->element), type->count);
    case AMBIT_FORM_MAP:
        return TEXT("_layout.Map(%s, %s, %" PRId64 ")", layout(output, type->element->members[0].type),
                    layout(output, type->element->members[1].type), type->count);
    default:
        return "_layout.FLOAT";
    }
}

static const char *bounds_comment(output_t *output, const type_t *type) {
    const char *bounds = output_bounds(output, type);
    return *bounds ? TEXT("  # %s", bounds) : "";
}

static void write_enum(output_t *output, const type_t *type, const char *name) {
    emit(output, "\n\nclass %s(_layout.OpenEnum):\n", name);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "    %s = %" PRId64 "\n", name_in_capitals(output->source, type->members[i].name), i);
    emit(output, "\n\n%s = _layout.Enum(%s)\n", layout(output, type), name);
}

// `item` is the input, message or event that the struct is the type of, or NULL.
static void write_struct(output_t *output, const type_t *type, const char *name, const item_t *item) {
    const member_t *members = type->members;
    emit(output, "\n\n@_dataclasses.dataclass(slots=True)\nclass %s%s:\n%s", name,
         item ? TEXT("(_ambit.%sValue)", name_in_pascal_case(output->source, SECTION_WORDS[item->section]))
              : "",
         type->count ? "" : "    pass\n");
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "    %s: %s%s\n", safe_name(output, members[i].name),
             annotation(output, members[i].type), bounds_comment(output, members[i].type));
    emit(output, "\n\n%s = _layout.Struct(\n    %s,\n", layout(output, type), name);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "    %s,\n", layout(output, members[i].type));
    emit(output, ")\n");
    if (item)
        emit(output, "schema.declare(%td, %s)\n", item - output->game->items + 1, layout(output, type));
}

static void write_types(output_t *output) {
    const game_t *game = output->game;
    const item_t **items_by_type = source_allocate(output->source, game->type_count, sizeof(const item_t *));
    for (size_t i = 0; i < game->item_count; i++)
        if (game->items[i].section != AMBIT_SCHEMA_FIELD)
            items_by_type[game->items[i].type->place] = &game->items[i];
    for (const type_t *type = game->first_type; type; type = type->next) {
        bool is_map_entry = type->next && type->next->form == AMBIT_FORM_MAP;
        if (is_map_entry || (type->form != AMBIT_FORM_ENUM && type->form != AMBIT_FORM_STRUCT))
            continue;
        const char *name = output_define(output, type->line, "%s", class_name(output, type));
        if (type->form == AMBIT_FORM_ENUM)
            write_enum(output, type, name);
        else
            write_struct(output, type, name, items_by_type[type->place]);
    }
}

static void write_kinds(output_t *output) {
    emit(output,
         "\n\nclass kinds:\n    \"\"\"A kind with a count has that many ids, from its own on.\"\"\"\n");
    for (size_t i = 0; i < output->game->kind_count; i++) {
        const kind_t *kind = &output->game->kinds[i];
        const char *name = name_in_capitals(output->source, kind->name);
        output_define(output, kind->line, "kinds.%s", name);
        emit(output, "    %s = %" PRId64 "\n", name, kind->id);
        if (kind->count == 1)
            continue;
        output_define(output, kind->line, "kinds.%s_COUNT", name);
        emit(output, "    %s_COUNT = %" PRId64 "\n", name, kind->count);
    }
}

static void write_fields(output_t *output) {
    emit(output, "\n\nclass fields:\n    \"\"\"For Worker.set and Client.get.\"\"\"\n");
    for (size_t i = 0; i < output->game->item_count; i++) {
        const item_t *item = &output->game->items[i];
        if (item->section == AMBIT_SCHEMA_FIELD)
            emit(output, "    %s: _ambit.Field[%s] = _ambit.Field(\n        _schema, %zu, %s)%s\n",
                 safe_name(output, item->name), annotation(output, item->type), i + 1,
                 layout(output, item->type), bounds_comment(output, item->type));
    }
}

void write_python(output_t *output) {
    // A module's name has no hyphen.
    output->stem = name_from_text(output->source, output->stem);
    output_begin(output, "_schema.py");
    emit(output,
         "\"\"\"Written by `ambit generate`; edit the schema instead. docs/python.md describes these "
         "names.\"\"\"\n\n"
         "import dataclasses as _dataclasses\n\nimport ambit as _ambit\nimport ambit.layout as _layout\n\n"
         "schema = _schema = _ambit.Schema(bytes.fromhex(\"\"\"");
    const ambit_descriptor_t *descriptor = &output->game->descriptor;
    for (size_t i = 0; i < descriptor->size; i++)
        emit(output, "%s%02x", i % BYTES_PER_LINE ? "" : "\n    ", descriptor->bytes[i]);
    emit(output, "\n\"\"\"))\n");
    write_kinds(output);
    write_types(output);
    write_fields(output);
}
