// Lays out the terminal view: a title, the map, a panel of figures, and a line of help.
#pragma once

#include "tools/watch/chart.h"
#include "tools/watch/meter.h"

typedef struct dashboard {
    canvas_t canvas;
    chart_t chart;
    const char *caption; // may be NULL
    bool interactive;
} dashboard_t;

// False when out of memory.
bool dashboard_draw(dashboard_t *dashboard, const ambit_client_t *client, const scene_t *scene,
                    const ambit_focus_t *focus, const meter_t *meter);
// False for the key that quits.
bool dashboard_press(dashboard_t *dashboard, char key);
