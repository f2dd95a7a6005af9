// What a gateway wants. A delta marks as dirty only the families under the keys that it names.
#include "worker_api/links/subscriber.h"

#include <inttypes.h>

// The marking of what one Subscribe touches.
typedef struct marking {
    amb_subscriber_t *subscriber;
    uint8_t layer;    // whose keys are being changed
    bool marks_all;   // every root is to be marked, so single keys need not be
    size_t lookups;   // that coarse regions may yet take, before marking every root is the cheaper way
    amb_u64s_t cover; // scratch space
} marking_t;

typedef void (*mark_key_fn)(marking_t *marking, uint64_t key);

amb_subscriber_t *amb_subscriber_new(amb_link_t *link, const amb_history_t *history, amb_census_t *census,
                                     const char *world) {
    amb_subscriber_t *subscriber = malloc(sizeof *subscriber);
    if (subscriber)
        *subscriber = (amb_subscriber_t){.link = link,
                                         .store = history->store,
                                         .history = history,
                                         .world = world,
                                         .counts.census = census,
                                         .sent_tick = history->store->tick - 1,
                                         .sent_event = history->last};
    else
        amb_link_fail_no_memory(link);
    return subscriber;
}

static void clear_sets(amb_subscriber_t *subscriber) {
    amb_subscriber_clear_counts(subscriber);
    amb_wanted_regions_free(&subscriber->regions);
    amb_map_free(&subscriber->ids.keys);
    amb_map_free(&subscriber->owners.keys);
    amb_map_free(&subscriber->teams.keys);
    subscriber->ids.hash = subscriber->owners.hash = subscriber->teams.hash = 0;
}

void amb_subscriber_free(amb_subscriber_t *subscriber) {
    clear_sets(subscriber);
    amb_array_free(&subscriber->marks);
    amb_array_free(&subscriber->dirty);
    amb_array_free(&subscriber->removals);
    amb_array_free(&subscriber->seats);
    amb_array_free(&subscriber->events);
    amb_array_free(&subscriber->moves);
    amb_array_free(&subscriber->patches);
    amb_map_free(&subscriber->replay.players);
    amb_map_free(&subscriber->stale_occluders);
    free(subscriber);
}

bool amb_subscriber_reserve(amb_subscriber_t *subscriber) {
    size_t slots = subscriber->store->slots;
    if (slots == subscriber->marks.count)
        return true;
    if (!amb_array_reserve(&subscriber->marks, slots) || !amb_array_reserve(&subscriber->dirty, slots)) {
        amb_link_fail_no_memory(subscriber->link);
        return false;
    }
    memset(subscriber->marks.items + subscriber->marks.count, 0, slots - subscriber->marks.count);
    subscriber->marks.count = slots;
    return true;
}

void amb_subscriber_mark_dirty(amb_subscriber_t *subscriber, amb_slot_t slot) {
    amb_slot_t root = amb_store_root(subscriber->store, slot);
    if (subscriber->marks.items[root] & AMB_MARK_DIRTY)
        return;
    subscriber->marks.items[root] |= AMB_MARK_DIRTY;
    subscriber->dirty.items[subscriber->dirty.count++] = root;
}

static bool has(const amb_key_set_t *set, uint64_t key) {
    return amb_map_get(&set->keys, key) != 0;
}

// A player's own group goes with what the player owns.
static bool wants_team(const amb_subscriber_t *subscriber, uint64_t team) {
    return has(&subscriber->teams, team) ||
           (team == amb_own_group(team) && has(&subscriber->owners, team ^ amb_own_group(0)));
}

bool amb_subscriber_wants_member(const amb_subscriber_t *subscriber, amb_slot_t slot) {
    const amb_stored_entity_t *entity = amb_store_entity(subscriber->store, slot);
    return subscriber->subscribed && (amb_is_long_range(entity) || has(&subscriber->ids, entity->id) ||
                                      (entity->owner && has(&subscriber->owners, entity->owner)) ||
                                      (entity->is_lookout && wants_team(subscriber, entity->team)));
}

bool amb_subscriber_wants(const amb_subscriber_t *subscriber, amb_slot_t root) {
    const amb_store_t *store = subscriber->store;
    if (amb_wanted_regions_hold(&subscriber->regions, store, root))
        return true;
    // The index lists no children under a removed entity, so the walk ends there.
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot))
        if (amb_subscriber_wants_member(subscriber, slot))
            return true;
    return false;
}

