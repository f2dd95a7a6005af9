// The two nodes. Every name ends in its section's word, as in get_name_field, so that none is a keyword or a
// member of the node that it extends.
#include "tools/generate/gdscript.h"

#include "tools/generate/names.h"

#include <string.h>

// What an item adds to a node. In the text, @ is the item's name and section, % its name alone, & its type,
// ^ its place and ~ the schema's class.
typedef struct part {
    ambit_schema_section_t section;
    enum { ALWAYS, IF_SAMPLED, UNLESS_SAMPLED } when;
    enum { SIGNAL, METHOD, DELIVERY } role;
    const char *text;
} part_t;

static const part_t CLIENT_PARTS[] = {
    {AMBIT_SCHEMA_FIELD, UNLESS_SAMPLED, SIGNAL,
     "signal @_changed(entity: int, value: &)\nsignal @_removed(entity: int)\n"},
    {AMBIT_SCHEMA_FIELD, UNLESS_SAMPLED, DELIVERY,
     "\t\t^ when event.removed:\n\t\t\t@_removed.emit(event.entity)\n"
     "\t\t^:\n\t\t\t@_changed.emit(event.entity, event.value)\n"},
    {AMBIT_SCHEMA_FIELD, ALWAYS, METHOD,
     "func has_@(entity: int) -> bool:\n"
     "\treturn _invoke(\"client_get_value\", [entity, ^, false]) is PackedByteArray\n"},
    {AMBIT_SCHEMA_FIELD, ALWAYS, METHOD,
     "func get_@(entity: int) -> &:\n\treturn _value(^, _invoke(\"client_get_value\", [entity, ^, "
     "false]))\n"},
    {AMBIT_SCHEMA_FIELD, IF_SAMPLED, METHOD,
     "func draw_@(entity: int) -> &:\n\treturn _value(^, _invoke(\"client_get_value\", [entity, ^, "
     "true]))\n"},
    {AMBIT_SCHEMA_INPUT, ALWAYS, METHOD,
     "func send_@(value: &, entity := 0) -> int:\n"
     "\treturn _sent(entity, _invoke_packed(\"client_send_input_value\", [entity, ^], ~.pack_@(value)))\n"},
    {AMBIT_SCHEMA_INPUT, ALWAYS, METHOD,
     "func send_%_shot(value: &, targets := PackedInt64Array(), entity := 0) -> int:\n"
     "\tvar packer := ~.pack_@(value)\n"
     "\treturn _sent(entity, _invoke_packed(\"client_send_shot_value\", [entity, ^], packer, [targets, "
     "shot_targets]))\n"},
    {AMBIT_SCHEMA_MESSAGE, ALWAYS, METHOD,
     "func send_@(value: &, entity := 0) -> int:\n"
     "\treturn _invoke_packed(\"client_send_message_value\", [entity, ^], ~.pack_@(value))\n"},
    {AMBIT_SCHEMA_EVENT, ALWAYS, SIGNAL, "signal @_received(entity: int, value: &)\n"},
    {AMBIT_SCHEMA_EVENT, ALWAYS, DELIVERY, "\t\t^:\n\t\t\t@_received.emit(event.entity, event.value)\n"},
    {0},
};

#define RECEIVED_SIGNAL "signal @_received(player: int, value: &, event: Dictionary)\n"
#define RECEIVED_DELIVERY "\t\t^:\n\t\t\t@_received.emit(event.player, event.value, event)\n"

