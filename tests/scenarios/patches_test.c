// What a change to a part of a large field costs on both links, and that it never meets the wrong base.
#include "tests/sim/story.h"

enum { BAG = 3, BAG_BYTES = 2000, SLOT_BYTES = 8, LARGEST_BYTES = 65536, PARTY = 10 };

static const char SECRET[] = "secrets";
static uint8_t bag[LARGEST_BYTES];
static size_t bag_size;
static ambit_audience_t audience;
static amb_map_t digests; // of every value that the bag has had

static uint64_t digest(const uint8_t *bytes, size_t size) {
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = hash * 1000003 + bytes[i];
    return hash;
}

static void set_bag(void) {
    MUST(ambit_worker_set_field(W->api, E, BAG, audience, PARTY, bag, bag_size));
    ck_assert(amb_map_put(&digests, digest(bag, bag_size), 1));
}

// Replaces `removed` bytes by `added` others.
static void splice(size_t offset, size_t removed, size_t added) {
    memmove(bag + offset + added, bag + offset + removed, bag_size - offset - removed);
    for (size_t i = offset; i < offset + added; i++)
        bag[i] ^= (uint8_t)(1 + random_below(255));
    bag_size += added - removed;
    set_bag();
}

static void change_slot(size_t slot) {
    splice(slot * 50, SLOT_BYTES, SLOT_BYTES);
}

static bool has_bag(const sim_client_t *client) {
    const uint8_t *value;
    return ambit_client_get_field(client->api, E, BAG, &value) == (int)bag_size &&
           !memcmp(value, bag, bag_size);
}

static void require_true_value(sim_client_t *client, const ambit_client_event_t *event) {
    if (event->type == AMBIT_CLIENT_FIELD && event->entity == E && event->number == BAG && event->data)
        REQUIRE(amb_map_get(&digests, digest(event->data, event->data_size)),
                "player %" PRIu64 " has a bag that never was", client->claims.player);
}

static void give_bag(size_t size) {
    C->on_event = require_true_value;
    spawn(W, E, 10, 0);
    random_bytes(bag, bag_size = size);
    set_bag();
    RUN_UNTIL(has_bag(C));
    settle();
}

static void stage_bag(size_t size) {
    stage();
    give_bag(size);
}

static void forget_bag(void) {
    amb_map_free(&digests);
    audience = AMBIT_AUDIENCE_EVERYONE;
}

static const ambit_client_event_t *latest_field(void) {
    return &nth_heard(C, AMBIT_CLIENT_FIELD, count_heard(C, AMBIT_CLIENT_FIELD) - 1)->event;
}

typedef struct cost {
    int64_t link, client;
} cost_t;

static cost_t sent_so_far(void) {
    return (cost_t){(int64_t)worker_status(W).bytes_sent_total, (int64_t)C->down.bytes};
}

static cost_t sent_since(cost_t start) {
    return (cost_t){sent_so_far().link - start.link, sent_so_far().client - start.client};
}

// What one call of `change` in each tick adds to each link, with all framing. With `is_busy`, another entity
// moves in each tick, so that the link's Changes message and the client's datagram are there anyway.
static cost_t cost_of(void (*change)(void), bool is_busy) {
    enum { TICKS = 20 };
    cost_t runs[2];
    spawn(W, F, 0, 0);
    for (int run = 0; run < 2; run++) {
        settle();
        cost_t start = sent_so_far();
        for (int tick = 0; tick < TICKS + 5; tick++) {
            if (is_busy)
                move(W, F, tick % 2, 0);
            if (run && tick < TICKS)
                change();
            run_ticks(1);
        }
        runs[run] = sent_since(start);
    }
    ck_assert(has_bag(C));
    cost_t cost = {(runs[1].link - runs[0].link + TICKS - 1) / TICKS,
                   (runs[1].client - runs[0].client + TICKS - 1) / TICKS};
    trace("a change costs %" PRId64 " bytes on the link and %" PRId64 " to the client", cost.link,
          cost.client);
    return cost;
}

static void one_slot(void) {
    splice(1000, 8, 8);
}

static void three_slots(void) {
    change_slot(1), change_slot(20), change_slot(39);
}

static void append(void) {
    splice(bag_size, 0, 8);
}

static void truncate_bag(void) {
    splice(bag_size - 50, 50, 0);
}

static void insert(void) {
    splice(700, 0, 8);
}

static void cut_out(void) {
    splice(700, 50, 0);
}

