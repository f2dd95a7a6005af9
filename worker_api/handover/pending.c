// The states of a pending handover, and the forwarding tables.
#include "worker_api/handover/pending.h"

#include "base/durations.h"
#include "worker_api/handover/relay.h"

#include <assert.h>
#include <stdio.h>

#define FORWARDING_NS (60 * AMB_SECOND)
#define IN_TRANSIT_NS AMB_SECOND // a join that the taker answered too early can reach the giver this late

typedef struct forwarding_table {
    amb_map_t entities, seats; // id or player to amb_pending_handover_t
} forwarding_table_t;

static forwarding_table_t *find_table(const amb_pending_handovers_t *all, const amb_world_t *world) {
    return amb_map_get_pointer(&all->tables, (uintptr_t)world);
}

static void free_table(forwarding_table_t *table) {
    amb_map_free(&table->entities);
    amb_map_free(&table->seats);
    free(table);
}

static void free_pending(amb_pending_handover_t *pending) {
    amb_array_free(&pending->letter);
    amb_array_free(&pending->forwards);
    amb_array_free(&pending->ids);
    amb_array_free(&pending->players);
    free(pending);
}

void amb_pending_free(amb_pending_handovers_t *all) {
    for (size_t i = 0; i < all->unanswered.count; i++)
        free_pending(all->unanswered.items[i]);
    for (size_t i = 0; i < all->taken.count; i++)
        free_pending(all->taken.items[i]);
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&all->tables, &cursor, &entry);)
        free_table(amb_map_pointer(entry.value));
    amb_array_free(&all->unanswered);
    amb_array_free(&all->taken);
    amb_map_free(&all->tables);
}

static amb_pending_handover_t *add(amb_pending_handovers_t *all, amb_pending_state_t state, const char *to,
                                   uint64_t id, uint64_t epoch, int64_t now_ns) {
    amb_pending_handover_t *pending = malloc(sizeof *pending);
    if (!pending || !amb_array_reserve(&all->taken, all->taken.count + all->unanswered.count + 1) ||
        !amb_array_push(&all->unanswered, pending)) {
        free(pending);
        return NULL;
    }
    const amb_peer_t *peer = amb_gateways_find_peer(all->gateways, to, NULL);
    *pending = (amb_pending_handover_t){.state = state,
                                        .incarnation = peer ? peer->incarnation : 0,
                                        .id = id,
                                        .epoch = epoch,
                                        .since_ns = now_ns,
                                        .taker_seen_at_ns = now_ns};
    snprintf(pending->to, sizeof pending->to, "%s", to);
    return pending;
}

amb_pending_handover_t *amb_pending_add_offer(amb_pending_handovers_t *all, amb_world_t *world, uint64_t id,
                                              uint64_t epoch, const char *to, int64_t now_ns) {
    amb_pending_handover_t *pending = add(all, AMB_PENDING_OFFERED, to, id, epoch, now_ns);
    if (!pending)
        return NULL;
    pending->world = world;
    amb_world_retain(world);
    return pending;
}

amb_pending_handover_t *amb_pending_add_claim(amb_pending_handovers_t *all, const char *world, const char *to,
                                              Amb__Handover__Claim claim, int64_t now_ns) {
    amb_pending_handover_t *pending = add(all, AMB_PENDING_CLAIMING, to, claim.id, claim.epoch, now_ns);
    if (!pending)
        return NULL;
    Amb__Handover__Letter letter = amb_letter(world, AMB__HANDOVER__LETTER__BODY_CLAIM, &claim);
    if (amb_letter_pack(&pending->letter, &letter))
        return pending;
    amb_pending_finish(all, pending);
    return NULL;
}

static bool is_answered_by(const amb_pending_handover_t *pending, const char *from,
                           const Amb__Handover__Answer *answer) {
    return pending->id == answer->id && pending->epoch == answer->epoch && strcmp(pending->to, from) == 0;
}

