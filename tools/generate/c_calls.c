// The typed C functions of fields, inputs, messages and events. Each is one call of the library.
#include "tools/generate/c_writer.h"

#include <string.h>

// How an item's value appears in parameters and arguments. An item without members has no value, so each
// piece starts with its own comma.
typedef struct value_text {
    const char *key, *type;
    const char *in, *in_arguments;   // for a value that the game gives
    const char *out, *out_arguments; // for one that it gets
    const char *handled, *address;   // a handler's parameter, and what dispatching gives it
} value_text_t;

static value_text_t value_text(const c_writer_t *writer, const item_t *item) {
    source_t *source = writer->output->source;
    const type_t *type = item->type;
    const char *key =
        source_print(source, "%s_KEY(%td)", writer->capitals, item - writer->output->game->items + 1);
    if (type->form == AMBIT_FORM_STRUCT && !type->count)
        return (value_text_t){key, NULL, "", "NULL, 0", "", "NULL, 0", "", NULL};
    const char *name = c_type_name(writer, type);
    if (type->form == AMBIT_FORM_STRING) {
        const char *arguments = source_print(source, "value, sizeof(%s)", name),
                   *text = ", const char *value";
        return (value_text_t){key,       name, text,   arguments, source_print(source, ", %s value", name),
                              arguments, text, "value"};
    }
    const char *pointer = source_print(source, ", const %s *value", name);
    bool is_small = type->form < AMBIT_FORM_STRING;
    return (value_text_t){key,
                          name,
                          is_small ? source_print(source, ", %s value", name) : pointer,
                          is_small ? "&value, sizeof value" : "value, sizeof *value",
                          source_print(source, ", %s *value", name),
                          "value, sizeof *value",
                          pointer,
                          "&value"};
}

#define TEXT(...) source_print(writer->output->source, __VA_ARGS__)

static void write_function(const c_writer_t *writer, const item_t *item, const char *result, const char *name,
                           const char *parameters, const char *call) {
    emit_wrapped(writer->output, "static inline %s %s(%s) {", result,
                 output_define(writer->output, item->line, "%s_%s", writer->prefix, name), parameters);
    emit_wrapped(writer->output, "    return %s;", call);
    emit(writer->output, "}\n");
}

static void write_heading(const c_writer_t *writer, const item_t *item) {
    static const char *const audiences[] = {"everyone", "a group", "the owner"};
    const char *bounds = output_bounds(writer->output, item->type);
    emit(writer->output, "\n// The %s%s %s%s%s%s\n", item->sampled ? "sampled " : "",
         SECTION_WORDS[item->section], item->name,
         item->section == AMBIT_SCHEMA_FIELD ? TEXT(", for %s", audiences[item->audience]) : "",
         *bounds ? ": " : "", bounds);
}

void c_write_codec(const c_writer_t *writer, const item_t *item) {
    value_text_t value = value_text(writer, item);
    const char *name = TEXT("%s_%s", item->name, SECTION_WORDS[item->section]);
    write_heading(writer, item);
    write_function(
        writer, item, "int", TEXT("encode_%s", name),
        TEXT("const ambit_schema_t *schema%s, uint8_t *bytes, size_t capacity", value.in),
        TEXT("ambit_schema_encode(schema, %s, %s, bytes, capacity, NULL)", value.key, value.in_arguments));
    write_function(
        writer, item, "int", TEXT("decode_%s", name),
        TEXT("const ambit_schema_t *schema, const uint8_t *bytes, size_t size%s", value.out),
        TEXT("ambit_schema_decode(schema, %s, bytes, size, %s, NULL)", value.key, value.out_arguments));
    if (item->sampled)
        write_function(writer, item, "int", TEXT("mix_%s", item->name),
                       TEXT("const ambit_schema_t *schema, const ambit_blend_t *blend%s", value.out),
                       TEXT("ambit_schema_mix(schema, %s, blend, %s)", value.key, value.out_arguments));
}

static void write_getter(const c_writer_t *writer, const item_t *item, const char *end, const char *verb) {
    value_text_t value = value_text(writer, item);
    write_function(writer, item, "int", TEXT("%s_%s_%s", end, verb, item->name),
                   TEXT("const ambit_%s_t *%s, uint64_t id%s", end, end, value.out),
                   TEXT("ambit_%s_%s_value(%s, id, %s, %s)", end, verb, end, value.key, value.out_arguments));
}

