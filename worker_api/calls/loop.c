// The calls that a game makes every tick, whatever it simulates.
#include "worker_api/parts.h"

#include <inttypes.h>

#define SWEEP_PERIOD_NS (250 * AMB_MS)
#define LONG_SWEEP_PERIOD_NS (10 * AMB_SECOND)

// Timers are not tracked one by one: a wait looks at them all this often.
enum { DIALLING_SLICE_MS = 5, LINKED_SLICE_MS = 50 };

static int64_t elapsed_ns(const ambit_worker_t *worker) {
    const amb_worker_io_t *io = &worker->fleet.dialler.io;
    return io->monotonic_ns(io->context) - worker->opened_monotonic_ns;
}

int64_t ambit_worker_time_ns(const ambit_worker_t *worker) {
    return worker->opened_unix_ns + elapsed_ns(worker);
}

static int64_t read_clock(ambit_worker_t *worker) {
    int64_t now_ns = elapsed_ns(worker) + 1;
    if (now_ns > worker->fleet.dialler.now_ns)
        worker->fleet.dialler.now_ns = now_ns;
    return worker->fleet.dialler.now_ns;
}

static void sweep(ambit_worker_t *worker, int64_t now_ns) {
    // Offers are remembered for minutes, so there may be many.
    if (now_ns / LONG_SWEEP_PERIOD_NS != (worker->sweep_at_ns - SWEEP_PERIOD_NS) / LONG_SWEEP_PERIOD_NS) {
        amb_recent_expire(&worker->handover.adopted, now_ns);
        amb_recent_expire(&worker->handover.refused, now_ns);
    }
    worker->sweep_at_ns = now_ns + SWEEP_PERIOD_NS;
    for (size_t i = 0; i < worker->worlds.list.count; i++) {
        amb_seats_expire(&worker->seating, worker->worlds.list.items[i]);
        amb_input_order_expire(worker->worlds.list.items[i], now_ns);
    }
    amb_recent_expire(&worker->seating.kicked, now_ns);
    amb_recent_expire(&worker->handover.returned, now_ns);
    amb_worlds_sweep(&worker->worlds);
}

static void write_links(ambit_worker_t *worker) {
    for (size_t i = 0; i < worker->fleet.links.count; i++)
        if (worker->fleet.links.items[i]->state != AMB_UPLINK_IDLE && !worker->fleet.links.items[i]->failed)
            amb_uplink_write(worker->fleet.links.items[i]);
    amb_worker_drop_failed_links(worker);
}

// The list is always sent whole, so a thousand calls in a row must not each send it.
static void send_declarations(ambit_worker_t *worker) {
    for (size_t i = 0; worker->has_declared && i < worker->fleet.links.count; i++)
        if (amb_uplink_is_open(worker->fleet.links.items[i]))
            amb_worlds_send_declarations(&worker->worlds, worker->fleet.links.items[i]);
    worker->has_declared = false;
}

// Returns whether a gateway sent anything.
static bool poll_once(ambit_worker_t *worker) {
    int64_t now_ns = read_clock(worker);
    bool heard = false;
    send_declarations(worker);
    amb_fleet_dial(&worker->fleet);
    for (size_t i = 0; i < worker->fleet.links.count; i++) {
        amb_uplink_t *link = worker->fleet.links.items[i];
        heard |= amb_worker_receive(worker, link);
        if (link->state != AMB_UPLINK_IDLE)
            amb_uplink_keep_alive(link);
    }
    amb_worker_drop_failed_links(worker);
    for (size_t i = 0; i < worker->worlds.list.count; i++)
        amb_handover_release_inputs(&worker->handover, worker->worlds.list.items[i]);
    amb_handover_tend(&worker->handover);
    if (now_ns >= worker->sweep_at_ns)
        sweep(worker, now_ns);
    amb_worker_answer(worker);
    write_links(worker);
    return heard;
}

void ambit_worker_poll(ambit_worker_t *worker) {
    poll_once(worker);
}

