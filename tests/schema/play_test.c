// Games with a schema on a simulated fleet: typed state, what clients may send, and updates while players are
// online.
#include "gateway/core/inspect/contents.h"
#include "tests/sim/story.h"

#include "clashing_client.h"
#include "clashing_worker.h"
#include "newer_client.h"
#include "newer_worker.h"
#include "sample_client.h"
#include "sample_worker.h"

static sim_worker_t *worker_with(const char *name, const ambit_descriptor_t *schema) {
    ambit_worker_options_t options = worker_options(name);
    options.schema = schema;
    options.max_rewind_s = 1;
    sim_worker_t *worker = add_worker_with(options);
    worker->makes_avatars = true;
    return worker;
}

static sim_client_t *client_with(uint64_t player, const ambit_descriptor_t *schema) {
    ambit_client_options_t options = ambit_client_defaults();
    options.schema = schema;
    return add_client_with(free_claims(player), NULL, options);
}

static bool is_closed(const sim_client_t *client) {
    return ambit_client_state(client->api) == AMBIT_CLIENT_STATE_CLOSED;
}

static void stage_game(const ambit_descriptor_t *of_worker, const ambit_descriptor_t *of_client) {
    G = add_gateway();
    W = worker_with("first", of_worker);
    C = client_with(PLAYER, of_client);
    RUN_UNTIL(sees(C, AVATAR));
    MUST(ambit_worker_set_kind(W->api, AVATAR, SAMPLE_KIND_PLAYER));
    settle();
}

#define ASSERT_HOLDS(text, part) ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)

static int32_t health_at(const sim_client_t *client, uint64_t id) {
    int32_t health;
    int error = sample_client_get_health(client->api, id, &health);
    return error ? error : health;
}

// What the handlers have been called with.
static struct {
    unsigned moves, reloads, chats, hits, removals;
    sample_move_input_t move;
    sample_hit_event_t hit;
    uint64_t changed_slots;
    int32_t rewound_phase;
    bool has_health, has_door, is_still;
    char text[256];
} got;

static void on_move(void *context, const ambit_worker_event_t *event, const sample_move_input_t *move) {
    (void)context, (void)event;
    got.moves++;
    got.move = *move;
}

static void on_reload(void *context, const ambit_worker_event_t *event) {
    (void)context, (void)event;
    got.reloads++;
}

static void on_chat(void *context, const ambit_worker_event_t *event, const sample_chat_message_t *chat) {
    (void)context, (void)event;
    got.chats++;
    strncat(got.text, chat->text, sizeof got.text - strlen(got.text) - 1);
}

static void on_hit(void *context, const ambit_client_event_t *event, const sample_hit_event_t *hit) {
    (void)context, (void)event;
    got.hits++;
    got.hit = *hit;
}

static void on_inventory(void *client, const ambit_client_event_t *event,
                         const sample_inventory_t *inventory) {
    got.removals += !inventory;
    for (uint32_t slot = 0; slot < SAMPLE_INVENTORY_LENGTH; slot++)
        got.changed_slots |= (uint64_t)sample_client_changed_inventory(client, event, slot) << slot;
}

static void dispatch_at_worker(sim_worker_t *worker, const ambit_worker_event_t *event) {
    sample_worker_dispatch(
        worker->api, event,
        &(sample_worker_handlers_t){.on_move = on_move, .on_reload = on_reload, .on_chat = on_chat});
}

static void dispatch_at_client(sim_client_t *client, const ambit_client_event_t *event) {
    sample_client_dispatch(
        client->api, event,
        &(sample_client_handlers_t){client->api, .on_inventory_changed = on_inventory, .on_hit = on_hit});
}

static void stage_sample(void) {
    stage_game(sample_descriptor(), sample_descriptor());
    W->on_event = dispatch_at_worker;
    C->on_event = dispatch_at_client;
}

START_TEST(typed_fields_reach_their_audiences) {
    stage_sample();
    sim_client_t *stranger = client_with(8, sample_descriptor());
    sample_inventory_t inventory = {.items[39] = {SAMPLE_WEAPON_RIFLE, 999}};
    sample_orders_t orders = {.count = 1};
    MUST(sample_worker_set_health(W->api, AVATAR, 73));
    MUST(sample_worker_set_name(W->api, AVATAR, "Жанна"));
    MUST(sample_worker_set_inventory(W->api, AVATAR, &inventory));
    MUST(sample_worker_set_orders(W->api, AVATAR, ambit_worker_own_group(8), &orders));
    settle();
    sample_name_t name;
    ck_assert(health_at(stranger, AVATAR) == 73 && !sample_client_get_name(stranger->api, AVATAR, name));
    ck_assert_str_eq(name, "Жанна");
    ck_assert_int_eq(sample_client_get_inventory(stranger->api, AVATAR, &inventory), AMBIT_ENOTFOUND);
    ck_assert_int_eq(inventory.items[39].count, 0);
    ck_assert(!sample_client_get_inventory(C->api, AVATAR, &inventory) && inventory.items[39].count == 999);
    ck_assert_int_eq(sample_client_get_orders(C->api, AVATAR, &orders), AMBIT_ENOTFOUND);
    ck_assert(!sample_client_get_orders(stranger->api, AVATAR, &orders) && orders.count == 1);
}

