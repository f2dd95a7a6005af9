// The stream messages that have more than a field or two, written and read in one place.
// Readers fail the reader on a value that the protocol does not allow.
#pragma once

#include "proto/limits.h"
#include "proto/pose_codec.h"

enum { AMB_MAX_FOCUS_BYTES = 49 };

// Looks only at what the kind uses. AMBIT_ENOTFINITE; AMBIT_EINVAL for an unknown kind, a negative radius,
// or a box whose corners are not in order.
int amb_focus_check(const ambit_focus_t *focus);
void amb_write_focus(amb_writer_t *writer, const ambit_focus_t *focus);
// Fails only on an unknown kind: the caller checks the values, and can then say what is wrong.
ambit_focus_t amb_read_focus(amb_reader_t *reader);

typedef struct amb_world_message {
    uint8_t serial;
    char name[AMB_NAME_BYTES];
    uint64_t player;
    amb_pose_format_t format;
    double tick_rate;
    double jump_distance_m;
} amb_world_message_t;

void amb_write_world(amb_writer_t *writer, const amb_world_message_t *world);
amb_world_message_t amb_read_world(amb_reader_t *reader);

enum { AMB_TRAIT_RESTING = 1, AMB_TRAIT_OWNED = 2, AMB_TRAIT_CHILD = 4, AMB_MAX_ENTITY_RECORD_BYTES = 112 };

// An entity record up to its count of fields, each of which is a u8 index, a varint size and the bytes.
typedef struct amb_entity_record {
    uint32_t handle, parent_handle;
    uint64_t id;
    uint16_t birth;
    uint8_t kind, flags, teleports, traits, field_count;
    int64_t time_ns;
    amb_coded_pose_t pose;
    int64_t anchor[3];
} amb_entity_record_t;

// `previous_time_ns` is that of the record before in the same message, or 0.
void amb_write_entity_record(amb_writer_t *writer, const amb_pose_format_t *format,
                             const amb_entity_record_t *record, int64_t previous_time_ns);
amb_entity_record_t amb_read_entity_record(amb_reader_t *reader, const amb_pose_format_t *format,
                                           int64_t previous_time_ns);
