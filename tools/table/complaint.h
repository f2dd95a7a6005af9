// Why a table cannot be read, kept as text until the caller decides what to do about it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct complaint {
    size_t line; // 0 for the file as a whole
    char text[768];
} complaint_t;

// Returns false, so that a reader can end with `return complain(...)`.
bool complain(complaint_t *complaint, const char *format, ...) __attribute__((format(printf, 2, 3)));
