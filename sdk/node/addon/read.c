// From JavaScript to C.
#include "sdk/node/addon/convert.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A plain array may claim any length without holding anything.
enum { MAX_ELEMENTS = 1 << 24, MAX_PATH_BYTES = 128 };

#define MAX_SAFE_INTEGER 9007199254740991.0

// Where a value stands. It is spelled out only for a mistake.
typedef struct path {
    const struct path *parent;
    const char *name; // or NULL for an element
    size_t index;
} path_t;

static void read_at(call_t *call, napi_value value, const path_t *path, const type_t *type, void *into);

static const char *spell(call_t *call, const path_t *path) {
    if (!path->parent)
        return path->name;
    char *text = call_allocate(call, MAX_PATH_BYTES, 1);
    if (path->name)
        snprintf(text, MAX_PATH_BYTES, "%s.%s", spell(call, path->parent), path->name);
    else
        snprintf(text, MAX_PATH_BYTES, "%s[%zu]", spell(call, path->parent), path->index);
    return text;
}

static _Noreturn void refuse(call_t *call, const path_t *path, const char *wanted) {
    call_fail(call, AMBIT_EINVAL, "%s must be %s", spell(call, path), wanted);
}

static napi_valuetype type_of(call_t *call, napi_value value) {
    napi_valuetype type;
    call_require(call, napi_typeof(call->env, value, &type));
    return type;
}

bool is_undefined(call_t *call, napi_value value) {
    return type_of(call, value) == napi_undefined;
}

bool is_typed_array(call_t *call, napi_value value) {
    bool is;
    call_require(call, napi_is_typedarray(call->env, value, &is));
    return is;
}

static void store_whole(void *into, size_t size, uint64_t number) {
    if (size == sizeof(uint8_t))
        *(uint8_t *)into = (uint8_t)number;
    else if (size == sizeof(uint16_t))
        *(uint16_t *)into = (uint16_t)number;
    else if (size == sizeof(uint32_t))
        *(uint32_t *)into = (uint32_t)number;
    else
        *(uint64_t *)into = number;
}

static void read_number(call_t *call, napi_value value, const path_t *path, const type_t *type, void *into) {
    double number;
    if (napi_get_value_double(call->env, value, &number) != napi_ok)
        refuse(call, path, "a number");
    if (type->form == FORM_WHOLE) {
        double most = fmin(ldexp(1, 8 * (int)type->size) - 1, MAX_SAFE_INTEGER);
        if (!(number >= 0 && number <= most && number == floor(number)))
            call_fail(call, AMBIT_EINVAL, "%s is %.17g but must be a whole number from 0 to %.0f",
                      spell(call, path), number, most);
        store_whole(into, type->size, (uint64_t)number);
    } else if (type->size == sizeof(float)) {
        *(float *)into = (float)number;
    } else {
        *(double *)into = number;
    }
}

static const char *read_text(call_t *call, napi_value value, const path_t *path) {
    size_t size;
    if (napi_get_value_string_utf8(call->env, value, NULL, 0, &size) != napi_ok)
        refuse(call, path, "a string");
    char *text = call_allocate(call, size + 1, 1);
    call_require(call, napi_get_value_string_utf8(call->env, value, text, size + 1, NULL));
    if (strlen(text) != size)
        refuse(call, path, "a string without a zero byte");
    return text;
}

static void add_to_list(char list[MAX_TEXT_BYTES], const char *name) {
    size_t length = strlen(list);
    snprintf(list + length, MAX_TEXT_BYTES - length, "%s%s", length ? ", " : "", name);
}

static int32_t read_choice(call_t *call, napi_value value, const path_t *path, const choice_t *choices) {
    const char *name = read_text(call, value, path);
    for (const choice_t *choice = choices; choice->name; choice++)
        if (strcmp(choice->name, name) == 0)
            return choice->value;
    char list[MAX_TEXT_BYTES] = "";
    for (const choice_t *choice = choices; choice->name; choice++)
        add_to_list(list, choice->name);
    call_fail(call, AMBIT_EINVAL, "%s is \"%.64s\" but must be one of %s", spell(call, path), name, list);
}

static _Noreturn void refuse_array(call_t *call, const path_t *path, const type_t *element) {
    call_fail(call, AMBIT_EINVAL, "%s must be an array%s%s", spell(call, path),
              element->array_name ? " or a " : "", element->array_name ? element->array_name : "");
}

static array_t borrow_at(call_t *call, napi_value value, const path_t *path, const type_t *element) {
    static uint64_t nothing; // an empty typed array may have no address
    napi_typedarray_type type;
    array_t array;
    call_require(call,
                 napi_get_typedarray_info(call->env, value, &type, &array.count, &array.items, NULL, NULL));
    if (!element->array_name || type != element->array)
        refuse_array(call, path, element);
    return array.count ? array : (array_t){&nothing, 0};
}

static array_t copy_at(call_t *call, napi_value value, const path_t *path, const type_t *element) {
    if (is_typed_array(call, value)) {
        array_t array = borrow_at(call, value, path, element);
        void *copy = call_allocate(call, array.count, element->size);
        return (array_t){memcpy(copy, array.items, array.count * element->size), array.count};
    }
    uint32_t count;
    if (napi_get_array_length(call->env, value, &count) != napi_ok)
        refuse_array(call, path, element);
    if (count > MAX_ELEMENTS)
        call_fail(call, AMBIT_ELIMIT, "%s has %u elements; an array may have %d", spell(call, path), count,
                  MAX_ELEMENTS);
    uint8_t *items = call_allocate(call, count, element->size);
    for (uint32_t i = 0; i < count; i++) {
        napi_value item;
        call_require(call, napi_get_element(call->env, value, i, &item));
        read_at(call, item, &(path_t){path, .index = i}, element, items + i * element->size);
    }
    return (array_t){items, count};
}

