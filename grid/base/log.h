// The logger: formats a message and hands it to whoever owns the output. A zeroed one discards.
#pragma once

#include <ambit/types.h>

enum { AMB_MAX_LOG_BYTES = 1024 }; // a longer message is cut

typedef struct amb_log {
    ambit_log_fn write;
    void *context;
} amb_log_t;

// Control characters become '?', so that text from outside cannot forge a line or steer a terminal.
void amb_log(const amb_log_t *log, ambit_log_level_t level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
