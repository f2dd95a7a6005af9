// A shooter at 60 Hz with tiers, at a round trip of 150 ms. One player draws 31 runners and shoots at all of
// them. Each rewound runner is compared with what the player's frame held.
#include "tests/sim/story.h"

#include "base/durations.h"
#include "grid/vec3.h"

#include <stdio.h>

enum {
    RATE = 60,
    RUNNERS = 31,
    HAND_IDS = 100,
    PHASE = 3,
    MAX_IDS = HAND_IDS + RUNNERS + 1,
    MAX_SHOTS = 1024
};
static const double SPEED = 6, TOLERANCE_M = 0.03;

typedef struct variant {
    const char *name;
    double least_share; // of targets within the tolerance
    double loss, skew_s, gateway_rate;
    bool has_border, stops, has_hands, asks_for_sphere, is_plain;
    int stride;
} variant_t;

static const variant_t VARIANTS[] = {
    {"one worker", .least_share = 0.999},
    {"5% loss", 0.99, .loss = 0.05},
    {"two workers", 0.999, .has_border = true},
    {"two workers, 5% loss, a sphere", 0.99, .loss = 0.05, .has_border = true, .asks_for_sphere = true},
    {"two workers, clocks 5 ms apart", 0.999, .skew_s = 0.005, .has_border = true},
    // Gateways let so small a difference stand, so after a handover to the slower clock a time names two
    // states.
    {"two workers, clocks 0.1 s apart", 0.9, .skew_s = 0.1, .has_border = true},
    {"two workers, clocks an hour apart", 0.99, .skew_s = 3600, .has_border = true},
    {"a gateway at 20 Hz", 0.999, .gateway_rate = 20},
    {"moved on every 4th tick", 0.999, .stride = 4},
    {"stop and go", 0.999, .stops = true},
    {"stop and go, 5% loss", 0.99, .loss = 0.05, .stops = true},
    {"children, two workers", 0.999, .has_border = true, .has_hands = true},
    {"plain inputs", 0, .is_plain = true},
};

// Runner 0 is the player's avatar.
typedef struct runner {
    ambit_vec3_t position, velocity;
    int64_t moved_ns, turn_ns;
    uint8_t phase;
} runner_t;

typedef struct picture {
    struct {
        bool is_drawn;
        ambit_vec3_t position;
        double phase;
    } entities[MAX_IDS];
} picture_t;

static variant_t variant;
static runner_t runners[RUNNERS + 1];
static picture_t latest, aimed[MAX_SHOTS];
static size_t steps, shots, answers, targets, hits, phase_hits, remote_targets, missing;

static uint64_t id_of(size_t runner) {
    return runner ? runner : AVATAR;
}

// With a border, the runners keep to a strip along it, so that they cross it often.
static void turn(runner_t *runner) {
    double angle = random_between(0, 2 * M_PI), speed = variant.stops && chance(0.4) ? 0 : SPEED;
    runner->velocity = at(speed * cos(angle), speed * sin(angle));
    if (variant.has_border && runner->velocity.x * runner->position.x > 0 && fabs(runner->position.x) > 1)
        runner->velocity.x *= -1;
    runner->turn_ns = fleet.now_ns + seconds(random_between(0.2, 1));
}

static void run(sim_worker_t *worker) {
    for (size_t i = 0; i <= RUNNERS; i++) {
        runner_t *runner = &runners[i];
        uint64_t id = id_of(i);
        if (!ambit_worker_holds(worker->api, id) ||
            fleet.now_ns - runner->moved_ns < variant.stride * worker->period_ns)
            continue;
        runner->position =
            amb_vec3_add(runner->position,
                         amb_vec3_scale(runner->velocity, amb_to_seconds(fleet.now_ns - runner->moved_ns)));
        runner->moved_ns = fleet.now_ns;
        if (amb_vec3_length(runner->velocity) > 0) {
            runner->phase = (uint8_t)random_below(256);
            ambit_pose_t pose = {runner->position, {(float)sin(2 * now_s() + (double)i)}};
            MUST(ambit_worker_move(worker->api, &id, &pose, 1));
            MUST(ambit_worker_set_sampled(worker->api, &id, 1, PHASE, AMBIT_AUDIENCE_EVERYONE, 0,
                                          &runner->phase, 1));
        }
        if (variant.has_hands && i % 2)
            move(worker, HAND_IDS + i, 1, sin(9 * now_s()));
        if (fleet.now_ns >= runner->turn_ns)
            turn(runner);
    }
}

