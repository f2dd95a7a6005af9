#include "proto/sampled.h"

#include "base/compiler.h"

size_t amb_sampled_offset(const amb_sampled_t *sampled, uint32_t index) {
    size_t offset = 0;
    for (uint32_t before = sampled->present & ((1u << index) - 1); before; before &= before - 1)
        offset += sampled->sizes[amb_lowest_bit(before)];
    return offset;
}

const uint8_t *amb_sampled_get(const amb_sampled_t *sampled, uint32_t index, size_t *size) {
    if (!sampled || index >= AMB_MAX_FIELDS || !sampled->sizes[index])
        return NULL;
    *size = sampled->sizes[index];
    return sampled->bytes + amb_sampled_offset(sampled, index);
}

bool amb_sampled_put(amb_sampled_t *sampled, uint32_t index, const uint8_t *value, size_t size) {
    size_t old_size = sampled->sizes[index], others = sampled->size - old_size;
    if (size > AMBIT_MAX_SAMPLED_BYTES - others)
        return false;
    uint8_t copy[AMBIT_MAX_SAMPLED_BYTES]; // the value may lie in the block
    if (size)
        memcpy(copy, value, size);
    size_t offset = amb_sampled_offset(sampled, index);
    memmove(sampled->bytes + offset + size, sampled->bytes + offset + old_size, others - offset);
    memcpy(sampled->bytes + offset, copy, size);
    sampled->size = (uint8_t)(others + size);
    sampled->sizes[index] = (uint8_t)size;
    sampled->present = (sampled->present & ~(1u << index)) | (uint32_t)(size > 0) << index;
    return true;
}

void amb_write_sampled(amb_writer_t *writer, const amb_sampled_t *sampled) {
    amb_write_u8(writer, (uint8_t)amb_count_bits(sampled->present));
    const uint8_t *value = sampled->bytes;
    for (uint32_t left = sampled->present; left; left &= left - 1) {
        uint8_t index = (uint8_t)amb_lowest_bit(left), size = sampled->sizes[index];
        amb_write_u8(writer, index);
        amb_write_u8(writer, size);
        amb_write_bytes(writer, value, size);
        value += size;
    }
}

void amb_read_sampled(amb_reader_t *reader, amb_sampled_t *sampled) {
    for (unsigned count = amb_read_u8(reader); count && !reader->failed; count--) {
        uint8_t index = amb_read_u8(reader), size = amb_read_u8(reader);
        const uint8_t *value = amb_read_span(reader, size);
        reader->failed = reader->failed || index >= AMB_MAX_FIELDS || sampled->present >> index || !size ||
                         !amb_sampled_put(sampled, index, value, size);
    }
}