START_TEST(handler_learns_which_slots_changed) {
    stage_sample();
    sample_inventory_t inventory = {0};
    MUST(sample_worker_set_inventory(W->api, AVATAR, &inventory));
    settle();
    ck_assert_uint_eq(got.changed_slots, (UINT64_C(1) << 40) - 1);
    got.changed_slots = 0;
    inventory.items[3].count = 5;
    inventory.items[31].item = SAMPLE_WEAPON_RIFLE;
    MUST(sample_worker_set_inventory(W->api, AVATAR, &inventory));
    settle();
    ck_assert_uint_eq(got.changed_slots, UINT64_C(1) << 3 | UINT64_C(1) << 31);
    MUST(sample_worker_remove_inventory(W->api, AVATAR));
    RUN_UNTIL(got.removals == 1);
}

// The client's copy takes only the slots that are said to have changed.
static sample_orders_t copied_orders;
static sample_everything_t copied_all;

static void copy_changed_parts(sim_client_t *client, const ambit_client_event_t *event) {
    sample_orders_t orders;
    sample_everything_t all;
    if (sample_client_read_new_orders(client->api, event, &orders)) {
        for (uint32_t i = 0; i < orders.count; i++)
            if (sample_client_changed_orders(client->api, event, i))
                copied_orders.items[i] = orders.items[i];
        ck_assert_mem_eq(copied_orders.items, orders.items, orders.count * sizeof *orders.items);
    }
    if (sample_client_read_new_all(client->api, event, &all)) {
        for (uint32_t i = 0; i < all.carried.count; i++)
            if (sample_client_changed_all_carried(client->api, event, i))
                copied_all.carried.items[i] = all.carried.items[i];
        copied_all.level = sample_client_changed_all_level(client->api, event) ? all.level : copied_all.level;
        ck_assert_mem_eq(copied_all.carried.items, all.carried.items,
                         all.carried.count * sizeof *all.carried.items);
        ck_assert_int_eq(copied_all.level, all.level);
        memset(copied_all.carried.items + all.carried.count, 1,
               (4 - all.carried.count) * sizeof *all.carried.items);
        got.hits++;
    }
}

static void shuffle_state(sim_worker_t *worker) {
    static sample_orders_t orders;
    static sample_everything_t all = {.year = 2000};
    for (uint64_t edits = random_below(4); edits; edits--) {
        uint64_t key = random_below(40), at = random_below(orders.count + 1);
        if (random_below(4))
            sample_orders_put(&orders, key)->value.count = (int32_t)random_below(2);
        else if (at < orders.count)
            memmove(orders.items + at, orders.items + at + 1, (--orders.count - at) * sizeof *orders.items);
        all.carried.count = (uint32_t)random_below(5);
        all.carried.items[key % 4].count = (int32_t)random_below(2);
        all.level = (int32_t)random_below(2);
    }
    MUST(sample_worker_set_orders(worker->api, AVATAR, ambit_worker_own_group(PLAYER), &orders));
    MUST(sample_worker_set_all(worker->api, AVATAR, &all));
}

START_TEST(no_changed_part_goes_unreported) {
    stage_sample();
    MUST(ambit_worker_set_kind(W->api, AVATAR, SAMPLE_KIND_BOT));
    set_weather(C, (weather_t){.loss = 0.1, .delay_s = 0.05});
    W->on_tick = shuffle_state;
    C->on_event = copy_changed_parts;
    run_for(30);
    ck_assert_uint_gt(got.hits, 200);
}

START_TEST(one_changed_slot_is_reported_alone_among_slots_that_look_alike) {
    stage_sample();
    sample_inventory_t inventory = {0};
    for (int round = 0; round < 200; round++) {
        uint64_t slot = random_below(SAMPLE_INVENTORY_LENGTH);
        inventory.items[slot].count ^= 1;
        got.changed_slots = 0;
        MUST(sample_worker_set_inventory(W->api, AVATAR, &inventory));
        RUN_UNTIL(got.changed_slots);
        ck_assert_uint_eq(got.changed_slots, round ? UINT64_C(1) << slot : (UINT64_C(1) << 40) - 1);
    }
}

START_TEST(bad_value_names_its_field_and_leaves_the_other_rows) {
    stage_sample();
    spawn(W, E, 1, 0);
    spawn(W, F, 2, 0);
    MUST(ambit_worker_set_kind(W->api, E, SAMPLE_KIND_BOT));
    MUST(sample_worker_set_phase(W->api, AVATAR, 9));
    ck_assert_int_eq(
        sample_worker_set_many_phase(W->api, (uint64_t[]){AVATAR, F, E}, (int32_t[]){256, 1, 2}, 3),
        AMBIT_EVALUE);
    ck_assert_str_eq(ambit_worker_error_text(W->api),
                     "entity 1000000007: the field phase is 256, but must be from 0 to 255");
    settle();
    ASSERT_HOLDS(nth_news(W, AMBIT_WORKER_REJECTED, 1)->text,
                 "its kind is 0 (not in the schema), which has no field phase");
    int32_t phase;
    ck_assert(!sample_client_get_phase(C->api, AVATAR, &phase) && phase == 9);
    ck_assert(!sample_worker_get_phase(W->api, E, &phase) && phase == 2);
    ck_assert_int_eq(newer_worker_set_health(W->api, E, 1), AMBIT_ESCHEMA);
    ck_assert_int_eq(sample_client_send_chat(C->api, 0, &(sample_chat_message_t){"hi", 4}), AMBIT_EVALUE);
    ck_assert_str_eq(ambit_client_error_text(C->api),
                     "the message chat.volume is 4, but must be from 1 to 3");
}

