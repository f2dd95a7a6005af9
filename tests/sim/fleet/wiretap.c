#include "tests/sim/fleet/wiretap.h"

#include "tests/sim/fleet/require.h"

#include <string.h>

wiretap_t wiretap_to(amb_link_side_t receiver) {
    // Response goes one way; Challenge and Acceptance go the other.
    return (wiretap_t){.clear_frames = receiver == AMB_SIDE_GATEWAY ? 1 : 2};
}

void wiretap_hear(wiretap_t *tap, const void *bytes, size_t size) {
    uint8_t *room = amb_input_room(&tap->input, size);
    REQUIRE(room, "the test ran out of memory");
    memcpy(room, bytes, size);
    amb_input_received(&tap->input, size);
}

// Takes the frame or record that starts at *at, if it is whole.
static bool take(const amb_buffer_t *buffer, size_t *at, tapped_frame_t *frame) {
    size_t size;
    if (*at == buffer->count ||
        amb_peek_frame(buffer->items + *at, buffer->count - *at, AMB_MAX_FRAME_BYTES, &size) != 1)
        return false;
    *frame = (tapped_frame_t){.bytes = buffer->items + *at, .size = AMB_FRAME_HEADER_BYTES + size};
    *at += frame->size;
    return true;
}

bool wiretap_next(wiretap_t *tap, tapped_frame_t *frame) {
    amb_link_input_t *input = &tap->input;
    // Without a key, all that an end can send is a refusal in the clear.
    if (tap->clear_frames || !input->key.is_set) {
        bool whole = take(&input->wire, &input->taken, frame);
        tap->clear_frames -= whole && tap->clear_frames;
        return whole;
    }
    while (!take(&input->frames, &tap->parsed, frame)) {
        amb_array_erase(&input->frames, 0, tap->parsed);
        tap->parsed = 0;
        int result = amb_input_open_record(input);
        REQUIRE(result >= 0, "a record on a link does not open");
        if (!result)
            return false;
    }
    frame->was_sealed = true;
    return true;
}

void wiretap_skip(wiretap_t *tap) {
    for (tapped_frame_t record; take(&tap->input.wire, &tap->input.taken, &record);) {
        if (tap->clear_frames)
            tap->clear_frames--;
        else
            tap->input.key.next_number++;
        tap->skipped_a_full_record = record.size == AMB_MAX_RECORD_PLAIN_BYTES + AMB_RECORD_OVERHEAD_BYTES;
    }
}

bool wiretap_is_between_frames(const wiretap_t *tap) {
    return tap->input.taken == tap->input.wire.count && !tap->skipped_a_full_record;
}