static const part_t WORKER_PARTS[] = {
    {AMBIT_SCHEMA_FIELD, ALWAYS, METHOD,
     "func set_@(entity: int, value: &, group := 0) -> int:\n"
     "\treturn _invoke_packed(\"worker_set_value\", [entity, ^], ~.pack_@(value), [group])\n"},
    {AMBIT_SCHEMA_FIELD, ALWAYS, METHOD,
     "func get_@(entity: int) -> &:\n\treturn _value(^, _invoke(\"worker_get_value\", [entity, ^]))\n"},
    {AMBIT_SCHEMA_FIELD, ALWAYS, METHOD,
     "func remove_@(entity: int) -> int:\n\treturn _invoke(\"worker_remove_value\", [entity, ^])\n"},
    {AMBIT_SCHEMA_FIELD, IF_SAMPLED, METHOD,
     "func rewound_@(entity: Dictionary) -> &:\n\treturn _rewound_value(entity, ^)\n"},
    {AMBIT_SCHEMA_INPUT, ALWAYS, SIGNAL, RECEIVED_SIGNAL},
    {AMBIT_SCHEMA_INPUT, ALWAYS, DELIVERY, RECEIVED_DELIVERY},
    {AMBIT_SCHEMA_MESSAGE, ALWAYS, SIGNAL, RECEIVED_SIGNAL},
    {AMBIT_SCHEMA_MESSAGE, ALWAYS, DELIVERY, RECEIVED_DELIVERY},
    {AMBIT_SCHEMA_EVENT, ALWAYS, METHOD,
     "func emit_@(value: &, to := {}) -> int:\n"
     "\treturn _invoke_packed(\"worker_emit_value\", [^], ~.pack_@(value), [to])\n"},
    {0},
};

static void write_part(output_t *output, const item_t *item, const char *text) {
    while (*text) {
        size_t length = strcspn(text, "@%&^~");
        if (length)
            emit(output, "%.*s", (int)length, text);
        else if (*text == '@')
            emit(output, "%s_%s", item->name, SECTION_WORDS[item->section]);
        else if (*text == '^')
            emit(output, "%td", item - output->game->items + 1);
        else
            emit(output, "%s",
                 *text == '%'   ? item->name
                 : *text == '&' ? gdscript_type_name(output, item->type)
                                : gdscript_schema_class(output));
        text += length ? length : 1;
    }
}

static void write_parts(output_t *output, const part_t *parts, unsigned role) {
    const game_t *game = output->game;
    for (const item_t *item = game->items; item < game->items + game->item_count; item++) {
        for (const part_t *part = parts; part->text; part++) {
            if (part->role != role || part->section != item->section ||
                part->when == (item->sampled ? UNLESS_SAMPLED : IF_SAMPLED))
                continue;
            emit(output, "%s", role == METHOD ? "\n\n" : "");
            write_part(output, item, part->text);
        }
    }
}

static void begin_file(output_t *output, const char *suffix) {
    output_begin(output, suffix);
    emit(output,
         "# Written by `ambit generate`; edit the schema instead. docs/godot.md describes these names.\n");
}

static void write_node(output_t *output, const char *end, const part_t *parts) {
    const char *schema = gdscript_schema_class(output);
    emit(output, "class_name %s\nextends %s\n\n",
         output_define(output, 0, "%s%s", name_in_pascal_case(output->source, output->stem), end),
         output_define(output, 0, "Ambit%s", end));
    write_parts(output, parts, SIGNAL);
    write_parts(output, parts, METHOD);
    emit(output,
         "\n\nfunc _descriptor() -> PackedByteArray:\n\treturn %s.DESCRIPTOR.hex_decode()\n"
         "\n\nfunc _unpack(item: int, packer: AmbitPacker) -> Variant:\n\treturn %s.unpack(item, packer)\n"
         "\n\nfunc _deliver(event: Dictionary) -> void:\n\tmatch event.item:\n",
         schema, schema);
    write_parts(output, parts, DELIVERY);
    emit(output, "\t\t_:\n\t\t\tpass\n");
}

void write_gdscript(output_t *output) {
    begin_file(output, "_schema.gd");
    gdscript_write_schema(output);
    begin_file(output, "_client.gd");
    write_node(output, "Client", CLIENT_PARTS);
    begin_file(output, "_worker.gd");
    write_node(output, "Worker", WORKER_PARTS);
}
