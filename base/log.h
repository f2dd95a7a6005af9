// The logger: formats a message and hands it to whoever owns the output. A zeroed one discards.
#pragma once

#include "base/compiler.h"

#include <ambit/types.h>

#include <stdarg.h>

enum { AMB_MAX_LOG_BYTES = 1024 }; // a longer message is cut

typedef struct amb_log {
    ambit_log_fn write;
    void *context;
} amb_log_t;

// Like vsnprintf, but control characters become '?', so that text from outside cannot forge a line or steer
// a terminal. amb_log does the same.
void amb_format_line(char *line, size_t capacity, const char *format, va_list arguments);
void amb_log(const amb_log_t *log, ambit_log_level_t level, const char *format, ...) AMB_PRINTF(3, 4);
