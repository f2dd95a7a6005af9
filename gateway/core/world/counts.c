#include "gateway/core/world/counts.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

// A tile outlives its last holder, so that a focus can pan back, and so that its rows are charged even if the
// focus has hopped on.
#define TILE_LINGER_NS AMB_SECOND

enum { ROWS_PER_COST = 4 }; // as for enters

static count_tile_t *add_tile(counts_t *counts, uint64_t key) {
    count_tile_t *tile = calloc(1, sizeof *tile);
    if (!tile || !amb_array_reserve(&counts->idle, counts->tiles.count + 1) ||
        !amb_map_put_pointer(&counts->tiles, key, tile)) {
        free(tile);
        return NULL;
    }
    *tile = (count_tile_t){.key = key, .is_listed_idle = true};
    amb_array_append(&counts->idle, tile);
    return tile;
}

count_tile_t *counts_hold(counts_t *counts, uint64_t key, account_t *payer, uint64_t player, int64_t now_ns) {
    count_tile_t *tile = amb_map_get_pointer(&counts->tiles, key);
    if (!tile && !(tile = add_tile(counts, key)))
        return NULL;
    if (!tile->is_wanted) {
        if (!key_set_hold(&counts->wanted_tiles, key))
            return NULL;
        tile->is_wanted = true;
        tile->payer = payer ? player : 0;
        tile->paid_until_ns = now_ns + 2 * TILE_LINGER_NS;
        if (payer)
            account_charge(payer, 1, now_ns);
    }
    tile->holders++;
    return tile;
}

void counts_release(counts_t *counts, count_tile_t *tile) {
    if (--tile->holders)
        return;
    tile->idle_ns = 0;
    if (!tile->is_listed_idle)
        amb_array_append(&counts->idle, tile);
    tile->is_listed_idle = true;
}

static int by_cell_and_kind(const void *first, const void *second) {
    const tile_row_t *a = first, *b = second;
    return a->cell != b->cell ? a->cell - b->cell : a->kind - b->kind;
}

static int read_rows(const tile_update_t *update, tile_part_t *part) {
    size_t word_bytes = update->word_count * sizeof *update->class_words;
    part->class_words = malloc(word_bytes + update->row_count * sizeof *part->rows);
    if (!part->class_words)
        return AMBIT_ENOMEM;
    part->rows = (tile_row_t *)(part->class_words + update->word_count);
    for (size_t i = 0; i < update->row_count; i++) {
        int32_t kind = amb_class_kind(update->class_words, update->word_count, update->classes[i]);
        if (kind < 0 || update->cells[i] >= AMB_TILE_CELLS || !update->counts[i]) {
            free(part->class_words);
            return AMBIT_EPROTOCOL;
        }
        part->rows[i] =
            (tile_row_t){(uint16_t)update->cells[i], (uint16_t)kind, update->counts[i], update->classes[i]};
    }
    memcpy(part->class_words, update->class_words, word_bytes);
    part->row_count = (uint32_t)update->row_count;
    qsort(part->rows, part->row_count, sizeof *part->rows, by_cell_and_kind);
    return 0;
}

static tile_part_t *find_part(const count_tile_t *tile, uint64_t host_serial) {
    for (size_t i = 0; i < tile->parts.count; i++)
        if (tile->parts.items[i].host_serial == host_serial)
            return &tile->parts.items[i];
    return NULL;
}

static void drop_part(counts_t *counts, count_tile_t *tile, tile_part_t *part) {
    free(part->class_words);
    *part = tile->parts.items[--tile->parts.count];
    tile->version = ++counts->version;
}

int counts_take(counts_t *counts, const host_t *host, const tile_update_t *update, const accounts_t *accounts,
                int64_t now_ns) {
    if (update->row_count > AMB_MAX_COUNTS || update->word_count > AMB_MAX_TILE_CLASS_WORDS)
        return AMBIT_EPROTOCOL;
    count_tile_t *tile = amb_map_get_pointer(&counts->tiles, update->key);
    if (!tile)
        return 0;
    tile_part_t part = {host->serial, UINT64_MAX, update->is_pending, .has_too_many = update->has_too_many};
    bool is_empty = !update->row_count && !part.is_pending && !part.has_too_many;
    int error = !is_empty && !amb_array_reserve(&tile->parts, tile->parts.count + 1) ? AMBIT_ENOMEM
                : update->row_count ? read_rows(update, &part)
                                    : 0;
    if (error)
        return error;
    tile_part_t *old = find_part(tile, host->serial);
    account_t *payer = amb_map_get_pointer(&accounts->by_player, tile->payer);
    if (payer && (old ? old->is_pending : now_ns < tile->paid_until_ns))
        account_charge(payer, (double)(part.has_too_many ? AMB_MAX_COUNTS : part.row_count) / ROWS_PER_COST,
                       now_ns);
    if (old)
        drop_part(counts, tile, old);
    if (!is_empty) {
        amb_array_append(&tile->parts, part);
        tile->version = ++counts->version;
    }
    return 0;
}

