// A command's options are one table, from which come the parsing, the range checks and --help.
// A value that is not given keeps what the command put there; NAN serves as "not given" for numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_OPTIONS = 40, OPTION_LIST_BYTES = 2048 };

// Set exactly one of the destinations. A table ends with a zeroed entry.
typedef struct option_spec {
    const char *name;  // without the dashes
    const char *value; // as --help shows it, such as "X,Y,Z"; NULL for a flag
    const char *help;
    bool *flag;
    const char **text;
    char *list;        // OPTION_LIST_BYTES; the values of a repeated option, joined by commas
    uint64_t *integer; // within min and max, or any if both are 0
    double *number;    // `count` finite numbers separated by commas, likewise bounded
    size_t count;      // 0 means 1
    double min, max;
    const char *const *choices; // for `text`: the words allowed, ending with NULL
} option_spec_t;

typedef struct command_spec {
    const char *usage;       // what follows "Usage: "
    const char *description; // printed above the options
    const char *examples;    // printed below them; may be NULL
    const option_spec_t *options;
    const char **operand; // receives the one argument that is not an option; NULL if the command takes none
} command_spec_t;

// False when the command should end with *status: after --help, or after reporting a wrong call.
bool arguments_parse(const command_spec_t *command, int argc, char **argv, int *status);
