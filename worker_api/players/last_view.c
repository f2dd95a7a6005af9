#include "worker_api/players/last_view.h"

#include "worker_api/entities/lineage.h"

typedef struct keeper {
    const amb_store_t *store;
    int64_t time_ns;
    size_t room_bytes; // for all the world's seats
    amb_u32s_t globals;

    amb_seat_t *seat;
    size_t count; // of the entities that were tried for the seat
} keeper_t;

static void keep(keeper_t *keeper, amb_slot_t slot) {
    if (!slot || keeper->count++ >= AMB_MAX_LAST_VIEW)
        return;
    amb_lineage_t states;
    amb_lineage_to_messages(keeper->store, slot, &states);
    Amb__Link__Lineage lineage = AMB__LINK__LINEAGE__INIT;
    lineage.members = states.list;
    lineage.n_members = states.count;
    lineage.time_ns = keeper->time_ns;
    lineage.destroyed = !keeper->store->hot.items[slot].id &&
                        amb_store_entity(keeper->store, slot)->cause == AMB__LINK__CAUSE__CAUSE_DESTROYED;
    Amb__Link__Seat part = AMB__LINK__SEAT__INIT;
    part.last_view = &(Amb__Link__Lineage *){&lineage};
    part.n_last_view = 1;
    amb_buffer_t *packed = &keeper->seat->last_view;
    size_t size = protobuf_c_message_get_packed_size(&part.base);
    if (size <= keeper->room_bytes && packed->count + size <= AMB_MAX_LAST_VIEW_BYTES &&
        amb_append_packed(packed, &part.base))
        keeper->room_bytes -= size;
}

// A game often destroys the avatar in the very tick that ends its seat.
static amb_slot_t find_last(const amb_store_t *store, uint64_t id) {
    amb_slot_t slot = amb_store_find(store, id);
    for (size_t i = store->removed.count; id && !slot && i-- > 0;)
        if (amb_store_entity(store, store->removed.items[i])->id == id)
            slot = store->removed.items[i];
    return slot;
}

static bool is_avatar_or_pin(const amb_seat_t *seat, uint64_t id) {
    for (size_t i = 0; i < seat->pin_count; i++)
        if (seat->pins[i] == id)
            return true;
    return id == seat->avatar;
}

static void keep_other(keeper_t *keeper, amb_slot_t slot) {
    uint64_t id = amb_store_entity(keeper->store, slot)->id;
    if (keeper->count < AMB_MAX_LAST_VIEW && !is_avatar_or_pin(keeper->seat, id) &&
        find_last(keeper->store, id) == slot)
        keep(keeper, slot);
}

// In the order of what a handler is most likely to read, since the limits cut the end off.
static void keep_view(keeper_t *keeper) {
    const amb_store_t *store = keeper->store;
    const amb_seat_t *seat = keeper->seat;
    keep(keeper, find_last(store, seat->avatar));
    for (size_t i = 0; i < seat->pin_count; i++)
        keep(keeper, find_last(store, seat->pins[i]));
    for (size_t i = 0; i < keeper->globals.count; i++)
        keep_other(keeper, keeper->globals.items[i]);
    for (amb_slot_t slot = amb_store_first(store, AMB_BY_OWNER, seat->player); slot;
         slot = amb_store_next(store, AMB_BY_OWNER, slot))
        if (!amb_store_entity(store, slot)->global)
            keep_other(keeper, slot);
    for (size_t i = 0; i < store->removed.count; i++) {
        const amb_stored_entity_t *entity = amb_store_entity(store, store->removed.items[i]);
        if (entity->global || entity->owner == seat->player)
            keep_other(keeper, store->removed.items[i]);
    }
}

static void list_globals(const amb_store_t *store, amb_u32s_t *globals) {
    for (amb_slot_t slot = 1; store->long_range_count && slot < store->slots; slot++)
        if (store->hot.items[slot].id && amb_store_entity(store, slot)->global)
            (void)amb_array_push(globals, slot);
}

static bool ends_now(const amb_seat_t *seat) {
    return seat->past.ended_ns == AMB_NEVER;
}

void amb_last_views_keep(amb_seats_t *seats) {
    const amb_histories_t *histories = seats->subscribers->history.shared;
    keeper_t keeper = {.store = seats->subscribers->store,
                       .time_ns = histories->time_ns,
                       .room_bytes = histories->max_bytes};
    bool any_ends = false;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&seats->ended, &cursor, &entry);) {
        const amb_seat_t *seat = amb_map_pointer(entry.value);
        keeper.room_bytes -= seat->last_view.count;
        any_ends |= ends_now(seat);
    }
    if (!any_ends)
        return;
    list_globals(keeper.store, &keeper.globals);
    for (size_t cursor = 0; amb_map_next(&seats->ended, &cursor, &entry);) {
        keeper.seat = amb_map_pointer(entry.value);
        keeper.count = 0;
        if (ends_now(keeper.seat))
            keep_view(&keeper);
    }
    amb_array_free(&keeper.globals);
}