START_TEST(change_of_kind_keeps_only_the_fields_that_both_kinds_have) {
    stage_sample();
    MUST(sample_worker_set_health(W->api, AVATAR, 1));
    MUST(sample_worker_set_name(W->api, AVATAR, "Ada"));
    MUST(ambit_worker_set_field(W->api, AVATAR, 20, AMBIT_AUDIENCE_EVERYONE, 0, "raw", 3));
    settle();
    bool is_open;
    ck_assert_int_eq(sample_client_get_is_open(C->api, AVATAR, &is_open), AMBIT_ENOTFOUND);
    MUST(ambit_worker_set_kind(W->api, AVATAR, SAMPLE_KIND_DOOR));
    settle();
    ck_assert_int_eq(sample_client_get_is_open(C->api, AVATAR, &is_open), AMBIT_ENOTFOUND);
    ck_assert(has_text(C, AVATAR, SAMPLE_FIELD_NAME, "\3Ada") && has_text(C, AVATAR, 20, "raw"));
}

// Health and is_open have one index, and a door's byte would pass for a health of 1.
static void flip_kind(sim_worker_t *worker) {
    static unsigned tick;
    if (tick++ % 7 || got.is_still)
        return;
    bool is_door = tick % 2;
    MUST(ambit_worker_set_kind(worker->api, E, is_door ? SAMPLE_KIND_DOOR : SAMPLE_KIND_PLAYER));
    MUST(is_door ? sample_worker_set_is_open(worker->api, E, true)
                 : sample_worker_set_health(worker->api, E, 0));
    MUST(sample_worker_set_name(worker->api, E, "Ada"));
}

static void on_health(void *context, const ambit_client_event_t *event, const int32_t *health) {
    (void)context, (void)event;
    ck_assert(health ? !*health && !got.has_health && !got.has_door : got.has_health);
    got.has_health = health != NULL;
    got.hits++;
}

static void on_door(void *context, const ambit_client_event_t *event, const bool *is_open) {
    (void)context, (void)event;
    ck_assert(is_open ? *is_open && !got.has_health && !got.has_door : got.has_door);
    got.has_door = is_open != NULL;
}

static void on_name(void *context, const ambit_client_event_t *event, const char *name) {
    (void)context, (void)event;
    ck_assert(name && !got.chats++);
}

static void follow_kinds(sim_client_t *client, const ambit_client_event_t *event) {
    sample_client_dispatch(client->api, event,
                           &(sample_client_handlers_t){.on_health_changed = on_health,
                                                       .on_is_open_changed = on_door,
                                                       .on_name_changed = on_name});
    bool is_open;
    ck_assert(health_at(client, E) <= 0 && (sample_client_get_is_open(client->api, E, &is_open) || is_open));
}

START_TEST(field_is_never_read_by_the_wrong_kind) {
    stage_sample();
    add_gateway();
    quit_client(C);
    C = client_with(8, sample_descriptor());
    spawn(W, E, 1, 0);
    settle();
    set_weather(C, (weather_t){.loss = 0.2, .delay_s = 0.03});
    W->on_tick = flip_kind;
    C->on_event = follow_kinds;
    run_for(10);
    ck_assert_uint_gt(got.hits, 20);
    set_weather(C, (weather_t){0});
    run_for(1);
    RUN_UNTIL(got.has_health);
    kill_gateway(gateway_of(C));
    RUN_UNTIL(!sample_worker_get_is_open(W->api, E, &(bool){false}));
    got.is_still = true;
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED) && got.has_door);
}

static void walk_and_animate(sim_worker_t *worker) {
    static int tick;
    move(worker, AVATAR, 0.25 * ++tick, 0);
    MUST(sample_worker_set_phase(worker->api, AVATAR, tick * 40 % 256));
}

static ambit_client_frame_t draw(void) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(C->api, &(ambit_camera_t){.size = sizeof(ambit_camera_t), .want_absolute = true},
                           &frame));
    return frame;
}

START_TEST(sampled_field_is_drawn_in_step_with_the_pose_across_its_wrap) {
    stage_sample();
    W->on_tick = walk_and_animate;
    run_for(2);
    for (int i = 0; i < 100; i++, fleet_step()) {
        ambit_client_frame_t frame = draw();
        int32_t phase;
        MUST(sample_client_draw_phase(C->api, AVATAR, &phase));
        ck_assert_double_le(fabs(remainder(phase - frame.absolute[0].position.x * 160, 256)), 1);
    }
}

static void rewind_each_shot(sim_worker_t *worker, const ambit_worker_event_t *event) {
    ambit_rewind_t query = ambit_rewind_defaults();
    ambit_blend_t blend;
    if (sample_worker_read_reload(worker->api, event))
        MUST(ambit_worker_rewind(worker->api, event, &query));
    if (event->type == AMBIT_WORKER_REWOUND && event->rewound_count == 1) {
        MUST(ambit_rewound_field(event->rewound, SAMPLE_FIELD_PHASE, &blend));
        MUST(sample_mix_phase(ambit_worker_schema(worker->api, event->world), &blend, &got.rewound_phase));
    }
}

START_TEST(shot_is_rewound_to_the_value_that_was_drawn) {
    stage_sample();
    W->on_tick = walk_and_animate;
    W->on_event = rewind_each_shot;
    for (int i = 0; i < 203; i++, fleet_step())
        draw();
    draw();
    int32_t phase;
    MUST(sample_client_draw_phase(C->api, AVATAR, &phase));
    MUST(sample_client_shoot_reload(C->api, 0, (uint64_t[]){AVATAR}, 1));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_REWOUND));
    ck_assert(phase > 1 && abs(got.rewound_phase - phase) <= 1);
}

