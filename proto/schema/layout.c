// What a type's parameters must satisfy, and what follows from them: its bits on the wire, and its place in
// memory, which is that of the C type that `ambit generate` writes.
#include "proto/schema/schema.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>

static const int64_t MAX_INT = ((int64_t)1 << 53) - 1; // JavaScript's numbers hold no more
static const double MAX_STEPS = 0x1p40;
static const double STEP_TOLERANCE = 0x1p-10; // 0.3 / 0.1 is a little under 3

enum { ENTITY_VARINT_BITS = 80, ALIGNING_BITS = 7 };

#define REFUSE(...) amb_schema_fail(fault, AMBIT_ESCHEMA, __VA_ARGS__)

static unsigned bits_for(uint64_t highest) {
    unsigned bits = 1;
    while (highest >> bits)
        bits++;
    return bits;
}

static uint64_t whole_bytes(unsigned bits) {
    return (bits + 7) / 8;
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static int set_sizes(amb_type_t *type, unsigned codes, unsigned bits, size_t value_bytes, size_t alignment) {
    type->fixed_bytes = codes * whole_bytes(bits);
    type->packed_bits = codes * bits;
    type->value_bytes = value_bytes;
    type->value_alignment = alignment;
    return 0;
}

static int check_bits(const amb_type_t *type, unsigned least, unsigned most, ambit_schema_fault_t *fault) {
    if (type->bits < least || type->bits > most)
        return REFUSE("bits must be from %u to %u", least, most);
    return 0;
}

static int lay_out_int(amb_type_t *type, ambit_schema_fault_t *fault) {
    if (type->least > type->most)
        return REFUSE("min is %" PRId64 ", which is above max, %" PRId64, type->least, type->most);
    if (type->least < -MAX_INT || type->most > MAX_INT || type->most - type->least > MAX_INT)
        return REFUSE("min, max and their difference must be within %" PRId64, MAX_INT);
    type->bits = bits_for((uint64_t)(type->most - type->least));
    return amb_type_is_wide(type) ? set_sizes(type, 1, type->bits, sizeof(int64_t), alignof(int64_t))
                                  : set_sizes(type, 1, type->bits, sizeof(int32_t), alignof(int32_t));
}

static int lay_out_enum(amb_type_t *type, ambit_schema_fault_t *fault) {
    if (check_bits(type, 1, 16, fault))
        return AMBIT_ESCHEMA;
    if (!type->count)
        return REFUSE("an enum needs at least one value");
    if (type->count > 1U << type->bits)
        return REFUSE("%u values do not fit in %u bits; raise bits, up to 16", type->count, type->bits);
    type->parts += type->count;
    return set_sizes(type, 1, type->bits, sizeof(int32_t), alignof(int32_t));
}

static int lay_out_floats(amb_type_t *type, ambit_schema_fault_t *fault) {
    if (!isfinite(type->min) || !isfinite(type->max) || type->min >= type->max)
        return REFUSE("min is %g, which is not below max, %g", type->min, type->max);
    if (!isnormal(type->step) || type->step < 0)
        return REFUSE("step is %g, but must be above 0", type->step);
    if (fmax(fabs(type->min), fabs(type->max)) / type->step > MAX_STEPS)
        return REFUSE("step is %g, which puts min or max more than 2^40 steps from 0", type->step);
    type->least = (int64_t)ceil(type->min / type->step - STEP_TOLERANCE);
    type->most = (int64_t)floor(type->max / type->step + STEP_TOLERANCE);
    if (type->least >= type->most)
        return REFUSE("step is %g, and fewer than two multiples of it lie from %g to %g", type->step,
                      type->min, type->max);
    type->bits = bits_for((uint64_t)(type->most - type->least));
    unsigned components = amb_type_components(type);
    return set_sizes(type, components, type->bits, components * sizeof(double), alignof(double));
}

static int lay_out_angle(amb_type_t *type, ambit_schema_fault_t *fault) {
    if (check_bits(type, 2, 32, fault))
        return AMBIT_ESCHEMA;
    return set_sizes(type, 1, type->bits, sizeof(double), alignof(double));
}

static int lay_out_quaternion(amb_type_t *type, ambit_schema_fault_t *fault) {
    if (check_bits(type, 4, 16, fault))
        return AMBIT_ESCHEMA;
    type->most = ((int64_t)1 << (type->bits - 1)) - 1;
    type->least = -type->most;
    return set_sizes(type, 1, 2 + 3 * type->bits, sizeof(ambit_quaternion_t), alignof(double));
}

static int check_bound(amb_type_t *type, uint32_t most, ambit_schema_fault_t *fault) {
    if (!type->count || type->count > most)
        return REFUSE("%s must be from 1 to %u", type->form == AMBIT_FORM_ARRAY ? "length" : "max", most);
    type->bits = type->form == AMBIT_FORM_ARRAY ? 0 : bits_for(type->count);
    return 0;
}

static int lay_out_bytes(amb_type_t *type, ambit_schema_fault_t *fault) {
    if (check_bound(type, AMB_MAX_ENCODED_BYTES, fault))
        return AMBIT_ESCHEMA;
    if (type->form == AMBIT_FORM_STRING) {
        set_sizes(type, 1, type->bits, type->count + 1, 1);
    } else {
        type->elements_offset = sizeof(uint32_t);
        set_sizes(type, 1, type->bits, round_up(sizeof(uint32_t) + type->count, alignof(uint32_t)),
                  alignof(uint32_t));
    }
    type->fixed_bytes += type->count;
    type->packed_bits += ALIGNING_BITS + 8 * (uint64_t)type->count;
    return 0;
}

static int add_child(amb_type_t *type, const amb_type_t *child, uint64_t copies,
                     ambit_schema_fault_t *fault) {
    if (!child->fixed_bytes)
        return REFUSE("a struct within another type needs at least one member");
    type->depth = child->depth >= type->depth ? child->depth + 1 : type->depth;
    type->parts += child->parts;
    type->fixed_bytes += copies * child->fixed_bytes;
    type->packed_bits += copies * child->packed_bits;
    type->value_bytes = round_up(type->value_bytes, child->value_alignment) + copies * child->value_bytes;
    if (child->value_alignment > type->value_alignment)
        type->value_alignment = child->value_alignment;
    return 0;
}

static int lay_out_struct(amb_type_t *type, ambit_schema_fault_t *fault) {
    type->value_alignment = 1;
    for (uint32_t i = 0; i < type->count; i++) {
        amb_member_t *member = &type->members[i];
        member->fixed_offset = (uint32_t)type->fixed_bytes;
        member->value_offset = (uint32_t)round_up(type->value_bytes, member->type->value_alignment);
        if (add_child(type, member->type, 1, fault))
            return AMBIT_ESCHEMA;
    }
    return 0;
}

static bool is_map_entry(const amb_type_t *entry) {
    if (entry->form != AMBIT_FORM_STRUCT || entry->count != 2)
        return false;
    ambit_schema_form_t key = entry->members[0].type->form;
    return key == AMBIT_FORM_INT || key == AMBIT_FORM_ENUM || key == AMBIT_FORM_ENTITY ||
           key == AMBIT_FORM_STRING;
}

static int lay_out_elements(amb_type_t *type, ambit_schema_fault_t *fault) {
    bool is_map = type->form == AMBIT_FORM_MAP;
    if (check_bound(type, is_map ? AMB_MAX_MAP_ENTRIES : AMB_MAX_ENCODED_BYTES, fault))
        return AMBIT_ESCHEMA;
    if (is_map && !is_map_entry(type->element))
        return REFUSE("a map's key must be an int, an enum, an entity or a string");
    if (type->form == AMBIT_FORM_ARRAY)
        type->value_alignment = 1;
    else
        set_sizes(type, 1, type->bits, sizeof(uint32_t), alignof(uint32_t));
    type->elements_offset = (uint32_t)round_up(type->value_bytes, type->element->value_alignment);
    return add_child(type, type->element, type->count, fault);
}

static int lay_out_form(amb_type_t *type, ambit_schema_fault_t *fault) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        type->bits = 1;
        return set_sizes(type, 1, 1, sizeof(bool), 1);
    case AMBIT_FORM_INT:
        return lay_out_int(type, fault);
    case AMBIT_FORM_ENUM:
        return lay_out_enum(type, fault);
    case AMBIT_FORM_FLOAT:
    case AMBIT_FORM_VEC2:
    case AMBIT_FORM_VEC3:
        return lay_out_floats(type, fault);
    case AMBIT_FORM_ANGLE:
        return lay_out_angle(type, fault);
    case AMBIT_FORM_QUATERNION:
        return lay_out_quaternion(type, fault);
    case AMBIT_FORM_ENTITY:
        set_sizes(type, 1, 64, sizeof(uint64_t), alignof(uint64_t));
        type->packed_bits = ENTITY_VARINT_BITS;
        return 0;
    case AMBIT_FORM_STRING:
    case AMBIT_FORM_BYTES:
        return lay_out_bytes(type, fault);
    case AMBIT_FORM_STRUCT:
        return lay_out_struct(type, fault);
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
    case AMBIT_FORM_MAP:
        return lay_out_elements(type, fault);
    }
    return REFUSE("type %d does not exist", (int)type->form);
}

