// A value as JSON, for tools. Entity ids are strings, since JSON's readers round large numbers, and bytes are
// hexadecimal. A map is a list of its entries. Control characters are escaped, so the text cannot steer a
// terminal.
#include "proto/schema/codec.h"

#include "base/compiler.h"
#include "base/number.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct text {
    char *start;
    size_t capacity, length; // the length goes on past the capacity
} text_t;

AMB_PRINTF(2, 3) static void add(text_t *text, const char *format, ...) {
    size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    text->length += (size_t)vsnprintf(room ? text->start + text->length : NULL, room, format, arguments);
    va_end(arguments);
}

static void add_numbers(text_t *text, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char digits[AMB_NUMBER_TEXT_BYTES];
        amb_number_format(numbers[i], digits);
        if (count > 1)
            add(text, "%c\"%c\":", i ? ',' : '{', "xyzw"[i]);
        add(text, "%s", digits);
    }
    if (count > 1)
        add(text, "}");
}

static void add_string(text_t *text, const uint8_t *letters) {
    add(text, "\"");
    for (; *letters; letters++) {
        bool is_upper_control = *letters == 0xc2 && letters[1] < 0xa0; // U+0080 to U+009F
        letters += is_upper_control;
        if (is_upper_control || *letters < ' ' || *letters == 0x7f)
            add(text, "\\u%04x", *letters);
        else
            add(text, *letters == '"' || *letters == '\\' ? "\\%c" : "%c", *letters);
    }
    add(text, "\"");
}

static void add_bytes(text_t *text, const uint8_t *bytes, uint32_t size) {
    add(text, "\"");
    for (uint32_t i = 0; i < size; i++)
        add(text, "%02x", bytes[i]);
    add(text, "\"");
}

static void add_value(text_t *text, const amb_type_t *type, const uint8_t *value);

static void add_parts(text_t *text, const amb_type_t *type, const uint8_t *value) {
    uint32_t count = type->form >= AMBIT_FORM_LIST ? *(const uint32_t *)value : type->count;
    add(text, type->element ? "[" : "{");
    for (uint32_t i = 0; i < count; i++) {
        if (i)
            add(text, ",");
        if (type->element) {
            add_value(text, type->element, value + type->elements_offset + i * type->element->value_bytes);
        } else {
            add(text, "\"%s\":", type->members[i].name);
            add_value(text, type->members[i].type, value + type->members[i].value_offset);
        }
    }
    add(text, type->element ? "]" : "}");
}

static void add_value(text_t *text, const amb_type_t *type, const uint8_t *value) {
    if (type->form == AMBIT_FORM_BOOL)
        add(text, *value ? "true" : "false");
    else if (type->form == AMBIT_FORM_ENUM && amb_load_int(type, value) < type->count)
        add(text, "\"%s\"", type->members[amb_load_int(type, value)].name);
    else if (type->form <= AMBIT_FORM_ENUM)
        add(text, "%" PRId64, amb_load_int(type, value));
    else if (type->form <= AMBIT_FORM_QUATERNION)
        add_numbers(text, (const double *)value, type->value_bytes / sizeof(double));
    else if (type->form == AMBIT_FORM_ENTITY)
        add(text, "\"%" PRIu64 "\"", *(const uint64_t *)value);
    else if (type->form == AMBIT_FORM_STRING)
        add_string(text, value);
    else if (type->form == AMBIT_FORM_BYTES)
        add_bytes(text, value + type->elements_offset, *(const uint32_t *)value);
    else
        add_parts(text, type, value);
}

int ambit_schema_format(const ambit_schema_t *schema, ambit_schema_key_t key, const uint8_t *bytes,
                        size_t size, char *text, size_t capacity) {
    const amb_item_t *item = amb_schema_item(schema, key);
    if (!item)
        return AMBIT_ESCHEMA;
    uint8_t *value = malloc(item->type->value_bytes + 1);
    int error = value ? amb_item_decode(schema, item, bytes, size, value, NULL, NULL) : AMBIT_ENOMEM;
    text_t written = {text, capacity, 0};
    if (!error)
        add_value(&written, item->type, value);
    free(value);
    return error ? error : (int)written.length;
}
