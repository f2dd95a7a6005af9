// A link's input: bytes to records to frames to messages, and the handshake that comes first.
#include "worker_api/links/link.h"

#include <sodium.h>

enum { READ_BYTES = 64 * 1024 };

static void respond(amb_link_t *link) {
    link->offered_secrets = link->shared->secrets;
    const amb_key_ring_t *secrets = &link->offered_secrets;
    uint8_t proofs[AMB_MAX_KEYS][AMB_LINK_PROOF_BYTES];
    ProtobufCBinaryData proof_list[AMB_MAX_KEYS];
    for (uint32_t i = 0; i < secrets->count; i++) {
        amb_opening_prove(&link->opening, secrets->keys[i], proofs[i]);
        proof_list[i] = (ProtobufCBinaryData){AMB_LINK_PROOF_BYTES, proofs[i]};
    }
    Amb__Link__Response response = AMB__LINK__RESPONSE__INIT;
    response.version = AMB_LINK_VERSION;
    response.public_key = amb_opening_public_key(&link->opening);
    response.proofs = proof_list;
    response.n_proofs = secrets->count;
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_RESPONSE, &response);
    link->state = AMB_LINK_AWAITING_ACCEPTANCE;
}

static void take_challenge(amb_link_t *link, const Amb__Link__Challenge *challenge) {
    // A newer gateway sends its newest version here, and refuses our Response if it does not speak ours.
    if (challenge->version < AMB_LINK_VERSION) {
        char text[AMB_TEXT_BYTES];
        amb_link_fail(link, AMBIT_EVERSION, "%s",
                      amb_describe_versions(text, "worker", AMB_LINK_VERSION, challenge->version));
        return;
    }
    uint8_t seed[AMB_LINK_SEED_BYTES];
    link->shared->io.random(link->shared->io.context, seed, sizeof seed);
    amb_opening_begin(&link->opening, AMB_SIDE_WORKER, seed);
    if (amb_opening_hear(&link->opening, challenge->version, challenge->public_key))
        respond(link);
    else
        amb_link_fail(link, AMBIT_EPROTOCOL, "its public key has %zu bytes, not %d",
                      challenge->public_key.len, AMB_LINK_KEY_BYTES);
}

static void take_acceptance(amb_link_t *link, const Amb__Link__Acceptance *acceptance) {
    const uint8_t *secret =
        amb_opening_proven_secret(&link->opening, &link->offered_secrets, &acceptance->proof, 1);
    if (!secret)
        amb_link_fail(link, AMBIT_EAUTH,
                      "it does not hold this worker's secret; give both ends the same one");
    else if (!amb_opening_finish(&link->opening, secret, &link->input.key, &link->output.key))
        amb_link_fail(link, AMBIT_EPROTOCOL, "its public key is a weak one");
    else
        link->state = AMB_LINK_AWAITING_WELCOME;
    sodium_memzero(&link->offered_secrets, sizeof link->offered_secrets);
}

static void take_welcome(amb_link_t *link, const Amb__Link__Welcome *welcome) {
    link->gateway = welcome->gateway;
    link->state = AMB_LINK_OPEN;
    Amb__Link__Hello hello = AMB__LINK__HELLO__INIT;
    hello.name = (char *)link->shared->name;
    hello.incarnation = link->shared->incarnation;
    hello.passes_roster = true;
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_HELLO, &hello);
}

static void take_refusal(amb_link_t *link, const Amb__Link__Refusal *refusal) {
    int error = amb_error_from_message(refusal->error);
    // Anyone on the way can write a refusal in the clear, so such a one must not stop the dialling for good.
    if (error == AMBIT_EREPLACED && !link->input.key.is_set)
        error = AMBIT_EPROTOCOL;
    amb_link_fail(link, error, "%s", *refusal->text ? refusal->text : ambit_strerror(error));
    link->write_failed = true; // a refusal needs no answer
}

