#include "tools/generate/read_type.h"

#include "base/list_text.h"
#include "base/spelling.h"
#include "tools/generate/names.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { FORMS = AMBIT_FORM_MAP + 1, MAX_NESTING = 32 };
enum { DEFAULT_ENUM_BITS = 8, DEFAULT_ANGLE_BITS = 16, DEFAULT_QUATERNION_BITS = 10 };

static const char TYPE_KEYS[] = "min max step clamp draw values bits members of length key";

static const struct form {
    const char *word, *keys;
    ambit_schema_draw_t draw;
} forms[FORMS] = {
    [AMBIT_FORM_BOOL] = {"bool", "", AMBIT_DRAW_STEP},
    [AMBIT_FORM_INT] = {"int", "min max clamp draw", AMBIT_DRAW_STEP},
    [AMBIT_FORM_ENUM] = {"enum", "values bits", AMBIT_DRAW_STEP},
    [AMBIT_FORM_FLOAT] = {"float", "min max step clamp draw", AMBIT_DRAW_LINEAR},
    [AMBIT_FORM_VEC2] = {"vec2", "min max step clamp draw", AMBIT_DRAW_LINEAR},
    [AMBIT_FORM_VEC3] = {"vec3", "min max step clamp draw", AMBIT_DRAW_LINEAR},
    [AMBIT_FORM_ANGLE] = {"angle", "bits draw", AMBIT_DRAW_ANGLE},
    [AMBIT_FORM_QUATERNION] = {"quaternion", "bits draw", AMBIT_DRAW_ANGLE},
    [AMBIT_FORM_ENTITY] = {"entity", "", AMBIT_DRAW_STEP},
    [AMBIT_FORM_STRING] = {"string", "max", AMBIT_DRAW_STEP},
    [AMBIT_FORM_BYTES] = {"bytes", "max", AMBIT_DRAW_STEP},
    [AMBIT_FORM_STRUCT] = {"struct", "members", AMBIT_DRAW_STEP},
    [AMBIT_FORM_ARRAY] = {"array", "of length", AMBIT_DRAW_STEP},
    [AMBIT_FORM_LIST] = {"list", "of max", AMBIT_DRAW_STEP},
    [AMBIT_FORM_MAP] = {"map", "key of max", AMBIT_DRAW_STEP},
};

struct declared_type {
    const char *name;
    const node_t *node;
    bool is_begun;
    const type_t *type;
};

// FORMS if there is none.
static ambit_schema_form_t find_form(const char *word) {
    unsigned form = 0;
    while (form < FORMS && strcmp(forms[form].word, word) != 0)
        form++;
    return (ambit_schema_form_t)form;
}

static type_t *begin_type(type_reader_t *reader, ambit_schema_form_t form, const char *name,
                          const mapping_t *keys) {
    type_t *type = source_allocate(reader->source, 1, sizeof *type);
    *type = (type_t){.name = name, .line = keys->node->line, .subject = keys->subject, .form = form};
    return type;
}

static const type_t *end_type(type_reader_t *reader, type_t *type) {
    if (!source_is_sound(reader->source))
        return NULL;
    type->place = reader->game->type_count++;
    *(reader->last ? &reader->last->next : &reader->game->first_type) = type;
    reader->last = type;
    return type;
}

static const type_t *read_part(type_reader_t *reader, const type_t *whole, const node_t *node,
                               const char *part) {
    if (!node || !source_is_sound(reader->source))
        return NULL;
    return read_type(reader, node, source_print(reader->source, "%s_%s", whole->name, part),
                     source_print(reader->source, "%s.%s", whole->subject, part), "");
}

// From a list of an enum's values, or a mapping of a struct's members.
static void read_members(type_reader_t *reader, type_t *type, const node_t *node) {
    size_t stride = type->form == AMBIT_FORM_STRUCT ? 2 : 1;
    amb_map_t scope = {0};
    type->members = source_allocate(reader->source, node->count / stride, sizeof *type->members);
    for (size_t i = 0; i < node->count && source_is_sound(reader->source); i += stride) {
        member_t *member = &type->members[type->count++];
        member->line = node->children[i]->line;
        member->name =
            name_declare(reader->source, &scope, node->children[i], stride == 2 ? "member" : "value");
        if (stride == 2)
            member->type = read_part(reader, type, node->children[i + 1], member->name);
    }
    amb_map_free(&scope);
}

