#include "tests/sim/model/heard.h"

#include "tests/sim/model/stays.h"

#include <stdio.h>

typedef struct debt {
    uint64_t kind;
    int64_t since_ns;
    bool is_final;           // its entity is dead, so nothing can change whether the client saw it
    bool precedes_departure; // its worker has kicked the player since, or asked to move it
} debt_t;

typedef struct ledger {
    amb_map_t heard; // the kinds of events
    AMB_ARRAY(debt_t) debts;
    uint64_t last_kind[WORKERS]; // plus 1, of the reliable ones in this world
    uint32_t
        heard_stamps[WORKERS]; // the fields up to these are older than a reliable event that it has heard
    uint32_t stamps[IDS + 1][FIELDS];
    bool held_since_rest[IDS + 1];
    bool has_late_field[IDS + 1]; // which is right only for an entity that its commit takes out of view
    bool is_returning;            // its view has not been complete since it resumed
    int64_t renewed_ns;           // when it last needed a token
} ledger_t;

static ledger_t ledgers[PLAYERS + 1];
static size_t first_open; // of the events whose tick has not ended

void heard_restart(uint64_t player) {
    amb_map_free(&ledgers[player].heard);
    amb_array_free(&ledgers[player].debts);
    ledgers[player] = (ledger_t){0};
}

// The gateway learns of a new viewpoint some time after the game, and a replay goes by the latest.
static bool is_surely_for(uint64_t player, const true_event_t *sent, const debt_t *debt) {
    const stay_t *stay = stay_of(player);
    const ambit_emission_t *emission = &sent->emission;
    viewer_t viewer = stay_viewer(player);
    bool has_same_groups = stay->groups_changed_ns < truth.rested_ns;
    bool has_same_viewpoint = stay->viewpoint_changed_ns < truth.rested_ns;
    if (emission->group && !(has_same_groups && stay->policy.groups >> emission->group & 1))
        return false;
    // A replay does not wait for the worker of an entity that a focus follows.
    if (emission->target >= AMBIT_TO_VIEWERS && truth.faulty && fleet.workers.count > 1 &&
        follows_others(&viewer))
        return false;
    if (emission->target == AMBIT_TO_DISC)
        return has_same_viewpoint && judge_disc(&viewer, emission->center, emission->radius_m) == IN_RANGE;
    if (emission->target != AMBIT_TO_VIEWERS)
        return emission->target == AMBIT_TO_WORLD || emission->id == player;
    bool is_held = ledgers[player].held_since_rest[emission->id];
    if (!has_same_groups || truth.cramped || stay->viewpoint_changed_ns >= debt->since_ns ||
        !(is_held || (has_same_viewpoint && !fleet.worlds[0].max_visible) || debt->is_final))
        return false;
    return debt->is_final || judge(&viewer, emission->id) >= IN_RANGE;
}

static void open_debts(true_event_t *sent) {
    sent->is_open = false;
    for (uint64_t id = sent->emission.target == AMBIT_TO_VIEWERS ? sent->emission.id : 0; id;
         id = truth.entities[id].now.parent)
        sent->lineage |= UINT64_C(1) << id;
    for (uint64_t player = 1; player <= PLAYERS && sent->emission.reliable; player++) {
        const stay_t *stay = stay_of(player);
        debt_t debt = {sent->emission.kind, fleet.now_ns,
                       .precedes_departure = sent->precedes_departure >> player & 1};
        if ((stay->is_seated || debt.precedes_departure) && stay->world == sent->world &&
            is_surely_for(player, sent, &debt))
            APPEND(&ledgers[player].debts, debt);
    }
}

static void review_debts(uint64_t player) {
    ledger_t *ledger = &ledgers[player];
    const stay_t *stay = stay_of(player);
    for (size_t i = ledger->debts.count; i-- > 0;) {
        const debt_t *debt = &ledger->debts.items[i];
        const true_event_t *sent = &truth.events.items[debt->kind];
        bool is_plain = !sent->emission.group && sent->emission.target <= AMBIT_TO_PLAYER;
        bool has_left = stay->ended_ns >= debt->since_ns || stay->moved_ns >= debt->since_ns;
        if (has_left ? !(debt->precedes_departure && is_plain) : !is_surely_for(player, sent, debt))
            amb_array_swap_remove(&ledger->debts, i);
    }
}

