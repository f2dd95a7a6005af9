#include "sdk/godot/extension/native.h"

#include "sdk/godot/extension/records.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

static GDExtensionInterfaceGetProcAddress find;
static GDExtensionClassLibraryPtr library;
static name_t class_name, parent_name;

#define GODOT(type, name) ENGINE_FUNCTION(find, type, name)

int call_fail(call_t *call, int error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*call->cause)
        vsnprintf(call->cause, sizeof call->cause, format, arguments);
    va_end(arguments);
    return error;
}

void *call_allocate(call_t *call, size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size);
    if (block && amb_array_push(&call->blocks, block))
        return block;
    free(block);
    return NULL;
}

int call_return(call_t *call, variant_t result) {
    call->result = result;
    return 0;
}

int call_not_found(call_t *call, int error) {
    if (error == AMBIT_ENOTFOUND || error == AMBIT_ENOTCONNECTED)
        return call_return(call, variant_of_bool(false));
    return call_fail(call, error, "%s", ambit_strerror(error));
}

void native_log(void *context, ambit_log_level_t level, const char *message) {
    native_t *self = context;
    // The warning about narrow kinds is for C programs: the addon reads only the wide ones.
    if (level < AMBIT_LOG_WARNING || strstr(message, "`wide_kind`"))
        return;
    if (self->client || self->worker)
        engine_report(false, message);
    else // it is why opening fails
        snprintf(self->error_text, sizeof self->error_text, "%s", message);
}

static int read_argument(call_t *call, char letter, const variant_t *variant, argument_t *argument) {
    static const struct {
        char letter;
        member_t member;
    } FORMS[] = {
        {'i', NAMED_MEMBER("an id", argument_t, id)},
        {'k', NAMED_MEMBER("an item", argument_t, id)},
        {'u', NAMED_MEMBER("a number", argument_t, u32)},
        {'f', NAMED_MEMBER("a number", argument_t, number)},
        {'b', NAMED_MEMBER("a flag", argument_t, truth)},
        {'s', NAMED_MEMBER("a text", argument_t, text)},
        {'w', NAMED_MEMBER("a name", argument_t, text)},
        {'p', NAMED_MEMBER("a position", argument_t, point)},
        {'y', NAMED_LIST("the data", argument_t, bytes, count, NULL)},
        {'l', NAMED_LIST("the ids", argument_t, ids, count, NULL)},
    };
    argument->variant = variant;
    if (letter == 'n' && !(argument->id = node_id(variant)))
        return call_fail(call, AMBIT_EINVAL, "the node must be a Node3D that has not been freed");
    if (letter == 't' && !(argument->transform = variant_peek(variant, TYPE(TRANSFORM3D))))
        return call_fail(call, AMBIT_EINVAL, "the transform must be a Transform3D");
    uint32_t most = letter == 'c' ? UINT8_MAX : letter == 'h' ? UINT16_MAX : 0;
    int error = 0;
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++)
        if (FORMS[i].letter == (most ? 'u' : letter))
            error = member_read(call, &FORMS[i].member, variant, argument);
    if (most && argument->u32 > most)
        return call_fail(call, AMBIT_ELIMIT, "%u must be from 0 to %u", (unsigned)argument->u32,
                         (unsigned)most);
    if (letter == 'w' && !error && !*argument->text)
        argument->text = NULL;
    if (letter == 'k' && !call->self->schema)
        return call_fail(call, AMBIT_ESCHEMA, "there is no schema; use the node that `ambit generate` wrote");
    if (letter == 'k')
        argument->id |= ambit_schema_hash(call->self->schema) & ~AMBIT_SCHEMA_PLACE_BITS;
    return error;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static int64_t run(call_t *call, const method_t *method, const GDExtensionConstVariantPtr *variants,
                   int64_t count) {
    native_t *self = call->self;
    bool of_worker = starts_with(method->name, "worker_");
    if (strcmp(method->name, "error_text") == 0) // it must also say why a call was refused as busy
        return method->run(call, NULL);
    if (self->is_in_call)
        return call_fail(call, AMBIT_EBUSY,
                         "it was called while the addon was moving a node; defer the call");
    if (of_worker ? !self->worker : starts_with(method->name, "client_") && !self->client)
        return call_fail(call, AMBIT_ENOTCONNECTED, "the node is not open; call open() first");
    if (count != (int64_t)strlen(method->signature))
        return call_fail(call, AMBIT_EINVAL, "it takes %u arguments", (unsigned)strlen(method->signature));
    argument_t arguments[MAX_ARGUMENTS] = {0};
    for (int64_t i = 0; i < count; i++) {
        int error = read_argument(call, method->signature[i], variants[i], &arguments[i]);
        if (error)
            return error;
    }
    self->is_in_call = true;
    int64_t number = method->run(call, arguments);
    self->is_in_call = false;
    if (number < 0)
        call_fail(call, 0, "%s", of_worker ? ambit_worker_error_text(self->worker) : "");
    return number;
}

