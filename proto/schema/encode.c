#include "proto/schema/codec.h"

#include "base/bytes.h"
#include "proto/schema/trail.h"

#include <inttypes.h>
#include <math.h>

typedef struct encoder {
    amb_writer_t out;
    amb_trail_t trail;
    bool fixed;
    size_t padding_bytes; // of the fixed layout, owed before the next part
    uint64_t key;         // the latest code, or string's hash
    const amb_type_t *types;
    const uint16_t *newest_values;
} encoder_t;

static bool put(encoder_t *encoder, const amb_type_t *type, const uint8_t *value);

static void pay_padding(encoder_t *encoder) {
    if (!encoder->padding_bytes)
        return;
    memset(encoder->out.bytes + encoder->out.bit / 8, 0, encoder->padding_bytes);
    encoder->out.bit += 8 * encoder->padding_bytes;
    encoder->padding_bytes = 0;
}

static bool put_code(encoder_t *encoder, uint64_t code, unsigned bits) {
    pay_padding(encoder);
    amb_write_bits(&encoder->out, code, encoder->fixed ? (bits + 7) / 8 * 8 : bits);
    encoder->key = code;
    return true;
}

static int64_t nearest_steps(const amb_type_t *type, double steps) {
    return (int64_t)fmin(fmax(floor(steps + 0.5), (double)type->least), (double)type->most);
}

static bool put_int(encoder_t *encoder, const amb_type_t *type, int64_t number) {
    int64_t within = number < type->least ? type->least : number > type->most ? type->most : number;
    if (within != number && !type->clamps)
        return amb_trail_fail(&encoder->trail, "is %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                              number, type->least, type->most);
    return put_code(encoder, amb_code_of_steps(type, within), type->bits);
}

static bool put_enum(encoder_t *encoder, const amb_type_t *type, const uint8_t *value) {
    int32_t number;
    memcpy(&number, value, sizeof number);
    uint32_t newest = encoder->newest_values ? encoder->newest_values[type - encoder->types] : 0;
    if ((uint32_t)number >= type->count && (uint32_t)number > newest)
        return amb_trail_fail(&encoder->trail, "is %" PRId32 ", but its enum has the values 0 to %u", number,
                              type->count - 1);
    return put_code(encoder, (uint32_t)number, type->bits);
}

static bool check_finite(const encoder_t *encoder, double number) {
    return isfinite(number) || amb_trail_fail(&encoder->trail, "holds NaN or an infinity");
}

static bool put_floats(encoder_t *encoder, const amb_type_t *type, const double *numbers) {
    unsigned components = amb_type_components(type);
    for (unsigned i = 0; i < components; i++) {
        double number = numbers[i];
        if (!check_finite(encoder, number))
            return false;
        bool is_outside = number < type->min - type->step / 2 || number > type->max + type->step / 2;
        if (is_outside && !type->clamps && type->draw == AMBIT_DRAW_ANGLE) { // the range is a circle
            double turns = (number - type->min) / (type->max - type->min);
            number = type->min + (turns - floor(turns)) * (type->max - type->min);
        } else if (is_outside && !type->clamps)
            return amb_trail_fail(&encoder->trail, "%s %g, but must be from %g to %g",
                                  components > 1 ? (const char *[]){"has x", "has y", "has z"}[i] : "is",
                                  number, type->min, type->max);
        put_code(encoder, amb_code_of_steps(type, nearest_steps(type, number / type->step)), type->bits);
    }
    return true;
}

static bool put_angle(encoder_t *encoder, const amb_type_t *type, double radians) {
    if (!check_finite(encoder, radians))
        return false;
    double turns = radians / (2 * M_PI), steps = floor(ldexp(turns - floor(turns), (int)type->bits) + 0.5);
    return put_code(encoder, amb_low_bits((uint64_t)steps, type->bits), type->bits);
}

// The largest component is left out, and made positive: q and -q are one rotation.
static bool put_quaternion(encoder_t *encoder, const amb_type_t *type, const double *q) {
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (!check_finite(encoder, length))
        return false;
    unsigned largest = 3, shift = 2;
    for (unsigned i = 0; i < 3; i++)
        if (fabs(q[i]) > fabs(q[largest]))
            largest = i;
    uint64_t code = length > 0 ? 3 - largest : 0;
    for (unsigned i = 0; i < 4 && length > 0; i++) {
        if (i == largest)
            continue;
        double share = q[i] / (q[largest] < 0 ? -length : length);
        code |= amb_code_of_steps(type, nearest_steps(type, share * M_SQRT2 * (double)type->most)) << shift;
        shift += type->bits;
    }
    return put_code(encoder, code, 2 + 3 * type->bits);
}

static bool put_entity(encoder_t *encoder, uint64_t id) {
    pay_padding(encoder);
    (encoder->fixed ? amb_write_u64 : amb_write_varint)(&encoder->out, id);
    encoder->key = id;
    return true;
}

static bool put_bytes(encoder_t *encoder, const amb_type_t *type, const uint8_t *bytes, size_t size) {
    if (size > type->count)
        return amb_trail_fail(&encoder->trail, "has more than %u bytes", type->count);
    if (type->form == AMBIT_FORM_STRING && !amb_is_text(bytes, size))
        return amb_trail_fail(&encoder->trail, "is not UTF-8");
    put_code(encoder, size, type->bits);
    amb_write_bytes(&encoder->out, bytes, size);
    encoder->padding_bytes = encoder->fixed ? type->count - size : 0;
    if (type->form == AMBIT_FORM_STRING)
        encoder->key = amb_schema_hash_bytes(bytes, size);
    return true;
}

// `key` may be NULL, or gets that of the first member.
static bool put_struct(encoder_t *encoder, const amb_type_t *type, const uint8_t *value, uint64_t *key) {
    for (uint32_t i = 0; i < type->count; i++) {
        const amb_member_t *member = &type->members[i];
        amb_trail_enter(&encoder->trail, member->name, 0);
        if (!put(encoder, member->type, value + member->value_offset))
            return false;
        amb_trail_leave(&encoder->trail);
        if (key && !i)
            *key = encoder->key;
    }
    return true;
}

// `keys` is NULL unless the type is a map.
static bool put_elements(encoder_t *encoder, const amb_type_t *type, const uint8_t *value, uint64_t *keys) {
    uint32_t count = type->form == AMBIT_FORM_ARRAY ? type->count : *(const uint32_t *)value;
    if (count > type->count)
        return amb_trail_fail(&encoder->trail, "has %u elements, but may have %u", count, type->count);
    if (type->form != AMBIT_FORM_ARRAY)
        put_code(encoder, count, type->bits);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *element = value + type->elements_offset + i * type->element->value_bytes;
        amb_trail_enter(&encoder->trail, NULL, i);
        if (!(keys ? put_struct(encoder, type->element, element, &keys[i])
                   : put(encoder, type->element, element)))
            return false;
        amb_trail_leave(&encoder->trail);
    }
    if (encoder->fixed)
        encoder->padding_bytes += (type->count - count) * type->element->fixed_bytes;
    return !keys || amb_keys_are_distinct(keys, count) || amb_trail_fail(&encoder->trail, "has a key twice");
}

