// The order of a commit: from the worlds' changes to one Commit for each gateway that is keeping up.
#pragma once

#include "worker_api/calls/epoch_clock.h"
#include "worker_api/handover/handover.h"

typedef struct amb_publisher {
    amb_epoch_clock_t epochs;
    int64_t time_ns;    // of the latest commit
    size_t event_bytes; // emitted since the latest commit
    amb_pose_batch_t batch;
} amb_publisher_t;

void amb_publish_tick(amb_publisher_t *publisher, amb_gateways_t *gateways, amb_worlds_t *worlds,
                      amb_handover_t *handover, int64_t time_ns, int64_t now_ns);
// Sends what gateways are waiting for, such as answers to subscriptions and joins, with the latest commit's
// time. It does nothing while the game has uncommitted changes, since those must not go out early.
void amb_publish_between_ticks(amb_publisher_t *publisher, amb_gateways_t *gateways, amb_worlds_t *worlds,
                               int64_t now_ns);
