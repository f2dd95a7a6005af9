// Checks what clients send against the world's schema, before the game sees it.
#pragma once

#include <ambit/worker.h>

// The declared input or message that an event holds, or 0. `schema` may be NULL.
ambit_schema_key_t amb_sent_key(const ambit_schema_t *schema, const ambit_worker_event_t *event);
// True if the game may have this INPUT or MESSAGE. Otherwise it becomes an INVALID, whose text is in `fault`.
bool amb_screen(const ambit_schema_t *schema, ambit_worker_event_t *event, ambit_schema_fault_t *fault);
