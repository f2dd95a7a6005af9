#include "client_api/view/counts.h"

#include <assert.h>

static void tell_of_change(amb_events_t *events) {
    amb_events_push(events, &(ambit_client_event_t){.type = AMBIT_CLIENT_COUNTS});
}

// Puts the old rows into `merged`, with the message's in their places.
static int merge(const amb_count_row_t *old, size_t old_count, amb_reader_t *body, amb_count_rows_t *merged) {
    size_t most = amb_reader_left(body) / 3, at = 0; // a row has 3 bytes or more
    if (!amb_array_reserve(merged, old_count + (most < AMB_MAX_COUNTS ? most : AMB_MAX_COUNTS) + 1))
        return AMBIT_ENOMEM;
    merged->count = 0;
    amb_count_row_t row = {0};
    for (bool is_first = true; amb_reader_left(body); is_first = false) {
        row = amb_read_count_row(body, is_first ? NULL : &row);
        if (body->failed || merged->count > AMB_MAX_COUNTS)
            return AMBIT_EPROTOCOL;
        for (; at < old_count && amb_count_row_order(&old[at], &row) <= 0; at++)
            if (amb_count_row_order(&old[at], &row))
                amb_array_append(merged, old[at]);
        if (row.count)
            amb_array_append(merged, row);
    }
    for (; at < old_count; at++)
        amb_array_append(merged, old[at]);
    return merged->count > AMB_MAX_COUNTS ? AMBIT_EPROTOCOL : 0;
}

static void close_focus(amb_focus_counts_t *focus, amb_events_t *events) {
    if (focus->rows.count)
        tell_of_change(events);
    amb_array_free(&focus->rows);
    *focus = (amb_focus_counts_t){0};
}

int amb_counts_take(amb_counts_t *counts, amb_reader_t *body, amb_events_t *events) {
    amb_counts_head_t head = amb_read_counts_head(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    if (!counts->foci)
        counts->foci = calloc(AMB_COUNT_FOCI, sizeof *counts->foci);
    if (!counts->foci)
        return AMBIT_ENOMEM;
    amb_focus_counts_t *focus = &counts->foci[head.focus];
    if (head.form == AMB_COUNTS_ENDED) {
        close_focus(focus, events);
        return 0;
    }
    bool is_whole = head.form == AMB_COUNTS_WHOLE;
    if (!is_whole && (!focus->is_open || focus->is_stale))
        return AMBIT_EPROTOCOL;
    amb_count_rows_t old = focus->rows;
    int error = merge(old.items, is_whole ? 0 : old.count, body, &counts->spare);
    if (error)
        return error;
    if (is_whole)
        *focus = (amb_focus_counts_t){.is_open = true, .level = head.level, .grid = head.grid};
    focus->rows = counts->spare;
    counts->spare = old;
    if (old.count || focus->rows.count)
        tell_of_change(events);
    return 0;
}

void amb_counts_mark_stale(amb_counts_t *counts) {
    for (size_t i = 0; counts->foci && i < AMB_COUNT_FOCI; i++)
        counts->foci[i].is_stale = counts->foci[i].is_open;
}

void amb_counts_drop_stale(amb_counts_t *counts, amb_events_t *events) {
    for (size_t i = 0; counts->foci && i < AMB_COUNT_FOCI; i++)
        if (counts->foci[i].is_stale)
            close_focus(&counts->foci[i], events);
}

int amb_counts_list(const amb_counts_t *counts, ambit_count_t *list, size_t capacity) {
    size_t total = 0;
    for (size_t i = 0; counts->foci && i < AMB_COUNT_FOCI; i++)
        total += counts->foci[i].rows.count;
    if (!list || !total)
        return (int)total;
    if (total > capacity)
        return AMBIT_ECAPACITY;
    for (size_t i = 0; i < AMB_COUNT_FOCI; i++) {
        const amb_focus_counts_t *focus = &counts->foci[i];
        for (size_t at = 0; at < focus->rows.count; at++) {
            amb_count_row_t row = focus->rows.items[at];
            ambit_cell_t cell = amb_cell_of_place(focus->grid.planar, row.place);
            *list++ = (ambit_count_t){amb_cells_bounds(&focus->grid, focus->level, cell, 1), row.count,
                                      row.kind, (uint8_t)(i % AMB_MAX_FOCI), i >= AMB_MAX_FOCI};
        }
    }
    return (int)total;
}

void amb_counts_free(amb_counts_t *counts) {
    for (size_t i = 0; counts->foci && i < AMB_COUNT_FOCI; i++)
        amb_array_free(&counts->foci[i].rows);
    free(counts->foci);
    amb_array_free(&counts->spare);
}

void amb_counts_validate(const amb_counts_t *counts) {
    for (size_t i = 0; counts->foci && i < AMB_COUNT_FOCI; i++) {
        const amb_count_rows_t *rows = &counts->foci[i].rows;
        assert(rows->count <= (counts->foci[i].is_open ? AMB_MAX_COUNTS : 0));
        for (size_t at = 0; at < rows->count; at++)
            assert(rows->items[at].count &&
                   (!at || amb_count_row_order(&rows->items[at - 1], &rows->items[at]) < 0));
    }
}
