#include "game.h"

#include <string.h>

enum { DAMAGE = 25, FULL_AMMO = 20, MAX_STEPS_AHEAD = 40 };

static const double GAIT_CYCLE_M = 3; // a step with each leg

// Fighters

static void set_health(ambit_worker_t *worker, uint64_t fighter, int32_t health) {
    arena_worker_set_health(worker, fighter, (uint64_t)team_of(worker, fighter), health);
}

static void set_inventory(ambit_worker_t *worker, uint64_t fighter, int32_t ammo, int32_t medkits) {
    arena_worker_set_inventory(worker, fighter, &(arena_inventory_t){ammo, medkits});
}

// A fighter that does not walk has its legs together.
static void swing_legs(ambit_worker_t *worker, uint64_t fighter, double walked_m) {
    double gait;
    arena_worker_get_gait(worker, fighter, &gait);
    arena_worker_set_gait(worker, fighter, walked_m > 0 ? gait + 2 * M_PI * walked_m / GAIT_CYCLE_M : 0);
}

static ambit_vec3_t base_of(uint64_t fighter, arena_team_t team) {
    return (ambit_vec3_t){.x = team == ARENA_TEAM_RED ? -44 : 44, .z = (double)(fighter % 9) * 4 - 16};
}

int game_spawn(game_t *game, uint64_t id, uint8_t kind, ambit_vec3_t position) {
    if (!actors_add(&game->actors, id))
        return AMBIT_ELIMIT;
    ambit_pose_t pose = {.position = arena_confine(position)};
    return ambit_worker_spawn(game->worker, NULL, &id, &kind, &pose, 1);
}

// How much of a name in UTF-8 fits in a badge, in whole letters.
static size_t fitting_size(const uint8_t *name, size_t size) {
    size_t fitting = size < ARENA_BADGE_NAME_MAX ? size : ARENA_BADGE_NAME_MAX;
    while (fitting && fitting < size && (name[fitting] & 0xC0) == 0x80)
        fitting--;
    return fitting;
}

int game_spawn_fighter(game_t *game, uint64_t id, arena_team_t team, ambit_vec3_t start, const void *name,
                       size_t name_size) {
    bool has_start = start.x != 0 || start.z != 0;
    int error = game_spawn(game, id, ARENA_KIND_FIGHTER, has_start ? start : base_of(id, team));
    if (error)
        return error;
    arena_badge_t badge = {.team = team};
    memcpy(badge.name, name, fitting_size(name, name_size));
    error = arena_worker_set_badge(game->worker, id, &badge);
    if (error == AMBIT_EVALUE) // the name is not UTF-8
        error = arena_worker_set_badge(game->worker, id, &(arena_badge_t){.team = team});
    ambit_worker_set_team(game->worker, id, (uint64_t)team, true); // the team sees it, and what it sees
    swing_legs(game->worker, id, 0);
    set_health(game->worker, id, ARENA_FULL_HEALTH);
    set_inventory(game->worker, id, FULL_AMMO, 1);
    return error;
}

// Vehicles and crates

static void board(game_t *game, uint64_t fighter, ambit_vec3_t position) {
    const figure_t *vehicle = scene_nearest(&game->scene, position, ARENA_REACH_M, ARENA_KIND_VEHICLE, 0);
    if (!vehicle || entity_of(game->worker, vehicle->id).owner)
        return;
    ambit_pose_t seat = {.position.y = 1};
    if (!ambit_worker_set_parent(game->worker, fighter, vehicle->id, &seat))
        ambit_worker_set_owner(game->worker, vehicle->id, fighter); // lets the player send it input
}

static void alight(ambit_worker_t *worker, uint64_t fighter) {
    uint64_t vehicle = entity_of(worker, fighter).parent;
    if (!vehicle)
        return;
    ambit_pose_t pose = absolute_pose_of(worker, vehicle);
    ambit_worker_set_parent(worker, fighter, 0, &pose);
    ambit_worker_set_owner(worker, vehicle, 0);
}

