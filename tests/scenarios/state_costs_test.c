// What each kind of state costs in bytes, and how old it gets under loss. It prints docs/state.md's figures.
#include "tests/sim/story.h"

#include <stdio.h>
#include <stdlib.h>

enum { CROWD = 50, TICKS = 100, PLAIN = 0, SAMPLED = 1 };

static uint32_t tick;

// All four bytes differ from one tick to the next.
static const void *value(void) {
    static uint8_t bytes[4];
    memset(bytes, (uint8_t)tick, sizeof bytes);
    return bytes;
}

static void walk(uint64_t id) {
    move(W, id, (double)id, fabs(remainder(tick * 0.1, 8))); // 2 m/s
}

static void set_flags(uint64_t id) {
    MUST(ambit_worker_set_flags(W->api, id, (uint8_t)tick));
}

static void set_kind(uint64_t id) {
    MUST(ambit_worker_set_kind(W->api, id, tick % 100));
}

static void set_field(uint64_t id) {
    MUST(ambit_worker_set_field(W->api, id, PLAIN, AMBIT_AUDIENCE_EVERYONE, 0, value(), 4));
}

static void set_sampled(uint64_t id) {
    MUST(ambit_worker_set_sampled(W->api, &id, 1, SAMPLED, AMBIT_AUDIENCE_EVERYONE, 0, value(), 4));
}

static void emit(uint64_t id, bool reliable) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_VIEWERS;
    emission.id = id;
    emission.reliable = reliable;
    emission.data = value();
    emission.data_size = 4;
    MUST(ambit_worker_emit(W->api, &emission));
}

static void emit_reliably(uint64_t id) {
    emit(id, true);
}

static void emit_unreliably(uint64_t id) {
    emit(id, false);
}

static void do_nothing(uint64_t id) {
    (void)id;
}

typedef void (*change_t)(uint64_t id);

typedef struct {
    double link, client;
} cost_t;

// Per entity and tick. E always walks, so that the commit and the datagram are there anyway.
static cost_t bytes_of(change_t first, change_t second) {
    cost_t start = {0};
    for (int i = -20; i < TICKS; i++, tick++) {
        if (!i)
            start = (cost_t){(double)worker_status(W).bytes_sent_total, (double)C->down.bytes};
        walk(E);
        for (uint64_t id = F; id < F + CROWD; id++)
            first(id), second(id);
        run_ticks(1);
    }
    return (cost_t){((double)worker_status(W).bytes_sent_total - start.link) / CROWD / TICKS,
                    ((double)C->down.bytes - start.client) / CROWD / TICKS};
}

static cost_t cost_of(const char *name, change_t change, change_t beside) {
    cost_t without = bytes_of(beside, do_nothing), with = bytes_of(beside, change);
    cost_t cost = {with.link - without.link, with.client - without.client};
    printf("%s: %.1f bytes on the link, %.1f to a client\n", name, cost.link, cost.client);
    fflush(stdout);
    return cost;
}

START_TEST(a_sampled_field_is_the_cheapest_way_to_change_four_bytes_of_a_walker) {
    stage();
    for (uint64_t id = E; id < F + CROWD; id++)
        spawn(W, id, (double)id, 0);
    cost_of("pose", walk, do_nothing);
    cost_of("flags", set_flags, walk);
    cost_of("kind", set_kind, walk);
    cost_t field = cost_of("field", set_field, walk);
    cost_t reliable = cost_of("reliable event", emit_reliably, walk);
    cost_t unreliable = cost_of("unreliable event", emit_unreliably, walk);
    cost_t sampled = cost_of("sampled field", set_sampled, walk);
    cost_of("sampled field, at rest", set_sampled, do_nothing);
    ck_assert(sampled.client >= 4 && sampled.client < 5.5);
    ck_assert(sampled.client < fmin(field.client, fmin(reliable.client, unreliable.client)));
    ck_assert(sampled.link < fmin(field.link, fmin(reliable.link, unreliable.link)));
}

static int compare_ages(const void *a, const void *b) {
    return *(const uint8_t *)a - *(const uint8_t *)b;
}

START_TEST(under_loss_a_sampled_field_is_fresher_than_a_field) {
    enum { SAMPLES = 4000 };
    static uint8_t ages[2][SAMPLES];
    stage();
    spawn(W, E, 1, 0);
    set_weather(C, (weather_t){.delay_s = 0.075, .loss = 0.05});
    for (int i = -100; i < SAMPLES; i++, tick++) {
        set_field(E);
        set_sampled(E);
        run_ticks(1);
        for (uint32_t index = PLAIN; i >= 0 && index <= SAMPLED; index++) {
            const uint8_t *held;
            ck_assert_int_eq(ambit_client_get_field(C->api, E, index, &held), 4);
            ages[index][i] = (uint8_t)(tick - *held);
        }
    }
    for (int index = PLAIN; index <= SAMPLED; index++) {
        qsort(ages[index], SAMPLES, 1, compare_ages);
        printf("%s: %d ticks behind at the median, %d at the 99th percentile\n",
               index ? "sampled field" : "field", ages[index][SAMPLES / 2], ages[index][SAMPLES * 99 / 100]);
    }
    fflush(stdout);
    ck_assert_int_lt(ages[SAMPLED][SAMPLES * 99 / 100], ages[PLAIN][SAMPLES * 99 / 100]);
}

// What a client sends in a tick, beside an input, with this many messages.
static double upload_with(int messages) {
    uint64_t start = 0;
    for (int i = -20; i < TICKS; i++, tick++) {
        start = i ? start : C->up.bytes;
        ck_assert_int_gt(ambit_client_send_input(C->api, 0, value(), 4), 0);
        for (int sent = 0; sent < messages; sent++)
            MUST(ambit_client_send_message(C->api, 0, value(), 4));
        run_ticks(1);
    }
    return (double)(C->up.bytes - start) / TICKS;
}

START_TEST(messages_of_one_tick_share_their_overhead) {
    stage_with_avatar();
    set_weather(C, (weather_t){.delay_s = 0.075});
    settle();
    double input = upload_with(0), first = upload_with(1) - input, second = upload_with(2) - first - input;
    printf("upload: %.1f bytes a tick with an input, %.1f more with a message, %.1f more with a second\n",
           input, first, second);
    fflush(stdout);
    ck_assert(second > 4 && second < first / 2);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, a_sampled_field_is_the_cheapest_way_to_change_four_bytes_of_a_walker);
    tcase_add_test(tests, under_loss_a_sampled_field_is_fresher_than_a_field);
    tcase_add_test(tests, messages_of_one_tick_share_their_overhead);
}
