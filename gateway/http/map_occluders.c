#include "gateway/http/map_occluders.h"

#include "gateway/core/inspect/occluder_faces.h"

#include <inttypes.h>

enum { MAX_OCCLUDERS = 2000, MAX_FACES = 8000 }; // beside those of boxes

// The window, endless in depth.
static ambit_box_t space_behind(plane_t plane, rectangle_t window) {
    if (plane == PLANE_TOP)
        return (ambit_box_t){{window.left, -INFINITY, window.top}, {window.right, INFINITY, window.bottom}};
    if (plane == PLANE_FRONT)
        return (ambit_box_t){{window.left, -window.bottom, -INFINITY}, {window.right, -window.top, INFINITY}};
    return (ambit_box_t){{-INFINITY, -window.bottom, window.left}, {INFINITY, -window.top, window.right}};
}

static void write_face(response_t *out, plane_t plane, rectangle_t sides, const face_t *face) {
    double u[4] = {0}, v[4] = {0};
    for (uint32_t i = 0; i < face->count; i++) {
        rectangle_t place = project_box(plane, (ambit_box_t){face->corners[i], face->corners[i]});
        u[i] = place.left - sides.left;
        v[i] = place.top - sides.top;
    }
    if (face->has_opposite && (u[1] - u[0]) * (v[2] - v[0]) <= (u[2] - u[0]) * (v[1] - v[0]))
        return;
    for (uint32_t i = 0; i < face->count; i++)
        response_append(out, "%s%.2f,%.2f", i ? "," : ",[", u[i], v[i]);
    response_append(out, "]");
}

size_t map_count_occluders(const instance_t *instance, plane_t plane, rectangle_t window) {
    surveyed_occluder_t occluder;
    size_t in_window = 0;
    for (size_t cursor = 0; survey_next_occluder(instance, &cursor, &occluder);)
        in_window += rectangles_meet(window, project_box(plane, occluder.bounds));
    return in_window;
}

void map_write_occluders(response_t *out, const instance_t *instance, plane_t plane, rectangle_t window) {
    surveyed_occluder_t occluder;
    size_t in_window = map_count_occluders(instance, plane, window);
    face_t *faces = in_window ? malloc((MAX_FACES + BOX_FACES) * sizeof *faces) : NULL;
    out->failed |= in_window && !faces;
    response_append(out, "\"occluders\":[");
    for (size_t cursor = 0, room = MAX_FACES, written = 0;
         faces && survey_next_occluder(instance, &cursor, &occluder);) {
        rectangle_t sides = project_box(plane, occluder.bounds);
        if (!rectangles_meet(window, sides) || !is_sampled(occluder.id, in_window, MAX_OCCLUDERS))
            continue;
        size_t count = occluder_faces(&occluder, space_behind(plane, window), faces, room + BOX_FACES);
        // Finding a mesh too large has taken time too.
        size_t cost = occluder.is_box ? 0 : count && faces->has_opposite ? (room + 1) / 2 : count;
        room -= cost < room ? cost : room;
        response_append(out, "%s[\"%" PRIu64 "\",%d,%.15g,%.15g", written++ ? "," : "", occluder.id,
                        occluder.is_open, sides.left, sides.top);
        for (size_t i = 0; i < count; i++)
            write_face(out, plane, sides, &faces[i]);
        response_append(out, "]");
    }
    response_append(out, "],");
    free(faces);
}
