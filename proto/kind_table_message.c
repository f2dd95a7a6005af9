// A table of rules by kind on the worker link: one KindRules message for each set.
#include "proto/kind_table_message.h"

#include "base/reason.h"

#include <ambit/error.h>

typedef struct set_message {
    Amb__Link__KindRules message;
    double distances_m[AMBIT_MAX_TIERS];
    uint32_t intervals[AMBIT_MAX_TIERS];
} set_message_t;

// One block: this, then a set_message_t for each set, and then their runs of kinds.
struct amb_kind_messages {
    Amb__Link__KindRules *pointers[AMB_MAX_RULE_SETS];
    set_message_t sets[];
};

static void write_rules(const ambit_kind_rules_t *rules, set_message_t *out) {
    Amb__Link__KindRules *message = &out->message;
    amb__link__kind_rules__init(message);
    message->range_m = rules->range_m;
    message->priority = rules->priority;
    message->max_visible = rules->max_visible;
    message->needs_sight = rules->needs_sight;
    message->hearing_m = rules->hearing_m;
    message->body_radius_m = rules->body_radius_m;
    message->body_height_m = rules->body_height_m;
    message->body_depth_m = rules->body_depth_m;
    message->speed_mps = rules->speed_mps;
    message->vertical_speed_mps = rules->vertical_speed_mps;
    message->eye_height_m = rules->eye_height_m;
    message->eye_reach_m = rules->eye_reach_m;
    message->n_tier_distances_m = message->n_tier_intervals = rules->tier_count;
    message->tier_distances_m = out->distances_m;
    message->tier_intervals = out->intervals;
    for (uint32_t i = 0; i < rules->tier_count; i++) {
        out->distances_m[i] = rules->tiers[i].distance_m;
        out->intervals[i] = rules->tiers[i].interval;
    }
}

static ambit_kind_rules_t read_rules(const Amb__Link__KindRules *message) {
    ambit_kind_rules_t rules = AMB_NO_KIND_RULES;
    rules.range_m = message->range_m;
    rules.priority = message->priority;
    rules.max_visible = message->max_visible;
    rules.needs_sight = message->needs_sight;
    rules.hearing_m = message->hearing_m;
    rules.body_radius_m = message->body_radius_m;
    rules.body_height_m = message->body_height_m;
    rules.body_depth_m = message->body_depth_m;
    rules.speed_mps = message->speed_mps;
    rules.vertical_speed_mps = message->vertical_speed_mps;
    rules.eye_height_m = message->eye_height_m;
    rules.eye_reach_m = message->eye_reach_m;
    rules.tier_count = (uint32_t)message->n_tier_intervals;
    for (uint32_t i = 0; i < rules.tier_count && i < AMBIT_MAX_TIERS; i++)
        rules.tiers[i] = (ambit_tier_t){message->tier_distances_m[i], message->tier_intervals[i]};
    return rules;
}

static bool starts_run(const amb_kind_table_t *table, size_t kind) {
    return table->set_of.items[kind] && (!kind || table->set_of.items[kind - 1] != table->set_of.items[kind]);
}

amb_kind_messages_t *amb_kind_table_to_messages(const amb_kind_table_t *table, size_t *count,
                                                Amb__Link__KindRules ***messages) {
    size_t sets = table->sets.count ? table->sets.count - 1 : 0, runs[AMB_MAX_RULE_SETS] = {0}, all_runs = 0;
    for (size_t kind = 0; kind < table->set_of.count; kind++) {
        runs[table->set_of.items[kind]] += starts_run(table, kind);
        all_runs += starts_run(table, kind);
    }
    amb_kind_messages_t *made =
        malloc(sizeof *made + sets * sizeof *made->sets + 2 * all_runs * sizeof(uint32_t));
    if (!made)
        return NULL;
    uint32_t *bounds = (uint32_t *)(made->sets + sets);
    for (size_t i = 0; i < sets; bounds += 2 * runs[++i]) {
        write_rules(&table->sets.items[i + 1], &made->sets[i]);
        made->pointers[i] = &made->sets[i].message;
        made->pointers[i]->kinds = bounds;
    }
    for (uint32_t kind = 0; kind < table->set_of.count; kind++) {
        if (!table->set_of.items[kind])
            continue;
        Amb__Link__KindRules *message = made->pointers[table->set_of.items[kind] - 1];
        if (starts_run(table, kind)) {
            message->kinds[message->n_kinds] = kind;
            message->n_kinds += 2;
        }
        message->kinds[message->n_kinds - 1] = kind;
    }
    *count = sets;
    *messages = made->pointers;
    return made;
}

// 0 unless the runs are in order and apart.
static size_t count_kinds(const Amb__Link__KindRules *message) {
    const uint32_t *bounds = message->kinds;
    size_t count = 0;
    for (size_t i = 0; i < message->n_kinds; i += 2) {
        if (i + 1 == message->n_kinds || bounds[i] > bounds[i + 1] || bounds[i + 1] > AMBIT_MAX_KIND ||
            (i && bounds[i] <= bounds[i - 1]))
            return 0;
        count += bounds[i + 1] - bounds[i] + 1;
    }
    return count;
}

static int read_set(amb_kind_table_t *table, const Amb__Link__KindRules *message, char *reason,
                    size_t capacity) {
    size_t count = count_kinds(message), listed = 0;
    if (!count || message->n_tier_distances_m != message->n_tier_intervals)
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "kinds must be rising pairs of a first and a last, up to %d, and each tier must "
                           "have a distance and an interval",
                           AMBIT_MAX_KIND);
    uint16_t *kinds = malloc(count * sizeof *kinds);
    if (!kinds)
        return amb_explain(AMBIT_ENOMEM, reason, capacity, "%s", ambit_strerror(AMBIT_ENOMEM));
    for (size_t i = 0; i < message->n_kinds; i += 2)
        for (uint32_t kind = message->kinds[i]; kind <= message->kinds[i + 1]; kind++)
            kinds[listed++] = (uint16_t)kind;
    ambit_kind_rules_t rules = read_rules(message);
    int error = amb_kind_table_set(table, kinds, listed, &rules, reason, capacity);
    free(kinds);
    return error;
}

int amb_kind_table_from_messages(amb_kind_table_t *table, Amb__Link__KindRules *const *messages, size_t count,
                                 char *reason, size_t capacity) {
    if (count >= AMB_MAX_RULE_SETS)
        return amb_explain(AMBIT_ELIMIT, reason, capacity, "there are %zu, and at most %d are allowed", count,
                           AMB_MAX_RULE_SETS - 1);
    int error = 0;
    for (size_t i = 0; i < count && !error; i++)
        error = read_set(table, messages[i], reason, capacity);
    return error;
}
