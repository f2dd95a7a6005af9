// AmbitNative, the one class that the extension gives Godot. An instance is a client or a worker, and the
// addon's nodes are its only callers. A method checks every argument before it calls a library.
#pragma once

#include "base/array.h"
#include "base/compiler.h"
#include "sdk/godot/extension/engine.h"
#include "sdk/godot/extension/node_table.h"

#include <ambit/client.h>
#include <ambit/worker.h>

enum { MAX_ARGUMENTS = 6, ERROR_TEXT_BYTES = 640 };

typedef struct native {
    ambit_client_t *client;
    ambit_worker_t *worker;
    ambit_schema_t *schema;
    amb_buffer_t descriptor;
    ambit_vec3_t origin; // every Vector3 and Transform3D that stands for a place is relative to it
    ambit_rotation_t rotation;
    node_table_t nodes;
    uint64_t frame;
    bool is_in_call; // moving a node may run a script, which must not pull the library from under us
    char error_text[ERROR_TEXT_BYTES];
} native_t;

typedef struct call {
    native_t *self;
    variant_t result; // while it is null, the caller gets the method's number
    AMB_ARRAY(void *) blocks;
    char cause[ERROR_TEXT_BYTES - 64];
} call_t;

// One argument. The comments give the letters of a method's signature.
typedef struct argument {
    const variant_t *variant; // v: unchecked. Every other letter sets it too
    uint64_t id;              // i. For n, a Node3D's instance id; for k, the key of an item's place
    uint32_t u32;             // u; h up to 65,535; c up to 255
    double number;            // f
    bool truth;               // b
    const char *text;         // s; w, where "" becomes NULL
    const uint8_t *bytes;     // y, with `count`
    const uint64_t *ids;      // l, with `count`
    size_t count;
    ambit_vec3_t point;           // p: absolute
    const transform_t *transform; // t
} argument_t;

typedef struct method {
    const char *name; // one that starts with client_ or worker_ needs that to be open
    const char *signature;
    int64_t (*run)(call_t *call, const argument_t *a);
} method_t;

// Each ends with a zeroed one.
extern const method_t CLIENT_METHODS[], WORKER_METHODS[], VALUE_METHODS[];

// Keeps the first cause, and returns `error`.
int call_fail(call_t *call, int error, const char *format, ...) AMB_PRINTF(3, 4);
// Zeroed memory that lasts as long as the call, or NULL.
void *call_allocate(call_t *call, size_t count, size_t size);
// Sets the result, and returns 0.
int call_return(call_t *call, variant_t result);
// For a lookup: nothing found is the result `false`, and no error.
int call_not_found(call_t *call, int error);
// The libraries' log, with the native_t as its context.
void native_log(void *context, ambit_log_level_t level, const char *message);