// A player's phase and a drone's charge have one index and one size.
static int32_t sampled_value_of(uint32_t kind) {
    return kind == NEWER_KIND_DRONE ? 200 : 10;
}

static void flip_sampled_kind(sim_worker_t *worker) {
    static unsigned tick;
    uint32_t kind = ++tick / 5 % 2 ? NEWER_KIND_DRONE : NEWER_KIND_PLAYER;
    move(worker, E, 0.01 * tick, 0);
    MUST(ambit_worker_set_kind(worker->api, E, kind));
    MUST((kind == NEWER_KIND_DRONE ? newer_worker_set_charge
                                   : newer_worker_set_phase)(worker->api, E, sampled_value_of(kind)));
}

static void stage_flipping(void) {
    stage_game(newer_descriptor(), newer_descriptor());
    spawn(W, E, 0, 0);
    W->on_tick = flip_sampled_kind;
    run_for(1);
}

START_TEST(sampled_field_is_never_drawn_by_the_wrong_kind) {
    stage_flipping();
    set_weather(C, (weather_t){.loss = 0.2 * _i, .delay_s = 0.03});
    unsigned phases = 0;
    for (int i = 0; i < 600; i++, fleet_step()) {
        draw();
        int32_t latest, drawn;
        bool is_player = !newer_client_get_phase(C->api, E, &latest);
        MUST(is_player ? 0 : newer_client_get_charge(C->api, E, &latest));
        MUST((is_player ? newer_client_draw_phase : newer_client_draw_charge)(C->api, E, &drawn));
        ck_assert_int_eq(latest, sampled_value_of(is_player ? NEWER_KIND_PLAYER : NEWER_KIND_DRONE));
        ck_assert_int_eq(drawn, latest);
        phases += is_player;
    }
    ck_assert(phases > 100 && phases < 500);
}

static void check_rewound_kind(sim_worker_t *worker, const ambit_worker_event_t *event) {
    ambit_rewind_t query = ambit_rewind_defaults();
    if (newer_worker_read_dance(worker->api, event))
        MUST(ambit_worker_rewind(worker->api, event, &query));
    if (event->type != AMBIT_WORKER_REWOUND || !event->rewound_count)
        return;
    ambit_blend_t blend;
    int32_t value;
    MUST(ambit_rewound_field(event->rewound, NEWER_FIELD_PHASE, &blend));
    MUST((event->rewound->kind == NEWER_KIND_DRONE ? newer_mix_charge : newer_mix_phase)(
        ambit_worker_schema(worker->api, event->world), &blend, &value));
    ck_assert_int_eq(value, sampled_value_of(event->rewound->kind));
    got.hits++;
}

START_TEST(sampled_field_is_never_rewound_by_the_wrong_kind) {
    stage_flipping();
    W->on_event = check_rewound_kind;
    for (int i = 0; i < 300; i++, fleet_step()) {
        draw();
        if (i % 3 == 0)
            MUST(newer_client_shoot_dance(C->api, 0, (uint64_t[]){E}, 1));
    }
    ck_assert_uint_gt(got.hits, 50);
}

START_TEST(inputs_messages_and_events_reach_their_handlers) {
    stage_sample();
    MUST(sample_client_send_move(C->api, 0, &(sample_move_input_t){{0.5, -1}, .jump = true}));
    MUST(sample_client_send_reload(C->api, 0));
    MUST(sample_client_send_chat(C->api, 0, &(sample_chat_message_t){"hello", 2}));
    ambit_emission_t emission = ambit_emission_defaults();
    MUST(sample_worker_emit_siren(W->api, &emission));
    MUST(sample_worker_emit_hit(W->api, &emission, &(sample_hit_event_t){AVATAR, 35, SAMPLE_WEAPON_RIFLE}));
    settle();
    ck_assert(got.moves == 1 && got.move.stick.x == 0.5 && got.move.stick.y == -1 && got.move.jump &&
              got.reloads == 1);
    ck_assert_str_eq(got.text, "hello");
    ck_assert(got.hits == 1 && got.hit.victim == AVATAR && got.hit.damage == 35 &&
              got.hit.with == SAMPLE_WEAPON_RIFLE);
}

START_TEST(forged_input_and_message_are_dropped_and_those_behind_arrive) {
    stage_sample();
    set_weather(C, (weather_t){.loss = _i * 0.2});
    MUST(ambit_client_send_input(C->api, 0, "\1\x1f\0", 3));
    MUST(sample_client_send_reload(C->api, 0));
    MUST(sample_client_send_chat(C->api, 0, &(sample_chat_message_t){"a", 1}));
    MUST(ambit_client_send_message(C->api, 0, "\1\1b\3", 4));
    MUST(sample_client_send_chat(C->api, 0, &(sample_chat_message_t){"c", 1}));
    MUST(ambit_client_send_message(C->api, 0, "\0raw", 4));
    RUN_UNTIL(!ambit_client_unconfirmed(C->api, NULL, 0));
    settle();
    ck_assert(!got.moves && got.reloads == 1 && count_news(W, AMBIT_WORKER_INPUT) == 1);
    ck_assert_str_eq(got.text, "ac");
    ck_assert_mem_eq(nth_news(W, AMBIT_WORKER_MESSAGE, 2)->data, "\0raw", 4);
    ck_assert(worker_status(W).invalid_total == 2 && count_news(W, AMBIT_WORKER_INVALID) == 2);
    const worker_news_t *input =
        nth_news(W, AMBIT_WORKER_INVALID, !nth_news(W, AMBIT_WORKER_INVALID, 0)->input);
    ck_assert(input->player == PLAYER && input->entity == AVATAR && input->error == AMBIT_EVALUE);
    ck_assert_str_eq(input->text, "the input move.stick is not from -1 to 1");
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_MESSAGE_LOST), 1);
    ck_assert(nth_heard(C, AMBIT_CLIENT_MESSAGE_LOST, 0)->event.number == 2 &&
              nth_heard(C, AMBIT_CLIENT_MESSAGE_LOST, 0)->event.error == AMBIT_EVALUE);
    ASSERT_HOLDS(nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.text,
                 "the message chat.volume is not from 1 to 3");
}

