// When a client's counts are renewed. A *round* begins on the main thread, which aims a window at each focus
// that is too wide for entities. It ends in a turn, once the hosts have answered for the windows' tiles and
// the client's groups. The foci may move on meanwhile, so even a focus that never rests gets counts.
#pragma once

#include "gateway/core/interest/count_window.h"

// How far a window is from the level that suits its focus, because that level had too many counts.
typedef struct coarsening {
    unsigned suited_level, extra_levels;
    int64_t retry_ns; // when to try a finer level again
} coarsening_t;

// A viewer has one from its first counts until it leaves the instance.
typedef struct counting {
    count_window_t windows[AMB_COUNT_FOCI];
    coarsening_t coarsenings[AMB_COUNT_FOCI];
    uint32_t group_count;
    uint64_t groups[AMB_MAX_GROUPS + 1]; // that it keeps subscribed
    uint64_t groups_version, awaited_version;

    bool is_aimed;   // a round has begun that must end even if no tile has changed
    bool has_jumped; // the foci, since the last round began
    bool owes_jump;  // the round is the first after a jump
    bool is_revoked; // the client has lost its right, which cannot wait
    int64_t aimed_ns;
    int64_t due_ns;   // no round begins or ends before then
    uint64_t version; // of the instance's counts, when the last round ended
    uint32_t kinds_version;
} counting_t;

// After foci_update. `*counting` may be NULL. False without memory.
bool counting_update(counting_t **counting, const foci_t *foci, const policy_t *policy, bool policy_changed,
                     instance_t *instance, int64_t now_ns);
void counting_free(counting_t *counting, instance_t *instance);

// In each turn: whether the round can end now. `has_waiting_enters` keeps counts up while entities come.
bool counting_is_due(counting_t *counting, const instance_t *instance, bool has_waiting_enters,
                     int64_t now_ns);
// As count_window_gather, for an open window of a round that is due. After AMBIT_ELIMIT the next round has
// coarser cells, unless there are none: then it gives AMBIT_ECAPACITY, and no rows.
int counting_gather(counting_t *counting, unsigned focus, const policy_t *policy, const instance_t *instance,
                    amb_count_rows_t *rows, size_t *work, int64_t now_ns);
// The next round waits for the interval, or for `pause_ns` if that is longer.
void counting_end_round(counting_t *counting, int64_t pause_ns, int64_t now_ns);

// Whether the client has yet to get the counts of its foci since they last jumped. Takes NULL.
static inline bool counting_is_behind(const counting_t *counting) {
    return counting && (counting->has_jumped || counting->owes_jump);
}
