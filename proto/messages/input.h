// The sections behind prediction: a client's INPUT, and the gateway's INPUT_ACK and CONTROL.
#pragma once

#include "proto/limits.h"
#include "proto/pose_codec.h"

typedef struct amb_input {
    uint32_t number;  // never 0
    uint64_t entity;  // 0 for the avatar
    int64_t shown_ns; // the worker time that the client was drawing
    const uint8_t *data;
    size_t size;
    const uint8_t *targets; // of a shot: see targets.h
    size_t targets_size;
} amb_input_t;

static inline uint32_t amb_next_input_number(uint32_t number) {
    return number == UINT32_MAX ? 1 : number + 1;
}

// An INPUT section holds inputs with consecutive numbers, each written as its difference from the one before.
typedef struct amb_input_writer {
    amb_writer_t *payload;
    amb_writer_t body;
    amb_input_t previous;
    bool has_earlier;
    uint8_t bytes[AMB_PAYLOAD_BYTES];
} amb_input_writer_t;

// With `has_earlier`, the client still repeats inputs from before these, so the gateway must not skip to
// these.
void amb_begin_inputs(amb_input_writer_t *section, amb_writer_t *payload, bool has_earlier);
// False if the input does not fit. Its data must stay in place until the next call.
bool amb_write_input(amb_input_writer_t *section, const amb_input_t *input);
// Writes nothing if no input has fitted.
void amb_end_inputs(amb_input_writer_t *section);

typedef struct amb_input_reader {
    amb_input_t input; // the latest that was read
    bool has_earlier;  // the input must wait for the one before it
    uint8_t data[AMB_MAX_INPUT_BYTES];
} amb_input_reader_t;

// Start with section->input zeroed. False at the end, or with body->failed. That includes an input whose
// `size` is over AMB_MAX_INPUT_BYTES, which the caller may want to name.
bool amb_read_input(amb_input_reader_t *section, amb_reader_t *body);

// `number` is that of the newest input taken.
bool amb_write_input_ack_section(amb_writer_t *payload, uint32_t number);
uint32_t amb_read_input_ack(amb_reader_t *reader);

// The exact pose of an entity that the client owns, and the last input that went into that pose.
typedef struct amb_control {
    uint64_t entity;
    uint32_t last_input;
    int64_t time_ns;
    ambit_pose_t pose;
} amb_control_t;

// `format` is the world's. The pose travels in the exact codec, whichever codec the world has.
bool amb_write_control_section(amb_writer_t *payload, const amb_pose_format_t *format,
                               const amb_control_t *control);
amb_control_t amb_read_control(amb_reader_t *reader, const amb_pose_format_t *format);
