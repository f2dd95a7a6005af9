// What a command says on stderr. Each line starts with the command's name and holds no control character.
#pragma once

#include <ambit/types.h>

enum { EXIT_WRONG_CALL = 2 };

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void messages_name_command(const char *name);

void note(const char *format, ...) PRINTF_LIKE(1);
// These two return the exit status: 1, and 2 after pointing to --help.
int fail(const char *format, ...) PRINTF_LIKE(1);
int wrong_call(const char *format, ...) PRINTF_LIKE(1);

// An ambit_log_fn that notes the libraries' warnings and errors.
void note_warnings(void *context, ambit_log_level_t level, const char *message);

// Turns all but printable ASCII into '?', so that text from users or the network cannot steer a terminal.
void make_printable(char *text);
