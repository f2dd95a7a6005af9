// Whether programs of two schemas can play together. What only one of them declares is no obstacle. What both
// declare, under one id or one name, must be the same, except that one may have more values at the end of an
// enum, more members at the end of an input, a message or an event, and a higher count of a kind.
#include "proto/schema/trail.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DESCRIPTION_BYTES = 96 };

typedef struct comparison {
    const ambit_schema_t *a, *b;
    const char *a_name, *b_name;
    amb_trail_t trail;
} comparison_t;

static const char *describe(const amb_type_t *type, char text[DESCRIPTION_BYTES]) {
    static const char *const forms[] = {"a bool", "an int",   "an enum",      "a float",   "a vec2",
                                        "a vec3", "an angle", "a quaternion", "an entity", "a string",
                                        "bytes",  "a struct", "an array",     "a list",    "a map"};
    const char *form = forms[type->form];
    if (type->form == AMBIT_FORM_BOOL || type->form == AMBIT_FORM_ENTITY)
        return form;
    if (type->form == AMBIT_FORM_INT)
        snprintf(text, DESCRIPTION_BYTES, "%s from %" PRId64 " to %" PRId64, form, type->least, type->most);
    else if (type->step > 0)
        snprintf(text, DESCRIPTION_BYTES, "%s from %.10g to %.10g by %.10g", form, type->min, type->max,
                 type->step);
    else if (type->form < AMBIT_FORM_STRING)
        snprintf(text, DESCRIPTION_BYTES, "%s of %u bits", form, type->bits);
    else
        snprintf(text, DESCRIPTION_BYTES, "%s of %s%u%s", form, type->bits ? "up to " : "", type->count,
                 type->form == AMBIT_FORM_STRUCT ? " members" : "");
    return text;
}

static bool differ(const comparison_t *comparison, const char *verb, const char *in_a, const char *in_b) {
    return amb_trail_fail(&comparison->trail, "%s %s in %s, but %s in %s", verb, in_a, comparison->a_name,
                          in_b, comparison->b_name);
}

static bool types_agree(comparison_t *comparison, const amb_type_t *a, const amb_type_t *b, bool may_grow) {
    char a_text[DESCRIPTION_BYTES], b_text[DESCRIPTION_BYTES];
    if (a->form != b->form || a->bits != b->bits || a->least != b->least || a->most != b->most ||
        a->min != b->min || a->max != b->max || a->step != b->step ||
        (a->count != b->count && !may_grow && a->form != AMBIT_FORM_ENUM))
        return differ(comparison, "is", describe(a, a_text), describe(b, b_text));
    if (a->element) {
        amb_trail_enter(&comparison->trail, NULL, UINT32_MAX);
        if (!types_agree(comparison, a->element, b->element, false))
            return false;
        amb_trail_leave(&comparison->trail);
    }
    for (uint32_t i = 0; a->members && i < a->count && i < b->count; i++) {
        const amb_member_t *in_a = &a->members[i], *in_b = &b->members[i];
        if (strcmp(in_a->name, in_b->name) != 0) {
            snprintf(a_text, sizeof a_text, "has as its %s number %u", in_a->type ? "member" : "value",
                     i + 1);
            return differ(comparison, a_text, in_a->name, in_b->name);
        }
        if (!in_a->type)
            continue;
        amb_trail_enter(&comparison->trail, in_a->name, 0);
        if (!types_agree(comparison, in_a->type, in_b->type, false))
            return false;
        amb_trail_leave(&comparison->trail);
    }
    return true;
}

static bool refuse_shared_id(const comparison_t *comparison, const char *what, uint32_t id, const char *in_a,
                             const char *in_b) {
    amb_schema_fail(comparison->trail.fault, 0, "the %s with the id %u is %s in %s, but %s in %s", what, id,
                    in_a, comparison->a_name, in_b, comparison->b_name);
    return false;
}

static bool refuse_moved_id(const comparison_t *comparison, const char *what, const char *name, uint32_t in_a,
                            uint32_t in_b) {
    amb_schema_fail(comparison->trail.fault, 0, "the %s %s has the id %u in %s, but %u in %s", what, name,
                    in_a, comparison->a_name, in_b, comparison->b_name);
    return false;
}

static bool item_agrees(comparison_t *comparison, const amb_item_t *item) {
    const ambit_schema_t *b = comparison->b;
    const char *section = AMB_SECTION_NAMES[item->section];
    uint64_t place = amb_map_get(&b->by_name, amb_name_key(item->section, item->name));
    const amb_item_t *same_id = amb_schema_item(b, ambit_schema_find(b, item->section, item->id));
    if (!place || place > b->items.count)
        return !same_id || refuse_shared_id(comparison, section, item->id, item->name, same_id->name);
    const amb_item_t *namesake = &b->items.items[place - 1];
    comparison->trail.item = item;
    if (item->id != namesake->id)
        return refuse_moved_id(comparison, section, item->name, item->id, namesake->id);
    if (item->sampled != namesake->sampled)
        return differ(comparison, "is", item->sampled ? "sampled" : "not sampled",
                      namesake->sampled ? "sampled" : "not sampled");
    return types_agree(comparison, item->type, namesake->type, item->section != AMBIT_SCHEMA_FIELD);
}

// For two kinds that have an id in common.
static bool kinds_agree(const comparison_t *comparison, const amb_kind_t *a, const amb_kind_t *b) {
    if (strcmp(a->name, b->name) != 0)
        return refuse_shared_id(comparison, "kind", a->id > b->id ? a->id : b->id, a->name, b->name);
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++) {
        if (!a->fields->places[index] || !b->fields->places[index])
            continue;
        const char *in_a = comparison->a->items.items[a->fields->places[index] - 1].name;
        const char *in_b = comparison->b->items.items[b->fields->places[index] - 1].name;
        if (strcmp(in_a, in_b) != 0) {
            char what[DESCRIPTION_BYTES];
            snprintf(what, sizeof what, "field of the kind %s", a->name);
            return refuse_shared_id(comparison, what, index, in_a, in_b);
        }
    }
    return true;
}

// Two ranges of ids overlap only if one holds the start of the other.
static bool all_kinds_agree(const comparison_t *comparison) {
    const ambit_schema_t *a = comparison->a, *b = comparison->b;
    for (size_t i = 0; i < a->kinds.count; i++) {
        const amb_kind_t *kind = &a->kinds.items[i], *other = amb_schema_kind(b, kind->id);
        uint64_t place = amb_map_get(&b->by_name, amb_name_key(AMB_SCHEMA_SECTIONS, kind->name));
        if (place && place <= b->kinds.count && b->kinds.items[place - 1].id != kind->id)
            return refuse_moved_id(comparison, "kind", kind->name, kind->id, b->kinds.items[place - 1].id);
        if (other && !kinds_agree(comparison, kind, other))
            return false;
    }
    for (size_t i = 0; i < b->kinds.count; i++) {
        const amb_kind_t *kind = &b->kinds.items[i], *other = amb_schema_kind(a, kind->id);
        if (other && other->id != kind->id && !kinds_agree(comparison, other, kind))
            return false;
    }
    return true;
}

int ambit_schema_compare(const ambit_schema_t *a, const char *a_name, const ambit_schema_t *b,
                         const char *b_name, ambit_schema_fault_t *fault) {
    comparison_t comparison = {a, b, a_name, b_name, {.fault = fault}};
    for (size_t i = 0; i < a->items.count; i++)
        if (!item_agrees(&comparison, &a->items.items[i]))
            return AMBIT_ESCHEMA;
    return all_kinds_agree(&comparison) ? 0 : AMBIT_ESCHEMA;
}
