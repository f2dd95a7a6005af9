// From C to JavaScript. Everything is copied, so a script may keep it.
#include "sdk/node/addon/convert.h"

#include <string.h>

static uint64_t load_whole(const void *from, size_t size) {
    if (size == sizeof(uint8_t))
        return *(const uint8_t *)from;
    if (size == sizeof(uint16_t))
        return *(const uint16_t *)from;
    return size == sizeof(uint32_t) ? *(const uint32_t *)from : *(const uint64_t *)from;
}

napi_value make_text(call_t *call, const char *text) {
    napi_value made;
    call_require(call, napi_create_string_utf8(call->env, text, NAPI_AUTO_LENGTH, &made));
    return made;
}

napi_value make_object(call_t *call) {
    napi_value made;
    call_require(call, napi_create_object(call->env, &made));
    return made;
}

void put(call_t *call, napi_value object, const char *name, napi_value value) {
    call_require(call, napi_set_named_property(call->env, object, name, value));
}

static napi_value make_bytes(call_t *call, const void *bytes, size_t size) {
    napi_value buffer, made;
    void *copy;
    call_require(call, napi_create_arraybuffer(call->env, size, &copy, &buffer));
    if (size)
        memcpy(copy, bytes, size);
    call_require(call, napi_create_typedarray(call->env, napi_uint8_array, size, buffer, 0, &made));
    return made;
}

napi_value make_array(call_t *call, const type_t *element, const void *items, size_t count) {
    if (element == &U8)
        return make_bytes(call, items, count);
    napi_value made;
    call_require(call, napi_create_array_with_length(call->env, count, &made));
    for (uint32_t i = 0; i < count; i++) {
        napi_value item = make_value(call, element, (const uint8_t *)items + i * element->size);
        call_require(call, napi_set_element(call->env, made, i, item));
    }
    return made;
}

void put_member(call_t *call, napi_value object, const member_t *member, const void *from) {
    const void *at = (const uint8_t *)from + member->offset;
    if (member->layout == LAYOUT_POINTER || member->layout == LAYOUT_LIST)
        at = *(const void *const *)at;
    if (member->layout == LAYOUT_CHARS) {
        put(call, object, member->name, make_text(call, at));
    } else if (member->layout == LAYOUT_VALUE || member->layout == LAYOUT_POINTER) {
        if (at)
            put(call, object, member->name, make_value(call, member->type, at));
    } else {
        size_t count = member->count_size
                           ? load_whole((const uint8_t *)from + member->count_offset, member->count_size)
                           : member->capacity;
        put(call, object, member->name, make_array(call, member->type, at, count));
    }
}

static napi_value make_choice(call_t *call, const choice_t *choice, int32_t value) {
    while (choice->name && choice->value != value)
        choice++;
    return make_text(call, choice->name ? choice->name : "?");
}

napi_value make_value(call_t *call, const type_t *type, const void *from) {
    napi_value made = NULL;
    napi_status status = napi_ok;
    switch (type->form) {
    case FORM_BOOL:
        status = napi_get_boolean(call->env, *(const bool *)from, &made);
        break;
    case FORM_WHOLE:
        status = napi_create_int64(call->env, (int64_t)load_whole(from, type->size), &made);
        break;
    case FORM_ID:
        status = napi_create_bigint_uint64(call->env, *(const uint64_t *)from, &made);
        break;
    case FORM_TIME:
        status = napi_create_bigint_int64(call->env, *(const int64_t *)from, &made);
        break;
    case FORM_REAL:
        status = napi_create_double(
            call->env, type->size == sizeof(float) ? *(const float *)from : *(const double *)from, &made);
        break;
    case FORM_TEXT:
        return make_text(call, *(const char *const *)from);
    case FORM_ENUM:
        return make_choice(call, type->choices, *(const int32_t *)from);
    case FORM_STRUCT:
        made = make_object(call);
        for (const member_t *member = type->members; member->name; member++)
            put_member(call, made, member, from);
        break;
    }
    call_require(call, status);
    return made;
}
