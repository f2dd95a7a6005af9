// Wherever a function here takes a `value`, NULL means that it only checks.
#include "proto/schema/codec.h"

#include "base/bytes.h"
#include "proto/schema/trail.h"

#include <inttypes.h>
#include <math.h>

typedef struct decoder {
    amb_reader_t in;
    amb_trail_t trail;
    bool fixed;
    bool defaults;        // an older sender's members have ended, and every further code is 0
    bool takes_new_enums; // what workers send may hold newer values; what clients send may not
    uint64_t key;         // the latest code, or string's hash
    const amb_type_t *types;
    uint16_t *newest_values;
} decoder_t;

static bool take(decoder_t *decoder, const amb_type_t *type, uint8_t *value);

static uint8_t *part_of(uint8_t *value, size_t offset) {
    return value ? value + offset : NULL;
}

static bool keep(uint8_t *value, const void *decoded, size_t size) {
    if (value)
        memcpy(value, decoded, size);
    return true;
}

static uint64_t take_code(decoder_t *decoder, unsigned bits) {
    if (decoder->defaults)
        return decoder->key = 0;
    return decoder->key = amb_read_bits(&decoder->in, decoder->fixed ? (bits + 7) / 8 * 8 : bits);
}

// A field leaves out the unused room at its end.
static void skip_padding(decoder_t *decoder, size_t bytes) {
    size_t left = amb_reader_left(&decoder->in);
    if (decoder->fixed)
        decoder->in.bit += 8 * (bytes < left ? bytes : left);
}

static bool refuse_code(const decoder_t *decoder) {
    return amb_trail_fail(&decoder->trail, "is out of its range");
}

static bool take_bool(decoder_t *decoder, uint8_t *value) {
    uint64_t code = take_code(decoder, 1);
    return code <= 1 ? keep(value, &(bool){code}, sizeof(bool)) : refuse_code(decoder);
}

static bool take_int(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    int64_t number;
    if (!amb_steps_of_code(type, take_code(decoder, type->bits), &number))
        return amb_trail_fail(&decoder->trail, "is not from %" PRId64 " to %" PRId64, type->least,
                              type->most);
    if (value)
        amb_store_int(type, value, number);
    return true;
}

static bool take_enum(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    uint32_t number = (uint32_t)take_code(decoder, type->bits);
    if (number >> type->bits || (number >= type->count && !decoder->takes_new_enums))
        return amb_trail_fail(&decoder->trail, "is %u, but its enum has the values 0 to %u", number,
                              type->count - 1);
    if (decoder->newest_values && number > decoder->newest_values[type - decoder->types])
        decoder->newest_values[type - decoder->types] = (uint16_t)number;
    return keep(value, &number, sizeof number);
}

// Three steps of 0.1 are 0.3 when divided by 10, but not when multiplied by 0.1.
static double number_of_steps(const amb_type_t *type, int64_t steps) {
    double per_unit = floor(1 / type->step + 0.5);
    double number =
        per_unit > 0 && 1 / per_unit == type->step ? (double)steps / per_unit : (double)steps * type->step;
    return fmin(fmax(number, type->min), type->max);
}

static bool take_floats(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    for (unsigned i = 0; i < amb_type_components(type); i++) {
        int64_t steps;
        if (!amb_steps_of_code(type, take_code(decoder, type->bits), &steps))
            return amb_trail_fail(&decoder->trail, "is not from %g to %g", type->min, type->max);
        keep(part_of(value, i * sizeof(double)), &(double){number_of_steps(type, steps)}, sizeof(double));
    }
    return true;
}

static bool take_angle(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    double turns = ldexp((double)take_code(decoder, type->bits), -(int)type->bits);
    double radians = (turns < 0.5 ? turns : turns - 1) * (2 * M_PI);
    return turns < 1 ? keep(value, &radians, sizeof radians) : refuse_code(decoder);
}

static bool take_quaternion(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    uint64_t code = take_code(decoder, 2 + 3 * type->bits);
    unsigned largest = 3 - (unsigned)(code & 3);
    double q[4], squares = 0;
    code >>= 2;
    for (unsigned i = 0; i < 4; i++) {
        int64_t steps;
        if (i == largest)
            continue;
        if (!amb_steps_of_code(type, amb_low_bits(code, type->bits), &steps))
            return refuse_code(decoder);
        code >>= type->bits;
        q[i] = (double)steps / (M_SQRT2 * (double)type->most);
        squares += q[i] * q[i];
    }
    if (code || squares > 1)
        return amb_trail_fail(&decoder->trail, "is not a rotation");
    q[largest] = sqrt(1 - squares);
    return keep(value, q, sizeof q);
}

static bool take_entity(decoder_t *decoder, uint8_t *value) {
    decoder->key = decoder->defaults ? 0 : (decoder->fixed ? amb_read_u64 : amb_read_varint)(&decoder->in);
    return keep(value, &decoder->key, sizeof decoder->key);
}

static bool take_bytes(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    uint32_t size = (uint32_t)take_code(decoder, type->bits);
    if (size > type->count)
        return amb_trail_fail(&decoder->trail, "has more than %u bytes", type->count);
    if (decoder->defaults)
        return true;
    const uint8_t *bytes = amb_read_span(&decoder->in, size);
    if (!bytes)
        return true; // `take` reports it
    skip_padding(decoder, type->count - size);
    if (type->form == AMBIT_FORM_BYTES)
        keep(value, &size, sizeof size);
    else if (amb_is_text(bytes, size))
        decoder->key = amb_schema_hash_bytes(bytes, size);
    else
        return amb_trail_fail(&decoder->trail, "is not UTF-8, or holds a zero byte");
    return keep(part_of(value, type->elements_offset), bytes, size);
}