START_TEST(eight_bytes_in_2000_cost_under_40_on_each_link) {
    stage_bag(BAG_BYTES);
    cost_t cost = cost_of(one_slot, _i);
    ck_assert_int_lt(cost.link, 40);
    if (_i) // otherwise the figure is that of a whole datagram, with its header and seal
        ck_assert_int_lt(cost.client, 40);
    ck_assert_uint_eq(latest_field()->change_count, 1);
    ambit_field_change_t change = latest_field()->changes[0];
    ck_assert(change.offset == 1000 && change.size == 8 && change.old_size == 8);
}

START_TEST(other_changes_cost_about_their_own_bytes) {
    static const struct {
        void (*change)(void);
        int64_t most_bytes;
    } CASES[] = {
        {three_slots, 24 + 24}, {append, 8 + 18}, {truncate_bag, 18}, {insert, 8 + 18}, {cut_out, 18}};
    stage_bag(BAG_BYTES);
    cost_t cost = cost_of(CASES[_i].change, true);
    ck_assert_int_le(cost.link, CASES[_i].most_bytes);
    ck_assert_int_le(cost.client, CASES[_i].most_bytes);
}

START_TEST(changes_that_undo_each_other_give_no_event) {
    stage_bag(BAG_BYTES);
    for (int flip = 0; flip < 2; flip++) {
        bag[77] ^= 1;
        set_bag();
    }
    splice(500, 0, 8);
    splice(500, 8, 0);
    settle();
    ck_assert(has_bag(C));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 1);
}

START_TEST(commits_between_two_ticks_reach_the_client_as_one_patch) {
    stage_bag(BAG_BYTES);
    for (size_t slot = 1; slot <= 3; slot++) {
        splice(slot * 100, 4, 8);
        MUST(ambit_worker_commit(W->api, 0));
    }
    settle();
    ck_assert(has_bag(C));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 2);
    ck_assert_uint_eq(latest_field()->change_count, 3);
}

// Each tick changes over twice what the budget carries. The whole value would take 8 s to catch up, and a
// queue of the patches over 4 s.
START_TEST(client_that_is_backed_up_gets_the_union_of_the_changes) {
    enum { TICKS = 60 };
    fleet.worlds[0].client_budget = 8000;
    stage_bag(LARGEST_BYTES - TICKS);
    for (size_t tick = 0; tick < TICKS; tick++) {
        for (size_t slot = 0; slot < 90; slot++)
            random_bytes(bag + slot * 600, SLOT_BYTES);
        splice(60000, 0, 1);
        run_ticks(1);
    }
    ck_assert(!has_bag(C));
    RUN_WITHIN(0.6, has_bag(C));
    ck_assert_uint_lt(count_heard(C, AMBIT_CLIENT_FIELD), TICKS / 2);
    ck_assert_uint_gt(count_heard(C, AMBIT_CLIENT_FIELD), TICKS / 6);
}

START_TEST(gateway_that_is_behind_gets_the_union_of_the_changes) {
    static uint8_t ballast[LARGEST_BYTES];
    stage_bag(BAG_BYTES);
    spawn(W, F, 0, 0);
    restrict_to(W, F, PARTY);
    wiring(W, G)->stalled = true;
    while (!worker_status(W).commits_skipped_total) {
        random_bytes(ballast, sizeof ballast);
        MUST(ambit_worker_set_field(W->api, F, 0, AMBIT_AUDIENCE_EVERYONE, 0, ballast, sizeof ballast));
        MUST(ambit_worker_commit(W->api, 0));
    }
    destroy(W, F);
    uint64_t whole_states = worker_status(W).entities_sent_total;
    for (size_t tick = 0; tick < 10; tick++) {
        splice(tick % 2 * 1000, 8, 9);
        run_ticks(1);
    }
    wiring(W, G)->stalled = false;
    RUN_UNTIL(has_bag(C));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 2);
    ck_assert_uint_eq(latest_field()->change_count, 2);
    ck_assert_uint_eq(worker_status(W).entities_sent_total, whole_states);
}

// In a transfer of a whole value, or of a patch, and with an event that must not pass the changes.
START_TEST(changes_during_a_transfer_follow_it_as_a_patch) {
    fleet.worlds[0].client_budget = 20000;
    stage_bag(40000);
    size_t replaced = _i % 2 ? 30000 : 40000;
    cost_t start = sent_so_far();
    splice(0, replaced, replaced);
    for (size_t tick = 0; tick < 10; tick++) {
        run_ticks(1);
        change_slot(tick * 70);
    }
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 1);
    if (_i >= 2)
        emit_from(W, E, 1);
    RUN_UNTIL(has_bag(C) || count_heard(C, AMBIT_CLIENT_EVENT));
    ck_assert(has_bag(C));
    ck_assert_int_lt(sent_since(start).client, (int64_t)replaced * 11 / 10);
}

