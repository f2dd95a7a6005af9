// Which gateways a token names, and in which order. A client tries them from the first.
#pragma once

#include "gateway/core/workers/roster.h"

enum { NEXT_MEMBERS = 3 };

typedef struct url {
    const char *text; // in a member's entry, without a zero at its end
    size_t length;
} url_t;

typedef struct destinations {
    amb_address_list_t addresses;
    uint32_t url_count;
    url_t urls[AMB_MAX_ADDRESSES];
    uint64_t next[NEXT_MEMBERS]; // the ids of the first live members but this one; 0 where there are fewer
} destinations_t;

// What is known of the client that a token is for.
typedef struct traveller {
    const amb_address_list_t *presented; // the addresses in the token that it came with
    amb_family_t family;                 // that it is known to reach, or AMB_NO_ADDRESS
    uint64_t draw;                       // random; it spreads clients over the members
} traveller_t;

// The members that admit clients, this one among them. If there is none, those that may again.
void destinations_for_login(const roster_t *roster, uint64_t draw, destinations_t *destinations);
// This gateway if it admits clients, and then the others.
void destinations_for_worker(const roster_t *roster, uint64_t draw, destinations_t *destinations);
// The other members, best first, then this one, and then those that may be gone. With `is_leaving`, this one
// comes last of all.
void destinations_for_resume(const roster_t *roster, const traveller_t *traveller, bool is_leaving,
                             destinations_t *destinations);
// `target`, then this gateway, then the rest. False if no address leads to the target alone, or with
// `needs_url` no URL.
bool destinations_for_move(const roster_t *roster, const traveller_t *traveller, const member_t *target,
                           bool needs_url, destinations_t *destinations);
// The presented addresses in their order, so that the client comes to each in turn, and then the other
// members.
void destinations_for_passing_on(const roster_t *roster, const traveller_t *traveller,
                                 destinations_t *destinations);

// Whether a client that this gateway cannot serve has another to try.
bool destinations_exist(const roster_t *roster, const amb_address_list_t *presented);
// Whether a resume token that began with these members should be replaced.
bool destinations_are_stale(const roster_t *roster, const uint64_t next[NEXT_MEMBERS]);