// True if nothing is left but the zeros that fill the last byte.
static bool is_at_end(const amb_reader_t *in) {
    return !amb_reader_left(in) && (in->bit % 8 == 0 || !(in->bytes[in->bit / 8] >> in->bit % 8));
}

// `key` may be NULL, or gets that of the first member.
static bool take_struct(decoder_t *decoder, const amb_type_t *type, uint8_t *value, uint64_t *key) {
    for (uint32_t i = 0; i < type->count; i++) {
        const amb_member_t *member = &type->members[i];
        if (!decoder->fixed && !decoder->trail.depth && is_at_end(&decoder->in))
            decoder->defaults = true;
        if (decoder->defaults && !value)
            return true;
        amb_trail_enter(&decoder->trail, member->name, 0);
        if (!take(decoder, member->type, part_of(value, member->value_offset)))
            return false;
        amb_trail_leave(&decoder->trail);
        if (key && !i)
            *key = decoder->key;
    }
    return true;
}

// `keys` is NULL unless the type is a map.
static bool take_elements(decoder_t *decoder, const amb_type_t *type, uint8_t *value, uint64_t *keys) {
    uint32_t count = type->count;
    if (type->form != AMBIT_FORM_ARRAY) {
        count = (uint32_t)take_code(decoder, type->bits);
        keep(value, &count, sizeof count);
    }
    if (count > type->count)
        return amb_trail_fail(&decoder->trail, "has %u elements, but may have %u", count, type->count);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *element = part_of(value, type->elements_offset + i * type->element->value_bytes);
        amb_trail_enter(&decoder->trail, NULL, i);
        if (!(keys ? take_struct(decoder, type->element, element, &keys[i])
                   : take(decoder, type->element, element)))
            return false;
        amb_trail_leave(&decoder->trail);
    }
    skip_padding(decoder, (type->count - count) * type->element->fixed_bytes);
    return !keys || amb_keys_are_distinct(keys, count) || amb_trail_fail(&decoder->trail, "has a key twice");
}

static bool take_map(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    uint64_t keys[AMB_MAX_MAP_ENTRIES];
    return take_elements(decoder, type, value, keys);
}

static bool take_form(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return take_bool(decoder, value);
    case AMBIT_FORM_INT:
        return take_int(decoder, type, value);
    case AMBIT_FORM_ENUM:
        return take_enum(decoder, type, value);
    case AMBIT_FORM_FLOAT:
    case AMBIT_FORM_VEC2:
    case AMBIT_FORM_VEC3:
        return take_floats(decoder, type, value);
    case AMBIT_FORM_ANGLE:
        return take_angle(decoder, type, value);
    case AMBIT_FORM_QUATERNION:
        return take_quaternion(decoder, type, value);
    case AMBIT_FORM_ENTITY:
        return take_entity(decoder, value);
    case AMBIT_FORM_STRING:
    case AMBIT_FORM_BYTES:
        return take_bytes(decoder, type, value);
    case AMBIT_FORM_STRUCT:
        return take_struct(decoder, type, value, NULL);
    case AMBIT_FORM_MAP:
        return take_map(decoder, type, value);
    default:
        return take_elements(decoder, type, value, NULL);
    }
}

static bool take(decoder_t *decoder, const amb_type_t *type, uint8_t *value) {
    return take_form(decoder, type, value) &&
           (!decoder->in.failed || amb_trail_fail(&decoder->trail, "is cut short"));
}

// What follows the known members of an input, a message or an event is a newer sender's.
static bool take_item(decoder_t *decoder, const amb_item_t *item, uint8_t *value) {
    if (amb_item_starts_with_id(item) && amb_read_u8(&decoder->in) != item->id)
        return amb_trail_fail(&decoder->trail, "does not start with its id");
    if (!take(decoder, item->type, value))
        return false;
    return !decoder->fixed || !amb_reader_left(&decoder->in) ||
           amb_trail_fail(&decoder->trail, "is too long");
}

int amb_item_decode(const ambit_schema_t *schema, const amb_item_t *item, const uint8_t *bytes, size_t size,
                    void *value, uint16_t *newest_values, ambit_schema_fault_t *fault) {
    decoder_t decoder = {.in = amb_reader(bytes, size),
                         .trail = {.item = item, .fault = fault},
                         .fixed = item->section == AMBIT_SCHEMA_FIELD,
                         .takes_new_enums = !amb_item_starts_with_id(item),
                         .types = schema->types.items,
                         .newest_values = newest_values};
    if (value)
        memset(value, 0, item->type->value_bytes);
    if (take_item(&decoder, item, value))
        return 0;
    if (value)
        memset(value, 0, item->type->value_bytes);
    return AMBIT_EVALUE;
}

int ambit_schema_decode(const ambit_schema_t *schema, ambit_schema_key_t key, const uint8_t *bytes,
                        size_t size, void *value, size_t value_size, ambit_schema_fault_t *fault) {
    const amb_item_t *item = amb_schema_item(schema, key);
    if (value || !item)
        item = amb_schema_sized_item(schema, key, value_size, fault);
    return item ? amb_item_decode(schema, item, bytes, size, value, NULL, fault) : AMBIT_ESCHEMA;
}
