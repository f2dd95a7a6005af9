#include "base/rows.h"

#include <string.h>

bool amb_rows_fit(amb_rows_t *rows, size_t count, size_t width) {
    count = count > rows->count ? count : rows->count;
    width = width > rows->width ? width : rows->width;
    if (!width || (count == rows->count && width == rows->width))
        return true;
    if (!amb_array_reserve(&rows->bytes, count * width + AMB_ROWS_SPARE))
        return false;
    uint8_t *bytes = rows->bytes.items;
    for (size_t at = width > rows->width ? rows->count : 0; at-- > 0;) {
        memmove(bytes + at * width, bytes + at * rows->width, rows->width);
        memset(bytes + at * width + rows->width, 0, width - rows->width);
    }
    memset(bytes + rows->count * width, 0, (count - rows->count) * width + AMB_ROWS_SPARE);
    rows->count = count;
    rows->width = width;
    return true;
}
