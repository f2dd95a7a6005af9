// A table of rules by kind as KindRules messages.
#pragma once

#include "proto/kind_table.h"
#include "proto/worker_link.pb-c.h"

// The KindRules messages of a table, with all that they point to. Free it with free().
typedef struct amb_kind_messages amb_kind_messages_t;

// NULL without memory. Otherwise it sets the two members of a message.
amb_kind_messages_t *amb_kind_table_to_messages(const amb_kind_table_t *table, size_t *count,
                                                Amb__Link__KindRules ***messages);
// Into an empty table. Errors are as those of amb_kind_table_set; free the table after one too.
int amb_kind_table_from_messages(amb_kind_table_t *table, Amb__Link__KindRules *const *messages, size_t count,
                                 char *reason, size_t capacity);
