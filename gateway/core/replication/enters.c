// Which entity records a client gets in a tick: the enters that the budget has room for, and new records for
// entities that it holds. A family enters in one message, parents first.

#include "gateway/core/interest/nearness.h"
#include "gateway/core/replication/steps.h"
#include "gateway/core/world/family.h"

enum {
    MESSAGE_BYTES = 996, // a client applies only whole messages, so a long run of enters is cut into many
    TYPICAL_ENTER_BYTES = 16,
    MIN_BACKLOG = 64,      // enters, beyond those of
    MIN_BACKLOG_TICKS = 3, // this many ticks
    LATECOMERS_SHARE = 16, // a backlog is sorted again when more than one in this many wait outside it
    STALE_SORT_SHARE = 4,  // or when distances may have changed by the radius divided by this
};

// NO_HANDLE for a root, and for a child whose parent has yet to enter.
static uint32_t parent_handle(const snapshot_t *snapshot, uint32_t slot) {
    uint32_t parent = snapshot->viewer->view.parent[slot];
    return parent == NO_SLOT ? NO_HANDLE : snapshot->replica->handle_of.items[parent];
}

static bool has_parent_handle(const snapshot_t *snapshot, uint32_t slot) {
    return snapshot->viewer->view.parent[slot] == NO_SLOT || parent_handle(snapshot, slot) != NO_HANDLE;
}

// A client that is behind the entity's worker may yet hear of an earlier entity with this id.
static bool awaits_predecessor(const cursors_t *cursors, const entity_t *entity) {
    if (!cursors->is_catching_up || !entity->follows_events)
        return false;
    if (cursors->phase != CURSORS_KNOWN || !entity->host)
        return true;
    const cursor_t *cursor = cursors_find(cursors, entity->host->events.source);
    return cursor && (cursor->state == CURSOR_BEHIND || cursor->state == CURSOR_LOST);
}

static bool is_current(const snapshot_t *snapshot, uint32_t index) {
    return freshness_admits(&snapshot->replica->freshness, snapshot->instance, index) &&
           !awaits_predecessor(&snapshot->viewer->cursors, entity_at(snapshot->entities, index));
}

static bool is_in_lineage(const entities_t *entities, uint32_t member, uint32_t last) {
    while (last && last != member)
        last = entity_at(entities, last)->parent;
    return last != 0;
}

// `forced`, unless it is 0, enters with its ancestors even if they are not current.
static void enter_members(snapshot_t *snapshot, uint32_t root, uint32_t forced) {
    const view_t *view = &snapshot->viewer->view;
    uint32_t *handle_of = snapshot->replica->handle_of.items;
    for (uint32_t member = root; member && !snapshot->channel->failure;
         member = family_next(snapshot->entities, root, member, true)) {
        uint32_t slot = snapshot->slot_of.items[member];
        if (slot >= view->length || view->entity[slot] != member || handle_of[slot] != NO_HANDLE ||
            !has_parent_handle(snapshot, slot) ||
            !(is_current(snapshot, member) || is_in_lineage(snapshot->entities, member, forced)))
            continue;
        if ((handle_of[slot] = handles_add(&snapshot->replica->handles, member, slot)) == NO_HANDLE) {
            snapshot->channel->failure = AMBIT_ENOMEM;
            return;
        }
        entity_records_add(snapshot, handle_of[slot], parent_handle(snapshot, slot), true);
        snapshot->counters.enters_sent++;
    }
    if (snapshot->records.count >= MESSAGE_BYTES)
        entity_records_flush(snapshot);
}

static void enter_family(snapshot_t *snapshot, uint32_t root) {
    for (uint32_t member = root; member && snapshot->defers_reused;
         member = family_next(snapshot->entities, root, member, true))
        if (amb_map_get(&snapshot->instance->events.reused_ids, entity_at(snapshot->entities, member)->id))
            return;
    enter_members(snapshot, root, 0);
}

static void note_slots(snapshot_t *snapshot, size_t first) {
    const amb_u32s_t *waiting = &snapshot->replica->waiting;
    for (size_t i = first; i < waiting->count; i++)
        snapshot->slot_of.items[snapshot->viewer->view.entity[waiting->items[i]]] = waiting->items[i];
}

// After this any waiting entity can enter.
static void dissolve_backlog(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    size_t first = replica->waiting.count;
    enter_backlog_dissolve(&replica->backlog, &snapshot->viewer->view, &replica->waiting);
    note_slots(snapshot, first);
}

void enters_reconsider(snapshot_t *snapshot, uint32_t slot) {
    replica_t *replica = snapshot->replica;
    if (!enter_backlog_holds(&replica->backlog, slot))
        return;
    if (entity_traits(snapshot->entities, snapshot->viewer->view.entity[slot]) & (TRAIT_PARENT | TRAIT_CHILD))
        dissolve_backlog(snapshot);
    else if (enter_backlog_remove(&replica->backlog, slot))
        amb_array_append(&replica->waiting, slot);
}

