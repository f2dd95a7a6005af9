// A table whose rows are all as wide as the widest that has been asked for. A zeroed one has no rows.
#pragma once

#include "base/array.h"

enum { AMB_ROWS_SPARE = 8 }; // bytes that a loop over whole words may read past the last row

typedef struct amb_rows {
    amb_buffer_t bytes;
    size_t count, width;
} amb_rows_t;

// Grows the table to at least this size. A row keeps its bytes, and new ones are zero. False without memory,
// with nothing changed.
bool amb_rows_fit(amb_rows_t *rows, size_t count, size_t width);

static inline void *amb_row(const amb_rows_t *rows, size_t at) {
    return rows->bytes.items + at * rows->width;
}
