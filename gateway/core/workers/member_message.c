#include "gateway/core/workers/member_message.h"

#include "base/list_text.h"
#include "gateway/core/workers/placement_message.h"
#include "gateway/core/workers/send.h"
#include "grid/vec3.h"
#include "proto/name.h"

#include <stdio.h>

AMB_ASSERT_SAME_VALUE(MEMBER_DRAINING, AMB__LINK__HEALTH__HEALTH_DRAINING);

typedef struct listed_area {
    Amb__Link__Area message;
    amb_box_message_t bounds;
} listed_area_t;

static Amb__Link__Area *list_area(listed_area_t *listed, const member_area_t *area) {
    amb__link__area__init(&listed->message);
    amb_box_to_message(&area->bounds, &listed->bounds);
    listed->message.world = unconst(area->world);
    listed->message.clients = area->clients;
    listed->message.bounds = &listed->bounds.message;
    return &listed->message;
}

bool member_pack(const member_t *member, amb_buffer_t *bytes) {
    char address_texts[AMB_MAX_ADDRESSES][AMB_ADDRESS_TEXT_BYTES], *addresses[AMB_MAX_ADDRESSES];
    for (uint32_t i = 0; i < member->addresses.count; i++)
        amb_address_format(&member->addresses.items[i], addresses[i] = address_texts[i]);
    listed_area_t listed_areas[MEMBER_MAX_AREAS];
    Amb__Link__Area *areas[MEMBER_MAX_AREAS];
    for (uint32_t i = 0; i < member->area_count; i++)
        areas[i] = list_area(&listed_areas[i], &member->areas[i]);

    Amb__Link__Member message = AMB__LINK__MEMBER__INIT;
    message.gateway = member->id;
    message.version = member->version;
    message.pool = unconst(member->pool);
    message.addresses = addresses;
    message.n_addresses = member->addresses.count;
    message.urls = unconst(member->urls);
    message.http = unconst(member->http);
    message.health = (Amb__Link__Health)member->health;
    message.clients = member->clients;
    message.max_clients = member->max_clients;
    message.entities = member->entities;
    message.workers = member->workers;
    message.busy = member->busy;
    message.known_hash = member->known_hash;
    message.areas = areas;
    message.n_areas = member->area_count;
    listed_placement_t placement;
    message.placement = placement_to_message(&member->placement, &placement);

    if (!amb_array_reserve(bytes, amb__link__member__get_packed_size(&message)))
        return false;
    bytes->count = amb__link__member__pack(&message, bytes->items);
    return true;
}

// Such text is safe in a log, in a terminal and in JSON.
static bool read_text(const char *text, char *field, size_t capacity) {
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            return false;
    return (size_t)snprintf(field, capacity, "%s", text) < capacity;
}

static bool are_websocket_urls(const char *list) {
    const char *url;
    for (size_t length; amb_list_next(&list, &url, &length);) {
        size_t scheme = strncmp(url, "wss://", 6) == 0 ? 6 : strncmp(url, "ws://", 5) == 0 ? 5 : length;
        if (length <= scheme)
            return false;
    }
    return true;
}

static bool read_addresses(const Amb__Link__Member *message, amb_address_list_t *list) {
    if (!message->n_addresses || message->n_addresses > AMB_MAX_ADDRESSES)
        return false;
    for (; list->count < message->n_addresses; list->count++)
        if (amb_address_parse(message->addresses[list->count], 0, &list->items[list->count]))
            return false;
    return true;
}

static bool read_area(const Amb__Link__Area *message, member_area_t *area) {
    area->clients = message->clients;
    area->bounds = amb_box_from_message(message->bounds);
    return amb_is_name(message->world) && read_text(message->world, area->world, sizeof area->world) &&
           amb_vec3_is_finite(area->bounds.min) && amb_vec3_is_finite(area->bounds.max) &&
           amb_box_is_ordered(&area->bounds);
}

bool member_unpack(amb_arena_t *arena, ProtobufCBinaryData bytes, member_t *member) {
    const Amb__Link__Member *message =
        bytes.len <= AMB_MAX_MEMBER_BYTES
            ? amb_unpack(arena, &amb__link__member__descriptor, bytes.data, bytes.len)
            : NULL;
    if (!message || !message->gateway || (unsigned)message->health > MEMBER_DRAINING ||
        !(message->busy >= 0 && message->busy <= 1) || message->n_areas > MEMBER_MAX_AREAS)
        return false;
    *member = (member_t){.id = message->gateway,
                         .version = message->version,
                         .health = (member_health_t)message->health,
                         .clients = message->clients,
                         .max_clients = message->max_clients,
                         .entities = message->entities,
                         .workers = message->workers,
                         .busy = message->busy,
                         .known_hash = message->known_hash};
    for (; member->area_count < message->n_areas; member->area_count++)
        if (!read_area(message->areas[member->area_count], &member->areas[member->area_count]))
            return false;
    return placement_from_message(message->placement, &member->placement) && amb_is_name(message->pool) &&
           read_text(message->pool, member->pool, sizeof member->pool) &&
           read_addresses(message, &member->addresses) && are_websocket_urls(message->urls) &&
           read_text(message->urls, member->urls, sizeof member->urls) &&
           read_text(message->http, member->http, sizeof member->http);
}
