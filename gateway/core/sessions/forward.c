#include "gateway/core/sessions/forward.h"

#include "gateway/core/workers/hosting.h"
#include "proto/messages/input.h"

#include <stdio.h>

enum {
    FORWARDING_COST_BYTES = 32, // and the world's name: about what a frame adds on the way to a worker
    MAX_EARLY_BYTES = 4 * AMB_MAX_CLIENT_BODY_BYTES,
};

static void refuse(sessions_t *sessions, client_t *client, int error, const char *what, uint64_t entity,
                   const char *why) {
    char text[AMB_TEXT_BYTES];
    snprintf(text, sizeof text, "%s for entity %llu was dropped: %s", what, (unsigned long long)entity, why);
    sessions->counters->refusals[REFUSED_client_input]++;
    channel_notify(&client->channel, error, text);
}

// Tiny messages must not let a client fill a worker's queue many times faster than it may upload.
static void pay_for_forwarding(client_t *client) {
    client->upload_credit -= (double)(FORWARDING_COST_BYTES + strlen(client->instance->name));
}

// In a handover the old worker passes input on, so it serves until the new one has been heard from.
static worker_t *input_route(const client_t *client, uint64_t id) {
    const entities_t *entities = &client->instance->entities;
    const entity_t *entity = entity_at(entities, entities_find(entities, id));
    if (!entity->id)
        return id == client->viewer.policy.avatar ? client_seat_holder(client) : NULL;
    return rules_owns(&client->viewer.policy, entity) && entity->host ? hosting_of(entity->host)->worker
                                                                      : NULL;
}

bool forward_input(sessions_t *sessions, client_t *client, amb_reader_t *body, int64_t now_ns) {
    amb_input_section_t input = amb_read_input(body);
    if (body->failed ||
        !client_keeps_limit(sessions, client, input.size, "bytes in an input", AMB_MAX_INPUT_BYTES))
        return false;
    // An input that comes before the seat is not acknowledged, so the client repeats it.
    if (!client->instance || !channel_take_input(&client->channel, input.number))
        return true;
    pay_for_forwarding(client);
    player_data_t data = {input.entity ? input.entity : client->viewer.policy.avatar, input.data, input.size};
    worker_t *worker = input_route(client, data.entity);
    const hosting_t *hosting = worker ? hosting_find(worker, client->instance) : NULL;
    if (hosting)
        input.shown_ns = timeline_to_worker_ns(&hosting->host, input.shown_ns, now_ns);
    if (worker && worker_send_input(worker, client_session_name(client), client->seat.number, input.number,
                                    input.shown_ns, data))
        sessions->counters->inputs_forwarded++;
    else if (amb_is_due(&client->next_input_notice_ns, AMB_SECOND, now_ns))
        refuse(sessions, client, AMBIT_EDENIED, "input", data.entity,
               "the player does not own it, or its worker is lost");
    else
        sessions->counters->refusals[REFUSED_client_input]++;
    return true;
}

// Whether an entity is hidden or does not exist must look the same.
static worker_t *message_route(const client_t *client, uint64_t id) {
    const entities_t *entities = &client->instance->entities;
    uint32_t index = entities_find(entities, id);
    if (!id || (!index && id == client->viewer.policy.avatar))
        return client_seat_holder(client);
    const host_t *host = entity_at(entities, index)->host;
    bool sees =
        handles_hold(&client->replica.handles, index) && rules_allow(&client->viewer.policy, entities, index);
    return host && sees ? hosting_of(host)->worker : NULL;
}

static void keep_early_message(sessions_t *sessions, client_t *client, uint64_t entity,
                               const amb_reader_t *body) {
    uint32_t size = (uint32_t)body->size;
    amb_buffer_t *early = &client->early_messages;
    if (early->count + sizeof size + size > MAX_EARLY_BYTES ||
        !amb_array_reserve(early, early->count + sizeof size + size)) {
        refuse(sessions, client, AMBIT_ELIMIT, "a message", entity,
               "256 KiB already wait for the player's seat");
        return;
    }
    amb_buffer_append(early, &size, sizeof size);
    amb_buffer_append(early, body->bytes, size);
}

bool forward_message(sessions_t *sessions, client_t *client, amb_reader_t *body) {
    amb_game_message_t message = amb_read_game_message(body);
    if (body->failed ||
        !client_keeps_limit(sessions, client, message.size, "bytes in a message", AMB_MAX_MESSAGE_BYTES))
        return false;
    if (!client->instance) {
        keep_early_message(sessions, client, message.entity, body);
        return true;
    }
    pay_for_forwarding(client);
    worker_t *worker = message_route(client, message.entity);
    if (worker && worker_send_message(worker, client_session_name(client), client->claims.trusted,
                                      (player_data_t){message.entity, message.data, message.size}))
        sessions->counters->messages_forwarded++;
    else
        refuse(sessions, client, AMBIT_ENOTFOUND, "a message", message.entity,
               "it is not in view, or its worker is lost");
    return true;
}

void forward_early_messages(sessions_t *sessions, client_t *client) {
    const amb_buffer_t *early = &client->early_messages;
    for (size_t at = 0; client->instance && at < early->count;) {
        uint32_t size;
        memcpy(&size, early->items + at, sizeof size);
        amb_reader_t body = amb_reader(early->items + at + sizeof size, size);
        forward_message(sessions, client, &body);
        at += sizeof size + size;
    }
    amb_array_free(&client->early_messages);
}
