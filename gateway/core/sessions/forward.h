// Takes a client's inputs and messages to the workers. Each stays in a send queue until its worker has taken
// it, and only then is the client told that a message has arrived.
#pragma once

#include "gateway/core/sessions/client.h"

// Both take the body of a section or a message, and are false if it is malformed.
bool forward_inputs(sessions_t *sessions, client_t *client, amb_reader_t *body, bool was_overtaken,
                    int64_t now_ns);
bool forward_message(sessions_t *sessions, client_t *client, amb_reader_t *body, int64_t now_ns);
// While it is false, the client's stream is not read. A client that keeps to its own limit seldom meets this.
bool forward_has_room(const client_t *client);

void forward_take_receipt(sessions_t *sessions, const worker_t *worker, const receipt_t *receipt,
                          int64_t now_ns);
// Sends what has come to have a worker, and gives up on what has waited too long. Call it several times a
// second, and when the seat has changed.
void forward_tend(sessions_t *sessions, client_t *client, int64_t now_ns);
// Once the client has entered another instance and has been sent its new resume token.
void forward_note_move(client_t *client);
// The seat has been made anew, in the same world.
void forward_note_new_seat(const sessions_t *sessions, client_t *client);
