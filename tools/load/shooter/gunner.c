#include "tools/load/shooter/gunner.h"

#include "shooter_client.h"
#include "tools/cli/random.h"

_Static_assert(SHOOTER_INPUT_CONTROLS_MAX_BYTES == 7, "the workload's input");

// The players take turns, so that the match has SHOTS_PER_SECOND in all.
static bool is_time_to_fire(const gunner_t *gunner) {
    enum { PERIOD = MATCH_PLAYERS * MATCH_TICK_RATE };
    uint64_t turn = match_number_of(gunner->number, gunner->matches);
    return (gunner->ticks * SHOTS_PER_SECOND + turn * MATCH_TICK_RATE) % PERIOD < SHOTS_PER_SECOND;
}

// Any other player in the frame, near or far. Without one, the target is 0.
static shot_t take_aim(gunner_t *gunner, const ambit_client_frame_t *frame) {
    shot_t shot = {0};
    for (uint32_t i = 0, seen = 0; i < frame->count; i++)
        if (frame->wide_kinds[i] == SHOOTER_KIND_PLAYER && frame->ids[i] != gunner->number &&
            random_between(&gunner->pilot.random, 0, ++seen) < 1)
            shot = (shot_t){.target = frame->ids[i], .drawn = frame->absolute[i].position};
    return shot;
}

static int64_t fire(const gunner_t *gunner, ambit_client_t *client, const shooter_controls_input_t *controls,
                    shot_t shot, shot_log_t *log) {
    if (log)
        pthread_mutex_lock(&log->lock);
    int64_t input = shooter_client_shoot_controls(client, 0, controls, &shot.target, 1);
    shot.input = (uint32_t)input;
    if (log && input > 0)
        shot_log_add(log, gunner->number, shot);
    if (log)
        pthread_mutex_unlock(&log->lock);
    return input;
}

static int send_input(gunner_t *gunner, ambit_client_t *client, const ambit_client_frame_t *frame,
                      shot_log_t *log) {
    gunner->ticks++;
    pilot_t *pilot = &gunner->pilot;
    pilot_step(pilot, (ambit_vec3_t){0}); // it steers nothing, so it has no border to keep to
    shot_t shot = is_time_to_fire(gunner) ? take_aim(gunner, frame) : (shot_t){0};
    shooter_controls_input_t controls = {pilot->heading, pilot->yaw, pilot->pitch, shot.target != 0};
    int64_t input = shot.target ? fire(gunner, client, &controls, shot, log)
                                : shooter_client_send_controls(client, 0, &controls);
    return input < 0 ? (int)input : 0;
}

int gunner_play(gunner_t *gunner, ambit_client_t *client, uint32_t ticks, shot_log_t *log) {
    ambit_camera_t camera = {.size = sizeof camera, .want_absolute = true, .entity = gunner->number};
    ambit_client_frame_t frame = {.size = sizeof frame};
    int error = ambit_client_draw(client, &camera, &frame);
    for (; !error && ticks; ticks--)
        error = send_input(gunner, client, &frame, log);
    return error;
}

static uint32_t looks_of(uint32_t kind) {
    if (kind >= SHOOTER_KIND_SCENERY)
        return LOOKS_SCENERY + kind - SHOOTER_KIND_SCENERY;
    return kind == SHOOTER_KIND_PLAYER       ? LOOKS_PLAYER
           : kind == SHOOTER_KIND_PROJECTILE ? LOOKS_PROJECTILE
                                             : LOOKS_UNKNOWN;
}

// Returns which fields it has read.
static uint32_t read_fields(const ambit_client_t *client, uint64_t id, player_t *player) {
    int32_t phase, health;
    shooter_inventory_t inventory;
    uint32_t fields = (shooter_client_get_phase(client, id, &phase) ? 0u : HAS_PHASE) |
                      (shooter_client_get_velocity(client, id, &player->velocity) ? 0u : HAS_VELOCITY) |
                      (shooter_client_get_health(client, id, &health) ? 0u : HAS_HEALTH) |
                      (shooter_client_get_inventory(client, id, &inventory) ? 0u : HAS_INVENTORY);
    player->phase = fields & HAS_PHASE ? (uint8_t)phase : 0;
    player->health = fields & HAS_HEALTH ? (uint8_t)health : 0;
    for (int slot = 0; fields & HAS_INVENTORY && slot < INVENTORY_SLOTS; slot++)
        player->inventory[slot] =
            (slot_t){(uint16_t)inventory.items[slot].item, (uint16_t)inventory.items[slot].count};
    return fields;
}

static sighting_t sight(const gunner_t *gunner, const ambit_client_t *client, uint64_t id,
                        match_view_t *view) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    ambit_client_get_entity(client, id, &entity);
    uint64_t number = match_number_of(id, gunner->matches);
    uint32_t fields = number < MATCH_PLAYERS ? read_fields(client, id, &view->players[number]) : 0;
    if (__builtin_popcount(entity.fields) > __builtin_popcount(fields))
        fields |= HAS_OTHER;
    return (sighting_t){id, entity.time_ns, entity.absolute.position, looks_of(entity.wide_kind), fields};
}

bool gunner_read_view(const gunner_t *gunner, const ambit_client_t *client, int64_t snapshot_ns,
                      match_view_t *view) {
    *view = (match_view_t){.viewer = (uint32_t)match_number_of(gunner->number, gunner->matches),
                           .time_ns = snapshot_ns,
                           .resolution_m = view_step_m(client)};
    amb_u64s_t ids = {0};
    bool has_room = view_list_ids(client, &ids) && amb_array_reserve(&view->entities, ids.count + 1);
    for (size_t i = 0; has_room && i < ids.count; i++)
        amb_array_append(&view->entities, sight(gunner, client, ids.items[i], view));
    amb_array_free(&ids);
    return has_room;
}
