#include "publish.h"

#include "world.h"

#include <cstdio>
#include <stdexcept>
#include <string>

constexpr int STEPS_PER_TICK = 3;
constexpr int64_t NS_PER_MS = 1000000, TICK_NS = 50 * NS_PER_MS;
constexpr uint32_t PATIENCE_MS = 5000;

static void print_log(void *, ambit_log_level_t level, const char *message) {
    if (level >= AMBIT_LOG_INFO)
        std::fprintf(stderr, "ambit-bullet: %s\n", message);
}

// Nothing here reacts to players, but none is seated until its event has been taken.
static void serve_until(ambit_worker_t *worker, int64_t time_ns) {
    do {
        int64_t left_ns = time_ns - ambit_worker_time_ns(worker);
        ambit_worker_wait(worker, left_ns > 0 ? static_cast<uint32_t>(left_ns / NS_PER_MS + 1) : 0);
        for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
            if (event.type == AMBIT_WORKER_UNLINKED && event.permanent)
                throw std::runtime_error(event.text);
    } while (ambit_worker_time_ns(worker) < time_ns);
}

static void wait_for_link(ambit_worker_t *worker, const char *gateways) {
    ambit_worker_terms_t terms{};
    terms.size = sizeof terms;
    for (int64_t waited_ns = 0; ambit_worker_get_terms(worker, nullptr, &terms) < 0; waited_ns += TICK_NS) {
        if (waited_ns > PATIENCE_MS * NS_PER_MS)
            throw std::runtime_error(std::string("no gateway answers at ") + gateways +
                                     "; start one or pass --gateway");
        serve_until(worker, ambit_worker_time_ns(worker) + TICK_NS);
    }
}

void publish(ambit_worker_options_t options, double duration_s) {
    options.profile = AMBIT_PROFILE_LARGE;
    options.rotation = AMBIT_ROTATION_QUATERNION;
    options.log = print_log;
    ambit_worker_t *worker;
    check(ambit_worker_open(&options, &worker), "start the worker");
    std::unique_ptr<ambit_worker_t, decltype(&ambit_worker_close)> closer(worker, ambit_worker_close);
    wait_for_link(worker, options.gateways);

    Physics physics(FRAME_RADIUS_M);
    build_world(physics);
    const std::vector<uint64_t> &ids = physics.ids();
    check(ambit_worker_spawn(worker, nullptr, ids.data(), nullptr, physics.poses().data(), ids.size()),
          "spawn");
    int64_t start_ns = ambit_worker_time_ns(worker);
    for (int64_t elapsed_ns = 0; static_cast<double>(elapsed_ns) < duration_s * 1e9; elapsed_ns += TICK_NS) {
        serve_until(worker, start_ns + elapsed_ns);
        for (int step = 0; step < STEPS_PER_TICK; step++)
            physics.step(STEP_S);
        check(ambit_worker_move(worker, ids.data(), physics.poses().data(), ids.size()), "move");
        check(ambit_worker_commit(worker, start_ns + elapsed_ns), "commit");
    }
    check(ambit_worker_destroy(worker, ids.data(), ids.size()), "destroy");
    check(ambit_worker_commit(worker, 0), "commit");
    check(ambit_worker_flush(worker, PATIENCE_MS), "flush");
}
