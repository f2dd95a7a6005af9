#include "tools/watch/dashboard.h"

#include "base/tally.h"
#include "tools/cli/messages.h"
#include "tools/cli/numbers.h"
#include "tools/watch/names.h"
#include "tools/watch/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PANEL_COLUMNS = METER_HISTORY, MIN_COLUMNS_WITH_PANEL = 64, MAX_LISTED_KINDS = 5, MAX_VALUE_ROWS = 3 };

// Writes downwards, and drops what does not fit.
typedef struct panel {
    canvas_t *canvas;
    int column, row, end_row;
} panel_t;

static void add_heading(panel_t *panel, const char *text) {
    if (++panel->row < panel->end_row)
        canvas_text(panel->canvas, panel->column, panel->row++, COLOR_SLATE, "%s", text);
}

static void add_figure(panel_t *panel, const char *label, const char *value, const char *unit) {
    if (panel->row >= panel->end_row)
        return;
    int room = PANEL_COLUMNS - (int)strlen(unit);
    text_fit(value, &room);
    canvas_text(panel->canvas, panel->column, panel->row, COLOR_GREY, "%s", label);
    canvas_text(panel->canvas, panel->column + room, panel->row++, COLOR_PLAIN, "%s%s", value, unit);
}

static void add_decimal(panel_t *panel, const char *label, double value, const char *unit) {
    char text[32];
    snprintf(text, sizeof text, fabs(value) < 1e15 ? "%.1f" : "%.6g", value);
    add_figure(panel, label, text, unit);
}

static void add_history(panel_t *panel, const double values[METER_HISTORY]) {
    static const symbol_t bars[] = {{"▁", '_'}, {"▂", '_'}, {"▃", '.'}, {"▄", '-'},
                                    {"▅", '-'}, {"▆", '='}, {"▇", '#'}};
    double most = 1;
    for (int i = 0; i < METER_HISTORY; i++)
        most = fmax(most, values[i]);
    for (int i = 0; i < METER_HISTORY && panel->row < panel->end_row; i++)
        canvas_symbol(panel->canvas, panel->column + i, panel->row, bars[lround(values[i] / most * 6)],
                      values[i] > 0 ? COLOR_SKY : COLOR_FAINT);
    panel->row++;
}

static void add_rates(panel_t *panel, const meter_t *meter) {
    add_figure(panel, "entering", count_text(meter->enters).text, "/s");
    add_figure(panel, "leaving", count_text(meter->leaves).text, "/s");
    add_heading(panel, "LINK");
    add_figure(panel, "updates", count_text(meter->updates).text, "/s");
    add_history(panel, meter->update_history);
    add_figure(panel, "received", bytes_text(meter->bytes).text, "/s");
    add_decimal(panel, "round trip", meter->totals.round_trip_s * 1000, " ms");
    add_decimal(panel, "loss", meter->totals.loss * 100, " %");
}

// The names with the most entities in view.
static void add_kinds(panel_t *panel, const ambit_client_t *client, const scene_t *scene) {
    amb_tally_t kinds = {0};
    for (size_t i = 0; i < scene->entities.count; i++)
        amb_tally_add(&kinds, name_of_kind(client, scene->entities.items[i].kind));
    const char *name;
    for (size_t listed = 0, count; listed < MAX_LISTED_KINDS && (name = amb_tally_take_most(&kinds, &count));
         listed++) {
        char label[PANEL_COLUMNS - 7];
        snprintf(label, sizeof label, " %.*s", (int)sizeof label - 2, name);
        add_figure(panel, label, count_text((double)count).text, "");
    }
    amb_map_free(&kinds);
}

// A long value goes under its name, and is cut short.
static void add_field(panel_t *panel, const char *name, const char *value) {
    int room = PANEL_COLUMNS - 1 - (int)strlen(name);
    bool fits = !value[text_fit(value, &room)];
    add_figure(panel, name, fits ? value : "", "");
    for (size_t row = 0; !fits && row < MAX_VALUE_ROWS && *value; row++) {
        size_t size = text_fit(value, &(int){PANEL_COLUMNS - 1});
        bool is_cut = value[size] && row == MAX_VALUE_ROWS - 1;
        if (is_cut)
            size = text_fit(value, &(int){PANEL_COLUMNS - (int)sizeof "..."});
        char line[4 * PANEL_COLUMNS];
        snprintf(line, sizeof line, "%.*s%s", (int)size, value, is_cut ? "..." : "");
        add_figure(panel, "", line, "");
        value += size;
    }
}

static void add_followed(panel_t *panel, const ambit_client_t *client, uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    const char *name =
        ambit_client_get_entity(client, id, &entity) ? NULL : name_of_kind(client, entity.wide_kind);
    if (!name)
        return;
    add_field(panel, "kind", name);
    amb_buffer_t json = {0};
    for (uint32_t index = 0; index < FIELD_INDICES; index++)
        if ((name = name_of_field(client, id, entity.wide_kind, index, &json)))
            add_field(panel, name, (char *)json.items);
    amb_array_free(&json);
}

