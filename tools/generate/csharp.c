// Generated C# is one file, NAME_schema.cs: types, and an object of the SDK for each item. Every name of the
// game starts with a capital, so none is a keyword. It may be that of a library's type, so the file names
// those through `global::`.
#include "tools/generate/names.h"
#include "tools/generate/output.h"

#include <inttypes.h>
#include <string.h>

enum { BYTES_PER_LINE = 16 };

#define TEXT(...) source_print(output->source, __VA_ARGS__)
#define LAYOUTS "global::Ambit.Layouts."

static const char INHERITED[] =
    " Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString ";

// A member may not have its type's name, nor hide one of Object's. No name ends in an underscore.
static const char *member_name(output_t *output, const char *owner, const char *name) {
    const char *spelled = name_in_pascal_case(output->source, name);
    bool is_taken = strcmp(spelled, owner) == 0 || strstr(INHERITED, TEXT(" %s ", spelled));
    return is_taken ? TEXT("%s_", spelled) : spelled;
}

static const char *type_name(output_t *output, const type_t *type) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return "bool";
    case AMBIT_FORM_INT:
        return type->least < INT32_MIN || type->most > INT32_MAX ? "long" : "int";
    case AMBIT_FORM_VEC2:
        return "global::Ambit.Vec2";
    case AMBIT_FORM_VEC3:
        return "global::Ambit.Vec3";
    case AMBIT_FORM_QUATERNION:
        return "global::Ambit.Quat";
    case AMBIT_FORM_ENTITY:
        return "ulong";
    case AMBIT_FORM_STRING:
        return "string";
    case AMBIT_FORM_BYTES:
        return "byte[]";
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
        return TEXT("%s[]", type_name(output, type->element));
    case AMBIT_FORM_MAP:
        return TEXT("global::System.Collections.Generic.Dictionary<%s, %s>",
                    type_name(output, type->element->members[0].type),
                    type_name(output, type->element->members[1].type));
    case AMBIT_FORM_ENUM:
    case AMBIT_FORM_STRUCT:
        return name_in_pascal_case(output->source, type->name);
    default:
        return "double";
    }
}

static bool is_map_entry(const type_t *type) {
    return type->next && type->next->form == AMBIT_FORM_MAP;
}

static void write_bounds(output_t *output, const type_t *type) {
    const char *bounds = output_bounds(output, type);
    if (*bounds)
        emit(output, "        /// <summary>%s</summary>\n", bounds);
}

static void write_type(output_t *output, const type_t *type) {
    bool is_enum = type->form == AMBIT_FORM_ENUM;
    if ((!is_enum && type->form != AMBIT_FORM_STRUCT) || is_map_entry(type))
        return;
    const char *name = output_define(output, type->line, "%s", type_name(output, type));
    emit(output, "\n    public %s %s\n    {\n", is_enum ? "enum" : "struct", name);
    for (int64_t i = 0; i < type->count; i++) {
        const member_t *member = &type->members[i];
        if (is_enum) {
            emit(output, "        %s,\n", name_in_pascal_case(output->source, member->name));
            continue;
        }
        write_bounds(output, member->type);
        emit(output, "        public %s %s;\n", type_name(output, member->type),
             member_name(output, name, member->name));
    }
    emit(output, "    }\n");
}

static void write_struct_layout(output_t *output, const type_t *type) {
    const char *name = type_name(output, type);
    emit(output, "\n        private sealed class Of_%zu : " LAYOUTS "Members<%s>\n        {\n", type->place,
         name);
    emit(output, "            public Of_%zu() : base(", type->place);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "%s_%zu", i ? ", " : "", type->members[i].type->place);
    emit(output,
         ") { }\n\n            public override %s Read(global::System.ReadOnlySpan<byte> memory) => new %s\n"
         "            {\n",
         name, name);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "                %s = _%zu.Read(memory.Slice(Offset(%" PRId64 "))),\n",
             member_name(output, name, type->members[i].name), type->members[i].type->place, i);
    emit(output,
         "            };\n\n            public override void Write(global::System.Span<byte> memory, %s "
         "value)\n            {\n",
         name);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "                _%zu.Write(memory.Slice(Offset(%" PRId64 ")), value.%s);\n",
             type->members[i].type->place, i, member_name(output, name, type->members[i].name));
    emit(output, "            }\n        }\n\n");
}

