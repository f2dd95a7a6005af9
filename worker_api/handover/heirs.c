#include "worker_api/handover/heirs.h"

#include "grid/vec3.h"

// The best comes last.
typedef enum claim_to_world { NEIGHBOUR, WITHOUT_AREA, SAME_AREA, HEIR_SO_FAR, NAMED } claim_to_world_t;

static bool has_same_area(const amb_peer_t *peer, const amb_declaration_t *own) {
    return peer->has_area == own->has_area &&
           (!own->has_area || (amb_vec3_equals(peer->area.min, own->area.min) &&
                               amb_vec3_equals(peer->area.max, own->area.max)));
}

static claim_to_world_t claim_of(const amb_peer_t *peer, const amb_world_t *world, const char *successor) {
    if (!strcmp(peer->name, successor))
        return NAMED;
    if (!strcmp(peer->name, world->heir))
        return HEIR_SO_FAR;
    if (has_same_area(peer, world->declaration))
        return SAME_AREA;
    return peer->has_area ? NEIGHBOUR : WITHOUT_AREA;
}

// Spreads instances evenly over equal candidates.
static uint64_t tiebreak(const amb_peer_t *peer, const amb_world_t *world) {
    uint64_t hash = peer->incarnation;
    for (const char *letter = world->name; *letter; letter++)
        hash = amb_mix64(hash + (uint8_t)*letter);
    return hash;
}

static bool is_better(const amb_peer_t *peer, const amb_peer_t *best, const amb_world_t *world,
                      const char *successor) {
    claim_to_world_t claim = claim_of(peer, world, successor), to_beat = claim_of(best, world, successor);
    return claim != to_beat ? claim > to_beat : tiebreak(peer, world) > tiebreak(best, world);
}

static bool consider(amb_heirs_t *heirs, const amb_peers_t *peers, const amb_world_t *world,
                     const char *successor) {
    for (size_t i = 0; i < peers->list.count; i++) {
        const amb_peer_t *peer = &peers->list.items[i];
        if (peer->is_retiring || !amb_name_covers(peer->world, world->name))
            continue;
        if (!heirs->whole || is_better(peer, heirs->whole, world, successor))
            heirs->whole = peer;
        if (peer->has_area && !amb_array_push(&heirs->neighbours, peer))
            return false;
    }
    return true;
}

bool amb_heirs_find(amb_heirs_t *heirs, const amb_gateways_t *gateways, amb_world_t *world,
                    const char *successor) {
    heirs->whole = NULL;
    heirs->neighbours.count = 0;
    if (*successor && !amb_gateways_find_peer(gateways, successor, NULL))
        return false;
    const amb_peers_t *last = NULL; // most gateways have the same list
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *link = gateways->links.items[i];
        if (!amb_link_is_open(link) || (last && last->hash == link->peers.hash))
            continue;
        last = &link->peers;
        if (!consider(heirs, last, world, successor))
            return false;
    }
    if (!heirs->whole)
        return false;
    if (heirs->neighbours.count && claim_of(heirs->whole, world, successor) < SAME_AREA) {
        heirs->whole = NULL;
    } else {
        heirs->neighbours.count = 0;
        memcpy(world->heir, heirs->whole->name, sizeof world->heir);
    }
    return true;
}

static double distance_m(const ambit_box_t *box, ambit_vec3_t point) {
    ambit_vec3_t nearest = {fmin(fmax(point.x, box->min.x), box->max.x),
                            fmin(fmax(point.y, box->min.y), box->max.y),
                            fmin(fmax(point.z, box->min.z), box->max.z)};
    return amb_vec3_distance(nearest, point);
}

const amb_peer_t *amb_heirs_at(const amb_heirs_t *heirs, ambit_vec3_t position) {
    const amb_peer_t *best = heirs->whole;
    double best_m = INFINITY;
    for (size_t i = 0; i < heirs->neighbours.count; i++) {
        double away_m = distance_m(&heirs->neighbours.items[i]->area, position);
        if (!best || away_m < best_m) {
            best = heirs->neighbours.items[i];
            best_m = away_m;
        }
    }
    return best;
}

static bool is_listed_everywhere(const amb_peer_t *peer, const amb_gateways_t *gateways) {
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *link = gateways->links.items[i];
        if (amb_link_is_open(link) && !amb_map_get(&link->peers.incarnations, peer->incarnation))
            return false;
    }
    return true;
}

bool amb_heirs_are_ready(const amb_heirs_t *heirs, const amb_gateways_t *gateways) {
    for (size_t i = 0; i < heirs->neighbours.count; i++)
        if (!is_listed_everywhere(heirs->neighbours.items[i], gateways))
            return false;
    return !heirs->whole || is_listed_everywhere(heirs->whole, gateways);
}