void enters_force(snapshot_t *snapshot, uint32_t index) {
    dissolve_backlog(snapshot);
    const entities_t *entities = snapshot->entities;
    uint32_t root = family_root(entities, index);
    for (uint32_t member = root; member; member = family_next(entities, root, member, true)) {
        uint32_t rival = entity_traits(entities, member) & TRAIT_GONE
                             ? NO_HANDLE
                             : leaves_find(snapshot, entity_at(entities, member)->id);
        if (rival != NO_HANDLE && snapshot->replica->handles.entity[rival] != member)
            leaves_evict(snapshot, rival);
    }
    enter_members(snapshot, root, index);
    entity_records_flush(snapshot);
}

// Ranks a slot by its root. A negative rank, which urgent families have, ignores the budget.
static float enter_rank(const snapshot_t *snapshot, uint32_t slot) {
    const view_t *view = &snapshot->viewer->view;
    while (view->parent[slot] != NO_SLOT)
        slot = view->parent[slot];
    if (view->state[slot] & VIEW_URGENT)
        return -1;
    if (view->state[slot] & VIEW_ALWAYS)
        return 0;
    return (float)foci_nearness_m(&snapshot->viewer->foci, snapshot->entities, view->entity[slot]);
}

// Adds the waiting entities from `first` on to snapshot->ranking, if they are ready. Returns how many of them
// may not wait.
static size_t rank_waiting(snapshot_t *snapshot, size_t first) {
    const amb_u32s_t *waiting = &snapshot->replica->waiting;
    size_t urgent = 0;
    for (size_t i = first; i < waiting->count; i++) {
        uint32_t slot = waiting->items[i], index = snapshot->viewer->view.entity[slot];
        snapshot->slot_of.items[index] = slot;
        if (!index || !has_parent_handle(snapshot, slot) || !is_current(snapshot, index))
            continue;
        float rank = enter_rank(snapshot, slot);
        amb_array_append(&snapshot->ranking, (amb_ranked_t){rank, index});
        urgent += rank < 0;
    }
    return urgent;
}

static size_t enters_in_a_tick(const snapshot_t *snapshot) {
    return snapshot->stream_share / TYPICAL_ENTER_BYTES + 1;
}

// Takes enough from the backlog that the tick's enters all rank before the rest of it.
static void draw_on_backlog(snapshot_t *snapshot) {
    replica_t *replica = snapshot->replica;
    float rank = enter_backlog_first_rank(&replica->backlog);
    size_t ahead = 0, wanted = enters_in_a_tick(snapshot), first = replica->waiting.count;
    for (size_t i = 0; i < snapshot->ranking.count; i++)
        ahead += snapshot->ranking.items[i].rank <= rank;
    if (ahead < wanted)
        enter_backlog_take(&replica->backlog, &snapshot->viewer->view, wanted - ahead, &replica->waiting);
    rank_waiting(snapshot, first);
}

// `top` is a waiting root.
static void add_family_to_backlog(snapshot_t *snapshot, amb_ranked_t top) {
    const view_t *view = &snapshot->viewer->view;
    enter_backlog_t *backlog = &snapshot->replica->backlog;
    enter_backlog_add(backlog, top.index, top.rank);
    uint32_t root = view->entity[top.index];
    if (!(entity_traits(snapshot->entities, root) & TRAIT_PARENT))
        return;
    for (uint32_t member = root; (member = family_next(snapshot->entities, root, member, true));) {
        uint32_t slot = snapshot->slot_of.items[member];
        if (slot < view->length && view->entity[slot] == member &&
            snapshot->replica->handle_of.items[slot] == NO_HANDLE &&
            enter_backlog_holds(backlog, view->parent[slot]))
            enter_backlog_add(backlog, slot, top.rank);
    }
}

// Without memory they all stay in `waiting`, which only costs time.
static void sort_into_backlog(snapshot_t *snapshot) {
    const view_t *view = &snapshot->viewer->view;
    enter_backlog_t *backlog = &snapshot->replica->backlog;
    amb_u32s_t *waiting = &snapshot->replica->waiting;
    amb_ranking_t *roots = &snapshot->ranking;
    dissolve_backlog(snapshot);
    if (!enter_backlog_start(backlog, view->length, snapshot->viewer->schedule.odometer))
        return;
    note_slots(snapshot, 0);
    roots->count = 0;
    for (const uint32_t *slot = waiting->items; slot < waiting->items + waiting->count; slot++)
        if (view->parent[*slot] == NO_SLOT && !(view->state[*slot] & VIEW_URGENT) &&
            is_current(snapshot, view->entity[*slot]))
            amb_array_append(roots, (amb_ranked_t){enter_rank(snapshot, *slot), *slot});
    amb_ranking_sort(roots->items, roots->count);
    for (size_t i = 0; i < roots->count; i++)
        add_family_to_backlog(snapshot, roots->items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < waiting->count; i++)
        if (!enter_backlog_holds(backlog, waiting->items[i]))
            waiting->items[kept++] = waiting->items[i];
    waiting->count = kept;
}