static void write_reader(const c_writer_t *writer, const item_t *item, const char *end) {
    value_text_t value = value_text(writer, item);
    write_function(writer, item, "bool",
                   TEXT("%s_read_%s%s", end, item->section == AMBIT_SCHEMA_FIELD ? "new_" : "", item->name),
                   TEXT("const ambit_%s_t *%s, const ambit_%s_event_t *event%s", end, end, end, value.out),
                   TEXT("ambit_%s_read_value(%s, event, %s, %s)", end, end, value.key, value.out_arguments));
}

static void write_setters(const c_writer_t *writer, const item_t *field) {
    value_text_t value = value_text(writer, field);
    bool has_group = field->audience == AMBIT_AUDIENCE_GROUP;
    const char *parameter = has_group ? ", uint64_t group" : "", *group = has_group ? "group" : "0";
    write_function(
        writer, field, "int", TEXT("worker_set_%s", field->name),
        TEXT("ambit_worker_t *worker, uint64_t id%s%s", parameter, value.in),
        TEXT("ambit_worker_set_values(worker, &id, 1, %s, %s, %s)", value.key, group, value.in_arguments));
    if (field->sampled)
        write_function(writer, field, "int", TEXT("worker_set_many_%s", field->name),
                       TEXT("ambit_worker_t *worker, const uint64_t *ids%s, const %s *values, size_t count",
                            parameter, value.type),
                       TEXT("ambit_worker_set_values(worker, ids, count, %s, %s, values, sizeof *values)",
                            value.key, group));
    write_function(writer, field, "int", TEXT("worker_remove_%s", field->name),
                   "ambit_worker_t *worker, uint64_t id",
                   TEXT("ambit_worker_remove_value(worker, id, %s)", value.key));
}

void c_write_worker_calls(const c_writer_t *writer, const item_t *item) {
    value_text_t value = value_text(writer, item);
    write_heading(writer, item);
    if (item->section == AMBIT_SCHEMA_FIELD) {
        write_setters(writer, item);
        write_getter(writer, item, "worker", "get");
    } else if (item->section == AMBIT_SCHEMA_EVENT) {
        write_function(
            writer, item, "int", TEXT("worker_emit_%s", item->name),
            TEXT("ambit_worker_t *worker, const ambit_emission_t *emission%s", value.in),
            TEXT("ambit_worker_emit_value(worker, emission, %s, %s)", value.key, value.in_arguments));
    } else {
        write_reader(writer, item, "worker");
    }
}

// `member` is the place of a struct's member, or -1 for the field itself.
static void write_change_test(const c_writer_t *writer, const item_t *field, int64_t member) {
    const type_t *part = member < 0 ? field->type : field->type->members[member].type;
    const char *name =
        member < 0 ? field->name : TEXT("%s_%s", field->name, field->type->members[member].name);
    const char *path = member < 0 ? "index" : TEXT("%d%s", (int)member, part->element ? ", index" : "");
    emit_wrapped(writer->output,
                 "static inline bool %s(const ambit_client_t *client, const ambit_client_event_t *event%s) {",
                 output_define(writer->output, field->line, "%s_client_changed_%s", writer->prefix, name),
                 part->element ? ", uint32_t index" : "");
    emit(writer->output, "    const uint32_t path[] = {%s};\n", path);
    emit(writer->output, "    return ambit_client_part_changed(client, event, %s, path, %d);\n}\n",
         value_text(writer, field).key, (member >= 0) + (part->element != NULL));
}

static void write_client_field(const c_writer_t *writer, const item_t *field) {
    write_getter(writer, field, "client", "get");
    if (field->sampled) {
        write_getter(writer, field, "client", "draw");
        return;
    }
    write_reader(writer, field, "client");
    if (field->type->element)
        write_change_test(writer, field, -1);
    for (int64_t i = 0; field->type->form == AMBIT_FORM_STRUCT && i < field->type->count; i++)
        write_change_test(writer, field, i);
}

