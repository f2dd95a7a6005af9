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

// A record's stride is the largest of this period of STRIDE_TICKS and the one before, so it always covers the
// last STRIDE_TICKS.
static inline void record_add_stride(entity_t *entity, entity_record_t *record, uint32_t tick,
                                     uint64_t steps) {
    uint32_t changed = record->changed_tick;
    if (changed == tick) {
        steps += entity->tick_stride;
    } else if ((changed ^ tick) >= STRIDE_TICKS) {
        record->stride =
            (changed + STRIDE_TICKS) / STRIDE_TICKS == tick / STRIDE_TICKS ? entity->period_stride : 0;
        entity->period_stride = 0;
    }
    uint16_t stride = entity->tick_stride = steps < STRIDE_UNKNOWN ? (uint16_t)steps : STRIDE_UNKNOWN;
    entity->period_stride = stride > entity->period_stride ? stride : entity->period_stride;
    record->stride = stride > record->stride ? stride : record->stride;
}

static inline void record_set_layers(const entities_t *entities, entity_record_t *record, uint64_t rotation,
                                     uint64_t layers) {
    record->layers = layers;
    record->head = (rotation | layers << entities->rotation_width) << AMB_TAG_BITS;
}

// Comes last.
static inline void record_mark_changed(entities_t *entities, uint32_t index, entity_t *entity,
                                       entity_record_t *record, int64_t time_ns) {
    // The entity's next worker may have ticked, or have set its clock, a little earlier than the last.
    record->time_ns = amb_max_ns(record->time_ns, time_ns);
    entities->moved += record->changed_tick != entities->tick;
    record->changed_tick = entities->tick;
    record->resting = false;
    if (!entity->listed_moving) {
        entities->moving.items[entities->moving.count++] = index;
        entity->listed_moving = true;
    }
}