static void mark_in_layer(const marking_t *marking, uint64_t region) {
    amb_subscriber_t *subscriber = marking->subscriber;
    const amb_store_t *store = subscriber->store;
    for (amb_slot_t slot = amb_store_first(store, AMB_BY_REGION, region); slot;
         slot = amb_store_next(store, AMB_BY_REGION, slot))
        if (amb_wanted_layer_of(&subscriber->regions, store, slot) == marking->layer)
            amb_subscriber_mark_dirty(subscriber, slot);
}

static void mark_region(marking_t *marking, uint64_t region) {
    const amb_wanted_layer_t *layer = &marking->subscriber->regions.layers.items[marking->layer];
    if (marking->marks_all)
        return;
    if (!layer->is_coarse) {
        mark_in_layer(marking, region);
        return;
    }
    marking->marks_all = !amb_wanted_regions_cover(layer, region, &marking->subscriber->store->terms.grid,
                                                   marking->lookups, &marking->cover);
    for (size_t i = 0; !marking->marks_all && i < marking->cover.count; i++, marking->lookups--)
        mark_in_layer(marking, marking->cover.items[i]);
}

static void mark_chain(amb_subscriber_t *subscriber, amb_index_t index, uint64_t key) {
    const amb_store_t *store = subscriber->store;
    for (amb_slot_t slot = amb_store_first(store, index, key); slot;
         slot = amb_store_next(store, index, slot))
        amb_subscriber_mark_dirty(subscriber, slot);
}

static void mark_owned(marking_t *marking, uint64_t owner) {
    mark_chain(marking->subscriber, AMB_BY_OWNER, owner);
    mark_chain(marking->subscriber, AMB_BY_TEAM, amb_own_group(owner));
}

static void mark_lookouts(marking_t *marking, uint64_t team) {
    mark_chain(marking->subscriber, AMB_BY_TEAM, team);
}

static void mark_id(marking_t *marking, uint64_t id) {
    amb_slot_t slot = amb_store_find(marking->subscriber->store, id);
    if (slot)
        amb_subscriber_mark_dirty(marking->subscriber, slot);
}

static void mark_tile(marking_t *marking, uint64_t key) {
    amb_subscriber_mark_tile(marking->subscriber, key);
}

static void mark_count_group(marking_t *marking, uint64_t group) {
    amb_subscriber_mark_group(marking->subscriber, group);
}

static bool add_key(amb_subscriber_t *subscriber, amb_key_set_t *set, uint64_t key) {
    if (set->keys.count == AMB_MAX_SUBSCRIBED_KEYS)
        amb_link_fail(subscriber->link, AMBIT_ELIMIT, "its subscription to %s is over the limit of %d keys",
                      subscriber->world, AMB_MAX_SUBSCRIBED_KEYS);
    else if (!amb_map_put(&set->keys, key, 1))
        amb_link_fail_no_memory(subscriber->link);
    set->hash += amb_key_hash(key);
    return !subscriber->link->failed;
}

// Returns whether the changed set has the count and hash that the gateway gave.
static bool change_set(marking_t *marking, amb_key_set_t *set, const Amb__Link__KeyChanges *changes,
                       mark_key_fn mark_key) {
    if (!changes)
        return true;
    for (size_t i = 0; i < changes->n_remove; i++) {
        if (amb_map_remove(&set->keys, changes->remove[i]))
            set->hash -= amb_key_hash(changes->remove[i]);
        mark_key(marking, changes->remove[i]);
    }
    for (size_t i = 0; i < changes->n_add; i++) {
        if (!has(set, changes->add[i]) && !add_key(marking->subscriber, set, changes->add[i]))
            return false;
        mark_key(marking, changes->add[i]);
    }
    return set->keys.count == changes->count && set->hash == changes->hash;
}

static bool change_layer(marking_t *marking, uint32_t layer, const Amb__Link__KeyChanges *changes) {
    amb_wanted_regions_t *regions = &marking->subscriber->regions;
    marking->layer = (uint8_t)layer;
    return layer < regions->layers.count &&
           change_set(marking, &regions->layers.items[layer].keys, changes, mark_region);
}

