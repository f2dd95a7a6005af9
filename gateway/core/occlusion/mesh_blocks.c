// A *patch* is a set of triangles that are joined by edges which meet the shaft. If no open edge of a patch
// meets the shaft, any two sight lines cross the patch equally often, give or take pairs of crossings. So if
// the line between the two origins crosses it an odd number of times, every sight line crosses it.
#include "gateway/core/occlusion/mesh.h"

#include <string.h>

enum { MAX_VISITED = 512, VISITED_SLOTS = 2 * MAX_VISITED, TRIANGLE_EFFORT = 8 };

typedef struct flood {
    const mesh_t *mesh;
    const shaft_t *shaft;
    bool is_passable;
    uint32_t count, visited[MAX_VISITED]; // in order, so that it is also the queue
    uint16_t slots[VISITED_SLOTS];        // places in `visited`, plus 1
} flood_t;

// Returns the triangle's place in `visited`, or MAX_VISITED if there is no room for it.
static uint32_t visit(flood_t *flood, uint32_t triangle) {
    uint32_t slot = (triangle * 0x9e3779b1u >> 16) % VISITED_SLOTS;
    for (; flood->slots[slot]; slot = (slot + 1) % VISITED_SLOTS)
        if (flood->visited[flood->slots[slot] - 1] == triangle)
            return flood->slots[slot] - 1u;
    if (flood->count == MAX_VISITED)
        return MAX_VISITED;
    flood->visited[flood->count++] = triangle;
    flood->slots[slot] = (uint16_t)flood->count;
    return flood->count - 1;
}

// Two triangles compute the side of their shared edge alike, so a line through it crosses just one of them.
static bool is_crossed(const shaft_t *shaft, const point_t corners[3]) {
    point_t start = shaft->ends[0].origin, way = point_minus(shaft->ends[1].origin, start);
    point_t a = point_minus(corners[0], start), b = point_minus(corners[1], start),
            c = point_minus(corners[2], start);
    bool side = point_dot(way, point_cross(a, b)) >= 0;
    if ((point_dot(way, point_cross(b, c)) >= 0) != side || (point_dot(way, point_cross(a, c)) >= 0) == side)
        return false;
    point_t normal = point_cross(point_minus(b, a), point_minus(c, a));
    return (point_dot(normal, a) > 0) != (point_dot(normal, point_minus(a, way)) > 0);
}

static bool may_touch(const bounds_t *reach, const point_t corners[3]) {
    bounds_t bounds = NO_BOUNDS;
    for (int i = 0; i < 3; i++)
        bounds = bounds_join(bounds, bounds_around(corners[i], 0));
    point_t normal = point_cross(point_minus(corners[1], corners[0]), point_minus(corners[2], corners[0]));
    stretch_t shadow = bounds_project(reach, corners[0], normal);
    return bounds_meet(reach, &bounds) && shadow.first <= 0 && shadow.last >= 0;
}

static void get_corners(const mesh_t *mesh, uint32_t triangle, point_t corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = mesh->vertices.items[mesh->triangles.items[triangle].corners[i]];
}

// Visits the neighbours across the edges that meet the shaft. False if sight can get past the triangle.
// The patch began at `first`; what was visited before then belongs to patches that failed.
static bool spread(flood_t *flood, uint32_t triangle, const point_t corners[3], uint32_t first) {
    const shaft_t *shaft = flood->shaft;
    if (flood->is_passable &&
        (may_touch(&shaft->ends[0].reach, corners) || may_touch(&shaft->ends[1].reach, corners)))
        return false;
    for (int edge = 0; edge < 3; edge++) {
        if (stretch_is_empty(shaft_clip(shaft, corners[edge == 0], corners[edge == 2 ? 1 : 2])))
            continue;
        uint32_t neighbour = flood->mesh->triangles.items[triangle].neighbours[edge];
        uint32_t place = neighbour == NO_NEIGHBOUR ? MAX_VISITED : visit(flood, neighbour);
        if (place == MAX_VISITED || place < first)
            return false;
    }
    return true;
}

static bool patch_blocks(flood_t *flood, uint32_t triangle, int32_t *effort) {
    uint32_t first = flood->count;
    if (visit(flood, triangle) != first)
        return false;
    bool is_odd = false;
    for (uint32_t place = first; place < flood->count; place++) {
        point_t corners[3];
        get_corners(flood->mesh, flood->visited[place], corners);
        if ((*effort -= TRIANGLE_EFFORT) < 0 || !spread(flood, flood->visited[place], corners, first))
            return false;
        is_odd ^= is_crossed(flood->shaft, corners);
    }
    return is_odd;
}

bool mesh_blocks(const mesh_t *mesh, bool is_passable, const shaft_t *shaft, int32_t *effort) {
    flood_t flood; // not zeroed, since it is large
    flood.mesh = mesh;
    flood.shaft = shaft;
    flood.is_passable = is_passable;
    flood.count = 0;
    tree_walk_t walk;
    tree_walk_segment(&walk, &mesh->tree, shaft->ends[0].origin, shaft->ends[1].origin);
    for (uint32_t triangle; flood.count < MAX_VISITED && tree_walk_next(&walk, effort, &triangle);) {
        point_t corners[3];
        get_corners(mesh, triangle, corners);
        if (!is_crossed(shaft, corners))
            continue;
        if (!flood.count)
            memset(flood.slots, 0, sizeof flood.slots);
        if (patch_blocks(&flood, triangle, effort))
            return true;
    }
    return false;
}
