#include "worker_api/entities/count_classes.h"

#include <string.h>

static size_t count_of(const amb_group_list_t *groups) {
    return groups ? groups->count : 0;
}

// Returns how many words it has written.
static size_t describe(const amb_store_t *store, amb_slot_t slot, bool has_next, uint64_t *words) {
    amb_slot_t parent = store->hot.items[slot].parent;
    size_t size = parent ? describe(store, parent, true, words) : 0;
    const amb_stored_entity_t *entity = amb_store_entity(store, slot);
    const amb_group_list_t *hidden = entity->hidden_groups, *only = entity->only_groups;
    words[size++] = amb_class_head(entity->kind, count_of(hidden), count_of(only), has_next);
    for (size_t i = 0; i < count_of(hidden); i++)
        words[size++] = hidden->items[i];
    for (size_t i = 0; i < count_of(only); i++)
        words[size++] = only->items[i];
    return size;
}

// Adds `step`, which is 1 or -1, for each group of the class.
static bool name_groups(amb_map_t *named, amb_stored_class_t *stored, int step) {
    for (const uint64_t *head = stored->words; head < stored->words + stored->size;) {
        amb_class_member_t member = amb_class_member(head);
        for (head++; head < member.end; head++) {
            uint64_t times = amb_map_get(named, *head) + (uint64_t)(int64_t)step;
            stored->has_groups = true;
            if (!times)
                amb_map_remove(named, *head);
            else if (!amb_map_put(named, *head, times))
                return false;
        }
    }
    return true;
}

static uint32_t store_class(amb_count_classes_t *classes, const uint64_t *words, size_t size, uint64_t hash) {
    if (!classes->free.count) {
        if (!amb_array_reserve(&classes->free, classes->stored.count + 1) ||
            !amb_array_push(&classes->stored, (amb_stored_class_t){0}))
            return 0;
        amb_array_append(&classes->free, (uint32_t)classes->stored.count - 1);
    }
    uint32_t place = classes->free.items[--classes->free.count];
    assert(classes->stored.items);
    amb_stored_class_t *stored = &classes->stored.items[place];
    *stored = (amb_stored_class_t){malloc(size * sizeof *words), hash, (uint32_t)size, 1, false};
    if (!stored->words)
        return 0;
    memcpy(stored->words, words, size * sizeof *words);
    uint32_t number = AMB_FIRST_STORED_CLASS + place;
    return amb_map_put(&classes->by_hash, hash, number) && name_groups(&classes->named_groups, stored, 1)
               ? number
               : 0;
}

uint32_t amb_count_classes_hold(amb_count_classes_t *classes, const amb_store_t *store, amb_slot_t slot) {
    uint64_t words[AMB_MAX_CLASS_WORDS];
    size_t size = describe(store, slot, false, words);
    if (size == 1)
        return (uint32_t)words[0] + 1;
    uint64_t hash = amb_class_hash(words, size);
    uint32_t number = (uint32_t)amb_map_get(&classes->by_hash, hash);
    amb_stored_class_t *stored = number ? &classes->stored.items[number - AMB_FIRST_STORED_CLASS] : NULL;
    if (!stored || stored->size != size || memcmp(stored->words, words, size * sizeof *words) != 0)
        return store_class(classes, words, size, hash);
    stored->references++;
    return number;
}

void amb_count_classes_drop(amb_count_classes_t *classes, uint32_t number) {
    if (number < AMB_FIRST_STORED_CLASS)
        return;
    amb_stored_class_t *stored = &classes->stored.items[number - AMB_FIRST_STORED_CLASS];
    if (--stored->references)
        return;
    name_groups(&classes->named_groups, stored, -1);
    if (amb_map_get(&classes->by_hash, stored->hash) == number)
        amb_map_remove(&classes->by_hash, stored->hash);
    free(stored->words);
    stored->words = NULL;
    amb_array_append(&classes->free, number - AMB_FIRST_STORED_CLASS);
}

void amb_count_classes_free(amb_count_classes_t *classes) {
    for (size_t i = 0; i < classes->stored.count; i++)
        free(classes->stored.items[i].words);
    amb_array_free(&classes->stored);
    amb_array_free(&classes->free);
    amb_map_free(&classes->by_hash);
    amb_map_free(&classes->named_groups);
}
