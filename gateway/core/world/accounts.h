// What each player's foci have lately cost an instance and its workers. An account outlives the player's
// session until it is settled, so reconnecting clears nothing. Trusted clients have no account.
#pragma once

#include "base/durations.h"
#include "base/map.h"

// Costs are counted in entities. A region counts as one.
enum {
    ACCOUNT_ALLOWANCE_PER_S = 8192, // and half of the player's view
    ACCOUNT_BURST_S = 4,            // of the allowance, which may be spent at once
    ACCOUNT_MAX_WAIT_S = 2,
};

typedef struct account {
    uint32_t viewers;
    double debt, allowance_per_s;
    int64_t settled_ns; // when the debt was last paid down
    int64_t allowed_ns; // when the foci were last allowed to change

    double reach;         // the share of their radius that the foci keep: 1, unless entities are scarce
    int64_t cut_until_ns; // the reach does not grow before then

    uint64_t linger_pass; // the latest in which it had lingering regions. The two counts are of that pass
    size_t lingering_regions, lingering_entities;
} account_t;

typedef struct accounts {
    amb_map_t by_player;
    size_t unused; // accounts that have no viewer
    uint64_t linger_pass;
    int64_t next_sweep_ns;
} accounts_t;

// NULL without memory.
account_t *accounts_open(accounts_t *accounts, uint64_t player);
void accounts_close(accounts_t *accounts, account_t *account);
// Frees the accounts that have no viewer, no debt, no cut and no lingering region. Call it after a pass over
// the lingering regions.
void accounts_sweep(accounts_t *accounts, int64_t now_ns);
void accounts_free(accounts_t *accounts);

void account_charge(account_t *account, double cost, int64_t now_ns);
// Whether the foci of a player with this many entities in view may change now.
bool account_allows(account_t *account, size_t view_size, int64_t now_ns);
