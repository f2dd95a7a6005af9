#include "tools/table/layout.h"

#include "grid/base/spelling.h"
#include "tools/table/preamble.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 16 };

static bool is_comment(const char *line) {
    static const char *const spreadsheet_errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                                     "#NAME?", "#NUM!", "####"};
    for (size_t i = 0; i < sizeof spreadsheet_errors / sizeof *spreadsheet_errors; i++) {
        size_t length = strlen(spreadsheet_errors[i]);
        if (!strncmp(line, spreadsheet_errors[i], length) &&
            strchr(",;\t", line[length + strspn(line + length, "#")]))
            return false;
    }
    return *line == '#' || *line == '%' || !strncmp(line, "//", 2) || !strncmp(line, "$$SOE", 5);
}

bool line_holds_no_row(const cursor_t *cursor) {
    const char *line = cursor->at + strspn(cursor->at, " \t");
    return is_comment(line) || line[strspn(line, " \t,;|\"*=-+:_~`")] == '\n';
}

static bool names_a_position(const columns_t *columns) {
    return columns->of[ROLE_X] != NO_COLUMN || columns->of[ROLE_LAT] != NO_COLUMN;
}

// Keeps the line as the header if some separator finds as many roles in it as any line before had.
static void try_header(layout_t *layout, record_t *trial, cursor_t line, const column_names_t *names) {
    size_t best_here = 0;
    for (const char *separator = ",;\t| "; *separator; separator++) {
        // Names may hold spaces, so those separate cells only where nothing else does.
        if (*separator == ' ' && best_here > 1)
            break;
        cursor_t cursor = line;
        if (isblank(*separator) && is_comment(cursor.at))
            cursor.at += strspn(cursor.at, "#%/ \t");
        if (!record_read(trial, &cursor, *separator, 1, &(complaint_t){0}))
            continue;
        columns_t columns = columns_match(trial, names);
        if (columns.found <= best_here || columns.found < layout->columns.found)
            continue;
        best_here = columns.found;
        record_t spare = layout->header;
        *layout = (layout_t){.header = *trial, .header_line = line.line, .rows = cursor, .columns = columns};
        *trial = spare;
    }
}

static bool looks_like_a_row(const layout_t *layout, record_t *trial, cursor_t line) {
    if (!names_a_position(&layout->columns) || line_holds_no_row(&line) ||
        !record_read(trial, &line, layout->header.separator, 1, &(complaint_t){0}))
        return false;
    size_t numbers = 0;
    for (role_t role = ROLE_X; role <= ROLE_LON; role++) {
        const char *cell = layout_cell(layout, trial, role);
        numbers += isdigit((unsigned char)cell[strspn(cell, "+-.\xe2\x88\x92")]) != 0;
    }
    return numbers >= 2;
}

static bool find_header(const char *text, const column_names_t *names, layout_t *layout,
                        complaint_t *complaint) {
    record_t trial = {0};
    cursor_t line = {.at = text, .line = 1};
    for (; *line.at && line.line <= MAX_PREAMBLE_LINES; cursor_skip_line(&line)) {
        if (layout->header_line && looks_like_a_row(layout, &trial, line))
            break;
        if (cursor_line_length(&line) <= MAX_HEADER_BYTES)
            try_header(layout, &trial, line, names);
    }
    record_free(&trial);
    if (layout->columns.found)
        return true;
    if (!text[strspn(text, " \t\n")])
        return complain(complaint, "the file is empty");
    return complain(complaint,
                    "found no header in the first %d lines; start the table with time,id,x,y,z, or name its "
                    "columns with --columns time=NAME,id=NAME,x=NAME,y=NAME,z=NAME",
                    MAX_PREAMBLE_LINES);
}

static bool refuse_missing(const layout_t *layout, const char *name, const char *way_out,
                           complaint_t *complaint) {
    char present[300] = "";
    amb_spelling_t spelling = {.typed = name};
    for (size_t i = 0, used = 0; i < record_width(&layout->header) && used < sizeof present; i++) {
        const char *cell = record_cell(&layout->header, i);
        used += (size_t)snprintf(present + used, sizeof present - used, "%s%s", i ? ", " : "", cell);
        if (strlen(name) > 2)
            amb_spelling_consider(&spelling, cell);
    }
    if (spelling.closest)
        return complain(complaint, "the header has no column '%s'; did you mean '%s'? If so, %s", name,
                        spelling.closest, way_out);
    return complain(complaint, "the header has no column '%s', only %s; %s", name, present, way_out);
}

