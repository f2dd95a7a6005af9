// "Did you mean": finds the known word that is closest to a mistyped one, if any is close.
#pragma once

#include <stddef.h>

typedef struct spelling {
    const char *typed;
    const char *closest; // NULL while nothing is close
    size_t edits;        // a better word needs fewer than this
} spelling_t;

spelling_t spelling_of(const char *typed);
// Ignores letter case. `known` must outlive the spelling.
void spelling_consider(spelling_t *spelling, const char *known);
