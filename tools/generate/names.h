// The names in a schema. However it is written, a name is kept in snake_case, which has only lower-case
// letters, digits and single underscores, and starts with a letter. So no name can break out of generated
// code.
#pragma once

#include "base/map.h"
#include "tools/generate/document.h"

// A key for an amb_map_t.
uint64_t text_key(const char *text);

// NULL unless the text is a name.
const char *name_from_text(source_t *source, const char *text);
// Reads the name of a `what`, such as "kind". NULL after a mistake.
const char *name_read(source_t *source, const node_t *node, const char *what);

// Names that differ only in case and underscores have one key, since some language would spell them alike.
uint64_t name_key(const char *name);
// Reads a name and adds it to a scope, which maps keys to the names' nodes. NULL after a mistake.
const char *name_declare(source_t *source, amb_map_t *scope, const node_t *node, const char *what);

const char *name_in_capitals(source_t *source, const char *name);
const char *name_in_camel_case(source_t *source, const char *name);
const char *name_in_pascal_case(source_t *source, const char *name);
