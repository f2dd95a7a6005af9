#include "proto/kind_table.h"

#include "base/reason.h"

#include <ambit/error.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double MAX_VALUE = 1e12;

const ambit_kind_rules_t AMB_NO_KIND_RULES = {.size = sizeof(ambit_kind_rules_t)};

static bool is_amount(float value) {
    return value >= 0 && value <= 1e6f;
}

static bool has_valid_sight(const ambit_kind_rules_t *rules) {
    return is_amount(rules->hearing_m) && is_amount(rules->body_radius_m) &&
           is_amount(rules->body_height_m) && is_amount(rules->body_depth_m) && is_amount(rules->speed_mps) &&
           is_amount(rules->vertical_speed_mps) && is_amount(rules->eye_height_m) &&
           is_amount(rules->eye_reach_m);
}

static int check_rules(const ambit_kind_rules_t *rules, char *reason, size_t capacity) {
    if (!(rules->range_m >= 0 && rules->range_m <= MAX_VALUE && rules->priority <= MAX_VALUE &&
          rules->priority >= 0))
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "range_m is %g and priority is %g; each must be from 0 to %g",
                           (double)rules->range_m, (double)rules->priority, MAX_VALUE);
    if (!has_valid_sight(rules))
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "hearing_m, the body's sizes, the speeds and the eye's must be 0 to 1,000,000");
    if (rules->tier_count > AMBIT_MAX_TIERS)
        return amb_explain(AMBIT_ELIMIT, reason, capacity, "tier_count is %u; a kind has at most %d tiers",
                           rules->tier_count, AMBIT_MAX_TIERS);
    for (uint32_t i = 0; i < rules->tier_count; i++) {
        const ambit_tier_t *tier = &rules->tiers[i];
        if (!isfinite(tier->distance_m) || tier->distance_m < 0 ||
            (i && tier->distance_m <= tier[-1].distance_m) || tier->interval < 1 ||
            tier->interval > AMBIT_MAX_TIER_INTERVAL)
            return amb_explain(AMBIT_EINVAL, reason, capacity,
                               "tier %u is %g m and %u ticks; distances must be finite and rise from 0 or "
                               "more, and intervals be 1 to %d",
                               i, tier->distance_m, tier->interval, AMBIT_MAX_TIER_INTERVAL);
    }
    return 0;
}

typedef struct difference {
    const char *member; // NULL if there is none
    double one, other;
} difference_t;

static difference_t compare_rules(const ambit_kind_rules_t *a, const ambit_kind_rules_t *b) {
    const difference_t members[] = {
        {"range_m", a->range_m, b->range_m},
        {"priority", a->priority, b->priority},
        {"max_visible", a->max_visible, b->max_visible},
        {"tier_count", a->tier_count, b->tier_count},
        {"needs_sight", a->needs_sight, b->needs_sight},
        {"hearing_m", a->hearing_m, b->hearing_m},
        {"body_radius_m", a->body_radius_m, b->body_radius_m},
        {"body_height_m", a->body_height_m, b->body_height_m},
        {"body_depth_m", a->body_depth_m, b->body_depth_m},
        {"speed_mps", a->speed_mps, b->speed_mps},
        {"vertical_speed_mps", a->vertical_speed_mps, b->vertical_speed_mps},
        {"eye_height_m", a->eye_height_m, b->eye_height_m},
        {"eye_reach_m", a->eye_reach_m, b->eye_reach_m},
    };
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (members[i].one != members[i].other)
            return members[i];
    for (uint32_t i = 0; i < a->tier_count; i++) {
        if (a->tiers[i].distance_m != b->tiers[i].distance_m)
            return (difference_t){"a tier's distance_m", a->tiers[i].distance_m, b->tiers[i].distance_m};
        if (a->tiers[i].interval != b->tiers[i].interval)
            return (difference_t){"a tier's interval", a->tiers[i].interval, b->tiers[i].interval};
    }
    return (difference_t){0};
}

