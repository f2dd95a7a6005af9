// A world's table of seats, and the sending of those that changed.
#include "worker_api/players/seat.h"

amb_seat_t *amb_seat_add(amb_world_t *world, const amb_seat_t *seat) {
    amb_seat_t *copy = malloc(sizeof *copy);
    // With room for every seat in `unsent`, touching one cannot fail.
    if (!copy || !amb_array_reserve(&world->unsent, world->seats.count + 1) ||
        !amb_map_put_pointer(&world->seats, seat->player, copy)) {
        free(copy);
        return NULL;
    }
    *copy = *seat;
    copy->unsent = false;
    return copy;
}

void amb_seat_remove(amb_world_t *world, amb_seat_t *seat) {
    for (size_t i = 0; seat->unsent && i < world->unsent.count; i++)
        if (world->unsent.items[i] == seat->player)
            amb_array_erase(&world->unsent, i, 1);
    amb_map_remove(&world->seats, seat->player);
    free(seat);
}

void amb_seats_free(amb_world_t *world) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&world->seats, &cursor, &entry);)
        free(amb_map_pointer(entry.value));
    amb_map_clear(&world->seats);
}

void amb_seat_touch(amb_world_t *world, amb_seat_t *seat) {
    if (!seat->unsent)
        world->unsent.items[world->unsent.count++] = seat->player;
    seat->unsent = true;
}

// False if it must wait for a slow link.
static bool send_seat(amb_world_t *world, amb_seat_t *seat) {
    amb_feed_t *feed = amb_world_feed(world, seat->gateway);
    if (!feed || !seat->admitted || !seat->connected)
        return true;
    if (!feed->link->commit.output)
        return false;
    seat->version++;
    amb_seat_message_t message;
    amb_seat_to_message(seat, &message);
    amb_feed_add_seat(feed, AMB_CHANGES_SEATS, &message.message.base);
    return true;
}

void amb_seats_send(amb_world_t *world) {
    size_t waiting = 0;
    for (size_t i = 0; i < world->unsent.count; i++) {
        amb_seat_t *seat = amb_seat_find(world, world->unsent.items[i]);
        seat->unsent = !send_seat(world, seat);
        if (seat->unsent)
            world->unsent.items[waiting++] = seat->player;
    }
    world->unsent.count = waiting;
}

ambit_worker_event_t amb_seat_event(const amb_world_t *world, const amb_seat_t *seat,
                                    ambit_worker_event_type_t type) {
    return (ambit_worker_event_t){type, .world = world->name, .player = seat->player, .entity = seat->avatar};
}
