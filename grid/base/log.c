#include "grid/base/log.h"

#include <stdarg.h>
#include <stdio.h>

void amb_log(const amb_log_t *log, ambit_log_level_t level, const char *format, ...) {
    if (!log->write)
        return;
    char message[AMB_MAX_LOG_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < 0x20 || *c == 0x7f)
            *c = '?';
    log->write(log->context, level, message);
}
