// The grid that cuts a world into regions, and the 64-bit keys that name them. Keys never change.
// Every function is pure and may be called from any thread.
#ifndef AMBIT_GRID_H
#define AMBIT_GRID_H

#include <ambit/error.h>

AMBIT_BEGIN

enum { AMBIT_GRID_TEXT_BYTES = 192 };

typedef struct ambit_grid {
    ambit_vec3_t edge;
    ambit_vec3_t offset;
    bool planar; // regions are columns: edge.y and offset.y are not used
} ambit_grid_t;

AMBIT_API ambit_grid_t ambit_grid_uniform(double edge, bool planar);
AMBIT_API bool ambit_grid_is_valid(const ambit_grid_t *grid);
// Within 0.001 on every edge and offset that counts. An invalid grid matches nothing.
AMBIT_API bool ambit_grid_matches(const ambit_grid_t *a, const ambit_grid_t *b);
// Equal for grids that give the same keys everywhere.
AMBIT_API uint64_t ambit_grid_hash(const ambit_grid_t *grid);
// Writes the text form, which AMBIT_GRID_TEXT_BYTES always holds, and returns `text`.
AMBIT_API const char *ambit_grid_format(const ambit_grid_t *grid, char *text, size_t capacity);

// The key of the region that holds a position. AMBIT_ENOTFINITE, or AMBIT_ERANGE beyond the far band.
AMBIT_API int ambit_grid_locate(const ambit_grid_t *grid, ambit_vec3_t absolute, uint64_t *key);
AMBIT_API ambit_box_t ambit_grid_bounds(const ambit_grid_t *grid, uint64_t key);
AMBIT_API double ambit_grid_distance_squared(const ambit_grid_t *grid, uint64_t key, ambit_vec3_t absolute);

// Write the keys of the regions that a shape touches, and return how many. AMBIT_ECAPACITY, quickly
// however large the shape, when there are more than `capacity`. With NULL keys they only count.
AMBIT_API int ambit_grid_collect_disc(const ambit_grid_t *grid, ambit_vec3_t center, double radius,
                                      uint64_t *keys, size_t capacity);
AMBIT_API int ambit_grid_collect_box(const ambit_grid_t *grid, ambit_box_t box, uint64_t *keys,
                                     size_t capacity);

AMBIT_END

#endif
