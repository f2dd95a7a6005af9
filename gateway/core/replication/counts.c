// COUNTS messages. The client is sent the rows that differ from those that it was last sent.
#include "gateway/core/replication/steps.h"

#include <stdio.h>

// A client's counts take at most one byte in this many of its budget, and so many rows of tiles a second.
enum { BUDGET_SHARE = 4, WORK_PER_S = 262144 };

static void write_row(snapshot_t *snapshot, amb_writer_t *body, amb_count_row_t row,
                      amb_count_row_t *previous, size_t head_bits) {
    amb_write_count_row(body, row, body->bit > head_bits ? previous : NULL);
    *previous = row;
    snapshot->counters.counts_sent++;
}

static void write_changes(snapshot_t *snapshot, amb_writer_t *body, const amb_count_rows_t *told,
                          const amb_count_rows_t *rows) {
    amb_count_row_t previous = {0};
    for (size_t old = 0, next = 0, head_bits = body->bit; old < told->count || next < rows->count;) {
        int order = old == told->count    ? 1
                    : next == rows->count ? -1
                                          : amb_count_row_order(&told->items[old], &rows->items[next]);
        if (order < 0)
            write_row(snapshot, body, (amb_count_row_t){told->items[old].place, 0, told->items[old].kind},
                      &previous, head_bits);
        else if (order > 0 || told->items[old].count != rows->items[next].count)
            write_row(snapshot, body, rows->items[next], &previous, head_bits);
        old += order <= 0;
        next += order >= 0;
    }
}

// Tells the client of the rows in snapshot->count_rows. False without memory.
static bool tell_rows(snapshot_t *snapshot, unsigned focus, unsigned level, told_counts_t *told) {
    const amb_count_rows_t *rows = &snapshot->count_rows;
    bool is_whole = !told->is_open || told->level != level;
    if (is_whole)
        told->rows.count = 0;
    size_t room = AMB_MAX_COUNTS_HEAD_BYTES + (told->rows.count + rows->count) * AMB_MAX_COUNT_ROW_BYTES;
    if (!amb_array_reserve(&snapshot->count_bytes, room) || !amb_array_reserve(&told->rows, rows->count))
        return false;
    amb_writer_t body = amb_writer(snapshot->count_bytes.items, room);
    amb_write_counts_head(&body, &(amb_counts_head_t){(uint8_t)focus,
                                                      is_whole ? AMB_COUNTS_WHOLE : AMB_COUNTS_CHANGES,
                                                      (uint8_t)level, snapshot->instance->settings->grid});
    size_t head_bits = body.bit;
    write_changes(snapshot, &body, &told->rows, rows);
    if (is_whole || body.bit > head_bits)
        channel_write(snapshot->channel, AMB_MESSAGE_COUNTS, &body, NULL, 0);
    for (told->rows.count = 0; told->rows.count < rows->count; told->rows.count++)
        told->rows.items[told->rows.count] = rows->items[told->rows.count];
    told->is_open = true;
    told->level = level;
    return true;
}

static void tell_ended(snapshot_t *snapshot, unsigned focus, told_counts_t *told) {
    amb_writer_t body = CHANNEL_BODY(AMB_MAX_COUNTS_HEAD_BYTES);
    amb_write_counts_head(&body, &(amb_counts_head_t){(uint8_t)focus, .form = AMB_COUNTS_ENDED});
    channel_write(snapshot->channel, AMB_MESSAGE_COUNTS, &body, NULL, 0);
    amb_array_free(&told->rows);
    *told = (told_counts_t){0};
}

static void tell_of_excess(snapshot_t *snapshot) {
    char text[AMB_TEXT_BYTES];
    (void)snprintf(text, sizeof text,
                   "even the coarsest cells have more than %d counts, so a focus gets none; use fewer kinds",
                   AMB_MAX_COUNTS);
    snapshot->counters.refusals[REFUSED_client_focus]++;
    channel_notify(snapshot->channel, AMBIT_ELIMIT, text);
}

// False without memory.
static bool tell_focus(snapshot_t *snapshot, counting_t *counting, unsigned focus, size_t *work) {
    told_counts_t *told = &snapshot->replica->counts[focus];
    const count_window_t *window = &counting->windows[focus];
    if (!window->is_open) {
        if (told->is_open)
            tell_ended(snapshot, focus, told);
        return true;
    }
    int error = counting_gather(counting, focus, snapshot->policy, snapshot->instance, &snapshot->count_rows,
                                work, snapshot->now_ns);
    if (error == AMBIT_ELIMIT) // the next round has coarser cells
        return true;
    if (error == AMBIT_ECAPACITY && !told->has_excess)
        tell_of_excess(snapshot);
    told->has_excess = error == AMBIT_ECAPACITY;
    return error != AMBIT_ENOMEM && tell_rows(snapshot, focus, window->level, told);
}

void counts_queue(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    channel_t *channel = snapshot->channel;
    counting_t *counting = snapshot->viewer->counting;
    if ((snapshot->congested && !counting->is_revoked) ||
        !counting_is_due(counting, snapshot->instance, replica_count_waiting(replica) > 0, snapshot->now_ns))
        return;
    if (!replica->counts)
        replica->counts = calloc(AMB_COUNT_FOCI, sizeof *replica->counts);
    uint64_t written = channel->out.written;
    size_t work = 0;
    for (unsigned focus = 0; focus < AMB_COUNT_FOCI && !channel->failure; focus++)
        if (!replica->counts || !tell_focus(snapshot, counting, focus, &work))
            channel->failure = AMBIT_ENOMEM;
    double pause_s = fmax((double)(channel->out.written - written) * BUDGET_SHARE / channel->budget.rate,
                          (double)work / WORK_PER_S);
    counting_end_round(counting, amb_to_ns(pause_s), snapshot->now_ns);
}
