// The payloads that a client has not yet answered, and which handles each one carried.
// An acknowledgement moves those handles' baselines forward, and measures the path.
#pragma once

#include "gateway/core/counters.h"
#include "gateway/core/replication/budget.h"
#include "gateway/core/replication/handles.h"
#include "gateway/core/replication/lateness.h"
#include "proto/payload.h"

enum { MAX_PAYLOADS_IN_FLIGHT = 2048 };

enum { SKIPPABLE_HANDLES = 32 };

// 1 << i. A loop over a table becomes vector code, where one that shifts does not.
extern const uint32_t HANDLE_BITS[SKIPPABLE_HANDLES];

typedef struct handle_run {
    uint32_t first, end;
    uint32_t skipped; // by bit, from `first`: handles that the payload did not carry
} handle_run_t;

typedef struct sent_payload {
    int64_t sent_ns;
    uint32_t tick;
    uint16_t runs;
    bool has_poses : 1;
    bool has_controls : 1; // all that were due
    bool ack_may_wait : 1;
    bool acked : 1;
    bool reported : 1; // an ack has said whether it arrived
} sent_payload_t;

typedef struct ack_tracker {
    AMB_ARRAY(sent_payload_t) payloads; // by sequence, the last being next_sequence - 1
    AMB_ARRAY(handle_run_t) runs;       // of those payloads, in order
    uint16_t next_sequence;
    int64_t waiting_since_ns; // for any acknowledgement, while payloads are in flight
    int64_t round_trip_ns, variation_ns;
    int64_t answered_ns;    // when the newest payload that is acknowledged was sent
    int64_t delayable_ns;   // when the newest payload whose ack may be delayed was sent
    uint32_t controls_tick; // the client has the controls of this tick
    const lateness_t *lateness;
    time_span_t arrival; // the client's latest payload reached this machine within these times
} ack_tracker_t;

// Logs the payload that has `next_sequence`. False without memory.
bool ack_tracker_record(ack_tracker_t *acks, sent_payload_t payload, const handle_run_t *runs);
// For each payload of the client, before its ack is taken. `time_ns` is when the payload arrived if
// `is_stamped`, and otherwise when it was read.
void ack_tracker_note_arrival(ack_tracker_t *acks, int64_t time_ns, bool is_stamped);
// False if it acknowledges what was never sent.
bool ack_tracker_take_ack(ack_tracker_t *acks, const amb_ack_t *ack, handles_t *handles, budget_t *budget,
                          counters_t *counters, int64_t now_ns);
// Keeps late acks from touching the handles of another instance.
void ack_tracker_forget_handles(ack_tracker_t *acks, uint32_t controls_tick);

// Nothing has been acknowledged for a second, and no ack can be waiting in the gateway's socket or have been
// dropped there.
bool ack_tracker_is_silent(const ack_tracker_t *acks, int64_t now_ns);
// How long a segment goes unanswered before it is repeated.
int64_t ack_tracker_retry_ns(const ack_tracker_t *acks, int64_t now_ns);
void ack_tracker_free(ack_tracker_t *acks);