static bool require(const layout_t *layout, role_t role, const char *alternative, complaint_t *complaint) {
    char way_out[160];
    snprintf(way_out, sizeof way_out, "name it with --columns %s=NAME%s", role_name(role), alternative);
    return layout_has(layout, role) || refuse_missing(layout, role_name(role), way_out, complaint);
}

static bool is_chosen(const table_options_t *options, role_t role) {
    return *options->names.of[role] && strcmp(options->names.of[role], "none") != 0;
}

static const char *unit_of(const layout_t *layout, const record_t *units, role_t role,
                           char unit[COLUMN_NAME_BYTES]) {
    if (*column_unit(layout_cell(layout, &layout->header, role), unit))
        return unit;
    char name[COLUMN_NAME_BYTES];
    snprintf(name, sizeof name, "a/%s", layout_cell(layout, units, role));
    return column_unit(name, unit);
}

// A row of units under the header: "s,,cm,cm,cm".
static void take_units_row(layout_t *layout, record_t *units) {
    while (*layout->rows.at && line_holds_no_row(&layout->rows))
        cursor_skip_line(&layout->rows);
    cursor_t after = layout->rows;
    bool is_units = *after.at && record_read(units, &after, layout->header.separator, 1, &(complaint_t){0});
    for (role_t role = 0; role < ROLE_COUNT; role++)
        is_units = is_units && !strpbrk(layout_cell(layout, units, role), "0123456789");
    char unit[COLUMN_NAME_BYTES];
    unit_of(layout, units, layout_has(layout, ROLE_X) ? ROLE_X : ROLE_LAT, unit);
    if (is_units && (unit_metres(unit) > 0 || !strncmp(unit, "deg", 3) || !strcmp(unit, "°")))
        layout->rows = after;
    else
        units->starts.count = 0;
}

static bool settle_time(layout_t *layout, const record_t *units, const table_options_t *options,
                        const preamble_t *preamble, complaint_t *complaint) {
    int *of = layout->columns.of;
    bool frames_wanted =
        is_chosen(options, ROLE_FRAME) || (options->fps > 0 && !is_chosen(options, ROLE_TIME));
    bool frames = layout_has(layout, ROLE_FRAME) && (frames_wanted || !layout_has(layout, ROLE_TIME));
    role_t source = frames ? ROLE_FRAME : layout_has(layout, ROLE_TIME) ? ROLE_TIME : ROLE_DATE;
    of[ROLE_TIME] = of[source];
    layout->columns.rival[ROLE_TIME] = layout->columns.rival[source];
    of[ROLE_FRAME] = NO_COLUMN;
    if (source != ROLE_TIME)
        of[ROLE_DATE] = NO_COLUMN;
    if (!require(layout, ROLE_TIME, ", or frame=NAME with --fps", complaint))
        return false;

    const char *name = layout_cell(layout, &layout->header, ROLE_TIME);
    layout->fps = options->fps > 0 ? options->fps : frames ? preamble->fps : 0;
    if (frames && layout->fps == 0)
        return complain(complaint, "%s counts frames; say how many make a second with --fps", name);
    char unit[COLUMN_NAME_BYTES];
    unit_of(layout, units, ROLE_TIME, unit);
    layout->time_unit_s = options->time_unit_s > 0  ? options->time_unit_s
                          : !strncmp(name, "JD", 2) ? unit_seconds("days")
                                                    : unit_seconds(unit);
    layout->time_unit_is_unknown = layout->time_unit_s == 0 && *unit && !unit_names_a_clock(unit);
    return true;
}

static bool settle_length(layout_t *layout, const record_t *units, role_t role, double given, double fallback,
                          complaint_t *complaint) {
    char unit[COLUMN_NAME_BYTES];
    unit_of(layout, units, role, unit);
    double *metres = &layout->metres[role == ROLE_ALT ? 2 : role - ROLE_X];
    *metres = given > 0 ? given : *unit ? unit_metres(unit) : fallback > 0 ? fallback : 1;
    return *metres > 0 ||
           complain(complaint, "%s is in '%s', an unknown unit; give the metres in one with --scale",
                    layout_cell(layout, &layout->header, role), unit);
}

