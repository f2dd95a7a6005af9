#include "tests/sim/model/heard.h"

#include "tests/sim/model/kind_game.h"
#include "tests/sim/model/sight_game.h"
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
    bool has_late_field[IDS + 1];       // which is right only for an entity that its commit takes out of view
    bool is_complete;                   // its view
    bool is_returning;                  // its view has not been complete since it resumed
    uint32_t resuming_stamps;           // the fields up to these were set before it began to resume
    uint32_t forbidden_stamps[IDS + 1]; // as of the last commit since then that forbade the entity, or 0
    uint64_t may_have_appeared;         // by id: for the events that it has heard since then
    span_t ending;             // holds the commit that last ended a seat of the player by a kick or a move
    const sim_worker_t *ender; // until its next tick, which is that commit at the latest
    int64_t renewed_ns;        // when it last needed a token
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
        !(is_held || (has_same_viewpoint && !has_any_cap()) || debt->is_final))
        return false;
    // Sight turns on doors and lookouts, of which a gateway may learn at other moments than the game.
    return debt->is_final ||
           judge(&viewer, emission->id) >= (may_be_occluded(emission->id) ? ALWAYS : IN_RANGE);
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

static void note_forbidden(uint64_t player) {
    viewer_t viewer = stay_viewer(player);
    for (uint64_t id = 1; id <= IDS; id++)
        if (ledgers[player].held_since_rest[id] && truth.entities[id].holder &&
            judge(&viewer, id) == FORBIDDEN)
            ledgers[player].forbidden_stamps[id] = truth.stamps;
}

static void note_if_connected(uint64_t player) {
    const sim_client_t *client = truth.players[player].client;
    if (!client || ledgers[player].is_returning ||
        ambit_client_state(client->api) != AMBIT_CLIENT_STATE_CONNECTED) {
        note_forbidden(player);
        return;
    }
    ledgers[player].resuming_stamps = truth.stamps;
    ledgers[player].may_have_appeared = 0;
    memset(ledgers[player].forbidden_stamps, 0, sizeof ledgers[player].forbidden_stamps);
}

void heard_end_tick(const sim_worker_t *worker) {
    stays_update();
    for (; first_open < truth.events.count; first_open++) {
        truth.events.items[first_open].stamps = truth.stamps;
        if (truth.events.items[first_open].is_open &&
            truth.events.items[first_open].worker == index_of(worker))
            open_debts(&truth.events.items[first_open]);
    }
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        review_debts(player);
        note_if_connected(player);
        if (ledgers[player].ender == worker) {
            ledgers[player].ending.until_ns = fleet_unix_ns() + 1;
            ledgers[player].ender = NULL;
        }
    }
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
    // The last view is of the world that the player leaves. An event of the next world meets a new view,
    // whose entities may have yet to enter.
    for (size_t kind = first_open; kind < truth.events.count; kind++)
        if (truth.events.items[kind].world == stay->world)
            truth.events.items[kind].precedes_departure |= 1u << player;
    for (size_t i = 0; i < ledgers[player].debts.count; i++)
        ledgers[player].debts.items[i].precedes_departure =
            truth.events.items[ledgers[player].debts.items[i].kind].worker == index_of(worker);
}

