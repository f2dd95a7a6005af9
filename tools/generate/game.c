// Reads a schema's sections.
#include "tools/generate/game.h"

#include "base/spelling.h"
#include "tools/generate/descriptor.h"
#include "tools/generate/names.h"
#include "tools/generate/read_type.h"

#include <inttypes.h>
#include <string.h>

enum { SECTIONS = AMBIT_SCHEMA_EVENT + 1, MAX_FIELDS_OF_A_KIND = 32 };

const char *const SECTION_WORDS[SECTIONS] = {"field", "input", "message", "event"};

typedef struct game_reader {
    type_reader_t types;
    amb_map_t item_scopes[SECTIONS], kind_scope;
    amb_map_t fields, kinds; // by name_key
} game_reader_t;

// `name: 7` is short for `name: {id: 7}`.
static mapping_t open_with_id(source_t *source, const node_t *node, const char *subject, const char *keys,
                              int64_t *id) {
    node_t *no_keys = source_allocate(source, 1, sizeof *no_keys);
    *no_keys = (node_t){.shape = NODE_MAPPING, .line = node->line, .text = ""};
    mapping_t mapping = mapping_open(source, *node->text ? no_keys : node, subject);
    mapping_allow(&mapping, keys);
    *id = *node->text ? node_integer(source, node, source_print(source, "the id of %s", subject))
                      : mapping_integer(&mapping, "id");
    return mapping;
}

static void read_field(game_reader_t *reader, item_t *field, const node_t *node) {
    source_t *source = reader->types.source;
    if (*node->text)
        source_mistake(source, node->line, "%s needs `id` and `type`, as in {id: 0, type: bool}",
                       field->subject);
    field->type = read_type(&reader->types, node, field->name, field->subject, "id audience sampled");
    mapping_t keys = mapping_open(source, node, field->subject);
    field->id = mapping_integer(&keys, "id");
    field->audience = (ambit_audience_t)mapping_choice(&keys, "audience", "everyone group owner", 0);
    field->sampled = mapping_flag(&keys, "sampled");
    if (!field->sampled && mapping_find(&keys, "draw"))
        source_mistake(source, field->line, "%s has `draw`, which needs `sampled: true`", field->subject);
    require_memory(amb_map_put_pointer(&reader->fields, name_key(field->name), field));
}

static void read_items(game_reader_t *reader, ambit_schema_section_t section, const node_t *node) {
    source_t *source = reader->types.source;
    game_t *game = reader->types.game;
    const char *word = SECTION_WORDS[section];
    // Inputs and messages share their names, since both are sent and handled by name alone.
    amb_map_t *scope = &reader->item_scopes[section == AMBIT_SCHEMA_MESSAGE ? AMBIT_SCHEMA_INPUT : section];
    for (size_t i = 0; i < node->count && source_is_sound(source); i += 2) {
        const char *name = name_declare(source, scope, node->children[i], word);
        if (!name)
            return;
        item_t *item = &game->items[game->item_count++];
        *item = (item_t){.section = section,
                         .name = name,
                         .line = node->children[i]->line,
                         .subject = source_print(source, "the %s %s", word, name)};
        if (section == AMBIT_SCHEMA_FIELD) {
            read_field(reader, item, node->children[i + 1]);
            continue;
        }
        mapping_t keys = open_with_id(source, node->children[i + 1], item->subject, "id members", &item->id);
        item->type = read_members_as_type(&reader->types, &keys, source_print(source, "%s_%s", name, word));
    }
}

static void read_sections_of_items(game_reader_t *reader, const mapping_t *root) {
    source_t *source = reader->types.source;
    const node_t *sections[SECTIONS];
    size_t count = 0;
    for (unsigned i = 0; i < SECTIONS; i++) {
        const char *key = source_print(source, "%ss", SECTION_WORDS[i]);
        sections[i] = mapping_open(source, mapping_find(root, key), key).node;
        count += sections[i]->count / 2;
    }
    reader->types.game->items = source_allocate(source, count, sizeof(item_t));
    for (unsigned i = 0; i < SECTIONS; i++)
        read_items(reader, (ambit_schema_section_t)i, sections[i]);
}

// Finds what a name stands for in `found`. `scope` has the names as they were written.
static const void *look_up(source_t *source, const amb_map_t *found, const amb_map_t *scope,
                           const node_t *node, const char *what, const char *where) {
    const char *name = name_read(source, node, what);
    const void *thing = name ? amb_map_get_pointer(found, name_key(name)) : NULL;
    if (thing || !name)
        return thing;
    amb_spelling_t spelling = {.typed = node->text};
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(scope, &cursor, &entry);)
        if (amb_map_get(found, entry.key))
            amb_spelling_consider(&spelling, ((const node_t *)amb_map_pointer(entry.value))->text);
    source_mistake(source, node->line, "there is no %s '%s' %s%s", what, node->text, where,
                   spelling.closest ? source_print(source, "; did you mean '%s'?", spelling.closest) : "");
    return NULL;
}

