#include "worker_api/links/tile_message.h"

#include <string.h>

static size_t keep_groups(const uint64_t *list, size_t count, const amb_map_t *groups, uint64_t *kept) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (amb_map_get(groups, list[i]))
            kept[size++] = list[i];
    return size;
}

// Returns the size of what is left of the class, or 0 if no client of the gateway may count it.
static size_t narrow_class(const amb_stored_class_t *stored, const amb_map_t *groups, uint64_t *words) {
    size_t size = 0;
    for (const uint64_t *head = stored->words; head < stored->words + stored->size;) {
        amb_class_member_t member = amb_class_member(head);
        uint64_t *hidden = words + size + 1;
        size_t hidden_count = keep_groups(member.hidden, member.hidden_count, groups, hidden),
               only_count = keep_groups(member.only, member.only_count, groups, hidden + hidden_count);
        if (member.only_count && !only_count) {
            if (!amb_map_get(groups, AMB_TRUSTED_GROUP))
                return 0;
            hidden[hidden_count + only_count++] = AMB_TRUSTED_GROUP;
        }
        words[size] = amb_class_head(member.kind, hidden_count, only_count, member.has_next);
        size += 1 + hidden_count + only_count;
        head = member.end;
    }
    return size;
}

// Returns the class's place plus 1, or 0 without memory.
static uint64_t add_class(amb_tile_writer_t *writer, const uint64_t *words, size_t size) {
    uint64_t hash = amb_class_hash(words, size), found = amb_map_get(&writer->class_places, hash);
    if (found && found - 1 + size <= writer->words.count &&
        memcmp(writer->words.items + found - 1, words, size * sizeof *words) == 0)
        return found;
    found = writer->words.count + 1;
    if (!amb_array_reserve(&writer->words, writer->words.count + size) ||
        !amb_map_put(&writer->class_places, hash, found))
        return 0;
    memcpy(writer->words.items + writer->words.count, words, size * sizeof *words);
    writer->words.count += size;
    return found;
}

static bool add_row(amb_tile_writer_t *writer, uint32_t class_place, uint32_t cell, uint32_t count) {
    uint64_t key = (uint64_t)class_place << 6 | cell, found = amb_map_get(&writer->row_places, key);
    if (found) {
        writer->counts.items[found - 1] += count;
        return true;
    }
    return amb_array_push(&writer->cells, cell) && amb_array_push(&writer->classes, class_place) &&
           amb_array_push(&writer->counts, count) &&
           amb_map_put(&writer->row_places, key, writer->counts.count);
}

// Clearing a map takes as long as its capacity, which one large tile must not leave to all the small ones.
static void empty_map(amb_map_t *map) {
    if (map->capacity > 16 * (map->count + AMB_TILE_CELLS))
        amb_map_free(map);
    else if (map->count)
        amb_map_clear(map);
}

bool amb_tile_to_message(amb_tile_writer_t *writer, const amb_census_t *census, uint64_t key,
                         const amb_map_t *groups, Amb__Link__Counts *message) {
    const amb_census_tile_t *tile = amb_census_tile(census, key);
    amb__link__counts__init(message);
    message->tile = key;
    message->pending = tile->state != AMB_TILE_READY;
    if (message->pending)
        return true;
    writer->words.count = writer->cells.count = writer->classes.count = writer->counts.count = 0;
    empty_map(&writer->class_places);
    empty_map(&writer->row_places);
    amb_map_entry_t row;
    for (size_t cursor = 0; amb_map_next(&tile->rows, &cursor, &row);) {
        uint32_t number = (uint32_t)(row.key >> 6);
        const amb_stored_class_t *stored = amb_stored_class(&census->classes, number);
        uint64_t words[AMB_MAX_CLASS_WORDS];
        words[0] = number - 1;
        size_t size = stored ? narrow_class(stored, groups, words) : 1;
        if (!size)
            continue;
        uint64_t found = add_class(writer, words, size);
        if (!found ||
            !add_row(writer, (uint32_t)found - 1, (uint32_t)(row.key % AMB_TILE_CELLS), (uint32_t)row.value))
            return false;
        message->too_many =
            writer->counts.count > AMB_MAX_COUNTS || writer->words.count > AMB_MAX_TILE_CLASS_WORDS;
        if (message->too_many)
            return true;
    }
    message->class_words = writer->words.items;
    message->n_class_words = writer->words.count;
    message->cells = writer->cells.items;
    message->classes = writer->classes.items;
    message->counts = writer->counts.items;
    message->n_cells = message->n_classes = message->n_counts = writer->counts.count;
    return true;
}

void amb_tile_writer_free(amb_tile_writer_t *writer) {
    amb_array_free(&writer->words);
    amb_array_free(&writer->cells);
    amb_array_free(&writer->classes);
    amb_array_free(&writer->counts);
    amb_map_free(&writer->class_places);
    amb_map_free(&writer->row_places);
}
