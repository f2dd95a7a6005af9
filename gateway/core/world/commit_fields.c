// The fields of a commit. A patch starts from the value that its worker last sent. The link loses nothing, so
// the gateway holds that value exactly while the entity is in step with that worker.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/details.h"

// By bit: the fields that the entity has and the update takes away.
static uint32_t dropped_fields(const entity_update_t *update, const entity_t *entity) {
    return entity_fields(entity) & (update->is_whole ? ~update->set_fields : update->removed_fields);
}

// A field whose patch is left out keeps its last good value, unless that is another owner's or entity's.
entity_update_t commit_without_baseless(const commit_t *commit, const entity_update_t *update,
                                        const entity_t *old) {
    entity_update_t usable = *update;
    bool is_same = old->birth == update->birth;
    bool has_bases = is_same && old->host == commit->host && old->is_in_step;
    uint32_t baseless = has_bases || update->is_whole ? 0 : update->patched_fields;
    usable.set_fields &= ~baseless;
    usable.patched_fields &= ~baseless;
    usable.removed_fields |= is_same && old->owner == update->owner ? 0 : baseless;
    return usable;
}

// It replaces a limit that the entity waits for, which could keep the fields old for good.
void commit_ask_for_base(commit_t *commit, uint64_t id) {
    amb_map_remove(&commit->host->refused, id);
    host_ask_again(commit->host, id, LIMIT_NO_BASE);
}

static bool read_patch(const entity_update_t *update, const entity_t *entity, uint32_t index,
                       amb_patch_t *patch) {
    const field_t *base = entity_field(entity, index);
    return base && amb_read_patch(update->fields[index].bytes, update->fields[index].size, base->size, patch);
}

int commit_check_fields(const entity_update_t *update, const entity_t *old, const char **text) {
    size_t total = 0;
    uint32_t fields =
        update->set_fields ? (entity_fields(old) & ~dropped_fields(update, old)) | update->set_fields : 0;
    for (; fields; fields &= fields - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(fields);
        amb_patch_t patch;
        if (!(update->patched_fields >> index & 1)) {
            total +=
                update->set_fields >> index & 1 ? update->fields[index].size : entity_field(old, index)->size;
        } else if (read_patch(update, old, index, &patch)) {
            total += patch.size;
        } else {
            *text = "a patch is malformed, does not fit its field, or takes it past 64 KiB";
            return AMBIT_EINVAL;
        }
    }
    if (total <= AMB_MAX_FIELD_BYTES)
        return 0;
    *text = "an entity's fields hold at most 64 KiB together";
    return AMBIT_ELIMIT;
}

static int set_field(entity_t *entity, uint32_t index, const entity_update_t *update) {
    const field_update_t *field = &update->fields[index];
    if (!(update->patched_fields >> index & 1))
        return details_set_field(entity, index, field->audience, field->group, field->bytes, field->size);
    amb_patch_t patch;
    return read_patch(update, entity, index, &patch) ? details_patch_field(entity, index, &patch)
                                                     : AMBIT_EINVAL;
}

bool commit_set_fields(entities_t *entities, uint32_t index, const entity_update_t *update) {
    entity_t *entity = entity_at(entities, index);
    uint32_t dropped = dropped_fields(update, entity);
    bool changed = dropped;
    for (uint32_t left = update->set_fields; left; left &= left - 1) {
        int result = set_field(entity, (uint32_t)__builtin_ctz(left), update);
        if (result < 0)
            return false;
        changed |= result;
    }
    for (; dropped; dropped &= dropped - 1)
        details_remove_field(entity, (uint32_t)__builtin_ctz(dropped));
    if (changed)
        entities_mark_dirty(entities, index, TRAIT_FIELDS_CHANGED);
    return true;
}

// Out of step, even whole values wait: the change that was refused may have been one of owner or groups.
void commit_patches(commit_t *commit, const entity_update_t *update) {
    entities_t *entities = &commit->instance->entities;
    uint32_t index = entities_find(entities, update->id);
    entity_t *entity = entity_at(entities, index);
    const host_t *authority = body_at(entities, index)->authority;
    if (!index || (authority && authority != commit->host))
        return;
    const char *text = update->fault;
    if (!authority || !entity->is_in_step) {
        entity->is_in_step = false;
        commit_ask_for_base(commit, update->id);
        return;
    }
    int error = text ? AMBIT_EINVAL : commit_check_fields(update, entity, &text);
    if (error) {
        entity->is_in_step = false;
        commit_refuse(commit, update->id, error == AMBIT_ELIMIT ? BAD_SIZE : BAD_VALUE, error, text);
    } else if (!commit_set_fields(entities, index, update)) {
        commit_abandon(commit, index);
    }
}
