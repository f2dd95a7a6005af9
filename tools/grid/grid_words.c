#include "tools/grid/grid_words.h"

#include "tools/cli/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_DIGITS = 16 };

bool grid_read_real(const char *word, double *value) {
    char *end;
    *value = strtod(word, &end);
    return end != word && !*end;
}

bool grid_read_key(const char *word, uint64_t *key) {
    if (word[0] == '0' && (word[1] == 'x' || word[1] == 'X'))
        word += 2;
    size_t digits = strspn(word, "0123456789abcdefABCDEF");
    *key = strtoull(word, NULL, 16);
    return digits && digits <= KEY_DIGITS && !word[digits];
}

void grid_print_reals(const double *values, size_t count, const char *separator) {
    for (size_t i = 0; i < count; i++)
        printf("%s%s", i ? separator : "", exact_text(values[i]).text);
}

static int collect(const ambit_grid_t *grid, const grid_shape_t *shape, uint64_t *keys, size_t capacity) {
    return shape->is_disc ? ambit_grid_collect_disc(grid, shape->center, shape->radius_m, keys, capacity)
                          : ambit_grid_collect_box(grid, shape->box, keys, capacity);
}

int grid_collect(const ambit_grid_t *grid, const grid_shape_t *shape, uint64_t **keys) {
    *keys = NULL;
    int count = collect(grid, shape, NULL, GRID_MAX_KEYS);
    if (count <= 0)
        return count;
    *keys = malloc((size_t)count * sizeof **keys);
    return *keys ? collect(grid, shape, *keys, (size_t)count) : AMBIT_ENOMEM;
}
