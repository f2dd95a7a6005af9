// Generated TypeScript is one module, NAME_schema.ts: types, and an object of the client's package for each
// item. A game's type may have the name of a global one, so the module names those through `globalThis`.
#include "tools/generate/names.h"
#include "tools/generate/output.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 50 };

#define TEXT(...) source_print(output->source, __VA_ARGS__)

static bool has_own_name(const type_t *type) {
    return type->is_declared || type->form == AMBIT_FORM_ENUM || type->form == AMBIT_FORM_STRUCT;
}

static const char *type_name(output_t *output, const type_t *type);

static const char *spell_out(output_t *output, const type_t *type) {
    switch (type->form) {
    case AMBIT_FORM_BOOL:
        return "boolean";
    case AMBIT_FORM_VEC2:
        return "ambit.Vec2";
    case AMBIT_FORM_VEC3:
        return "ambit.Vec3";
    case AMBIT_FORM_QUATERNION:
        return "ambit.Rotation";
    case AMBIT_FORM_ENTITY:
        return "bigint";
    case AMBIT_FORM_STRING:
        return "string";
    case AMBIT_FORM_BYTES:
        return "globalThis.Uint8Array";
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
        return TEXT("%s[]", type_name(output, type->element));
    case AMBIT_FORM_MAP:
        return TEXT("globalThis.Map<%s, %s>", type_name(output, type->element->members[0].type),
                    type_name(output, type->element->members[1].type));
    default:
        return "number";
    }
}

static const char *type_name(output_t *output, const type_t *type) {
    return has_own_name(type) ? name_in_pascal_case(output->source, type->name) : spell_out(output, type);
}

static void write_bounds(output_t *output, const char *indent, const type_t *type) {
    const char *bounds = output_bounds(output, type);
    if (*bounds)
        emit(output, "%s/** %s */\n", indent, bounds);
}

static void write_type(output_t *output, const type_t *type) {
    bool is_map_entry = type->next && type->next->form == AMBIT_FORM_MAP;
    if (!has_own_name(type) || is_map_entry)
        return;
    const char *name = output_define(output, type->line, "%s", type_name(output, type));
    emit(output, "\n");
    if (type->form == AMBIT_FORM_ENUM) {
        emit(output, "/** \"?\" is a value that only a newer worker knows. */\nexport type %s =\n", name);
        for (int64_t i = 0; i < type->count; i++)
            emit(output, "    | \"%s\"\n", name_in_camel_case(output->source, type->members[i].name));
        emit(output, "    | \"?\";\n");
    } else if (type->form != AMBIT_FORM_STRUCT) {
        write_bounds(output, "", type);
        emit(output, "export type %s = %s;\n", name, spell_out(output, type));
    } else if (!type->count) {
        emit(output, "export type %s = globalThis.Record<string, never>;\n", name);
    } else {
        emit(output, "export interface %s {\n", name);
        for (const member_t *member = type->members; member < type->members + type->count; member++) {
            write_bounds(output, "    ", member->type);
            emit(output, "    %s: %s;\n", name_in_camel_case(output->source, member->name),
                 type_name(output, member->type));
        }
        emit(output, "}\n");
    }
}

static void write_kinds(output_t *output) {
    const kind_t *kinds = output->game->kinds, *end = kinds + output->game->kind_count;
    emit(output, "\nexport const kinds = {\n");
    for (const kind_t *kind = kinds; kind < end; kind++) {
        const char *name = name_in_camel_case(output->source, kind->name);
        output_define(output, kind->line, "kinds.%s", name);
        emit(output, "    %s: %" PRId64 ",\n", name, kind->id);
        if (kind->count == 1)
            continue;
        output_define(output, kind->line, "kinds.%sCount", name);
        emit(output, "    %sCount: %" PRId64 ",\n", name, kind->count);
    }
    emit(output, "} as const;\n");
}

static void write_descriptor(output_t *output) {
    const ambit_descriptor_t *descriptor = &output->game->descriptor;
    emit(output, "\n/** For the option `schema` of a client or a worker. */\nexport const schema = "
                 "ambit.Schema.fromHex(`");
    for (size_t i = 0; i < descriptor->size; i++)
        emit(output, "%s%02x", i % BYTES_PER_LINE ? "" : "\n    ", descriptor->bytes[i]);
    emit(output, "\n`);\n");
}