int amb_type_lay_out(amb_type_t *type, ambit_schema_fault_t *fault) {
    type->parts = 1;
    if (lay_out_form(type, fault))
        return AMBIT_ESCHEMA;
    type->value_bytes = round_up(type->value_bytes, type->value_alignment);
    if (type->depth > AMB_MAX_TYPE_DEPTH)
        return REFUSE("types are nested more than %d deep", AMB_MAX_TYPE_DEPTH);
    if (type->fixed_bytes > AMB_MAX_ENCODED_BYTES)
        return REFUSE("it can take %" PRIu64 " bytes, and the limit is %d", type->fixed_bytes,
                      AMB_MAX_ENCODED_BYTES);
    if (type->value_bytes > AMB_MAX_VALUE_BYTES)
        return REFUSE("it takes %" PRIu64 " bytes of memory in C, and the limit is %d", type->value_bytes,
                      AMB_MAX_VALUE_BYTES);
    return 0;
}

bool amb_type_find_part(const amb_type_t *type, const uint32_t *path, size_t depth, amb_part_t *part) {
    *part = (amb_part_t){0};
    for (size_t i = 0; i < depth; i++) {
        if (type->form < AMBIT_FORM_STRUCT || path[i] >= type->count)
            return false;
        if (type->form >= AMBIT_FORM_LIST) {
            part->count_start = part->start;
            part->count_end = part->start += whole_bytes(type->bits);
        }
        part->start +=
            type->element ? path[i] * type->element->fixed_bytes : type->members[path[i]].fixed_offset;
        type = type->element ? type->element : type->members[path[i]].type;
    }
    part->end = part->start + type->fixed_bytes;
    return true;
}
