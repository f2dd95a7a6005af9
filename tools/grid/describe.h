// The answers of `ambit grid` for people. Each prints its answer, or explains on stderr and returns 1.
#pragma once

#include "tools/grid/grid_words.h"

int describe_grid(const ambit_grid_t *grid);
int describe_key(const ambit_grid_t *grid, uint64_t key);
int describe_position(const ambit_grid_t *grid, ambit_vec3_t absolute);
int describe_shape(const ambit_grid_t *grid, const grid_shape_t *shape);
int describe_match(const ambit_grid_t *grid, const ambit_grid_t *other);
