#include "proto/reason.h"

#include <stdarg.h>
#include <stdio.h>

int amb_explain(int error, char *reason, size_t capacity, const char *format, ...) {
    if (!reason || !capacity)
        return error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, capacity, format, arguments);
    va_end(arguments);
    for (char *at = reason; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    return error;
}
