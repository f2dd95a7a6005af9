// The public interface: the calls that generated code makes. Each is the codec and then a raw call, or the
// other way round.
#include "client_api/client.h"

#include "base/durations.h"
#include "proto/schema/codec.h"

const ambit_schema_t *ambit_client_schema(const ambit_client_t *client) {
    return client->session.schemas.own;
}

const ambit_schema_t *ambit_client_world_schema(const ambit_client_t *client, size_t place) {
    const amb_client_schemas_t *schemas = &client->session.schemas;
    return place < schemas->count ? schemas->of_world[schemas->count - 1 - place] : NULL;
}

const char *ambit_client_error_text(const ambit_client_t *client) {
    return client->fault.text;
}

// As get_entity would give it, or AMBIT_ENOTFOUND.
static int latest_kind(const ambit_client_t *client, uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    return ambit_client_get_entity(client, id, &entity) ? AMBIT_ENOTFOUND : entity.wide_kind;
}

// A destroyed entity is still drawn for a while, also if its id has gone to another kind.
static int drawn_kind(const ambit_client_t *client, uint64_t id) {
    const amb_view_t *view = &client->replica.view;
    const amb_entity_t *entity = amb_view_find(view, id);
    const amb_track_t *drawn =
        view->scene ? amb_scene_drawn(view->scene, id, entity ? entity->track : NULL) : NULL;
    return drawn ? drawn->kind : entity ? entity->kind : AMBIT_ENOTFOUND;
}

// Returns the field's index. Another kind may have another field there.
static int find_index(const ambit_client_t *client, int kind, ambit_schema_key_t key) {
    const ambit_schema_t *schema = ambit_client_schema(client);
    const amb_item_t *item = amb_schema_item(schema, key);
    if (!item)
        return AMBIT_ESCHEMA;
    return kind >= 0 && ambit_schema_field(schema, (uint32_t)kind, item->id) == key ? (int)item->id
                                                                                    : AMBIT_ENOTFOUND;
}

static int clear(void *value, size_t value_size, int error) {
    memset(value, 0, value_size);
    return error;
}

int ambit_client_get_value(const ambit_client_t *client, uint64_t id, ambit_schema_key_t key, void *value,
                           size_t value_size) {
    const uint8_t *bytes = NULL;
    int index = find_index(client, latest_kind(client, id), key);
    int size = index < 0 ? index : ambit_client_get_field(client, id, (uint32_t)index, &bytes);
    if (size < 0)
        return clear(value, value_size, size);
    return ambit_schema_decode(ambit_client_schema(client), key, bytes, (size_t)size, value, value_size,
                               NULL);
}

int ambit_client_draw_value(const ambit_client_t *client, uint64_t id, ambit_schema_key_t key, void *value,
                            size_t value_size) {
    ambit_blend_t blend;
    int index = find_index(client, drawn_kind(client, id), key);
    int error = index < 0 ? index : ambit_client_draw_field(client, id, (uint32_t)index, &blend);
    if (error)
        return clear(value, value_size, error);
    return ambit_schema_mix(ambit_client_schema(client), key, &blend, value, value_size);
}

ambit_schema_key_t ambit_client_event_key(const ambit_client_t *client, const ambit_client_event_t *event) {
    const ambit_schema_t *schema = ambit_client_schema(client);
    if (event->type == AMBIT_CLIENT_FIELD)
        return ambit_schema_field(schema, event->wide_kind, (uint32_t)event->number);
    return event->type == AMBIT_CLIENT_EVENT
               ? ambit_schema_find(schema, AMBIT_SCHEMA_EVENT, (uint32_t)event->number)
               : 0;
}

bool ambit_client_read_value(const ambit_client_t *client, const ambit_client_event_t *event,
                             ambit_schema_key_t key, void *value, size_t value_size) {
    return key && ambit_client_event_key(client, event) == key &&
           (event->data || event->type != AMBIT_CLIENT_FIELD) &&
           !ambit_schema_decode(ambit_client_schema(client), key, event->data, event->data_size, value,
                                value_size, NULL);
}

