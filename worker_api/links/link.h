// The link to one gateway address: the handshake, frames in and out, pings, and when to dial again.
// A failure is only recorded where it happens. The poll loop hangs up later, when nothing is using the link.
//
// Invariants:
// - An idle link has no connection, no keys, no buffered bytes, no agreed terms and no peers.
// - Only an open link is `linked`.
// - Between public calls no commit is being written, so the output holds only whole frames.
#pragma once

#include "base/compiler.h"
#include "proto/commit_writer.h"
#include "proto/keys.h"
#include "proto/link_opening.h"
#include "worker_api/links/peers.h"
#include "worker_api/report/report.h"
#include "worker_api/system/io.h"

// What all links of a worker share. Only links/ reads it.
typedef struct amb_link_shared {
    amb_worker_io_t io;
    const char *name; // the worker's
    uint64_t incarnation;
    amb_key_ring_t secrets;
    size_t max_queued_bytes;
    int64_t now_ns;    // monotonic, and above 0
    amb_arena_t arena; // holds the latest message received
    amb_report_t *report;
    uint64_t roster_serial; // rises with every change that gateways may have to be told of
} amb_link_shared_t;

typedef enum amb_link_state {
    AMB_LINK_IDLE,
    AMB_LINK_AWAITING_CHALLENGE,
    AMB_LINK_AWAITING_ACCEPTANCE,
    AMB_LINK_AWAITING_WELCOME,
    AMB_LINK_OPEN,
} amb_link_state_t;

typedef struct amb_link_failure {
    int error;
    bool permanent;
    char text[AMB_TEXT_BYTES];
} amb_link_failure_t;

// See roster.h.
typedef struct amb_link_roster {
    amb_buffer_t entry;    // the gateway's latest; empty until it has sent one
    uint64_t entry_serial; // the roster_serial when that came
    bool is_wanted;        // the gateway asks for the others' entries
    uint64_t passed_serial, passed_reach;
} amb_link_roster_t;

typedef struct amb_link {
    amb_link_shared_t *shared;
    amb_address_t address;
    char address_text[AMB_ADDRESS_TEXT_BYTES];
    amb_link_state_t state;
    uint64_t gateway; // from the latest Welcome
    amb_opening_t opening;
    amb_key_ring_t offered_secrets; // until the Acceptance, which may come after the game has set others
    int64_t heard_at_ns, spoke_at_ns, dial_at_ns, backoff_ns;

    amb_link_input_t input;
    amb_link_output_t output;
    size_t parsed;       // an offset into input.frames
    size_t commit_bytes; // unsent bytes of commits, which do not count against max_queued_bytes
    amb_commit_writer_t commit;
    amb_map_t agreed; // the set of declarations, by address, whose terms are agreed with this gateway
    amb_peers_t peers;
    amb_peers_t former_peers; // as they were when the link was last lost
    int64_t lost_at_ns;
    amb_link_roster_t roster;

    int connection;
    int told_error;             // the last error that the game was told, so that a repeat is not told
    amb_link_failure_t failure; // the latest; cleared when the link is up again
    bool failed;                // it has failed, and has not been hung up yet
    bool write_failed;
    bool linked; // every declaration is agreed
    bool behind; // it was too slow for a tick's commit, and has had no commit since
    bool listed; // one of the gateway names still resolves to this address
} amb_link_t;

amb_link_t *amb_link_new(amb_link_shared_t *shared, const amb_address_t *address);
void amb_link_free(amb_link_t *link);

static inline bool amb_link_is_open(const amb_link_t *link) {
    return link->state == AMB_LINK_OPEN && !link->failed;
}

static inline size_t amb_link_unsent(const amb_link_t *link) {
    return amb_output_unsent(&link->output);
}

static inline bool amb_link_is_committing(const amb_link_t *link) {
    return link->commit.output != NULL;
}

// Whether the output is backed up, so that commits and retries should wait.
bool amb_link_is_slow(const amb_link_t *link);

void amb_link_dial(amb_link_t *link);
// Returns the next message, or NULL. The first is the Welcome, by when the gateway has proved the secret.
// A message lives until the next call for any link.
const Amb__Link__ToWorker *amb_link_receive(amb_link_t *link);
// Queues a ToGateway whose `field` is `body`. If that is not possible, the link fails.
void amb_link_send(amb_link_t *link, Amb__Link__ToGateway__BodyCase field, void *body);
void amb_link_send_frames(amb_link_t *link, const amb_buffer_t *frames);
Amb__Link__ToGateway amb_to_gateway(Amb__Link__ToGateway__BodyCase field, void *body);
void amb_link_write(amb_link_t *link);
// Pings, and fails a link that has gone silent.
void amb_link_keep_alive(amb_link_t *link);

// Between these two, only link->commit may add to the output.
void amb_link_begin_commit(amb_link_t *link, int64_t time_ns, int64_t stamp_ns);
void amb_link_end_commit(amb_link_t *link, bool even_if_empty);

// Records a failure, unless one is recorded already.
void amb_link_fail(amb_link_t *link, int error, const char *format, ...) AMB_PRINTF(3, 4);
void amb_link_fail_no_memory(amb_link_t *link);
// Closes a failed link, tells the gateway and the game why, and schedules the next dial.
void amb_link_hang_up(amb_link_t *link);

// Once all `declaration_count` declarations are agreed, the game gets its LINKED event.
// Out of memory, it fails the link and returns false.
bool amb_link_mark_agreed(amb_link_t *link, const void *declaration, size_t declaration_count);
bool amb_link_has_agreed(const amb_link_t *link, const void *declaration);

void amb_link_validate(const amb_link_t *link);
