// Tells every worker who the others are, and which areas they simulate, so that they can hand entities over.
#include "gateway/core/links/directory.h"

enum { MAX_LISTED_WORLDS = 100000 }; // so many fit a frame; past that, workers are listed by name alone

typedef struct listed_world {
    Amb__Link__Declaration message;
    Amb__Link__Box area;
    Amb__Link__Vec3 min, max;
} listed_world_t;

static bool is_listed(const worker_t *worker) {
    return worker->declared && !worker->finished;
}

static Amb__Link__Declaration *list_world(listed_world_t *listed, declaration_t *declaration) {
    *listed = (listed_world_t){AMB__LINK__DECLARATION__INIT, AMB__LINK__BOX__INIT,
                               amb_vec3_to_message(declaration->area.min),
                               amb_vec3_to_message(declaration->area.max)};
    listed->area.min = &listed->min;
    listed->area.max = &listed->max;
    listed->message.world = declaration->world;
    listed->message.area = declaration->has_area ? &listed->area : NULL;
    return &listed->message;
}

static void list_and_send(directory_t *directory, Amb__Link__Peer *peers, Amb__Link__Peer **peer_list,
                          listed_world_t *worlds, Amb__Link__Declaration **world_list, bool with_worlds) {
    Amb__Link__Peers message = AMB__LINK__PEERS__INIT;
    message.peers = peer_list;
    for (size_t i = 0; i < directory->workers.count; i++) {
        worker_t *worker = directory->workers.items[i];
        if (!is_listed(worker))
            continue;
        Amb__Link__Peer *peer = peer_list[message.n_peers++] = &peers[i];
        amb__link__peer__init(peer);
        peer->name = worker->name;
        peer->incarnation = worker->incarnation;
        peer->worlds = world_list;
        for (; with_worlds && peer->n_worlds < worker->declarations.count; peer->n_worlds++)
            *world_list++ = list_world(worlds++, &worker->declarations.items[peer->n_worlds]);
    }
    directory->peers_changed = false;
    for (size_t i = 0; i < directory->workers.count; i++)
        if (is_listed(directory->workers.items[i]))
            WORKER_SEND(directory->workers.items[i], PEERS, peers, &message);
}

void directory_send_peers(directory_t *directory) {
    size_t workers = directory->workers.count + 1, worlds = 1;
    for (size_t i = 0; i < directory->workers.count; i++)
        worlds += directory->workers.items[i]->declarations.count;
    bool with_worlds = worlds <= MAX_LISTED_WORLDS;
    worlds = with_worlds ? worlds : 1;

    Amb__Link__Peer *peers = malloc(workers * sizeof *peers),
                    **peer_list = malloc(workers * sizeof *peer_list);
    listed_world_t *listed = malloc(worlds * sizeof *listed);
    Amb__Link__Declaration **world_list = malloc(worlds * sizeof *world_list);
    if (peers && peer_list && listed && world_list)
        list_and_send(directory, peers, peer_list, listed, world_list, with_worlds);
    free(peers);
    free(peer_list);
    free(listed);
    free(world_list);
}