START_TEST(inputs_stay_raw_while_the_schema_declares_none) {
    stage_game(clashing_descriptor(), NULL);
    MUST(ambit_client_send_input(C->api, 0, "anything", 8));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_INPUT));
    ck_assert_mem_eq(nth_news(W, AMBIT_WORKER_INPUT, 0)->data, "anything", 8);
}

START_TEST(older_worker_serves_a_newer_client) {
    stage_game(sample_descriptor(), newer_descriptor());
    W->on_event = dispatch_at_worker;
    MUST(newer_client_send_dance(C->api, 0));
    MUST(newer_client_send_move(C->api, 0, &(newer_move_input_t){.weapon = NEWER_WEAPON_LASER, .speed = 2}));
    MUST(newer_client_send_move(C->api, 0, &(newer_move_input_t){.jump = true, .lean = -1, .speed = 9}));
    MUST(newer_client_send_trade(C->api, 0, &(newer_trade_message_t){1}));
    MUST(newer_client_send_chat(C->api, 0, &(newer_chat_message_t){"hi", 1}));
    settle();
    ck_assert(got.moves == 1 && got.move.jump && got.chats == 1 && worker_status(W).invalid_total == 3);
    ASSERT_HOLDS(nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.text,
                 "the worker's schema has no message with the id 2");
}

START_TEST(older_client_plays_on_a_newer_worker) {
    stage_game(newer_descriptor(), sample_descriptor());
    C->on_event = dispatch_at_client;
    spawn(W, E, 1, 0);
    MUST(ambit_worker_set_kind(W->api, E, NEWER_KIND_DRONE));
    MUST(newer_worker_set_shield(W->api, E, 5));
    MUST(newer_worker_set_shield(W->api, AVATAR, 5));
    MUST(newer_worker_set_health(W->api, AVATAR, 40));
    ambit_emission_t emission = ambit_emission_defaults();
    MUST(newer_worker_emit_storm(W->api, &emission));
    MUST(newer_worker_emit_hit(W->api, &emission, &(newer_hit_event_t){E, 3, NEWER_WEAPON_LASER, true}));
    MUST(sample_client_send_move(C->api, 0, &(sample_move_input_t){.jump = true}));
    settle();
    ck_assert(health_at(C, AVATAR) == 40 && health_at(C, E) == AMBIT_ENOTFOUND && got.hits == 1 &&
              got.hit.damage == 3);
    ck_assert_str_eq(sample_weapon_name(got.hit.with), "?");
    newer_move_input_t move;
    ck_assert(newer_worker_read_move(W->api, nth_news(W, AMBIT_WORKER_INPUT, 0), &move));
    ck_assert(move.jump && move.lean == 0 && move.speed == 2);
}

