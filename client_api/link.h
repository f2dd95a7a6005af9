// One connection to one gateway: its socket, netcode, the two streams, acknowledgements and pending input.
// Nothing that was given to a link is ever sent on another.
#pragma once

#include "client_api/foci.h"
#include "client_api/inputs.h"
#include "client_api/io.h"
#include "proto/netcode/client.h"

enum { AMB_REASON_BYTES = AMB_TEXT_BYTES + 256 };

typedef struct amb_link {
    const amb_client_io_t *io;
    ambit_client_stats_t *stats;
    int socket;
    amb_netcode_client_t netcode;
    bool was_up;

    // What the gateway has said.
    bool asked_to_move, may_stay;
    int error; // of its CLOSE
    char error_text[AMB_TEXT_BYTES];

    amb_stream_receiver_t incoming;
    amb_ack_t ack;
    bool has_ack;
    unsigned unacked_payloads, unacked_ticks;
    int64_t newest_arrived_ns, ack_by_ns;

    amb_stream_sender_t outgoing;
    amb_u64s_t message_ends; // in the stream, of the game's messages that are not confirmed
    amb_inputs_t inputs;
    int64_t inputs_due_ns;
    uint64_t foci_version, foci_jump, foci_end;
    int64_t foci_sent_ns;

    int64_t sent_ns;
    int64_t round_trip_ns;
    uint64_t timed_offset; // the stream's bytes up to here left at timed_ns; 0 when none are being timed
    int64_t timed_ns;
    int64_t failing_since_ns, unanswered_since_ns; // or AMB_NEVER
} amb_link_t;

typedef struct amb_link_options {
    const amb_client_io_t *io;
    ambit_client_stats_t *stats;
    const uint8_t *token;
    const amb_address_t *last_resort; // if the token has this address, the link starts with the one after it
    ambit_profile_t profile;
    bool is_returning;        // the client has been in a world
    amb_link_t *socket_donor; // gives up its socket; NULL for a fresh one
} amb_link_options_t;

#define AMB_ADDRESS_PATIENCE_NS INT64_C(250000000)

// Queues HELLO. AMBIT_ETOKEN, AMBIT_EVERSION, AMBIT_ESYSTEM or AMBIT_ENOMEM.
int amb_link_open(const amb_link_options_t *options, int64_t now_ns, amb_link_t **link);
// Tells the gateway that the player will not be back. A link that is only freed says nothing.
void amb_link_quit(amb_link_t *link, int64_t now_ns);
void amb_link_free(amb_link_t *link);

static inline bool amb_link_is_up(const amb_link_t *link) {
    return link->netcode.state == AMB_NETCODE_CONNECTED;
}

// True if the datagram held a payload.
bool amb_link_unseal(amb_link_t *link, const amb_datagram_t *datagram, int64_t now_ns,
                     amb_netcode_packet_t *packet);
// Takes STREAM_ACK, INPUT_ACK and CLOSE, and skips other types. AMBIT_EPROTOCOL.
int amb_link_take_section(amb_link_t *link, uint8_t type, amb_reader_t *body, int64_t now_ns);
// The payload has been processed, and may be acknowledged.
void amb_link_note_payload(amb_link_t *link, const amb_payload_header_t *header, int64_t now_ns);

// All three return 0 or AMBIT_ENOMEM; a message also AMBIT_ESLOW. Mere moves go out once a period.
int amb_link_queue_foci(amb_link_t *link, amb_foci_t *foci, int64_t period_ns, int64_t now_ns);
int amb_link_queue_message(amb_link_t *link, uint64_t entity, const void *data, size_t size);
int amb_link_queue_input(amb_link_t *link, const amb_input_t *input);
// When queue_foci will next have something to do.
int64_t amb_link_foci_due_ns(const amb_link_t *link, const amb_foci_t *foci, int64_t period_ns);

// Sends what is due, and applies netcode's timeouts.
void amb_link_flush(amb_link_t *link, int64_t now_ns);
int64_t amb_link_deadline_ns(const amb_link_t *link, int64_t now_ns);
// Whether one direction or the other has shown no life for `silence_ns`.
bool amb_link_is_ailing(const amb_link_t *link, int64_t silence_ns, int64_t now_ns);
// Why it has ended, or 0.
int amb_link_fate(const amb_link_t *link, char reason[AMB_REASON_BYTES]);
// Whether another gateway, or another try, may do better than one that ended so.
bool amb_is_worth_resuming(int error);

typedef struct amb_address_text {
    char text[AMB_ADDRESS_TEXT_BYTES];
} amb_address_text_t;

amb_address_text_t amb_link_gateway(const amb_link_t *link);
