// A call's arguments, by their place.
#include "sdk/node/addon/convert.h"

void *argument(call_t *call, size_t place, const char *name, const type_t *type) {
    void *value = call_allocate(call, 1, type->size);
    read_value(call, call->arguments[place], name, type, value);
    return value;
}

bool has_argument(call_t *call, size_t place) {
    return !is_undefined(call, call->arguments[place]);
}

bool bool_argument(call_t *call, size_t place, const char *name) {
    return *(bool *)argument(call, place, name, &BOOL);
}

uint32_t u32_argument(call_t *call, size_t place, const char *name) {
    return *(uint32_t *)argument(call, place, name, &U32);
}

uint64_t id_argument(call_t *call, size_t place, const char *name) {
    uint64_t id;
    read_value(call, call->arguments[place], name, &ID, &id);
    return id;
}

float f32_argument(call_t *call, size_t place, const char *name) {
    return *(float *)argument(call, place, name, &F32);
}

uint64_t optional_id(call_t *call, size_t place, const char *name) {
    return has_argument(call, place) ? id_argument(call, place, name) : 0;
}

const char *optional_text(call_t *call, size_t place, const char *name) {
    return has_argument(call, place) ? *(const char **)argument(call, place, name, &TEXT) : NULL;
}

array_t optional_bytes(call_t *call, size_t place, const char *name) {
    return has_argument(call, place) ? read_array(call, call->arguments[place], name, &U8) : (array_t){0};
}
