#include "tests/fuzz/support/fuzz.h"

enum { RECORD_HEADER_BYTES = 3 };

bool next_record(amb_reader_t *input, fuzz_record_t *record) {
    if (amb_reader_left(input) < RECORD_HEADER_BYTES)
        return false;
    record->action = amb_read_u8(input);
    record->size = amb_read_u16(input);
    if (record->size > amb_reader_left(input))
        record->size = amb_reader_left(input);
    record->bytes = amb_read_span(input, record->size);
    return true;
}

void append_record(amb_buffer_t *seed, uint8_t action, const void *bytes, size_t size) {
    uint8_t header[RECORD_HEADER_BYTES] = {action, (uint8_t)size, (uint8_t)(size >> 8)};
    EXPECT(size <= UINT16_MAX && amb_buffer_append(seed, header, sizeof header) &&
           (!size || amb_buffer_append(seed, bytes, size)));
}
