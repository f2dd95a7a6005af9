// The rule by kind of what a client may count, for its counts and for `explain`.
#pragma once

#include "gateway/core/interest/rules.h"

// Whether entities of this kind, and all their descendants, are left out. Those that need line of sight are,
// wherever they stand: a count would tell in which cell an occluded entity is.
static inline bool count_leaves_out_kind(const policy_t *policy, const amb_kind_table_t *kinds,
                                         uint16_t kind) {
    return !policy->trusted && amb_kind_rules(kinds, kind)->needs_sight;
}
