// The cells that one focus is given counts for, and the rule of what it may count in them. A window keeps the
// tiles of those cells subscribed.
#pragma once

#include "gateway/core/interest/foci.h"
#include "proto/messages/counts.h"

enum { COUNT_CELLS_ACROSS = 32 }; // a focus is at most this many cells wide

typedef struct count_window {
    bool is_open;
    amb_narrowing_t narrowing; // of the focus, for the kinds that it names
    shape_t shape;
    unsigned level;
    AMB_ARRAY(count_tile_t *) tiles; // by rising key
} count_window_t;

// The finest level at which the shape is at most COUNT_CELLS_ACROSS cells wide.
unsigned count_level(const ambit_grid_t *grid, const shape_t *shape);

// Holds the tiles of the window's shape and level in place of those that it held. `player` pays for them if
// it has an account. Returns how many are new to the window, or AMBIT_ENOMEM with nothing changed.
int count_window_hold(count_window_t *window, instance_t *instance, account_t *account, uint64_t player,
                      int64_t now_ns);
void count_window_close(count_window_t *window, instance_t *instance);

// Whether the cell that holds this position is one of the window's.
bool count_window_covers(const count_window_t *window, const ambit_grid_t *grid, ambit_vec3_t absolute);

// Who counts: `groups_version` is the first version of the subscription that had all of the client's groups.
typedef struct counter {
    const policy_t *policy;
    uint64_t groups_version;
} counter_t;

// Replaces `rows` by the window's counts, in order, and adds how many rows of tiles it has read to `*work`.
// AMBIT_ELIMIT if there are more than AMB_MAX_COUNTS, or a host has had too many; AMBIT_ENOMEM.
int count_window_gather(const count_window_t *window, const instance_t *instance, counter_t counter,
                        amb_count_rows_t *rows, size_t *work);
