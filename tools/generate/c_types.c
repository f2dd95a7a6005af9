// The C types of a schema. Their layout is the one that proto/schema/layout.c works out from the descriptor.
#include "tools/generate/c_writer.h"
#include "tools/generate/names.h"

#include <inttypes.h>
#include <string.h>

// The keywords of C and C++, and the macros in lower case that compilers, and system headers define.
static const char RESERVED[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield"
    " compl complex concept const const_cast consteval constexpr constinit continue contract_assert decltype "
    "default"
    " delete do double dynamic_cast else enum environ errno explicit export extern false far float for"
    " friend goto hyper i386 if imaginary inline int interface linux long math_errhandling mips mutable "
    "namespace"
    " near new noexcept noreturn not not_eq nullptr operator or or_eq pascal private protected public "
    "register"
    " reinterpret_cast requires restrict return sa_handler sa_sigaction short signed sizeof small"
    " st_atime st_ctime st_mtime static static_assert static_cast stderr stdin stdout struct sun switch "
    "template this"
    " thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using "
    "virtual void"
    " volatile while xor xor_eq ";

// No name ends in an underscore, so adding one makes no two alike. In C++ a member would hide a type NAME_t.
static const char *member_name(const c_writer_t *writer, const char *name) {
    size_t length = strlen(name);
    bool is_reserved = strstr(RESERVED, source_print(writer->output->source, " %s ", name)) ||
                       (length > 2 && strcmp(name + length - 2, "_t") == 0);
    return is_reserved ? source_print(writer->output->source, "%s_", name) : name;
}

static const char *plain_type_name(const type_t *type) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return "bool";
    case AMBIT_FORM_INT:
        return type->least < INT32_MIN || type->most > INT32_MAX ? "int64_t" : "int32_t";
    case AMBIT_FORM_VEC2:
        return "ambit_vec2_t";
    case AMBIT_FORM_VEC3:
        return "ambit_vec3_t";
    case AMBIT_FORM_QUATERNION:
        return "ambit_quaternion_t";
    case AMBIT_FORM_ENTITY:
        return "uint64_t";
    default:
        return "double";
    }
}

const char *c_type_name(const c_writer_t *writer, const type_t *type) {
    if (!type->is_declared && !type_is_composed(type))
        return plain_type_name(type);
    return source_print(writer->output->source, "%s_%s_t", writer->prefix, type->name);
}

const char *c_bounds_comment(const c_writer_t *writer, const type_t *type) {
    const char *bounds = output_bounds(writer->output, type);
    return *bounds ? source_print(writer->output->source, " // %s", bounds) : "";
}

static const char *define_constant(const c_writer_t *writer, unsigned line, const type_t *type,
                                   const char *name) {
    source_t *source = writer->output->source;
    return output_define(writer->output, line, "%s_%s_%s", writer->capitals,
                         name_in_capitals(source, type->name), name_in_capitals(source, name));
}

static void write_enum(const c_writer_t *writer, const type_t *type, const char *name) {
    output_t *output = writer->output;
    emit(output, "typedef int32_t %s;\nenum {\n", name);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "    %s = %" PRId64 ",\n",
             define_constant(writer, type->members[i].line, type, type->members[i].name), i);
    emit(output, "    %s = %" PRId64 " // a newer worker's values start here\n};\n\n",
         define_constant(writer, type->line, type, "value_count"), type->count);
    emit(output, "static inline const char *%s(%s value) {\n    static const char *const names[] = {\n",
         output_define(output, type->line, "%s_%s_name", writer->prefix, type->name), name);
    for (int64_t i = 0; i < type->count; i++)
        emit(output, "        \"%s\",\n", type->members[i].name);
    emit(output, "    };\n    return value >= 0 && value < %" PRId64 " ? names[value] : \"?\";\n}\n",
         type->count);
}

static void write_struct(const c_writer_t *writer, const type_t *type, const char *name) {
    emit(writer->output, "typedef struct {\n");
    for (const member_t *member = type->members; member < type->members + type->count; member++)
        emit(writer->output, "    %s %s;%s\n", c_type_name(writer, member->type),
             member_name(writer, member->name), c_bounds_comment(writer, member->type));
    emit(writer->output, "} %s;\n", name);
}