START_TEST(older_worker_keeps_what_a_newer_one_hands_over) {
    stage_game(newer_descriptor(), newer_descriptor());
    sim_worker_t *older = worker_with("older", sample_descriptor());
    settle();
    MUST(newer_worker_set_inventory(W->api, AVATAR,
                                    &(newer_inventory_t){.items[0] = {NEWER_WEAPON_LASER, 1}}));
    MUST(newer_worker_set_shield(W->api, AVATAR, 5));
    MUST(ambit_worker_hand_over(W->api, AVATAR, "older", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(older->api, AVATAR));
    sample_inventory_t inventory;
    MUST(sample_worker_get_inventory(older->api, AVATAR, &inventory));
    inventory.items[1].count = 2;
    MUST(sample_worker_set_inventory(older->api, AVATAR, &inventory));
    inventory.items[1].item = NEWER_WEAPON_LASER + 1;
    ck_assert_int_eq(sample_worker_set_inventory(older->api, AVATAR, &inventory), AMBIT_EVALUE);
    settle();
    newer_inventory_t read;
    int32_t shield;
    ck_assert(!newer_client_get_inventory(C->api, AVATAR, &read) &&
              !newer_client_get_shield(C->api, AVATAR, &shield));
    ck_assert(read.items[0].item == NEWER_WEAPON_LASER && read.items[1].count == 2 && shield == 5);
}

// Only the newer schema knows that a player's shield and a crate's cargo have one index.
START_TEST(older_worker_that_changes_a_kind_gives_no_unknown_field_another_meaning) {
    stage_game(newer_descriptor(), newer_descriptor());
    sim_worker_t *raw = worker_with("raw", NULL), *older = worker_with("older", sample_descriptor());
    for (uint64_t id = E; id <= F; id++) {
        spawn(W, id, 1, 0);
        MUST(ambit_worker_set_kind(W->api, id, NEWER_KIND_PLAYER));
        MUST(newer_worker_set_shield(W->api, id, 5));
        MUST(newer_worker_set_title(W->api, id, 6));
        MUST(ambit_worker_set_field(W->api, id, 20, AMBIT_AUDIENCE_EVERYONE, 0, "raw", 3));
        settle();
        if (_i) {
            MUST(ambit_worker_hand_over(W->api, id, "raw", NULL, 0));
            RUN_UNTIL(ambit_worker_holds(raw->api, id));
        }
        MUST(ambit_worker_hand_over(_i ? raw->api : W->api, id, "older", NULL, 0));
        RUN_UNTIL(ambit_worker_holds(older->api, id));
    }
    int32_t value;
    MUST(ambit_worker_set_kind(older->api, E, SAMPLE_KIND_PLAYER));
    settle();
    ck_assert(!newer_client_get_shield(C->api, E, &value) && value == 5);
    MUST(ambit_worker_set_kind(older->api, E, SAMPLE_KIND_CRATE));
    MUST(ambit_worker_set_kind(older->api, F, SAMPLE_KIND_BOT));
    settle();
    ck_assert_int_eq(newer_client_get_cargo(C->api, E, &value), AMBIT_ENOTFOUND);
    ck_assert(!newer_client_get_title(C->api, F, &value) && value == 6 && has_text(C, E, 20, "raw"));
}

START_TEST(conflicting_worker_is_refused_until_the_others_have_gone) {
    stage_sample();
    sim_worker_t *rival = worker_with("rival", clashing_descriptor());
    RUN_UNTIL(worker_status(rival).error == AMBIT_ESCHEMA);
    ASSERT_HOLDS(
        worker_status(rival).error_text,
        "conflicts with that of the worker first: the field health is an int from -100 to 100 in this "
        "worker's, but an int from 0 to 100 in that one's");
    ck_assert(worker_status(rival).permanent && !is_closed(C));
    kill_worker(W);
    RUN_UNTIL(is_linked(rival));
}

START_TEST(conflicting_namesake_is_refused_and_a_compatible_one_takes_the_name) {
    stage_sample();
    sim_worker_t *rival = worker_with("first", clashing_descriptor());
    RUN_UNTIL(worker_status(rival).error == AMBIT_ESCHEMA);
    ASSERT_HOLDS(worker_status(rival).error_text, "the field health");
    run_for(12);
    MUST(sample_worker_set_health(W->api, AVATAR, 12));
    run_for(1);
    ck_assert(is_linked(W) && !is_linked(rival) && health_at(C, AVATAR) == 12);
    sim_worker_t *successor = worker_with("first", newer_descriptor());
    RUN_UNTIL(worker_status(W).error == AMBIT_EREPLACED && is_linked(successor));
    ck_assert(!is_closed(C));
}

START_TEST(refused_worker_does_not_take_a_world_with_clients_during_a_restart) {
    fleet.worlds[0].worker_grace_s = 20;
    stage_sample();
    sim_worker_t *rival = worker_with("rival", clashing_descriptor());
    RUN_UNTIL(worker_status(rival).error == AMBIT_ESCHEMA);
    kill_worker(W);
    run_for(15);
    ASSERT_HOLDS(worker_status(rival).error_text, "world.worker_grace: the field health");
    sim_worker_t *again = worker_with("first", sample_descriptor());
    run_for(15);
    ck_assert(is_linked(again) && !is_linked(rival) && !is_closed(C));
}

START_TEST(world_without_clients_takes_a_conflicting_schema_at_once) {
    fleet.worlds[0].worker_grace_s = 20;
    stage_sample();
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "closing"));
    run_for(1);
    kill_worker(W);
    sim_worker_t *next = worker_with("next", clashing_descriptor());
    run_for(1);
    ck_assert(is_linked(next));
}

START_TEST(inspection_names_a_newer_value_whichever_worker_linked_last) {
    stage_game(_i ? newer_descriptor() : sample_descriptor(), NULL);
    sim_worker_t *last = worker_with("last", _i ? sample_descriptor() : newer_descriptor());
    sim_worker_t *newer = _i ? W : last;
    spawn(newer, E, 1, 0);
    MUST(ambit_worker_set_kind(newer->api, E, NEWER_KIND_PLAYER));
    MUST(ambit_worker_set_owner(newer->api, E, PLAYER));
    MUST(
        newer_worker_set_inventory(newer->api, E, &(newer_inventory_t){.items[0].item = NEWER_WEAPON_LASER}));
    run_for(1);
    contents_t contents;
    ck_assert(contents_of_entity(G->core, "default", E, &contents) && contents.count == 1);
    const named_field_t *field = contents.fields;
    char text[64];
    ambit_schema_format(field->schema, field->key, field->bytes, field->size, text, sizeof text);
    ASSERT_HOLDS(text, "laser");
}

START_TEST(float_that_is_drawn_as_an_angle_wraps) {
    stage_sample();
    const double cycles[][2] = {{1, 1}, {1.25, 0.25}, {-0.25, 0.75}, {7.5, 0.5}};
    sample_motion_t motion = {.cycle = cycles[_i][0]};
    MUST(sample_worker_set_motion(W->api, AVATAR, &motion));
    MUST(sample_worker_get_motion(W->api, AVATAR, &motion));
    ck_assert_double_eq_tol(motion.cycle, cycles[_i][1], 1e-9);
}

START_TEST(instances_may_have_conflicting_schemas_unless_a_pattern_covers_both) {
    G = add_gateway();
    const char *worlds[] = {"default/1", "default/2", "default/*"};
    sim_worker_t *workers[3];
    for (size_t i = 0; i < 3; i++) {
        ambit_worker_options_t options = worker_options((char[]){(char)('a' + i), 0});
        options.world = worlds[i];
        options.schema = i ? clashing_descriptor() : sample_descriptor();
        workers[i] = add_worker_with(options);
        run_for(1);
    }
    ck_assert(is_linked(workers[0]) && is_linked(workers[1]) &&
              worker_status(workers[2]).error == AMBIT_ESCHEMA);
    ASSERT_HOLDS(worker_status(workers[2]).error_text, "\"default/1\"");
}