static const char *new_layout(output_t *output, const type_t *type) {
    const type_t *element = type->element;
    switch (type->form) {
    case AMBIT_FORM_STRING:
        return TEXT(LAYOUTS "Text(%" PRId64 ")", type->count);
    case AMBIT_FORM_BYTES:
        return TEXT(LAYOUTS "Sequence<byte>(new " LAYOUTS "Plain<byte>(), %" PRId64 ", true)", type->count);
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
        return TEXT(LAYOUTS "Sequence<%s>(_%zu, %" PRId64 ", %s)", type_name(output, element), element->place,
                    type->count, type->form == AMBIT_FORM_LIST ? "true" : "false");
    case AMBIT_FORM_MAP:
        return TEXT(LAYOUTS "Map<%s, %s>(_%zu, _%zu, %" PRId64 ")",
                    type_name(output, element->members[0].type), type_name(output, element->members[1].type),
                    element->members[0].type->place, element->members[1].type->place, type->count);
    case AMBIT_FORM_STRUCT:
        return TEXT("Of_%zu()", type->place);
    default:
        return TEXT(LAYOUTS "Plain<%s>()", type_name(output, type));
    }
}

// Each type comes after those that it holds, which is the order that the fields are set in.
static void write_layouts(output_t *output) {
    emit(output, "\n    internal static class Layouts_\n    {\n"
                 "        // An item called Protocol would hide that class.\n"
                 "        internal static global::Ambit.Schema Schema_ => Protocol.Schema;\n\n");
    for (const type_t *type = output->game->first_type; type; type = type->next) {
        if (is_map_entry(type))
            continue;
        emit(output, "        internal static readonly " LAYOUTS "Layout<%s> _%zu =\n            new %s;\n",
             type_name(output, type), type->place, new_layout(output, type));
        if (type->form == AMBIT_FORM_STRUCT)
            write_struct_layout(output, type);
    }
    emit(output, "    }\n");
}

static void write_kinds(output_t *output) {
    const kind_t *kinds = output->game->kinds;
    emit(output, "    public static class %s\n    {\n", output_define(output, 0, "Kinds"));
    for (const kind_t *kind = kinds; kind < kinds + output->game->kind_count; kind++) {
        const char *name = member_name(output, "Kinds", kind->name);
        output_define(output, kind->line, "Kinds.%s", name);
        emit(output, "        public const ushort %s = %" PRId64 ";\n", name, kind->id);
        if (kind->count == 1)
            continue;
        output_define(output, kind->line, "Kinds.%sCount", name);
        emit(output, "        public const int %sCount = %" PRId64 ";\n", name, kind->count);
    }
    emit(output, "    }\n");
}

static void write_descriptor(output_t *output) {
    const ambit_descriptor_t *descriptor = &output->game->descriptor;
    emit(output,
         "\n    public static class %s\n    {\n"
         "        /// <summary>For the options of a client, a worker or a world.</summary>\n"
         "        public static readonly global::Ambit.Schema Schema = new global::Ambit.Schema(new byte[]\n"
         "        {",
         output_define(output, 0, "Protocol"));
    for (size_t i = 0; i < descriptor->size; i++)
        emit(output, "%s0x%02x,", i % BYTES_PER_LINE ? " " : "\n            ", descriptor->bytes[i]);
    emit(output, "\n        });\n    }\n");
}

static void write_section(output_t *output, ambit_schema_section_t section) {
    static const char *const owners[] = {"Fields", "Inputs", "Messages", "Events"};
    static const char *const classes[] = {"Field", "Input", "Message", "GameEvent"};
    const game_t *game = output->game;
    emit(output, "\n    public static class %s\n    {\n", output_define(output, 0, "%s", owners[section]));
    for (size_t i = 0; i < game->item_count; i++) {
        const item_t *item = &game->items[i];
        if (item->section != section)
            continue;
        write_bounds(output, item->type);
        emit(output, "        public static readonly global::Ambit.%s%s<%s> %s =\n",
             item->sampled ? "Sampled" : "", classes[section], type_name(output, item->type),
             member_name(output, owners[section], item->name));
        emit(output, "            new(Layouts_.Schema_, 0x%016" PRIx64 ", \"%s\", %u, Layouts_._%zu);\n",
             (game->hash & ~AMBIT_SCHEMA_PLACE_BITS) + i + 1, item->name, item->max_bytes, item->type->place);
    }
    emit(output, "    }\n");
}

void write_csharp(output_t *output) {
    output_begin(output, "_schema.cs");
    emit(output,
         "// <auto-generated> by `ambit generate`; edit the schema instead. </auto-generated>\n"
         "// docs/csharp.md describes these names.\n#nullable enable\n#pragma warning disable CS1591\n\n"
         "namespace %sSchema\n{\n",
         name_in_pascal_case(output->source, name_from_text(output->source, output->stem)));
    write_kinds(output);
    for (const type_t *type = output->game->first_type; type; type = type->next)
        write_type(output, type);
    for (unsigned section = AMBIT_SCHEMA_FIELD; section <= AMBIT_SCHEMA_EVENT; section++)
        write_section(output, (ambit_schema_section_t)section);
    write_descriptor(output);
    write_layouts(output);
    emit(output, "}\n");
}
