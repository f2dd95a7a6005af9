#include "tools/load/shooter/host.h"

#include "shooter_worker.h"

#include <string.h>

_Static_assert((int)SHOOTER_INVENTORY_LENGTH == INVENTORY_SLOTS &&
                   (int)SHOOTER_KIND_SCENERY_COUNT == SCENERY_KINDS,
               "the schema describes the match");

static int spawn(const host_t *host, ambit_worker_t *worker, uint64_t number, int kind,
                 const ambit_pose_t *pose) {
    uint64_t id = match_id(host->match.place, number);
    return ambit_worker_spawn_wide(worker, host->world, &id, &(uint16_t){(uint16_t)kind}, pose, 1);
}

static int destroy(const host_t *host, ambit_worker_t *worker, uint64_t first_number, uint64_t end_number) {
    int error = 0;
    for (uint64_t number = first_number; !error && number < end_number; number++)
        error = ambit_worker_destroy(worker, &(uint64_t){match_id(host->match.place, number)}, 1);
    return error;
}

// Every kind is seen from as far, whatever the world's radius.
static int state_ranges(const host_t *host, ambit_worker_t *worker) {
    uint16_t kinds[2 + SCENERY_KINDS] = {SHOOTER_KIND_PLAYER, SHOOTER_KIND_PROJECTILE};
    for (int variant = 0; variant < SCENERY_KINDS; variant++)
        kinds[2 + variant] = (uint16_t)(SHOOTER_KIND_SCENERY + variant);
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.range_m = MATCH_RADIUS_M;
    return ambit_worker_set_kind_rules(worker, host->world, kinds, sizeof kinds / sizeof *kinds, &rules);
}

static int furnish(const host_t *host, ambit_worker_t *worker) {
    int error = state_ranges(host, worker);
    if (!error)
        error = walls_publish(&host->match.walls, worker, host->world, SHOOTER_KIND_PLAYER);
    for (uint64_t n = 0; !error && n < MATCH_PLAYERS; n++)
        error = spawn(host, worker, n, SHOOTER_KIND_PLAYER, &host->match.state.players[n].pose);
    for (uint64_t n = 0; !error && n < MATCH_SCENERY; n++) {
        const piece_t *piece = &host->match.scenery[n];
        error = spawn(host, worker, FIRST_SCENERY + n, SHOOTER_KIND_SCENERY + piece->variant,
                      &(ambit_pose_t){piece->position, {piece->yaw}});
    }
    return error;
}

// The whole value, as a game would set it. The library finds the slot that has changed.
static int set_inventory(ambit_worker_t *worker, uint64_t id, const player_t *player) {
    shooter_inventory_t inventory;
    for (int slot = 0; slot < INVENTORY_SLOTS; slot++)
        inventory.items[slot] = (shooter_slot_t){player->inventory[slot].item, player->inventory[slot].count};
    return shooter_worker_set_inventory(worker, id, &inventory);
}

static int publish_player(const host_t *host, ambit_worker_t *worker, uint64_t number) {
    const player_t *player = &host->match.state.players[number];
    uint64_t id = match_id(host->match.place, number);
    int error;
    if ((error = ambit_worker_move(worker, &id, &player->pose, 1)) ||
        (error = shooter_worker_set_phase(worker, id, player->phase)) ||
        (error = shooter_worker_set_velocity(worker, id, player->velocity)) ||
        (error = shooter_worker_set_health(worker, id, player->health)))
        return error;
    bool is_same =
        !memcmp(player->inventory, host->published.players[number].inventory, sizeof player->inventory);
    return is_same ? 0 : set_inventory(worker, id, player);
}

static int publish_projectiles(const host_t *host, ambit_worker_t *worker) {
    const match_state_t *state = &host->match.state;
    int error =
        destroy(host, worker, FIRST_PROJECTILE + host->published.ended, FIRST_PROJECTILE + state->ended);
    for (uint64_t n = state->ended; !error && n < state->fired; n++) {
        const ambit_pose_t *pose = &state->projectiles[n % MATCH_PROJECTILES];
        uint64_t id = match_id(host->match.place, FIRST_PROJECTILE + n);
        error = n < host->published.fired
                    ? ambit_worker_move(worker, &id, pose, 1)
                    : spawn(host, worker, FIRST_PROJECTILE + n, SHOOTER_KIND_PROJECTILE, pose);
    }
    return error;
}

int host_publish(host_t *host, ambit_worker_t *worker, int64_t time_ns) {
    match_referee_record(&host->referee, time_ns);
    int error = host->match.state.tick ? publish_projectiles(host, worker) : furnish(host, worker);
    for (uint64_t n = 0; !error && n < MATCH_PLAYERS; n++)
        error = publish_player(host, worker, n);
    host->published = host->match.state;
    return error;
}

int host_destroy_entities(const host_t *host, ambit_worker_t *worker) {
    ambit_worker_clear_occluders(worker, host->world);
    int error = destroy(host, worker, 0, FIRST_PROJECTILE);
    return error ? error
                 : destroy(host, worker, FIRST_PROJECTILE + host->published.ended,
                           FIRST_PROJECTILE + host->published.fired);
}