START_TEST(worker_with_a_schema_changes_its_area_again_and_again) {
    stage_sample();
    for (int i = 1; i <= 5; i++) {
        ambit_worker_world_t world = ambit_worker_world_defaults();
        world.area = &(ambit_box_t){{-100.0 * i, -100, -100}, {100, 100, 100}};
        MUST(ambit_worker_declare(W->api, &world));
        MUST(sample_worker_set_health(W->api, AVATAR, i));
        settle();
        ck_assert_int_eq(health_at(C, AVATAR), i);
    }
    sim_client_t *clashing = client_with(8, clashing_descriptor());
    RUN_UNTIL(is_closed(clashing));
}

START_TEST(conflicting_client_is_closed_before_it_enters_the_world) {
    G = add_gateway();
    W = worker_with("first", sample_descriptor());
    C = client_with(PLAYER, clashing_descriptor());
    RUN_UNTIL(is_closed(C));
    ck_assert_int_eq(ambit_client_poll(C->api), AMBIT_ESCHEMA);
    ck_assert_str_eq(ambit_client_reason(C->api),
                     "the field health is an int from -100 to 100 in this client's schema, "
                     "but an int from 0 to 100 in the world's");
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_WORLD), 0);
}

// The client has yet to hear of the schema, so nothing but the gateway holds its message back.
START_TEST(nothing_reaches_a_worker_whose_schema_the_client_has_not_checked) {
    stage_game(NULL, clashing_descriptor());
    sim_worker_t *typed = worker_with("typed", sample_descriptor());
    C->down.weather.loss = 1;
    RUN_UNTIL(is_linked(typed));
    MUST(clashing_client_send_chat(C->api, 0, &(clashing_chat_message_t){"hi"}));
    run_for(0.3);
    C->down.weather.loss = 0;
    RUN_UNTIL(is_closed(C));
    run_for(1);
    ck_assert(ambit_client_poll(C->api) == AMBIT_ESCHEMA && !count_news(W, AMBIT_WORKER_MESSAGE));
}

static void forbid_misread_health(sim_client_t *client) {
    int32_t health = health_at(client, E);
    ck_assert_msg(health == 100 || health == AMBIT_ENOTFOUND, "health reads as %d", health);
}

START_TEST(conflicting_replacement_closes_old_clients_and_hides_old_entities) {
    fleet.worlds[0].worker_grace_s = 20;
    stage_game(sample_descriptor(), _i ? newer_descriptor() : sample_descriptor());
    sim_client_t *raw = client_with(8, NULL);
    for (uint64_t id = E; id <= F; id++) {
        spawn(W, id, 1, 0);
        MUST(ambit_worker_set_kind(W->api, id, SAMPLE_KIND_PLAYER));
        MUST(sample_worker_set_health(W->api, id, 100));
    }
    settle();
    C->after_poll = _i ? NULL : forbid_misread_health;
    W->options.schema = clashing_descriptor();
    restart_worker(W);
    spawn(W, E, 1, 0);
    MUST(ambit_worker_set_kind(W->api, E, CLASHING_KIND_PLAYER));
    MUST(clashing_worker_set_health(W->api, E, 5));
    run_for(19);
    ck_assert(!is_closed(C));
    RUN_WITHIN(7, is_closed(C));
    ck_assert_int_eq(ambit_client_poll(C->api), AMBIT_ESCHEMA);
    ASSERT_HOLDS(ambit_client_reason(C->api),
                 "the field health is an int from 0 to 100 in the world's last schema");
    sim_client_t *updated = client_with(9, clashing_descriptor());
    RUN_WITHIN(2, sees(updated, E));
    ck_assert(!sees(updated, F) && !is_closed(raw));
}

static unsigned descriptors_seen;

static void count_descriptors(sim_client_t *client, const uint8_t *payload, size_t size) {
    (void)client;
    descriptors_seen += memmem(payload, size, "rocket_launcher", strlen("rocket_launcher")) != NULL;
}

START_TEST(descriptor_is_sent_only_to_a_client_that_differs_or_asks_and_not_again_on_a_resume) {
    const ambit_descriptor_t *schemas[] = {NULL, sample_descriptor(), newer_descriptor(), NULL};
    G = add_gateway();
    add_gateway();
    W = worker_with("first", sample_descriptor());
    RUN_UNTIL(is_linked(W));
    ambit_client_options_t options = ambit_client_defaults();
    options.schema = schemas[_i];
    options.want_world_schemas = _i == 3;
    C = add_client_with(free_claims(PLAYER), G, options);
    C->on_payload = count_descriptors;
    settle();
    ck_assert_uint_eq(descriptors_seen, _i >= 2);
    kill_gateway(G);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED));
    ck_assert_uint_eq(descriptors_seen, _i < 2 ? 0 : _i - 1);
    ck_assert_pstr_eq(ambit_schema_kind_name(ambit_client_world_schema(C->api, 0), SAMPLE_KIND_DOOR, NULL),
                      _i == 3 ? "door" : NULL);
    ck_assert_ptr_null(ambit_client_world_schema(C->api, 1));
}

