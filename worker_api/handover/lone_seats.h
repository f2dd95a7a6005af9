// Hands over the seats that no entity takes along: those of spectators, of the dead, and of players in a
// lobby.
#pragma once

#include "worker_api/handover/handover.h"

bool amb_seat_is_lone(const amb_world_t *world, const amb_seat_t *seat);
// Sets `awaits_reading` on the lone seats that the game has unread events of.
void amb_lone_seats_read_inbox(const amb_handover_t *handover);
// Call it after a commit has published the seat. False if the seat must wait, or without memory.
bool amb_lone_seat_give(amb_handover_t *handover, amb_world_t *world, amb_seat_t *seat, const char *to,
                        int64_t now_ns);
// Tells gateways of the seats that were taken a while ago. If the taker has died without a word, no orphaned
// avatar would make a gateway look for the seat.
void amb_lone_seats_disown(amb_handover_t *handover, int64_t now_ns);