static bool settle_globe(layout_t *layout, const record_t *units, const table_options_t *options,
                         complaint_t *complaint) {
    int *of = layout->columns.of;
    of[ROLE_X] = of[ROLE_Y] = of[ROLE_Z] = NO_COLUMN;
    if (options->scale > 0 && options->scale != 1 && !layout_has(layout, ROLE_ALT))
        return complain(complaint, "--scale does not apply to latitude and longitude");
    for (role_t role = ROLE_LAT; role <= ROLE_LON; role++) {
        char unit[COLUMN_NAME_BYTES];
        if (!strncmp(unit_of(layout, units, role, unit), "rad", 3))
            return complain(complaint, "%s is in radians, and must be in degrees", role_name(role));
    }
    return require(layout, ROLE_LAT, "", complaint) && require(layout, ROLE_LON, "", complaint) &&
           settle_length(layout, units, ROLE_ALT, options->scale, 1, complaint);
}

static bool settle_position(layout_t *layout, const record_t *units, const table_options_t *options,
                            const preamble_t *preamble, complaint_t *complaint) {
    int *of = layout->columns.of;
    bool has_xyz = layout_has(layout, ROLE_X) && layout_has(layout, ROLE_Y) && layout_has(layout, ROLE_Z);
    bool has_angle = layout_has(layout, ROLE_LAT) || layout_has(layout, ROLE_LON);
    if (is_chosen(options, ROLE_LAT) || is_chosen(options, ROLE_LON) ||
        (has_angle && !has_xyz && !is_chosen(options, ROLE_X)))
        return settle_globe(layout, units, options, complaint);
    of[ROLE_LAT] = of[ROLE_LON] = of[ROLE_ALT] = NO_COLUMN;
    layout->z_up = options->up ? options->up == UP_Z : preamble->z_up;
    // The height may be missing only when it is known which axis that is.
    if (!require(layout, ROLE_X, ", or lat=NAME,lon=NAME", complaint) ||
        (options->up != UP_Y &&
         !require(layout, ROLE_Y, ", or pass --up y if x and z lie on the ground", complaint)) ||
        (!layout->z_up &&
         !require(layout, ROLE_Z, ", or pass --up z if x and y lie on the ground", complaint)))
        return false;
    for (role_t role = ROLE_X; role <= ROLE_Z; role++)
        if (!settle_length(layout, units, role, options->scale, preamble->metres, complaint))
            return false;
    return true;
}

static bool check_choices(const layout_t *layout, const table_options_t *options, complaint_t *complaint) {
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (is_chosen(options, role) && !layout_has(layout, role))
            return refuse_missing(layout, options->names.of[role],
                                  "correct --columns, which can use a column once", complaint);
    return true;
}

static bool check_rivals(const layout_t *layout, complaint_t *complaint) {
    for (role_t role = 0; role < ROLE_COUNT; role++)
        if (layout_has(layout, role) && layout->columns.rival[role] != NO_COLUMN)
            return complain(complaint,
                            "columns %d and %d could both be %s; rename one, or choose with --columns",
                            layout->columns.rival[role] + 1, layout->columns.of[role] + 1, role_name(role));
    return true;
}

bool layout_find(const char *text, const table_options_t *options, layout_t *layout, complaint_t *complaint) {
    if (!find_header(text, &options->names, layout, complaint))
        return false;
    complaint->line = layout->header_line;
    record_t units = {0};
    take_units_row(layout, &units);
    preamble_t preamble = preamble_read(text, (size_t)(layout->rows.at - text));
    bool ok = check_choices(layout, options, complaint) &&
              settle_time(layout, &units, options, &preamble, complaint) &&
              settle_position(layout, &units, options, &preamble, complaint) &&
              (preamble.one_mover || *options->names.of[ROLE_ID] ||
               require(layout, ROLE_ID, ", or id=none if all rows are of one mover", complaint)) &&
              check_rivals(layout, complaint);
    record_free(&units);
    return ok;
}

void layout_free(layout_t *layout) {
    record_free(&layout->header);
}
