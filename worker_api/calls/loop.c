// The calls that a game makes every tick, whatever it simulates.
#include "worker_api/calls/receive.h"
#include "worker_api/calls/testing.h"
#include "worker_api/calls/worker.h"

#include "worker_api/links/roster.h"
#include "worker_api/players/seat_policy.h"

#include <inttypes.h>

#define SWEEP_PERIOD_NS (250 * AMB_MS)

// Timers are not tracked one by one. A wait wakes up this often, and checks them all.
enum { DIALLING_SLICE_MS = 5, LINKED_SLICE_MS = 50 };

static int64_t elapsed_ns(const ambit_worker_t *worker) {
    const amb_worker_io_t *io = &worker->io;
    return io->monotonic_ns(io->context) - worker->opened_monotonic_ns;
}

int64_t ambit_worker_time_ns(const ambit_worker_t *worker) {
    return worker->opened_unix_ns + elapsed_ns(worker);
}

static int64_t read_clock(ambit_worker_t *worker) {
    int64_t now_ns = elapsed_ns(worker) + 1;
    if (now_ns > worker->now_ns)
        worker->now_ns = now_ns;
    amb_gateways_set_time(&worker->gateways, worker->now_ns);
    return worker->now_ns;
}

static void sweep(ambit_worker_t *worker, int64_t now_ns) {
    worker->sweep_at_ns = now_ns + SWEEP_PERIOD_NS;
    for (size_t i = 0; i < worker->worlds.list.count; i++) {
        amb_world_t *world = worker->worlds.list.items[i];
        amb_seats_expire(&world->seats, worker->seat_grace_ns, now_ns);
        amb_watermarks_sweep(&world->watermarks, &world->seats);
        amb_history_expire(&world->subscribers.history, now_ns);
    }
    amb_sessions_expire(&worker->sessions, now_ns);
    amb_handover_expire(&worker->handover, now_ns);
    amb_worlds_sweep(&worker->worlds);
}

static void write_links(ambit_worker_t *worker) {
    amb_gateways_write(&worker->gateways);
    amb_worker_drop_failed_links(worker);
}

// The list is always sent whole, so it is sent once for any number of calls to ambit_worker_declare.
static void send_declarations(ambit_worker_t *worker) {
    for (size_t i = 0; worker->declarations_dirty && i < worker->gateways.links.count; i++)
        if (amb_link_is_open(worker->gateways.links.items[i]))
            amb_worlds_send_declarations(&worker->worlds, worker->gateways.links.items[i]);
    worker->declarations_dirty = false;
}

// Returns whether a gateway sent anything.
static bool poll_once(ambit_worker_t *worker) {
    int64_t now_ns = read_clock(worker);
    bool heard = false;
    send_declarations(worker);
    amb_gateways_dial(&worker->gateways);
    amb_epoch_clock_poll(&worker->publisher.epochs, &worker->gateways, now_ns);
    for (size_t i = 0; i < worker->gateways.links.count; i++) {
        amb_link_t *link = worker->gateways.links.items[i];
        heard |= amb_worker_receive(worker, link);
        if (link->state != AMB_LINK_IDLE)
            amb_link_keep_alive(link);
    }
    amb_worker_drop_failed_links(worker);
    amb_roster_pass_on(&worker->gateways);

    amb_handover_poll(&worker->handover, now_ns);
    if (now_ns >= worker->sweep_at_ns)
        sweep(worker, now_ns);
    amb_publish_between_ticks(&worker->publisher, &worker->gateways, &worker->worlds, now_ns);
    write_links(worker);
    return heard;
}

void ambit_worker_poll(ambit_worker_t *worker) {
    poll_once(worker);
}

static void sleep_on_links(ambit_worker_t *worker, int64_t longest_ns) {
    const amb_gateways_t *gateways = &worker->gateways;
    bool all_linked = gateways->links.count > 0;
    worker->watches.count = 0;
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *link = gateways->links.items[i];
        amb_io_watch_t watch = {link->connection, !worker->backed_up, amb_link_unsent(link) > 0};
        bool watched = link->connection >= 0 && amb_array_push(&worker->watches, watch);
        all_linked &= watched && link->linked;
    }
    int64_t slice_ms = all_linked ? LINKED_SLICE_MS : DIALLING_SLICE_MS,
            longest_ms = (longest_ns + AMB_MS - 1) / AMB_MS;
    worker->io.wait(worker->io.context, worker->watches.items, worker->watches.count,
                    (uint32_t)(longest_ms < slice_ms ? longest_ms : slice_ms));
}