void heard_note_ending(const sim_worker_t *worker, uint64_t player) {
    ledgers[player].ending = (span_t){fleet_unix_ns(), fleet_unix_ns()};
    ledgers[player].ender = worker;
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

static bool has_stayed_with(const true_entity_t *entity, size_t worker) {
    return entity->holder && index_of(entity->holder) == worker && !entity->frozen &&
           entity->arrived_ns < truth.rested_ns && entity->died_ns < truth.rested_unix_ns;
}

// Whether the field got a later value than `stamp`, up to `latest`.
static bool was_replaced(const true_entity_t *entity, uint32_t index, uint32_t stamp, uint32_t latest) {
    for (size_t i = entity->versions.count; i--;) {
        uint32_t other = entity->versions.items[i].state.fields[index].stamp;
        if (other > stamp && other <= latest)
            return true;
    }
    return false;
}

static void require_no_field_from_before_the_resume(uint64_t player, const true_event_t *sent) {
    const ledger_t *ledger = &ledgers[player];
    uint32_t latest = sent->stamps < ledger->resuming_stamps ? sent->stamps : ledger->resuming_stamps;
    for (uint64_t id = 1; id <= IDS; id++) {
        if (ledger->may_have_appeared >> id & 1 ||
            (fleet.workers.count > 1 && !has_stayed_with(&truth.entities[id], sent->worker)))
            continue;
        for (uint32_t index = 0, stamp; index < FIELDS; index++) {
            const uint8_t *value;
            if (ambit_client_get_field(truth.players[player].client->api, id, index, &value) <
                (int)sizeof stamp)
                continue;
            memcpy(&stamp, value, sizeof stamp);
            REQUIRE(!was_replaced(&truth.entities[id], index, stamp, latest),
                    "player %" PRIu64 "'s handler of event %u reads a field of entity %" PRIu64
                    " from before the resume",
                    player, sent->emission.kind, id);
        }
    }
}

// A worker or a gateway that has run out of memory may have left an entity out.
static bool has_lacked_memory(const sim_worker_t *worker) {
    bool has_lacked = worker->heap.failures;
    for (size_t i = 0; i < fleet.gateways.count; i++)
        has_lacked |= fleet.gateways.items[i]->heap.failures > 0;
    return has_lacked;
}

// Whether or not the client was away when its seat ended.
static void require_always_relevant_at_departure(uint64_t player, const true_event_t *sent) {
    for (uint64_t id = 1; id <= IDS; id++) {
        const true_entity_t *entity = &truth.entities[id];
        const entity_state_t *state = &entity->now;
        bool is_owed = has_stayed_with(entity, sent->worker) && entity->unsettled_ns < truth.rested_ns &&
                       state->world == sent->world && (state->global || state->owner == player) &&
                       !state->parent && !state->gates[0].only && !state->gates[0].hidden && !truth.cramped &&
                       !has_lacked_memory(entity->holder);
        REQUIRE(!is_owed ||
                    !ambit_client_get_entity(truth.players[player].client->api, id,
                                             &(ambit_client_entity_t){.size = sizeof(ambit_client_entity_t)}),
                "player %" PRIu64
                "'s handler of event %u, which came with its departure, lacks entity %" PRIu64,
                player, sent->emission.kind, id);
    }
}

// By id. An event brings in an orphan with its later ancestors. Those are orphans too, and keep their last
// known fields if they have died since.
static uint64_t dead_ancestors(uint64_t player, uint64_t id) {
    uint64_t ancestors = 0;
    ambit_client_entity_t held = {.size = sizeof held, .parent = id};
    while (!ambit_client_get_entity(truth.players[player].client->api, held.parent, &held) && held.parent &&
           held.parent <= IDS && !(ancestors >> held.parent & 1)) {
        if (truth.entities[held.parent].died_ns < truth.rested_unix_ns &&
            truth.entities[held.parent].now.alive)
            break;
        ancestors |= UINT64_C(1) << held.parent;
    }
    return ancestors;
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
    ledger->may_have_appeared |= sent->lineage | (truth.faulty ? dead_ancestors(player, event->entity) : 0);
    if (!emission->reliable)
        return;
    if (ledger->is_returning && !truth.crashed)
        require_no_field_from_before_the_resume(player, sent);
    if (sent->precedes_departure >> player & 1)
        require_always_relevant_at_departure(player, sent);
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
    bool may_wait = ledger->is_returning &&
                    (fleet.workers.count > 1 || has_any_cap() || entity->died_ns || entity->now.parent);
    if (*held && stamp > *held && entity->holder && has_stayed_with(entity, index_of(entity->holder)) &&
        ledger->held_since_rest[event->entity] && !may_wait) {
        // One that was forbidden meanwhile enters with the commit that allows it again, and since the client
        // still holds it, that enter shows as changes of fields.
        uint32_t heard = ledger->heard_stamps[index_of(entity->holder)];
        ledger->has_late_field[event->entity] |=
            stamp <= heard && ledger->forbidden_stamps[event->entity] < heard;
    }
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
    // A client whose seat was made anew is told as its move begins, if the lost holder is still away.
    has_departed |= truth.faulty && fleet.workers.count > 1 && stay->ended_ns >= truth.rested_ns;
    return ledgers[player].renewed_ns >= truth.rested_ns || truth.forgetful ||
           (has_departed && fleet.workers.count > 1) || (has_departed && truth.faulty);
}

void heard_note_client_event(uint64_t player, size_t world, const ambit_client_event_t *event) {
    ledger_t *ledger = &ledgers[player];
    if (event->type == AMBIT_CLIENT_VIEW_COMPLETE || event->type == AMBIT_CLIENT_VIEW_INCOMPLETE)
        ledger->is_complete = event->type == AMBIT_CLIENT_VIEW_COMPLETE;
    if (event->type == AMBIT_CLIENT_EVENT) {
        hear(player, world, event);
    } else if (event->type == AMBIT_CLIENT_FIELD) {
        note_field(player, event);
    } else if (event->type == AMBIT_CLIENT_LEAVE) {
        ledger->held_since_rest[event->entity] = ledger->has_late_field[event->entity] = false;
        memset(ledger->stamps[event->entity], 0, sizeof *ledger->stamps);
        if (event->cause != AMBIT_LEAVE_DESTROYED && has_any_cap())
            doubt_view(ledger, event->entity);
    } else if (event->type == AMBIT_CLIENT_RESUMED || event->type == AMBIT_CLIENT_VIEW_COMPLETE) {
        ledger->is_returning = event->type == AMBIT_CLIENT_RESUMED;
        for (uint64_t id = 1; id <= IDS && ledger->is_returning && has_any_cap(); id++)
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
    const ledger_t *ledger = &ledgers[player];
    if (!ledger->is_complete && spans_overlap(span, ledger->ending, 0))
        return true;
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