// Handles the handshake and refusals. Returns whether the caller should get the message.
static bool is_for_caller(amb_link_t *link, const Amb__Link__ToWorker *message) {
    bool challenge = message->body_case == AMB__LINK__TO_WORKER__BODY_CHALLENGE;
    bool acceptance = message->body_case == AMB__LINK__TO_WORKER__BODY_ACCEPTANCE;
    bool welcome = message->body_case == AMB__LINK__TO_WORKER__BODY_WELCOME;
    if (message->body_case == AMB__LINK__TO_WORKER__BODY_REFUSAL) {
        take_refusal(link, message->refusal);
    } else if (link->state == AMB_LINK_OPEN && !challenge && !acceptance && !welcome) {
        return true;
    } else if (link->state == AMB_LINK_AWAITING_CHALLENGE && challenge) {
        take_challenge(link, message->challenge);
    } else if (link->state == AMB_LINK_AWAITING_ACCEPTANCE && acceptance) {
        take_acceptance(link, message->acceptance);
    } else if (link->state == AMB_LINK_AWAITING_WELCOME && welcome) {
        take_welcome(link, message->welcome);
        return !link->failed;
    } else {
        amb_link_fail(link, AMBIT_EPROTOCOL, "it sent message %d out of turn", (int)message->body_case);
    }
    return false;
}

static bool read_more(amb_link_t *link) {
    const amb_worker_io_t *io = &link->shared->io;
    uint8_t *room = amb_input_room(&link->input, READ_BYTES);
    if (!room) {
        amb_link_fail_no_memory(link);
        return false;
    }
    ptrdiff_t size = io->read(io->context, link->connection, room, READ_BYTES);
    if (size > 0) {
        amb_input_received(&link->input, (size_t)size);
    } else if (size < 0 || link->write_failed) {
        bool began = link->state != AMB_LINK_AWAITING_CHALLENGE;
        amb_link_fail(link, AMBIT_ENOTCONNECTED, "%s: %s", began ? "the link is lost" : "cannot connect",
                      amb_io_explain(io, size < 0 ? (int)size : AMBIT_ENOTCONNECTED));
        link->write_failed = true;
    }
    return size > 0;
}

// False if no record is whole, or the link has failed.
static bool open_record(amb_link_t *link) {
    amb_array_erase(&link->input.frames, 0, link->parsed);
    link->parsed = 0;
    int result = amb_input_open_record(&link->input);
    // Bytes alone must not keep a link open: anyone on the way can dribble them.
    if (result > 0)
        link->heard_at_ns = link->shared->now_ns;
    else if (result == AMBIT_ENOMEM)
        amb_link_fail_no_memory(link);
    else if (result)
        amb_link_fail(link, result, AMB_BAD_RECORD_FORMAT, (unsigned long long)link->input.key.next_number);
    return result > 0;
}

// Like amb_input_take_opening, for the frames in the records that have arrived.
static int take_sealed_frame(amb_link_t *link, const uint8_t **message, size_t *size) {
    const amb_buffer_t *frames = &link->input.frames;
    int whole = 0;
    do {
        if (frames->count > link->parsed)
            whole = amb_peek_frame(frames->items + link->parsed, frames->count - link->parsed,
                                   AMB_MAX_FRAME_BYTES, size);
    } while (!whole && open_record(link));
    if (whole > 0) {
        *message = frames->items + link->parsed + AMB_FRAME_HEADER_BYTES;
        link->parsed += AMB_FRAME_HEADER_BYTES + *size;
    }
    return whole;
}

static const Amb__Link__ToWorker *next_message(amb_link_t *link) {
    bool sealed = link->input.key.is_set;
    const uint8_t *bytes;
    size_t size;
    int whole;
    while (!(whole = sealed ? take_sealed_frame(link, &bytes, &size)
                            : amb_input_take_opening(&link->input, &bytes, &size)))
        if (link->failed || !read_more(link))
            return NULL;
    const char *hint = sealed ? "" : "; is this a gateway's listen.workers address?";
    if (whole < 0) {
        amb_link_fail(link, AMBIT_EPROTOCOL, "it announced a frame of %zu bytes, over the limit of %d%s",
                      size, sealed ? AMB_MAX_FRAME_BYTES : AMB_MAX_OPENING_FRAME_BYTES, hint);
        return NULL;
    }
    link->heard_at_ns = link->shared->now_ns;
    const Amb__Link__ToWorker *message =
        amb_unpack(&link->shared->arena, &amb__link__to_worker__descriptor, bytes, size);
    if (!message)
        amb_link_fail(link, AMBIT_EPROTOCOL, "cannot read a frame of %zu bytes%s", size, hint);
    return message;
}

const Amb__Link__ToWorker *amb_link_receive(amb_link_t *link) {
    while (link->state != AMB_LINK_IDLE && !link->failed) {
        const Amb__Link__ToWorker *message = next_message(link);
        if (!message || is_for_caller(link, message))
            return message;
    }
    return NULL;
}
