#include "worker_api/links/history.h"

#include "worker_api/entities/lineage.h"

#include <assert.h>
#include <stdio.h>

void amb_histories_begin_commit(amb_histories_t *shared, int64_t time_ns, int64_t now_ns) {
    shared->stamp_ns = amb_max_ns(shared->stamp_ns + 1, now_ns);
    shared->time_ns = time_ns;
}

// An earlier instance of this name may be among those whose names are no longer known.
amb_history_t amb_history_start(amb_histories_t *shared, const char *world, const amb_store_t *store) {
    amb_history_t history = {.shared = shared,
                             .store = store,
                             .last = shared->forgotten,
                             .forgotten = shared->forgotten,
                             .forgotten_ns = shared->forgotten_ns};
    for (size_t i = 0; i < shared->freed.count; i++) {
        const amb_freed_history_t *freed = &shared->freed.items[i];
        if (!strcmp(freed->world, world)) {
            history.last = history.forgotten = freed->last;
            history.forgotten_ns = freed->last_ns;
            amb_array_erase(&shared->freed, i, 1);
            break;
        }
    }
    return history;
}

static void forget_name(amb_histories_t *shared, const amb_freed_history_t *freed) {
    if (freed->last > shared->forgotten) {
        shared->forgotten = freed->last;
        shared->forgotten_ns = freed->last_ns;
    }
}

static void note_freed(const amb_history_t *history, const char *world) {
    amb_histories_t *shared = history->shared;
    if (shared->freed.count == AMB_MAX_FREED_HISTORIES) {
        forget_name(shared, &shared->freed.items[0]);
        amb_array_erase(&shared->freed, 0, 1);
    }
    amb_freed_history_t freed = {.last = history->forgotten, .last_ns = history->forgotten_ns};
    snprintf(freed.world, sizeof freed.world, "%s", world);
    if (!amb_array_push(&shared->freed, freed))
        forget_name(shared, &freed);
}

void amb_history_free(amb_history_t *history, const char *world) {
    if (history->forgotten > history->shared->forgotten)
        note_freed(history, world);
    amb_array_free(&history->records);
    amb_expiring_set_free(&history->recorded);
    amb_expiring_set_free(&history->ended);
}

static uint64_t entity_key(uint64_t id, uint64_t birth) {
    return amb_mix64(id) ^ birth;
}

static int64_t kept_until_ns(const amb_history_t *history) {
    return history->shared->stamp_ns + history->shared->keep_ns;
}

static bool has_groups(const amb_stored_entity_t *entity) {
    return (entity->only_groups && entity->only_groups->count) ||
           (entity->hidden_groups && entity->hidden_groups->count);
}

// Each array has room for a family.
static void list_descendants(const amb_store_t *store, amb_slot_t top, Amb__Link__Event *part) {
    for (amb_slot_t slot = top; (slot = amb_store_walk(store, top, slot));) {
        const amb_stored_entity_t *entity = amb_store_entity(store, slot);
        part->descendants[part->n_descendants++] = entity->id;
        if (entity->owner)
            part->descendant_owners[part->n_descendant_owners++] = entity->owner;
        part->has_global_descendant |= entity->global && !has_groups(entity);
    }
}

static bool append_lineage(amb_history_t *history, amb_slot_t slot) {
    amb_lineage_t lineage;
    amb_lineage_to_messages(history->store, slot, &lineage);
    for (size_t i = 0; i < lineage.count; i++)
        if (!amb_expiring_set_add(&history->recorded, entity_key(lineage.list[i]->id, lineage.list[i]->birth),
                                  kept_until_ns(history)))
            return false;
    Amb__Link__Event part = AMB__LINK__EVENT__INIT;
    part.lineage = lineage.list;
    part.n_lineage = lineage.count;
    uint64_t descendants[AMB_MAX_FAMILY], owners[AMB_MAX_FAMILY];
    part.descendants = descendants;
    part.descendant_owners = owners;
    if (history->store->hot.items[slot].id)
        list_descendants(history->store, slot, &part);
    return amb_append_packed(&history->shared->scratch, &part.base);
}

static bool is_in_changed_family(const amb_store_t *store, amb_slot_t slot) {
    amb_slot_t root = amb_store_root(store, slot);
    return root != slot && amb_store_entity(store, root)->family_tick == store->tick;
}

// Leaves the whole event in the scratch buffer.
static bool complete(amb_history_t *history, amb_queued_t *event, const uint8_t *packed) {
    amb_buffer_t *scratch = &history->shared->scratch;
    Amb__Link__Event names = AMB__LINK__EVENT__INIT, time = AMB__LINK__EVENT__INIT;
    names.number = event->number;
    names.birth = event->birth = event->slot ? amb_lineage_birth(history->store, event->slot) : 0;
    time.time_ns = history->shared->time_ns;
    scratch->count = 0;
    if (!amb_buffer_append(scratch, packed, event->size) || !amb_append_packed(scratch, &names.base))
        return false;
    event->plain_size = (uint32_t)scratch->count;
    // Only an entity that comes, goes or changes its family in this tick can be missing at a gateway.
    bool needs_lineage = event->slot && (event->reliable || history->store->removed.count ||
                                         is_in_changed_family(history->store, event->slot));
    if (!amb_append_packed(scratch, &time.base) || (needs_lineage && !append_lineage(history, event->slot)))
        return false;
    event->size = (uint32_t)scratch->count;
    return true;
}

