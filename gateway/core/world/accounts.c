#include "gateway/core/world/accounts.h"

#include <math.h>
#include <stdlib.h>

account_t *accounts_open(accounts_t *accounts, uint64_t player) {
    account_t *account = amb_map_get_pointer(&accounts->by_player, player);
    if (account) {
        accounts->unused -= !account->viewers++;
        return account;
    }
    if (!(account = malloc(sizeof *account)) || !amb_map_put_pointer(&accounts->by_player, player, account)) {
        free(account);
        return NULL;
    }
    *account = (account_t){.viewers = 1, .allowance_per_s = ACCOUNT_ALLOWANCE_PER_S, .reach = 1};
    return account;
}

void accounts_close(accounts_t *accounts, account_t *account) {
    accounts->unused += !--account->viewers;
}

// The debt is capped, so that a wait ends however large one change was.
static void settle(account_t *account, int64_t now_ns) {
    double most = account->allowance_per_s * (ACCOUNT_BURST_S + ACCOUNT_MAX_WAIT_S),
           paid = account->allowance_per_s * amb_to_seconds(now_ns - account->settled_ns);
    account->debt = fmax(0, fmin(account->debt, most) - paid);
    account->settled_ns = now_ns;
}

void account_charge(account_t *account, double cost, int64_t now_ns) {
    if (now_ns > account->settled_ns)
        settle(account, now_ns);
    account->debt += cost;
}

bool account_allows(account_t *account, size_t view_size, int64_t now_ns) {
    account->allowance_per_s = ACCOUNT_ALLOWANCE_PER_S + (double)view_size / 2;
    settle(account, now_ns);
    // What the game does to a player's foci is charged too, and must not stop its own changes for good.
    if (account->debt > account->allowance_per_s * ACCOUNT_BURST_S &&
        now_ns - account->allowed_ns < ACCOUNT_MAX_WAIT_S * AMB_SECOND)
        return false;
    account->allowed_ns = now_ns;
    return true;
}

// A removal may make the walk skip an account, which the next sweep finds.
void accounts_sweep(accounts_t *accounts, int64_t now_ns) {
    if (!accounts->unused || !amb_is_due(&accounts->next_sweep_ns, AMB_SECOND, now_ns))
        return;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&accounts->by_player, &cursor, &entry);) {
        account_t *account = amb_map_pointer(entry.value);
        if (account->viewers || account->linger_pass == accounts->linger_pass ||
            now_ns < account->cut_until_ns)
            continue;
        settle(account, now_ns);
        if (account->debt > 0)
            continue;
        amb_map_remove(&accounts->by_player, entry.key);
        accounts->unused--;
        free(account);
    }
}

void accounts_free(accounts_t *accounts) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&accounts->by_player, &cursor, &entry);)
        free(amb_map_pointer(entry.value));
    amb_map_free(&accounts->by_player);
}
