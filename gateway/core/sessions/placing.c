#include "gateway/core/sessions/placing.h"

#include "gateway/core/sessions/resume.h"
#include "gateway/core/workers/roster_link.h"

#define LONGEST_STEP_NS (250 * AMB_MS) // that counts, so that no burst of moves follows a stall
// An attempt is remembered for one to two of these: less than a player rests on a gateway that it has
// reached.
#define MEMORY_NS (5 * AMB_SECOND)

void placing_configure(placing_t *placing, uint64_t gateway, bool is_on, uint32_t crowd) {
    placement_t *placement = &placing->placement;
    if (!is_on)
        *placement = (placement_t){0};
    placement->id = gateway;
    placement->crowd = crowd;
    placement->own.takes_part = is_on;
}

void placing_free(placing_t *placing) {
    amb_array_free(&placing->spots);
    amb_map_free(&placing->asked);
    amb_map_free(&placing->asked_before);
}

static ambit_vec3_t middle_of(const ambit_box_t *box) {
    return (ambit_vec3_t){box->min.x / 2 + box->max.x / 2, 0, box->min.z / 2 + box->max.z / 2};
}

// A client is where its first focus is, and at its start if it has none. False until that is known.
static bool find_client(const client_t *client, standpoint_t *standpoint) {
    const foci_t *foci = &client->viewer.foci;
    if (client->phase != CLIENT_PLAYING)
        return false;
    const focus_t *focus = foci->items, *end = foci->items + foci->count;
    while (focus < end && !focus->active)
        focus++;
    if (focus == end && (foci->changed || foci->count) && !strchr(client->instance->name, '/'))
        return false;
    const world_settings_t *world = client->instance->settings;
    standpoint->curve = curve_of(client->instance->name, &world->grid, world->radius_m);
    standpoint->absolute = focus < end ? middle_of(&focus->shape.core) : client->viewer.policy.start;
    standpoint->margin_m = world->radius_m;
    standpoint->spot =
        curve_locate(&standpoint->curve, standpoint->absolute, amb_mix64(client->claims.player));
    return true;
}

void placing_measure(placing_t *placing, const sessions_t *sessions, placement_figures_t *figures,
                     int64_t now_ns) {
    placement_t *placement = &placing->placement;
    size_t count = sessions->workers->roster.members.count > 1 ? sessions->clients.count : 0;
    if (placement->own.takes_part && amb_array_reserve(&placing->spots, count)) {
        placing->spots.count = 0;
        standpoint_t standpoint;
        for (size_t i = 0; i < count; i++)
            if (!resume_is_under_way(sessions->clients.items[i], now_ns) &&
                find_client(sessions->clients.items[i], &standpoint))
                amb_array_append(&placing->spots, standpoint.spot);
        placement_take_samples(placement, placing->spots.items, placing->spots.count);
    }
    *figures = placement->own;
}

static void list_members(placement_t *placement, const roster_t *roster) {
    placement_members_t *members = &placement->members;
    members->count = 0;
    for (size_t i = 0; i < roster->members.count && members->count < PLAN_MAX_RANGES; i++) {
        const member_t *member = roster->members.items[i];
        const placement_figures_t *figures = member == &roster->self ? &placement->own : &member->placement;
        if (figures->takes_part && member_state(member) != MEMBER_STARTING &&
            member_state(member) < MEMBER_DRAINING)
            members->items[members->count++] =
                (placement_member_t){member->id, member_is_ready(member), figures};
    }
}

// The client must see the same world there. A worker that takes no part in the roster shows only in the
// count.
static bool can_serve(const workers_t *workers, const member_t *member, const client_t *client) {
    return member->workers >= workers->roster.self.workers &&
           roster_link_hosts_reach(workers, client->instance, member->id);
}

static void forget_attempts(placing_t *placing) {
    amb_map_free(&placing->asked_before);
    placing->asked_before = placing->asked;
    placing->asked = (amb_map_t){0};
}

static void recall_attempts(const placing_t *placing, client_t *client, int64_t now_ns) {
    uint64_t attempts = amb_map_get(&placing->asked, client->claims.player);
    if (attempts || (attempts = amb_map_get(&placing->asked_before, client->claims.player)))
        residence_rest(&client->residence, (unsigned)attempts, now_ns);
}

static void look_at(placing_t *placing, sessions_t *sessions, client_t *client, int64_t now_ns) {
    standpoint_t standpoint;
    if (!find_client(client, &standpoint))
        return;
    if (!client->residence.home)
        recall_attempts(placing, client, now_ns);
    const placement_member_t *home =
        residence_review(&client->residence, &placing->placement, &standpoint, now_ns);
    if (!home || placing->credit < 1 || !amb_map_reserve(&placing->asked, placing->asked.count + 1))
        return;
    const member_t *member = roster_find(&sessions->workers->roster, home->id);
    if (!can_serve(sessions->workers, member, client) || !resume_move_to(sessions, client, member, now_ns))
        return;
    residence_note_attempt(&client->residence, &placing->placement, now_ns);
    amb_map_put(&placing->asked, client->claims.player, client->residence.attempts);
    placing->credit--;
    sessions->counters->clients_placed++;
}

// At all of them in a second.
static void look_at_some(placing_t *placing, sessions_t *sessions, double step_s, int64_t now_ns) {
    double rate = residence_moves_per_second(&placing->placement);
    placing->credit = fmin(placing->credit + rate * step_s, rate * amb_to_seconds(LONGEST_STEP_NS));
    for (size_t left = (size_t)ceil((double)sessions->clients.count * step_s); left; left--) {
        placing->next_client = (placing->next_client + 1) % sessions->clients.count;
        look_at(placing, sessions, sessions->clients.items[placing->next_client], now_ns);
    }
}

bool placing_tend(placing_t *placing, sessions_t *sessions, int64_t now_ns) {
    placement_t *placement = &placing->placement;
    const roster_t *roster = &sessions->workers->roster;
    double step_s = amb_to_seconds(amb_min_ns(now_ns - placing->tended_ns, LONGEST_STEP_NS));
    placing->tended_ns = now_ns;
    if (amb_is_due(&placing->forget_ns, MEMORY_NS, now_ns))
        forget_attempts(placing);
    plan_name_t followed = placement->own.follows;
    bool was_held = placement->own.is_held;
    list_members(placement, roster);
    placement_tend(placement, roster_period_ns(roster), now_ns);
    if (placement->members.count > 1 && placement->plan.count)
        look_at_some(placing, sessions, step_s, now_ns);
    if (plan_is_same(followed, placement->own.follows))
        return was_held != placement->own.is_held;
    sessions->counters->placement_plans++;
    if (placement->own.follows.author == placement->id)
        amb_log(&sessions->options.log, AMBIT_LOG_INFO, "placement gives %.0f players to %zu of %zu gateways",
                placement->planned_players, placement->plan.count, placement->members.count);
    return true;
}
