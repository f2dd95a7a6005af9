#include "proto/pose_section.h"

#include "grid/bit_coord.h"
#include "proto/kind.h"

static uint64_t gather(uint64_t word) {
    word &= 0x381c0e07;
    word = (word | word >> 6) & 0xfc003f;
    return word | word >> 12; // nearest_with ignores what stays above the 12 bits
}

_Static_assert(AMB_LAYERS == 5 && AMB_LAYER_BITS == 3, "spread and gather move four digits of three bits");

static int64_t nearest_with(int64_t latest, uint64_t low, unsigned width) {
    int64_t change = (int64_t)((low - (uint64_t)latest) << (64 - width)) >> (64 - width);
    return (int64_t)((uint64_t)latest + (uint64_t)change);
}

void amb_apply_layers(int64_t steps[3], uint64_t word, unsigned layers, unsigned vertical_drop) {
    const unsigned level = AMB_FIRST_LAYER_BITS, upright = level - vertical_drop,
                   width = amb_axis_width(layers);
    uint64_t further = word >> (2 * level + upright);
    uint64_t x = amb_low_bits(word, level) | gather(further) << level;
    uint64_t y = amb_low_bits(word >> level, upright) | gather(further >> 3) << upright;
    uint64_t z = amb_low_bits(word >> (level + upright), level) | gather(further >> 6) << level;
    steps[0] = nearest_with(steps[0], x, width);
    steps[1] = nearest_with(steps[1], y, width - vertical_drop);
    steps[2] = nearest_with(steps[2], z, width);
}

static float source_coordinate(const amb_whole_record_t *record, int axis) {
    return (float)(record->pose->steps[axis] - record->anchor[axis]) / AMB_SOURCE_STEPS_PER_M;
}

void amb_write_whole_record(amb_writer_t *writer, const amb_pose_format_t *format,
                            const amb_whole_record_t *record) {
    if (format->codec == AMB_CODEC_SOURCE) {
        amb_write_vec3_coord(writer,
                             (ambit_vec3f_t){source_coordinate(record, 0), source_coordinate(record, 1),
                                             source_coordinate(record, 2)});
        amb_write_bits(writer, record->pose->rotation[0], amb_rotation_width(format));
    } else if (format->codec == AMB_CODEC_EXACT) {
        amb_write_u32(writer, record->handle);
        amb_write_u8(writer, amb_kind_byte(record->kind));
        amb_write_whole_pose(writer, format, record->pose);
        amb_write_u8(writer, record->flags);
    } else {
        amb_write_whole_pose(writer, format, record->pose);
    }
}

static void read_whole_record(amb_pose_reader_t *reader, amb_pose_record_t *record) {
    amb_reader_t *bits = &reader->bits;
    if (reader->format->codec == AMB_CODEC_SOURCE) {
        ambit_vec3f_t local = amb_read_vec3_coord(bits);
        record->pose = (amb_coded_pose_t){.steps = {(int64_t)(local.x * AMB_SOURCE_STEPS_PER_M),
                                                    (int64_t)(local.y * AMB_SOURCE_STEPS_PER_M),
                                                    (int64_t)(local.z * AMB_SOURCE_STEPS_PER_M)}};
        record->pose.rotation[0] = amb_read_bits(bits, reader->rotation_width);
    } else if (reader->format->codec == AMB_CODEC_EXACT) {
        // Kind and flags repeat the entity record, which is restated whenever they change.
        record->handle = amb_read_u32(bits);
        amb_read_u8(bits);
        record->pose = amb_read_whole_pose(bits, reader->format);
        amb_read_u8(bits);
    } else {
        record->pose = amb_read_whole_pose(bits, reader->format);
    }
}

amb_pose_reader_t amb_pose_reader(amb_reader_t body, const amb_pose_format_t *format,
                                  int64_t header_time_ns) {
    return (amb_pose_reader_t){.bits = body,
                               .format = format,
                               .rotation_width = amb_rotation_width(format),
                               .time_ns = header_time_ns,
                               .times_ns = {header_time_ns},
                               .time_count = 1};
}