static void read_struct(type_reader_t *reader, type_t *type, const mapping_t *keys) {
    const char *subject = source_print(reader->source, "the members of %s", keys->subject);
    read_members(reader, type, mapping_open(reader->source, mapping_find(keys, "members"), subject).node);
}

static const type_t *read_map_entry(type_reader_t *reader, const type_t *map, const mapping_t *keys) {
    type_t *entry =
        begin_type(reader, AMBIT_FORM_STRUCT, source_print(reader->source, "%s_entry", map->name), keys);
    entry->count = 2;
    entry->members = source_allocate(reader->source, 2, sizeof *entry->members);
    entry->members[0] =
        (member_t){"key", map->line, read_part(reader, map, mapping_require(keys, "key"), "key")};
    entry->members[1] =
        (member_t){"value", map->line, read_part(reader, map, mapping_require(keys, "of"), "value")};
    return end_type(reader, entry);
}

static void read_parameters(type_reader_t *reader, type_t *type, const mapping_t *keys) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
    case AMBIT_FORM_ENTITY:
        break;
    case AMBIT_FORM_INT:
        type->least = mapping_integer_or(keys, "min", 0);
        type->most = mapping_integer(keys, "max");
        break;
    case AMBIT_FORM_ENUM:
        type->bits = mapping_integer_or(keys, "bits", DEFAULT_ENUM_BITS);
        if (mapping_require(keys, "values") && mapping_list(keys, "values"))
            read_members(reader, type, mapping_find(keys, "values"));
        break;
    case AMBIT_FORM_FLOAT:
    case AMBIT_FORM_VEC2:
    case AMBIT_FORM_VEC3:
        type->min = mapping_number(keys, "min") + 0.0; // -0 becomes 0
        type->max = mapping_number(keys, "max") + 0.0;
        type->step = mapping_number(keys, "step");
        break;
    case AMBIT_FORM_ANGLE:
        type->bits = mapping_integer_or(keys, "bits", DEFAULT_ANGLE_BITS);
        break;
    case AMBIT_FORM_QUATERNION:
        type->bits = mapping_integer_or(keys, "bits", DEFAULT_QUATERNION_BITS);
        break;
    case AMBIT_FORM_STRUCT:
        if (mapping_require(keys, "members"))
            read_struct(reader, type, keys);
        break;
    default:
        type->count = mapping_integer(keys, type->form == AMBIT_FORM_ARRAY ? "length" : "max");
        if (type->form == AMBIT_FORM_MAP)
            type->element = read_map_entry(reader, type, keys);
        else if (type->form >= AMBIT_FORM_ARRAY)
            type->element = read_part(reader, type, mapping_require(keys, "of"), "item");
    }
}

static const type_t *read_declared(type_reader_t *reader, declared_type_t *declared, unsigned line) {
    if (declared->is_begun && !declared->type)
        source_mistake(reader->source, line, "the type %s holds itself, so its size would have no bound",
                       declared->name);
    if (declared->is_begun)
        return declared->type;
    declared->is_begun = true;
    declared->type = read_type(reader, declared->node, declared->name,
                               source_print(reader->source, "the type %s", declared->name), "");
    if (declared->type && declared->type == reader->last)
        reader->last->is_declared = true;
    return declared->type;
}

// The keys that give the range of a name such as uint8, i16 or int32_t; or NULL.
static const char *range_of_sized_int(source_t *source, const char *word) {
    static const char *const spellings[] = {"u%d", "uint%d", "uint%d_t", "i%d", "int%d", "int%d_t"};
    for (int bits = 8; bits <= 64; bits *= 2)
        for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
            if (strcasecmp(word, source_print(source, spellings[i], bits)) != 0)
                continue;
            int64_t half = INT64_C(1) << (bits < 64 ? bits - 1 : 52);
            return *spellings[i] == 'u'
                       ? source_print(source, "max: %" PRId64, 2 * half - 1)
                       : source_print(source, "min: %" PRId64 ", max: %" PRId64, -half, half - 1);
        }
    return NULL;
}

