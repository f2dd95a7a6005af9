// Reads the frames of one direction of a link from the bytes that pass, given that direction's key.
#pragma once

#include "proto/link_opening.h"
#include "proto/worker_link.h"

typedef struct wiretap {
    amb_link_input_t input;
    size_t clear_frames;        // that have yet to pass
    size_t parsed;              // an offset into input.frames
    bool skipped_a_full_record; // so a frame may go on in the next
} wiretap_t;

typedef struct tapped_frame {
    const uint8_t *bytes; // with its length; they live until the next call
    size_t size;
    bool was_sealed;
} tapped_frame_t;

wiretap_t wiretap_to(amb_link_side_t receiver);
void wiretap_hear(wiretap_t *tap, const void *bytes, size_t size);
// False when no frame is whole.
bool wiretap_next(wiretap_t *tap, tapped_frame_t *frame);
// Only counts the records that it has heard, which costs next to nothing.
void wiretap_skip(wiretap_t *tap);
// Whether wiretap_next can take over from wiretap_skip.
bool wiretap_is_between_frames(const wiretap_t *tap);
