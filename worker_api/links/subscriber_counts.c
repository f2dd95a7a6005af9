// The tiles that a gateway watches. Each is sent whole: when it is subscribed to, and after a change at most
// once in an interval. Nothing is queued, so a slow gateway gets the latest.
#include "worker_api/links/subscriber.h"

#include <inttypes.h>

// In `sent_tiles`. A tile that has been sent has its version plus SENT.
enum { UNSENT = 1, SENT_AS_PENDING, SENT };

void amb_subscriber_mark_tile(amb_subscriber_t *subscriber, uint64_t key) {
    amb_count_subscription_t *counts = &subscriber->counts;
    bool is_wanted = amb_map_get(&counts->tiles.keys, key) != 0;
    if (is_wanted == (amb_map_get(&counts->sent_tiles, key) != 0))
        return;
    if (!is_wanted) {
        amb_map_remove(&counts->sent_tiles, key);
        amb_census_unwatch(counts->census, key);
    } else if (amb_tile_level(key) > AMB_MAX_COUNT_LEVEL) {
        amb_link_fail(subscriber->link, AMBIT_EPROTOCOL, "it subscribes to %#" PRIx64 ", which is no tile",
                      key);
    } else if (amb_map_reserve(&counts->sent_tiles, counts->sent_tiles.count + 1) &&
               amb_census_watch(counts->census, key)) {
        amb_map_put(&counts->sent_tiles, key, UNSENT);
        counts->has_new_tiles = true;
    } else {
        amb_link_fail_no_memory(subscriber->link);
    }
}

// A group that has gone from the set does no harm in what the gateway has.
void amb_subscriber_mark_group(amb_subscriber_t *subscriber, uint64_t group) {
    amb_count_subscription_t *counts = &subscriber->counts;
    if (!amb_map_get(&counts->groups.keys, group))
        return;
    counts->has_new_groups = true;
    counts->has_new_named_groups |=
        group == AMB_TRUSTED_GROUP || amb_map_get(&counts->census->classes.named_groups, group);
}

void amb_subscriber_clear_counts(amb_subscriber_t *subscriber) {
    amb_count_subscription_t *counts = &subscriber->counts;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&counts->sent_tiles, &cursor, &entry);)
        amb_census_unwatch(counts->census, entry.key);
    amb_map_free(&counts->sent_tiles);
    amb_map_free(&counts->tiles.keys);
    amb_map_free(&counts->groups.keys);
    amb_tile_writer_free(&counts->writer);
    *counts = (amb_count_subscription_t){.census = counts->census};
}

static bool must_send(const amb_count_subscription_t *counts, const amb_census_tile_t *tile, uint64_t sent,
                      bool is_due) {
    if (tile->state != AMB_TILE_READY)
        return sent != SENT_AS_PENDING;
    if (sent < SENT || tile->urgent_version + SENT > sent ||
        (counts->has_new_named_groups && tile->grouped_rows))
        return true;
    return is_due && tile->version + SENT > sent;
}

void amb_subscriber_send_counts(amb_subscriber_t *subscriber) {
    amb_count_subscription_t *counts = &subscriber->counts;
    const amb_census_t *census = counts->census;
    if (census->failed) {
        amb_link_fail_no_memory(subscriber->link);
        return;
    }
    int64_t now_ns = subscriber->link->shared->now_ns;
    // A tile that was last sent for other groups may hold an entity that was then hidden from a new one.
    bool is_due = counts->has_new_groups || (census->version > counts->version && now_ns >= counts->due_ns);
    if (subscriber->resyncing ||
        !(is_due || counts->has_new_tiles || census->urgent_version > counts->urgent_version))
        return;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&counts->sent_tiles, &cursor, &entry);) {
        const amb_census_tile_t *tile = amb_census_tile(census, entry.key);
        if (!must_send(counts, tile, entry.value, is_due))
            continue;
        Amb__Link__Counts message;
        if (!amb_tile_to_message(&counts->writer, census, entry.key, &counts->groups.keys, &message)) {
            amb_link_fail_no_memory(subscriber->link);
            return;
        }
        amb_commit_add(&subscriber->link->commit, AMB_CHANGES_COUNTS, &message.base);
        amb_map_put(&counts->sent_tiles, entry.key, message.pending ? SENT_AS_PENDING : tile->version + SENT);
    }
    counts->has_new_tiles = counts->has_new_groups = counts->has_new_named_groups = false;
    counts->urgent_version = census->urgent_version;
    if (is_due) {
        counts->version = census->version;
        counts->due_ns = now_ns + AMB_COUNT_INTERVAL_MS * AMB_MS;
    }
}
