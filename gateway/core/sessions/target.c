#include "gateway/core/sessions/target.h"

#include "gateway/core/workers/hosting.h"
#include "proto/tags.h"

#define ADMISSION_NS (10 * AMB_SECOND) // that a message waits for its entity to come into view

static const entity_t *find_entity(const client_t *client, uint64_t id) {
    const entities_t *entities = &client->instance->entities;
    return entity_at(entities, entities_find(entities, id));
}

// Whether an entity is hidden or does not exist must look the same.
admittance_t target_admit(const client_t *client, uint64_t id, bool is_input, const queued_t *item,
                          int64_t now_ns) {
    const policy_t *policy = &client->viewer.policy;
    if (!id || (item->for_avatar && !find_entity(client, id)->id))
        return policy->trusted ? REFUSED : ADMITTED;
    if (item->world_serial != client->channel.world_serial)
        return REFUSED;
    const entities_t *entities = &client->instance->entities;
    uint32_t index = entities_find(entities, id);
    if (!index     ? id == policy->avatar
        : is_input ? rules_owns(policy, entity_at(entities, index))
                   : handles_hold(&client->replica.handles, index) && rules_allow(policy, entities, index))
        return ADMITTED;
    bool may_come = item->is_repeat || !client->replica.told_complete;
    return may_come && now_ns - item->arrived_ns < ADMISSION_NS ? UNDECIDED : REFUSED;
}

void target_forget_route(const client_t *client, send_queue_t *queue) {
    send_queue_abandon_link(queue);
    queue->holder_serial = 0;
    *queue->holder = *queue->taker = 0;
    queue->world_serial = client->channel.world_serial;
    memcpy(queue->world, client->instance->name, sizeof queue->world);
}

// The holder stays the route when the gateway loses sight of the entity, since the worker knows where it is.
worker_t *target_route(const workers_t *workers, const client_t *client, send_queue_t *queue) {
    const host_t *host = NULL;
    if (queue->world_serial == client->channel.world_serial) {
        const entity_t *entity = find_entity(client, queue->entity);
        bool is_seat = !entity->id && (!queue->entity || queue->entity == client->viewer.policy.avatar);
        host = is_seat ? amb_map_get_pointer(&client->instance->hosts_by_serial, client->seat.holder_serial)
                       : entity->host;
    }
    if (host && host->serial != queue->holder_serial) {
        queue->holder_serial = host->serial;
        memcpy(queue->holder, hosting_of(host)->worker->name, sizeof queue->holder);
        *queue->taker = 0;
        queue->retry_ns = 0;
    }
    worker_t *taker = *queue->taker ? workers_find(workers, queue->taker) : NULL;
    worker_t *worker = taker ? taker : host ? hosting_of(host)->worker : workers_find(workers, queue->holder);
    return worker && worker_is_linked(worker) ? worker : NULL;
}

uint32_t target_tag(const client_t *client, uint64_t id, uint32_t world_serial) {
    if (!id)
        return client->viewer.policy.seat_tag;
    const entity_t *entity = find_entity(client, id);
    return entity->id && world_serial == client->channel.world_serial
               ? amb_entity_tag(amb_short_birth(entity->birth))
               : 0;
}

bool target_is_destroyed(const client_t *client, const send_queue_t *queue) {
    const entity_t *entity = find_entity(client, queue->entity);
    return queue->entity && !*queue->taker &&
           (!entity->id || queue->world_serial != client->channel.world_serial);
}
