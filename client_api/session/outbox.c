#include "client_api/session/outbox.h"

#include "base/durations.h"
#include "proto/tags.h"

#include <assert.h>

// Workers remember for five minutes what an entity has taken.
static const int64_t LONGEST_REPEAT_NS = 120 * AMB_SECOND;

_Static_assert((int)AMBIT_CLIENT_MAX_QUEUED_BYTES == (int)AMB_MAX_UNCONFIRMED_BYTES,
               "both ends keep one limit");

void amb_outbox_free(amb_outbox_t *outbox) {
    for (size_t i = 0; i < outbox->messages.count; i++)
        free(outbox->messages.items[i].data);
    amb_array_free(&outbox->messages);
}

int amb_outbox_add(amb_outbox_t *outbox, const amb_replica_t *replica, uint64_t entity, const void *data,
                   size_t size) {
    if (outbox->bytes + size + AMB_MESSAGE_OVERHEAD_BYTES > AMB_MAX_UNCONFIRMED_BYTES)
        return AMBIT_ESLOW;
    amb_outgoing_t message = {outbox->last_number + 1, entity, malloc(size + 1), (uint32_t)size,
                              .stay = replica->stay};
    if (!message.data || !amb_array_push(&outbox->messages, message)) {
        free(message.data);
        return AMBIT_ENOMEM;
    }
    if (size)
        memcpy(message.data, data, size);
    outbox->last_number++;
    outbox->unconfirmed++;
    outbox->bytes += size + AMB_MESSAGE_OVERHEAD_BYTES;
    return 0;
}

static void settle(amb_outbox_t *outbox, amb_replica_t *replica, amb_outgoing_t *message, int error) {
    if (message->is_settled)
        return;
    if (error) {
        amb_events_push(&replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_MESSAGE_LOST,
                                                                  .error = error,
                                                                  .entity = message->entity,
                                                                  .number = message->number,
                                                                  .data = message->data,
                                                                  .data_size = message->size});
        replica->view.stats->messages_lost_total++;
        outbox->last_error = error;
    }
    free(message->data);
    message->data = NULL;
    message->is_settled = true;
    outbox->unconfirmed--;
    outbox->bytes -= message->size + AMB_MESSAGE_OVERHEAD_BYTES;
}

// Only once most are settled, so that each message is moved a bounded number of times.
static void drop_settled(amb_outbox_t *outbox) {
    if (outbox->unconfirmed > outbox->messages.count / 2)
        return;
    size_t count = 0, next = 0;
    for (size_t i = 0; i < outbox->messages.count; i++) {
        if (outbox->messages.items[i].is_settled)
            continue;
        next += i < outbox->next;
        outbox->messages.items[count++] = outbox->messages.items[i];
    }
    outbox->messages.count = count;
    outbox->next = next;
}

static uint32_t present_tag(const amb_replica_t *replica, uint64_t id) {
    const amb_entity_t *entity = amb_view_find(&replica->view, id);
    uint32_t tag = !id ? replica->seat.tag : entity ? amb_entity_tag(entity->birth) : 0;
    return tag ? tag : AMB_UNKNOWN_TAG;
}

static bool write_message(amb_outgoing_t *message, const amb_replica_t *replica, amb_stream_sender_t *stream,
                          int64_t now_ns) {
    uint8_t bytes[AMB_MAX_GAME_MESSAGE_HEAD_BYTES];
    amb_writer_t head = amb_writer(bytes, sizeof bytes);
    amb_write_game_message_head(&head, &(amb_game_message_t){.number = message->number,
                                                             .entity = message->entity,
                                                             .world_serial = replica->world.serial,
                                                             .tag = message->tag});
    if (!amb_stream_write(stream, AMB_MESSAGE_MESSAGE, bytes, amb_writer_size(&head), message->data,
                          message->size))
        return false;
    if (!message->tag) {
        message->tag = present_tag(replica, message->entity);
        message->sent_ns = now_ns;
    }
    return true;
}

int amb_outbox_send(amb_outbox_t *outbox, amb_replica_t *replica, amb_stream_sender_t *stream,
                    int64_t now_ns) {
    for (; outbox->next < outbox->messages.count; outbox->next++) {
        amb_outgoing_t *message = &outbox->messages.items[outbox->next];
        if (message->entity && message->stay != replica->stay)
            settle(outbox, replica, message, AMBIT_ENOTFOUND);
        else if (message->entity && message->tag && now_ns - message->sent_ns > LONGEST_REPEAT_NS)
            settle(outbox, replica, message, AMBIT_ETIMEOUT);
        if (!message->is_settled && !write_message(message, replica, stream, now_ns))
            return AMBIT_ENOMEM;
    }
    return 0;
}

static int compare_number(const void *number, const void *message) {
    uint64_t a = *(const uint64_t *)number, b = ((const amb_outgoing_t *)message)->number;
    return (a > b) - (a < b);
}

int amb_outbox_take_receipt(amb_outbox_t *outbox, amb_replica_t *replica, amb_reader_t *body) {
    amb_receipt_t receipt = amb_read_receipt(body);
    amb_outgoing_t *message = outbox->next ? bsearch(&receipt.number, outbox->messages.items, outbox->next,
                                                     sizeof *message, compare_number)
                                           : NULL;
    if (body->failed || !message)
        return AMBIT_EPROTOCOL;
    settle(outbox, replica, message, receipt.error);
    drop_settled(outbox);
    return 0;
}

void amb_outbox_restart(amb_outbox_t *outbox, amb_replica_t *replica, bool is_login) {
    for (size_t i = 0; is_login && i < outbox->messages.count; i++)
        if (outbox->messages.items[i].tag)
            settle(outbox, replica, &outbox->messages.items[i], AMBIT_ESEAT);
    outbox->next = 0;
    drop_settled(outbox);
}

void amb_outbox_abandon(amb_outbox_t *outbox, amb_replica_t *replica, int error) {
    for (size_t i = 0; i < outbox->messages.count; i++)
        settle(outbox, replica, &outbox->messages.items[i], error);
    drop_settled(outbox);
}

void amb_outbox_validate(const amb_outbox_t *outbox) {
    size_t bytes = 0, unconfirmed = 0;
    for (size_t i = 0; i < outbox->messages.count; i++) {
        const amb_outgoing_t *message = &outbox->messages.items[i];
        assert(!i || message->number > message[-1].number);
        assert(message->is_settled == !message->data &&
               (message->is_settled || message->tag || i >= outbox->next));
        unconfirmed += !message->is_settled;
        bytes += message->is_settled ? 0 : message->size + AMB_MESSAGE_OVERHEAD_BYTES;
    }
    assert(bytes == outbox->bytes && unconfirmed == outbox->unconfirmed &&
           outbox->next <= outbox->messages.count);
}
