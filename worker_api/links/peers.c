#include "worker_api/links/peers.h"

#include "proto/name.h"
#include "proto/worker_link.h"

#include <stdio.h>
#include <string.h>

void amb_peers_free(amb_peers_t *peers) {
    amb_array_free(&peers->list);
    amb_map_free(&peers->incarnations);
    *peers = (amb_peers_t){0};
}

static bool add_peer(amb_peers_t *peers, const Amb__Link__Peer *worker, const Amb__Link__Declaration *world) {
    amb_peer_t peer = {.incarnation = worker->incarnation,
                       .has_area = world->area != NULL,
                       .is_retiring = worker->retiring,
                       .area = amb_box_from_message(world->area)};
    snprintf(peer.name, sizeof peer.name, "%s", worker->name);
    snprintf(peer.world, sizeof peer.world, "%s", world->world);
    return amb_array_push(&peers->list, peer);
}

// A worker's worlds lie together in the list.
static void remove_worker(amb_peers_t *peers, const char *name) {
    const amb_peer_t *found = amb_peers_find(peers, name, NULL);
    if (!found)
        return;
    size_t first = (size_t)(found - peers->list.items), end = first;
    while (end < peers->list.count && strcmp(peers->list.items[end].name, name) == 0)
        end++;
    amb_array_erase(&peers->list, first, end - first);
    peers->workers--;
}

static bool index_incarnations(amb_peers_t *peers) {
    amb_map_clear(&peers->incarnations);
    peers->hash = 0;
    for (size_t i = 0; i < peers->list.count; i++) {
        peers->hash += amb_key_hash(peers->list.items[i].incarnation);
        if (!amb_map_put(&peers->incarnations, peers->list.items[i].incarnation, 1))
            return false;
    }
    return true;
}

bool amb_peers_take(amb_peers_t *peers, const Amb__Link__Peers *message, const char *own_name) {
    if (!message->update)
        peers->list.count = peers->workers = 0;
    peers->known = true;
    for (size_t i = 0; i < message->n_gone; i++)
        remove_worker(peers, message->gone[i]);
    for (size_t i = 0; i < message->n_peers; i++) {
        const Amb__Link__Peer *worker = message->peers[i];
        if (strcmp(worker->name, own_name) == 0)
            continue;
        if (message->update)
            remove_worker(peers, worker->name);
        peers->workers += worker->n_worlds > 0;
        for (size_t j = 0; j < worker->n_worlds; j++)
            if (!add_peer(peers, worker, worker->worlds[j]))
                return false;
    }
    return index_incarnations(peers);
}

bool amb_peers_exceed(const amb_peers_t *peers, const amb_peers_t *others, const char *world) {
    for (size_t i = 0; peers->hash != others->hash && i < peers->list.count; i++)
        if (!amb_map_get(&others->incarnations, peers->list.items[i].incarnation) &&
            amb_name_covers(peers->list.items[i].world, world))
            return true;
    return false;
}

const amb_peer_t *amb_peers_find(const amb_peers_t *peers, const char *name, const char *world) {
    for (size_t i = 0; i < peers->list.count; i++) {
        const amb_peer_t *peer = &peers->list.items[i];
        if (strcmp(peer->name, name) == 0 && (!world || amb_name_covers(peer->world, world)))
            return peer;
    }
    return NULL;
}

static bool holds(const ambit_box_t *box, ambit_vec3_t point) {
    return point.x >= box->min.x && point.x <= box->max.x && point.y >= box->min.y && point.y <= box->max.y &&
           point.z >= box->min.z && point.z <= box->max.z;
}

const amb_peer_t *amb_peers_at(const amb_peers_t *peers, const char *world, ambit_vec3_t position) {
    for (size_t i = 0; i < peers->list.count; i++) {
        const amb_peer_t *peer = &peers->list.items[i];
        if (peer->has_area && !peer->is_retiring && holds(&peer->area, position) &&
            amb_name_covers(peer->world, world))
            return peer;
    }
    return NULL;
}