// An opened crate turns up again across the floor.
static void open_crate(game_t *game, uint64_t fighter, ambit_vec3_t position) {
    const figure_t *crate = scene_nearest(&game->scene, position, 1, ARENA_KIND_CRATE, 0);
    if (!crate || entity_of(game->worker, crate->id).pose.position.z != crate->position.z)
        return; // none, another worker's, or already opened in this tick
    ambit_pose_t pose = {.position = {crate->position.x, 0, -crate->position.z}};
    ambit_worker_teleport(game->worker, &crate->id, &pose, 1);
    set_inventory(game->worker, fighter, FULL_AMMO, inventory_of(game->worker, fighter).medkits + 1);
}

// Fighting

static void wound(ambit_worker_t *worker, uint64_t victim, uint64_t shooter) {
    int32_t health = health_of(worker, victim);
    set_health(worker, victim, health > DAMAGE ? health - DAMAGE : ARENA_FULL_HEALTH);
    if (health > DAMAGE)
        return;
    alight(worker, victim);
    ambit_pose_t base = {.position = base_of(victim, team_of(worker, victim))};
    ambit_worker_teleport(worker, &victim, &base, 1);
    set_inventory(worker, victim, FULL_AMMO, 1);

    ambit_emission_t emission = ambit_emission_defaults();
    arena_worker_emit_kill(worker, &emission, &(arena_kill_event_t){shooter, victim});
}

static void land_shot(game_t *game, uint64_t shooter, arena_shot_event_t shot) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_VIEWERS;
    emission.id = shooter;
    emission.reliable = false; // a late tracer is worth less than none
    arena_worker_emit_shot(game->worker, &emission, &shot);

    if (ambit_worker_holds(game->worker, shot.victim))
        wound(game->worker, shot.victim, shooter);
    else if (shot.victim)
        border_send_hit(&game->border, shot.victim, shooter);
}

static void fire(game_t *game, actor_t *shooter, ambit_pose_t pose, const ambit_worker_event_t *input) {
    arena_inventory_t bag = inventory_of(game->worker, shooter->id);
    if (!bag.ammo || shooter->reload_steps)
        return;
    shooter->reload_steps = ARENA_RELOAD_STEPS;
    set_inventory(game->worker, shooter->id, bag.ammo - 1, bag.medkits);

    shot_t shot = {shooter->id, team_of(game->worker, shooter->id), pose};
    bool is_rewinding = input && !shot_rewind(&shot, game->worker, input);
    if (!is_rewinding)
        land_shot(game, shot.shooter, shot_judge(&shot, &game->scene));
}

static void heal(ambit_worker_t *worker, uint64_t fighter) {
    arena_inventory_t bag = inventory_of(worker, fighter);
    if (!bag.medkits || health_of(worker, fighter) == ARENA_FULL_HEALTH)
        return;
    set_health(worker, fighter, ARENA_FULL_HEALTH);
    set_inventory(worker, fighter, bag.ammo, bag.medkits - 1);
}

void game_play(game_t *game, uint64_t fighter, arena_step_input_t input, const ambit_worker_event_t *event) {
    actor_t *actor = actors_find(&game->actors, fighter);
    if (!actor || actor->steps_ahead == MAX_STEPS_AHEAD)
        return; // sending more inputs makes nobody faster
    actor->steps_ahead++;
    actor->reload_steps -= actor->reload_steps > 0;

    uint64_t vehicle = entity_of(game->worker, fighter).parent, mover = vehicle ? vehicle : fighter;
    ambit_worker_entity_t before = entity_of(game->worker, mover);
    ambit_pose_t pose = arena_step(before.kind, before.pose, input);
    ambit_worker_move(game->worker, &mover, &pose, 1);
    double moved_m =
        hypot(pose.position.x - before.pose.position.x, pose.position.z - before.pose.position.z);
    swing_legs(game->worker, fighter, vehicle ? 0 : moved_m);
    open_crate(game, fighter, pose.position);

    if (input.fire)
        fire(game, actor, pose, event);
    if (input.use)
        vehicle ? alight(game->worker, fighter) : board(game, fighter, pose.position);
}

