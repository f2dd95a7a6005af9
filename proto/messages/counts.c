#include "proto/messages/counts.h"

void amb_write_counts_head(amb_writer_t *writer, const amb_counts_head_t *head) {
    amb_write_u8(writer, head->focus);
    amb_write_u8(writer, (uint8_t)head->form);
    if (head->form != AMB_COUNTS_WHOLE)
        return;
    const ambit_grid_t *grid = &head->grid;
    const double numbers[] = {grid->edge.x,   grid->edge.y,   grid->edge.z,
                              grid->offset.x, grid->offset.y, grid->offset.z};
    amb_write_u8(writer, head->level);
    amb_write_u8(writer, grid->planar);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        amb_write_f64(writer, numbers[i]);
}

amb_counts_head_t amb_read_counts_head(amb_reader_t *reader) {
    amb_counts_head_t head = {.focus = amb_read_u8(reader)};
    uint8_t form = amb_read_u8(reader);
    head.form = (amb_counts_form_t)form;
    reader->failed |= head.focus >= AMB_COUNT_FOCI || form > AMB_COUNTS_ENDED;
    if (form != AMB_COUNTS_WHOLE)
        return head;
    ambit_grid_t *grid = &head.grid;
    double *numbers[] = {&grid->edge.x,   &grid->edge.y,   &grid->edge.z,
                         &grid->offset.x, &grid->offset.y, &grid->offset.z};
    head.level = amb_read_u8(reader);
    grid->planar = amb_read_u8(reader) != 0;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i] = amb_read_f64(reader);
    reader->failed |= head.level > AMB_MAX_COUNT_LEVEL || !ambit_grid_is_valid(grid);
    return head;
}

void amb_write_count_row(amb_writer_t *writer, amb_count_row_t row, const amb_count_row_t *previous) {
    amb_write_varint(writer, row.place - (previous ? previous->place : 0));
    amb_write_varint(writer, row.kind);
    amb_write_varint(writer, row.count);
}

amb_count_row_t amb_read_count_row(amb_reader_t *reader, const amb_count_row_t *previous) {
    uint64_t from = previous ? previous->place : 0, step = amb_read_varint(reader);
    uint64_t kind = amb_read_varint(reader);
    uint64_t count = amb_read_varint(reader);
    amb_count_row_t row = {from + step, (uint32_t)count, (uint16_t)kind};
    reader->failed |= step > INT64_MAX - from || kind > AMBIT_MAX_KIND || count > UINT32_MAX ||
                      (previous && amb_count_row_order(previous, &row) >= 0);
    return row;
}
