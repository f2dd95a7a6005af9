#include "gateway/core/workers/subscription.h"

#include "gateway/core/workers/send.h"

enum {
    KEYS_PER_LIST = 200000, // six such lists fit a frame
    MAX_RESEND_IDS = 65536, // in one request
};

// A Terms message with the grid that it points to.
typedef struct terms {
    Amb__Link__Terms message;
    amb_grid_message_t grid;
} terms_t;

static Amb__Link__Terms *make_terms(terms_t *terms, const world_settings_t *world) {

    amb_grid_to_message(&world->grid, &terms->grid);
    amb__link__terms__init(&terms->message);
    terms->message.grid = &terms->grid.message;
    terms->message.profile = (Amb__Link__Profile)world->profile;
    terms->message.rotation = (Amb__Link__Rotation)world->rotation;
    terms->message.tick_rate = world->tick_rate;
    terms->message.worker_grace_s = world->worker_grace_s;
    terms->message.max_coordinate_m = world_max_coordinate_m(world);
    return &terms->message;
}

static key_set_t *set_of(instance_t *instance, int set) {
    return set == SET_REGIONS ? &instance->entities.regions.subscribed
           : set == SET_IDS   ? &instance->wanted_ids
                              : &instance->wanted_owners;
}

static size_t frames_needed(const key_delta_t *deltas, bool at_least_one) {
    size_t longest = at_least_one;
    for (const key_delta_t *delta = deltas; delta < deltas + SUBSCRIPTION_SETS; delta++) {
        longest = delta->added.count > longest ? delta->added.count : longest;
        longest = delta->removed.count > longest ? delta->removed.count : longest;
    }
    return (longest + KEYS_PER_LIST - 1) / KEYS_PER_LIST;
}

// Points a list of a message at one frame's share of `keys`, and returns the hash of that share.
static uint64_t take_keys(const amb_u64s_t *keys, size_t frame, size_t *count, uint64_t **items) {
    size_t first = frame * KEYS_PER_LIST, left = keys->count > first ? keys->count - first : 0;
    *count = left < KEYS_PER_LIST ? left : KEYS_PER_LIST;
    *items = *count ? keys->items + first : NULL;
    uint64_t hash = 0;
    for (size_t i = 0; i < *count; i++)
        hash += amb_key_hash(keys->items[first + i]);
    return hash;
}

static void send_frame(hosting_t *hosting, const key_delta_t *deltas, size_t frame, bool whole) {
    Amb__Link__KeyChanges changes[SUBSCRIPTION_SETS];
    for (int set = 0; set < SUBSCRIPTION_SETS; set++) {
        Amb__Link__KeyChanges *change = &changes[set];
        amb__link__key_changes__init(change);
        hosting->hashes[set] += take_keys(&deltas[set].added, frame, &change->n_add, &change->add);
        hosting->hashes[set] -= take_keys(&deltas[set].removed, frame, &change->n_remove, &change->remove);
        change->count = hosting->counts[set] += (uint32_t)(change->n_add - change->n_remove);
        change->hash = hosting->hashes[set];
    }
    terms_t terms;
    Amb__Link__Subscribe subscribe = AMB__LINK__SUBSCRIBE__INIT;
    subscribe.world = hosting->host.instance->name;
    subscribe.number = ++hosting->last_number;
    subscribe.whole = whole;
    subscribe.terms = whole ? make_terms(&terms, hosting->host.instance->settings) : NULL;
    subscribe.regions = &changes[SET_REGIONS];
    subscribe.entities = &changes[SET_IDS];
    subscribe.owners = &changes[SET_OWNERS];
    WORKER_SEND(hosting->worker, SUBSCRIBE, subscribe, &subscribe);
    if (hosting->last_number > hosting->worker->last_number)
        hosting->worker->last_number = hosting->last_number;
}

