// Changes to the fields of entities that a client holds. Only the latest value is ever sent.
#include "gateway/core/replication/steps.h"

#include "gateway/core/world/details.h"
#include "proto/messages/view.h"

enum { PART_BYTES = 1024 }; // a larger value goes in parts, so that other messages can pass it

// What to do with a value that is larger than a part.
typedef enum large { LARGE_WAITS, LARGE_IN_PARTS, LARGE_WHOLE } large_t;

static void write_part(snapshot_t *snapshot, amb_field_part_t part) {
    amb_writer_t head = CHANNEL_BODY(AMB_MAX_FIELD_PART_HEAD_BYTES);
    amb_write_field_part_head(&head, &part);
    channel_write(snapshot->channel, AMB_MESSAGE_FIELD, &head, part.data, part.size);
    snapshot->wrote_fields = true;
}

static bool is_transferring(const transfer_t *transfer, uint32_t handle, uint32_t field) {
    return transfer->value.count && transfer->handle == handle && transfer->field == field;
}

// False if the field must wait for the transfer that is under way.
static bool send_field(snapshot_t *snapshot, uint32_t handle, uint32_t index, const field_t *field,
                       large_t large) {
    transfer_t *transfer = &snapshot->replica->transfer;
    if (!field || field->size <= PART_BYTES || large == LARGE_WHOLE) {
        if (is_transferring(transfer, handle, index))
            amb_array_free(&transfer->value);
        write_part(snapshot,
                   field ? (amb_field_part_t){handle, index, false, field->size, 0, field->bytes, field->size}
                         : (amb_field_part_t){handle, index, .removed = true});
        return true;
    }
    if (transfer->value.count || large == LARGE_WAITS)
        return false;
    *transfer = (transfer_t){.handle = handle, .field = index};
    if (!amb_buffer_append(&transfer->value, field->bytes, field->size))
        snapshot->channel->failure = AMBIT_ENOMEM;
    return true;
}

static void send_stale(snapshot_t *snapshot, uint32_t handle, large_t large) {
    handles_t *handles = &snapshot->replica->handles;
    handle_details_t *details = &handles->details[handle];
    const entity_t *entity = entity_at(snapshot->entities, handles->entity[handle]);
    uint32_t readable = rules_readable_fields(snapshot->policy, entity);
    uint32_t due = (details->stale_fields & readable) | (details->held_fields ^ readable), waiting = 0;
    // Start after the field that was transferred last, or one that always changes would shut out the rest.
    for (uint32_t i = 1; due; i++) {
        uint32_t index = (details->last_transferred + i) % AMB_MAX_FIELDS, bit = 1u << index;
        if (due & bit &&
            !send_field(snapshot, handle, index, readable & bit ? entity_field(entity, index) : NULL, large))
            waiting |= bit;
        due &= ~bit;
    }
    if (snapshot->replica->transfer.value.count && snapshot->replica->transfer.handle == handle)
        details->last_transferred = (uint8_t)snapshot->replica->transfer.field;
    details->held_fields = (readable & ~waiting) | (details->held_fields & waiting);
    details->stale_fields = waiting;
    if (!waiting)
        handles->state[handle] &= (uint8_t)~HANDLE_STALE_FIELDS;
}

static bool transfer_is_wanted(const snapshot_t *snapshot, const transfer_t *transfer) {
    const handles_t *handles = &snapshot->replica->handles;
    const entity_t *entity = entity_at(snapshot->entities, handles->entity[transfer->handle]);
    return !(handles->state[transfer->handle] & HANDLE_LEAVING) &&
           rules_readable_fields(snapshot->policy, entity) >> transfer->field & 1;
}

static void continue_transfer(snapshot_t *snapshot, size_t limit) {
    transfer_t *transfer = &snapshot->replica->transfer;
    if (!transfer->value.count || !transfer_is_wanted(snapshot, transfer))
        return;
    while (transfer->sent < transfer->value.count && channel_backlog(snapshot->channel) < limit &&
           !snapshot->channel->failure) {
        size_t left = transfer->value.count - transfer->sent, length = left < PART_BYTES ? left : PART_BYTES;
        write_part(snapshot,
                   (amb_field_part_t){transfer->handle, transfer->field, false, transfer->value.count,
                                      transfer->sent, transfer->value.items + transfer->sent, length});
        transfer->sent += length;
    }
    if (transfer->sent == transfer->value.count)
        amb_array_free(&transfer->value);
}

static bool has_stale_fields(const handles_t *handles, uint32_t handle) {
    return (handles->state[handle] & (HANDLE_STALE_FIELDS | HANDLE_LEAVING)) == HANDLE_STALE_FIELDS;
}