// The set that the rules can join, or else the next number. A cap belongs to the kinds of one call.
static size_t choose_set(const amb_kind_table_t *table, const ambit_kind_rules_t *rules) {
    if (!compare_rules(rules, &AMB_NO_KIND_RULES).member)
        return 0;
    size_t set = 1;
    while (set < table->sets.count &&
           (rules->max_visible || compare_rules(rules, &table->sets.items[set]).member))
        set++;
    return set;
}

// Numbers the sets that `made` uses afresh, and copies them. `rules` are those of the number `fresh`.
static int gather_sets(amb_kind_table_t *made, const amb_kind_table_t *old, size_t fresh,
                       const ambit_kind_rules_t *rules) {
    amb_buffer_t *set_of = &made->set_of;
    while (set_of->count && !set_of->items[set_of->count - 1])
        set_of->count--;
    if (set_of->count && !amb_array_push(&made->sets, AMB_NO_KIND_RULES))
        return AMBIT_ENOMEM;
    uint8_t numbers[AMB_MAX_RULE_SETS + 1] = {0};
    for (size_t kind = 0; kind < set_of->count; kind++) {
        uint8_t set = set_of->items[kind];
        if (set && !numbers[set]) {
            if (made->sets.count == AMB_MAX_RULE_SETS)
                return AMBIT_ELIMIT;
            numbers[set] = (uint8_t)made->sets.count;
            if (!amb_array_push(&made->sets, set == fresh ? *rules : old->sets.items[set]))
                return AMBIT_ENOMEM;
        }
        set_of->items[kind] = numbers[set];
    }
    return 0;
}

static int make_table(amb_kind_table_t *made, const amb_kind_table_t *old, const uint16_t *kinds,
                      size_t count, const ambit_kind_rules_t *rules) {
    size_t length = old->set_of.count, set = choose_set(old, rules);
    for (size_t i = 0; i < count; i++)
        length = kinds[i] < length ? length : (size_t)kinds[i] + 1;
    if (!amb_array_reserve(&made->set_of, length))
        return AMBIT_ENOMEM;
    for (size_t kind = 0; kind < length; kind++)
        amb_array_append(&made->set_of, amb_kind_set(old, (uint16_t)kind));
    for (size_t i = 0; i < count; i++)
        made->set_of.items[kinds[i]] = (uint8_t)set;
    return gather_sets(made, old, set, rules);
}

int amb_kind_table_set(amb_kind_table_t *table, const uint16_t *kinds, size_t count,
                       const ambit_kind_rules_t *rules, char *reason, size_t capacity) {
    int error = check_rules(rules, reason, capacity);
    if (error)
        return error;
    amb_kind_table_t made = {0};
    error = make_table(&made, table, kinds, count, rules);
    amb_kind_table_free(error ? &made : table);
    if (error == AMBIT_ELIMIT)
        return amb_explain(error, reason, capacity,
                           "a world has at most %d different rules by kind; give some kinds the same",
                           AMB_MAX_RULE_SETS - 1);
    if (error)
        return amb_explain(error, reason, capacity, "%s", ambit_strerror(error));
    *table = made;
    return 0;
}

bool amb_kind_tables_differ(const amb_kind_table_t *a, const amb_kind_table_t *b, char *text,
                            size_t capacity) {
    uint64_t compared = 0;
    for (size_t at = 0; at < a->set_of.count || at < b->set_of.count; at++) {
        uint16_t kind = (uint16_t)at;
        uint8_t set = amb_kind_set(a, kind);
        bool is_same_set = set == amb_kind_set(b, kind);
        if (is_same_set && compared >> set & 1)
            continue;
        compared |= UINT64_C(1) << set;
        difference_t found = compare_rules(amb_kind_rules(a, kind), amb_kind_rules(b, kind));
        if (found.member)
            snprintf(text, capacity, "kind %u has %s %.9g against %.9g", kind, found.member, found.one,
                     found.other);
        else if (!is_same_set)
            snprintf(text, capacity, "kind %u shares its max_visible with other kinds", kind);
        if (found.member || !is_same_set)
            return true;
    }
    return false;
}

void amb_kind_table_free(amb_kind_table_t *table) {
    amb_array_free(&table->set_of);
    amb_array_free(&table->sets);
}
