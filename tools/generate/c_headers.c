// The three generated C headers: their frames, constants and descriptor.
#include "tools/generate/c_writer.h"
#include "tools/generate/names.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 16 };

static void begin_header(const c_writer_t *writer, const char *part, const char *summary) {
    output_t *output = writer->output;
    const char *guard = output_define(output, 0, "%s_%s_GENERATED_H", writer->capitals,
                                      name_in_capitals(output->source, part));
    output_begin(output, source_print(output->source, "_%s.h", part));
    emit(output,
         "// Written by `ambit generate`; edit the schema instead. docs/schema.md describes these names.\n");
    emit(output, "// %s\n#ifndef %s\n#define %s\n\n#include <ambit/%s.h>\n", summary, guard, guard, part);
}

static void write_kinds(const c_writer_t *writer) {
    output_t *output = writer->output;
    const game_t *game = output->game;
    if (!game->kind_count)
        return;
    emit(output, "\nenum {\n");
    for (const kind_t *kind = game->kinds; kind < game->kinds + game->kind_count; kind++) {
        const char *name = output_define(output, kind->line, "%s_KIND_%s", writer->capitals,
                                         name_in_capitals(output->source, kind->name));
        emit(output, "    %s = %" PRId64 ",\n", name, kind->id);
        if (kind->count > 1)
            emit(output, "    %s = %" PRId64 ",\n", output_define(output, kind->line, "%s_COUNT", name),
                 kind->count);
    }
    emit(output, "};\n");
}

static void write_ids(const c_writer_t *writer) {
    output_t *output = writer->output;
    const game_t *game = output->game;
    if (!game->item_count)
        return;
    emit(output,
         "\n// The ids, which raw calls take too, and the most bytes that each encodes to.\nenum {\n");
    for (const item_t *item = game->items; item < game->items + game->item_count; item++) {
        const char *name = output_define(output, item->line, "%s_%s_%s", writer->capitals,
                                         name_in_capitals(output->source, SECTION_WORDS[item->section]),
                                         name_in_capitals(output->source, item->name));
        emit(output, "    %s = %" PRId64 ",\n    %s = %u,\n", name, item->id,
             output_define(output, item->line, "%s_MAX_BYTES", name), item->max_bytes);
    }
    emit(output, "};\n");
}

static void write_descriptor(const c_writer_t *writer) {
    output_t *output = writer->output;
    const ambit_descriptor_t *descriptor = &output->game->descriptor;
    emit(output, "\n// For the option `schema` of a worker, a world or a client.\n");
    emit(output, "static inline const ambit_descriptor_t *%s(void) {\n    static const uint8_t bytes[] = {",
         output_define(output, 0, "%s_descriptor", writer->prefix));
    for (size_t i = 0; i < descriptor->size; i++)
        emit(output, "%s0x%02x,", i % BYTES_PER_LINE ? " " : "\n        ", descriptor->bytes[i]);
    emit(output, "\n    };\n    static const ambit_descriptor_t descriptor = {bytes, sizeof bytes};\n"
                 "    return &descriptor;\n}\n");
    emit(output, "\n#define %s(place) (UINT64_C(0x%016" PRIx64 ") + (place))\n",
         output_define(output, 0, "%s_KEY", writer->capitals), output->game->hash & ~AMBIT_SCHEMA_PLACE_BITS);
}

static void write_items(const c_writer_t *writer, void (*write_item)(const c_writer_t *, const item_t *)) {
    for (size_t i = 0; i < writer->output->game->item_count; i++)
        write_item(writer, &writer->output->game->items[i]);
}

static void write_end(const c_writer_t *writer, const char *end,
                      void (*write_item)(const c_writer_t *, const item_t *)) {
    begin_header(writer, end, source_print(writer->output->source, "The typed calls of a %s.", end));
    emit(writer->output, "\n#include \"%s_schema.h\"\n", writer->output->stem);
    write_items(writer, write_item);
    c_write_dispatch(writer, end);
    emit(writer->output, "\n#endif\n");
}

void write_c(output_t *output) {
    const char *prefix = name_from_text(output->source, output->stem);
    const c_writer_t writer = {output, prefix, name_in_capitals(output->source, prefix)};
    begin_header(&writer, "schema", "The constants, types and plain codecs that workers and clients share.");
    emit(output, "#include <string.h>\n");
    write_kinds(&writer);
    write_ids(&writer);
    for (const type_t *type = output->game->first_type; type; type = type->next)
        c_write_type(&writer, type);
    write_descriptor(&writer);
    write_items(&writer, c_write_codec);
    emit(output, "\n#endif\n");
    write_end(&writer, "worker", c_write_worker_calls);
    write_end(&writer, "client", c_write_client_calls);
}
