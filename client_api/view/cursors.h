// How far the client has heard each source's numbered events. A source is one worker in one world. A gateway
// that takes the client over starts from these. A zeroed list is empty.
#pragma once

#include "proto/messages/event.h"
#include "proto/stream.h"

// Sorted by when each was last named, so the last is the one that numbered events count for. When the list is
// full, the first makes room.
typedef AMB_ARRAY(amb_cursor_t) amb_cursors_t;

// Takes the body of CURSORS. AMBIT_EPROTOCOL or AMBIT_ENOMEM.
int amb_cursors_take(amb_cursors_t *cursors, amb_reader_t *body);
// Moves the last cursor to a numbered event. 1 if the event is new, 0 if not, or AMBIT_EPROTOCOL.
int amb_cursors_advance(amb_cursors_t *cursors, uint64_t number);
// Queues HEARD. False without memory.
bool amb_cursors_write_heard(const amb_cursors_t *cursors, amb_stream_sender_t *stream);
