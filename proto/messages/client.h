// The stream messages that a client sends: HELLO, FOCI and MESSAGE, and the RECEIPT that answers a MESSAGE.
// RENEW has no body, and HEARD is in event.h.
#pragma once

#include "proto/focus.h"
#include "proto/limits.h"
#include "proto/pose_codec.h"

enum {
    AMB_MAX_HELLO_BYTES = 128,
    AMB_MAX_FOCI_BYTES = AMB_MAX_VARINT_BYTES + 1 + AMB_MAX_FOCI * AMB_MAX_FOCUS_BYTES,
    AMB_MAX_GAME_MESSAGE_HEAD_BYTES = 3 * AMB_MAX_VARINT_BYTES + 1,
    AMB_MAX_RECEIPT_BYTES = AMB_MAX_VARINT_BYTES + 1,
    AMB_MAX_CLIENT_BODY_BYTES = AMB_MAX_GAME_MESSAGE_HEAD_BYTES + AMB_MAX_MESSAGE_BYTES, // of any of them
    AMB_ALL_CODECS = (1 << AMB_CODECS) - 1,
};

typedef struct amb_hello {
    uint64_t version;
    ambit_profile_t profile;
    uint32_t codecs;   // a bit for each amb_codec_t that the client can read
    bool is_returning; // the client has been in a world before
    uint64_t sender;   // random, and the same on all of a client's connections
    uint64_t attempt;  // rises with each of them

    // These are left out if all are 0.
    bool wants_schemas;    // those of its worlds, also if one is its own
    uint64_t schema_hash;  // of its own
    uint64_t checked_hash; // of the latest schema that it has found to suit its own
} amb_hello_t;

void amb_write_hello(amb_writer_t *writer, const amb_hello_t *hello);
// Another version may have another layout, so the reader then stops after `version`, without failing.
amb_hello_t amb_read_hello(amb_reader_t *reader);

typedef struct amb_foci_message {
    uint64_t jump_number;
    uint32_t count;
    amb_focus_t items[AMB_MAX_FOCI];
} amb_foci_message_t;

void amb_write_foci(amb_writer_t *writer, const amb_foci_message_t *foci);
// A count over AMB_MAX_FOCI fails the reader, and is returned so that an error can name it.
// The caller runs amb_focus_check on each focus.
amb_foci_message_t amb_read_foci(amb_reader_t *reader);

// MESSAGE: the game's bytes, for the worker of an entity.
typedef struct amb_game_message {
    uint64_t number;      // rises by one with each of the client's messages, from 1
    uint64_t entity;      // 0 for the seat holder
    uint8_t world_serial; // of the world that the entity is in
    uint32_t tag;         // 0, unless an earlier connection has carried the message: see proto/tags.h
    const uint8_t *data;
    size_t size;
} amb_game_message_t;

void amb_write_game_message_head(amb_writer_t *writer, const amb_game_message_t *message);
// The caller checks `size` against AMB_MAX_MESSAGE_BYTES, so that its error can name the limit.
amb_game_message_t amb_read_game_message(amb_reader_t *reader);

typedef struct amb_receipt {
    uint64_t number;
    int error; // 0: a worker has the message. Otherwise it is given up, and may or may not have arrived
} amb_receipt_t;

void amb_write_receipt(amb_writer_t *writer, amb_receipt_t receipt);
amb_receipt_t amb_read_receipt(amb_reader_t *reader);
