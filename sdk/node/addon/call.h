// One call from JavaScript: its arguments, its scratch memory and its failure. A failure throws in JavaScript
// and jumps straight back to the call's entry, so nothing here returns an error. The jump never crosses the
// library or Node, since neither calls back into code that can fail.
#pragma once

#include "base/array.h"

#include <ambit/worker.h>
#include <node_api.h>
#include <setjmp.h>

enum { MAX_ARGUMENTS = 6, MAX_TEXT_BYTES = 512 };

typedef struct log_line {
    ambit_log_level_t level;
    char text[MAX_TEXT_BYTES];
} log_line_t;

// What a JavaScript worker wraps. Its log waits here, so that no script runs inside the library.
typedef struct handle {
    ambit_worker_t *worker; // NULL once closed
    AMB_ARRAY(log_line_t) log;
} handle_t;

typedef struct call {
    napi_env env;
    napi_value self, arguments[MAX_ARGUMENTS];
    handle_t *handle;
    ambit_worker_t *worker;
    AMB_ARRAY(void *) allocations;
    jmp_buf failed;
} call_t;

// A NULL result is `undefined`. Lists of them end with a zeroed one.
typedef struct function {
    const char *name;
    napi_value (*run)(call_t *call);
    enum { NEEDS_OPEN_WORKER, NEEDS_WORKER, NEEDS_NOTHING } needs;
} function_t;

extern const function_t WORKER_CONSTRUCTOR, FUNCTIONS[];
extern const function_t WORKER_METHODS[], EVENT_METHODS[], ENTITY_METHODS[], FIELD_METHODS[],
    PLAYER_METHODS[], SIGHT_METHODS[];

// The callback of every function, whose data is its function_t.
napi_value call_enter(napi_env env, napi_callback_info info);
// Takes the class of errors as its argument.
napi_value call_set_error_class(call_t *call);

// Without a text, it has the code's own.
napi_value call_error(call_t *call, int error, const char *text);
_Noreturn void call_fail(call_t *call, int error, const char *format, ...);
// For a result of Node-API.
void call_require(call_t *call, napi_status status);
// For a result of the worker. Returns `undefined`.
napi_value call_done(call_t *call, int result);

// Zeroed and never NULL. It lives until the call ends.
void *call_allocate(call_t *call, size_t count, size_t size);