static void add_field(game_reader_t *reader, kind_t *kind, const node_t *node) {
    source_t *source = reader->types.source;
    const item_t *field = look_up(source, &reader->fields, &reader->item_scopes[AMBIT_SCHEMA_FIELD], node,
                                  "field", "under `fields`");
    if (!field)
        return;
    uint32_t place = (uint32_t)(field - reader->types.game->items);
    size_t at = 0;
    while (at < kind->field_count && kind->fields[at] < place)
        at++;
    if (at < kind->field_count && kind->fields[at] == place) {
        source_mistake(source, node->line, "the kind %s has the field %s already", kind->name, field->name);
    } else if (kind->field_count == MAX_FIELDS_OF_A_KIND) {
        source_mistake(source, node->line, "the kind %s has more than %d fields; join some in a struct",
                       kind->name, MAX_FIELDS_OF_A_KIND);
    } else {
        memmove(kind->fields + at + 1, kind->fields + at, (kind->field_count++ - at) * sizeof *kind->fields);
        kind->fields[at] = place;
    }
}

static void read_kind(game_reader_t *reader, kind_t *kind, const node_t *node) {
    source_t *source = reader->types.source;
    mapping_t keys = open_with_id(source, node, source_print(source, "the kind %s", kind->name),
                                  "id count like fields", &kind->id);
    kind->count = mapping_integer_or(&keys, "count", 1);
    kind->fields = source_allocate(source, MAX_FIELDS_OF_A_KIND, sizeof *kind->fields);
    const node_t *like = mapping_find(&keys, "like"), *fields = mapping_list(&keys, "fields");
    const kind_t *model =
        like ? look_up(source, &reader->kinds, &reader->kind_scope, like, "kind", "above this one") : NULL;
    if (model) {
        kind->field_count = model->field_count;
        memcpy(kind->fields, model->fields, model->field_count * sizeof *model->fields);
    }
    for (size_t i = 0; fields && i < fields->count && source_is_sound(source); i++)
        add_field(reader, kind, fields->children[i]);
    require_memory(amb_map_put_pointer(&reader->kinds, name_key(kind->name), kind));
}

static int compare_kinds(const void *a, const void *b) {
    const kind_t *first = a, *second = b;
    if (first->id != second->id)
        return first->id < second->id ? -1 : 1;
    return (first->line > second->line) - (first->line < second->line);
}

static void read_kinds(game_reader_t *reader, const node_t *node) {
    source_t *source = reader->types.source;
    game_t *game = reader->types.game;
    game->kinds = source_allocate(source, node->count / 2, sizeof *game->kinds);
    for (size_t i = 0; i < node->count && source_is_sound(source); i += 2) {
        kind_t *kind = &game->kinds[game->kind_count++];
        kind->line = node->children[i]->line;
        kind->name = name_declare(source, &reader->kind_scope, node->children[i], "kind");
        if (kind->name)
            read_kind(reader, kind, node->children[i + 1]);
    }
    qsort(game->kinds, game->kind_count, sizeof *game->kinds, compare_kinds);
}

// The version comes first, since another version may have other keys.
static bool check_version_and_keys(const mapping_t *root) {
    const node_t *node = mapping_find(root, "version");
    int64_t version = mapping_integer_or(root, "version", AMBIT_SCHEMA_VERSION);
    if (node && version != AMBIT_SCHEMA_VERSION)
        source_mistake(root->source, node->line,
                       "the schema has version %" PRId64 ", and this release reads %d", version,
                       AMBIT_SCHEMA_VERSION);
    return mapping_allow(root, "version types fields kinds inputs messages events") &&
           (node || source_mistake(root->source, root->node->line, "the schema needs `version: %d`",
                                   AMBIT_SCHEMA_VERSION));
}

bool game_compile(source_t *source, const uint8_t *bytes, size_t size, game_t *game) {
    *game = (game_t){0};
    game_reader_t reader = {.types = {.source = source, .game = game}};
    mapping_t root = mapping_open(source, document_read(source, bytes, size), "the schema");
    if (check_version_and_keys(&root) && read_declared_types(&reader.types, mapping_find(&root, "types"))) {
        read_sections_of_items(&reader, &root);
        read_kinds(&reader, mapping_open(source, mapping_find(&root, "kinds"), "kinds").node);
    }
    for (unsigned i = 0; i < SECTIONS; i++)
        amb_map_free(&reader.item_scopes[i]);
    amb_map_free(&reader.kind_scope);
    amb_map_free(&reader.fields);
    amb_map_free(&reader.kinds);
    amb_map_free(&reader.types.by_name);
    return source_is_sound(source) && descriptor_make(source, game);
}
