// Moves a player to another instance when its seat holder asks. The player stays where it is until a worker
// of the other instance has given it a seat.
#pragma once

#include "gateway/core/sessions/client.h"

void move_take_request(sessions_t *sessions, const player_message_t *message, int64_t now_ns);
// Tells the seat holder how the client's move has ended.
void move_answer(const client_t *client, int error, const char *text, uint64_t to_seat);