static void read_elements(call_t *call, napi_value value, const path_t *path, const member_t *member,
                          uint8_t *whole) {
    array_t array = copy_at(call, value, path, member->type);
    size_t most = member->layout == LAYOUT_LIST ? UINT32_MAX : member->capacity;
    if (member->layout == LAYOUT_FIXED && array.count != most)
        call_fail(call, AMBIT_EINVAL, "%s has %zu elements but must have %zu", spell(call, path), array.count,
                  most);
    if (array.count > most)
        call_fail(call, AMBIT_ELIMIT, "%s has %zu elements; it may have %zu", spell(call, path), array.count,
                  most);
    if (member->is_in_threes && array.count % 3)
        refuse(call, path, "of a length that is a multiple of 3");
    if (member->layout == LAYOUT_LIST)
        memcpy(whole + member->offset, &array.items, sizeof array.items);
    else
        memcpy(whole + member->offset, array.items, array.count * member->type->size);
    if (member->count_size)
        store_whole(whole + member->count_offset, member->count_size,
                    array.count / (member->is_in_threes ? 3 : 1));
}

static void read_member(call_t *call, napi_value value, const path_t *path, const member_t *member,
                        uint8_t *whole) {
    if (member->layout == LAYOUT_VALUE) {
        read_at(call, value, path, member->type, whole + member->offset);
    } else if (member->layout == LAYOUT_POINTER) {
        void *target = call_allocate(call, 1, member->type->size);
        read_at(call, value, path, member->type, target);
        memcpy(whole + member->offset, &target, sizeof target);
    } else if (member->layout == LAYOUT_CHARS) {
        const char *text = read_text(call, value, path);
        if (strlen(text) >= member->capacity)
            call_fail(call, AMBIT_ELIMIT, "%s has %zu bytes; it may have %zu", spell(call, path),
                      strlen(text), member->capacity - 1);
        memcpy(whole + member->offset, text, strlen(text) + 1);
    } else {
        read_elements(call, value, path, member, whole);
    }
}

static void refuse_unknown_members(call_t *call, napi_value object, const path_t *path, const type_t *type) {
    napi_value properties;
    call_require(call, napi_get_property_names(call->env, object, &properties));
    array_t names = copy_at(call, properties, path, &TEXT);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = ((const char **)names.items)[i];
        const member_t *member = type->members;
        while (member->name && strcmp(member->name, name) != 0)
            member++;
        if (member->name)
            continue;
        char list[MAX_TEXT_BYTES] = "";
        for (member = type->members; member->name; member++)
            add_to_list(list, member->name);
        call_fail(call, AMBIT_EINVAL, "%s has no member \"%.64s\"; it has %s", spell(call, path), name, list);
    }
}

static void read_struct(call_t *call, napi_value object, const path_t *path, const type_t *type, void *into) {
    if (type_of(call, object) != napi_object)
        refuse(call, path, "an object");
    if (type->is_strict)
        refuse_unknown_members(call, object, path, type);
    for (const member_t *member = type->members; member->name; member++) {
        napi_value value;
        call_require(call, napi_get_named_property(call->env, object, member->name, &value));
        if (member->is_required || !is_undefined(call, value))
            read_member(call, value, &(path_t){path, .name = member->name}, member, into);
    }
}

static void read_at(call_t *call, napi_value value, const path_t *path, const type_t *type, void *into) {
    bool fits = false;
    switch (type->form) {
    case FORM_BOOL:
        if (napi_get_value_bool(call->env, value, into) != napi_ok)
            refuse(call, path, "a boolean");
        break;
    case FORM_WHOLE:
    case FORM_REAL:
        read_number(call, value, path, type, into);
        break;
    case FORM_ID:
        if (napi_get_value_bigint_uint64(call->env, value, into, &fits) != napi_ok || !fits)
            refuse(call, path, "a bigint from 0n to 2^64 - 1");
        break;
    case FORM_TIME:
        if (napi_get_value_bigint_int64(call->env, value, into, &fits) != napi_ok || !fits)
            refuse(call, path, "a bigint from -2^63 to 2^63 - 1");
        break;
    case FORM_TEXT:
        *(const char **)into = read_text(call, value, path);
        break;
    case FORM_ENUM:
        *(int32_t *)into = read_choice(call, value, path, type->choices);
        break;
    case FORM_STRUCT:
        read_struct(call, value, path, type, into);
        break;
    }
}

void read_value(call_t *call, napi_value value, const char *name, const type_t *type, void *into) {
    read_at(call, value, &(path_t){.name = name}, type, into);
}

array_t read_array(call_t *call, napi_value value, const char *name, const type_t *element) {
    return copy_at(call, value, &(path_t){.name = name}, element);
}

array_t borrow_array(call_t *call, napi_value value, const char *name, const type_t *element) {
    return (is_typed_array(call, value) ? borrow_at : copy_at)(call, value, &(path_t){.name = name}, element);
}
