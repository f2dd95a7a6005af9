// The words that both faces of `ambit grid` read and write: reals, region keys and lists of keys.
#pragma once

#include <ambit/grid.h>

enum { GRID_MAX_KEYS = 1000000 };

// Takes the whole word or fails. NaN and infinity are read; the caller decides about them.
bool grid_read_real(const char *word, double *value);
// Up to 16 hex digits, with or without 0x.
bool grid_read_key(const char *word, uint64_t *key);
// With the fewest digits that read back exactly.
void grid_print_reals(const double *values, size_t count, const char *separator);

// A disc, or else a box.
typedef struct grid_shape {
    bool is_disc;
    ambit_vec3_t center;
    double radius_m;
    ambit_box_t box;
} grid_shape_t;

// Returns the count, at most GRID_MAX_KEYS, and keys that the caller frees; or an error.
int grid_collect(const ambit_grid_t *grid, const grid_shape_t *shape, uint64_t **keys);
