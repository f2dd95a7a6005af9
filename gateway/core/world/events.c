#include "gateway/core/world/events.h"

enum { MAX_TICK_EVENTS = 1 << 20, MAX_TICK_EVENT_BYTES = 64 * 1024 * 1024, EVENT_OVERHEAD_BYTES = 10 };

static bool chain(events_t *events, entities_t *entities, event_t *event) {
    uint32_t index = (uint32_t)events->all.count + 1;
    if (event->is_replayed)
        return amb_array_push(&events->replayed, index);
    if (event->target == EVENT_TO_PLAYER) {
        event->previous = (uint32_t)amb_map_get(&events->last_by_player, event->id);
        return amb_map_put(&events->last_by_player, event->id, index);
    }
    if (event->target != EVENT_TO_ENTITY || event->ghost)
        return amb_array_push(&events->unchained, index);
    event->previous = entity_at(entities, event->entity)->last_event;
    entity_at(entities, event->entity)->last_event = index;
    entities_mark_dirty(entities, event->entity, TRAIT_EVENTS);
    return true;
}

int events_add(events_t *events, entities_t *entities, event_t event, const uint8_t *data, size_t size) {
    size_t charged = events->data.count + events->all.count * EVENT_OVERHEAD_BYTES;
    if (size > AMB_MAX_MESSAGE_BYTES || events->all.count >= MAX_TICK_EVENTS ||
        charged + size > MAX_TICK_EVENT_BYTES)
        return AMBIT_ELIMIT;
    event.data_at = (uint32_t)events->data.count;
    event.size = (uint32_t)size;
    if (!amb_array_reserve(&events->all, events->all.count + 1) ||
        !amb_array_reserve(&events->data, event.data_at + size + 1) || !chain(events, entities, &event))
        return AMBIT_ENOMEM;
    amb_buffer_append(&events->data, data, size);
    amb_array_append(&events->all, event);
    return 0;
}

bool events_keep_relatives(events_t *events, event_t *event, const uint64_t *descendants,
                           size_t descendant_count, const uint64_t *owners, size_t owner_count) {
    amb_u64s_t *relatives = &events->relatives;
    event->relatives_at = (uint32_t)relatives->count;
    event->descendant_count =
        (uint16_t)(descendant_count < AMB_MAX_FAMILY ? descendant_count : AMB_MAX_FAMILY);
    event->owner_count = (uint16_t)(owner_count < AMB_MAX_FAMILY ? owner_count : AMB_MAX_FAMILY);
    size_t count = relatives->count + event->descendant_count + event->owner_count;
    if (count > MAX_TICK_EVENT_BYTES / sizeof(uint64_t) || !amb_array_reserve(relatives, count)) {
        event->descendant_count = event->owner_count = 0;
        return false;
    }
    for (size_t i = 0; i < event->descendant_count; i++)
        amb_array_append(relatives, descendants[i]);
    for (size_t i = 0; i < event->owner_count; i++)
        amb_array_append(relatives, owners[i]);
    return true;
}

// No client has been found to be behind a stream that began in this tick, so none may take its events.
void events_lose_stream(events_t *events, const event_stream_t *stream) {
    bool is_unsettled = stream->is_new && (stream->first_after || stream->is_broken);
    if (stream->through && !is_unsettled)
        amb_array_append(&events->lost_streams,
                         (lost_stream_t){stream->source, stream->is_interrupted ? stream->interrupted_after
                                                                                : stream->through});
    for (size_t i = stream->first_index; is_unsettled && i && i <= events->all.count; i++)
        events->all.items[i - 1].is_dropped |= events->all.items[i - 1].source == stream->source;
}

static bool is_gone(const entities_t *entities, uint32_t index) {
    return entity_traits(entities, index) & TRAIT_GONE;
}

// A ghost of the living entity itself is no predecessor.
static bool has_successor(const entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    uint32_t living = is_gone(entities, index) ? entities_find(entities, entity->id) : 0;
    return living && !(entity->is_ghost && entity->birth == entity_at(entities, living)->birth);
}

bool events_reserve(events_t *events, const entities_t *entities) {
    size_t reused = 0;
    for (size_t i = 0; i < entities->dirty.count; i++)
        reused += has_successor(entities, entities->dirty.items[i]);
    return amb_array_reserve(&events->unchained, events->all.count) &&
           (!reused || amb_map_reserve(&events->reused_ids, reused));
}

// A ghost's entity may have come later in its commit than the event.
static void find_entity(event_t *event, entities_t *entities) {
    uint32_t living = event->entity ? 0 : entities_find(entities, event->id);
    if (living && entity_at(entities, living)->birth == event->birth)
        event->entity = living;
    if (event->entity)
        entities_mark_dirty(entities, event->entity, TRAIT_EVENTS);
}

void events_prepare(events_t *events, entities_t *entities) {
    for (size_t i = 0; i < entities->dirty.count; i++)
        if (has_successor(entities, entities->dirty.items[i]))
            amb_map_put(&events->reused_ids, entity_at(entities, entities->dirty.items[i])->id, 1);
    for (uint32_t i = 0; i < events->all.count; i++) {
        event_t *event = &events->all.items[i];
        if (event->ghost)
            find_entity(event, entities);
        else if (event->entity && !event->is_replayed && is_gone(entities, event->entity))
            amb_array_append(&events->unchained, i + 1);
    }
}

void events_clear(events_t *events) {
    events->relatives.count = 0;
    events->all.count = events->data.count = events->unchained.count = events->replayed.count = 0;
    events->lost_streams.count = 0;
    events->has_new_streams = false;
    amb_map_clear(&events->last_by_player);
    amb_map_clear(&events->reused_ids);
}

void events_free(events_t *events) {
    amb_array_free(&events->relatives);
    amb_array_free(&events->all);
    amb_array_free(&events->data);
    amb_array_free(&events->unchained);
    amb_array_free(&events->replayed);
    amb_array_free(&events->lost_streams);
    amb_map_free(&events->last_by_player);
    amb_map_free(&events->reused_ids);
}
