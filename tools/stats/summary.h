// A gateway's /stats, for people. It knows shapes and suffixes and no names, so new figures show by
// themselves.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// Counters get their rates from `before`, which may be NULL. Without `all`, counters at zero are left out.
void summary_print(json_t *stats, json_t *before, double elapsed_s, bool all);
