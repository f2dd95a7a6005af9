// What a worker and a gateway do when the network between them changes their link's bytes.
#include "tests/sim/story.h"

static const char *why_unlinked(void) {
    RUN_WITHIN(7, count_news(W, AMBIT_WORKER_UNLINKED));
    ck_assert(!worker_status(W).permanent);
    return worker_status(W).error_text;
}

static void assert_recovers(void) {
    spawn(W, E, 10, 0);
    RUN_UNTIL(is_linked(W) && sees(C, E));
}

// Returns a pipe that holds at least two records, none of which has been read in part.
static pipe_t *hold_records(bool to_gateway) {
    stage();
    link_t *link = fleet.links.items[0];
    pipe_t *pipe = to_gateway ? &link->to_gateway : &link->to_worker;
    link->wiring->stalled = true;
    RUN_UNTIL(pipe->bursts.count >= 2);
    link->wiring->stalled = false;
    return pipe;
}

enum { CHANGED, DROPPED, REPEATED, REORDERED, DAMAGES };

static void damage_first_record(pipe_t *pipe, int damage) {
    uint8_t *bytes = pipe->bytes.items, first[256];
    size_t size = pipe->bursts.items[0].size, next_size = pipe->bursts.items[1].size;
    ck_assert_uint_le(size, sizeof first);
    memcpy(first, bytes, size);
    if (damage == CHANGED) {
        bytes[AMB_FRAME_HEADER_BYTES] ^= 1;
    } else if (damage == DROPPED) {
        amb_array_erase(&pipe->bytes, 0, size);
        amb_array_erase(&pipe->bursts, 0, 1);
    } else if (damage == REPEATED) {
        ck_assert(amb_buffer_append(&pipe->bytes, first, size));
        pipe->bursts.items[pipe->bursts.count - 1].size += size;
    } else {
        memmove(bytes, bytes + size, next_size);
        memcpy(bytes + next_size, first, size);
    }
}

START_TEST(damaged_record_ends_the_link_both_ends_say_why_and_the_worker_links_again) {
    damage_first_record(hold_records(_i % 2), _i / 2);
    ck_assert_ptr_nonnull(strstr(why_unlinked(), "is not authentic"));
    RUN_WITHIN(1, strstr(G->log, "is not authentic"));
    assert_recovers();
}

// The bytes keep coming, but too few to fill the record that the length announces.
START_TEST(record_that_never_ends_counts_as_silence) {
    hold_records(_i)->bytes.items[1] = 0x3f;
    ck_assert_ptr_nonnull(strstr(why_unlinked(), "no whole record"));
    assert_recovers();
}

static bool change_workers_key(Amb__Link__ToGateway *message) {
    if (message->body_case == AMB__LINK__TO_GATEWAY__BODY_RESPONSE)
        message->response->public_key.data[0] ^= 1;
    return true;
}

static bool change_gateways_key(Amb__Link__ToWorker *message) {
    if (message->body_case == AMB__LINK__TO_WORKER__BODY_CHALLENGE)
        message->challenge->public_key.data[0] ^= 1;
    return true;
}

START_TEST(public_key_that_was_changed_on_the_way_fails_the_proof) {
    G = add_gateway();
    W = add_worker("first");
    if (_i)
        wiring(W, G)->edit_to_gateway = change_workers_key;
    else
        wiring(W, G)->edit_to_worker = change_gateways_key;
    RUN_UNTIL(worker_status(W).error);
    ck_assert_int_eq(worker_status(W).error, AMBIT_EAUTH);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_worker_secret], 1);
}

static bool claim_replacement(Amb__Link__ToWorker *message) {
    static Amb__Link__Refusal refusal = AMB__LINK__REFUSAL__INIT;
    refusal.error = AMBIT_EREPLACED;
    message->body_case = AMB__LINK__TO_WORKER__BODY_REFUSAL;
    message->refusal = &refusal;
    return true;
}

START_TEST(refusal_in_the_clear_cannot_stop_a_worker_for_good) {
    G = add_gateway();
    W = add_worker("first");
    wiring(W, G)->edit_to_worker = claim_replacement;
    why_unlinked();
    wiring(W, G)->edit_to_worker = NULL;
    RUN_UNTIL(is_linked(W));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, damaged_record_ends_the_link_both_ends_say_why_and_the_worker_links_again, 0,
                        2 * DAMAGES);
    tcase_add_loop_test(tests, record_that_never_ends_counts_as_silence, 0, 2);
    tcase_add_loop_test(tests, public_key_that_was_changed_on_the_way_fails_the_proof, 0, 2);
    tcase_add_test(tests, refusal_in_the_clear_cannot_stop_a_worker_for_good);
}
