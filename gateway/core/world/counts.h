// What an instance's hosts have counted in the tiles that its clients look at, and that part of the
// subscription. A host's part of a tile is replaced whole. A lost host's parts stay for the grace time, as
// its entities do, unless a worker of its name answers first.
//
// Invariant: a tile is in `wanted_tiles` exactly while `is_wanted`, and is freed only after the hosts have
// been told that it is not. So a new tile is always one that they will send.
#pragma once

#include "gateway/core/world/accounts.h"
#include "gateway/core/world/host.h"
#include "gateway/core/world/key_set.h"
#include "proto/count_class.h"
#include "proto/count_tiles.h"

typedef struct tile_row {
    uint16_t cell, kind;
    uint32_t count;
    uint32_t class_at; // in the part's `class_words`
} tile_row_t;

typedef struct tile_part {
    uint64_t host_serial;
    uint64_t
        lost_version;  // the last of the subscription that a lost host answered; UINT64_MAX if it is linked
    bool is_pending;   // the host is still counting
    bool has_too_many; // rows, so it has sent none
    uint32_t row_count;
    uint64_t *class_words; // starts the block that also holds the rows
    tile_row_t *rows;      // by cell, and then by kind
} tile_part_t;

typedef struct count_tile {
    uint64_t key;
    uint32_t holders;
    bool is_wanted, is_listed_idle;
    int64_t idle_ns; // of the first tick that found it without a holder, or 0
    uint64_t payer;  // the player that is charged for each host's first rows, or 0
    int64_t paid_until_ns;
    uint64_t version; // the instance's counts', at its last change
    AMB_ARRAY(tile_part_t) parts;
} count_tile_t;

typedef struct lost_counter {
    uint64_t host_serial;
    int64_t until_ns;
    char name[AMB_NAME_BYTES];
} lost_counter_t;

typedef struct counts {
    amb_map_t tiles; // by key
    key_set_t wanted_tiles, wanted_groups;
    AMB_ARRAY(count_tile_t *) idle; // all that have no holder, and some that have one again. Has room for all
    AMB_ARRAY(lost_counter_t) lost;
    uint64_t version;
} counts_t;

// One host's tile, as a commit gives it. The three columns have `row_count` items.
typedef struct tile_update {
    uint64_t key;
    bool is_pending, has_too_many;
    const uint64_t *class_words;
    size_t word_count, row_count;
    const uint32_t *cells, *classes, *counts;
} tile_update_t;

// NULL without memory. `payer` may be NULL, or else is the account of `player`.
count_tile_t *counts_hold(counts_t *counts, uint64_t key, account_t *payer, uint64_t player, int64_t now_ns);
void counts_release(counts_t *counts, count_tile_t *tile);

// AMBIT_EPROTOCOL or AMBIT_ENOMEM, with nothing changed. A tile that is not held any more is skipped.
int counts_take(counts_t *counts, const host_t *host, const tile_update_t *update, const accounts_t *accounts,
                int64_t now_ns);
void counts_lose_host(counts_t *counts, const host_t *host, int64_t until_ns);
// Has the next tick drop what lost hosts have counted.
void counts_end_grace(counts_t *counts);
// Call it only after the subscription has been published.
void counts_begin_tick(counts_t *counts, host_t *const *hosts, size_t host_count, int64_t now_ns);

void counts_free(counts_t *counts);
void counts_validate(const counts_t *counts);
