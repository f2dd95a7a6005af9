#include "worker_api/links/roster.h"

void amb_roster_on_standing(amb_link_t *link, const Amb__Link__Standing *standing) {
    amb_link_roster_t *roster = &link->roster;
    uint64_t serial = ++link->shared->roster_serial;
    if (standing->wants_roster && !roster->is_wanted)
        roster->passed_serial = roster->passed_reach = 0;
    roster->is_wanted = standing->wants_roster;
    if (standing->member.len > AMB_MAX_MEMBER_BYTES) {
        amb_link_fail(link, AMBIT_EPROTOCOL, "its entry in the roster has %zu bytes, and the limit is %d",
                      standing->member.len, AMB_MAX_MEMBER_BYTES);
    } else if (standing->member.len) {
        roster->entry.count = 0;
        roster->entry_serial = serial;
        if (!amb_buffer_append(&roster->entry, standing->member.data, standing->member.len))
            amb_link_fail_no_memory(link);
    }
}

static bool is_member(const amb_link_t *link) {
    return amb_link_is_open(link) && link->roster.entry.count;
}

// Fills `member_ids`, which must have room, and returns the hash of that set.
static uint64_t list_members(amb_gateways_t *gateways) {
    uint64_t reach = 0;
    gateways->member_ids.count = 0;
    for (size_t i = 0; i < gateways->links.count; i++) {
        const amb_link_t *link = gateways->links.items[i];
        if (!is_member(link))
            continue;
        amb_array_append(&gateways->member_ids, link->gateway);
        reach += amb_key_hash(link->gateway);
    }
    return reach;
}

static void pass_to(amb_gateways_t *gateways, amb_link_t *link, uint64_t reach) {
    amb_link_roster_t *roster = &link->roster;
    Amb__Link__Roster message = AMB__LINK__ROSTER__INIT;
    message.reach = reach;
    message.members = gateways->member_entries.items;
    for (size_t i = 0; roster->is_wanted && i < gateways->links.count; i++) {
        const amb_link_t *other = gateways->links.items[i];
        if (other != link && is_member(other) && other->roster.entry_serial > roster->passed_serial)
            message.members[message.n_members++] =
                (ProtobufCBinaryData){other->roster.entry.count, other->roster.entry.items};
    }
    if (roster->is_wanted && reach != roster->passed_reach) {
        message.gateways = gateways->member_ids.items;
        message.n_gateways = gateways->member_ids.count;
    }
    if (message.n_members || reach != roster->passed_reach)
        amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_ROSTER, &message);
    roster->passed_serial = gateways->shared.roster_serial;
    roster->passed_reach = reach;
}

void amb_roster_pass_on(amb_gateways_t *gateways) {
    if (gateways->passed_roster_serial == gateways->shared.roster_serial ||
        !amb_array_reserve(&gateways->member_ids, gateways->links.count) ||
        !amb_array_reserve(&gateways->member_entries, gateways->links.count))
        return;
    uint64_t reach = list_members(gateways);
    bool any_waits = false;
    for (size_t i = 0; i < gateways->links.count; i++) {
        amb_link_t *link = gateways->links.items[i];
        if (is_member(link) && amb_link_is_slow(link))
            any_waits = true;
        else if (is_member(link))
            pass_to(gateways, link, reach);
    }
    if (!any_waits)
        gateways->passed_roster_serial = gateways->shared.roster_serial;
}
