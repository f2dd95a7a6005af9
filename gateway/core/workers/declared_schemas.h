// The schemas in workers' declarations. No two linked workers declare schemas that conflict for one instance.
#pragma once

#include "gateway/core/workers/send.h"

// Gives each of the fresh declarations, which are in the order of the message, its schema, or refuses the
// worker.
void declared_schemas_take(worker_t *worker, const Amb__Link__Declare *declare, declarations_t *fresh);
void declarations_free(declarations_t *declarations);