static void draw_panel(panel_t panel, bool with_rates, const ambit_client_t *client, const scene_t *scene,
                       const ambit_focus_t *focus, const meter_t *meter) {
    size_t moving = 0;
    for (size_t i = 0; i < scene->entities.count; i++)
        moving += !scene->entities.items[i].resting;
    add_heading(&panel, "IN VIEW");
    add_figure(&panel, "entities", count_text((double)scene->entities.count).text, "");
    if (!focus->entity) // the followed entity's fields need the rows
        add_kinds(&panel, client, scene);
    add_figure(&panel, "moving", count_text((double)moving).text, "");
    if (with_rates)
        add_rates(&panel, meter);
    char heading[PANEL_COLUMNS + 8];
    snprintf(heading, sizeof heading, "FOLLOWING %" PRIu64, focus->entity);
    add_heading(&panel, focus->entity ? heading : focus->kind == AMBIT_FOCUS_BOX ? "BOX" : "DISC");
    add_followed(&panel, client, focus->entity);
    if (focus->kind != AMBIT_FOCUS_BOX)
        add_figure(&panel, "radius", length_text(focus->radius_m).text, "");
    add_decimal(&panel, "x", scene->center.x, " m");
    add_decimal(&panel, "y", scene->center.y, " m");
    add_decimal(&panel, "z", scene->center.z, " m");
}

static void draw_title(canvas_t *canvas, const ambit_client_t *client, const char *world,
                       const scene_t *scene, const meter_t *meter) {
    static const char *const states[] = {"connecting, or waiting for a worker", "waiting for a worker",
                                         "resuming", "reconnecting", "closed"};
    ambit_client_state_t state = ambit_client_state(client);
    bool is_live = state == AMBIT_CLIENT_STATE_CONNECTED && scene->complete;
    int column = canvas_text(canvas, 1, 0, COLOR_SKY, "Ambit");
    column = canvas_text(canvas, column + 2, 0, is_live ? COLOR_GREEN : COLOR_AMBER, "%s",
                         is_live ? "live" : states[state]);
    if (canvas->columns < MIN_COLUMNS_WITH_PANEL)
        column = canvas_text(canvas, column + 2, 0, COLOR_PLAIN, "%zu in view", scene->entities.count);
    if (*world)
        column = canvas_text(canvas, column + 2, 0, COLOR_GREY, "world %s", world);
    canvas_text(canvas, column + 1, 0, COLOR_GREY, "at %s", meter->totals.gateway);
}

bool dashboard_draw(dashboard_t *dashboard, const ambit_client_t *client, const scene_t *scene,
                    const ambit_focus_t *focus, const meter_t *meter) {
    canvas_t *canvas = &dashboard->canvas;
    int columns, rows;
    terminal_size(&columns, &rows);
    // Text in the last column would be wiped by the erase that ends its row.
    if (!canvas_reset(canvas, columns > 1 ? columns - 1 : 1, rows))
        return false;
    ambit_client_world_t world = {.size = sizeof world};
    ambit_client_get_world(client, &world);
    dashboard->chart.rotation = world.rotation;

    area_t map = {.column = 1, .row = 1, .columns = canvas->columns - 1, .rows = rows - 2};
    if (canvas->columns >= MIN_COLUMNS_WITH_PANEL) {
        // The disc is twice as many columns as rows; in a wide window, the panel stays beside it.
        map.columns =
            (int)fmin(map.columns - PANEL_COLUMNS - 3, 2.5 * map.rows / fmin(1 / dashboard->chart.zoom, 1));
        panel_t panel = {.canvas = canvas, .column = map.columns + 3, .row = 1, .end_row = rows - 1};
        draw_panel(panel, dashboard->interactive, client, scene, focus, meter);
    }
    chart_draw(&dashboard->chart, canvas, map, scene, focus);
    draw_title(canvas, client, world.name, scene, meter);
    int column =
        dashboard->caption ? canvas_text(canvas, 1, rows - 1, COLOR_PLAIN, "%s   ", dashboard->caption) : 1;
    if (dashboard->interactive)
        canvas_text(canvas, column, rows - 1, COLOR_GREY, "+/- zoom  p plane (%s)  q quit",
                    plane_names[dashboard->chart.plane]);
    return true;
}

bool dashboard_press(dashboard_t *dashboard, char key) {
    chart_t *chart = &dashboard->chart;
    if (key == '+' || key == '=')
        chart->zoom = fmin(chart->zoom * M_SQRT2, 1e6);
    else if (key == '-')
        chart->zoom = fmax(chart->zoom / M_SQRT2, 0.5);
    else if (key == 'p')
        chart->plane = (chart->plane + 1) % PLANE_COUNT;
    return key != 'q';
}
