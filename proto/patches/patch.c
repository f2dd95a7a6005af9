#include "proto/patches/patch.h"

#include "proto/limits.h"

enum { MAX_JOINED_GAP_BYTES = 1 }; // a change's head takes two bytes or more

static uint32_t end_of(const ambit_field_change_t *change) {
    return change->offset + change->size;
}

void amb_changes_add(amb_changes_t *changes, ambit_field_change_t change) {
    if (!change.size && !change.old_size)
        return;
    ambit_field_change_t *last = changes->count ? &changes->items[changes->count - 1] : NULL;
    uint32_t gap = last ? change.offset - end_of(last) : 0;
    if (last && (gap <= MAX_JOINED_GAP_BYTES || changes->count == AMB_MAX_CHANGES)) {
        last->size += gap + change.size;
        last->old_size += gap + change.old_size;
    } else {
        changes->items[changes->count++] = change;
    }
}

static uint32_t kept_before(const amb_changes_t *changes, size_t i) {
    return changes->items[i].offset - (i ? end_of(&changes->items[i - 1]) : 0);
}

static bool resizes(const ambit_field_change_t *change) {
    return change->size != change->old_size;
}

size_t amb_patch_size(const amb_changes_t *changes) {
    size_t size = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const ambit_field_change_t *change = &changes->items[i];
        size += amb_varint_size(kept_before(changes, i)) + amb_varint_size(2 * (uint64_t)change->size) +
                (resizes(change) ? amb_varint_size(change->old_size) : 0) + change->size;
    }
    return size;
}

void amb_write_patch(uint8_t *patch, const amb_changes_t *changes, const uint8_t *value) {
    amb_writer_t writer = amb_writer(patch, amb_patch_size(changes));
    for (size_t i = 0; i < changes->count; i++) {
        const ambit_field_change_t *change = &changes->items[i];
        amb_write_varint(&writer, kept_before(changes, i));
        amb_write_varint(&writer, 2 * (uint64_t)change->size + resizes(change));
        if (resizes(change))
            amb_write_varint(&writer, change->old_size);
        if (change->size)
            amb_write_bytes(&writer, value + change->offset, change->size);
    }
}

bool amb_read_patch(const uint8_t *bytes, size_t size, size_t base_size, amb_patch_t *patch) {
    amb_reader_t reader = amb_reader(bytes, size);
    amb_changes_t *changes = &patch->changes;
    size_t base_left = base_size, offset = 0;
    for (changes->count = 0; amb_reader_left(&reader); changes->count++) {
        uint64_t kept = amb_read_varint(&reader), head = amb_read_varint(&reader), new_size = head / 2;
        uint64_t old_size = head % 2 ? amb_read_varint(&reader) : new_size;
        const uint8_t *new_bytes = amb_read_span(&reader, new_size);
        if (reader.failed || changes->count == AMB_MAX_CHANGES || kept > base_left ||
            old_size > base_left - kept)
            return false;
        changes->items[changes->count] =
            (ambit_field_change_t){(uint32_t)(offset + kept), (uint32_t)new_size, (uint32_t)old_size};
        patch->bytes[changes->count] = new_bytes;
        base_left -= (size_t)(kept + old_size);
        offset += (size_t)(kept + new_size);
    }
    patch->base_size = base_size;
    patch->size = offset + base_left;
    return patch->size <= AMB_MAX_FIELD_BYTES;
}

bool amb_patch_is_idle(const amb_patch_t *patch, const uint8_t *base) {
    for (size_t i = 0; i < patch->changes.count; i++) {
        const ambit_field_change_t *change = &patch->changes.items[i];
        if (resizes(change) ||
            (change->size && memcmp(base + change->offset, patch->bytes[i], change->size) != 0))
            return false;
    }
    return true;
}

// Moves the kept bytes that follow change `i` by `shift`.
static void move_kept(const amb_patch_t *patch, size_t i, ptrdiff_t shift, uint8_t *value) {
    const amb_changes_t *changes = &patch->changes;
    size_t start = end_of(&changes->items[i]),
           end = i + 1 < changes->count ? changes->items[i + 1].offset : patch->size;
    if (end > start)
        memmove(value + start, value + ((ptrdiff_t)start - shift), end - start);
}

static ptrdiff_t growth(const ambit_field_change_t *change) {
    return (ptrdiff_t)change->size - (ptrdiff_t)change->old_size;
}

// Bytes that move down go first to last, and bytes that move up last to first, so that none is overwritten
// before it has moved.
void amb_patch_apply(const amb_patch_t *patch, uint8_t *value) {
    const amb_changes_t *changes = &patch->changes;
    ptrdiff_t shift = 0;
    for (size_t i = 0; i < changes->count; i++) {
        shift += growth(&changes->items[i]);
        if (shift < 0)
            move_kept(patch, i, shift, value);
    }
    for (size_t i = changes->count; i-- > 0; shift -= growth(&changes->items[i]))
        if (shift > 0)
            move_kept(patch, i, shift, value);
    for (size_t i = 0; i < changes->count; i++)
        if (changes->items[i].size)
            memcpy(value + changes->items[i].offset, patch->bytes[i], changes->items[i].size);
}
