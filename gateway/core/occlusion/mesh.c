#include "gateway/core/occlusion/mesh.h"

#include "base/map.h"

#include <string.h>

enum { CORNER_BITS = 19 };
_Static_assert(3 * AMBIT_MAX_MESH_TRIANGLES <= 1 << CORNER_BITS, "three corners fit in one key");

static uint64_t bits_of(float value) {
    uint32_t bits;
    value += 0; // -0 is 0
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Gives each vertex the number of the first that equals it, since exporters repeat vertices at hard edges.
static bool weld(mesh_t *mesh, const ambit_occluder_t *occluder, const point_t axes[3], amb_map_t *seen,
                 uint32_t *numbers) {
    for (uint32_t i = 0; i < occluder->vertex_count; i++) {
        ambit_vec3f_t given = occluder->vertices[i];
        uint64_t key = amb_mix64(bits_of(given.x) << 32 | bits_of(given.y)) ^ bits_of(given.z),
                 known = amb_map_get(seen, key);
        const ambit_vec3f_t *first = &occluder->vertices[known ? known - 1 : i];
        if (known && first->x == given.x && first->y == given.y && first->z == given.z) {
            numbers[i] = numbers[known - 1];
            continue;
        }
        point_t vertex = point_along(point_of(occluder->position), axes[0], given.x);
        numbers[i] = (uint32_t)mesh->vertices.count;
        if (!amb_map_put(seen, key, i + 1) ||
            !amb_array_push(&mesh->vertices,
                            point_along(point_along(vertex, axes[1], given.y), axes[2], given.z)))
            return false;
    }
    return true;
}

static void order(uint32_t *a, uint32_t *b) {
    uint32_t least = *a < *b ? *a : *b;
    *b = *a ^ *b ^ least;
    *a = least;
}

// A triangle that is given twice, as for its two sides, would cancel itself out.
static bool list_triangles(mesh_t *mesh, const ambit_occluder_t *occluder, amb_map_t *seen,
                           const uint32_t *numbers) {
    for (size_t i = 0; i < occluder->triangle_count; i++) {
        const uint32_t *given = &occluder->indices[3 * i];
        uint32_t a = numbers[given[0]], b = numbers[given[1]], c = numbers[given[2]];
        order(&a, &b);
        order(&b, &c);
        order(&a, &b);
        uint64_t key = ((uint64_t)a << CORNER_BITS | b) << CORNER_BITS | c;
        if (a == b || b == c || amb_map_get(seen, key))
            continue;
        triangle_t triangle = {{a, b, c}, {NO_NEIGHBOUR, NO_NEIGHBOUR, NO_NEIGHBOUR}};
        if (!amb_map_put(seen, key, 1) || !amb_array_push(&mesh->triangles, triangle))
            return false;
    }
    return true;
}

// Where more than two triangles share an edge, they are joined two by two.
static bool join(mesh_t *mesh, amb_map_t *waiting) {
    for (uint32_t i = 0; i < 3 * mesh->triangles.count; i++) {
        triangle_t *triangle = &mesh->triangles.items[i / 3];
        uint64_t key = (uint64_t)triangle->corners[i % 3 == 0] << 32 | triangle->corners[i % 3 == 2 ? 1 : 2];
        uint32_t other = (uint32_t)amb_map_remove(waiting, key);
        if (other--) {
            triangle->neighbours[i % 3] = other / 3;
            mesh->triangles.items[other / 3].neighbours[other % 3] = i / 3;
        } else if (!amb_map_put(waiting, key, i + 1)) {
            return false;
        }
    }
    return true;
}

static bool build_tree(mesh_t *mesh) {
    bounds_t *bounds = malloc((mesh->triangles.count + 1) * sizeof *bounds);
    for (size_t i = 0; bounds && i < mesh->triangles.count; i++) {
        bounds[i] = NO_BOUNDS;
        for (int corner = 0; corner < 3; corner++) {
            point_t vertex = mesh->vertices.items[mesh->triangles.items[i].corners[corner]];
            bounds[i] = bounds_join(bounds[i], bounds_around(vertex, 1e-4));
        }
    }
    bool is_built = bounds && bounds_tree_build(&mesh->tree, bounds, (uint32_t)mesh->triangles.count);
    free(bounds);
    return is_built;
}

bool mesh_build(mesh_t *mesh, const ambit_occluder_t *occluder, const point_t axes[3]) {
    amb_map_t vertices = {0}, triangles = {0}, edges = {0};
    uint32_t *numbers = calloc(occluder->vertex_count, sizeof *numbers);
    bool is_built = numbers && weld(mesh, occluder, axes, &vertices, numbers) &&
                    list_triangles(mesh, occluder, &triangles, numbers) && join(mesh, &edges) &&
                    build_tree(mesh);
    free(numbers);
    amb_map_free(&vertices);
    amb_map_free(&triangles);
    amb_map_free(&edges);
    return is_built;
}

void mesh_free(mesh_t *mesh) {
    amb_array_free(&mesh->vertices);
    amb_array_free(&mesh->triangles);
    amb_array_free(&mesh->tree);
}
