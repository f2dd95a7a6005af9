// A client, as interest knows it.
#pragma once

#include "gateway/core/interest/foci.h"
#include "gateway/core/interest/lookout.h"
#include "gateway/core/interest/view.h"

typedef struct viewer {
    view_t view;
    lookout_t lookout;
    foci_t foci;
    policy_t policy;
} viewer_t;