static void forget(amb_history_t *history, const amb_queued_t *event) {
    history->forgotten = event->number;
    history->forgotten_ns = event->stamp_ns;
}

static void trim(amb_history_t *history, size_t max_bytes, int64_t oldest_ns) {
    amb_queued_t event;
    for (size_t next = history->first;
         amb_queue_next(&history->records, &next, &event) &&
         (history->records.count - history->first > max_bytes || event.stamp_ns < oldest_ns);
         history->first = next)
        forget(history, &event);
    if (history->first > history->records.count / 4) {
        amb_array_erase(&history->records, 0, history->first);
        history->first = 0;
    }
}

const uint8_t *amb_history_add(amb_history_t *history, amb_queued_t *event, const uint8_t *packed) {
    amb_histories_t *shared = history->shared;
    event->stamp_ns = shared->stamp_ns;
    if (event->reliable) {
        event->number = history->last = ++shared->last;
        shared->last_ns = shared->stamp_ns;
    }
    bool is_complete = complete(history, event, packed);
    if (!event->reliable)
        return is_complete ? shared->scratch.items : NULL;
    if (is_complete && amb_queue_copy(&history->records, event, shared->scratch.items)) {
        trim(history, shared->max_bytes, INT64_MIN);
    } else {
        trim(history, 0, INT64_MIN);
        forget(history, event);
    }
    return is_complete ? shared->scratch.items : NULL;
}

// Out of memory, a client that catches up may only see the successor too early.
void amb_history_note_removals(amb_history_t *history) {
    const amb_store_t *store = history->store;
    for (size_t i = 0; history->recorded.deadlines.count && i < store->removed.count; i++) {
        amb_slot_t slot = store->removed.items[i];
        const amb_stored_entity_t *entity = amb_store_entity(store, slot);
        uint64_t key = entity_key(entity->id, amb_lineage_birth(store, slot));
        if (entity->cause == AMB__LINK__CAUSE__CAUSE_DESTROYED &&
            amb_expiring_set_has(&history->recorded, key)) {
            amb_expiring_set_add(&history->ended, entity->id, kept_until_ns(history));
            amb_expiring_set_add(&history->ended, key, kept_until_ns(history));
        }
    }
}

bool amb_history_has_predecessor(const amb_history_t *history, uint64_t id) {
    return amb_expiring_set_has(&history->ended, id);
}

void amb_history_expire(amb_history_t *history, int64_t now_ns) {
    trim(history, SIZE_MAX, now_ns - history->shared->keep_ns);
    // What is known of the entities goes with their events, when the limit on bytes has taken those early.
    int64_t until_ns = history->forgotten
                           ? amb_max_ns(now_ns, history->forgotten_ns + history->shared->keep_ns - 1)
                           : now_ns;
    amb_expiring_set_expire(&history->recorded, until_ns);
    amb_expiring_set_expire(&history->ended, until_ns);
}

static bool is_destroyed(const amb_history_t *history, const amb_queued_t *event) {
    amb_slot_t living = amb_store_find(history->store, event->entity);
    if (living)
        return amb_store_entity(history->store, living)->birth != event->birth;
    return event->entity && amb_expiring_set_has(&history->ended, entity_key(event->entity, event->birth));
}

void amb_history_write_event(const amb_history_t *history, amb_commit_writer_t *commit,
                             const amb_queued_t *event, const uint8_t *packed, bool replayed) {
    Amb__Link__Event tail = AMB__LINK__EVENT__INIT;
    tail.destroyed = is_destroyed(history, event);
    tail.age_ns = amb_histories_age_ns(history->shared, event->stamp_ns);
    tail.replayed = replayed;
    uint8_t *bytes = amb_commit_add_space(commit, AMB_CHANGES_EVENTS,
                                          event->size + protobuf_c_message_get_packed_size(&tail.base));
    if (bytes)
        protobuf_c_message_pack(&tail.base, (uint8_t *)memcpy(bytes, packed, event->size) + event->size);
}

void amb_history_write_replay(const amb_history_t *history, amb_commit_writer_t *commit,
                              const amb_replay_t *replay, uint64_t through) {
    amb_queued_t event;
    const uint8_t *packed;
    for (size_t cursor = history->first;
         (packed = amb_queue_next(&history->records, &cursor, &event)) && event.number <= through;)
        if (event.number > replay->after &&
            amb_histories_age_ns(history->shared, event.stamp_ns) <= replay->max_age_ns &&
            (!event.player || amb_map_get(&replay->players, event.player)))
            amb_history_write_event(history, commit, &event, packed, true);
}

void amb_history_validate(const amb_history_t *history) {
    uint64_t number = history->forgotten;
    amb_queued_t event;
    for (size_t cursor = history->first; amb_queue_next(&history->records, &cursor, &event);
         number = event.number)
        assert(event.number > number && event.plain_size <= event.size);
    assert(history->shared->freed.count <= AMB_MAX_FREED_HISTORIES);
    assert(number == history->last && history->last <= history->shared->last);
    assert(history->records.count - history->first <= history->shared->max_bytes);
}
