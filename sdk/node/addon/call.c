#include "sdk/node/addon/call.h"

#include <stdarg.h>
#include <stdio.h>

void call_require(call_t *call, napi_status status) {
    if (status == napi_ok)
        return;
    bool has_thrown = false;
    napi_is_exception_pending(call->env, &has_thrown);
    if (!has_thrown)
        napi_throw_error(call->env, "ESYSTEM", "a call of Node-API failed");
    longjmp(call->failed, 1);
}

static void forget_error_class(napi_env env, void *reference, void *hint) {
    (void)hint;
    napi_delete_reference(env, reference);
}

napi_value call_set_error_class(call_t *call) {
    napi_ref reference;
    call_require(call, napi_create_reference(call->env, call->arguments[0], 1, &reference));
    call_require(call, napi_set_instance_data(call->env, reference, forget_error_class, NULL));
    return NULL;
}

napi_value call_error(call_t *call, int error, const char *text) {
    void *reference;
    napi_value class, arguments[2], made;
    const char *words[] = {ambit_error_name(error), text && *text ? text : ambit_strerror(error)};
    for (size_t i = 0; i < 2; i++)
        call_require(call, napi_create_string_utf8(call->env, words[i], NAPI_AUTO_LENGTH, &arguments[i]));
    call_require(call, napi_get_instance_data(call->env, &reference));
    call_require(call, napi_get_reference_value(call->env, reference, &class));
    call_require(call, napi_new_instance(call->env, class, 2, arguments, &made));
    return made;
}

void call_fail(call_t *call, int error, const char *format, ...) {
    char text[MAX_TEXT_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    napi_throw(call->env, call_error(call, error, text));
    longjmp(call->failed, 1);
}

napi_value call_done(call_t *call, int result) {
    if (result < 0)
        call_fail(call, result, "%s", ambit_worker_error_text(call->worker));
    return NULL;
}

void *call_allocate(call_t *call, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (memory && amb_array_push(&call->allocations, memory))
        return memory;
    free(memory);
    call_fail(call, AMBIT_ENOMEM, "out of memory for %zu values of %zu bytes", count, size);
}

// Node has checked that a method's `this` is of its class.
static napi_value run(call_t *call, const function_t *function) {
    if (setjmp(call->failed))
        return NULL;
    if (function->needs != NEEDS_NOTHING) {
        call_require(call, napi_unwrap(call->env, call->self, (void **)&call->handle));
        call->worker = call->handle->worker;
    }
    if (function->needs == NEEDS_OPEN_WORKER && !call->worker)
        call_fail(call, AMBIT_EINVAL, "the worker is closed");
    return function->run(call);
}

napi_value call_enter(napi_env env, napi_callback_info info) {
    call_t call = {.env = env};
    size_t count = MAX_ARGUMENTS;
    void *function;
    if (napi_get_cb_info(env, info, &count, call.arguments, &call.self, &function) != napi_ok)
        return NULL;
    napi_value result = run(&call, function);
    for (size_t i = 0; i < call.allocations.count; i++)
        free(call.allocations.items[i]);
    amb_array_free(&call.allocations);
    return result;
}
