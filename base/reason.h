// The sentence that goes with an error code, for callers that give a buffer for it.
#pragma once

#include "base/compiler.h"

#include <stddef.h>

// Formats into `reason`, unless that is NULL, and returns `error`. Control characters become '?'.
int amb_explain(int error, char *reason, size_t capacity, const char *format, ...) AMB_PRINTF(4, 5);
