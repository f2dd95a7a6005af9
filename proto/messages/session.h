// What a gateway says about the session itself: WORLD, SEAT, NOTICE, RESUME_TOKEN, URLS, MOVE_ON and the
// CLOSE section.
#pragma once

#include "proto/limits.h"
#include "proto/pose_codec.h"

#include <ambit/token.h>

enum {
    AMB_MAX_WORLD_BYTES = 2 * AMB_NAME_BYTES + 64,
    AMB_MAX_SEAT_BYTES = AMB_MAX_VARINT_BYTES + 13,
    AMB_MAX_NOTICE_BYTES = AMB_TEXT_BYTES + 8,
    AMB_MAX_RESUME_TOKEN_BYTES = AMBIT_TOKEN_BYTES,
    AMB_MAX_MOVE_ON_BYTES = 1,
    AMB_MAX_URLS_BYTES = 8192,
};

typedef struct amb_world_message {
    uint8_t serial; // payload headers repeat it, to say which world their sections are about
    char name[AMB_NAME_BYTES];
    uint64_t player;
    amb_pose_format_t format;
    double tick_rate;
    double jump_distance_m;
    bool
        has_ended; // the seat has: only the events that the client missed follow, and then a CLOSE or a WORLD
} amb_world_message_t;

void amb_write_world(amb_writer_t *writer, const amb_world_message_t *world);
amb_world_message_t amb_read_world(amb_reader_t *reader);

typedef struct amb_seat_info {
    uint64_t avatar; // or 0
    double max_radius_m;
    bool free_focus;
    uint32_t tag; // see proto/tags.h
} amb_seat_info_t;

void amb_write_seat(amb_writer_t *writer, const amb_seat_info_t *seat);
amb_seat_info_t amb_read_seat(amb_reader_t *reader);

// The body of NOTICE, and of CLOSE.
typedef struct amb_notice {
    int error;
    char text[AMB_TEXT_BYTES];
} amb_notice_t;

// `text` is shorter than AMB_TEXT_BYTES.
void amb_write_notice(amb_writer_t *writer, int error, const char *text);
amb_notice_t amb_read_notice(amb_reader_t *reader);
bool amb_write_close_section(amb_writer_t *payload, int error, const char *text);
// The error is never 0: a CLOSE without one reads as AMBIT_ESHUTDOWN.
amb_notice_t amb_read_close(amb_reader_t *reader);

// The zeros at the token's end are left out, and the reader puts them back.
void amb_write_resume_token(amb_writer_t *writer, const uint8_t token[AMBIT_TOKEN_BYTES]);
// Fails unless the bytes are a connect token.
void amb_read_resume_token(amb_reader_t *reader, uint8_t token[AMBIT_TOKEN_BYTES]);

// URLS is a row of these. Browsers alone get it, so C has no reader.
void amb_write_url(amb_writer_t *writer, const char *url, size_t length);

// Why a client is to resume elsewhere. Except in a drain, it stays if no other gateway takes it.
typedef enum amb_move_cause { AMB_MOVE_DRAIN, AMB_MOVE_LOST_HOLDER, AMB_MOVE_PLACEMENT } amb_move_cause_t;

void amb_write_move_on(amb_writer_t *writer, amb_move_cause_t cause);
// A cause of a later release reads as AMB_MOVE_PLACEMENT.
amb_move_cause_t amb_read_move_on(amb_reader_t *reader);