// What the gateways report

// The team that has fewer of this worker's players, so that the second to come meets an opponent.
static arena_team_t smaller_team(const game_t *game, uint64_t player) {
    int red_lead = 0;
    for (size_t i = 0; i < game->actors.count; i++) {
        uint64_t id = game->actors.items[i].id;
        arena_team_t team = id < GAME_FIRST_OWN_ID ? team_of(game->worker, id) : 0;
        red_lead += (team == ARENA_TEAM_RED) - (team == ARENA_TEAM_BLUE);
    }
    if (!red_lead)
        return player % 2 ? ARENA_TEAM_RED : ARENA_TEAM_BLUE;
    return red_lead < 0 ? ARENA_TEAM_RED : ARENA_TEAM_BLUE;
}

// A token may name a team as its first group, and has the player's name as its data.
static void join(game_t *game, uint64_t player, const ambit_claims_t *claims) {
    uint64_t group = claims->group_count ? claims->groups[0] : 0;
    if (group != ARENA_TEAM_RED && group != ARENA_TEAM_BLUE)
        group = (uint64_t)smaller_team(game, player);
    int error =
        game_spawn_fighter(game, player, (arena_team_t)group, claims->start, claims->data, claims->data_size);
    if (error) {
        ambit_worker_kick(game->worker, NULL, player, ambit_strerror(error));
        return;
    }
    ambit_worker_set_groups(game->worker, NULL, player, &group, 1);
    ambit_worker_set_avatar(game->worker, NULL, player, player);
}

// Anyone who sees an entity can send it a message, but the gateway says who did.
static void read_message(ambit_worker_t *worker, const ambit_worker_event_t *event) {
    arena_hit_message_t hit;
    if (arena_worker_read_heal(worker, event))
        heal(worker, event->player);
    else if (arena_worker_read_hit(worker, event, &hit) && event->trusted)
        wound(worker, event->entity, hit.shooter);
}

void game_handle(game_t *game, const ambit_worker_event_t *event) {
    switch (event->type) {
    case AMBIT_WORKER_PLAYER_JOINED:
        join(game, event->player, event->claims);
        break;
    case AMBIT_WORKER_PLAYER_LEFT:
        alight(game->worker, event->entity);
        ambit_worker_destroy(game->worker, &event->entity, event->entity != 0);
        break;
    case AMBIT_WORKER_INPUT: {
        arena_step_input_t input;
        if (arena_worker_read_step(game->worker, event, &input))
            game_play(game, event->player, input, event);
        break;
    }
    case AMBIT_WORKER_REWOUND: {
        const shot_t *shot = (const void *)event->data;
        land_shot(game, shot->shooter, shot_judge_rewound(shot, &game->scene, event));
        break;
    }
    case AMBIT_WORKER_MESSAGE:
        read_message(game->worker, event);
        break;
    case AMBIT_WORKER_ENTITY_ARRIVED:
        for (size_t i = 0; i < event->family_count; i++)
            if (!actors_add(&game->actors, event->family[i]))
                ambit_worker_destroy(game->worker, &event->family[i], 1);
        break;
    default:
        break;
    }
}

void game_tick(game_t *game, int64_t steps) {
    actors_prune(&game->actors, game->worker);
    game->scene.count = 0;
    for (actor_t *actor = game->actors.items; actor < game->actors.items + game->actors.count; actor++) {
        actor->steps_ahead = actor->steps_ahead > steps ? actor->steps_ahead - (int)steps : 0;
        scene_add(&game->scene, (figure_t){actor->id, entity_of(game->worker, actor->id).kind,
                                           team_of(game->worker, actor->id),
                                           absolute_pose_of(game->worker, actor->id).position});
    }
    border_look(&game->border, &game->scene);
}