static void sleep_on_links(ambit_worker_t *worker, int64_t longest_ns) {
    const amb_fleet_t *fleet = &worker->fleet;
    bool all_linked = fleet->links.count > 0;
    worker->watches.count = 0;
    for (size_t i = 0; i < fleet->links.count; i++) {
        const amb_uplink_t *link = fleet->links.items[i];
        amb_io_watch_t watch = {link->connection, !worker->backed_up, amb_uplink_unsent(link) > 0};
        bool watched = link->connection >= 0 && amb_array_push(&worker->watches, watch);
        all_linked &= watched && link->linked;
    }
    int64_t slice_ms = all_linked ? LINKED_SLICE_MS : DIALLING_SLICE_MS,
            longest_ms = (longest_ns + AMB_MS - 1) / AMB_MS;
    fleet->dialler.io.wait(fleet->dialler.io.context, worker->watches.items, worker->watches.count,
                           (uint32_t)(longest_ms < slice_ms ? longest_ms : slice_ms));
}

// False, without sleeping, once the deadline has come.
static bool sleep_until(ambit_worker_t *worker, int64_t deadline_ns) {
    int64_t left_ns = deadline_ns - read_clock(worker);
    if (left_ns <= 0 || !worker->fleet.dialler.io.wait)
        return false;
    sleep_on_links(worker, left_ns);
    return true;
}

void ambit_worker_wait(ambit_worker_t *worker, uint32_t timeout_ms) {
    int64_t deadline_ns = read_clock(worker) + timeout_ms * AMB_MS;
    while (!poll_once(worker) && !amb_inbox_bytes(&worker->report.inbox) && sleep_until(worker, deadline_ns))
        continue;
}

static bool is_flushed(const ambit_worker_t *worker) {
    for (size_t i = 0; i < worker->fleet.links.count; i++) {
        const amb_uplink_t *link = worker->fleet.links.items[i];
        if (amb_uplink_is_open(link) && (amb_uplink_unsent(link) || link->behind))
            return false;
    }
    return !amb_handover_pending(&worker->handover);
}

int ambit_worker_flush(ambit_worker_t *worker, uint32_t timeout_ms) {
    int64_t deadline_ns = read_clock(worker) + timeout_ms * AMB_MS;
    do {
        poll_once(worker);
        if (is_flushed(worker))
            return 0;
    } while (sleep_until(worker, deadline_ns));
    return amb_report_error(
        &worker->report, AMBIT_ETIMEOUT,
        "after %" PRIu32 " ms a gateway has not read everything, or a handover has no answer", timeout_ms);
}

int ambit_worker_commit(ambit_worker_t *worker, int64_t time_ns) {
    int error = 0;
    read_clock(worker);
    if (!time_ns)
        time_ns = ambit_worker_time_ns(worker);
    if (time_ns < worker->commit_time_ns) {
        error = amb_report_error(&worker->report, AMBIT_EINVAL,
                                 "the commit's time is %" PRId64 " ns, before the last one's %" PRId64
                                 "; use a clock that never steps back",
                                 time_ns, worker->commit_time_ns);
        time_ns = worker->commit_time_ns;
    }
    send_declarations(worker);
    amb_worker_publish_tick(worker, time_ns);
    amb_handover_tend(&worker->handover);
    write_links(worker);
    worker->report.totals.commits_total++;
    if (amb_inbox_bytes(&worker->report.inbox) <= worker->fleet.dialler.max_queued_bytes)
        worker->report.rejections_told = 0;
    return error;
}

static void admit(ambit_worker_t *worker, const char *name, uint64_t player, uint64_t seat_number) {
    amb_world_t *world = amb_worlds_find(&worker->worlds, name);
    amb_seat_t *seat = world ? amb_seat_find(world, player) : NULL;
    if (!seat || seat->number != seat_number)
        return;
    seat->admitted = true;
    amb_seat_touch(world, seat);
}

static void count_as_applied(ambit_worker_t *worker, const ambit_worker_event_t *input) {
    amb_world_t *world = amb_worlds_home(&worker->worlds, input->entity);
    amb_slot_t slot = world ? amb_store_find(&world->store, input->entity) : 0;
    if (slot && amb_store_entity(&world->store, slot)->owner == input->player)
        amb_store_mark_applied(&world->store, slot, input->input);
}

bool ambit_worker_next_event(ambit_worker_t *worker, ambit_worker_event_t *event) {
    if (!amb_inbox_take(&worker->report.inbox, event))
        return false;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED && !worker->game_decides_joins)
        admit(worker, event->world, event->player, event->reserved[0]);
    if (event->type == AMBIT_WORKER_INPUT && !worker->game_marks_inputs)
        count_as_applied(worker, event);
    event->reserved[0] = 0;
    return true;
}
