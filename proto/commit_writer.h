// Writes a commit straight into a link's output, item by item, so that no commit is ever built as a whole.
// The gateway applies the items in the order in which they were added: the writer starts another Changes
// where that order needs one, and another frame before one grows too large. Check `error` at the end.
#pragma once

#include "proto/link_fields.h"
#include "proto/worker_link.h"

typedef struct amb_commit_writer {
    amb_buffer_t *output; // NULL outside a commit
    int64_t time_ns;
    int64_t stamp_ns; // may be set once the commit has begun
    const char *world;
    uint64_t answers;
    size_t start, frame_at, changes_at; // offsets in the output
    bool in_frame, in_changes;
    amb_commit_section_t section;
    int error; // AMBIT_ENOMEM or AMBIT_ELIMIT
} amb_commit_writer_t;

typedef struct amb_packed_field {
    unsigned number; // below 16
    size_t size;
    uint8_t *bytes; // set by the writer: where the caller puts the field's contents
} amb_packed_field_t;

void amb_commit_begin(amb_commit_writer_t *writer, amb_buffer_t *output, int64_t time_ns);
// Sets the world of the items that follow. With `even_if_empty` the world gets a Changes even if no item
// follows.
void amb_commit_world(amb_commit_writer_t *writer, const char *world, uint64_t answers, bool even_if_empty);
void amb_commit_add(amb_commit_writer_t *writer, amb_commit_section_t section, const ProtobufCMessage *item);
void amb_commit_add_packed(amb_commit_writer_t *writer, amb_commit_section_t section, const uint8_t *item,
                           size_t size);
// Adds an item of this size, and returns where the caller puts its bytes. NULL on an error.
uint8_t *amb_commit_add_space(amb_commit_writer_t *writer, amb_commit_section_t section, size_t size);
// Adds an item of these fields, for the caller to fill before adding anything else. False on an error.
bool amb_commit_add_fields(amb_commit_writer_t *writer, amb_commit_section_t section,
                           amb_packed_field_t *fields, size_t count);
// On an error nothing of the commit stays in the output.
int amb_commit_end(amb_commit_writer_t *writer, bool even_if_empty);