static bool change_sets(amb_subscriber_t *subscriber, const Amb__Link__Subscribe *message) {
    const amb_store_t *store = subscriber->store;
    marking_t marking = {subscriber, .marks_all = message->whole, .lookups = store->slots};
    bool follows = change_layer(&marking, 0, message->regions);
    for (size_t i = 0; follows && i < message->n_layers; i++)
        follows = change_layer(&marking, message->layers[i]->number, message->layers[i]->regions);
    follows = follows && change_set(&marking, &subscriber->ids, message->entities, mark_id) &&
              change_set(&marking, &subscriber->owners, message->owners, mark_owned) &&
              change_set(&marking, &subscriber->teams, message->teams, mark_lookouts) &&
              change_set(&marking, &subscriber->counts.tiles, message->tiles, mark_tile) &&
              change_set(&marking, &subscriber->counts.groups, message->count_groups, mark_count_group);
    amb_array_free(&marking.cover);
    for (amb_slot_t slot = 1; marking.marks_all && slot < store->slots; slot++)
        if (amb_store_is_root(store, slot))
            amb_subscriber_mark_dirty(subscriber, slot);
    if (!follows)
        return false;
    subscriber->number = message->number;
    subscriber->answer_due = true;
    return true;
}

static void take_whole_subscription(amb_subscriber_t *subscriber, const Amb__Link__Subscribe *message) {
    char reason[AMB_TEXT_BYTES];
    clear_sets(subscriber);
    subscriber->subscribed = true;
    subscriber->lacks_occluders = true;
    subscriber->resyncing = false;
    int error = amb_wanted_regions_start(&subscriber->regions, message, &subscriber->store->terms.grid,
                                         reason, sizeof reason);
    if (error == AMBIT_ENOMEM)
        amb_link_fail_no_memory(subscriber->link);
    else if (error)
        amb_link_fail(subscriber->link, AMBIT_EPROTOCOL, "its rules by kind for %s: %s", subscriber->world,
                      reason);
    else if (!change_sets(subscriber, message))
        amb_link_fail(subscriber->link, AMBIT_EPROTOCOL,
                      "its whole subscription to %s has a wrong count, hash or layer", subscriber->world);
}

static void ask_for_resync(amb_subscriber_t *subscriber, uint64_t number) {
    amb_report_t *report = subscriber->link->shared->report;
    report->totals.resyncs_total++;
    amb_log(&report->log, AMBIT_LOG_WARNING,
            "gateway %s: subscription %" PRIu64 " to %s does not follow from %" PRIu64
            "; asking for a whole one",
            subscriber->link->address_text, number, subscriber->world, subscriber->number);
    Amb__Link__Resync resync = AMB__LINK__RESYNC__INIT;
    resync.world = (char *)subscriber->world;
    amb_link_send(subscriber->link, AMB__LINK__TO_GATEWAY__BODY_RESYNC, &resync);
    subscriber->resyncing = true;
    subscriber->answer_due = false;
}

void amb_subscriber_subscribe(amb_subscriber_t *subscriber, const Amb__Link__Subscribe *message) {
    if (!amb_subscriber_reserve(subscriber))
        return;
    if (message->whole)
        take_whole_subscription(subscriber, message);
    else if (!subscriber->resyncing &&
             !(subscriber->subscribed && message->number == subscriber->number + 1 &&
               change_sets(subscriber, message)))
        ask_for_resync(subscriber, message->number);
}

static void mark_for_resending(amb_subscriber_t *subscriber, amb_slot_t slot) {
    if (!slot || !subscriber->store->hot.items[slot].id)
        return;
    amb_subscriber_mark_dirty(subscriber, slot);
    subscriber->marks.items[amb_store_root(subscriber->store, slot)] |= AMB_MARK_RESEND;
}

void amb_subscriber_resend(amb_subscriber_t *subscriber, const Amb__Link__Resend *message) {
    if (!amb_subscriber_reserve(subscriber))
        return;
    for (size_t i = 0; i < message->n_ids; i++)
        mark_for_resending(subscriber, amb_store_find(subscriber->store, message->ids[i]));
    for (amb_slot_t slot = 1; message->all && slot < subscriber->store->slots; slot++)
        mark_for_resending(subscriber, slot);
}

void amb_subscriber_replay(amb_subscriber_t *subscriber, const Amb__Link__Replay *message) {
    amb_replay_t *replay = &subscriber->replay;
    amb_map_free(&replay->players);
    *replay = (amb_replay_t){message->serial, message->after, .max_age_ns = message->max_age_ns};
    for (size_t i = 0; i < message->n_players; i++)
        if (!amb_map_put(&replay->players, message->players[i], 1))
            amb_link_fail_no_memory(subscriber->link);
}
