#include "gateway/core/workers/subscription.h"

#include "gateway/core/workers/send.h"
#include "proto/kind_table_message.h"

enum {
    KEYS_PER_FRAME = 1200000, // shared equally among its lists
    MAX_RESEND_IDS = 65536,   // in one request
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

static size_t count_sets(const instance_t *instance) {
    return SET_REGIONS + instance->entities.regions.layers.count;
}

static key_set_t *set_of(instance_t *instance, size_t set) {
    return set == SET_IDS            ? &instance->wanted_ids
           : set == SET_OWNERS       ? &instance->wanted_owners
           : set == SET_TEAMS        ? &instance->wanted_teams
           : set == SET_TILES        ? &instance->counts.wanted_tiles
           : set == SET_COUNT_GROUPS ? &instance->counts.wanted_groups
                                     : &instance->entities.regions.layers.items[set - SET_REGIONS].subscribed;
}

static size_t keys_per_list(const instance_t *instance) {
    size_t sets = count_sets(instance);
    assert(sets);
    return KEYS_PER_FRAME / 2 / sets;
}

static size_t frames_needed(const instance_t *instance, const key_delta_t *deltas, bool at_least_one) {
    size_t longest = at_least_one;
    for (const key_delta_t *delta = deltas; delta < deltas + count_sets(instance); delta++) {
        longest = delta->added.count > longest ? delta->added.count : longest;
        longest = delta->removed.count > longest ? delta->removed.count : longest;
    }
    return (longest + keys_per_list(instance) - 1) / keys_per_list(instance);
}

// Points a list of a message at one frame's share of `keys`, and returns the hash of that share.
static uint64_t take_keys(const amb_u64s_t *keys, size_t frame, size_t most, size_t *count,
                          uint64_t **items) {
    size_t first = frame * most, left = keys->count > first ? keys->count - first : 0;
    *count = left < most ? left : most;
    *items = *count ? keys->items + first : NULL;
    uint64_t hash = 0;
    for (size_t i = 0; i < *count; i++)
        hash += amb_key_hash(keys->items[first + i]);
    return hash;
}

static Amb__Link__KeyChanges *if_changed(Amb__Link__KeyChanges *changes) {
    return changes->n_add || changes->n_remove ? changes : NULL;
}

// A Subscribe message with the changes that it points to.
typedef struct subscribe {
    Amb__Link__Subscribe message;
    Amb__Link__KeyChanges changes[SUBSCRIPTION_SETS];
    Amb__Link__Layer layers[AMB_MAX_LAYERS], *layer_list[AMB_MAX_LAYERS];
} subscribe_t;

static void add_changes(subscribe_t *out, hosting_t *hosting, const key_delta_t *deltas, size_t frame) {
    const instance_t *instance = hosting->host.instance;
    Amb__Link__Subscribe *message = &out->message;
    for (size_t set = 0, most = keys_per_list(instance); set < count_sets(instance); set++) {
        Amb__Link__KeyChanges *change = &out->changes[set];
        amb__link__key_changes__init(change);
        hosting->hashes[set] += take_keys(&deltas[set].added, frame, most, &change->n_add, &change->add);
        hosting->hashes[set] -=
            take_keys(&deltas[set].removed, frame, most, &change->n_remove, &change->remove);
        change->count = hosting->counts[set] += (uint32_t)(change->n_add - change->n_remove);
        change->hash = hosting->hashes[set];
        if (set <= SET_REGIONS || (!change->n_add && !change->n_remove))
            continue;
        Amb__Link__Layer *layer = &out->layers[message->n_layers];
        amb__link__layer__init(layer);
        layer->number = (uint32_t)(set - SET_REGIONS);
        layer->regions = change;
        out->layer_list[message->n_layers++] = layer;
    }
    message->regions = &out->changes[SET_REGIONS];
    message->entities = &out->changes[SET_IDS];
    message->owners = &out->changes[SET_OWNERS];
    message->teams = if_changed(&out->changes[SET_TEAMS]);
    message->tiles = if_changed(&out->changes[SET_TILES]);
    message->count_groups = if_changed(&out->changes[SET_COUNT_GROUPS]);
    message->layers = out->layer_list;
}

static void send_frame(hosting_t *hosting, const key_delta_t *deltas, size_t frame, bool whole) {
    instance_t *instance = hosting->host.instance;
    subscribe_t subscribe;
    Amb__Link__Subscribe *message = &subscribe.message;
    amb__link__subscribe__init(message);
    add_changes(&subscribe, hosting, deltas, frame);
    terms_t terms;
    message->world = instance->name;
    message->number = ++hosting->last_number;
    message->whole = whole;
    message->terms = whole ? make_terms(&terms, instance->settings) : NULL;
    amb_kind_messages_t *rules = NULL;
    if (whole && instance->applied_kinds &&
        !(rules = amb_kind_table_to_messages(&instance->entities.kinds, &message->n_kind_rules,
                                             &message->kind_rules)))
        worker_refuse_for_memory(hosting->worker);
    else
        WORKER_SEND(hosting->worker, SUBSCRIBE, subscribe, message);
    free(rules);
    if (hosting->last_number > hosting->worker->last_number)
        hosting->worker->last_number = hosting->last_number;
}

// Keys of the old layers mean nothing in the new, so no delta leads from one to the other.
static void publish_new_layers(instance_t *instance) {
    instance->has_new_layers = false;
    instance->version++;
    for (size_t i = 0; i < instance->hosts.count; i++)
        subscription_send_whole(hosting_of(instance->hosts.items[i]));
}

bool subscription_publish(workers_t *workers, instance_t *instance, bool always) {
    for (size_t set = 0; set < count_sets(instance); set++)
        if (!key_set_prepare(set_of(instance, set), &workers->deltas[set]))
            return false;
    for (size_t set = 0; set < count_sets(instance); set++)
        key_set_publish(set_of(instance, set), &workers->deltas[set]);
    if (instance->has_new_layers) {
        publish_new_layers(instance);
        return true;
    }
    size_t frames = frames_needed(instance, workers->deltas, always);
    instance->version += frames;
    for (size_t i = 0; i < instance->hosts.count; i++)
        for (size_t frame = 0; frame < frames; frame++)
            send_frame(hosting_of(instance->hosts.items[i]), workers->deltas, frame, false);
    return true;
}

void subscription_send_whole(hosting_t *hosting) {
    instance_t *instance = hosting->host.instance;
    key_delta_t *deltas = hosting->worker->workers->deltas;
    for (size_t set = 0; set < count_sets(instance); set++) {
        hosting->hashes[set] = hosting->counts[set] = 0;
        if (!key_set_whole(set_of(instance, set), &deltas[set])) {
            worker_refuse_for_memory(hosting->worker);
            return;
        }
    }
    for (size_t frame = 0; frame < frames_needed(instance, deltas, true); frame++)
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