static double mixed(const ambit_blend_t *blend) {
    return *blend->from + (*blend->to - *blend->from) * (double)blend->fraction;
}

// As in most games, the player aims by one frame, and the shot is sent after the next poll.
static void play(void) {
    if (++steps % 2)
        return;
    if (steps % 12 == 0 && now_s() > 8) {
        int64_t number = variant.is_plain
                             ? ambit_client_send_input(C->api, 0, "fire", 4)
                             : ambit_client_send_shot(C->api, 0, "fire", 4, NULL, AMBIT_MAX_TARGETS);
        REQUIRE(number > 0 && number < MAX_SHOTS, "the shot is number %" PRId64, number);
        aimed[number] = latest;
        shots++;
    }
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(
        ambit_client_draw(C->api, &(ambit_camera_t){sizeof(ambit_camera_t), true, .entity = AVATAR}, &frame));
    latest = (picture_t){0};
    for (size_t i = 0; i < frame.count; i++) {
        uint64_t id = frame.ids[i];
        ambit_blend_t blend;
        if (id >= MAX_IDS)
            continue;
        latest.entities[id].is_drawn = true;
        latest.entities[id].position = frame.absolute[i].position;
        latest.entities[id].phase = ambit_client_draw_field(C->api, id, PHASE, &blend) ? 0 : mixed(&blend);
    }
}

static void judge(const ambit_worker_event_t *answer) {
    REQUIRE(!answer->error, "a rewind failed: %s", answer->text);
    picture_t *picture = &aimed[answer->input];
    answers++;
    for (const ambit_rewound_t *target = answer->rewound; target < answer->rewound + answer->rewound_count;
         target++) {
        if (target->id == AVATAR)
            continue;
        ambit_blend_t blend;
        double phase = ambit_rewound_field(target, PHASE, &blend) ? 0 : mixed(&blend);
        double error_m = amb_vec3_distance(target->pose.position, picture->entities[target->id].position);
        picture->entities[target->id].is_drawn = false;
        targets++;
        hits += error_m <= TOLERANCE_M;
        phase_hits += fabs(phase - picture->entities[target->id].phase) < 2;
        remote_targets += !target->held;
        if (error_m > TOLERANCE_M)
            trace("MISS %" PRIu64 " by %.3f m: named %d clamped %d held %d", target->id, error_m,
                  target->named, target->clamped, target->held);
    }
    for (size_t id = 0; id < MAX_IDS; id++)
        missing += picture->entities[id].is_drawn;
}

static void serve(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_REWOUND)
        judge(event);
    if (event->type != AMBIT_WORKER_INPUT)
        return;
    ambit_rewind_t rewind = ambit_rewind_defaults();
    uint64_t ids[2 * RUNNERS];
    for (size_t i = 0; i < RUNNERS; i++)
        ids[i] = i + 1, ids[RUNNERS + i] = HAND_IDS + i + 1;
    if (variant.asks_for_sphere) {
        rewind.radius_m = 400;
    } else {
        rewind.ids = ids;
        rewind.count = variant.has_hands ? 2 * RUNNERS : RUNNERS;
    }
    MUST(ambit_worker_rewind(worker->api, event, &rewind));
}

