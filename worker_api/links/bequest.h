// A retired worker leaves a world's occluders to its heirs. The game's set stays as it is, but gateways are
// given none of it.
#pragma once

#include "worker_api/links/subscribers.h"

// Both take effect with the next commit, and do nothing the second time. `own` is the world's set.
void amb_subscribers_bequeath_occluders(amb_subscribers_t *subscribers);
void amb_subscribers_give_occluders(amb_subscribers_t *subscribers, const amb_occluders_t *own);
