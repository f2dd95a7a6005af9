#include "tests/sim/fleet/mishaps.h"

const weather_t LOSSY_WEATHER = {.loss = 0.15, .duplication = 0.1, .reordering = 0.1, .delay_s = 0.03};

void stage_gateways(size_t count) {
    G = add_gateway();
    while (fleet.gateways.count < count)
        add_gateway();
    W = add_worker("first");
    W->makes_avatars = true;
    RUN_UNTIL(is_linked(W));
}

static void stall_links(const sim_gateway_t *gateway, bool stalled) {
    for (size_t i = 0; i < fleet.workers.count; i++)
        wiring(fleet.workers.items[i], gateway)->stalled = stalled;
}

static void black_out(const sim_gateway_t *gateway, double duration_s) {
    for (size_t i = 0; i < fleet.clients.count; i++)
        set_blackout(fleet.clients.items[i], gateway_of(fleet.clients.items[i]) == gateway);
    run_for(duration_s);
    for (size_t i = 0; i < fleet.clients.count; i++)
        set_blackout(fleet.clients.items[i], false);
}

void suffer(const sim_client_t *client, mishap_t mishap) {
    sim_gateway_t *gateway = gateway_of(client);
    switch (mishap) {
    case MISHAP_DRAIN:
        drain_gateway(gateway, 100);
        run_for(3);
        REQUIRE(gateway_of(client) != gateway, "the client stays on a draining gateway");
        stop_gateway(gateway);
        break;
    case MISHAP_CUT_LINKS:
        for (size_t i = 0; i < fleet.workers.count; i++)
            cut_link(fleet.workers.items[i], gateway);
        break;
    case MISHAP_SHORT_STALL:
    case MISHAP_STALL:
    case MISHAP_LONG_STALL:
        stall_gateway(gateway, mishap == MISHAP_SHORT_STALL ? 0.5 : mishap == MISHAP_STALL ? 3 : 15);
        RUN_UNTIL(!gateway->stalled);
        break;
    case MISHAP_STOP:
        stop_gateway(gateway);
        break;
    case MISHAP_KILL:
        kill_gateway(gateway);
        break;
    case MISHAP_RESTART:
        restart_gateway(gateway);
        break;
    case MISHAP_STALLED_LINKS:
        stall_links(gateway, true);
        run_for(12);
        stall_links(gateway, false);
        break;
    default:
        black_out(gateway, 4);
    }
    run_for(3);
    if (!gateway->core)
        restart_gateway(gateway);
    settle();
}
