// Turns an Occluder message into a change to the host's instance.
#pragma once

#include "gateway/core/workers/subscription.h"
#include "gateway/core/world/commit.h"
#include "proto/worker_link.h"

// A bad one ends the link, since to go on without it would show what the game means to hide.
void occluder_reader_apply(hosting_t *hosting, commit_t *commit, const Amb__Link__Occluder *message);