void enters_tend_backlog(snapshot_t *snapshot) {
    enter_backlog_t *backlog = &snapshot->replica->backlog;
    size_t waiting = snapshot->replica->waiting.count;
    uint16_t odometer = snapshot->viewer->schedule.odometer;
    backlog->travel += (uint16_t)(odometer - backlog->odometer);
    backlog->odometer = odometer;
    bool is_stale = backlog->held && backlog->travel > SPEED_UNITS_PER_RADIUS / STALE_SORT_SHARE,
         is_long = waiting > MIN_BACKLOG + MIN_BACKLOG_TICKS * enters_in_a_tick(snapshot) +
                                 backlog->held / LATECOMERS_SHARE;
    if (backlog->pause_ticks)
        backlog->pause_ticks--;
    else if (is_stale || is_long)
        sort_into_backlog(snapshot);
    else if (!backlog->held)
        enter_backlog_free(backlog);
}

void enters_queue(snapshot_t *snapshot, bool all) {
    const channel_t *channel = snapshot->channel;
    amb_ranking_t *ready = &snapshot->ranking;
    if (all || snapshot->delta->has_promotions || snapshot->delta->focus_jumped)
        dissolve_backlog(snapshot);
    ready->count = 0;
    size_t most = rank_waiting(snapshot, 0) + enters_in_a_tick(snapshot);
    if (snapshot->replica->backlog.held)
        draw_on_backlog(snapshot);
    most = most < ready->count && !all ? most : ready->count;
    amb_ranking_select(ready->items, ready->count, most);
    amb_ranking_sort(ready->items, most);
    for (const amb_ranked_t *next = ready->items; next < ready->items + most; next++) {
        bool has_room = channel_backlog(channel) + snapshot->records.count < snapshot->stream_share;

        bool may_not_wait =
            next->rank < 0 && !snapshot->stalled && channel_backlog(channel) < channel->max_queue_bytes;
        if (!has_room && !may_not_wait && !all)
            break;
        if (snapshot->replica->handle_of.items[snapshot->slot_of.items[next->index]] == NO_HANDLE)
            enter_family(snapshot, family_root(snapshot->entities, next->index));
    }
    entity_records_flush(snapshot);
}

// A destroyed entity gets its last state reliably, since there will be no tick to repeat it in. But if it has
// changed parent on the way, that is not worth bringing the new parent in for.
static bool shows_last_state(const snapshot_t *snapshot, uint32_t handle) {
    const handles_t *handles = &snapshot->replica->handles;
    if (!(handles->state[handle] & HANDLE_LEAVING) || !handles->details[handle].shows_last_state)
        return false;
    uint32_t parent = entity_at(snapshot->entities, handles->entity[handle])->parent,
             known = handles->details[handle].parent;
    return !parent || (known != NO_HANDLE && handles->entity[known] == parent);
}

static bool needs_record(const snapshot_t *snapshot, uint32_t handle) {
    const handles_t *handles = &snapshot->replica->handles;
    bool is_stale = handles->state[handle] & HANDLE_STALE_RECORD;
    if (!shows_last_state(snapshot, handle))
        return is_stale && !(handles->state[handle] & HANDLE_LEAVING);
    uint32_t tick = snapshot->entities->tick;
    return is_stale || tick - pose_last_change(snapshot->poses, handles->entity[handle]).tick <
                           tick - handles->acked_tick[handle];
}

static void redefine(snapshot_t *snapshot, uint32_t handle) {
    const handles_t *handles = &snapshot->replica->handles;
    uint32_t index = handles->entity[handle], parent = NO_HANDLE;
    bool is_child = entity_traits(snapshot->entities, index) & TRAIT_CHILD;
    if (is_child && handles->state[handle] & HANDLE_LEAVING) {
        parent = handles->details[handle].parent;
    } else if (is_child) {
        if (parent_handle(snapshot, handles->slot[handle]) == NO_HANDLE) {
            dissolve_backlog(snapshot);
            enter_family(snapshot, family_root(snapshot->entities, index));
        }
        parent = parent_handle(snapshot, handles->slot[handle]);
    }
    if (!is_child || parent != NO_HANDLE)
        entity_records_add(snapshot, handle, parent, false);
}

// Parents first, so that a client never holds a cycle.
void enters_queue_redefined(snapshot_t *snapshot, bool replaced_only) {

    const handles_t *handles = &snapshot->replica->handles;
    amb_ranking_t *order = &snapshot->ranking;
    order->count = 0;
    for (size_t i = 0; i < snapshot->unsettled.count; i++) {
        uint32_t handle = snapshot->unsettled.items[i];
        if ((!replaced_only || handles->state[handle] & HANDLE_REPLACED) && needs_record(snapshot, handle))
            amb_array_append(
                order,
                (amb_ranked_t){(float)family_depth(snapshot->entities, handles->entity[handle]), handle});
    }
    amb_ranking_sort(order->items, order->count);
    for (size_t i = 0; i < order->count; i++)
        redefine(snapshot, order->items[i].index);
    entity_records_flush(snapshot);
    for (size_t i = 0; i < snapshot->leaving.count; i++) {
        uint32_t handle = snapshot->leaving.items[i];
        if ((!replaced_only || handles->state[handle] & HANDLE_REPLACED) &&
            shows_last_state(snapshot, handle))
            fields_queue_last(snapshot, handle);
    }
}