static const type_t *refuse_unknown(const type_reader_t *reader, const node_t *word) {
    const char *range = range_of_sized_int(reader->source, word->text);
    amb_spelling_t spelling = {.typed = word->text};
    for (size_t i = 0; i < reader->declared_count; i++)
        amb_spelling_consider(&spelling, reader->declared[i].name);
    for (size_t form = 0; form < FORMS; form++)
        amb_spelling_consider(&spelling, forms[form].word);
    if (range)
        source_mistake(reader->source, word->line, "there is no type '%s'; write `type: int, %s`", word->text,
                       range);
    else if (spelling.closest)
        source_mistake(reader->source, word->line, "there is no type '%s'; did you mean '%s'?", word->text,
                       spelling.closest);
    else
        source_mistake(
            reader->source, word->line,
            "there is no type '%s'; use one under `types`, or bool, int, enum, float, vec2, vec3, angle, "
            "quaternion, entity, string, bytes, struct, array, list or map",
            word->text);
    return NULL;
}

static void refuse_keys_of_type(const mapping_t *keys, const declared_type_t *declared) {
    const char *all = TYPE_KEYS, *word;
    for (size_t length; amb_list_next(&all, &word, &length);) {
        const char *key = source_print(keys->source, "%.*s", (int)length, word);
        const node_t *value = mapping_find(keys, key);
        if (value && source_is_sound(keys->source))
            source_mistake(keys->source, value->line,
                           "%s takes no key '%s'; put it on the type %s, on line %u", keys->subject, key,
                           declared->name, declared->node->line);
    }
}

static const type_t *read_named(type_reader_t *reader, const mapping_t *keys, const node_t *word,
                                const char *name, const char *other_keys) {
    const char *wanted = name_read(reader->source, word, "type");
    if (!wanted)
        return NULL;
    ambit_schema_form_t form = find_form(wanted);
    declared_type_t *declared = amb_map_get_pointer(&reader->by_name, name_key(wanted));
    if (!declared && (unsigned)form == FORMS)
        return refuse_unknown(reader, word);
    if (declared)
        refuse_keys_of_type(keys, declared);
    if (!mapping_allow(
            keys, source_print(reader->source, "type %s %s", declared ? "" : forms[form].keys, other_keys)))
        return NULL;
    if (declared)
        return read_declared(reader, declared, word->line);
    type_t *type = begin_type(reader, form, name, keys);
    type->draw = (ambit_schema_draw_t)mapping_choice(keys, "draw", "step linear angle", forms[form].draw);
    type->clamps = mapping_flag(keys, "clamp");
    read_parameters(reader, type, keys);
    return end_type(reader, type);
}

const type_t *read_type(type_reader_t *reader, const node_t *node, const char *name, const char *subject,
                        const char *other_keys) {
    const node_t no_keys = {.shape = NODE_MAPPING, .line = node->line, .text = ""};
    mapping_t keys = mapping_open(reader->source, *node->text ? &no_keys : node, subject);
    const node_t *word = *node->text ? node : mapping_find(&keys, "type");
    if (!word) { // a misspelt `type` is the better message
        mapping_allow(&keys, source_print(reader->source, "type %s %s", TYPE_KEYS, other_keys));
        mapping_require(&keys, "type");
        return NULL;
    }
    if (reader->depth == MAX_NESTING) {
        source_mistake(reader->source, node->line, "types refer to each other more than %d deep",
                       MAX_NESTING);
        return NULL;
    }
    reader->depth++;
    const type_t *type = read_named(reader, &keys, word, name, other_keys);
    reader->depth--;
    return type;
}

const type_t *read_members_as_type(type_reader_t *reader, const mapping_t *owner, const char *name) {
    type_t *type = begin_type(reader, AMBIT_FORM_STRUCT, name, owner);
    read_struct(reader, type, owner);
    return end_type(reader, type);
}

bool read_declared_types(type_reader_t *reader, const node_t *section) {
    source_t *source = reader->source;
    const node_t *node = mapping_open(source, section, "types").node;
    amb_map_t scope = {0};
    reader->declared = source_allocate(source, node->count / 2, sizeof *reader->declared);
    for (size_t i = 0; i < node->count; i += 2) {
        const char *name = name_declare(source, &scope, node->children[i], "type");
        if (name && (unsigned)find_form(name) < FORMS)
            source_mistake(source, node->children[i]->line, "%s is a built-in type; choose another name",
                           name);
        if (!name || !source_is_sound(source))
            break;
        declared_type_t *declared = &reader->declared[reader->declared_count++];
        *declared = (declared_type_t){.name = name, .node = node->children[i + 1]};
        require_memory(amb_map_put_pointer(&reader->by_name, name_key(name), declared));
    }
    amb_map_free(&scope);
    for (size_t i = 0; i < reader->declared_count && source_is_sound(source); i++)
        read_declared(reader, &reader->declared[i], reader->declared[i].node->line);
    return source_is_sound(source);
}
