#include "tests/sim/model/retirements.h"

#include "tests/sim/model/entity_game.h"

static ambit_retirement_t phase_of(const sim_worker_t *worker) {
    return worker->api ? worker_status(worker).retirement : AMBIT_RETIREMENT_NONE;
}

static bool is_any_retiring(void) {
    for (size_t i = 0; i < fleet.workers.count; i++)
        if (phase_of(fleet.workers.items[i]) != AMBIT_RETIREMENT_NONE)
            return true;
    return false;
}

void retire_at_random(void) {
    sim_worker_t *worker = fleet.workers.items[random_below(fleet.workers.count)];
    const sim_worker_t *other = fleet.workers.items[random_below(fleet.workers.count)];
    if (worker == other || !worker->api || worker->paused || is_any_retiring())
        return;
    trace("%s retires", worker->name);
    MUST(ambit_worker_retire(worker->api, chance(0.5) ? other->name : NULL));
}

void restart_the_retired(void) {
    for (size_t i = 0; i < fleet.workers.count; i++) {
        sim_worker_t *worker = fleet.workers.items[i];
        if (phase_of(worker) != AMBIT_RETIREMENT_DONE || worker->paused)
            continue;
        ambit_worker_status_t status = worker_status(worker);
        REQUIRE(!status.entities && !status.players && !status.handovers_pending, "%s has retired too early",
                worker->name);
        trace("%s has retired, and starts again", worker->name);
        worker->unix_offset_ns = fleet.clocks_are_wrong ? worker->unix_offset_ns : 0;
        restart_worker(worker);
        declare_instances(worker);
    }
}

bool finish_retirements(void) {
    bool was_any = is_any_retiring();
    RUN_WITHIN(90, (restart_the_retired(), !is_any_retiring()));
    return was_any;
}

bool has_left_the_game(const sim_worker_t *worker) {
    return phase_of(worker) >= AMBIT_RETIREMENT_LINGERING;
}
