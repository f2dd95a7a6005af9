// The stream messages that change a client's view: ENTITIES, LEAVES, FIELD and VIEW.
#pragma once

#include "proto/limits.h"
#include "proto/pose_codec.h"
#include "proto/sampled.h"

enum {
    AMB_MAX_HANDLE_BYTES = 4,
    AMB_ENTITIES_HEAD_BYTES = 4,
    AMB_MAX_ENTITY_RECORD_BYTES = 128 + AMB_MAX_SAMPLED_LIST_BYTES,
    AMB_MAX_RECORD_FIELD_HEAD_BYTES = 4,
    AMB_LEAVES_HEAD_BYTES = 8,
    AMB_MAX_LEAVE_BYTES = AMB_MAX_HANDLE_BYTES + 1,
    AMB_MAX_FIELD_PART_HEAD_BYTES = AMB_MAX_HANDLE_BYTES + 7,
    AMB_MAX_VIEW_BYTES = 1 + AMB_MAX_VARINT_BYTES,
};

// ENTITIES is a head, then entity records to the end. Each record is followed by `field_count` fields.
void amb_write_entities_head(amb_writer_t *writer, uint32_t tick);
uint32_t amb_read_entities_head(amb_reader_t *reader);

enum { AMB_TRAIT_RESTING = 1, AMB_TRAIT_OWNED = 2, AMB_TRAIT_CHILD = 4 };
// The writer adds these by itself, for the members that are not zero, and the reader takes them away.
enum { AMB_TRAIT_SAMPLED = 8, AMB_TRAIT_REFINED = 16, AMB_TRAIT_SLOW = 32 };

typedef struct amb_entity_record {
    uint32_t handle, parent_handle;
    uint64_t id;
    uint16_t birth; // tells apart two entities that had the same id
    uint16_t kind;
    uint8_t flags, teleports, traits, field_count;
    int64_t time_ns;
    amb_coded_pose_t pose;
    int64_t anchor[3];    // only for the source codec
    uint32_t interval_us; // between its poses, or 0 for a tick. It is the lead of a record that ends a rest
    amb_sampled_t sampled;
} amb_entity_record_t;

// `previous_time_ns` is that of the record before in the same message, or 0.
void amb_write_entity_record(amb_writer_t *writer, const amb_pose_format_t *format,
                             const amb_entity_record_t *record, int64_t previous_time_ns);
amb_entity_record_t amb_read_entity_record(amb_reader_t *reader, const amb_pose_format_t *format,
                                           int64_t previous_time_ns);

typedef struct amb_record_field {
    uint32_t index;
    const uint8_t *data;
    size_t size;
} amb_record_field_t;

// Writes the data too, because more fields and records follow it.
void amb_write_record_field(amb_writer_t *writer, const amb_record_field_t *field);
amb_record_field_t amb_read_record_field(amb_reader_t *reader);

// LEAVES is a head, then leaves to the end.
void amb_write_leaves_head(amb_writer_t *writer, int64_t time_ns);
int64_t amb_read_leaves_head(amb_reader_t *reader);

typedef struct amb_leave {
    uint32_t handle;
    ambit_leave_cause_t cause; // destroyed, out of range or hidden
} amb_leave_t;

void amb_write_leave(amb_writer_t *writer, amb_leave_t leave);
amb_leave_t amb_read_leave(amb_reader_t *reader);

// FIELD: `size` bytes of a value or patch of `whole_size`, from `offset` on; or that the field is gone.
enum { AMB_FIELD_IS_PATCH = 128 }; // added to the index

typedef struct amb_field_part {
    uint32_t handle, index;
    bool removed; // the members below are then zero
    size_t whole_size, offset;
    const uint8_t *data;
    size_t size;
    bool is_patch;
} amb_field_part_t;

void amb_write_field_part_head(amb_writer_t *writer, const amb_field_part_t *part);
amb_field_part_t amb_read_field_part(amb_reader_t *reader);

// VIEW: whether the client has been sent all that its foci of `jump_number` take in.
typedef struct amb_view_message {
    bool complete;
    uint64_t jump_number;
} amb_view_message_t;

void amb_write_view(amb_writer_t *writer, const amb_view_message_t *view);
amb_view_message_t amb_read_view(amb_reader_t *reader);
