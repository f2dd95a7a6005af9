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

char *take_text(amb_reader_t *input, char end) {
    size_t left = amb_reader_left(input);
    const char *start = left ? (const char *)amb_read_span(input, 0) : "", *found = memchr(start, end, left);
    char *text = strndup(start, found ? (size_t)(found - start) : left);
    EXPECT(text);
    amb_read_span(input, found ? (size_t)(found - start) + 1 : left);
    return text;
}

void take_padded(amb_reader_t *input, uint8_t *bytes, size_t size) {
    size_t left = amb_reader_left(input);
    memset(bytes, 0, size);
    amb_read_bytes(input, bytes, left < size ? left : size);
}

bool is_unix_text(const uint8_t *text, size_t size) {
    return size && text[0] < 0x80 && !memchr(text, 0, size) && !memchr(text, '\r', size);
}

void append_as_saved_on_windows(amb_buffer_t *file, const uint8_t *text, size_t size) {
    EXPECT(amb_buffer_append(file, "\xef\xbb\xbf", 3));
    for (size_t i = 0; i < size; i++)
        EXPECT((text[i] != '\n' || amb_array_push(file, '\r')) && amb_array_push(file, text[i]));
}

void append_file(amb_buffer_t *contents, const char *path) {
    FILE *file = fopen(path, "rb");
    EXPECT(file);
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        EXPECT(amb_buffer_append(contents, block, size));
    fclose(file);
}