void heard_end_tick(const sim_worker_t *worker) {
    stays_update();
    for (; first_open < truth.events.count; first_open++) {
        truth.events.items[first_open].stamps = truth.stamps;
        if (truth.events.items[first_open].is_open &&
            truth.events.items[first_open].worker == index_of(worker))
            open_debts(&truth.events.items[first_open]);
    }
    for (uint64_t player = 1; player <= PLAYERS; player++)
        review_debts(player);
}

static bool is_for_viewers_of(const true_event_t *sent, uint64_t id) {
    return sent->emission.target == AMBIT_TO_VIEWERS && sent->emission.id == id;
}

// The ancestors of a dead child may still change, and gateways judge by their latest state.
void heard_note_death(uint64_t id) {
    if (first_open < truth.events.count)
        stays_update(); // a focus may follow an entity that lives for less than a tick
    for (size_t kind = first_open; kind < truth.events.count; kind++)
        if (truth.events.items[kind].is_open && is_for_viewers_of(&truth.events.items[kind], id)) {
            open_debts(&truth.events.items[kind]);
            truth.events.items[kind].lineage = truth.entities[id].now.parent ? UINT64_MAX : UINT64_C(1) << id;
        }
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        ledger_t *ledger = &ledgers[player];
        for (size_t i = ledger->debts.count; i-- > 0;) {
            debt_t *debt = &ledger->debts.items[i];
            const true_event_t *sent = &truth.events.items[debt->kind];
            if (debt->is_final || !is_for_viewers_of(sent, id))
                continue;
            debt->is_final = !truth.entities[id].now.parent && is_surely_for(player, sent, debt);
            if (!debt->is_final)
                amb_array_swap_remove(&ledger->debts, i);
        }
        ledger->held_since_rest[id] = false;
    }
}

void heard_note_departure(const sim_worker_t *worker, uint64_t player) {
    const stay_t *stay = stay_of(player);
    if (!stay->is_seated || stay->holder != worker)
        return;
    for (size_t kind = first_open; kind < truth.events.count; kind++)
        truth.events.items[kind].precedes_departure |= 1u << player;
    for (size_t i = 0; i < ledgers[player].debts.count; i++)
        ledgers[player].debts.items[i].precedes_departure =
            truth.events.items[ledgers[player].debts.items[i].kind].worker == index_of(worker);
}

void heard_note_crash(const sim_worker_t *worker) {
    for (ledger_t *ledger = ledgers; ledger <= &ledgers[PLAYERS]; ledger++)
        for (size_t i = ledger->debts.count; i-- > 0;)
            if (truth.events.items[ledger->debts.items[i].kind].worker == index_of(worker))
                amb_array_swap_remove(&ledger->debts, i);
}

static bool was_member(uint64_t player, const true_event_t *sent) {
    const true_player_t *record = &truth.players[player];
    // A gateway may fan out a tick after the next has been applied.
    int64_t skew_ns = truth.skew_ns + seconds(0.3);
    for (size_t i = 0; i < record->memberships.count; i++) {
        const membership_t *membership = &record->memberships.items[i];
        if (membership->world == sent->world && membership->groups >> sent->emission.group & 1 &&
            spans_overlap(membership->span, (span_t){sent->time_ns, sent->time_ns}, skew_ns))
            return true;
    }
    return false;
}

static bool is_addressed(uint64_t player, size_t world, const true_event_t *sent) {
    const ambit_emission_t *emission = &sent->emission;
    const stay_t *stay = stay_of(player);
    viewer_t viewer = stay_viewer(player);
    if (emission->target == AMBIT_TO_DISC && stay->viewpoint_changed_ns < truth.rested_ns &&
        sent->time_ns >= truth.rested_unix_ns &&
        judge_disc(&viewer, emission->center, emission->radius_m) == OUT_OF_RANGE)
        return false;
    return world == sent->world && (emission->target != AMBIT_TO_PLAYER || emission->id == player) &&
           (!emission->group || was_member(player, sent));
}

