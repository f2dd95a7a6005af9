// Fields, as raw bytes and as the values of a schema. src/layout.ts puts a value into the library's layout.
#include "sdk/node/addon/rows.h"

static const type_t AUDIENCE = {CHOICES({"everyone", AMBIT_AUDIENCE_EVERYONE},
                                        {"group", AMBIT_AUDIENCE_GROUP}, {"owner", AMBIT_AUDIENCE_OWNER})};

static ambit_audience_t audience_argument(call_t *call, size_t place) {
    return has_argument(call, place) ? *(ambit_audience_t *)argument(call, place, "audience", &AUDIENCE)
                                     : AMBIT_AUDIENCE_EVERYONE;
}

// Bytes that hold a value of the same size for each id.
static array_t values_argument(call_t *call, size_t place, size_t count) {
    array_t bytes = is_typed_array(call, call->arguments[place])
                        ? borrow_array(call, call->arguments[place], "values", &U8)
                        : (array_t){0};
    if (!bytes.items || (count && bytes.count % count))
        call_fail(call, AMBIT_EINVAL, "values must be a Uint8Array with as many bytes for each of %zu ids",
                  count);
    return (array_t){bytes.items, count ? bytes.count / count : 0};
}

static napi_value set_field(call_t *call) {
    uint64_t id = id_argument(call, 0, "id"), group = optional_id(call, 4, "group");
    uint32_t index = u32_argument(call, 1, "index");
    array_t value = borrow_array(call, call->arguments[2], "value", &U8);
    return call_done(call, ambit_worker_set_field(call->worker, id, index, audience_argument(call, 3), group,
                                                  value.items, value.count));
}

static napi_value set_sampled(call_t *call) {
    uint32_t index = u32_argument(call, 1, "index");
    ambit_audience_t audience = audience_argument(call, 3);
    uint64_t group = optional_id(call, 4, "group");
    array_t ids = ids_argument(call, 0), each = values_argument(call, 2, ids.count);
    if (!ids.count)
        return NULL;
    return call_done(call, ambit_worker_set_sampled(call->worker, ids.items, ids.count, index, audience,
                                                    group, each.items, each.count));
}

static napi_value remove_field(call_t *call) {
    uint64_t id = id_argument(call, 0, "id");
    return call_done(call, ambit_worker_remove_field(call->worker, id, u32_argument(call, 1, "index")));
}

static napi_value field(call_t *call) {
    const uint8_t *value;
    uint64_t id = id_argument(call, 0, "id");
    int size = ambit_worker_get_field(call->worker, id, u32_argument(call, 1, "index"), &value);
    return size < 0 ? NULL : make_array(call, &U8, value, (size_t)size);
}

static napi_value set_values(call_t *call) {
    uint64_t key = id_argument(call, 1, "key"), group = optional_id(call, 3, "group");
    array_t ids = ids_argument(call, 0), each = values_argument(call, 2, ids.count);
    return call_done(call, ambit_worker_set_values(call->worker, ids.items, ids.count, key, group, each.items,
                                                   each.count));
}

static napi_value remove_value(call_t *call) {
    uint64_t id = id_argument(call, 0, "id");
    return call_done(call, ambit_worker_remove_value(call->worker, id, id_argument(call, 1, "key")));
}

static napi_value get_value(call_t *call) {
    uint64_t id = id_argument(call, 0, "id"), key = id_argument(call, 1, "key");
    array_t value = borrow_array(call, call->arguments[2], "value", &U8);
    int result = ambit_worker_get_value(call->worker, id, key, value.items, value.count);
    if (result == AMBIT_ESCHEMA)
        call_fail(call, result, "the entity's kind lacks this field, or its world has another schema");
    if (result < 0 && result != AMBIT_ENOTFOUND)
        call_fail(call, result, "%s", ambit_strerror(result));
    return make_value(call, &BOOL, &(bool){result >= 0});
}

const function_t FIELD_METHODS[] = {
    {"setField", .run = set_field},       {"setSampled", .run = set_sampled},
    {"removeField", .run = remove_field}, {"field", .run = field},
    {"setValues", .run = set_values},     {"removeValue", .run = remove_value},
    {"getValue", .run = get_value},       {0},
};
