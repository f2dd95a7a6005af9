// The gateways of the fleet, as this gateway knows them. gateway/core/fleet.c fills in `self`, and
// roster_link.c announces it and brings the others. Two gateways' rosters may disagree for a while.
//
// Invariant: `members` has this pool's gateways by rising id, with `self` among them. `outsiders` has those
// of other pools in the same order. A pointer to another gateway's entry lives until the next call into the
// core: keep the id instead.
#pragma once

#include "base/array.h"
#include "base/durations.h"
#include "gateway/core/workers/member.h"

enum { ROSTER_MAX_ENTRIES = 2048 }; // lost ones included

typedef AMB_ARRAY(member_t *) members_t;

typedef struct roster {
    member_t self;
    members_t members, outsiders;
    uint64_t version; // rises when a member comes or goes, or its state changes
    bool is_informed; // a linked worker has listed its gateways. Until one has, lost members are kept
} roster_t;

// The roster must not move afterwards. False without memory; call roster_free either way.
bool roster_init(roster_t *roster, const member_t *self);
void roster_free(roster_t *roster);

// NULL unless a member of this pool has that id.
const member_t *roster_find(const roster_t *roster, uint64_t id);
const member_t *roster_find_in_any_pool(const roster_t *roster, uint64_t id);
// Of the members that are not lost, this gateway included.
size_t roster_count(const roster_t *roster);
uint64_t roster_hash(const roster_t *roster);

// The time between two announcements of a gateway's figures. It grows with the fleet, so that each gateway
// hears eight entries a second, however many there are.
int64_t roster_period_ns(const roster_t *roster);

// Keeps another gateway's entry, unless a newer one is known. False without memory.
bool roster_take(roster_t *roster, const member_t *entry, int64_t now_ns);
// Marks as lost every gateway for which `is_listed` is false, and no other.
void roster_mark_lost(roster_t *roster, bool (*is_listed)(const void *context, uint64_t id),
                      const void *context, int64_t now_ns);
void roster_forget_lost(roster_t *roster, int64_t now_ns);

void roster_validate(const roster_t *roster);
