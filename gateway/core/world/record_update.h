// What a new pose does to an entity's record, once the arithmetic is done.
// Both movers share it, inline.
#pragma once

#include "gateway/core/world/entities.h"
#include "grid/base/durations.h"
#include "proto/pose_section.h"

static inline uint64_t record_rotation(const amb_pose_format_t *format, const float rotation[4]) {
    return format->rotation == AMBIT_ROTATION_YAW ? amb_angle_encode(rotation[0], format->rotation_bits)
                                                  : amb_rotation_encode(format, rotation);
}

// The rotation that record_set_layers was last given.
static inline uint64_t record_coded_rotation(const entities_t *entities, const entity_record_t *record) {
    return amb_low_bits(record->head >> AMB_TAG_BITS, entities->rotation_width);
}

// For an entity in the regions.
static inline void record_add_travel(entities_t *entities, uint32_t index, body_t *body, uint32_t units) {
    pace_t *pace = &entities->pace;
    uint32_t travel = units + (body->travel_tick == (uint16_t)entities->tick ? body->travel : 0);
    pace->brisk += travel > pace->limit / 2;
    if (travel > pace->limit) {
        pace->outran += !(entity_traits(entities, index) & TRAIT_STRAYED);
        entities_note(entities, index, TRAIT_STRAYED);
        return;
    }
    pace->drift = travel > pace->drift ? travel : pace->drift;
    body->travel = (uint16_t)travel;
    body->travel_tick = (uint16_t)entities->tick;
}

// A record's stride is the largest of this period of STRIDE_TICKS and the one before, so it always covers the
// last STRIDE_TICKS.
static inline void record_add_stride(body_t *body, entity_record_t *record, uint32_t tick, uint64_t steps) {
    uint32_t changed = record->changed_tick;
    if (changed == tick) {
        steps += body->tick_stride;
    } else if ((changed ^ tick) >= STRIDE_TICKS) {
        record->stride =
            (changed + STRIDE_TICKS) / STRIDE_TICKS == tick / STRIDE_TICKS ? body->period_stride : 0;
        body->period_stride = 0;
    }
    uint16_t stride = body->tick_stride = steps < STRIDE_UNKNOWN ? (uint16_t)steps : STRIDE_UNKNOWN;
    body->period_stride = stride > body->period_stride ? stride : body->period_stride;
    record->stride = stride > record->stride ? stride : record->stride;
}

static inline void record_set_layers(const entities_t *entities, entity_record_t *record, uint64_t rotation,
                                     uint64_t layers) {
    record->layers = layers;
    record->head = (rotation | layers << entities->rotation_width) << AMB_TAG_BITS;
}

// Comes last.
static inline void record_mark_changed(entities_t *entities, uint32_t index, entity_record_t *record,
                                       int64_t time_ns) {
    // The entity's next worker may have ticked, or have set its clock, a little earlier than the last.
    record->time_ns = amb_max_ns(record->time_ns, time_ns);
    entities->moved += record->changed_tick != entities->tick;
    record->changed_tick = entities->tick;
    if (record->resting && !entity_at(entities, index)->listed_moving) {
        entities->moving.items[entities->moving.count++] = index;
        entity_at(entities, index)->listed_moving = true;
    }
    record->resting = false;
}
