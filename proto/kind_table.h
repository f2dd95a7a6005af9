// A world's rules by kind, as a worker states them and a gateway applies them. Kinds that have the same rules
// share a *rule set*. Sets are numbered from 1 in the order of their lowest kinds, so equal rules make equal
// tables. Set 0 is that of every other kind, and changes nothing. A zeroed table has no other set.
#pragma once

#include "base/array.h"

#include <ambit/kind_rules.h>

enum { AMB_MAX_RULE_SETS = 64 }; // with set 0, so that a mask of them has 64 bits

typedef struct amb_kind_table {
    amb_buffer_t set_of;                // by kind, up to the highest that has rules
    AMB_ARRAY(ambit_kind_rules_t) sets; // from set 0; empty if there is no other
} amb_kind_table_t;

extern const ambit_kind_rules_t AMB_NO_KIND_RULES;

static inline uint8_t amb_kind_set(const amb_kind_table_t *table, uint16_t kind) {
    return kind < table->set_of.count ? table->set_of.items[kind] : 0;
}

static inline const ambit_kind_rules_t *amb_kind_rules(const amb_kind_table_t *table, uint16_t kind) {
    return kind < table->set_of.count ? &table->sets.items[table->set_of.items[kind]] : &AMB_NO_KIND_RULES;
}

// Gives the kinds these rules in place of any that they had. The kinds of one call share a cap.
// AMBIT_EINVAL, AMBIT_ELIMIT and AMBIT_ENOMEM fill `reason`, and change nothing.
int amb_kind_table_set(amb_kind_table_t *table, const uint16_t *kinds, size_t count,
                       const ambit_kind_rules_t *rules, char *reason, size_t capacity);
// If they differ, `text` names the lowest kind for which they do, and gives the value of `a` first.
bool amb_kind_tables_differ(const amb_kind_table_t *a, const amb_kind_table_t *b, char *text,
                            size_t capacity);
void amb_kind_table_free(amb_kind_table_t *table);
