// The search for a gateway that takes the player: which token to dial with, when to dial again, and when to
// give up. It owns a session's `search` and its `dialing` link.
#pragma once

#include "client_api/session.h"

// Starts a search with the resume token, or closes a session that is not to resume.
void amb_search_resume(amb_session_t *session, int error, const char *reason, int64_t now_ns);
// Once in each poll.
void amb_search_pursue(amb_session_t *session, int64_t now_ns);
// The session stays with its playing link.
void amb_search_call_off(amb_session_t *session);
// The session then asks for a token, stays with its playing link, or closes.
void amb_search_fail(amb_session_t *session, int error, const char *reason);