// An entry keeps its place until it or the last one is removed, so each change makes a small patch.
static void write_map_functions(const c_writer_t *writer, const type_t *map, const char *name,
                                const char *bound) {
    output_t *output = writer->output;
    const type_t *key = map->element->members[0].type;
    bool is_text = key->form == AMBIT_FORM_STRING;
    const char *entry = c_type_name(writer, map->element);
    const char *key_parameter =
        is_text ? "const char *key" : source_print(output->source, "%s key", c_type_name(writer, key));
    const char *find = output_define(output, map->line, "%s_%s_find", writer->prefix, map->name);
    emit(output, "\n// NULL if the key is not there. Do not change an entry of a const map.\n");
    emit_wrapped(output, "static inline %s *%s(const %s *map, %s) {", entry, find, name, key_parameter);
    emit(output,
         "    for (uint32_t i = 0; i < map->count; i++)\n        if (%s)\n            return (%s "
         "*)&map->items[i];\n"
         "    return NULL;\n}\n",
         is_text ? "strcmp(map->items[i].key, key) == 0" : "map->items[i].key == key", entry);

    emit(output, "\n// Finds the key, or adds it with a value of zeros. NULL if there is no room for it.\n");
    emit_wrapped(output, "static inline %s *%s(%s *map, %s) {", entry,
                 output_define(output, map->line, "%s_%s_put", writer->prefix, map->name), name,
                 key_parameter);
    emit(output,
         "    %s *entry = %s(map, key);\n    if (entry || map->count >= %s%s)\n        return entry;\n"
         "    entry = &map->items[map->count++];\n    memset(entry, 0, sizeof *entry);\n    %s;\n    return "
         "entry;\n}\n",
         entry, find, bound, is_text ? " || strlen(key) >= sizeof entry->key" : "",
         is_text ? "memcpy(entry->key, key, strlen(key))" : "entry->key = key");

    emit(output, "\n// The last entry takes the removed one's place.\n");
    emit_wrapped(output, "static inline bool %s(%s *map, %s) {",
                 output_define(output, map->line, "%s_%s_remove", writer->prefix, map->name), name,
                 key_parameter);
    emit(output,
         "    %s *entry = %s(map, key);\n    if (entry)\n        *entry = map->items[--map->count];\n"
         "    return entry != NULL;\n}\n",
         entry, find);
}

static void write_bounded(const c_writer_t *writer, const type_t *type, const char *name) {
    output_t *output = writer->output;
    const char *bound =
        define_constant(writer, type->line, type, type->form == AMBIT_FORM_ARRAY ? "length" : "max");
    emit(output, "enum { %s = %" PRId64 " };\n", bound, type->count);
    if (type->form == AMBIT_FORM_STRING)
        emit(output, "typedef char %s[%s + 1];\n", name, bound);
    else if (type->form == AMBIT_FORM_BYTES)
        emit(output, "typedef struct {\n    uint32_t size;\n    uint8_t data[%s];\n} %s;\n", bound, name);
    else
        emit(output, "typedef struct {\n%s    %s items[%s];%s\n} %s;\n",
             type->form == AMBIT_FORM_ARRAY ? "" : "    uint32_t count;\n",
             c_type_name(writer, type->element), bound, c_bounds_comment(writer, type->element), name);
    if (type->form == AMBIT_FORM_MAP)
        write_map_functions(writer, type, name, bound);
}

void c_write_type(const c_writer_t *writer, const type_t *type) {
    if ((!type->is_declared && !type_is_composed(type)) || (type->form == AMBIT_FORM_STRUCT && !type->count))
        return;
    const char *name = output_define(writer->output, type->line, "%s", c_type_name(writer, type));
    emit(writer->output, "\n");
    if (type->form == AMBIT_FORM_ENUM)
        write_enum(writer, type, name);
    else if (type->form == AMBIT_FORM_STRUCT)
        write_struct(writer, type, name);
    else if (type_is_composed(type))
        write_bounded(writer, type, name);
    else
        emit(writer->output, "typedef %s %s;%s\n", plain_type_name(type), name,
             c_bounds_comment(writer, type));
}
