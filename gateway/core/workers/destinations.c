#include "gateway/core/workers/destinations.h"

#include "base/list_text.h"

enum {
    OWN_ROOM = 4, // addresses and URLs that other members leave for this gateway's
    MAX_STRANGERS =
        4 // addresses that a token keeps although the roster lacks them: a member may restart there
};

// A list that is being made.
typedef struct listing {
    const roster_t *roster;
    traveller_t traveller;
    amb_address_t reached; // the address at which the client has probably reached this gateway
    uint32_t room;         // for addresses, and for URLs
    destinations_t *out;
    uint32_t member_count;
    const member_t *members[AMB_MAX_ADDRESSES]; // that have an address in it
} listing_t;

static const amb_address_list_t NO_ADDRESSES;

static listing_t begin(const roster_t *roster, traveller_t traveller, destinations_t *out) {
    const amb_address_list_t *own = &roster->self.addresses;
    listing_t listing = {roster, traveller, amb_address_list_for_others(own).items[0], AMB_MAX_ADDRESSES,
                         .out = out};
    for (uint32_t i = traveller.presented->count; i-- > 0;) {
        const amb_address_t *address = &traveller.presented->items[i];
        if (amb_address_list_has(own, address) && (!traveller.family || address->family == traveller.family))
            listing.reached = *address;
    }
    *out = (destinations_t){0};
    return listing;
}

static bool add_address(const listing_t *listing, const amb_address_t *address) {
    amb_address_list_t *list = &listing->out->addresses;
    if (list->count >= listing->room || amb_address_list_has(list, address))
        return false;
    list->items[list->count++] = *address;
    return true;
}

