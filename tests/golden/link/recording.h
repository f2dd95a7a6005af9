// What passed over the worker links during the story, and the schema that it was written with. As a file:
//
//     field MESSAGE NUMBER NAME [repeated] TYPE
//     value ENUM NUMBER NAME
//     beat NAME                  the frames that follow belong to this beat of the story
//     WORKER > BODY HEX          a whole frame, with its length and not sealed, from the worker to the
//     gateway WORKER < BODY HEX          and the other way; a relay's BODY also names its letter, as in
//     relay/offer
#pragma once

#include "tests/sim/story.h"

enum { SCHEMA_LINE_BYTES = 128 };

typedef struct schema_line {
    char text[SCHEMA_LINE_BYTES];
} schema_line_t;

typedef AMB_ARRAY(schema_line_t) schema_t;

typedef struct frame {
    size_t beat;
    char worker[AMB_NAME_BYTES], body[AMB_NAME_BYTES];
    bool to_gateway;
    amb_buffer_t bytes;
} frame_t;

// A zeroed one is empty.
typedef struct recording {
    schema_t schema;
    size_t beats;
    AMB_ARRAY(frame_t) frames; // in the order in which they were read
} recording_t;

void recording_read(recording_t *recording, const char *path);
void recording_write(const recording_t *recording, const char *path);
void recording_free(recording_t *recording);

// Of the .proto files as they are now.
schema_t describe_schema(void);
bool schema_has(const schema_t *schema, const char *line);

// From now on, adds whatever either end of a link reads to the recording's latest beat.
void tap_links(recording_t *recording);
