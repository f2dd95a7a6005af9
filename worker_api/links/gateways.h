// The gateway names that the game gave, and one link for every address that they resolve to.
// A link that is up stays up when its address drops out of the name, as that of a draining gateway does.
// Invariant: there are at most AMB_MAX_GATEWAYS names and links, and each link keeps the invariants of
// link.h.
#pragma once

#include "worker_api/links/link.h"

typedef struct amb_gateway_name {
    char host[AMB_HOST_BYTES];
    uint16_t port;
    int64_t look_up_at_ns;
    AMB_ARRAY(amb_address_t) addresses;
    amb_link_failure_t failure; // of the latest lookup
} amb_gateway_name_t;

typedef struct amb_gateways {
    amb_link_shared_t shared;
    AMB_ARRAY(amb_gateway_name_t) names;
    AMB_ARRAY(amb_link_t *) links;
    int64_t lookup_period_ns;
    bool stale; // the names' addresses have changed since `links` was brought into line with them

    // Of roster.c.
    uint64_t passed_roster_serial; // every link has been sent the changes up to here
    amb_u64s_t member_ids;
    AMB_ARRAY(ProtobufCBinaryData) member_entries;
} amb_gateways_t;

// AMBIT_EADDRESS, AMBIT_ELIMIT, AMBIT_ENOMEM.
int amb_gateways_add_names(amb_gateways_t *gateways, const char *list);
void amb_gateways_free(amb_gateways_t *gateways);

void amb_gateways_set_time(amb_gateways_t *gateways, int64_t now_ns);
// Links that were refused for their secret dial again at once.
void amb_gateways_set_secrets(amb_gateways_t *gateways, const amb_key_ring_t *secrets);

// Looks names up, adds and drops links, and dials, each when it is due.
void amb_gateways_dial(amb_gateways_t *gateways);
// A gateway with two addresses keeps only the newer of a worker's two links. This fails the older one.
void amb_gateways_drop_duplicate(amb_gateways_t *gateways, const amb_link_t *link);

// Begins a commit on every open link that is not slow. A commit between ticks has `is_tick` false.
void amb_gateways_begin_commit(amb_gateways_t *gateways, int64_t time_ns, int64_t stamp_ns, bool is_tick);
void amb_gateways_end_commit(amb_gateways_t *gateways);
// Writes as much of each link's output as its socket takes.
void amb_gateways_write(amb_gateways_t *gateways);
// Whether every open link has had the latest commit, and has written all of its output.
bool amb_gateways_are_flushed(const amb_gateways_t *gateways);

// As amb_peers_find and amb_peers_at, from the first open link that has an answer.
const amb_peer_t *amb_gateways_find_peer(const amb_gateways_t *gateways, const char *name, const char *world);
const amb_peer_t *amb_gateways_peer_at(const amb_gateways_t *gateways, const char *world,
                                       ambit_vec3_t position);
// Whether another gateway lists a worker of the world that this link's gateway does not.
bool amb_gateways_know_more_peers(const amb_gateways_t *gateways, const amb_link_t *link, const char *world);
// The same, for the lists of gateways whose links were lost in the last 15 s.
bool amb_gateways_knew_more_peers(const amb_gateways_t *gateways, const amb_link_t *link, const char *world);
// Whether any open link has had its list of peers.
bool amb_gateways_know_peers(const amb_gateways_t *gateways);

// The open link to a gateway, or NULL.
amb_link_t *amb_gateways_link_to(const amb_gateways_t *gateways, uint64_t gateway);
// Fills the members of `status` that are about links.
void amb_gateways_status(const amb_gateways_t *gateways, ambit_worker_status_t *status);

void amb_gateways_validate(const amb_gateways_t *gateways);