START_TEST(new_reader_gets_the_whole_value_and_a_former_one_no_patch) {
    stage_bag(BAG_BYTES);
    sim_client_t *friend = join(claims_in_group(8, PARTY));
    friend->on_event = require_true_value;
    audience = AMBIT_AUDIENCE_GROUP;
    change_slot(1);
    uint64_t sent_to_friend = friend->down.bytes;
    RUN_UNTIL(has_bag(friend) && !has_field(C, E, BAG));
    ck_assert_uint_lt(friend->down.bytes - sent_to_friend, 200);

    forbid_on_the_wire(C, SECRET);
    memcpy(bag + 500, SECRET, sizeof SECRET);
    set_bag();
    settle();
    splice(500, 8, 8);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){PARTY}, 1));
    RUN_UNTIL(has_bag(C) && has_bag(friend));
}

static bool spoil_entities(Amb__Link__ToGateway *message) {
    for (size_t i = 0;
         message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT && i < message->commit->n_changes; i++)
        for (size_t j = 0; j < message->commit->changes[i]->n_entities; j++)
            message->commit->changes[i]->entities[j]->flags = 256;
    return true;
}

static void have_a_change_refused(void) {
    wiring(W, G)->edit_to_gateway = spoil_entities;
    RUN_UNTIL(count_news(W, AMBIT_WORKER_REJECTED));
    wiring(W, G)->edit_to_gateway = NULL;
}

// The next patch comes by itself, or with other state.
START_TEST(gateway_that_refused_a_change_asks_for_the_whole_value) {
    stage_bag(BAG_BYTES);
    change_slot(1);
    MUST(ambit_worker_set_flags(W->api, E, 1));
    have_a_change_refused();
    change_slot(2);
    MUST(ambit_worker_set_flags(W->api, E, (uint8_t)(1 + _i)));
    RUN_WITHIN(1.5, has_bag(C));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 2);
    change_slot(3);
    RUN_WITHIN(0.2, has_bag(C));
}

START_TEST(patch_after_a_refused_change_of_owner_does_not_reach_the_old_one) {
    stage();
    audience = AMBIT_AUDIENCE_OWNER;
    spawn(W, E, 10, 0);
    MUST(ambit_worker_set_owner(W->api, E, PLAYER));
    random_bytes(bag, bag_size = BAG_BYTES);
    set_bag();
    RUN_UNTIL(has_bag(C));
    MUST(ambit_worker_set_owner(W->api, E, 8));
    have_a_change_refused();
    forbid_on_the_wire(C, SECRET);
    memcpy(bag + 500, SECRET, sizeof SECRET);
    set_bag();
    RUN_WITHIN(1.5, !has_field(C, E, BAG));
}

static bool spoil_patches(Amb__Link__ToGateway *message) {
    for (size_t i = 0;
         message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT && i < message->commit->n_changes; i++)
        if (message->commit->changes[i]->n_patches)
            message->commit->changes[i]->patches[0]->fields[0]->patch.data[1] =
                127; // it keeps too many bytes
    return true;
}

START_TEST(patch_that_does_not_fit_is_refused) {
    stage_bag(BAG_BYTES);
    wiring(W, G)->edit_to_gateway = spoil_patches;
    change_slot(20);
    RUN_UNTIL(count_news(W, AMBIT_WORKER_REJECTED));
    ck_assert_ptr_nonnull(strstr(nth_news(W, AMBIT_WORKER_REJECTED, 0)->text, "does not fit its field"));
    wiring(W, G)->edit_to_gateway = NULL;
    change_slot(21);
    RUN_WITHIN(1.5, has_bag(C));
}

START_TEST(one_field_may_grow_by_what_another_loses) {
    static uint8_t other[LARGEST_BYTES / 2];
    stage_bag(LARGEST_BYTES / 2);
    MUST(ambit_worker_set_field(W->api, E, BAG + 1, audience, 0, other, sizeof other));
    settle();
    MUST(ambit_worker_set_field(W->api, E, BAG + 1, audience, 0, other, sizeof other - 8));
    append();
    RUN_UNTIL(has_bag(C));
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_REJECTED), 0);
}

