// Changes to the fields of entities that a client holds. Only the latest value is ever sent: whole, or as one
// patch from the version that the client was sent last.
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

static uint64_t base_key(uint32_t handle, uint32_t index) {
    return (uint64_t)handle * AMB_MAX_FIELDS + index;
}

// A field that was not stale has been sent as it was before this tick.
void fields_mark_stale(replica_t *replica, uint32_t handle, const entity_t *entity) {
    if (!entity->details)
        return;
    handle_details_t *details = &replica->handles.details[handle];
    uint32_t changed = entity->details->changed_fields;
    for (uint32_t left = changed & details->held_fields & ~details->stale_fields; left; left &= left - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(left);
        const field_t *field = entity_field(entity, index);
        if (field && field->changes &&
            amb_map_put(&replica->field_bases, base_key(handle, index), entity->details->fields_version - 1))
            details->based_fields |= 1u << index;
    }
    details->stale_fields |= changed;
    replica->handles.state[handle] |= HANDLE_STALE_FIELDS;
}

static void forget_bases(replica_t *replica, uint32_t handle, uint32_t fields) {
    uint32_t *based = &replica->handles.details[handle].based_fields;
    for (uint32_t left = *based & fields; left; left &= left - 1)
        amb_map_remove(&replica->field_bases, base_key(handle, (uint32_t)__builtin_ctz(left)));
    *based &= ~fields;
}

void fields_forget(replica_t *replica, uint32_t handle) {
    forget_bases(replica, handle, UINT32_MAX);
    if (replica->transfer.handle == handle)
        amb_array_free(&replica->transfer.value);
}

// NULL if the client must have the whole value. The patch lives until the next call.
static const amb_buffer_t *find_patch(snapshot_t *snapshot, uint32_t handle, uint32_t index,
                                      const field_t *field) {
    const replica_t *replica = snapshot->replica;
    if (!field || !field->changes || !(replica->handles.details[handle].based_fields >> index & 1))
        return NULL;
    uint64_t base = amb_map_get(&replica->field_bases, base_key(handle, index));
    if (base == field->changes->version - 1)
        return field->changes->has_patch ? &field->changes->patch : NULL;
    amb_changes_t changes;
    size_t size =
        amb_change_log_since(&field->changes->log, base, &changes) ? amb_patch_size(&changes) : SIZE_MAX;
    if (size >= field->size || !amb_array_reserve(&snapshot->patch, size))
        return NULL;
    amb_write_patch(snapshot->patch.items, &changes, field->bytes);
    snapshot->patch.count = size;
    return &snapshot->patch;
}

// False if the field must wait for the transfer that is under way.
static bool send_field(snapshot_t *snapshot, uint32_t handle, uint32_t index, const field_t *field,
                       large_t large) {
    transfer_t *transfer = &snapshot->replica->transfer;
    const amb_buffer_t *patch = find_patch(snapshot, handle, index, field);
    if (patch && is_transferring(transfer, handle, index))
        return false; // the transfer brings the patch's base
    if (patch && !patch->count)
        return true;
    amb_field_part_t part = {handle, index, .removed = !field, .is_patch = patch != NULL};
    if (field) {
        part.data = patch ? patch->items : field->bytes;
        part.size = part.whole_size = patch ? patch->count : field->size;
    }
    if (part.size <= PART_BYTES || large == LARGE_WHOLE) {
        if (is_transferring(transfer, handle, index))
            amb_array_free(&transfer->value);
        write_part(snapshot, part);
        return true;
    }
    if (transfer->value.count || large == LARGE_WAITS)
        return false;
    *transfer = (transfer_t){.handle = handle, .field = index, .is_patch = part.is_patch};
    if (!amb_buffer_append(&transfer->value, part.data, part.size))
        snapshot->channel->failure = AMBIT_ENOMEM;
    return true;
}

void fields_retype(snapshot_t *snapshot, uint32_t handle, uint32_t retyped) {
    handles_t *handles = &snapshot->replica->handles;
    for (uint32_t left = handles->details[handle].held_fields & retyped; left; left &= left - 1)
        send_field(snapshot, handle, (uint32_t)__builtin_ctz(left), NULL, LARGE_WAITS);
    forget_bases(snapshot->replica, handle, retyped);
    handles->details[handle].held_fields &= ~retyped;
    handles->state[handle] |= HANDLE_RETYPED | HANDLE_STALE_RECORD;
}

static void send_stale(snapshot_t *snapshot, uint32_t handle, large_t large) {
    handles_t *handles = &snapshot->replica->handles;
    handle_details_t *details = &handles->details[handle];
    const entity_t *entity = entity_at(snapshot->entities, handles->entity[handle]);
    uint32_t readable = rules_readable_fields(snapshot->policy, entity);
    if (handles->state[handle] & HANDLE_RETYPED)
        readable &= details->held_fields;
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
    forget_bases(snapshot->replica, handle, ~waiting);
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
                                      transfer->sent, transfer->value.items + transfer->sent, length,
                                      transfer->is_patch});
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

// Finishes the transfer, unless a whole value must follow it or its entity is leaving.
static void end_transfer(snapshot_t *snapshot) {
    transfer_t *transfer = &snapshot->replica->transfer;
    handles_t *handles = &snapshot->replica->handles;
    uint32_t *stale = &handles->details[transfer->handle].stale_fields, bit = 1u << transfer->field;
    const field_t *field =
        entity_field(entity_at(snapshot->entities, handles->entity[transfer->handle]), transfer->field);
    if (!(*stale & bit) || find_patch(snapshot, transfer->handle, transfer->field, field))
        continue_transfer(snapshot, SIZE_MAX);
    if (!transfer->value.count)
        return;
    amb_array_free(&transfer->value);
    forget_bases(snapshot->replica, transfer->handle, bit);
    *stale |= bit;
    handles->state[transfer->handle] |= HANDLE_STALE_FIELDS;
}

void fields_flush_handle(snapshot_t *snapshot, uint32_t handle) {
    const replica_t *replica = snapshot->replica;
    uint8_t state = replica->handles.state[handle];
    if (state & HANDLE_RETIRED ||
        (state & HANDLE_LEAVING && leave_is_denial(replica->handles.details[handle].leave_cause)))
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
