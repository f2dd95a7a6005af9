// Generated GDScript is three classes. NameSchema has the types, and packs their values for the C codec.
// NameClient and NameWorker are the addon's nodes, with a typed method or signal for each item.
#pragma once

#include "tools/generate/output.h"

const char *gdscript_schema_class(output_t *output);
const char *gdscript_type_name(output_t *output, const type_t *type);
void gdscript_write_schema(output_t *output);
