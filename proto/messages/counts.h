// COUNTS: how many entities of each kind there are in each cell of one focus. It is a head, then rows to the
// end, in rising order.
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "proto/count_tiles.h"
#include "proto/limits.h"

enum {
    AMB_COUNT_FOCI = 2 * AMB_MAX_FOCI, // the client's own from 0, and the worker's from AMB_MAX_FOCI
    AMB_MAX_COUNTS_HEAD_BYTES = 52,
    AMB_MAX_COUNT_ROW_BYTES = 17,
};

typedef enum amb_counts_form {
    AMB_COUNTS_CHANGES = 0, // a row with a count of 0 removes one
    AMB_COUNTS_WHOLE = 1,
    AMB_COUNTS_ENDED = 2, // the focus has no counts any more. No rows follow
} amb_counts_form_t;

typedef struct amb_counts_head {
    uint8_t focus;
    amb_counts_form_t form;
    uint8_t level; // these two come only with AMB_COUNTS_WHOLE
    ambit_grid_t grid;
} amb_counts_head_t;

void amb_write_counts_head(amb_writer_t *writer, const amb_counts_head_t *head);
amb_counts_head_t amb_read_counts_head(amb_reader_t *reader);

typedef struct amb_count_row {
    uint64_t place; // see amb_count_place
    uint32_t count;
    uint16_t kind;
} amb_count_row_t;

typedef AMB_ARRAY(amb_count_row_t) amb_count_rows_t;

// By place, and then by kind.
static inline int amb_count_row_order(const amb_count_row_t *a, const amb_count_row_t *b) {
    return a->place != b->place ? (a->place < b->place ? -1 : 1) : a->kind - b->kind;
}

// `previous` is the row before in the same message, or NULL. Reading fails on a row that is out of order.
void amb_write_count_row(amb_writer_t *writer, amb_count_row_t row, const amb_count_row_t *previous);
amb_count_row_t amb_read_count_row(amb_reader_t *reader, const amb_count_row_t *previous);
