// Generated C is three headers of inline functions: NAME_schema.h, which the other two include, NAME_worker.h
// and NAME_client.h. Every identifier outside a struct starts with the game's name.
#pragma once

#include "tools/generate/output.h"

typedef struct c_writer {
    output_t *output;
    const char *prefix, *capitals; // the game's name
} c_writer_t;

// c_types.c

// Defines the type, unless it is a plain one that is spelled out in place.
void c_write_type(const c_writer_t *writer, const type_t *type);
const char *c_type_name(const c_writer_t *writer, const type_t *type);
// " // 0 to 100", or "".
const char *c_bounds_comment(const c_writer_t *writer, const type_t *type);

// c_calls.c

// The functions of one item for each of the headers.
void c_write_codec(const c_writer_t *writer, const item_t *item);
void c_write_worker_calls(const c_writer_t *writer, const item_t *item);
void c_write_client_calls(const c_writer_t *writer, const item_t *item);
// `end` is "worker" or "client".
void c_write_dispatch(const c_writer_t *writer, const char *end);
