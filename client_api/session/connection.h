// One connection to one gateway: its transport, the two reliable streams and acks.
//
// Invariants: an ack has a deadline exactly while payloads are unacknowledged. `timed_offset`, when it is
// set, lies in the undelivered part of the outgoing stream.
#pragma once

#include "client_api/session/inputs.h"
#include "client_api/transport/transport.h"
#include "client_api/view/foci.h"
#include "proto/stream.h"

enum { AMB_REASON_BYTES = AMB_TEXT_BYTES + 256 };

typedef struct amb_connection {
    const amb_transport_ops_t *ops;
    amb_transport_t *transport;
    ambit_client_stats_t *stats;

    bool asked_to_move, may_stay; // from MOVE_ON
    amb_move_cause_t move_cause;
    amb_notice_t close; // from CLOSE; the error is 0 until then

    amb_stream_receiver_t incoming;
    amb_ack_t ack;
    bool has_ack;
    unsigned unacked_payloads, unacked_ticks;
    int64_t newest_arrived_ns; // when the payload `ack.newest` arrived
    int64_t ack_by_ns;         // or AMB_NEVER

    amb_stream_sender_t outgoing;
    bool has_seat;        // its gateway has sent SEAT since its latest WORLD
    amb_inputs_t *inputs; // the session's, from the first SEAT on; or NULL

    // The latest FOCI message that was queued.
    uint64_t foci_version, foci_jump, foci_end_offset;
    int64_t foci_sent_ns;

    int64_t round_trip_ns;
    uint64_t timed_offset;    // the ack of the stream up to this offset measures the round trip; 0 for none
    int64_t timed_ns;         // when those bytes were sent
    int64_t failing_since_ns; // since when every send has failed, or AMB_NEVER
    int64_t unanswered_since_ns; // since when an input or a segment has awaited any ack, or AMB_NEVER
} amb_connection_t;

// Starts the handshake and queues HELLO. `ops` outlives the connection.
// AMBIT_ETOKEN, AMBIT_EVERSION, AMBIT_ESYSTEM or AMBIT_ENOMEM.
int amb_connection_open(const amb_transport_ops_t *ops, const amb_transport_options_t *options,
                        const amb_hello_t *hello, int64_t now_ns, amb_connection_t **connection);
// Tells the gateway that the player will not be back. Freeing alone tells it nothing.
void amb_connection_quit(amb_connection_t *connection, int64_t now_ns);
void amb_connection_free(amb_connection_t *connection);

static inline bool amb_connection_is_up(const amb_connection_t *connection) {
    return connection->transport->state == AMB_TRANSPORT_CONNECTED;
}

// Takes STREAM_ACK, INPUT_ACK and CLOSE, and skips other types. AMBIT_EPROTOCOL.
int amb_connection_take_section(amb_connection_t *connection, uint8_t type, amb_reader_t *body,
                                int64_t now_ns);
// The payload has been processed, and may be acknowledged.
void amb_connection_note_payload(amb_connection_t *connection, const amb_payload_header_t *header,
                                 int64_t now_ns);

// Queues FOCI if that is due: at once after a jump, and otherwise once in `period_ns`. AMBIT_ENOMEM.
int amb_connection_queue_foci(amb_connection_t *connection, amb_foci_t *foci, int64_t period_ns,
                              int64_t now_ns);
int64_t amb_connection_foci_due_ns(const amb_connection_t *connection, const amb_foci_t *foci,
                                   int64_t period_ns);

// Sends what is due, and applies the transport's timeouts.
void amb_connection_flush(amb_connection_t *connection, int64_t now_ns);
// When the connection next needs a poll.
int64_t amb_connection_deadline_ns(const amb_connection_t *connection, int64_t now_ns);

// Whether either direction has shown no life for `silence_ns`.
bool amb_connection_is_stalled(const amb_connection_t *connection, int64_t silence_ns, int64_t now_ns);
// The error with which the connection has ended, or 0. With an error it fills `reason`.
int amb_connection_error(const amb_connection_t *connection, char reason[AMB_REASON_BYTES]);
// Whether another gateway, or another try, may succeed after a connection ended with this error.
bool amb_is_worth_resuming(int error);

typedef struct amb_address_text {
    char text[AMB_ADDRESS_TEXT_BYTES];
} amb_address_text_t;

amb_address_text_t amb_connection_gateway_text(const amb_connection_t *connection);

void amb_connection_validate(const amb_connection_t *connection);
