// A join that W has yet to answer, and the means to name it.
#include "tests/fuzz/support/frames.h"

static uint64_t session;

static bool note_session(Amb__Link__ToWorker *message) {
    if (message->body_case == AMB__LINK__TO_WORKER__BODY_JOIN)
        session = message->join->session;
    return true;
}

void add_company(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(is_linked(third));
    session = 0;
    wiring(W, G)->edit_to_worker = note_session;
    add_client(claims_in_world(PLAYER + 1, "default"));
    RUN_UNTIL(session);
}

uint64_t latest_session(void) {
    return session;
}

void replace_number(uint8_t *bytes, size_t size, uint64_t old, uint64_t fresh) {
    old = amb_little_endian(old);
    fresh = amb_little_endian(fresh);
    for (size_t at = 0; old && at + sizeof old <= size; at++)
        if (!memcmp(bytes + at, &old, sizeof old))
            memcpy(bytes + at, &fresh, sizeof fresh);
}