START_TEST(handover_costs_the_client_only_the_changes) {
    stage_bag(BAG_BYTES * 10);
    sim_worker_t *taker = add_worker("taker");
    RUN_UNTIL(worker_status(W).peers == 1);
    cost_t start = sent_so_far();
    change_slot(1);
    MUST(ambit_worker_hand_over(W->api, E, "taker", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(taker->api, E));
    W = taker;
    for (size_t tick = 0; tick < 5; tick++) {
        splice(tick * 300, 0, 8);
        run_ticks(1);
    }
    RUN_WITHIN(0.2, has_bag(C));
    ck_assert_int_lt(sent_since(start).client, BAG_BYTES / 2);
}

START_TEST(patches_go_on_after_a_resume) {
    stage_two_gateways();
    give_bag(BAG_BYTES);
    kill_gateway(G);
    for (size_t tick = 0; tick < 60; tick++) {
        splice(tick * 20, 8, 7 + tick % 3);
        run_ticks(1);
    }
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_RESUMED), 1);
    RUN_WITHIN(0.2, has_bag(C));
    ck_assert_uint_le(latest_field()->changes[0].size, 9);
}

static uint64_t digest_at_event;

static void read_bag_in_handler(sim_client_t *client, const ambit_client_event_t *event) {
    const uint8_t *value;
    int size = ambit_client_get_field(client->api, E, BAG, &value);
    if (event->type == AMBIT_CLIENT_EVENT)
        digest_at_event = digest(value, (size_t)size);
    require_true_value(client, event);
}

// The changes on either side of the event make one FIELD event each. Then the entity stays, or leaves.
START_TEST(late_reader_gets_the_value_as_of_each_event) {
    stage_bag(BAG_BYTES);
    C->on_event = read_bag_in_handler;
    C->paused = true;
    uint64_t expected = 0;
    for (size_t tick = 0; tick < 4; tick++) {
        splice(tick * 100, 8, 9);
        if (tick == 1) {
            emit_from(W, E, 1);
            expected = digest(bag, bag_size);
        }
        run_ticks(1);
    }
    if (_i)
        destroy(W, E);
    run_ticks(2);
    C->paused = false;
    settle();
    ck_assert_uint_eq(digest_at_event, expected);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_FIELD), 3);
    const ambit_client_event_t *first = &nth_heard(C, AMBIT_CLIENT_FIELD, 1)->event;
    ck_assert(digest(first->data, first->data_size) == expected && first->change_count == 2);
    ck_assert(latest_field()->data_size == bag_size && !memcmp(latest_field()->data, bag, bag_size));
}

static void require_no_copy(sim_client_t *client, const ambit_client_event_t *event) {
    if (event->type == AMBIT_CLIENT_FIELD)
        ck_assert_ptr_eq(event->data, client->context);
}

START_TEST(client_patches_the_value_in_place) {
    stage_bag(LARGEST_BYTES);
    const uint8_t *value;
    ambit_client_get_field(C->api, E, BAG, &value);
    C->context = (void *)value;
    C->on_event = require_no_copy;
    C->paused = true;
    for (size_t tick = 0; tick < 3; tick++) {
        change_slot(tick);
        run_ticks(1);
    }
    C->paused = false;
    RUN_UNTIL(has_bag(C));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_checked_fixture(tests, NULL, forget_bag);
    tcase_add_loop_test(tests, eight_bytes_in_2000_cost_under_40_on_each_link, 0, 2);
    tcase_add_loop_test(tests, other_changes_cost_about_their_own_bytes, 0, 5);
    tcase_add_test(tests, changes_that_undo_each_other_give_no_event);
    tcase_add_test(tests, commits_between_two_ticks_reach_the_client_as_one_patch);
    tcase_add_test(tests, client_that_is_backed_up_gets_the_union_of_the_changes);
    tcase_add_test(tests, gateway_that_is_behind_gets_the_union_of_the_changes);
    tcase_add_loop_test(tests, changes_during_a_transfer_follow_it_as_a_patch, 0, 4);
    tcase_add_test(tests, new_reader_gets_the_whole_value_and_a_former_one_no_patch);
    tcase_add_loop_test(tests, gateway_that_refused_a_change_asks_for_the_whole_value, 0, 2);
    tcase_add_test(tests, patch_after_a_refused_change_of_owner_does_not_reach_the_old_one);
    tcase_add_test(tests, patch_that_does_not_fit_is_refused);
    tcase_add_test(tests, one_field_may_grow_by_what_another_loses);
    tcase_add_test(tests, handover_costs_the_client_only_the_changes);
    tcase_add_test(tests, patches_go_on_after_a_resume);
    tcase_add_loop_test(tests, late_reader_gets_the_value_as_of_each_event, 0, 2);
    tcase_add_test(tests, client_patches_the_value_in_place);
}
