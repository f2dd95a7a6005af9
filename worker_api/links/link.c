// Dialling, failing and hanging up a link, and its output.
#include "worker_api/links/link.h"

#include "base/durations.h"

#include <assert.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>

#define FIRST_BACKOFF_NS (50 * AMB_MS)
#define LONGEST_BACKOFF_NS (800 * AMB_MS)
#define REFUSED_BACKOFF_NS (5 * AMB_SECOND)

enum { SLOW_AT_BYTES = 64 * 1024 };

amb_link_t *amb_link_new(amb_link_shared_t *shared, const amb_address_t *address) {
    amb_link_t *link = malloc(sizeof *link);
    if (!link)
        return NULL;
    *link = (amb_link_t){.shared = shared, .address = *address, .connection = -1};
    amb_address_format(address, link->address_text);
    return link;
}

static void disconnect(amb_link_t *link) {
    const amb_worker_io_t *io = &link->shared->io;
    if (link->connection >= 0)
        io->close(io->context, link->connection);
    link->connection = -1;
    link->state = AMB_LINK_IDLE;
    sodium_memzero(&link->opening, sizeof link->opening);
    sodium_memzero(&link->offered_secrets, sizeof link->offered_secrets);
    amb_input_free(&link->input);
    amb_output_free(&link->output);
    amb_map_free(&link->agreed);
    if (link->peers.known) {
        amb_peers_free(&link->former_peers);
        link->former_peers = link->peers;
        link->lost_at_ns = link->shared->now_ns;
    }
    link->peers = (amb_peers_t){0};
    link->shared->roster_serial += link->roster.entry_serial != 0;
    amb_array_free(&link->roster.entry);
    link->roster = (amb_link_roster_t){0};
    link->parsed = link->commit_bytes = 0;
    link->write_failed = link->behind = link->linked = link->failed = false;
}

void amb_link_free(amb_link_t *link) {
    disconnect(link);
    amb_peers_free(&link->former_peers);
    free(link);
}

void amb_link_dial(amb_link_t *link) {
    const amb_worker_io_t *io = &link->shared->io;
    link->state = AMB_LINK_AWAITING_CHALLENGE;
    link->heard_at_ns = link->shared->now_ns;
    link->connection = io->connect(io->context, &link->address);
    if (link->connection < 0)
        amb_link_fail(link, AMBIT_ENOTCONNECTED, "cannot connect: %s", amb_io_explain(io, link->connection));
}

bool amb_link_is_slow(const amb_link_t *link) {
    return amb_link_unsent(link) > SLOW_AT_BYTES;
}

Amb__Link__ToGateway amb_to_gateway(Amb__Link__ToGateway__BodyCase field, void *body) {
    Amb__Link__ToGateway message = AMB__LINK__TO_GATEWAY__INIT;
    message.body_case = field;
    message.hello = body; // the bodies share one pointer
    return message;
}

static void check_queue(amb_link_t *link, int error) {
    size_t limit = link->shared->max_queued_bytes;
    link->spoke_at_ns = link->shared->now_ns;
    if (error)
        amb_link_fail(link, error, "cannot queue a message: %s", ambit_strerror(error));
    else if (amb_link_unsent(link) > link->commit_bytes + AMB_MAX_FRAME_BYTES + limit)
        amb_link_fail(link, AMBIT_ESLOW, "the gateway is not reading, and max_queued_bytes (%zu) is used up",
                      limit);
}

// Until the Challenge has its answer, that answer is all that can be sent.
static int queue(amb_link_t *link, Amb__Link__ToGateway__BodyCase field, void *body) {
    Amb__Link__ToGateway message = amb_to_gateway(field, body);
    return link->state == AMB_LINK_AWAITING_CHALLENGE ? amb_output_add_opening(&link->output, &message.base)
                                                      : amb_append_frame(&link->output.frames, &message.base);
}

void amb_link_send(amb_link_t *link, Amb__Link__ToGateway__BodyCase field, void *body) {
    assert(!amb_link_is_committing(link));
    if (!link->failed)
        check_queue(link, queue(link, field, body));
}

