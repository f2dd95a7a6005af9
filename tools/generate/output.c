#include "tools/generate/output.h"

#include "base/number.h"
#include "tools/generate/names.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const language_t LANGUAGES[] = {
    {"c", write_c},           {"csharp", write_csharp},         {"gdscript", write_gdscript},
    {"python", write_python}, {"typescript", write_typescript}, {NULL, NULL}};

// Sets `text` to the formatted arguments of the function that it stands in.
#define FORMAT_ARGUMENTS(text, format)                                                                       \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    require_memory(vasprintf(&(text), format, arguments) >= 0);                                              \
    va_end(arguments)

void output_begin(output_t *output, const char *suffix) {
    assert(output->file_count < MAX_OUTPUT_FILES);
    output->files[output->file_count++].name = source_print(output->source, "%s%s", output->stem, suffix);
}

void emit(output_t *output, const char *format, ...) {
    char *text;
    FORMAT_ARGUMENTS(text, format);
    require_memory(amb_buffer_append(&output->files[output->file_count - 1].text, text, strlen(text)));
    free(text);
}

void emit_wrapped(output_t *output, const char *format, ...) {
    char *text;
    FORMAT_ARGUMENTS(text, format);
    const char *list = strstr(text, ")(");
    size_t indent = list ? (size_t)(list - text) + 2 : strcspn(text, "(") + 1, column = 0;
    if (indent > OUTPUT_COLUMNS * 2 / 3)
        indent = strspn(text, " ") + 4;
    for (const char *piece = text; *piece;) {
        size_t length = strcspn(piece, ",");
        length += piece[length] == ',';
        if (column && column + length > OUTPUT_COLUMNS) {
            emit(output, "\n%*s", (int)indent - 1, ""); // the piece starts with a space
            column = indent - 1;
        }
        emit(output, "%.*s", (int)length, piece);
        column += length;
        piece += length;
    }
    emit(output, "\n");
    free(text);
}

const char *output_define(output_t *output, unsigned line, const char *format, ...) {
    char *text;
    FORMAT_ARGUMENTS(text, format);
    const char *identifier = source_print(output->source, "%s", text);
    free(text);
    uint64_t key = text_key(identifier), known = amb_map_get(&output->identifiers, key);
    unsigned other = (unsigned)known - 1;
    if (known && line && other)
        source_mistake(output->source, line > other ? line : other,
                       "this and line %u would both be called %s in the generated code; rename one",
                       line > other ? other : line, identifier);
    else if (known)
        source_mistake(output->source, line + other,
                       "the generated code needs the name %s itself; rename this", identifier);
    require_memory(amb_map_put(&output->identifiers, key, line + 1));
    return identifier;
}

const char *output_bounds(output_t *output, const type_t *type) {
    const char *clamped = type->clamps ? ", clamped" : "";
    char min[AMB_NUMBER_TEXT_BYTES], max[AMB_NUMBER_TEXT_BYTES], step[AMB_NUMBER_TEXT_BYTES];
    switch (type->form) {
    case AMBIT_FORM_INT:
        return source_print(output->source, "%" PRId64 " to %" PRId64 "%s", type->least, type->most, clamped);
    case AMBIT_FORM_FLOAT:
    case AMBIT_FORM_VEC2:
    case AMBIT_FORM_VEC3:
        amb_number_format(type->min, min);
        amb_number_format(type->max, max);
        amb_number_format(type->step, step);
        return source_print(output->source, "%s to %s in steps of %s%s", min, max, step, clamped);
    case AMBIT_FORM_ANGLE:
        return "radians";
    case AMBIT_FORM_STRING:
    case AMBIT_FORM_BYTES:
        return source_print(output->source, "up to %" PRId64 " bytes", type->count);
    case AMBIT_FORM_ARRAY:
    case AMBIT_FORM_LIST:
    case AMBIT_FORM_MAP:
        return source_print(output->source, "%s%" PRId64 " elements",
                            type->form == AMBIT_FORM_ARRAY ? "" : "up to ", type->count);
    default:
        return "";
    }
}

void output_free(output_t *output) {
    for (size_t i = 0; i < output->file_count; i++)
        amb_array_free(&output->files[i].text);
    amb_map_free(&output->identifiers);
}
