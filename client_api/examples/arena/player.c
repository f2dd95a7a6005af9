#include "player.h"

#include <string.h>

static const double NOTICEABLE_M = 0.01;

// The worker's pose is the truth as of one input. The inputs sent since are played again on top of it.
static void reconcile(player_t *player, const ambit_client_event_t *echo) {
    if (echo->entity != player->mover || echo->number < player->first_for_mover)
        return;
    player->applied = echo->number;
    player->confirmed = echo->pose;
    ambit_pose_t pose = echo->pose;
    if (player->sent - player->applied < PLAYER_MAX_PENDING)
        for (uint64_t number = player->applied + 1; number <= player->sent; number++)
            pose = arena_step(player->mover_kind, pose, player->pending[number % PLAYER_MAX_PENDING]);
    ambit_vec3_t was = player->predicted.position;
    player->corrections += hypot(pose.position.x - was.x, pose.position.z - was.z) > NOTICEABLE_M;
    player->predicted = pose;
}

// Boarding and alighting change what is steered, and prediction starts afresh.
static void find_mover(player_t *player) {
    sighting_t avatar = player_sighting(player, player->avatar);
    sighting_t mover = avatar.parent ? player_sighting(player, avatar.parent) : avatar;
    if (mover.id == player->mover)
        return;
    player->mover = mover.id;
    player->mover_kind = mover.kind;
    player->confirmed = player->predicted = mover.pose;
    player->first_for_mover = player->sent + 1;
}

static void remember(player_t *player, const ambit_client_event_t *event) {
    if (event->number == ARENA_EVENT_SHOT && event->data_size == sizeof(arena_shot_t)) {
        tracer_t *tracer = &player->tracers[player->tracer_total++ % PLAYER_RECENT];
        *tracer = (tracer_t){.shooter = event->entity, .step = player->steps};
        memcpy(&tracer->shot, event->data, event->data_size);
    } else if (event->number == ARENA_EVENT_KILL && event->data_size == sizeof(arena_kill_t)) {
        memcpy(&player->kills[player->kill_total++ % PLAYER_RECENT], event->data, event->data_size);
    }
}

int player_poll(player_t *player) {
    int error = ambit_client_poll(player->client);
    find_mover(player);
    for (ambit_client_event_t event; ambit_client_next_event(player->client, &event);) {
        if (event.type == AMBIT_CLIENT_SEAT)
            player->avatar = event.entity;
        else if (event.type == AMBIT_CLIENT_CONTROL)
            reconcile(player, &event);
        else if (event.type == AMBIT_CLIENT_EVENT)
            remember(player, &event);
        else if (event.type == AMBIT_CLIENT_LEAVE)
            player->leave_total++;
    }
    return error;
}

void player_step(player_t *player, arena_input_t input) {
    player->steps++;
    if (!player->mover)
        return;
    int64_t number = ambit_client_send_input(player->client, player->mover, &input, sizeof input);
    if (number < 0)
        return;
    player->sent = (uint64_t)number;
    player->pending[player->sent % PLAYER_MAX_PENDING] = input;
    player->predicted = arena_step(player->mover_kind, player->predicted, input);
}

void player_heal(player_t *player) {
    uint8_t message = ARENA_MESSAGE_HEAL;
    ambit_client_send_message(player->client, player->avatar, &message, sizeof message);
}

static int field_byte(const player_t *player, uint64_t id, uint32_t field, int offset) {
    const uint8_t *value;
    return ambit_client_get_field(player->client, id, field, &value) > offset ? value[offset] : -1;
}

sighting_t player_sighting(const player_t *player, uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    ambit_client_get_entity(player->client, id, &entity);
    sighting_t sighting = {
        .id = entity.id,
        .parent = entity.parent,
        .kind = entity.kind,
        .pose = entity.absolute,
        .team = field_byte(player, id, ARENA_FIELD_BADGE, 0),
        .health = field_byte(player, id, ARENA_FIELD_HEALTH, 0),
        .ammo = field_byte(player, id, ARENA_FIELD_INVENTORY, 0),
        .medkits = field_byte(player, id, ARENA_FIELD_INVENTORY, 1),
    };
    // Another player chose this name, and it must not steer our terminal.
    for (int i = 0, byte;
         i < ARENA_MAX_NAME_BYTES && (byte = field_byte(player, id, ARENA_FIELD_BADGE, 1 + i)) >= 0; i++)
        sighting.name[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '?');
    return sighting;
}

int player_view(const player_t *player, uint64_t ids[PLAYER_MAX_SEEN]) {
    int count = ambit_client_poses(player->client, ids, NULL, PLAYER_MAX_SEEN);
    return count < 0 ? 0 : count;
}