static void write_senders(const c_writer_t *writer, const item_t *item) {
    value_text_t value = value_text(writer, item);
    bool is_input = item->section == AMBIT_SCHEMA_INPUT;
    const char *parameters = TEXT("ambit_client_t *client, uint64_t entity%s", value.in);
    const char *arguments = TEXT("client, entity, %s, %s", value.key, value.in_arguments);
    write_function(writer, item, is_input ? "int64_t" : "int", TEXT("client_send_%s", item->name), parameters,
                   TEXT("ambit_client_send_%s_value(%s)", SECTION_WORDS[item->section], arguments));
    if (is_input)
        write_function(writer, item, "int64_t", TEXT("client_shoot_%s", item->name),
                       TEXT("%s, const uint64_t *targets, size_t count", parameters),
                       TEXT("ambit_client_send_shot_value(%s, targets, count)", arguments));
}

void c_write_client_calls(const c_writer_t *writer, const item_t *item) {
    write_heading(writer, item);
    if (item->section == AMBIT_SCHEMA_FIELD)
        write_client_field(writer, item);
    else if (item->section == AMBIT_SCHEMA_EVENT)
        write_reader(writer, item, "client");
    else
        write_senders(writer, item);
}

// NULL if that end has no handler for the item.
static const char *handler_name(const c_writer_t *writer, const item_t *item, const char *end) {
    bool is_for_workers = item->section == AMBIT_SCHEMA_INPUT || item->section == AMBIT_SCHEMA_MESSAGE;
    if (item->sampled || is_for_workers != (strcmp(end, "worker") == 0))
        return NULL;
    return TEXT("on_%s%s", item->name, item->section == AMBIT_SCHEMA_FIELD ? "_changed" : "");
}

static void write_case(const c_writer_t *writer, const item_t *item, const char *end, const char *handler) {
    output_t *output = writer->output;
    value_text_t value = value_text(writer, item);
    bool is_field = item->section == AMBIT_SCHEMA_FIELD;
    emit(output, "    case %s: {\n", value.key);
    if (value.type)
        emit(output, "        %s value;\n", value.type);
    emit(output, "        if (!handlers->%s ||\n            %s!ambit_%s_read_value(%s, event, %s, %s)%s)\n",
         handler, is_field ? "(event->data && " : "", end, end, value.key,
         value.type ? "&value, sizeof value" : "NULL, 0", is_field ? ")" : "");
    emit(output, "            return false;\n        handlers->%s(handlers->context, event%s);\n", handler,
         !value.type ? "" : TEXT(is_field ? ", event->data ? %s : NULL" : ", %s", value.address));
    emit(output, "        return true;\n    }\n");
}

void c_write_dispatch(const c_writer_t *writer, const char *end) {
    output_t *output = writer->output;
    const item_t *items = output->game->items, *last = items + output->game->item_count;
    const char *handlers = output_define(output, 0, "%s_%s_handlers_t", writer->prefix, end), *handler;
    emit(output, "\n// Any handler may be NULL.%s\ntypedef struct {\n    void *context;\n",
         strcmp(end, "client") == 0 ? " The value of a field that is gone is NULL." : "");
    for (const item_t *item = items; item < last; item++)
        if ((handler = handler_name(writer, item, end))) {
            output_define(output, item->line, "%s.%s", handlers, handler);
            emit_wrapped(output, "    void (*%s)(void *context, const ambit_%s_event_t *event%s);", handler,
                         end, value_text(writer, item).handled);
        }
    emit(output, "} %s;\n\n// Calls the event's handler. False if it has none.\n", handlers);
    emit_wrapped(
        output,
        "static inline bool %s(const ambit_%s_t *%s, const ambit_%s_event_t *event, const %s *handlers) {",
        output_define(output, 0, "%s_%s_dispatch", writer->prefix, end), end, end, end, handlers);
    emit(output, "    switch (handlers ? ambit_%s_event_key(%s, event) : 0) {\n", end, end);
    for (const item_t *item = items; item < last; item++)
        if ((handler = handler_name(writer, item, end)))
            write_case(writer, item, end, handler);
    emit(output, "    default:\n        return false;\n    }\n}\n");
}