static void take_answer(amb_pending_handovers_t *all, amb_pending_handover_t *pending, int error,
                        int64_t now_ns) {
    if (pending->state == AMB_PENDING_CLAIMING)
        amb_pending_finish(all, pending);
    else if (pending->state == AMB_PENDING_OFFERED && error)
        pending->refusal = error < 0 ? error : AMBIT_EREFUSED;
    else if (pending->state == AMB_PENDING_OFFERED)
        amb_pending_mark_taken(all, pending, now_ns);
}

bool amb_pending_on_answer(amb_pending_handovers_t *all, const amb_world_t *world, const char *from,
                           const Amb__Handover__Answer *answer, int64_t now_ns) {
    // Thousands of families may be under way, so they are not searched for.
    amb_pending_handover_t *offer = amb_pending_of_entity(all, world, answer->id);
    if (offer && offer->state == AMB_PENDING_OFFERED && is_answered_by(offer, from, answer)) {
        take_answer(all, offer, answer->error, now_ns);
        return false;
    }
    bool ends_claim = false;
    for (size_t i = 0; i < all->unanswered.count; i++) {
        amb_pending_handover_t *pending = all->unanswered.items[i];
        if (!is_answered_by(pending, from, answer))
            continue;
        ends_claim |= pending->state == AMB_PENDING_CLAIMING;
        take_answer(all, pending, answer->error, now_ns);
    }
    return ends_claim;
}

void amb_pending_mark_taken(amb_pending_handovers_t *all, amb_pending_handover_t *pending, int64_t now_ns) {
    pending->state = AMB_PENDING_TAKEN;
    pending->since_ns = now_ns;
    amb_pending_send_forwards(all, pending);
    amb_array_free(&pending->letter);
}

// A later offer may have replaced some of the entries.
static void remove_entries(amb_map_t *entries, const amb_u64s_t *keys,
                           const amb_pending_handover_t *pending) {
    for (size_t i = 0; i < keys->count; i++)
        if (amb_map_get_pointer(entries, keys->items[i]) == pending)
            amb_map_remove(entries, keys->items[i]);
}

void amb_pending_finish(amb_pending_handovers_t *all, amb_pending_handover_t *pending) {
    pending->state = AMB_PENDING_DONE;
    if (!pending->world)
        return;
    forwarding_table_t *table = find_table(all, pending->world);
    if (table) {
        remove_entries(&table->entities, &pending->ids, pending);
        remove_entries(&table->seats, &pending->players, pending);
        if (!table->entities.count && !table->seats.count) {
            amb_map_remove(&all->tables, (uintptr_t)pending->world);
            free_table(table);
        }
    }
    amb_world_release(pending->world);
    pending->world = NULL;
}

void amb_pending_collect(amb_pending_handovers_t *all, int64_t now_ns) {
    size_t remaining = 0;
    for (size_t i = 0; i < all->unanswered.count; i++) {
        amb_pending_handover_t *pending = all->unanswered.items[i];
        if (pending->state == AMB_PENDING_DONE)
            free_pending(pending);
        else if (pending->state == AMB_PENDING_TAKEN)
            all->taken.items[all->taken.count++] = pending;
        else
            all->unanswered.items[remaining++] = pending;
    }
    all->unanswered.count = remaining;
    size_t old = 0;
    for (; old < all->taken.count && now_ns - all->taken.items[old]->since_ns > FORWARDING_NS; old++) {
        amb_pending_finish(all, all->taken.items[old]);
        free_pending(all->taken.items[old]);
    }
    amb_array_erase(&all->taken, 0, old);
}

bool amb_pending_reserve(amb_pending_handovers_t *all, amb_pending_handover_t *pending, size_t entities,
                         size_t seats) {
    forwarding_table_t *table = find_table(all, pending->world);
    if (!table) {
        table = calloc(1, sizeof *table);
        if (!table || !amb_map_put_pointer(&all->tables, (uintptr_t)pending->world, table)) {
            free(table);
            return false;
        }
    }
    return amb_array_reserve(&pending->ids, entities) && amb_array_reserve(&pending->players, seats) &&
           amb_map_reserve(&table->entities, table->entities.count + entities) &&
           amb_map_reserve(&table->seats, table->seats.count + seats);
}

