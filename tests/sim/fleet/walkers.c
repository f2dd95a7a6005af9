#include "tests/sim/fleet/walkers.h"

walk_t walks[MAX_WALKERS + 1];
int64_t frame_time_ns;
static size_t frames;

double true_x(void) {
    return SPEED * now_s() - 50;
}

void walk(sim_worker_t *worker) {
    for (uint64_t id = 1; id <= MAX_WALKERS; id++)
        if (ambit_worker_holds(worker->api, id))
            move(worker, id, true_x(), 0);
}

static void draw(sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    use_heap(&client->heap);
    MUST(ambit_client_draw(client->api, &(ambit_camera_t){sizeof(ambit_camera_t), .want_absolute = true},
                           &frame));
    use_heap(NULL);
    frames++;
    frame_time_ns = frame.time_ns;
    for (uint32_t i = 0; i < frame.count; i++) {
        walk_t *drawn = &walks[frame.ids[i] <= MAX_WALKERS ? frame.ids[i] : 0];
        double x = frame.absolute[i].position.x;
        double speed = (x - drawn->x) * 1e9 / (double)(fleet.now_ns - drawn->drawn_ns);
        *drawn = (walk_t){x,
                          fmin(drawn->least_speed, speed),
                          fmax(drawn->most_speed, speed),
                          fmax(drawn->most_behind_s, (true_x() - x) / SPEED),
                          fleet.now_ns,
                          drawn->frames + 1,
                          drawn->lay_in_the_future || frame.times_ns[i] > frame.time_ns};
    }
}

void begin_watching(void) {
    frames = 0;
    for (size_t id = 0; id <= MAX_WALKERS; id++)
        walks[id] = (walk_t){walks[id].x, INFINITY, -INFINITY, .drawn_ns = walks[id].drawn_ns};
}

void assert_all_walk_smoothly(void) {
    begin_watching();
    run_for(6);
    size_t walkers = 0;
    for (uint64_t id = 1; id <= MAX_WALKERS; id++) {
        bool exists = false;
        for (size_t i = 0; i < fleet.workers.count; i++)
            exists |= fleet.workers.items[i]->api && ambit_worker_holds(fleet.workers.items[i]->api, id);
        const walk_t *drawn = &walks[id];
        REQUIRE(!exists || (drawn->frames == frames && drawn->least_speed > 0.8 * SPEED &&
                            drawn->most_speed < 1.2 * SPEED && drawn->most_behind_s < 0.6),
                "entity %" PRIu64 " is in %zu of %zu frames, at %.2f to %.2f m/s, up to %.2f s late", id,
                drawn->frames, frames, drawn->least_speed, drawn->most_speed, drawn->most_behind_s);
        walkers += exists;
    }
    ck_assert_uint_gt(walkers, 0);
    ck_assert(!walks[0].lay_in_the_future);
}

void assert_recovers(void) {
    run_for(RECOVERY_S);
    assert_all_walk_smoothly();
}

sim_worker_t *add_walker(const char *name, uint64_t id, double ahead_s) {
    sim_worker_t *worker = add_worker(name);
    worker->clock_offset_ns = (int64_t)(ahead_s * 1e9);
    worker->on_tick = walk;
    worker->makes_avatars = true;
    if (id)
        spawn(worker, id, true_x(), 0);
    return worker;
}

void add_viewer(void) {
    fleet.clocks_are_wrong = true;
    C = join(free_claims(PLAYER));
    LOOK(C, disc(0, 0, 100));
    C->after_poll = draw;
    settle();
}

void stage_walkers(size_t count) {
    G = add_gateway();
    W = add_walker("a", 1, 0);
    RUN_UNTIL(is_linked(W));
    add_viewer(); // its seat is with W
    for (size_t i = 1; i < count; i++)
        add_walker(i == 1 ? "b" : "c", i + 1, 0);
    settle();
}

void start_with_clock(sim_worker_t *worker, wrong_clock_t wrong, double ahead_s) {
    worker->clock_offset_ns = wrong == OF_THE_GAME ? (int64_t)(ahead_s * 1e9) : 0;
    worker->unix_offset_ns = wrong == OF_THE_MACHINE ? (int64_t)(ahead_s * 1e9) : 0;
    worker->counts_from_start = wrong == FROM_THE_START;
    restart_worker(worker);
}