// A part has a fixed place, so bytes that an insertion or a removal has moved count as changed.
static bool touches(const ambit_client_event_t *event, size_t start, size_t end) {
    int64_t shift = 0;
    size_t settled = 0;
    for (const ambit_field_change_t *change = event->changes; change < event->changes + event->change_count;
         change++) {
        if (start < (size_t)change->offset + change->size && end > (shift ? settled : change->offset))
            return true;
        settled = (size_t)change->offset + change->size;
        shift += (int64_t)change->size - change->old_size;
    }
    size_t longer_size = event->data_size + (shift < 0 ? (size_t)-shift : 0);
    return shift && start < longer_size && end > settled;
}

// An element of zeros may take the place of unused room, which changes only the count.
static bool may_be_new_zeros(const ambit_client_event_t *event, const amb_part_t *part) {
    size_t at = part->start;
    while (at < part->end && at < event->data_size && !event->data[at])
        at++;
    return at == part->end && part->count_end && touches(event, part->count_start, part->count_end);
}

bool ambit_client_part_changed(const ambit_client_t *client, const ambit_client_event_t *event,
                               ambit_schema_key_t key, const uint32_t *path, size_t depth) {
    const amb_item_t *item = amb_schema_item(ambit_client_schema(client), key);
    amb_part_t part;
    return item && event->type == AMBIT_CLIENT_FIELD && ambit_client_event_key(client, event) == key &&
           amb_type_find_part(item->type, path, depth, &part) &&
           (!event->data || touches(event, part.start, part.end) || may_be_new_zeros(event, &part));
}

// Returns the size. A value that is bad once is often bad in every frame, so the log gets one a second.
static int encode(ambit_client_t *client, ambit_schema_section_t section, ambit_schema_key_t key,
                  const void *value, size_t value_size) {
    const ambit_schema_t *schema = ambit_client_schema(client);
    ambit_schema_fault_t fault;
    const amb_item_t *item = amb_schema_sized_item(schema, key, value_size, &fault);
    if (item && item->section != section)
        return AMBIT_EINVAL;
    if (item && !amb_array_reserve(&client->encoded, item->max_bytes))
        return AMBIT_ENOMEM;
    int size =
        item ? amb_item_encode(schema, item, value, client->encoded.items, NULL, &fault) : AMBIT_ESCHEMA;
    if (size >= 0)
        return size;
    memcpy(client->fault.text, fault.text, strlen(fault.text) + 1);
    if (amb_is_due(&client->next_fault_log_ns, AMB_SECOND, amb_client_now_ns(client)))
        amb_log(&client->session.log, AMBIT_LOG_WARNING, "not sent: %s", fault.text);
    return size;
}

int64_t ambit_client_send_input_value(ambit_client_t *client, uint64_t entity, ambit_schema_key_t key,
                                      const void *value, size_t value_size) {
    int size = encode(client, AMBIT_SCHEMA_INPUT, key, value, value_size);
    return size < 0 ? size : ambit_client_send_input(client, entity, client->encoded.items, (size_t)size);
}

int64_t ambit_client_send_shot_value(ambit_client_t *client, uint64_t entity, ambit_schema_key_t key,
                                     const void *value, size_t value_size, const uint64_t *targets,
                                     size_t count) {
    int size = encode(client, AMBIT_SCHEMA_INPUT, key, value, value_size);
    return size < 0
               ? size
               : ambit_client_send_shot(client, entity, client->encoded.items, (size_t)size, targets, count);
}

int ambit_client_send_message_value(ambit_client_t *client, uint64_t entity, ambit_schema_key_t key,
                                    const void *value, size_t value_size) {
    int size = encode(client, AMBIT_SCHEMA_MESSAGE, key, value, value_size);
    return size < 0 ? size : ambit_client_send_message(client, entity, client->encoded.items, (size_t)size);
}
