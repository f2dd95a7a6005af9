#include "worker_api/calls/publish.h"

static void publish_worlds(amb_publisher_t *publisher, amb_worlds_t *worlds) {
    for (size_t i = 0; i < worlds->list.count; i++)
        amb_world_publish(worlds->list.items[i], &publisher->batch);
}

static void record_poses(amb_worlds_t *worlds) {
    for (size_t i = 0; i < worlds->list.count; i++)
        amb_pose_history_record(&worlds->list.items[i]->pose_history, &worlds->list.items[i]->store);
}

static void end_commit(amb_gateways_t *gateways, amb_worlds_t *worlds) {
    amb_gateways_end_commit(gateways);
    for (size_t i = 0; i < worlds->list.count; i++)
        amb_subscribers_send_moves(&worlds->list.items[i]->subscribers);
}

// The last commit's time as the game's clock counts now, which differs if the clock has stepped since.
static int64_t previous_time_ns(amb_last_commit_t last, int64_t time_ns, int64_t now_ns) {
    int64_t advance_ns = amb_tame_time(time_ns) - amb_tame_time(last.time_ns),
            waited_ns = now_ns - last.made_ns;
    bool has_stepped = last.time_ns && (advance_ns < 0 || advance_ns > waited_ns + AMB_SECOND);
    return has_stepped ? amb_tame_time(time_ns) - waited_ns : last.time_ns;
}

void amb_publish_tick(amb_publisher_t *publisher, amb_gateways_t *gateways, amb_worlds_t *worlds,
                      amb_handover_t *handover, int64_t time_ns, int64_t now_ns) {
    amb_histories_begin_commit(&worlds->histories, time_ns, now_ns);
    amb_gateways_begin_commit(gateways, time_ns, worlds->histories.stamp_ns, true);

    amb_last_commit_t before = handover->last_commit;
    handover->last_commit =
        (amb_last_commit_t){time_ns, now_ns, amb_epoch_clock_read(&publisher->epochs, now_ns)};
    int64_t previous_ns = previous_time_ns(before, time_ns, now_ns);
    amb_worlds_advance(worlds, time_ns, previous_ns);
    amb_worlds_prepare_commit(worlds, handover->last_commit.epoch);
    amb_requests_check_areas(&handover->requests, worlds, gateways, now_ns);
    record_poses(worlds);
    publish_worlds(publisher, worlds);
    // A family that is handed over is removed after its last state, in the same commit.
    if (amb_handover_give(handover, time_ns, previous_ns, now_ns)) {
        record_poses(worlds);
        publish_worlds(publisher, worlds);
    }
    end_commit(gateways, worlds);
    publisher->time_ns = time_ns;

    publisher->event_bytes = 0;
}

void amb_publish_between_ticks(amb_publisher_t *publisher, amb_gateways_t *gateways, amb_worlds_t *worlds,
                               int64_t now_ns) {
    if (publisher->event_bytes || worlds->has_occluder_changes)
        return;
    for (size_t i = 0; i < worlds->list.count; i++)
        if (amb_store_has_changes(&worlds->list.items[i]->store))
            return;
    amb_histories_begin_commit(&worlds->histories, publisher->time_ns, now_ns);
    amb_gateways_begin_commit(gateways, publisher->time_ns, worlds->histories.stamp_ns, false);
    publish_worlds(publisher, worlds);
    end_commit(gateways, worlds);
}
