// The stream messages that have more than a field or two, written and read in one place.
// Readers fail the reader on a value that the protocol does not allow.
#pragma once

#include "proto/limits.h"
#include "proto/pose_codec.h"

typedef enum amb_focus_kind { AMB_FOCUS_DISC = 1, AMB_FOCUS_FOLLOW = 2, AMB_FOCUS_BOX = 3 } amb_focus_kind_t;

typedef struct amb_focus {
    amb_focus_kind_t kind;
    ambit_vec3_t center;
    uint64_t entity; // 0 is the avatar
    double radius_m;
    ambit_box_t box;
} amb_focus_t;

enum { AMB_MAX_FOCUS_BYTES = 49 };

// Finite, with a radius that is not negative and a box whose corners are in order.
bool amb_focus_is_valid(const amb_focus_t *focus);
void amb_write_focus(amb_writer_t *writer, const amb_focus_t *focus);
// Fails only on an unknown kind: the caller checks the values, and can then say what is wrong.
amb_focus_t amb_read_focus(amb_reader_t *reader);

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

typedef enum amb_leave_cause {
    AMB_LEAVE_DESTROYED = 1,
    AMB_LEAVE_OUT_OF_RANGE = 2,
    AMB_LEAVE_HIDDEN = 3,
} amb_leave_cause_t;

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
