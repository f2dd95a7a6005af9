// The map in the terminal view: the focus's outline, the entities, their trails and a scale.
#pragma once

#include "tools/watch/canvas.h"
#include "tools/watch/scene.h"

enum { MAX_TRAIL_POINTS = 8192 };

// From above, from +Z, from +X, or from above the Earth with north up.
typedef enum plane { PLANE_TOP, PLANE_FRONT, PLANE_SIDE, PLANE_GLOBE, PLANE_COUNT } plane_t;

extern const char *const plane_names[PLANE_COUNT + 1];

typedef struct chart {
    plane_t plane;
    double zoom;
    ambit_rotation_t rotation;
    ambit_vec3_t trail[MAX_TRAIL_POINTS]; // a ring
    size_t trail_count;                   // points ever added
} chart_t;

// In cells.
typedef struct area {
    int column, row, columns, rows;
} area_t;

void chart_draw(chart_t *chart, canvas_t *canvas, area_t area, const scene_t *scene,
                const ambit_focus_t *focus);
