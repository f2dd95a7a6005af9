// What the addon exports. It keeps no global state, so worker threads may each load it.
#include "sdk/node/addon/call.h"

typedef AMB_ARRAY(napi_property_descriptor) properties_t;

static bool describe(properties_t *properties, const function_t *functions) {
    for (const function_t *function = functions; function->name; function++) {
        napi_property_descriptor property = {function->name, .method = call_enter,
                                             .attributes = napi_default_method, .data = (void *)function};
        if (!amb_array_push(properties, property))
            return false;
    }
    return true;
}

NAPI_MODULE_INIT() {
    properties_t methods = {0}, functions = {0};
    napi_value class;
    bool is_made = describe(&methods, WORKER_METHODS) && describe(&methods, EVENT_METHODS) &&
                   describe(&methods, ENTITY_METHODS) && describe(&methods, FIELD_METHODS) &&
                   describe(&methods, PLAYER_METHODS) && describe(&methods, SIGHT_METHODS) &&
                   describe(&functions, FUNCTIONS) &&
                   !napi_define_class(env, WORKER_CONSTRUCTOR.name, NAPI_AUTO_LENGTH, call_enter,
                                      (void *)&WORKER_CONSTRUCTOR, methods.count, methods.items, &class) &&
                   !napi_set_named_property(env, exports, WORKER_CONSTRUCTOR.name, class) &&
                   !napi_define_properties(env, exports, functions.count, functions.items);
    amb_array_free(&methods);
    amb_array_free(&functions);
    if (!is_made)
        napi_throw_error(env, "ENOMEM", "Ambit's addon could not define its functions");
    return exports;
}