static void write_section(output_t *output, ambit_schema_section_t section) {
    static const char *const classes[] = {"Field", "Input", "Message", "GameEvent"};
    emit(output, "\nexport const %ss = {\n", SECTION_WORDS[section]);
    for (const item_t *item = output->game->items; item < output->game->items + output->game->item_count;
         item++) {
        if (item->section != section)
            continue;
        write_bounds(output, "    ", item->type);
        emit(output, "    %s: new ambit.%s%s<%s>(schema, \"%s\"),\n",
             name_in_camel_case(output->source, item->name), item->sampled ? "Sampled" : "", classes[section],
             type_name(output, item->type), item->name);
    }
    emit(output, "} as const;\n");
}

static void write_dispatch(output_t *output) {
    emit(output, "\n/** The value of a field that is gone is undefined. */\nexport interface %s {\n",
         output_define(output, 0, "Handlers"));
    for (const item_t *item = output->game->items; item < output->game->items + output->game->item_count;
         item++) {
        const char *name = name_in_pascal_case(output->source, item->name),
                   *type = type_name(output, item->type);
        if (item->section == AMBIT_SCHEMA_EVENT)
            emit(output, "    %s?(value: %s, event: ambit.EventOf<\"event\">): void;\n",
                 output_define(output, item->line, "on%s", name), type);
        else if (item->section == AMBIT_SCHEMA_FIELD && !item->sampled)
            emit(output, "    %s?(value: %s | undefined, event: ambit.EventOf<\"field\">): void;\n",
                 output_define(output, item->line, "on%sChanged", name), type);
    }
    emit(output, "}\n\n/** Calls the event's handler. False if it has none. */\n"
                 "export function dispatch(event: ambit.ClientEvent, handlers: Handlers): boolean {\n"
                 "    return ambit.dispatch(schema, event, handlers);\n}\n");
}

// The module must also load in a page, so it imports nothing from the worker's package. No name from a schema
// starts with a dollar.
static void write_worker_dispatch(output_t *output) {
    emit(output, "\n/** `$Event` is the `WorkerEvent` of ambit-worker. */\nexport interface %s<$Event> {\n",
         output_define(output, 0, "WorkerHandlers"));
    for (const item_t *item = output->game->items; item < output->game->items + output->game->item_count;
         item++) {
        if (item->section != AMBIT_SCHEMA_INPUT && item->section != AMBIT_SCHEMA_MESSAGE)
            continue;
        const char *name = name_in_pascal_case(output->source, item->name);
        output_define(output, item->line, "WorkerHandlers.on%s", name);
        emit(output, "    on%s?(value: %s, event: $Event & { type: \"%s\" }): void;\n", name,
             type_name(output, item->type), SECTION_WORDS[item->section]);
    }
    emit(output, "    /** For every event that none of the others takes. */\n"
                 "    otherwise?(event: $Event): void;\n}\n\n"
                 "/** Calls the handler of an input or a message. False if the event has none. */\n"
                 "export function dispatchInWorker<$Event>(\n"
                 "    worker: { dispatch(schema: ambit.Schema, event: $Event, handlers: object): boolean },\n"
                 "    event: $Event,\n    handlers: WorkerHandlers<$Event>,\n): boolean {\n"
                 "    return worker.dispatch(schema, event, handlers);\n}\n");
}

void write_typescript(output_t *output) {
    output_begin(output, "_schema.ts");
    emit(output,
         "// Written by `ambit generate`; edit the schema instead. docs/schema.md describes these names.\n"
         "import * as ambit from \"ambit-client\";\n");
    write_kinds(output);
    for (const type_t *type = output->game->first_type; type; type = type->next)
        write_type(output, type);
    write_descriptor(output);
    for (unsigned section = AMBIT_SCHEMA_FIELD; section <= AMBIT_SCHEMA_EVENT; section++)
        write_section(output, (ambit_schema_section_t)section);
    write_dispatch(output);
    write_worker_dispatch(output);
}
