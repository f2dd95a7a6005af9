#include "tests/sim/model/placed.h"

#include "tests/sim/model/player_game.h"
#include "tests/sim/model/truth.h"

// A move that fails in bad weather is tried again only after minutes.
static const double QUIET_S = 20, PATIENCE_S = 900;

// By the seed alone, so that the other choices of a seed stay what they are.
void choose_placement(void) {
    gateway_limits_t *limits = &fleet.gateway_options.limits;
    limits->placement = fleet.seed % 7 == 6 ? PLACEMENT_OFF : PLACEMENT_AREA;
    limits->crowd = fleet.seed % 7 < 3 ? limits->crowd : 1; // with 1, even these few players are spread out
    trace("placement %d crowd %u", limits->placement, limits->crowd);
}

static uint64_t count_asked(void) {
    uint64_t asked = 0;
    for (size_t i = 0; i < fleet.gateways.count; i++)
        asked += gateway_counters(fleet.gateways.items[i]->core)->clients_placed;
    return asked;
}

static bool named_instance_is_split(void) {
    const sim_gateway_t *first = NULL;
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        const sim_client_t *client = truth.players[player].client;
        ambit_client_world_t world = {.size = sizeof world};
        if (ambit_client_get_world(client->api, &world) || !strchr(world.name, '/'))
            continue;
        first = first ? first : gateway_of(client);
        if (gateway_of(client) != first)
            return true;
    }
    return false;
}

void require_placement_to_end(void) {
    const gateway_limits_t *limits = &fleet.gateway_options.limits;
    if (limits->placement == PLACEMENT_OFF || fleet.gateways.count == 1) {
        REQUIRE(!count_asked(), "a player was asked to move without placement");
        return;
    }
    trace("PLACEMENT");
    for (int64_t start_ns = fleet.now_ns, quiet_ns = start_ns; fleet.now_ns - quiet_ns < seconds(QUIET_S);) {
        uint64_t asked = count_asked();
        run_for(1);
        for (uint64_t player = 1; player <= PLAYERS; player++)
            log_in_if_closed(player);
        bool is_split = limits->crowd > 2 * PLAYERS && named_instance_is_split();
        if (!is_split && count_asked() == asked)
            continue;
        quiet_ns = fleet.now_ns;
        REQUIRE(fleet.now_ns - start_ns < seconds(PATIENCE_S), "%s",
                is_split ? "the players of an instance stay apart"
                         : "players who stand still are moved for ever");
    }
}
