#include "worker_api/entities/entity_message.h"

#include "proto/worker_link.h"
#include "worker_api/entities/sampled.h"

#include <ambit/pose.h>

#include <math.h>
#include <string.h>

static void add_field(amb_entity_message_t *out, const amb_stored_field_t *stored) {
    Amb__Link__Field *field = &out->fields[out->message.n_fields];
    *field = (Amb__Link__Field)AMB__LINK__FIELD__INIT;
    field->index = stored->index;
    field->audience = (Amb__Link__Audience)stored->audience;
    field->group = stored->group;
    field->value = (ProtobufCBinaryData){stored->value.count, stored->value.items};
    field->removed = stored->removed;
    out->field_list[out->message.n_fields++] = field;
}

static void add_pose(amb_entity_message_t *out, const amb_store_t *store, amb_slot_t slot) {
    ambit_pose_t pose = amb_store_pose(store, slot);
    out->position = amb_vec3_to_message(pose.position);
    memcpy(out->rotation, pose.rotation, sizeof out->rotation);
    out->message.position = &out->position;
    out->message.rotation = out->rotation;
    // The history keeps states from before any gateway has said how the world turns.
    out->message.n_rotation =
        store->terms.rotation == AMBIT_ROTATION_ANY ? 4 : ambit_rotation_floats(store->terms.rotation);
}

static void add_groups(amb_group_list_t *list, uint64_t **groups, size_t *count) {
    if (!list)
        return;
    *groups = list->items;
    *count = list->count;
}

void amb_entity_to_message(const amb_store_t *store, amb_slot_t slot, uint64_t after_tick,
                           amb_entity_message_t *out) {
    const amb_stored_entity_t *entity = amb_store_entity(store, slot);
    Amb__Link__Entity *message = &out->message;
    *message = (Amb__Link__Entity)AMB__LINK__ENTITY__INIT;
    message->id = entity->id;
    message->epoch = entity->epoch;
    message->birth = entity->birth;
    message->kind = entity->kind;
    message->flags = entity->flags;
    message->teleports = entity->teleports;
    message->owner = entity->owner;
    message->parent = amb_store_entity(store, store->hot.items[slot].parent)->id;
    message->range_m = entity->range_m;
    message->priority = entity->priority == 1 ? 0 : entity->priority;
    message->global = entity->global;
    message->team = entity->team;
    message->lookout = entity->is_lookout;
    add_pose(out, store, slot);
    add_groups(entity->only_groups, &message->only_groups, &message->n_only_groups);
    add_groups(entity->hidden_groups, &message->hidden_groups, &message->n_hidden_groups);
    message->sampled = out->sampled_list;
    message->n_sampled = amb_sampled_to_messages(entity, out->sampled, out->sampled_list);
    message->fields = out->field_list;
    message->all_fields = !after_tick;
    for (size_t i = 0; i < entity->fields.count; i++) {
        const amb_stored_field_t *field = &entity->fields.items[i];
        if (after_tick ? field->changed_tick > after_tick : !field->removed)
            add_field(out, field);
    }
}

// False if the field's changes have undone each other.
static bool use_patch(Amb__Link__Field *field, const amb_change_log_t *log, uint64_t after_tick,
                      amb_buffer_t *scratch) {
    amb_changes_t changes;
    if (!amb_change_log_since(log, after_tick, &changes))
        return true;
    ProtobufCBinaryData patch = {amb_patch_size(&changes), scratch->items + scratch->count};
    if (patch.len < field->value.len) {
        amb_write_patch(patch.data, &changes, field->value.data);
        scratch->count += patch.len;
        uint32_t index = field->index;
        *field = (Amb__Link__Field)AMB__LINK__FIELD__INIT;
        field->index = index;
        field->patch = patch;
    }
    return changes.count > 0;
}

void amb_entity_message_use_patches(amb_entity_message_t *out, const amb_stored_entity_t *entity,
                                    uint64_t after_tick, amb_buffer_t *scratch) {
    scratch->count = 0;
    if (!after_tick || entity->patched_tick <= after_tick ||
        !amb_array_reserve(scratch, amb_stored_field_bytes(entity) + 1))
        return;
    size_t count = 0;
    for (size_t i = 0; i < out->message.n_fields; i++) {
        Amb__Link__Field *field = out->field_list[i];
        const amb_stored_field_t *stored = amb_stored_field(entity, field->index);
        if (!stored || use_patch(field, &stored->log, after_tick, scratch))
            out->field_list[count++] = field;
    }
    out->message.n_fields = count;
}

ambit_pose_t amb_entity_message_pose(const Amb__Link__Entity *message) {
    ambit_pose_t pose = {.position = amb_vec3_from_message(message->position)};
    for (size_t i = 0; i < message->n_rotation && i < 4; i++)
        pose.rotation[i] = message->rotation[i];
    return pose;
}

static bool is_weight(float value) {
    return isfinite(value) && value >= 0;
}

static int set_fields(amb_store_t *store, amb_slot_t slot, const Amb__Link__Entity *message) {
    int error = 0;
    for (size_t i = 0; i < message->n_fields && !error; i++) {
        const Amb__Link__Field *field = message->fields[i];
        bool valid = field->index < AMB_MAX_FIELDS && amb_is_audience(field->audience) && !field->patch.len;
        error = valid ? amb_store_set_field(store, slot, field) : AMBIT_EINVAL;
    }
    return error;
}

int amb_entity_from_message(amb_store_t *store, amb_slot_t slot, const Amb__Link__Entity *message) {
    if (message->kind > AMBIT_MAX_KIND || message->flags > UINT8_MAX || !is_weight(message->range_m) ||
        !is_weight(message->priority))
        return AMBIT_EINVAL;
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    entity->epoch = message->epoch;
    entity->birth = message->birth;
    entity->kind = (uint16_t)message->kind;
    entity->flags = (uint8_t)message->flags;
    entity->teleports = message->teleports;
    entity->priority = message->priority > 0 ? message->priority : 1;
    int error = amb_store_set_owner(store, slot, message->owner);
    if (!error)
        error = amb_store_set_team(store, slot, message->team, message->lookout);
    if (!error)
        error = amb_store_set_range(store, slot, message->range_m, message->global);
    if (!error)
        error = amb_store_set_groups(store, slot, false, message->only_groups, message->n_only_groups);
    if (!error)
        error = amb_store_set_groups(store, slot, true, message->hidden_groups, message->n_hidden_groups);
    if (!error)
        error = amb_sampled_from_message(store, slot, message);
    return error ? error : set_fields(store, slot, message);
}
