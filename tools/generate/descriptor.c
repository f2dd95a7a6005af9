#include "tools/generate/descriptor.h"

#include "base/bytes.h"
#include "base/map.h"

#include <xxhash.h>

enum { CLAMP_FLAG = 4, SAMPLED_FLAG = 4 };

// Where a record starts, and what in the file it comes from.
typedef struct origin {
    size_t offset;
    unsigned line;
    const char *subject;
} origin_t;

typedef struct compiler {
    source_t *source;
    amb_writer_t out;
    AMB_ARRAY(origin_t) origins;
    amb_map_t set_places;           // counted from 1, by the hash of the fields
    AMB_ARRAY(const kind_t *) sets; // the first kind that has each set of fields
} compiler_t;

static void begin_record(compiler_t *compiler, unsigned line, const char *subject) {
    if (!compiler->out.failed)
        require_memory(
            amb_array_push(&compiler->origins, (origin_t){amb_writer_size(&compiler->out), line, subject}));
}

// A negative number becomes one that is past every limit.
static void write_number(amb_writer_t *out, int64_t number) {
    amb_write_varint(out, (uint64_t)number);
}

static void write_name(amb_writer_t *out, const char *name) {
    amb_write_u8(out, (uint8_t)strlen(name));
    amb_write_bytes(out, name, strlen(name));
}

static void write_type(amb_writer_t *out, const type_t *type) {
    ambit_schema_form_t form = type->form;
    amb_write_u8(out, (uint8_t)form);
    amb_write_u8(out, (uint8_t)(type->draw | (type->clamps ? CLAMP_FLAG : 0)));
    if (form == AMBIT_FORM_INT) {
        amb_write_svarint(out, type->least);
        amb_write_svarint(out, type->most);
    }
    if (form >= AMBIT_FORM_FLOAT && form <= AMBIT_FORM_VEC3) {
        amb_write_f64(out, type->min);
        amb_write_f64(out, type->max);
        amb_write_f64(out, type->step);
    }
    if (form == AMBIT_FORM_ENUM || form == AMBIT_FORM_ANGLE || form == AMBIT_FORM_QUATERNION)
        write_number(out, type->bits);
    if (type_is_composed(type))
        write_number(out, type->count);
    for (int64_t i = 0; type->members && i < type->count; i++) {
        write_name(out, type->members[i].name);
        if (type->members[i].type)
            amb_write_varint(out, type->members[i].type->place);
    }
    if (type->element)
        amb_write_varint(out, type->element->place);
}

static void write_item(amb_writer_t *out, const item_t *item) {
    amb_write_u8(out, (uint8_t)item->section);
    amb_write_u8(out, (uint8_t)(item->audience | (item->sampled ? SAMPLED_FLAG : 0)));
    write_name(out, item->name);
    write_number(out, item->id);
    amb_write_varint(out, item->type->place);
}

static uint64_t place_of_set(compiler_t *compiler, const kind_t *kind) {
    uint64_t key = XXH3_64bits(kind->fields, kind->field_count * sizeof *kind->fields);
    if (!amb_map_get(&compiler->set_places, key))
        require_memory(amb_array_push(&compiler->sets, kind) &&
                       amb_map_put(&compiler->set_places, key, compiler->sets.count));
    return amb_map_get(&compiler->set_places, key) - 1;
}

static void begin_kind(compiler_t *compiler, const kind_t *kind) {
    begin_record(compiler, kind->line, source_print(compiler->source, "the kind %s", kind->name));
}

static void write_kinds(compiler_t *compiler, const game_t *game) {
    amb_writer_t *out = &compiler->out;
    for (size_t i = 0; i < compiler->sets.count; i++) {
        const kind_t *kind = compiler->sets.items[i];
        begin_kind(compiler, kind);
        amb_write_varint(out, kind->field_count);
        for (size_t j = 0; j < kind->field_count; j++)
            amb_write_varint(out, kind->fields[j]);
    }
    for (const kind_t *kind = game->kinds; kind < game->kinds + game->kind_count; kind++) {
        begin_kind(compiler, kind);
        write_name(out, kind->name);
        write_number(out, kind->id);
        write_number(out, kind->count);
        amb_write_varint(out, place_of_set(compiler, kind));
    }
}

static void write_game(compiler_t *compiler, const game_t *game) {
    amb_writer_t *out = &compiler->out;
    for (size_t i = 0; i < game->kind_count; i++)
        place_of_set(compiler, &game->kinds[i]);
    begin_record(compiler, 1, "the schema");
    amb_write_u8(out, AMBIT_SCHEMA_VERSION);
    amb_write_varint(out, game->type_count);
    amb_write_varint(out, game->item_count);
    amb_write_varint(out, compiler->sets.count);
    amb_write_varint(out, game->kind_count);
    for (const type_t *type = game->first_type; type; type = type->next) {
        begin_record(compiler, type->line, type->subject);
        write_type(out, type);
    }
    for (const item_t *item = game->items; item < game->items + game->item_count; item++) {
        begin_record(compiler, item->line, item->subject);
        write_item(out, item);
    }
    write_kinds(compiler, game);
}

static bool refuse_at(const compiler_t *compiler, size_t offset, const char *cause) {
    const origin_t *origin = compiler->origins.items + compiler->origins.count - 1;
    while (origin->offset > offset)
        origin--;
    return source_mistake(compiler->source, origin->line, "%s: %s", origin->subject, cause);
}

static bool read_back(const compiler_t *compiler, game_t *game) {
    ambit_schema_t *schema;
    ambit_schema_fault_t fault;
    if (ambit_schema_open(&game->descriptor, &schema, &fault))
        return refuse_at(compiler, fault.offset, fault.text);
    game->hash = ambit_schema_hash(schema);
    for (size_t i = 0; i < game->item_count; i++) {
        ambit_schema_item_t item = {.size = sizeof item};
        ambit_schema_get_item(schema, (game->hash & ~AMBIT_SCHEMA_PLACE_BITS) + i + 1, &item);
        game->items[i].max_bytes = item.max_bytes;
    }
    ambit_schema_close(schema);
    return true;
}

bool descriptor_make(source_t *source, game_t *game) {
    compiler_t compiler = {.source = source,
                           .out = amb_writer(source_allocate(source, AMBIT_MAX_DESCRIPTOR_BYTES, 1),
                                             AMBIT_MAX_DESCRIPTOR_BYTES)};
    write_game(&compiler, game);
    game->descriptor = (ambit_descriptor_t){compiler.out.bytes, amb_writer_size(&compiler.out)};
    if (compiler.out.failed)
        refuse_at(
            &compiler, SIZE_MAX,
            source_print(source,
                         "the compiled schema passes its limit of %d bytes here; give similar kinds one name "
                         "and a `count`, and put types that repeat under `types`",
                         AMBIT_MAX_DESCRIPTOR_BYTES));
    else
        read_back(&compiler, game);
    amb_array_free(&compiler.origins);
    amb_array_free(&compiler.sets);
    amb_map_free(&compiler.set_places);
    return source_is_sound(source);
}
