#include "base/bytes.h"

#include "base/compiler.h"

AMB_NEVER_INLINE static void write_with_care(amb_writer_t *writer, uint64_t value, unsigned count) {
    if (writer->failed || writer->bit + count > writer->capacity * 8) {
        writer->failed = true;
        return;
    }
    if (!count)
        return;
    size_t at = writer->bit / 8;
    unsigned used = writer->bit % 8;
    uint64_t kept = used ? amb_low_bits(writer->bytes[at], used) : 0;
    uint64_t word = amb_little_endian(kept | amb_low_bits(value, count) << used);
    if (at + 8 <= writer->capacity)
        memcpy(writer->bytes + at, &word, 8);
    else
        memcpy(writer->bytes + at, &word, writer->capacity - at);
    writer->bit += count;
}

// Most writes begin at a whole byte, with room to spare.
inline void amb_write_bits(amb_writer_t *writer, uint64_t value, unsigned count) {
    size_t at = writer->bit / 8;
    unsigned used = writer->bit % 8;
    if (!used && !writer->failed && at + 8 <= writer->capacity) {
        uint64_t word = amb_little_endian(amb_low_bits(value, count));
        writer->bit += count;
        memcpy(writer->bytes + at, &word, 8);
    } else {
        write_with_care(writer, value, count);
    }
}

uint8_t amb_read_u8(amb_reader_t *reader) {
    return (uint8_t)amb_read_bits(reader, 8);
}

uint16_t amb_read_u16(amb_reader_t *reader) {
    return (uint16_t)amb_read_bits(reader, 16);
}

uint32_t amb_read_u32(amb_reader_t *reader) {
    return (uint32_t)amb_read_bits(reader, 32);
}

uint64_t amb_read_u64(amb_reader_t *reader) {
    uint64_t low = amb_read_u32(reader);
    return low | (uint64_t)amb_read_u32(reader) << 32;
}

float amb_read_f32(amb_reader_t *reader) {
    uint32_t bits = amb_read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double amb_read_f64(amb_reader_t *reader) {
    uint64_t bits = amb_read_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t amb_read_varint(amb_reader_t *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = amb_read_u8(reader);
        if (shift == 63 && byte > 1)
            break;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return reader->failed ? 0 : value;
    }
    reader->failed = true;
    return 0;
}

int64_t amb_read_svarint(amb_reader_t *reader) {
    uint64_t zigzag = amb_read_varint(reader);
    return (int64_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

void amb_write_u8(amb_writer_t *writer, uint8_t value) {
    amb_write_bits(writer, value, 8);
}

void amb_write_u16(amb_writer_t *writer, uint16_t value) {
    amb_write_bits(writer, value, 16);
}

void amb_write_u32(amb_writer_t *writer, uint32_t value) {
    amb_write_bits(writer, value, 32);
}

void amb_write_u64(amb_writer_t *writer, uint64_t value) {
    amb_write_bits(writer, value, 32);
    amb_write_bits(writer, value >> 32, 32);
}

void amb_write_f32(amb_writer_t *writer, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    amb_write_u32(writer, bits);
}

void amb_write_f64(amb_writer_t *writer, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    amb_write_u64(writer, bits);
}

void amb_write_varint(amb_writer_t *writer, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        amb_write_bits(writer, value | 0x80, 8);
    amb_write_bits(writer, value, 8);
}

void amb_write_svarint(amb_writer_t *writer, int64_t value) {
    amb_write_varint(writer, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

size_t amb_varint_size(uint64_t value) {
    size_t size = 1;
    for (; value >= 0x80; value >>= 7)
        size++;
    return size;
}

void amb_read_align(amb_reader_t *reader) {
    reader->bit = (reader->bit + 7) / 8 * 8;
}

const uint8_t *amb_read_span(amb_reader_t *reader, uint64_t size) {
    amb_read_align(reader);
    if (reader->failed || size > amb_reader_left(reader)) {
        reader->failed = true;
        reader->bit = reader->size * 8;
        return NULL;
    }
    const uint8_t *span = reader->size ? reader->bytes + reader->bit / 8 : (const uint8_t *)"";
    reader->bit += (size_t)size * 8;
    return span;
}

void amb_read_bytes(amb_reader_t *reader, void *bytes, size_t size) {
    const uint8_t *span = amb_read_span(reader, size);
    if (span)
        memcpy(bytes, span, size);
    else
        memset(bytes, 0, size);
}

void amb_write_align(amb_writer_t *writer) {
    writer->bit = amb_writer_size(writer) * 8;
}

void amb_write_bytes(amb_writer_t *writer, const void *bytes, size_t size) {
    amb_write_align(writer);
    if (writer->failed || size > amb_writer_left(writer)) {
        writer->failed = true;
        return;
    }
    if (size)
        memcpy(writer->bytes + writer->bit / 8, bytes, size);
    writer->bit += size * 8;
}
