#include "tests/sim/model/faults.h"

#include "tests/sim/model/heard.h"
#include "tests/sim/model/stays.h"

enum { MAX_FAULTS = 8 };

typedef struct fault {
    void (*heal)(void *victim); // NULL: a free slot
    void *victim;
    int64_t until_ns;
} fault_t;

static fault_t faults[MAX_FAULTS];

// False if too much is wrong already. Half are shorter than every timeout, and the rest may outlast most.
static bool schedule(void (*heal)(void *victim), void *victim, const char *what, size_t which) {
    for (fault_t *fault = faults; fault < faults + MAX_FAULTS; fault++)
        if (!fault->heal) {
            double duration_s = random_between(0, chance(0.5) ? 0.8 : 12);
            *fault = (fault_t){heal, victim, fleet.now_ns + seconds(duration_s)};
            trace("FAULT: %s %zu, for %.2f s", what, which, duration_s);
            return true;
        }
    return false;
}

static void clear_flag(void *flag) {
    *(bool *)flag = false;
}

static void raise_flag(bool *flag, const char *what, size_t which) {
    *flag |= schedule(clear_flag, flag, what, which);
}

static void reset_clock(void *offset_ns) {
    *(int64_t *)offset_ns = 0;
}

// Of the calendar. To a host's monotonic clock, a pause is a jump.
static void jump_clock(int64_t *offset_ns, const char *what, size_t which) {
    if (schedule(reset_clock, offset_ns, what, which))
        *offset_ns = seconds(random_between(-100, 100));
}

void disturb_a_client(void) {
    uint64_t player = 1 + random_below(PLAYERS);
    sim_client_t *client = truth.players[player].client;
    size_t kind = random_below(6);
    if (kind == 0) {
        raise_flag(&client->paused, "pause of player", player);
    } else if (kind == 1) {
        raise_flag(&client->unreachable, "failing sends of player", player);
    } else if (kind == 2) {
        raise_flag(&client->down.blackout, "blackout of player", player);
    } else if (kind == 3) {
        client->down.drop_next = (uint32_t)random_below(10);
    } else if (kind == 4) {
        jump_clock(&client->unix_offset_ns, "clock jump of player", player);
    } else {
        trace("FAULT: new ports for player %" PRIu64, player);
        change_ports(client);
        stay_of(player)->troubled_ns = fleet.now_ns + seconds(6);
    }
}

static void revive_gateway(void *victim) {
    sim_gateway_t *gateway = victim;
    trace("gateway %zu starts again", gateway->index);
    if (gateway->core && !gateway->paused)
        stop_gateway(gateway);
    // In a fifth of the games it comes back at a new address, which clients learn only from the roster.
    if (fleet.seed % 5 == 2)
        gateway->address.port++;
    restart_gateway(gateway);
}

// NULL stands for every one.
static void stall_links(const sim_worker_t *worker, const sim_gateway_t *gateway, bool stalled) {
    for (size_t w = 0; w < fleet.workers.count; w++)
        for (size_t g = 0; g < fleet.gateways.count; g++)
            if ((!worker || worker == fleet.workers.items[w]) && (!gateway || gateway->index == g))
                fleet.workers.items[w]->wirings[g].stalled = stalled;
}

static void rejoin_gateway(void *gateway) {
    stall_links(NULL, gateway, false);
}

static void rejoin_worker(void *worker) {
    stall_links(worker, NULL, false);
}

static void make_room(void *gateway) {
    cramp_gateway(gateway, 0);
}

static void cramp(sim_gateway_t *gateway) {
    truth.cramped = true;
    cramp_gateway(gateway, 1 + (uint32_t)random_below(IDS / 2));
}