// Drops a host's parts, or else marks them with the version that it last answered.
static void orphan_parts(counts_t *counts, uint64_t host_serial, bool drops, uint64_t version) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&counts->tiles, &cursor, &entry);) {
        count_tile_t *tile = amb_map_pointer(entry.value);
        tile_part_t *part = find_part(tile, host_serial);
        if (part && (drops || part->is_pending))
            drop_part(counts, tile, part);
        else if (part)
            part->lost_version = version;
    }
}

void counts_lose_host(counts_t *counts, const host_t *host, int64_t until_ns) {
    if (!counts->tiles.count)
        return;
    lost_counter_t lost = {host->serial, .until_ns = until_ns};
    snprintf(lost.name, sizeof lost.name, "%s", host->name);
    orphan_parts(counts, host->serial, !amb_array_push(&counts->lost, lost), host->answered_version);
}

void counts_end_grace(counts_t *counts) {
    for (size_t i = 0; i < counts->lost.count; i++)
        counts->lost.items[i].until_ns = INT64_MIN;
}

static bool is_back(const lost_counter_t *lost, host_t *const *hosts, size_t host_count) {
    for (size_t i = 0; i < host_count; i++)
        if (hosts[i]->answered_version && strcmp(hosts[i]->name, lost->name) == 0)
            return true;
    return false;
}

static void free_tile(count_tile_t *tile) {
    for (size_t i = 0; i < tile->parts.count; i++)
        free(tile->parts.items[i].class_words);
    amb_array_free(&tile->parts);
    free(tile);
}

// Returns whether the tile stays on the list.
static bool tend_idle(counts_t *counts, count_tile_t *tile, int64_t now_ns) {
    if (tile->holders)
        return tile->is_listed_idle = false;
    if (!tile->is_wanted) {
        amb_map_remove(&counts->tiles, tile->key);
        free_tile(tile);
        return false;
    }
    if (!tile->idle_ns)
        tile->idle_ns = now_ns;
    if (now_ns - tile->idle_ns >= TILE_LINGER_NS) {
        key_set_drop(&counts->wanted_tiles, tile->key);
        tile->is_wanted = false;
    }
    return true;
}

void counts_begin_tick(counts_t *counts, host_t *const *hosts, size_t host_count, int64_t now_ns) {
    for (size_t i = counts->lost.count; i-- > 0;) {
        const lost_counter_t *lost = &counts->lost.items[i];
        if (now_ns < lost->until_ns && !is_back(lost, hosts, host_count))
            continue;
        orphan_parts(counts, lost->host_serial, true, 0);
        amb_array_swap_remove(&counts->lost, i);
    }
    for (size_t i = counts->idle.count; i-- > 0;)
        if (!tend_idle(counts, counts->idle.items[i], now_ns))
            amb_array_swap_remove(&counts->idle, i);
}

void counts_free(counts_t *counts) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&counts->tiles, &cursor, &entry);)
        free_tile(amb_map_pointer(entry.value));
    amb_map_free(&counts->tiles);
    key_set_free(&counts->wanted_tiles);
    key_set_free(&counts->wanted_groups);
    amb_array_free(&counts->idle);
    amb_array_free(&counts->lost);
}

void counts_validate(const counts_t *counts) {
    size_t listed = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&counts->tiles, &cursor, &entry);) {
        const count_tile_t *tile = amb_map_pointer(entry.value);
        assert(tile->key == entry.key && tile->version <= counts->version);
        assert(tile->holders ? tile->is_wanted : tile->is_listed_idle);
        assert(!tile->is_wanted || amb_map_get(&counts->wanted_tiles.keys, tile->key));
        listed += tile->is_listed_idle;
        for (size_t i = 0; i < tile->parts.count; i++)
            assert(find_part(tile, tile->parts.items[i].host_serial) == &tile->parts.items[i]);
    }
    assert(listed == counts->idle.count && counts->idle.capacity >= counts->tiles.count);
    (void)listed;
}