START_TEST(malformed_descriptor_is_refused_on_opening) {
    ambit_descriptor_t cut = {sample_descriptor()->bytes, sample_descriptor()->size - 1};
    ambit_worker_options_t options = worker_options("cut");
    options.schema = &cut;
    ambit_worker_t *worker;
    ck_assert_int_eq(ambit_worker_open(&options, &worker), AMBIT_ESCHEMA);
    ambit_client_options_t client_options = ambit_client_defaults();
    client_options.schema = &cut;
    ambit_client_t *client;
    ck_assert_int_eq(ambit_client_open(&client_options, &client), AMBIT_ESCHEMA);
}

START_TEST(opening_a_schema_survives_each_failed_allocation) {
    for (unsigned nth = 1, is_open = 0; !is_open; nth++) {
        heap_t heap = {.fails_in = nth}, *before = use_heap(&heap);
        ambit_schema_t *schema;
        int error = ambit_schema_open(sample_descriptor(), &schema, NULL);
        is_open = schema != NULL;
        ambit_schema_close(schema);
        use_heap(before);
        ck_assert(error == (heap.failures ? AMBIT_ENOMEM : 0) && is_open == !error && !heap.bytes);
    }
}

START_TEST(ninth_schema_of_a_world_is_refused_and_restarts_may_bring_any_number) {
    static uint8_t bytes[30][12];
    static ambit_descriptor_t descriptors[30];
    fleet.worlds[0].worker_grace_s = 60;
    stage_game(sample_descriptor(), sample_descriptor());
    sim_worker_t *last = NULL;
    for (uint8_t i = 0; i < 30; i++) { // each has one kind of its own, without fields
        memcpy(bytes[i], (uint8_t[]){1, 0, 0, 1, 1, 0, 2, 'a' + i / 10, '0' + i % 10, 10 + i, 1, 0},
               sizeof bytes[i]);
        descriptors[i] = (ambit_descriptor_t){bytes[i], sizeof bytes[i]};
        if (i < 7) {
            last = worker_with((char[]){(char)('a' + i), 0}, &descriptors[i]);
        } else {
            last->options.schema = &descriptors[i];
            restart_worker(last);
        }
        RUN_UNTIL(is_linked(last));
    }
    sim_worker_t *ninth = worker_with("ninth", newer_descriptor());
    RUN_UNTIL(worker_status(ninth).error == AMBIT_ELIMIT);
    ck_assert(!is_closed(C));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, typed_fields_reach_their_audiences);
    tcase_add_test(tests, handler_learns_which_slots_changed);
    tcase_add_test(tests, no_changed_part_goes_unreported);
    tcase_add_test(tests, one_changed_slot_is_reported_alone_among_slots_that_look_alike);
    tcase_add_test(tests, bad_value_names_its_field_and_leaves_the_other_rows);
    tcase_add_test(tests, change_of_kind_keeps_only_the_fields_that_both_kinds_have);
    tcase_add_test(tests, field_is_never_read_by_the_wrong_kind);
    tcase_add_test(tests, sampled_field_is_drawn_in_step_with_the_pose_across_its_wrap);
    tcase_add_test(tests, shot_is_rewound_to_the_value_that_was_drawn);
    tcase_add_loop_test(tests, sampled_field_is_never_drawn_by_the_wrong_kind, 0, 2);
    tcase_add_test(tests, sampled_field_is_never_rewound_by_the_wrong_kind);
    tcase_add_test(tests, inputs_messages_and_events_reach_their_handlers);
    tcase_add_loop_test(tests, forged_input_and_message_are_dropped_and_those_behind_arrive, 0, 2);
    tcase_add_test(tests, inputs_stay_raw_while_the_schema_declares_none);
    tcase_add_test(tests, older_worker_serves_a_newer_client);
    tcase_add_test(tests, older_client_plays_on_a_newer_worker);
    tcase_add_test(tests, older_worker_keeps_what_a_newer_one_hands_over);
    tcase_add_loop_test(tests, older_worker_that_changes_a_kind_gives_no_unknown_field_another_meaning, 0, 2);
    tcase_add_test(tests, conflicting_worker_is_refused_until_the_others_have_gone);
    tcase_add_test(tests, conflicting_namesake_is_refused_and_a_compatible_one_takes_the_name);
    tcase_add_test(tests, refused_worker_does_not_take_a_world_with_clients_during_a_restart);
    tcase_add_test(tests, world_without_clients_takes_a_conflicting_schema_at_once);
    tcase_add_loop_test(tests, inspection_names_a_newer_value_whichever_worker_linked_last, 0, 2);
    tcase_add_loop_test(tests, float_that_is_drawn_as_an_angle_wraps, 0, 4);
    tcase_add_test(tests, instances_may_have_conflicting_schemas_unless_a_pattern_covers_both);
    tcase_add_test(tests, worker_with_a_schema_changes_its_area_again_and_again);
    tcase_add_test(tests, conflicting_client_is_closed_before_it_enters_the_world);
    tcase_add_test(tests, nothing_reaches_a_worker_whose_schema_the_client_has_not_checked);
    tcase_add_loop_test(tests, conflicting_replacement_closes_old_clients_and_hides_old_entities, 0, 2);
    tcase_add_loop_test(
        tests, descriptor_is_sent_only_to_a_client_that_differs_or_asks_and_not_again_on_a_resume, 0, 4);
    tcase_add_test(tests, opening_a_schema_survives_each_failed_allocation);
    tcase_add_test(tests, ninth_schema_of_a_world_is_refused_and_restarts_may_bring_any_number);
    tcase_add_test(tests, malformed_descriptor_is_refused_on_opening);
}