static void begin_run(amb_pose_reader_t *reader) {
    amb_reader_t *bits = &reader->bits;
    amb_pose_run_t run = {.tag = (unsigned)amb_read_bits(bits, AMB_TAG_BITS)};
    run.handles = (unsigned)amb_read_bits(bits, AMB_RUN_COUNT_BITS) + 1;
    size_t map_bits = amb_read_bits(bits, 1) ? run.handles : 0;
    bits->failed |= run.tag < AMB_TAG_FIRST_LAYERED || map_bits > 8 * bits->size - bits->bit;
    if (bits->failed)
        return;
    run.map_bit = map_bits ? bits->bit : 0;
    bits->bit += map_bits;
    reader->run = run;
}

static void read_extra(amb_pose_reader_t *reader, amb_pose_record_t *record, uint64_t *refinement) {
    amb_reader_t *bits = &reader->bits;
    uint64_t extra = amb_read_bits(bits, AMB_EXTRA_BITS);
    if (extra == AMB_EXTRA_MASK) {
        reader->mask = amb_read_varint(bits);
    } else if (extra == AMB_EXTRA_LEAD) {
        uint64_t lead_us = amb_read_varint(bits);
        bits->failed |= lead_us > UINT32_MAX;
        record->lead_us = (uint32_t)lead_us;
    } else {
        bits->failed |= extra != AMB_EXTRA_REFINEMENT;
        *refinement = amb_read_bits(bits, amb_refinement_width(reader->format));
    }
}

// False at the end.
static bool read_operation(amb_pose_reader_t *reader, amb_pose_record_t *record, uint64_t *refinement) {
    amb_reader_t *bits = &reader->bits;
    uint64_t value;
    switch (amb_read_bits(bits, AMB_TAG_BITS)) {
    case AMB_OPERATION_END:
        return false;
    case AMB_OPERATION_SEEK:
        value = amb_read_varint(bits);
        bits->failed |= value >= AMB_MAX_HANDLES || reader->cursor >= AMB_MAX_HANDLES;
        reader->cursor += (uint32_t)value;
        break;
    case AMB_OPERATION_NEW_TIME:
        reader->time_ns = (int64_t)((uint64_t)reader->time_ns + (uint64_t)amb_read_svarint(bits));
        if (reader->time_count < AMB_LISTED_TIMES)
            reader->times_ns[reader->time_count++] = reader->time_ns;
        break;
    case AMB_OPERATION_LISTED_TIME:
        value = amb_read_bits(bits, AMB_TAG_BITS);
        bits->failed |= value >= reader->time_count;
        reader->time_ns = reader->times_ns[value];
        break;
    case AMB_OPERATION_RESTING:
        record->resting = true;
        break;
    case AMB_OPERATION_GUARD:
        record->guarded = true;
        record->guard = (uint16_t)amb_read_bits(bits, AMB_GUARD_BITS);
        break;
    case AMB_OPERATION_RUN:
        begin_run(reader);
        break;
    default:
        read_extra(reader, record, refinement);
    }
    return !bits->failed;
}

static unsigned next_tag(amb_pose_reader_t *reader) {
    if (!reader->run.handles)
        return (unsigned)amb_read_bits(&reader->bits, AMB_TAG_BITS);
    unsigned tag = amb_run_tag(&reader->run, reader->bits.bytes);
    amb_run_advance(&reader->run);
    return tag;
}

bool amb_next_pose_record(amb_pose_reader_t *reader, amb_pose_record_t *record) {
    amb_reader_t *bits = &reader->bits;
    record->resting = record->guarded = false;
    record->lead_us = 0;
    uint64_t refinement = 0;
    unsigned tag;
    while ((tag = next_tag(reader)) < AMB_TAG_FIRST_LAYERED) {
        if (tag == AMB_TAG_SKIP)
            reader->cursor++;
        else if (!read_operation(reader, record, &refinement))
            return false;
    }
    record->handle = reader->cursor++;
    record->time_ns = reader->time_ns;
    if (tag == AMB_TAG_WHOLE) {
        record->layers = 0;
        read_whole_record(reader, record);
    } else {
        record->layers = tag - AMB_TAG_FIRST_LAYERED + 1;
        record->pose.rotation[0] = amb_read_bits(bits, reader->rotation_width);
        record->word = amb_read_bits(bits, amb_layers_width(record->layers, reader->format->vertical_drop));
        bits->failed |= reader->format->codec != AMB_CODEC_CELL;
    }
    if (reader->format->codec != AMB_CODEC_EXACT)
        record->pose.rotation[1] = refinement;
    record->mask = reader->mask;
    amb_read_masked(bits, record->mask, record->sampled);
    bits->failed |= record->handle >= AMB_MAX_HANDLES;
    return !bits->failed;
}