static void disturb_gateway(sim_gateway_t *gateway) {
    size_t kind = random_below(6);
    if (!gateway->core)
        return;
    if (kind == 0 && schedule(revive_gateway, gateway, "crash of gateway", gateway->index))
        kill_gateway(gateway);
    else if (kind == 1 && schedule(revive_gateway, gateway, "drain of gateway", gateway->index))
        drain_gateway(gateway, 5);
    else if (kind == 2)
        jump_clock(&gateway->unix_offset_ns, "clock jump of gateway", gateway->index);
    else if (kind == 3)
        raise_flag(&gateway->paused, "pause of gateway", gateway->index);
    else if (kind == 4 && schedule(rejoin_gateway, gateway, "partition of gateway", gateway->index))
        stall_links(NULL, gateway, true);
    else if (kind == 5 && schedule(make_room, gateway, "lack of room in gateway", gateway->index))
        cramp(gateway);
}

static void revive_worker(void *worker) {
    trace("%s starts again", ((sim_worker_t *)worker)->name);
    if (!fleet.clocks_are_wrong)
        reset_clock(&((sim_worker_t *)worker)->unix_offset_ns);
    restart_worker(worker);

    declare_instances(worker);
}

static void crash_worker(sim_worker_t *worker) {
    kill_worker(worker);
    truth.crashed = true;
    truth.processes[index_of(worker)]++;
    stays_note_crash(worker);
    heard_note_crash(worker);
    for (uint64_t id = 1; id <= IDS; id++)
        if (truth.entities[id].holder == worker && !truth.entities[id].frozen)
            record_death(id, fleet.worlds[0].worker_grace_s);
}

static void disturb_worker(sim_worker_t *worker, sim_gateway_t *gateway) {
    size_t kind = random_below(8), index = index_of(worker);
    if (!worker->api)
        return;
    if (kind == 0 && schedule(revive_worker, worker, "crash of worker", index)) {
        crash_worker(worker);
    } else if (kind == 1) {
        raise_flag(&worker->paused, "pause of worker", index);
    } else if (kind == 2 || kind == 3) {
        raise_flag(&wiring(worker, gateway)->stalled, "stall of link (worker, gateway)",
                   index * 10 + gateway->index);
    } else if (kind == 4) {
        jump_clock(&worker->unix_offset_ns, "clock jump of worker", index);
    } else if (kind == 5 && schedule(rejoin_worker, worker, "partition of worker", index)) {
        stall_links(worker, NULL, true);
    } else {
        trace("FAULT: cut between worker %zu and gateway %zu", index, gateway->index);
        cut_link(worker, gateway);
        truth.cut_ns[gateway->index] = fleet.now_ns + fleet.step_ns;
    }
}

static void refill_heap(void *heap) {
    ((heap_t *)heap)->failure_rate = 0;
}

static void starve(heap_t *heap, const char *what, size_t which) {
    if (schedule(refill_heap, heap, what, which))
        heap->failure_rate = chance(0.5) ? 0.02 : 0.3;
}

static void starve_worker(sim_worker_t *worker) {
    truth.forgetful = true; // an event that it cannot record counts as forgotten
    starve(&worker->heap, "failing allocations in worker", index_of(worker));
}

void disturb_a_server(bool fail_allocations) {
    sim_gateway_t *gateway = fleet.gateways.items[random_below(fleet.gateways.count)];
    sim_worker_t *worker = fleet.workers.items[random_below(fleet.workers.count)];
    uint64_t player = 1 + random_below(PLAYERS);
    size_t kind = random_below(fail_allocations ? 7 : 3);
    if (kind == 0)
        disturb_gateway(gateway);
    else if (kind <= 2)
        disturb_worker(worker, gateway);
    else if (kind <= 4)
        starve(&gateway->heap, "failing allocations in gateway", gateway->index);
    else if (kind == 5)
        starve_worker(worker);
    else
        starve(&truth.players[player].client->heap, "failing allocations in player", player);
}

static void heal_until(int64_t until_ns) {
    for (fault_t *fault = faults; fault < faults + MAX_FAULTS; fault++)
        if (fault->heal && fault->until_ns <= until_ns) {
            fault->heal(fault->victim);
            fault->heal = NULL;
        }
}

void heal_what_is_due(void) {
    heal_until(fleet.now_ns);
}

void heal_everything(void) {
    heal_until(INT64_MAX);
}