static sim_worker_t *add_side(const char *name, const ambit_box_t *area) {
    ambit_worker_options_t options = worker_options(name);
    options.area = area;
    options.hysteresis_m = 0.5;
    options.max_rewind_s = variant.gateway_rate ? 1.2 : 0.6;
    options.max_chord_s = variant.gateway_rate ? 0.8 : options.max_chord_s;
    sim_worker_t *worker = add_worker_with(options);
    worker->period_ns = 2 * fleet.step_ns;
    worker->makes_avatars = true;
    return worker;
}

static void stage_match(void) {
    static const ambit_box_t WEST = {{-1e3, -1e3, -1e3}, {0, 1e3, 1e3}},
                             EAST = {{0, -1e3, -1e3}, {1e3, 1e3, 1e3}};
    world_settings_t *world = &fleet.worlds[0];
    world->tick_rate = variant.gateway_rate ? variant.gateway_rate : RATE;
    world->radius_m = world->max_radius_m = 400;
    world->resolution_m = 0.01;
    world->rotation = AMBIT_ROTATION_LOOK;
    world->rotation_bits = 10;
    memcpy(world->tiers, (rate_tier_t[]){{50, 2}, {100, 4}, {200, 6}}, 3 * sizeof(rate_tier_t));
    world->tier_count = 3;
    fleet.step_ns = AMB_SECOND / RATE / 2 + 1;
    fleet.weather = (weather_t){.loss = variant.loss, .delay_s = 0.07, .jitter_s = 0.004};
    G = add_gateway();
    W = add_side("west", variant.has_border ? &WEST : NULL);
    if (variant.has_border) {
        sim_worker_t *east = add_side("east", &EAST);
        east->clock_offset_ns = seconds(variant.skew_s);
        east->next_tick_ns = W->next_tick_ns + fleet.step_ns;
    }
    settle();
    C = join(free_claims(PLAYER));
    for (size_t i = 1; i <= RUNNERS; i++) {
        runners[i].position = at(variant.has_border ? -2 : random_between(0, 60), 8.0 * (double)i);
        spawn(W, i, runners[i].position.x, runners[i].position.z);
        if (variant.has_hands)
            spawn_child(W, HAND_IDS + i, i, 1, 0);
    }
    for (size_t i = 0; i <= RUNNERS; i++)
        runners[i].moved_ns = fleet.now_ns;
    for (size_t i = 0; i < fleet.workers.count; i++) {
        fleet.workers.items[i]->on_tick = run;
        fleet.workers.items[i]->on_event = serve;
    }
    fleet.after_step = play;
}

START_TEST(a_rewound_target_is_within_3_cm_of_where_it_was_drawn) {
    variant = VARIANTS[_i];
    stage_match();
    run_for(8 - now_s());
    uint64_t sent_bytes = client_stats(C).bytes_sent_total;
    run_for(20);
    sent_bytes = client_stats(C).bytes_sent_total - sent_bytes;
    fleet.after_step = NULL;
    run_for(1);
    double all = (double)(targets + missing), share = (double)hits / all,
           phase_share = (double)phase_hits / all;
    printf("%s: %.2f%% of %zu targets, %.2f%% of their fields; %zu missing; %.0f bytes up for a shot\n",
           variant.name, 100 * share, targets, 100 * phase_share, missing,
           (double)sent_bytes / (double)shots);
    ck_assert(answers == shots && targets > 6000);
    ck_assert_double_ge(share, variant.least_share);
    ck_assert_double_ge(phase_share, variant.least_share);
    if (variant.is_plain)
        ck_assert_double_lt(share, 0.5); // which is why shots name their targets
    if (variant.has_border)
        ck_assert(remote_targets > targets / 4 && worker_status(W).handovers_taken_total > 40 &&
                  count_news(W, AMBIT_WORKER_PLAYER_ARRIVED) > 0);
}
END_TEST

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, a_rewound_target_is_within_3_cm_of_where_it_was_drawn, 0,
                        sizeof VARIANTS / sizeof *VARIANTS);
}