// False, without sleeping, once the deadline has come.
static bool sleep_until(ambit_worker_t *worker, int64_t deadline_ns) {
    int64_t left_ns = deadline_ns - read_clock(worker);
    if (left_ns <= 0 || !worker->io.wait)
        return false;
    sleep_on_links(worker, left_ns);
    return true;
}

void ambit_worker_wait(ambit_worker_t *worker, uint32_t timeout_ms) {
    int64_t deadline_ns = read_clock(worker) + timeout_ms * AMB_MS;
    while (!poll_once(worker) && !amb_inbox_bytes(&worker->report.inbox) && sleep_until(worker, deadline_ns))
        continue;
}

int ambit_worker_flush(ambit_worker_t *worker, uint32_t timeout_ms) {
    int64_t deadline_ns = read_clock(worker) + timeout_ms * AMB_MS;
    do {
        poll_once(worker);
        if (amb_gateways_are_flushed(&worker->gateways) &&
            !amb_pending_count_offered(&worker->handover.pending))
            return 0;
    } while (sleep_until(worker, deadline_ns));
    return amb_report_error(
        &worker->report, AMBIT_ETIMEOUT,
        "after %" PRIu32 " ms a gateway has not read everything, or a handover has no answer", timeout_ms);
}

void amb_worker_validate(const ambit_worker_t *worker) {
    amb_inbox_validate(&worker->report.inbox);
    amb_gateways_validate(&worker->gateways);
    amb_token_requests_validate(&worker->token_requests);
    amb_worlds_validate(&worker->worlds);
    amb_handover_validate(&worker->handover);
    amb_retirement_validate(&worker->retirement, &worker->worlds);
}

int ambit_worker_commit(ambit_worker_t *worker, int64_t time_ns) {
    read_clock(worker);
    if (!time_ns)
        time_ns = ambit_worker_time_ns(worker);
    send_declarations(worker);
    amb_publish_tick(&worker->publisher, &worker->gateways, &worker->worlds, &worker->handover, time_ns,
                     worker->now_ns);
    worker->declarations_dirty |=
        amb_retirement_advance(&worker->retirement, &worker->handover, worker->seat_grace_ns, worker->now_ns);
    send_declarations(worker);
    amb_handover_poll(&worker->handover, worker->now_ns);
    write_links(worker);
    worker->report.totals.commits_total++;
    amb_report_end_tick(&worker->report, worker->max_queued_bytes);
#ifdef AMBIT_VALIDATE
    amb_worker_validate(worker);
#endif
    return 0;
}

static void accept_joined(ambit_worker_t *worker, const ambit_worker_event_t *joined) {
    amb_world_t *world = amb_worlds_find(&worker->worlds, joined->world);
    if (world)
        amb_seats_accept_joined(&world->seats, joined);
}

static void count_as_applied(ambit_worker_t *worker, const ambit_worker_event_t *input) {
    amb_world_t *world = amb_worlds_of_entity(&worker->worlds, input->entity);
    amb_slot_t slot = world ? amb_store_find(&world->store, input->entity) : 0;
    if (slot && amb_store_entity(&world->store, slot)->owner == input->player)
        amb_store_mark_applied(&world->store, slot, input->input);
}

// The entities lie in the inbox, which is this library's own memory.
static void note_held(const ambit_worker_t *worker, const ambit_worker_event_t *answer) {
    ambit_rewound_t *entities = (ambit_rewound_t *)answer->rewound;
    const amb_world_t *world = amb_worlds_find(&worker->worlds, answer->world);
    for (size_t i = 0; i < answer->rewound_count; i++)
        entities[i].held = world && !entities[i].destroyed && amb_store_find(&world->store, entities[i].id);
}

bool ambit_worker_next_event(ambit_worker_t *worker, ambit_worker_event_t *event) {
    if (!amb_inbox_take(&worker->report.inbox, event))
        return false;
    if (event->type == AMBIT_WORKER_PLAYER_JOINED && !worker->game_decides_joins)
        accept_joined(worker, event);
    if (event->type == AMBIT_WORKER_INPUT && !worker->game_marks_inputs)
        count_as_applied(worker, event);
    if (event->type == AMBIT_WORKER_REWOUND)
        note_held(worker, event);
    event->reserved[0] = 0;
    return true;
}
