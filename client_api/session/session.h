// One poll of a session: receive, send, check the current connection, and carry on any search for a gateway.
#pragma once

#include "client_api/session/state.h"

void amb_session_poll(amb_session_t *session, int64_t now_ns);
// AMBIT_ENOTCONNECTED or AMBIT_ELIMIT if no receipt can come until the game gives a token or reads its
// events. Else 0.
int amb_session_check_receipts_can_come(const amb_session_t *session);
// When the session next needs a poll, if nothing arrives before.
int64_t amb_session_deadline_ns(const amb_session_t *session, int64_t now_ns);