void amb_link_send_frames(amb_link_t *link, const amb_buffer_t *frames) {
    assert(!amb_link_is_committing(link));
    if (!link->failed)
        check_queue(link,
                    amb_buffer_append(&link->output.frames, frames->items, frames->count) ? 0 : AMBIT_ENOMEM);
}

// A failed write ends the link only after the next read, which may find the gateway's reason.
void amb_link_write(amb_link_t *link) {
    const amb_worker_io_t *io = &link->shared->io;
    const uint8_t *bytes;
    for (size_t ready; !link->write_failed && (ready = amb_output_next(&link->output, &bytes));) {
        ptrdiff_t size = io->write(io->context, link->connection, bytes, ready);
        link->write_failed = size < 0;
        if (size <= 0)
            break;
        amb_output_wrote(&link->output, (size_t)size);
        link->shared->report->totals.bytes_sent_total += (size_t)size;
    }
    if (link->commit_bytes > amb_link_unsent(link))
        link->commit_bytes = amb_link_unsent(link);
}

void amb_link_keep_alive(amb_link_t *link) {
    int64_t now_ns = link->shared->now_ns;
    if (now_ns - link->heard_at_ns >= AMB_LINK_TIMEOUT_MS * AMB_MS)
        amb_link_fail(link, AMBIT_ETIMEOUT, "silent for %d s%s", AMB_LINK_TIMEOUT_MS / 1000,
                      link->input.key.is_set ? ": no whole record came from it"
                                             : "; is this a gateway's listen.workers address?");
    if (amb_link_is_open(link) && !amb_link_unsent(link) &&
        now_ns - link->spoke_at_ns >= AMB_LINK_PING_MS * AMB_MS)
        amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_PING, &(Amb__Link__Ping)AMB__LINK__PING__INIT);
}

void amb_link_begin_commit(amb_link_t *link, int64_t time_ns, int64_t stamp_ns) {
    amb_commit_begin(&link->commit, &link->output.frames, time_ns);
    link->commit.stamp_ns = stamp_ns;
}

void amb_link_end_commit(amb_link_t *link, bool even_if_empty) {
    // A commit that lacks something must not go out as if it were whole.
    if (link->failed)
        link->commit.error = link->failure.error;
    int error = amb_commit_end(&link->commit, even_if_empty);
    if (error == AMBIT_ELIMIT)
        amb_link_fail(link, error, "what the gateway wants is over the limit of %d MiB for one commit",
                      AMB_MAX_COMMIT_BYTES >> 20);
    else if (error)
        amb_link_fail_no_memory(link);
    size_t size = link->output.frames.count - link->commit.start;
    link->commit_bytes += size;
    if (size)
        link->spoke_at_ns = link->shared->now_ns;
}

static bool is_permanent(int error) {
    return error == AMBIT_EGRID || error == AMBIT_EPROFILE || error == AMBIT_EAUTH ||
           error == AMBIT_EVERSION || error == AMBIT_ENOTFOUND || error == AMBIT_EINVAL ||
           error == AMBIT_EREPLACED || error == AMBIT_ESCHEMA;
}

void amb_link_fail(amb_link_t *link, int error, const char *format, ...) {
    if (link->failed)
        return;
    link->failed = true;
    link->failure = (amb_link_failure_t){.error = error, .permanent = is_permanent(error)};
    int prefix = snprintf(link->failure.text, sizeof link->failure.text, "gateway %s: ", link->address_text);
    va_list arguments;
    va_start(arguments, format);
    amb_format_line(link->failure.text + prefix, sizeof link->failure.text - (size_t)prefix, format,
                    arguments);
    va_end(arguments);
    link->shared->report->totals.grid_mismatches_total += error == AMBIT_EGRID;
}

void amb_link_fail_no_memory(amb_link_t *link) {
    amb_link_fail(link, AMBIT_ENOMEM, "the worker is out of memory");
}

