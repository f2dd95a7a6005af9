// The rules by kind in a worker's declarations: reading them, and telling a worker whose rules are not those
// in force.
#pragma once

#include "gateway/core/workers/subscription.h"
#include "proto/kind_table_message.h"

// Gives each fresh declaration its rules. Refuses the worker if any are malformed.
void declared_kinds_take(worker_t *worker, const Amb__Link__Declare *declare, declarations_t *fresh);
// The rules of retiring hosts count only while no other host states any. Call it when a host has gone.
void declared_kinds_review_retiring(instance_t *instance);
// Gives a host the rules of its declaration, which may be NULL.
void declared_kinds_give(hosting_t *hosting, shared_kinds_t *kinds);
