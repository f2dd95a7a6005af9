// The rules by kind that are in force in an instance. Hosts that state any should state the same. While they
// do not, the rules in force stay for as long as one host states them, so a rolling restart changes them
// once, at its end. The rules of lost hosts stay for the grace time, as their entities do.
#pragma once

#include "proto/kind_table.h"

// Declarations, hosts and instances hold references to it. It never changes.
typedef struct shared_kinds {
    amb_kind_table_t table;
    size_t references;
} shared_kinds_t;

// Drops the reference in `*held` and takes one to `kinds`. Either may be NULL.
void shared_kinds_replace(shared_kinds_t **held, shared_kinds_t *kinds);
// NULL stands for no rules. `text` is as in amb_kind_tables_differ.
bool shared_kinds_differ(const shared_kinds_t *a, const shared_kinds_t *b, char *text, size_t capacity);

struct instance;

// Chooses the rules anew if a host has come, gone or changed its own.
void instance_settle_kinds(struct instance *instance, int64_t now_ns);
// The two steps that put the chosen rules into effect, of which only the first needs memory. They are for
// tick/rule_change.h.
bool instance_reserve_kinds(struct instance *instance);
void instance_apply_kinds(struct instance *instance);