// Goes round the handles from `*cursor`, and leaves the cursor after the last one served.
static void go_round(snapshot_t *snapshot, uint32_t *cursor, size_t limit, bool transfers) {
    const handles_t *handles = &snapshot->replica->handles;
    const transfer_t *transfer = &snapshot->replica->transfer;
    for (uint32_t i = 0, handle = *cursor; i < handles->length; i++, handle++) {
        handle = handle < handles->length ? handle : 0;
        if (!has_stale_fields(handles, handle))
            continue;
        if (channel_backlog(snapshot->channel) >= limit || (transfers && transfer->value.count))
            return;
        send_stale(snapshot, handle, transfers ? LARGE_IN_PARTS : LARGE_WAITS);
        if (transfers)
            continue_transfer(snapshot, limit);
        *cursor = handle + 1;
    }
}

static bool any_stale_fields(const snapshot_t *snapshot) {
    const amb_u32s_t *unsettled = &snapshot->unsettled;
    for (size_t i = 0; i < unsettled->count; i++)
        if (has_stale_fields(&snapshot->replica->handles, unsettled->items[i]))
            return true;
    return false;
}

void fields_queue(snapshot_t *snapshot, size_t limit) {
    replica_t *replica = snapshot->replica;
    continue_transfer(snapshot, limit / 2);
    if (any_stale_fields(snapshot))
        go_round(snapshot, &replica->next_field_handle, limit, false);
    continue_transfer(snapshot, limit);
    if (any_stale_fields(snapshot))
        go_round(snapshot, &replica->next_transfer_handle, limit, true);
}

void fields_queue_last(snapshot_t *snapshot, uint32_t handle) {
    if (snapshot->replica->handles.state[handle] & HANDLE_STALE_FIELDS)
        send_stale(snapshot, handle, LARGE_WAITS);
}

// Finishes the transfer, unless its value is out of date or its entity is leaving.
static void end_transfer(snapshot_t *snapshot) {
    transfer_t *transfer = &snapshot->replica->transfer;
    handles_t *handles = &snapshot->replica->handles;
    uint32_t *stale = &handles->details[transfer->handle].stale_fields, bit = 1u << transfer->field;
    if (!(*stale & bit))
        continue_transfer(snapshot, SIZE_MAX);
    if (!transfer->value.count)
        return;
    amb_array_free(&transfer->value);
    *stale |= bit;
    handles->state[transfer->handle] |= HANDLE_STALE_FIELDS;
}

void fields_flush_handle(snapshot_t *snapshot, uint32_t handle) {
    const replica_t *replica = snapshot->replica;
    uint8_t state = replica->handles.state[handle];
    if (state & HANDLE_RETIRED ||
        (state & HANDLE_LEAVING && replica->handles.details[handle].leave_cause == AMBIT_LEAVE_HIDDEN))
        return;
    if (replica->transfer.value.count && replica->transfer.handle == handle)
        end_transfer(snapshot);
    if (replica->handles.state[handle] & HANDLE_STALE_FIELDS)
        send_stale(snapshot, handle, LARGE_WHOLE);
}

static void flush_if_shown(snapshot_t *snapshot, uint32_t handle) {
    const handles_t *handles = &snapshot->replica->handles;
    if (!(handles->state[handle] & HANDLE_LEAVING) || handles->details[handle].shows_last_state)
        fields_flush_handle(snapshot, handle);
}

void fields_flush(snapshot_t *snapshot) {
    if (snapshot->replica->transfer.value.count)
        flush_if_shown(snapshot, snapshot->replica->transfer.handle);
    for (size_t i = 0; i < snapshot->unsettled.count; i++)
        flush_if_shown(snapshot, snapshot->unsettled.items[i]);
}

bool fields_lag(const snapshot_t *snapshot) {
    const replica_t *replica = snapshot->replica;
    for (size_t i = 0; i < snapshot->delta->changed.count; i++) {
        uint32_t handle = replica->handle_of.items[snapshot->delta->changed.items[i].slot];
        const entity_details_t *details =
            handle == NO_HANDLE || replica->handles.state[handle] & HANDLE_LEAVING
                ? NULL
                : entity_at(snapshot->entities, replica->handles.entity[handle])->details;
        if (!details)
            continue;
        uint32_t unsent = replica->handles.details[handle].stale_fields;
        if (replica->transfer.value.count && replica->transfer.handle == handle)
            unsent |= 1u << replica->transfer.field;
        if (unsent & details->changed_fields)
            return true;
    }
    return false;
}
