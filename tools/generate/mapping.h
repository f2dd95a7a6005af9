// Reads the keys of a mapping as numbers, flags and choices. After a mistake, which the source keeps, each
// function goes on returning harmless values, so a caller checks once, at the end.
#pragma once

#include "tools/generate/document.h"

typedef struct mapping {
    source_t *source;
    const node_t *node;
    const char *subject; // for messages, as in "the field health"
} mapping_t;

// An empty value counts as a mapping without keys.
mapping_t mapping_open(source_t *source, const node_t *node, const char *subject);
// Refuses a repeated key, and any key that is not among the words of `keys`, which spaces separate.
bool mapping_allow(const mapping_t *mapping, const char *keys);

// NULL if the key is not there; for the second, that is a mistake.
const node_t *mapping_find(const mapping_t *mapping, const char *key);
const node_t *mapping_require(const mapping_t *mapping, const char *key);
// NULL also after a mistake, such as a value that is not a list.
const node_t *mapping_list(const mapping_t *mapping, const char *key);

double mapping_number(const mapping_t *mapping, const char *key);
int64_t mapping_integer(const mapping_t *mapping, const char *key);
int64_t mapping_integer_or(const mapping_t *mapping, const char *key, int64_t absent);
bool mapping_flag(const mapping_t *mapping, const char *key);
// The value's place among the words of `choices`.
unsigned mapping_choice(const mapping_t *mapping, const char *key, const char *choices, unsigned absent);

int64_t node_integer(source_t *source, const node_t *node, const char *what);
