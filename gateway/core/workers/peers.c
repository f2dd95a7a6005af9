#include "gateway/core/workers/peers.h"

#include "gateway/core/workers/send.h"

enum { MAX_LISTED_WORLDS = 100000 }; // in one frame; a longer list goes on in updates

typedef struct listed_world {
    Amb__Link__Declaration message;
    amb_box_message_t area;
} listed_world_t;

// What a Peers message points to. Each array is given its room first, so nothing in it moves.
typedef struct listing {
    AMB_ARRAY(Amb__Link__Peer) peers;
    AMB_ARRAY(Amb__Link__Peer *) peer_list;
    AMB_ARRAY(listed_world_t) worlds;
    AMB_ARRAY(Amb__Link__Declaration *) world_list;
    AMB_ARRAY(char *) gone;
} listing_t;

static bool reserve(listing_t *listing, const workers_t *workers) {
    size_t count = workers->links.count, worlds = 1;
    for (size_t i = 0; i < count && worlds < MAX_LISTED_WORLDS; i++)
        worlds += workers->links.items[i]->declarations.count;
    return amb_array_reserve(&listing->peers, count) && amb_array_reserve(&listing->peer_list, count) &&
           amb_array_reserve(&listing->worlds, worlds) && amb_array_reserve(&listing->world_list, worlds) &&
           amb_array_reserve(&listing->gone, workers->departed.count);
}

static void free_listing(listing_t *listing) {
    amb_array_free(&listing->peers);
    amb_array_free(&listing->peer_list);
    amb_array_free(&listing->worlds);
    amb_array_free(&listing->world_list);
    amb_array_free(&listing->gone);
}

static Amb__Link__Declaration *list_world(listed_world_t *listed, declaration_t *declaration) {
    amb__link__declaration__init(&listed->message);
    amb_box_to_message(&declaration->area, &listed->area);
    listed->message.world = declaration->world;
    listed->message.area = declaration->has_area ? &listed->area.message : NULL;
    return &listed->message;
}

static void list_worker(listing_t *listing, worker_t *worker) {
    Amb__Link__Peer *peer = &listing->peers.items[listing->peers.count++];
    listing->peer_list.items[listing->peer_list.count++] = peer;
    amb__link__peer__init(peer);
    peer->name = worker->name;
    peer->incarnation = worker->incarnation;
    peer->retiring = worker->is_retiring;
    peer->worlds = listing->world_list.items + listing->worlds.count;
    for (; peer->n_worlds < worker->declarations.count; peer->n_worlds++)
        peer->worlds[peer->n_worlds] = list_world(&listing->worlds.items[listing->worlds.count++],
                                                  &worker->declarations.items[peer->n_worlds]);
}

// Newcomers are the workers that have not had the whole list. Empties the listing.
static void send_listing(listing_t *listing, const workers_t *workers, bool to_newcomers, bool is_update) {
    Amb__Link__Peers message = AMB__LINK__PEERS__INIT;
    message.update = is_update;
    message.peers = listing->peer_list.items;
    message.n_peers = listing->peer_list.count;
    message.gone = listing->gone.items;
    message.n_gone = listing->gone.count;
    for (size_t i = 0; i < workers->links.count && (message.n_peers || message.n_gone); i++) {
        worker_t *worker = workers->links.items[i];
        if (worker_is_linked(worker) && worker->knows_peers != to_newcomers)
            WORKER_SEND(worker, PEERS, peers, &message);
    }
    listing->peers.count = listing->peer_list.count = listing->worlds.count = listing->gone.count = 0;
}

static void send_workers(listing_t *listing, const workers_t *workers, bool to_newcomers) {
    bool is_update = !to_newcomers;
    for (size_t i = 0; i < workers->links.count; i++) {
        worker_t *worker = workers->links.items[i];
        if (!worker_is_linked(worker) || (worker->is_announced && !to_newcomers))
            continue;
        if (listing->worlds.count + worker->declarations.count >= MAX_LISTED_WORLDS) {
            send_listing(listing, workers, to_newcomers, is_update);
            is_update = true;
        }
        list_worker(listing, worker);
    }
    send_listing(listing, workers, to_newcomers, is_update);
}

static bool has_changes(const workers_t *workers) {
    for (size_t i = 0; i < workers->links.count; i++) {
        const worker_t *worker = workers->links.items[i];
        if (worker_is_linked(worker) && !(worker->is_announced && worker->knows_peers))
            return true;
    }
    return workers->departed.count > 0;
}

void peers_send(workers_t *workers) {
    listing_t listing = {0};
    if (has_changes(workers) && reserve(&listing, workers)) {
        for (size_t i = 0; i < workers->departed.count; i++)
            listing.gone.items[listing.gone.count++] = workers->departed.items[i].text;
        send_workers(&listing, workers, false);
        send_workers(&listing, workers, true);
        workers->departed.count = 0;
        for (size_t i = 0; i < workers->links.count; i++) {
            worker_t *worker = workers->links.items[i];
            worker->is_announced = worker->knows_peers = worker->declared;
        }
    }
    free_listing(&listing);
}
