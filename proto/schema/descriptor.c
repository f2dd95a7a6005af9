// Reads a descriptor into an open schema. Every rule on a schema's meaning is checked here or in layout.c,
// and `ambit generate` turns a fault's offset into a line of the schema's file.
#include "proto/schema/schema.h"

#include "base/bytes.h"

#include <inttypes.h>

enum { MAX_SENT_ID = 255, AUDIENCES = 3 };
enum { DRAW_BITS = 3, CLAMP_FLAG = 4, AUDIENCE_BITS = 3, SAMPLED_FLAG = 4 };

typedef struct parser {
    amb_reader_t in;
    ambit_schema_t *schema;
    ambit_schema_fault_t *fault;
    char *next_name;
    uint64_t parts;
    uint32_t used_indices; // by bit
} parser_t;

#define REFUSE(...) amb_schema_fail(parser->fault, AMBIT_ESCHEMA, __VA_ARGS__)

static int refuse_as_malformed(const parser_t *parser) {
    return REFUSE("the descriptor is malformed");
}

// A number that is too large reads as UINT32_MAX, which every limit refuses.
static uint32_t read_number(parser_t *parser) {
    uint64_t number = amb_read_varint(&parser->in);
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

// Each of the things counted takes at least a byte.
static uint32_t read_count(parser_t *parser) {
    uint32_t count = read_number(parser);
    parser->in.failed |= count > amb_reader_left(&parser->in);
    return parser->in.failed ? 0 : count;
}

static const char *read_name(parser_t *parser) {
    uint8_t length = amb_read_u8(&parser->in);
    const uint8_t *letters = amb_read_span(&parser->in, length);
    if (parser->in.failed)
        return "";
    char *name = memcpy(parser->next_name, letters, length);
    name[length] = '\0';
    parser->next_name += length + 1;
    parser->in.failed = length > AMBIT_MAX_SCHEMA_NAME || name[0] < 'a' || name[0] > 'z' ||
                        strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != length;
    return name;
}

static const amb_type_t *read_earlier_type(parser_t *parser, size_t types) {
    uint32_t place = read_number(parser);
    parser->in.failed |= place >= types;
    return parser->in.failed ? NULL : &parser->schema->types.items[place];
}

static bool read_members(parser_t *parser, amb_type_t *type, size_t earlier_types) {
    type->count = read_count(parser);
    type->members = calloc(type->count ? type->count : 1, sizeof *type->members);
    for (uint32_t i = 0; type->members && i < type->count; i++) {
        type->members[i].name = read_name(parser);
        if (type->form == AMBIT_FORM_STRUCT)
            type->members[i].type = read_earlier_type(parser, earlier_types);
    }
    return type->members != NULL;
}

static int read_type(parser_t *parser) {
    amb_reader_t *in = &parser->in;
    size_t earlier = parser->schema->types.count++;
    amb_type_t *type = &parser->schema->types.items[earlier];
    ambit_schema_form_t form = (ambit_schema_form_t)amb_read_u8(in);
    uint8_t flags = amb_read_u8(in);
    *type = (amb_type_t){
        .form = form, .draw = (ambit_schema_draw_t)(flags & DRAW_BITS), .clamps = (flags & CLAMP_FLAG) != 0};
    if (form == AMBIT_FORM_INT) {
        type->least = amb_read_svarint(in);
        type->most = amb_read_svarint(in);
    }
    if (form >= AMBIT_FORM_FLOAT && form <= AMBIT_FORM_VEC3) {
        type->min = amb_read_f64(in);
        type->max = amb_read_f64(in);
        type->step = amb_read_f64(in);
    }
    if (form == AMBIT_FORM_ENUM || form == AMBIT_FORM_ANGLE || form == AMBIT_FORM_QUATERNION)
        type->bits = read_number(parser);
    if (form == AMBIT_FORM_ENUM || form == AMBIT_FORM_STRUCT) {
        if (!read_members(parser, type, earlier))
            return AMBIT_ENOMEM;
    } else if (form >= AMBIT_FORM_STRING) {
        type->count = read_number(parser);
    }
    if (form >= AMBIT_FORM_ARRAY)
        type->element = read_earlier_type(parser, earlier);
    if (in->failed || type->draw > AMBIT_DRAW_ANGLE || flags > (DRAW_BITS | CLAMP_FLAG))
        return refuse_as_malformed(parser);
    return amb_type_lay_out(type, parser->fault);
}

static int add_name(parser_t *parser, unsigned section, const char *name, size_t place) {
    uint64_t key = amb_name_key(section, name);
    if (amb_map_get(&parser->schema->by_name, key))
        return REFUSE("the name %s is used twice", name);
    return amb_map_put(&parser->schema->by_name, key, place) ? 0 : AMBIT_ENOMEM;
}

static int check_field(parser_t *parser, amb_item_t *field) {
    field->max_bytes = (uint32_t)field->type->fixed_bytes;
    if (field->id >= AMB_MAX_FIELDS)
        return REFUSE("a field's id must be from 0 to %d", AMB_MAX_FIELDS - 1);
    if (!field->max_bytes)
        return REFUSE("a field's struct needs at least one member");
    if (field->sampled && field->max_bytes > AMBIT_MAX_SAMPLED_BYTES)
        return REFUSE("it takes %u bytes, and the limit for sampled fields is %d", field->max_bytes,
                      AMBIT_MAX_SAMPLED_BYTES);
    parser->schema->shared_indices |= parser->used_indices & 1U << field->id;
    parser->used_indices |= 1U << field->id;
    return 0;
}

static int check_sent_item(const parser_t *parser, amb_item_t *item) {
    ambit_schema_t *schema = parser->schema;
    const char *section = AMB_SECTION_NAMES[item->section];
    uint32_t limit = item->section == AMBIT_SCHEMA_INPUT ? AMBIT_MAX_INPUT_BYTES : AMBIT_MAX_MESSAGE_BYTES;
    item->max_bytes = (uint32_t)((item->type->packed_bits + 7) / 8) + amb_item_starts_with_id(item);
    if (item->type->form != AMBIT_FORM_STRUCT)
        return refuse_as_malformed(parser);
    if (amb_item_starts_with_id(item) && (item->id == AMBIT_RAW_ID || item->id > MAX_SENT_ID))
        return REFUSE("the id of each %s must be from 1 to %d", section, MAX_SENT_ID);
    if (item->id > INT32_MAX)
        return REFUSE("an event's id must be from 0 to %d", INT32_MAX);
    if (item->max_bytes > limit)
        return REFUSE("it can take %u bytes, and the limit for each %s is %u", item->max_bytes, section,
                      limit);
    uint64_t key = amb_id_key(item->section, item->id), other = amb_map_get(&schema->by_id, key);
    if (other)
        return REFUSE("the %s %s has the id %u too", section, schema->items.items[other - 1].name, item->id);
    return amb_map_put(&schema->by_id, key, schema->items.count) ? 0 : AMBIT_ENOMEM;
}

static int read_item(parser_t *parser) {
    ambit_schema_t *schema = parser->schema;
    amb_item_t *item = &schema->items.items[schema->items.count++];
    *item = (amb_item_t){.section = (ambit_schema_section_t)amb_read_u8(&parser->in)};
    uint8_t flags = amb_read_u8(&parser->in);
    item->audience = flags & AUDIENCE_BITS;
    item->sampled = (flags & SAMPLED_FLAG) != 0;
    item->name = read_name(parser);
    item->id = read_number(parser);
    item->type = read_earlier_type(parser, schema->types.count);
    bool is_field = item->section == AMBIT_SCHEMA_FIELD;
    if (parser->in.failed || item->section > AMBIT_SCHEMA_EVENT || item->audience >= AUDIENCES ||
        flags > (is_field ? AUDIENCE_BITS | SAMPLED_FLAG : 0))
        return refuse_as_malformed(parser);
    if (schema->items.count > AMB_MAX_SCHEMA_ITEMS)
        return REFUSE("a schema has at most %d fields, inputs, messages and events", AMB_MAX_SCHEMA_ITEMS);
    parser->parts += item->type->parts;
    if (parser->parts > AMB_MAX_SCHEMA_PARTS)
        return REFUSE("the schema has more than %d members and enum values, counted at every use",
                      AMB_MAX_SCHEMA_PARTS);
    schema->has_section[item->section] = true;
    int error = is_field ? check_field(parser, item) : check_sent_item(parser, item);
    return error ? error : add_name(parser, item->section, item->name, schema->items.count);
}

static int read_field_set(parser_t *parser) {
    ambit_schema_t *schema = parser->schema;
    amb_field_set_t *set = &schema->field_sets.items[schema->field_sets.count++];
    *set = (amb_field_set_t){0};
    uint32_t bytes = 0, sampled_bytes = 0;
    for (uint32_t count = read_count(parser); count; count--) {
        uint32_t place = read_number(parser);
        if (place >= schema->items.count || schema->items.items[place].section != AMBIT_SCHEMA_FIELD)
            return refuse_as_malformed(parser);
        const amb_item_t *field = &schema->items.items[place];
        if (set->places[field->id])
            return REFUSE("its fields %s and %s both have the id %u",
                          schema->items.items[set->places[field->id] - 1].name, field->name, field->id);
        set->places[field->id] = (uint16_t)(place + 1);
        *(field->sampled ? &sampled_bytes : &bytes) += field->max_bytes;
    }
    if (sampled_bytes > AMBIT_MAX_SAMPLED_BYTES)
        return REFUSE("its sampled fields take %u bytes together, and the limit is %d", sampled_bytes,
                      AMBIT_MAX_SAMPLED_BYTES);
    if (bytes > AMB_MAX_ENCODED_BYTES)
        return REFUSE("its fields can take %u bytes together, and the limit is %d", bytes,
                      AMB_MAX_ENCODED_BYTES);
    return 0;
}

static int read_kind(parser_t *parser) {
    ambit_schema_t *schema = parser->schema;
    amb_kind_t *kind = &schema->kinds.items[schema->kinds.count++];
    kind->name = read_name(parser);
    kind->id = read_number(parser);
    kind->count = read_number(parser);
    uint32_t set = read_number(parser);
    if (parser->in.failed || set >= schema->field_sets.count)
        return refuse_as_malformed(parser);
    kind->fields = &schema->field_sets.items[set];
    if (kind->id > AMBIT_MAX_KIND)
        return REFUSE("a kind's id must be from 0 to %d", AMBIT_MAX_KIND);
    if (!kind->count || kind->count - 1 > AMBIT_MAX_KIND - kind->id)
        return REFUSE("count must be from 1 to %u, since ids end at %d", AMBIT_MAX_KIND - kind->id + 1,
                      AMBIT_MAX_KIND);
    if (schema->kinds.count > 1 && kind->id < kind[-1].id + kind[-1].count)
        return REFUSE("the kind %s has the id %u too", kind[-1].name, kind->id);
    return add_name(parser, AMB_SCHEMA_SECTIONS, kind->name, schema->kinds.count);
}

static int read_records(parser_t *parser, uint32_t count, int (*read_record)(parser_t *)) {
    int error = 0;
    for (; count && !error; count--) {
        parser->fault->offset = parser->in.bit / 8;
        error = read_record(parser);
    }
    return error;
}

// Records point at each other, so each table gets all its room before the first is read.
static int read_tables(parser_t *parser) {
    ambit_schema_t *schema = parser->schema;
    uint8_t version = amb_read_u8(&parser->in);
    if (version != AMBIT_SCHEMA_VERSION)
        return REFUSE("the descriptor has version %u, and this release reads version %d", version,
                      AMBIT_SCHEMA_VERSION);
    uint32_t types = read_count(parser), items = read_count(parser);
    uint32_t sets = read_count(parser), kinds = read_count(parser);
    if (!amb_array_reserve(&schema->types, types) || !amb_array_reserve(&schema->items, items) ||
        !amb_array_reserve(&schema->field_sets, sets) || !amb_array_reserve(&schema->kinds, kinds))
        return AMBIT_ENOMEM;
    int error = read_records(parser, types, read_type);
    error = error ? error : read_records(parser, items, read_item);
    error = error ? error : read_records(parser, sets, read_field_set);
    error = error ? error : read_records(parser, kinds, read_kind);
    if (!error && (parser->in.failed || amb_reader_left(&parser->in)))
        return refuse_as_malformed(parser);
    return error;
}

static int read_descriptor(const ambit_descriptor_t *descriptor, ambit_schema_t *schema,
                           ambit_schema_fault_t *fault) {
    if (!descriptor || !descriptor->bytes || !descriptor->size)
        return amb_schema_fail(fault, AMBIT_ESCHEMA, "the descriptor is empty");
    if (descriptor->size > AMBIT_MAX_DESCRIPTOR_BYTES)
        return amb_schema_fail(fault, AMBIT_ESCHEMA,
                               "the descriptor has %zu bytes, and the limit is %d; give scenery one name "
                               "with a count",
                               descriptor->size, AMBIT_MAX_DESCRIPTOR_BYTES);
    schema->names = malloc(descriptor->size); // a name's final zero takes the place of its length
    if (!schema->names || !amb_buffer_append(&schema->descriptor, descriptor->bytes, descriptor->size))
        return AMBIT_ENOMEM;
    schema->hash = amb_schema_hash_bytes(descriptor->bytes, descriptor->size);
    parser_t parser = {amb_reader(descriptor->bytes, descriptor->size), schema, fault,
                       .next_name = schema->names};
    return read_tables(&parser);
}

int ambit_schema_open(const ambit_descriptor_t *descriptor, ambit_schema_t **schema,
                      ambit_schema_fault_t *fault) {
    ambit_schema_fault_t unwanted;
    fault = fault ? fault : &unwanted;
    fault->offset = 0;
    *schema = calloc(1, sizeof **schema);
    int error = *schema ? read_descriptor(descriptor, *schema, fault) : AMBIT_ENOMEM;
    if (!error)
        return 0;
    ambit_schema_close(*schema);
    *schema = NULL;
    return error == AMBIT_ENOMEM ? amb_schema_fail(fault, error, "%s", ambit_strerror(error)) : error;
}

void ambit_schema_close(ambit_schema_t *schema) {
    if (!schema)
        return;
    for (size_t i = 0; i < schema->types.count; i++)
        free(schema->types.items[i].members);
    amb_array_free(&schema->descriptor);
    amb_array_free(&schema->types);
    amb_array_free(&schema->items);
    amb_array_free(&schema->field_sets);
    amb_array_free(&schema->kinds);
    amb_map_free(&schema->by_id);
    amb_map_free(&schema->by_name);
    free(schema->names);
    free(schema);
}