void amb_pending_add_entity(amb_pending_handovers_t *all, amb_pending_handover_t *pending, uint64_t id) {
    pending->ids.items[pending->ids.count++] = id;
    amb_map_put_pointer(&find_table(all, pending->world)->entities, id, pending);
}

void amb_pending_add_seat(amb_pending_handovers_t *all, amb_pending_handover_t *pending, uint64_t player) {
    pending->players.items[pending->players.count++] = player;
    amb_map_put_pointer(&find_table(all, pending->world)->seats, player, pending);
}

amb_pending_handover_t *amb_pending_of_entity(const amb_pending_handovers_t *all, const amb_world_t *world,
                                              uint64_t id) {
    const forwarding_table_t *table = find_table(all, world);
    return table ? amb_map_get_pointer(&table->entities, id) : NULL;
}

amb_pending_handover_t *amb_pending_of_seat(const amb_pending_handovers_t *all, const amb_world_t *world,
                                            uint64_t player) {
    const forwarding_table_t *table = find_table(all, world);
    return table ? amb_map_get_pointer(&table->seats, player) : NULL;
}

bool amb_pending_has_seat_in_transit(const amb_pending_handovers_t *all, const amb_world_t *world,
                                     uint64_t player, int64_t now_ns) {
    const amb_pending_handover_t *pending = amb_pending_of_seat(all, world, player);
    return pending && (pending->state == AMB_PENDING_OFFERED || now_ns - pending->since_ns < IN_TRANSIT_NS);
}

bool amb_pending_is_offered(const amb_pending_handovers_t *all, uint64_t id) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; all->unanswered.count && amb_map_next(&all->tables, &cursor, &entry);) {
        const forwarding_table_t *table = amb_map_pointer(entry.value);
        const amb_pending_handover_t *pending = amb_map_get_pointer(&table->entities, id);
        if (pending && pending->state == AMB_PENDING_OFFERED)
            return true;
    }
    return false;
}

uint32_t amb_pending_count_offered(const amb_pending_handovers_t *all) {
    uint32_t count = 0;
    for (size_t i = 0; i < all->unanswered.count; i++)
        count += all->unanswered.items[i]->state == AMB_PENDING_OFFERED;
    return count;
}

// Returns how many entries of the forwarding table point to it.
static size_t validate_pending(const amb_pending_handovers_t *all, const amb_pending_handover_t *pending) {
    bool offered = pending->state == AMB_PENDING_OFFERED;
    assert((pending->world != NULL) == (offered || pending->state == AMB_PENDING_TAKEN));

    if (!pending->world)
        return 0;
    assert(pending->world->references && offered == (pending->letter.count > 0));
    size_t entries = 0;
    for (size_t i = 0; i < pending->ids.count; i++) {
        uint64_t id = pending->ids.items[i];
        entries += amb_pending_of_entity(all, pending->world, id) == pending;
        assert(!offered || pending->refusal || !amb_store_find(&pending->world->store, id));
    }
    for (size_t i = 0; i < pending->players.count; i++)
        entries += amb_pending_of_seat(all, pending->world, pending->players.items[i]) == pending;
    return entries;
}

void amb_pending_validate(const amb_pending_handovers_t *all) {
    assert(all->taken.capacity >= all->taken.count + all->unanswered.count);
    size_t listed = 0, entries = 0;
    for (size_t i = 0; i < all->unanswered.count; i++)
        listed += validate_pending(all, all->unanswered.items[i]);
    for (size_t i = 0; i < all->taken.count; i++) {
        assert(all->taken.items[i]->state == AMB_PENDING_TAKEN);
        assert(!i || all->taken.items[i - 1]->since_ns <= all->taken.items[i]->since_ns);
        listed += validate_pending(all, all->taken.items[i]);
    }
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&all->tables, &cursor, &entry);) {
        const forwarding_table_t *table = amb_map_pointer(entry.value);
        assert(table->entities.count || table->seats.count);
        entries += table->entities.count + table->seats.count;
    }
    assert(entries == listed);
}
