// Decides what one client sees in one tick. It reads the world, and writes only the viewer and the decision.
// The steps are interest_begin, range_search and interest_decide, so that the tick can prefetch between them.
#pragma once

#include "gateway/core/interest/range.h"

// The slots whose enters the client has yet to be sent.
typedef struct unsent {
    const amb_u32s_t *recent;  // at least those that have become so since the last tick
    const uint32_t *handle_of; // by slot, UINT32_MAX for all of them. NULL if there are none
} unsent_t;

// Lists the checks that are due, in decision->due.
void interest_begin(decision_t *decision, viewer_t *viewer, const instance_t *instance, unsent_t unsent,
                    int64_t now_ns);
// Applies the rules and brings the view up to date. The delta lives until the decision's next client.
const view_delta_t *interest_decide(decision_t *decision);