static void hear(uint64_t player, size_t world, const ambit_client_event_t *event) {
    ledger_t *ledger = &ledgers[player];
    REQUIRE(event->number < truth.events.count, "player %" PRIu64 " heard an event that was never sent",
            player);
    const true_event_t *sent = &truth.events.items[event->number];
    const ambit_emission_t *emission = &sent->emission;
    size_t size;
    const uint8_t *bytes = field_bytes(emission->kind, &size);
    bool intact = (event->time_ns == sent->time_ns || fleet.clocks_are_wrong) &&
                  event->data_size == emission->data_size &&
                  (!event->data_size || !memcmp(event->data, bytes, size)) &&
                  event->entity == (emission->target == AMBIT_TO_VIEWERS ? emission->id : 0);
    REQUIRE(intact && is_addressed(player, world, sent), "player %" PRIu64 " heard event %u, which %s",
            player, emission->kind, intact ? "was not for it" : "has changed");
    REQUIRE(!amb_map_get(&ledger->heard, emission->kind), "player %" PRIu64 " heard event %u twice", player,
            emission->kind);
    REQUIRE(amb_map_put(&ledger->heard, emission->kind, 1), "the test ran out of memory");
    if (!emission->reliable)
        return;
    REQUIRE(event->number >= ledger->last_kind[sent->worker] ||
                sent->process != truth.processes[sent->worker],
            "player %" PRIu64 " heard event %u after %" PRIu64, player, emission->kind,
            ledger->last_kind[sent->worker] - 1);
    ledger->last_kind[sent->worker] = event->number + 1;
    ledger->heard_stamps[sent->worker] = sent->stamps;
    for (size_t i = ledger->debts.count; i-- > 0;)
        if (ledger->debts.items[i].kind == event->number)
            amb_array_swap_remove(&ledger->debts, i);
}

// Only while one worker has held the entity all along is its field in that worker's order.
static void note_field(uint64_t player, const ambit_client_event_t *event) {
    ledger_t *ledger = &ledgers[player];
    uint32_t stamp = 0, *held = &ledger->stamps[event->entity][event->number];
    if (event->data)
        memcpy(&stamp, event->data, sizeof stamp);
    const true_entity_t *entity = &truth.entities[event->entity];
    // After a resume, an entity may wait for another worker, for room, or for an earlier one with its id.
    bool may_wait = ledger->is_returning && (fleet.workers.count > 1 || fleet.worlds[0].max_visible ||
                                             entity->died_ns || entity->now.parent);
    if (*held && stamp > *held && entity->holder && !entity->frozen && entity->arrived_ns < truth.rested_ns &&
        entity->died_ns < truth.rested_unix_ns && ledger->held_since_rest[event->entity] && !may_wait)
        ledger->has_late_field[event->entity] |= stamp <= ledger->heard_stamps[index_of(entity->holder)];
    *held = stamp;
}

// Nothing orders one world's events against another's.
static void forget_order(ledger_t *ledger) {
    memset(ledger->last_kind, 0, sizeof ledger->last_kind);
    memset(ledger->heard_stamps, 0, sizeof ledger->heard_stamps);
}

static void require_paid_before_kick(uint64_t player) {
    ledger_t *ledger = &ledgers[player];
    for (size_t i = 0; i < ledger->debts.count; i++)
        REQUIRE(!ledger->debts.items[i].precedes_departure,
                "player %" PRIu64 " was kicked before it heard event %" PRIu64, player,
                ledger->debts.items[i].kind);
    ledger->debts.count = 0;
}

// The cap may have kept the entity out of view for longer than the client has known.
static void doubt_view(ledger_t *ledger, uint64_t id) {
    ledger->held_since_rest[id] = false;
    for (size_t i = ledger->debts.count; i-- > 0;)
        if (is_for_viewers_of(&truth.events.items[ledger->debts.items[i].kind], id))
            amb_array_swap_remove(&ledger->debts, i);
}

