#include "client_api/view/earlier.h"

static uint64_t key_of(uint64_t id, uint32_t index) {
    return amb_mix64(id) + index;
}

bool amb_earlier_keep(amb_earlier_t *earlier, uint64_t id, uint32_t index, const void *value, size_t size,
                      size_t since, size_t until) {
    size_t previous = (size_t)amb_map_get(&earlier->latest, key_of(id, index));
    if (previous && earlier->values.items[previous - 1].until > since)
        return true;
    amb_earlier_value_t kept = {until, previous, earlier->bytes.count, size, value != NULL};
    return amb_array_reserve(&earlier->bytes, earlier->bytes.count + size + 1) &&
           (!size || amb_buffer_append(&earlier->bytes, value, size)) &&
           amb_array_push(&earlier->values, kept) &&
           amb_map_put(&earlier->latest, key_of(id, index), earlier->values.count);
}

const amb_earlier_value_t *amb_earlier_find(const amb_earlier_t *earlier, uint64_t id, uint32_t index,
                                            size_t place) {
    const amb_earlier_value_t *found = NULL;
    for (size_t next = (size_t)amb_map_get(&earlier->latest, key_of(id, index));
         next && earlier->values.items[next - 1].until > place; next = found->previous)
        found = &earlier->values.items[next - 1];
    return found;
}

void amb_earlier_clear(amb_earlier_t *earlier) {
    earlier->values.count = earlier->bytes.count = 0;
    amb_map_clear(&earlier->latest);
}

void amb_earlier_free(amb_earlier_t *earlier) {
    amb_array_free(&earlier->values);
    amb_array_free(&earlier->bytes);
    amb_map_free(&earlier->latest);
}