static bool urls_equal(url_t a, url_t b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static bool add_url(const listing_t *listing, url_t url) {
    destinations_t *out = listing->out;
    for (uint32_t i = 0; i < out->url_count; i++)
        if (urls_equal(out->urls[i], url))
            return false;
    if (out->url_count >= listing->room)
        return false;
    out->urls[out->url_count++] = url;
    return true;
}

static bool has_url(const member_t *member, url_t url) {
    url_t own;
    for (const char *cursor = member->urls; amb_list_next(&cursor, &own.text, &own.length);)
        if (urls_equal(own, url))
            return true;
    return false;
}

// A client elsewhere would spend its time, and show its token, on its own loopback.
static bool may_reach(const listing_t *listing, const amb_address_t *address) {
    return !amb_address_is_loopback(address) || amb_address_is_loopback(&listing->reached) ||
           amb_address_list_has(listing->traveller.presented, address);
}

// Settings may list the addresses of the whole fleet, and hosts may share a bridge's. One that this gateway
// has too leads anywhere.
static int merit_of(const listing_t *listing, const member_t *member, const amb_address_t *address) {
    const member_t *self = &listing->roster->self;
    bool is_its_own = member == self || !amb_address_list_has(&self->addresses, address);
    return 8 * is_its_own + 4 * (address->family == listing->reached.family) +
           2 * amb_address_list_has(listing->traveller.presented, address) +
           (amb_address_is_loopback(address) == amb_address_is_loopback(&listing->reached));
}

// The best that the list lacks, or NULL. `family` may be AMB_NO_ADDRESS for any.
static const amb_address_t *best_address(const listing_t *listing, const member_t *member, unsigned family) {
    const amb_address_t *best = NULL;
    for (uint32_t i = 0; i < member->addresses.count; i++) {
        const amb_address_t *address = &member->addresses.items[i];
        if ((!family || address->family == family) && may_reach(listing, address) &&
            !amb_address_list_has(&listing->out->addresses, address) &&
            (!best || merit_of(listing, member, address) > merit_of(listing, member, best)))
            best = address;
    }
    return best;
}

// The first that the list lacks. With `is_its_own`, one that this gateway does not have too.
static bool add_url_of(const listing_t *listing, const member_t *member, bool is_its_own) {
    url_t url;
    for (const char *cursor = member->urls; amb_list_next(&cursor, &url.text, &url.length);)
        if (!(is_its_own && has_url(&listing->roster->self, url)) && add_url(listing, url))
            return true;
    return false;
}

static void note_next(const listing_t *listing, const member_t *member) {
    uint64_t *next = listing->out->next;
    if (member == &listing->roster->self || member_state(member) >= MEMBER_DRAINING)
        return;
    for (size_t i = 0; i < NEXT_MEMBERS; i++)
        if (!next[i] || next[i] == member->id) {
            next[i] = member->id;
            return;
        }
}

static bool is_listed(const listing_t *listing, const member_t *member) {
    for (uint32_t i = 0; i < listing->member_count; i++)
        if (listing->members[i] == member)
            return true;
    return false;
}

// One URL and one address, or one of each family for a client that may have either.
static void add_member(listing_t *listing, const member_t *member) {
    if (listing->out->addresses.count >= listing->room || listing->member_count == AMB_MAX_ADDRESSES ||
        is_listed(listing, member))
        return;
    listing->members[listing->member_count++] = member;
    note_next(listing, member);
    const amb_address_t *address = best_address(listing, member, AMB_NO_ADDRESS);
    if (address)
        add_address(listing, address);
    if (address && !listing->traveller.family &&
        (address = best_address(listing, member, address->family == AMB_IPV4 ? AMB_IPV6 : AMB_IPV4)))
        add_address(listing, address);
    if (!add_url_of(listing, member, true))
        add_url_of(listing, member, false);
}

static bool is_wanted(const roster_t *roster, size_t place, member_health_t state, bool with_self) {
    const member_t *member = roster->members.items[place];
    return member_state(member) == state && (with_self || member != &roster->self);
}

// Those of one state start at a drawn one, and each is drawn equally often.
static void add_members(listing_t *listing, member_health_t best, member_health_t worst, bool with_self) {
    const roster_t *roster = listing->roster;
    for (member_health_t state = best; state <= worst; state++) {
        size_t count = 0;
        for (size_t i = 0; i < roster->members.count; i++)
            count += is_wanted(roster, i, state, with_self);
        size_t skipped = count ? listing->traveller.draw % count : 0;
        for (size_t i = 0; count; i = (i + 1) % roster->members.count) {
            if (!is_wanted(roster, i, state, with_self))
                continue;
            if (skipped) {
                skipped--;
                continue;
            }
            add_member(listing, roster->members.items[i]);
            count--;
        }
    }
}

// The first choice of a member's address may be on a network that the client does not reach.
static void add_other_addresses(const listing_t *listing) {
    for (uint32_t i = 0; i < listing->member_count; i++) {
        const member_t *member = listing->members[i];
        for (const amb_address_t *address;
             (address = best_address(listing, member, AMB_NO_ADDRESS)) && add_address(listing, address);)
            continue;
        while (add_url_of(listing, member, false))
            continue;
    }
}

// The addresses by which the client knows this gateway, and all its URLs.
static void add_self(listing_t *listing) {
    const member_t *self = &listing->roster->self;
    const amb_address_list_t *presented = listing->traveller.presented;
    listing->room = AMB_MAX_ADDRESSES;
    add_address(listing, &listing->reached);
    for (uint32_t i = 0; i < presented->count; i++)
        if (amb_address_list_has(&self->addresses, &presented->items[i]))
            add_address(listing, &presented->items[i]);
    while (add_url_of(listing, self, false))
        continue;
}

static bool is_in_another_pool(const roster_t *roster, const amb_address_t *address) {
    for (size_t i = 0; i < roster->outsiders.count; i++) {
        const member_t *outsider = roster->outsiders.items[i];
        if (!outsider->lost_ns && amb_address_list_has(&outsider->addresses, address))
            return true;
    }
    return false;
}

// Where no worker passes the roster on, the login's addresses are all that there is.
static void add_strangers(const listing_t *listing) {
    const roster_t *roster = listing->roster;
    const amb_address_list_t *presented = listing->traveller.presented;
    uint32_t left = roster->is_informed ? MAX_STRANGERS : AMB_MAX_ADDRESSES;
    for (const amb_address_t *address = presented->items;
         address < presented->items + presented->count && left &&
         listing->out->addresses.count < listing->room;
         address++)
        if (!amb_address_list_has(&roster->self.addresses, address) && !is_in_another_pool(roster, address))
            left -= add_address(listing, address);
}

static void add_doubtful(listing_t *listing) {
    add_other_addresses(listing);
    add_members(listing, MEMBER_LOST, MEMBER_LOST, false);
    add_strangers(listing);
}

void destinations_for_login(const roster_t *roster, uint64_t draw, destinations_t *destinations) {
    listing_t listing = begin(roster, (traveller_t){&NO_ADDRESSES, .draw = draw}, destinations);
    add_members(&listing, MEMBER_READY, MEMBER_STARTING, true);
    if (!listing.member_count)
        add_members(&listing, MEMBER_FULL, MEMBER_OVERLOADED, true);
    if (!roster->is_informed)
        add_members(&listing, MEMBER_LOST, MEMBER_LOST, false);
    if (!destinations->addresses.count) {
        listing.member_count = 0;
        add_member(&listing, &roster->self);
    }
    add_other_addresses(&listing);
}

void destinations_for_worker(const roster_t *roster, uint64_t draw, destinations_t *destinations) {
    listing_t listing = begin(roster, (traveller_t){&NO_ADDRESSES, .draw = draw}, destinations);
    listing.room -= OWN_ROOM;
    if (roster->self.health <= MEMBER_STARTING)
        add_self(&listing);
    add_members(&listing, MEMBER_READY, MEMBER_OVERLOADED, false);
    add_self(&listing);
}

void destinations_for_resume(const roster_t *roster, const traveller_t *traveller, bool is_leaving,
                             destinations_t *destinations) {
    listing_t listing = begin(roster, *traveller, destinations);
    listing.room -= OWN_ROOM;
    add_members(&listing, MEMBER_READY, MEMBER_OVERLOADED, false);
    if (is_leaving || !roster->is_informed)
        add_doubtful(&listing);
    add_self(&listing);
    if (!is_leaving && roster->is_informed)
        add_doubtful(&listing);
}

bool destinations_for_move(const roster_t *roster, const traveller_t *traveller, const member_t *target,
                           bool needs_url, destinations_t *destinations) {
    listing_t listing = begin(roster, *traveller, destinations);
    add_member(&listing, target);
    if (needs_url ? !destinations->url_count || has_url(&roster->self, destinations->urls[0])
                  : !destinations->addresses.count ||
                        amb_address_list_has(&roster->self.addresses, &destinations->addresses.items[0]))
        return false;
    add_self(&listing);
    add_members(&listing, MEMBER_READY, MEMBER_OVERLOADED, false);
    add_doubtful(&listing);
    return true;
}

void destinations_for_passing_on(const roster_t *roster, const traveller_t *traveller,
                                 destinations_t *destinations) {
    listing_t listing = begin(roster, *traveller, destinations);
    destinations->addresses = *traveller->presented;
    add_members(&listing, MEMBER_READY, MEMBER_OVERLOADED, false);
    if (!roster->is_informed)
        add_members(&listing, MEMBER_LOST, MEMBER_LOST, false);
}

bool destinations_exist(const roster_t *roster, const amb_address_list_t *presented) {
    for (size_t i = 0; i < roster->members.count; i++) {
        const member_t *member = roster->members.items[i];
        if (member != &roster->self && member->health != MEMBER_DRAINING &&
            !(member->lost_ns && roster->is_informed))
            return true;
    }
    return presented->count > 1;
}

// A member that is full for the moment is no reason, or else every login there would cost a round of tokens.
bool destinations_are_stale(const roster_t *roster, const uint64_t next[NEXT_MEMBERS]) {
    if (!roster->is_informed)
        return false;
    size_t named = 0, live = 0;
    for (; named < NEXT_MEMBERS && next[named]; named++) {
        const member_t *member = roster_find(roster, next[named]);
        if (!member || member_state(member) >= MEMBER_DRAINING)
            return true;
    }
    for (size_t i = 0; named < NEXT_MEMBERS && i < roster->members.count && live <= named; i++)
        live += roster->members.items[i] != &roster->self &&
                member_state(roster->members.items[i]) < MEMBER_DRAINING;
    return live > named;
}