static void dispatch(void *context, GDExtensionClassInstancePtr instance,
                     const GDExtensionConstVariantPtr *variants, GDExtensionInt count,
                     GDExtensionVariantPtr result, GDExtensionCallError *outcome) {
    const method_t *method = context;
    call_t call = {.self = instance};
    int64_t number = run(&call, method, variants, count);
    if (number < 0) {
        snprintf(call.self->error_text, sizeof call.self->error_text, "%.40s: %s", method->name,
                 *call.cause ? call.cause : ambit_strerror((int)number));
        engine_report(true, call.self->error_text);
    }
    *(variant_t *)result = variant_type(&call.result) == TYPE(NIL) ? variant_of_int(number) : call.result;
    outcome->error = GDEXTENSION_CALL_OK;
    for (size_t i = 0; i < call.blocks.count; i++)
        free(call.blocks.items[i]);
    amb_array_free(&call.blocks);
}

static int release(native_t *self) {
    int error = ambit_client_close(self->client);
    ambit_worker_close(self->worker);
    ambit_schema_close(self->schema);
    amb_array_free(&self->descriptor);
    node_table_free(&self->nodes);
    *self = (native_t){0};
    return error;
}

static int64_t close_all(call_t *call, const argument_t *a) {
    (void)a;
    return release(call->self);
}

static int64_t error_text(call_t *call, const argument_t *a) {
    (void)a;
    return call_return(call, variant_of_text(call->self->error_text));
}

static int64_t set_origin(call_t *call, const argument_t *a) {
    call->self->origin = a[0].point;
    return 0;
}

static GDExtensionObjectPtr create(void *context, GDExtensionBool notifies) {
    (void)context, (void)notifies;
    native_t *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    GDExtensionObjectPtr object = GODOT(ClassdbConstructObject2, classdb_construct_object2)(&parent_name);
    GODOT(ObjectSetInstance, object_set_instance)(object, &class_name, self);
    return object;
}

static void destroy(void *context, GDExtensionClassInstancePtr instance) {
    (void)context;
    release(instance);
    free(instance);
}

static void register_methods(const method_t *methods) {
    name_t empty = {0};
    enum { NIL_IS_VARIANT = 1 << 17 }; // of Godot's PropertyUsageFlags
    GDExtensionPropertyInfo result = {
        .name = &empty, .class_name = &empty, .hint_string = &empty, .usage = NIL_IS_VARIANT};
    for (const method_t *method = methods; method->name; method++) {
        name_t name = engine_name(method->name);
        GDExtensionClassMethodInfo info = {
            .name = &name,
            .method_userdata = (void *)method,
            .call_func = dispatch,
            .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
            .has_return_value = true,
            .return_value_info = &result,
        };
        GODOT(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)
        (library, &class_name, &info);
        engine_free_name(name);
    }
}

static void start(void *context, GDExtensionInitializationLevel level) {
    static const method_t OWN_METHODS[] = {
        {"close", "", close_all}, {"error_text", "", error_text}, {"set_origin", "p", set_origin}, {0}};
    (void)context;
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    engine_bind_nodes();
    class_name = engine_name("AmbitNative");
    parent_name = engine_name("RefCounted");
    GDExtensionClassCreationInfo4 info = {
        .is_exposed = true, .create_instance_func = create, .free_instance_func = destroy};
    GODOT(ClassdbRegisterExtensionClass4, classdb_register_extension_class4)
    (library, &class_name, &parent_name, &info);
    register_methods(OWN_METHODS);
    register_methods(VALUE_METHODS);
    register_methods(CLIENT_METHODS);
    register_methods(WORKER_METHODS);
}

static void stop(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    GODOT(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)(library, &class_name);
    engine_free_name(class_name);
    engine_free_name(parent_name);
}

// ambit.gdextension names it.
EXPORTED GDExtensionBool ambit_godot_init(GDExtensionInterfaceGetProcAddress get_proc_address,
                                          GDExtensionClassLibraryPtr own_library,
                                          GDExtensionInitialization *initialization) {
    find = get_proc_address;
    library = own_library;
    engine_load(find);
    *initialization =
        (GDExtensionInitialization){.minimum_initialization_level = GDEXTENSION_INITIALIZATION_SCENE,
                                    .initialize = start,
                                    .deinitialize = stop};
    return true;
}
