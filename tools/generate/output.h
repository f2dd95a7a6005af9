// The files that a language's writer makes, held in memory until all are known to be good, and the
// identifiers that they define. To add a language, write one function and list it in LANGUAGES.
#pragma once

#include "base/map.h"
#include "tools/generate/game.h"

enum { MAX_OUTPUT_FILES = 4, OUTPUT_COLUMNS = 110 };

typedef struct output_file {
    const char *name;
    amb_buffer_t text;
} output_file_t;

// Start with the first three members set.
typedef struct output {
    source_t *source;
    const game_t *game;
    const char *stem; // of the files' names; it is a valid name
    output_file_t files[MAX_OUTPUT_FILES];
    size_t file_count;
    amb_map_t identifiers; // the line that each comes from
} output_t;

typedef struct language {
    const char *name;
    void (*write)(output_t *output); // a mistake is left in the source
} language_t;

extern const language_t LANGUAGES[]; // ends with a zeroed one

void write_c(output_t *output);
void write_csharp(output_t *output);
void write_gdscript(output_t *output);
void write_python(output_t *output);
void write_typescript(output_t *output);

// Starts the file that is named by the stem and this suffix.
void output_begin(output_t *output, const char *suffix);
void emit(output_t *output, const char *format, ...) PRINTF_LIKE(2);
// As emit, for one line with a list in it: breaks it after commas to fit, and lines the rest up under the
// list.
void emit_wrapped(output_t *output, const char *format, ...) PRINTF_LIKE(2);
// Returns an identifier that is made for the given line of the schema, or for none (0). Making one twice is a
// mistake.
const char *output_define(output_t *output, unsigned line, const char *format, ...) PRINTF_LIKE(3);
// A type's range or bound in words, for a comment, or "".
const char *output_bounds(output_t *output, const type_t *type);
void output_free(output_t *output);
