// The grid that cuts a world into regions, and the 64-bit keys that name them. Keys never change.
// Every function is pure and may be called from any thread.
#ifndef AMBIT_GRID_H
#define AMBIT_GRID_H

#include <ambit/error.h>

AMBIT_BEGIN

enum {
    AMBIT_GRID_TEXT_BYTES = 192,
    AMBIT_CELL_MIN = -1048576, // a key holds 21 bits of each coordinate
    AMBIT_CELL_MAX = 1048575,
    AMBIT_FAR_SCALE = 32, // the edge of a region of the far band, in edges of the near band
};

typedef struct ambit_grid {
    ambit_vec3_t edge;
    ambit_vec3_t offset;
    bool planar; // regions are columns: edge.y and offset.y are not used
} ambit_grid_t;

typedef struct ambit_cell {
    int32_t x, y, z;
} ambit_cell_t;

// Region keys

// Coordinates wrap into 21 bits. The key is never far.
AMBIT_API uint64_t ambit_region_key_pack(ambit_cell_t cell);
// The coordinates of a far key count regions of the far band.
AMBIT_API ambit_cell_t ambit_region_key_unpack(uint64_t key);
AMBIT_API bool ambit_region_key_is_far(uint64_t key);

// Making and comparing grids

AMBIT_API ambit_grid_t ambit_grid_uniform(double edge_m, bool planar);
// The edge near `wanted_m` that divides a game's own cell evenly; `wanted_m` itself if game_cell_m <= 0.
AMBIT_API double ambit_grid_snap(double wanted_m, double game_cell_m);
// Rounds `wanted_m` to f32 (64 if it is not above zero) and snaps it to the game's cell on each axis.
// `centered` says that the game's cell 0 has its centre, not its corner, at the origin.
// NaN or infinity gives an invalid grid.
AMBIT_API ambit_grid_t ambit_grid_resolve(double wanted_m, bool planar, ambit_vec3_t game_cell,
                                          bool centered);

// All six numbers are finite, and the edges in use are above zero.
AMBIT_API bool ambit_grid_is_valid(const ambit_grid_t *grid);
// Within 0.001 on every edge and offset in use. A grid that holds NaN or infinity matches nothing.
AMBIT_API bool ambit_grid_matches(const ambit_grid_t *a, const ambit_grid_t *b);
// Like ambit_grid_matches, with no tolerance: equal grids give the same keys everywhere.
AMBIT_API bool ambit_grid_equals(const ambit_grid_t *a, const ambit_grid_t *b);
// The same for equal grids, on every machine and in every version.
AMBIT_API uint64_t ambit_grid_hash(const ambit_grid_t *grid);

// Writes "planar edge=64,64,64 offset=0,0,0", which AMBIT_GRID_TEXT_BYTES always holds, and returns `text`.
// Numbers read back exactly, and do not depend on the locale.
AMBIT_API const char *ambit_grid_format(const ambit_grid_t *grid, char *text, size_t capacity);
// Reads that form. One number may stand for all three, and the offset may be left out: "volumetric edge=32".
// AMBIT_EINVAL for other text or an edge that is not above zero; AMBIT_ENOTFINITE.
AMBIT_API int ambit_grid_parse(const char *text, ambit_grid_t *grid);

// Regions. These take the grid's validity on trust: an invalid one gives an error or a meaningless answer.

// The key of the region that holds a position. AMBIT_ENOTFINITE, or AMBIT_ERANGE beyond the far band.
AMBIT_API int ambit_grid_locate(const ambit_grid_t *grid, ambit_vec3_t absolute, uint64_t *key);
// The same, but a position beyond the far band gets the outermost region on its side.
AMBIT_API int ambit_grid_locate_clamped(const ambit_grid_t *grid, ambit_vec3_t absolute, uint64_t *key);
// The position's coordinates in the near band, each clamped to it. AMBIT_ENOTFINITE.
AMBIT_API int ambit_grid_cell(const ambit_grid_t *grid, ambit_vec3_t absolute, ambit_cell_t *cell);

// A planar region runs from -infinity to infinity on y, and its centre has y = 0. With an edge such as 0.1,
// rounding can leave a point an ulp outside its own region's bounds: pad a shape before collecting.
AMBIT_API ambit_box_t ambit_grid_bounds(const ambit_grid_t *grid, uint64_t key);
AMBIT_API ambit_vec3_t ambit_grid_center(const ambit_grid_t *grid, uint64_t key);
AMBIT_API double ambit_grid_distance_squared(const ambit_grid_t *grid, uint64_t key, ambit_vec3_t absolute);

// Write the keys of the regions that a shape touches, and return how many. AMBIT_ECAPACITY, quickly
// however large the shape, when there are more than `capacity`; nothing is written then. With NULL keys
// they only count. AMBIT_ENOTFINITE. An invalid grid or a negative radius gives no keys.
// Near keys come before far ones, each ascending by x, then y, then z. A box's corners may be swapped.
AMBIT_API int ambit_grid_collect_disc(const ambit_grid_t *grid, ambit_vec3_t center, double radius_m,
                                      uint64_t *keys, size_t capacity);
AMBIT_API int ambit_grid_collect_box(const ambit_grid_t *grid, ambit_box_t box, uint64_t *keys,
                                     size_t capacity);

AMBIT_END

#endif