bool subscription_publish(workers_t *workers, instance_t *instance, bool always) {
    for (int set = 0; set < SUBSCRIPTION_SETS; set++)
        if (!key_set_prepare(set_of(instance, set), &workers->deltas[set]))
            return false;
    for (int set = 0; set < SUBSCRIPTION_SETS; set++)
        key_set_publish(set_of(instance, set), &workers->deltas[set]);
    size_t frames = frames_needed(workers->deltas, always);
    instance->version += frames;
    for (size_t i = 0; i < instance->hosts.count; i++)
        for (size_t frame = 0; frame < frames; frame++)
            send_frame(hosting_of(instance->hosts.items[i]), workers->deltas, frame, false);
    return true;
}

void subscription_send_whole(hosting_t *hosting) {
    key_delta_t *deltas = hosting->worker->workers->deltas;
    for (int set = 0; set < SUBSCRIPTION_SETS; set++) {
        hosting->hashes[set] = hosting->counts[set] = 0;
        if (!key_set_whole(set_of(hosting->host.instance, set), &deltas[set])) {
            worker_refuse_for_memory(hosting->worker);
            return;
        }
    }
    for (size_t frame = 0; frame < frames_needed(deltas, true); frame++)
        send_frame(hosting, deltas, frame, frame == 0);
    subscription_take_answer(hosting, 0); // the last answer has fallen further behind
}

void subscription_send_closed(worker_t *worker, const char *name, const world_settings_t *world) {
    terms_t terms;
    Amb__Link__Subscribe subscribe = AMB__LINK__SUBSCRIBE__INIT;
    subscribe.world = unconst(name);
    subscribe.number = ++worker->last_number;
    subscribe.whole = subscribe.closed = true;
    subscribe.terms = make_terms(&terms, world);
    WORKER_SEND(worker, SUBSCRIBE, subscribe, &subscribe);
}

// A host is sent every version, so it is at most as many versions behind as it has numbers unanswered.
void subscription_take_answer(hosting_t *hosting, uint64_t number) {
    if (number > hosting->answered_number)
        hosting->answered_number = number;
    uint64_t behind = hosting->last_number - hosting->answered_number,
             version = hosting->host.instance->version;
    hosting->host.answered_version = hosting->answered_number && behind < version ? version - behind : 0;
}

static size_t room_below(size_t limit, size_t count) {
    return limit > count ? limit - count : 0;
}

static void ask_for_refused(host_t *host, size_t entity_room, amb_u64s_t *ids) {
    size_t room[] = {[LIMIT_ENTITIES] = entity_room,
                     [LIMIT_FAR_SEEN] = room_below(AMB_MAX_FAR_SEEN, host->instance->entities.far_seen.count),
                     [LIMIT_NO_BASE] = MAX_RESEND_IDS};
    Amb__Link__Resend resend = AMB__LINK__RESEND__INIT;
    resend.world = host->instance->name;
    resend.all = host->refused_more && !host->refused.count && room[LIMIT_ENTITIES];
    host->refused_more &= !resend.all;
    ids->count = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; ids->count < MAX_RESEND_IDS && amb_map_next(&host->refused, &cursor, &entry);)
        if (room[entry.value] && amb_array_push(ids, entry.key))
            room[entry.value]--;
    resend.ids = ids->items;
    resend.n_ids = ids->count;
    if (resend.n_ids || resend.all)
        WORKER_SEND(hosting_of(host)->worker, RESEND, resend, &resend);
}

void subscription_ask_for_refused(const workers_t *workers) {
    const directory_t *directory = workers->directory;
    size_t room = room_below(workers->options.max_entities, workers->entities);
    amb_u64s_t ids = {0};
    for (size_t i = 0; i < directory->instances.count; i++)
        for (size_t host = 0; host < directory->instances.items[i]->hosts.count; host++)
            ask_for_refused(directory->instances.items[i]->hosts.items[host], room, &ids);
    amb_array_free(&ids);
}
