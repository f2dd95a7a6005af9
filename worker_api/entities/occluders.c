#include "worker_api/entities/occluders.h"

#include "proto/occluder_message.h"

#include <string.h>

const amb_stored_occluder_t *amb_occluders_find(const amb_occluders_t *set, uint64_t id, bool *is_open) {
    const amb_stored_occluder_t *own = amb_map_get_pointer(&set->by_id, id);
    const amb_stored_occluder_t *found =
        own || !set->pattern ? own : amb_map_get_pointer(&set->pattern->by_id, id);
    if (found && is_open)
        *is_open = found->is_open != (!own && amb_map_get(&set->flipped, id));
    return found;
}

int amb_occluders_set(amb_occluders_t *set, uint64_t id, const ambit_occluder_t *occluder) {
    amb_stored_occluder_t *old = amb_map_get_pointer(&set->by_id, id);
    size_t counted = amb_occluder_bytes(occluder),
           total = set->counted_bytes - (old ? old->counted_bytes : 0) + counted;
    if (total > AMBIT_MAX_OCCLUDER_BYTES || (!old && set->by_id.count == AMBIT_MAX_OCCLUDERS))
        return AMBIT_ELIMIT;
    amb_geometry_message_t geometry;
    amb_occluder_to_message(occluder, &geometry);
    size_t size = protobuf_c_message_get_packed_size(&geometry.message.base);
    amb_stored_occluder_t *stored = malloc(sizeof *stored + size);
    if (!stored || !amb_map_put_pointer(&set->by_id, id, stored)) {
        free(stored);
        return AMBIT_ENOMEM;
    }
    stored->is_open = occluder->open;
    stored->counted_bytes = counted;
    stored->size = protobuf_c_message_pack(&geometry.message.base, stored->geometry);
    set->counted_bytes = total;
    amb_map_remove(&set->flipped, id);
    bool is_new = !old || old->size != size || memcmp(old->geometry, stored->geometry, size) != 0;
    free(old);
    return is_new;
}

bool amb_occluders_open(amb_occluders_t *set, uint64_t id, bool is_open) {
    amb_stored_occluder_t *own = amb_map_get_pointer(&set->by_id, id);
    if (own)
        own->is_open = is_open;
    else if (amb_occluders_find(set->pattern, id, NULL)->is_open == is_open)
        amb_map_remove(&set->flipped, id);
    else
        return amb_map_put(&set->flipped, id, 1);
    return true;
}

bool amb_occluders_remove(amb_occluders_t *set, uint64_t id) {
    amb_stored_occluder_t *own = amb_map_pointer(amb_map_remove(&set->by_id, id));
    if (!own)
        return false;
    set->counted_bytes -= own->counted_bytes;
    free(own);
    return true;
}

void amb_occluders_free(amb_occluders_t *set) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&set->by_id, &cursor, &entry);)
        free(amb_map_pointer(entry.value));
    amb_map_free(&set->by_id);
    amb_map_free(&set->flipped);
    *set = (amb_occluders_t){.pattern = set->pattern};
}
