// From the worlds' changes to one commit for each gateway that is keeping up.
#include "worker_api/parts.h"

#define SURVEY_PERIOD_NS AMB_SECOND

static void begin_commits(ambit_worker_t *worker, bool is_tick) {
    for (size_t i = 0; i < worker->fleet.links.count; i++) {
        amb_uplink_t *link = worker->fleet.links.items[i];
        if (!amb_uplink_is_open(link))
            continue;
        amb_uplink_write(link);
        link->behind |= is_tick;
        if (!amb_uplink_is_slow(link))
            amb_uplink_begin_commit(link, worker->commit_time_ns);
        else
            worker->report.totals.commits_skipped_total += is_tick;
    }
}

static void end_commits(ambit_worker_t *worker) {
    for (size_t i = 0; i < worker->fleet.links.count; i++) {
        amb_uplink_t *link = worker->fleet.links.items[i];
        if (!link->commit.output)
            continue;
        amb_uplink_end_commit(link, link->behind);
        link->behind = false;
    }
}

// A move must reach the gateway after the seat that it is about.
static void send_moves(const amb_world_t *world) {
    for (size_t i = 0; i < world->feeds.count; i++) {
        amb_feed_t *feed = world->feeds.items[i];
        if (!feed->moves.count || feed->link->behind)
            continue;
        amb_uplink_send_frames(feed->link, &feed->moves);
        amb_array_free(&feed->moves);
    }
}

static void share_events(amb_world_t *world) {
    amb_item_t event;
    const uint8_t *packed;
    for (size_t cursor = 0; (packed = amb_item_next(&world->events, &cursor, &event));) {
        const amb_seat_t *seat = amb_seat_find(world, event.player);
        for (size_t i = 0; i < world->feeds.count; i++)
            if (!seat || seat->gateway == world->feeds.items[i]->link->gateway)
                amb_feed_add_event(world->feeds.items[i], &event, packed);
    }
    world->events.count = 0;
}

static void serve(ambit_worker_t *worker, amb_world_t *world) {
    amb_seats_send(world);
    share_events(world);
    for (size_t i = 0; i < world->feeds.count; i++)
        amb_feed_serve(world->feeds.items[i], &worker->columns);
    amb_store_end_tick(&world->store);
}

static void finish(ambit_worker_t *worker) {
    end_commits(worker);
    for (size_t i = 0; i < worker->worlds.list.count; i++)
        send_moves(worker->worlds.list.items[i]);
}

void amb_worker_publish_tick(ambit_worker_t *worker, int64_t time_ns) {
    amb_worlds_t *worlds = &worker->worlds;
    amb_handover_t *handover = &worker->handover;
    int64_t previous_time_ns = worker->commit_time_ns, now_ns = worker->fleet.dialler.now_ns;
    uint64_t new_epoch =
        (uint64_t)time_ns > worlds->last_removed_epoch ? (uint64_t)time_ns : worlds->last_removed_epoch + 1;
    bool survey = handover->survey_at_ns <= now_ns;
    if (survey)
        handover->survey_at_ns = now_ns + SURVEY_PERIOD_NS;
    worker->commit_time_ns = time_ns;
    begin_commits(worker, true);
    for (size_t i = 0; i < worlds->list.count; i++) {
        amb_store_settle(&worlds->list.items[i]->store, new_epoch);
        amb_handover_check_areas(handover, worlds->list.items[i], survey);
        serve(worker, worlds->list.items[i]);
    }
    // Those that are handed over leave after their last state, in the same commit.
    if (amb_handover_give(handover, time_ns, previous_time_ns))
        for (size_t i = 0; i < worlds->list.count; i++)
            serve(worker, worlds->list.items[i]);
    finish(worker);
    worker->event_bytes = 0;
}

void amb_worker_answer(ambit_worker_t *worker) {
    amb_worlds_t *worlds = &worker->worlds;
    if (worker->event_bytes)
        return;
    for (size_t i = 0; i < worlds->list.count; i++)
        if (amb_store_has_changes(&worlds->list.items[i]->store))
            return;
    begin_commits(worker, false);
    for (size_t i = 0; i < worlds->list.count; i++)
        serve(worker, worlds->list.items[i]);
    finish(worker);
}
