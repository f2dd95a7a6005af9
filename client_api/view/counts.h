// The counts by cell that the client holds for its foci. Those from an earlier connection stay, as stale
// ones, until the new gateway replaces them or says that the view is complete.
//
// Invariant: each focus's rows are in order, none is 0, and there are at most AMB_MAX_COUNTS.
#pragma once

#include "client_api/view/events.h"
#include "proto/messages/counts.h"

typedef struct amb_focus_counts {
    bool is_open, is_stale;
    uint8_t level;
    ambit_grid_t grid;
    amb_count_rows_t rows;
} amb_focus_counts_t;

typedef struct amb_counts {
    amb_focus_counts_t *foci; // AMB_COUNT_FOCI of them, or NULL before the first COUNTS
    amb_count_rows_t spare;
} amb_counts_t;

// Takes the body of a COUNTS. AMBIT_EPROTOCOL or AMBIT_ENOMEM, with nothing changed.
int amb_counts_take(amb_counts_t *counts, amb_reader_t *body, amb_events_t *events);
void amb_counts_mark_stale(amb_counts_t *counts);
void amb_counts_drop_stale(amb_counts_t *counts, amb_events_t *events);
// As ambit_client_counts.
int amb_counts_list(const amb_counts_t *counts, ambit_count_t *list, size_t capacity);

void amb_counts_free(amb_counts_t *counts);
void amb_counts_validate(const amb_counts_t *counts);
