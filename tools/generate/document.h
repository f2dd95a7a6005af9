// A YAML document as a tree with line numbers. Every scalar stays text until its key says what it must be, so
// `no` and `on` are names like any other. An alias shares the node of its anchor.
#pragma once

#include "tools/generate/source.h"

enum { MAX_SCHEMA_FILE_BYTES = 4 * 1024 * 1024, MAX_DOCUMENT_DEPTH = 32, MAX_DOCUMENT_NODES = 1000000 };

typedef enum node_shape { NODE_TEXT, NODE_LIST, NODE_MAPPING } node_shape_t;

typedef struct node {
    node_shape_t shape;
    unsigned line;
    const char *text;             // "" for a list or a mapping
    const struct node **children; // a mapping's are its keys, which are text, and values in turn
    size_t count;
    size_t weight; // how many nodes it stands for, with aliases written out
} node_t;

// NULL after a mistake.
const node_t *document_read(source_t *source, const uint8_t *bytes, size_t size);