// A departure waits only so long for the events of other workers.
static bool may_have_missed(uint64_t player) {
    const stay_t *stay = stay_of(player);
    bool has_departed = stay->moved_ns >= truth.rested_ns || truth.players[player].kicks;
    return ledgers[player].renewed_ns >= truth.rested_ns || truth.forgetful ||
           (has_departed && fleet.workers.count > 1) || (has_departed && truth.faulty);
}

void heard_note_client_event(uint64_t player, size_t world, const ambit_client_event_t *event) {
    ledger_t *ledger = &ledgers[player];
    if (event->type == AMBIT_CLIENT_EVENT) {
        hear(player, world, event);
    } else if (event->type == AMBIT_CLIENT_FIELD) {
        note_field(player, event);
    } else if (event->type == AMBIT_CLIENT_LEAVE) {
        ledger->held_since_rest[event->entity] = ledger->has_late_field[event->entity] = false;
        memset(ledger->stamps[event->entity], 0, sizeof *ledger->stamps);
        if (event->cause != AMBIT_LEAVE_DESTROYED && fleet.worlds[0].max_visible)
            doubt_view(ledger, event->entity);
    } else if (event->type == AMBIT_CLIENT_RESUMED || event->type == AMBIT_CLIENT_VIEW_COMPLETE) {
        ledger->is_returning = event->type == AMBIT_CLIENT_RESUMED;
        for (uint64_t id = 1; id <= IDS && ledger->is_returning && fleet.worlds[0].max_visible; id++)
            doubt_view(ledger, id);
    } else if (event->type == AMBIT_CLIENT_NEED_TOKEN) { // it will be told that it has missed events
        ledger->renewed_ns = fleet.now_ns;
        ledger->debts.count = 0;
    } else if (event->type == AMBIT_CLIENT_EVENTS_MISSED) {
        REQUIRE(may_have_missed(player), "player %" PRIu64 " is told that it missed events, for no reason",
                player);
        ledger->debts.count = 0;
    } else if (event->type == AMBIT_CLIENT_WORLD) {
        // What it is owed stands, and can be paid only in its world: a resume with the token from before a
        // move leads through the old world again.
        forget_order(ledger);
    } else if (event->type == AMBIT_CLIENT_CLOSED && event->error == AMBIT_EKICKED) {
        require_paid_before_kick(player);
    }
}

// A gateway that reads a backlog in one tick shows an entity's last state with its events.
bool heard_may_appear(uint64_t player, uint64_t id, span_t span) {
    for (size_t kind = truth.events.count; kind-- > 0;) {
        const true_event_t *sent = &truth.events.items[kind];
        if (sent->lineage >> id & 1 &&
            spans_overlap(span, (span_t){sent->time_ns, truth.faulty ? fleet_unix_ns() + 1 : sent->time_ns},
                          0) &&
            !amb_map_get(&ledgers[player].heard, kind))
            return true;
    }
    return false;
}

const char *heard_undelivered(uint64_t player) {
    static char text[64];
    review_debts(player);
    if (!ledgers[player].debts.count)
        return NULL;
    snprintf(text, sizeof text, "has not heard event %" PRIu64, ledgers[player].debts.items[0].kind);
    return text;
}

void heard_mark_rest(void) {
    for (uint64_t player = 1; player <= PLAYERS; player++)
        for (uint64_t id = 1; id <= IDS; id++) {
            REQUIRE(!ledgers[player].has_late_field[id],
                    "player %" PRIu64 " got a field of entity %" PRIu64 " after an event of a later commit",
                    player, id);
            ledgers[player].held_since_rest[id] =
                journal_find(&truth.players[player].client->journal, id)->present;
        }
}

void heard_free(void) {
    for (uint64_t player = 1; player <= PLAYERS; player++)
        heard_restart(player);
    first_open = 0;
}