static bool put_map(encoder_t *encoder, const amb_type_t *type, const uint8_t *value) {
    uint64_t keys[AMB_MAX_MAP_ENTRIES];
    return put_elements(encoder, type, value, keys);
}

static bool put(encoder_t *encoder, const amb_type_t *type, const uint8_t *value) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return put_code(encoder, *value != 0, 1);
    case AMBIT_FORM_INT:
        return put_int(encoder, type, amb_load_int(type, value));
    case AMBIT_FORM_ENUM:
        return put_enum(encoder, type, value);
    case AMBIT_FORM_FLOAT:
    case AMBIT_FORM_VEC2:
    case AMBIT_FORM_VEC3:
        return put_floats(encoder, type, (const double *)value);
    case AMBIT_FORM_ANGLE:
        return put_angle(encoder, type, *(const double *)value);
    case AMBIT_FORM_QUATERNION:
        return put_quaternion(encoder, type, (const double *)value);
    case AMBIT_FORM_ENTITY:
        return put_entity(encoder, *(const uint64_t *)value);
    case AMBIT_FORM_STRING:
        return put_bytes(encoder, type, value, strnlen((const char *)value, type->count + 1));
    case AMBIT_FORM_BYTES:
        return put_bytes(encoder, type, value + type->elements_offset, *(const uint32_t *)value);
    case AMBIT_FORM_STRUCT:
        return put_struct(encoder, type, value, NULL);
    case AMBIT_FORM_MAP:
        return put_map(encoder, type, value);
    default:
        return put_elements(encoder, type, value, NULL);
    }
}

int amb_item_encode(const ambit_schema_t *schema, const amb_item_t *item, const void *value, uint8_t *bytes,
                    const uint16_t *newest_values, ambit_schema_fault_t *fault) {
    encoder_t encoder = {.out = amb_writer(bytes, item->max_bytes),
                         .trail = {.item = item, .fault = fault},
                         .fixed = item->section == AMBIT_SCHEMA_FIELD,
                         .types = schema->types.items,
                         .newest_values = newest_values};
    if (amb_item_starts_with_id(item))
        amb_write_u8(&encoder.out, (uint8_t)item->id);
    if (!value && item->type->value_bytes)
        return amb_schema_fail(fault, AMBIT_EINVAL, "the value of the %s %s is NULL",
                               AMB_SECTION_NAMES[item->section], item->name);
    if (value && !put(&encoder, item->type, value))
        return AMBIT_EVALUE;
    if (item->sampled) // other fields leave out the unused room at their end
        pay_padding(&encoder);
    return (int)amb_writer_size(&encoder.out);
}

int ambit_schema_encode(const ambit_schema_t *schema, ambit_schema_key_t key, const void *value,
                        size_t value_size, uint8_t *bytes, size_t capacity, ambit_schema_fault_t *fault) {
    const amb_item_t *item = amb_schema_sized_item(schema, key, value_size, fault);
    if (!item)
        return AMBIT_ESCHEMA;
    if (capacity < item->max_bytes)
        return amb_schema_fail(fault, AMBIT_ECAPACITY, "the %s %s needs room for %u bytes",
                               AMB_SECTION_NAMES[item->section], item->name, item->max_bytes);
    return amb_item_encode(schema, item, value, bytes, NULL, fault);
}
