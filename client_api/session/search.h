// The search for a gateway that takes the player: which token to dial with, when to dial again, and when to
// give up. It runs a session's `search` and opens its `candidate`; state.h has their invariants.
#pragma once

#include "client_api/session/state.h"

// Starts a search with the game's token. On an error from amb_connection_open, nothing changes.
int amb_search_log_in(amb_session_t *session, const uint8_t *token, int64_t now_ns);
// Starts a search with the resume token. If the options forbid resuming, it closes the session instead.
void amb_search_resume(amb_session_t *session, int error, const char *reason, int64_t now_ns);
// Gives a resume that is under way its whole time again.
void amb_search_prolong(amb_session_t *session, int64_t now_ns);
// Call it once in each poll.
void amb_search_poll(amb_session_t *session, int64_t now_ns);
// Ends the search. The session stays with its current connection.
void amb_search_cancel(amb_session_t *session);
// Ends the search. The session then asks the game for a token, stays with its current connection, or closes.
void amb_search_fail(amb_session_t *session, int error, const char *reason);
