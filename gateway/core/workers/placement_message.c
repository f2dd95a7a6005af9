#include "gateway/core/workers/placement_message.h"

#include "base/bytes.h"

static void write_spot(amb_writer_t *writer, spot_t spot) {
    amb_write_u32(writer, spot.instance);
    amb_write_u64(writer, spot.along);
}

Amb__Link__Placement *placement_to_message(const placement_figures_t *figures, listed_placement_t *listed) {
    if (!figures->takes_part)
        return NULL;
    amb_writer_t samples = amb_writer(listed->samples, sizeof listed->samples),
                 ranges = amb_writer(listed->ranges, sizeof listed->ranges);
    for (size_t i = 0; i < figures->sample_count; i++) {
        write_spot(&samples, figures->samples[i]);
        amb_write_u8(&samples, figures->samples[i].level);
    }
    for (size_t i = 0; i < figures->plan.count; i++) {
        write_spot(&ranges, figures->plan.items[i].start);
        amb_write_u64(&ranges, figures->plan.items[i].owner);
    }
    Amb__Link__Placement *message = &listed->message;
    amb__link__placement__init(message);
    message->players = figures->players;
    message->samples = (ProtobufCBinaryData){amb_writer_size(&samples), listed->samples};
    message->plan_number = figures->follows.number;
    message->plan_author = figures->follows.author;
    message->ranges = (ProtobufCBinaryData){amb_writer_size(&ranges), listed->ranges};
    message->held = figures->is_held;
    return message;
}

static spot_t read_spot(amb_reader_t *reader) {
    spot_t spot = {.instance = amb_read_u32(reader)};
    spot.along = amb_read_u64(reader);
    reader->failed |= !spot_is_before(spot, SPOT_END);
    return spot;
}

static bool read_samples(ProtobufCBinaryData bytes, placement_figures_t *figures) {
    figures->sample_count = figures->players < PLACEMENT_SAMPLES ? figures->players : PLACEMENT_SAMPLES;
    if (bytes.len != (size_t)figures->sample_count * SAMPLE_BYTES)
        return false;
    amb_reader_t reader = amb_reader(bytes.data, bytes.len);
    for (spot_t *sample = figures->samples; sample < figures->samples + figures->sample_count; sample++) {
        *sample = read_spot(&reader);
        sample->level = amb_read_u8(&reader);
        reader.failed |= sample->level > CURVE_MAX_LEVEL;
    }
    return !reader.failed;
}

static bool read_plan(ProtobufCBinaryData bytes, plan_t *plan) {
    if (bytes.len % RANGE_BYTES || bytes.len / RANGE_BYTES > PLAN_MAX_RANGES)
        return false;
    plan->count = bytes.len / RANGE_BYTES;
    amb_reader_t reader = amb_reader(bytes.data, bytes.len);
    for (plan_range_t *range = plan->items; range < plan->items + plan->count; range++) {
        range->start = read_spot(&reader);
        range->owner = amb_read_u64(&reader);
    }
    return !reader.failed && plan_is_in_order(plan);
}

bool placement_from_message(const Amb__Link__Placement *message, placement_figures_t *figures) {
    if (!message)
        return true;
    figures->takes_part = true;
    figures->players = message->players;
    figures->follows = (plan_name_t){message->plan_number, message->plan_author};
    figures->is_held = message->held;
    return read_samples(message->samples, figures) && read_plan(message->ranges, &figures->plan);
}
