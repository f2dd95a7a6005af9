#include "worker_api/entities/sampled.h"

#include "base/compiler.h"

static bool keeps_layout(const amb_stored_sampled_t *sampled, const Amb__Link__Field *field) {
    return sampled && !field->removed && sampled->values.sizes[field->index] == field->value.len &&
           sampled->audiences[field->index] == field->audience &&
           sampled->groups[field->index] == field->group;
}

static void set_value(amb_store_t *store, amb_slot_t slot, amb_sampled_t *values,
                      const Amb__Link__Field *field) {
    uint8_t *value = values->bytes + amb_sampled_offset(values, field->index);
    if (!memcmp(value, field->value.data, field->value.len))
        return;
    memmove(value, field->value.data, field->value.len);
    amb_store_mark_moved(store, slot);
}

static int set_layout(amb_store_t *store, amb_slot_t slot, const Amb__Link__Field *field) {
    amb_stored_entity_t *entity = amb_store_entity(store, slot);
    amb_sampled_t values = entity->sampled ? entity->sampled->values : (amb_sampled_t){0};
    if (!amb_sampled_put(&values, field->index, field->value.data, field->removed ? 0 : field->value.len))
        return AMBIT_ELIMIT;
    if (!(amb_sampled_fields(entity) >> field->index)) {
        amb_stored_sampled_t *grown =
            realloc(entity->sampled, sizeof *grown + (field->index + 1) * sizeof(uint64_t));
        if (!grown)
            return AMBIT_ENOMEM;
        entity->sampled = grown;
    }
    entity->sampled->values = values;
    entity->sampled->audiences[field->index] = (uint8_t)field->audience;
    entity->sampled->groups[field->index] = field->group;
    store->has_had_sampled = true;
    amb_store_mark_changed(store, slot);
    return 0;
}

int amb_store_set_sampled(amb_store_t *store, amb_slot_t slot, const Amb__Link__Field *field) {
    amb_stored_sampled_t *sampled = amb_store_entity(store, slot)->sampled;
    if (!keeps_layout(sampled, field))
        return set_layout(store, slot, field);
    set_value(store, slot, &sampled->values, field);
    return 0;
}

size_t amb_sampled_to_messages(const amb_stored_entity_t *entity, Amb__Link__Field *fields,
                               Amb__Link__Field **list) {
    size_t count = 0, offset = 0;
    for (uint32_t left = amb_sampled_fields(entity); left; left &= left - 1) {
        uint32_t index = amb_lowest_bit(left);
        Amb__Link__Field *field = list[count] = &fields[count];
        *field = (Amb__Link__Field)AMB__LINK__FIELD__INIT;
        field->index = index;
        field->audience = (Amb__Link__Audience)entity->sampled->audiences[index];
        field->group = entity->sampled->groups[index];
        field->value = (ProtobufCBinaryData){entity->sampled->values.sizes[index],
                                             entity->sampled->values.bytes + offset};
        offset += field->value.len;
        count++;
    }
    return count;
}

int amb_sampled_from_message(amb_store_t *store, amb_slot_t slot, const Amb__Link__Entity *message) {
    int error = 0;
    for (size_t i = 0; i < message->n_sampled && !error; i++) {
        const Amb__Link__Field *field = message->sampled[i];
        bool is_valid = field->index < AMB_MAX_FIELDS && amb_is_audience(field->audience) &&
                        field->value.len && !field->removed;
        error = is_valid ? amb_store_set_sampled(store, slot, field) : AMBIT_EINVAL;
    }
    return error;
}