static void announce(amb_link_t *link) {
    amb_report_t *report = link->shared->report;
    link->linked = true;
    link->backoff_ns = 0;
    link->told_error = link->failure.error = 0;
    link->failure.permanent = false;
    amb_log(&report->log, AMBIT_LOG_INFO, "linked to gateway %s", link->address_text);
    amb_report_event(report, (ambit_worker_event_t){AMBIT_WORKER_LINKED, .peer = link->address_text});
}

bool amb_link_mark_agreed(amb_link_t *link, const void *declaration, size_t declaration_count) {
    if (!amb_map_put(&link->agreed, (uintptr_t)declaration, 1)) {
        amb_link_fail_no_memory(link);
        return false;
    }
    if (!link->linked && link->agreed.count == declaration_count)
        announce(link);
    return true;
}

bool amb_link_has_agreed(const amb_link_t *link, const void *declaration) {
    return amb_link_is_open(link) && amb_map_get(&link->agreed, (uintptr_t)declaration);
}

static void tell_gateway(amb_link_t *link) {
    Amb__Link__Refusal refusal = AMB__LINK__REFUSAL__INIT;
    refusal.error = link->failure.error;
    refusal.text = link->failure.text;
    if (!queue(link, AMB__LINK__TO_GATEWAY__BODY_REFUSAL, &refusal))
        amb_link_write(link);
}

static void tell_game(amb_link_t *link) {
    amb_report_t *report = link->shared->report;
    const amb_link_failure_t *failure = &link->failure;
    link->told_error = failure->error;
    bool serious = failure->permanent || failure->error == AMBIT_ESLOW;
    amb_log(&report->log, serious ? AMBIT_LOG_ERROR : AMBIT_LOG_WARNING, "%s", failure->text);
    amb_report_event(report, (ambit_worker_event_t){AMBIT_WORKER_UNLINKED, .error = failure->error,
                                                    .peer = link->address_text, .text = failure->text,
                                                    .permanent = failure->permanent});
}

static void schedule_dial(amb_link_t *link) {
    const amb_worker_io_t *io = &link->shared->io;
    link->backoff_ns = link->backoff_ns ? 2 * link->backoff_ns : FIRST_BACKOFF_NS;
    if (link->backoff_ns > LONGEST_BACKOFF_NS)
        link->backoff_ns = LONGEST_BACKOFF_NS;
    int64_t wait_ns = link->failure.permanent ? REFUSED_BACKOFF_NS : link->backoff_ns;
    uint8_t jitter;
    io->random(io->context, &jitter, sizeof jitter);
    link->dial_at_ns = link->shared->now_ns + wait_ns / 2 + wait_ns / 2 * jitter / UINT8_MAX;
    // Two processes of one name would otherwise replace each other for ever.
    if (link->failure.error == AMBIT_EREPLACED)
        link->dial_at_ns = INT64_MAX;
}

void amb_link_hang_up(amb_link_t *link) {
    // A gateway of another version can read a refusal too, and its log is where an operator looks.
    if (link->output.key.is_set ||
        (link->state == AMB_LINK_AWAITING_CHALLENGE && link->failure.error == AMBIT_EVERSION))
        tell_gateway(link);
    if (link->told_error != link->failure.error)
        tell_game(link);
    link->shared->report->totals.links_lost_total += link->linked;
    disconnect(link);
    schedule_dial(link);
}

void amb_link_validate(const amb_link_t *link) {
    assert(!amb_link_is_committing(link));
    assert(link->parsed <= link->input.frames.count && link->output.sealed <= link->output.frames.count);
    assert(link->commit_bytes <= amb_link_unsent(link));
    assert(!link->failed || link->failure.error);
    if (link->state != AMB_LINK_OPEN)
        assert(!link->linked && !link->behind && !link->agreed.count && !link->peers.list.count);
    if (link->state == AMB_LINK_IDLE)
        assert(link->connection < 0 && !link->input.wire.count && !amb_link_unsent(link) &&
               !link->output.key.is_set);
    else
        assert(link->connection >= 0 || link->failed);
}
