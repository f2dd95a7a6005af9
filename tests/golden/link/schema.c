// Every field and enum value that a frame or a letter can hold, one a line.
#include "tests/golden/link/recording.h"

#include "proto/handover.pb-c.h"

#include <stdarg.h>

bool schema_has(const schema_t *schema, const char *line) {
    for (size_t i = 0; i < schema->count; i++)
        if (!strcmp(schema->items[i].text, line))
            return true;
    return false;
}

// False if the schema has the line already.
__attribute__((format(printf, 2, 3))) static bool add_line(schema_t *schema, const char *format, ...) {
    schema_line_t line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    if (schema_has(schema, line.text))
        return false;
    APPEND(schema, line);
    return true;
}

static const char *type_name(const ProtobufCFieldDescriptor *field) {
    // In the order of ProtobufCType.
    static const char *const NAMES[] = {"int32",  "sint32",  "sfixed32", "int64",   "sint64", "sfixed64",
                                        "uint32", "fixed32", "uint64",   "fixed64", "float",  "double",
                                        "bool",   "enum",    "string",   "bytes"};
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return ((const ProtobufCMessageDescriptor *)field->descriptor)->name;
    return field->type == PROTOBUF_C_TYPE_ENUM ? ((const ProtobufCEnumDescriptor *)field->descriptor)->name
                                               : NAMES[field->type];
}

static void describe_enum(schema_t *schema, const ProtobufCEnumDescriptor *type) {
    for (unsigned i = 0; i < type->n_values; i++)
        add_line(schema, "value %s %d %s", type->name, type->values[i].value, type->values[i].name);
}

static void describe_message(schema_t *schema, const ProtobufCMessageDescriptor *type) {
    const ProtobufCFieldDescriptor *end = type->fields + type->n_fields;
    for (const ProtobufCFieldDescriptor *field = type->fields; field < end; field++)
        if (!add_line(schema, "field %s %u %s %s%s", type->name, field->id, field->name,
                      field->label == PROTOBUF_C_LABEL_REPEATED ? "repeated " : "", type_name(field)))
            return;
    for (const ProtobufCFieldDescriptor *field = type->fields; field < end; field++)
        if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            describe_message(schema, field->descriptor);
        else if (field->type == PROTOBUF_C_TYPE_ENUM)
            describe_enum(schema, field->descriptor);
}

schema_t describe_schema(void) {
    schema_t schema = {0};
    describe_message(&schema, &amb__link__to_gateway__descriptor);
    describe_message(&schema, &amb__link__to_worker__descriptor);
    describe_message(&schema, &amb__handover__letter__descriptor);
    return schema;
}
