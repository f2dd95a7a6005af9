#include "player.h"

enum { MAX_TARGETS = 8, NEAR_MISS_M = 2 };

static const double NOTICEABLE_M = 0.01;

// The worker's pose is the truth as of one input. The inputs sent since are played again on top of it.
static void reconcile(player_t *player, const ambit_client_event_t *echo) {
    if (echo->entity != player->mover || echo->number < player->first_for_mover)
        return;
    player->applied = echo->number;
    player->confirmed = echo->pose;
    ambit_pose_t pose = echo->pose;
    const ambit_client_input_t *unapplied;
    int count = ambit_client_unapplied(player->client, player->mover, &unapplied);
    for (int i = 0; i < count; i++) {
        arena_step_input_t input;
        if (!arena_decode_step_input(ambit_client_schema(player->client), unapplied[i].data,
                                     unapplied[i].data_size, &input))
            pose = arena_step(player->mover_kind, pose, input);
    }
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
    arena_shot_event_t shot;
    arena_kill_event_t kill;
    if (arena_client_read_shot(player->client, event, &shot))
        player->tracers[player->tracer_total++ % PLAYER_RECENT] =
            (tracer_t){shot, event->entity, player->steps};
    else if (arena_client_read_kill(player->client, event, &kill))
        player->kills[player->kill_total++ % PLAYER_RECENT] = kill;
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

void player_draw(player_t *player) {
    ambit_camera_t camera = {.size = sizeof camera, .want_absolute = true, .entity = player->avatar};
    player->frame = (ambit_client_frame_t){.size = sizeof player->frame};
    ambit_client_draw(player->client, &camera, &player->frame);
}

// A shot also says how the frame drew its targets, and the worker rewinds them to exactly that. Each costs a
// few bytes, so it names only the fighters near the line of fire.
static int64_t send_shot(const player_t *player, const arena_step_input_t *input, ambit_vec3_t from) {
    const ambit_client_frame_t *frame = &player->frame;
    uint64_t targets[MAX_TARGETS];
    size_t count = 0;
    for (uint32_t i = 0; i < frame->count && count < MAX_TARGETS; i++) {
        double x = frame->absolute[i].position.x - from.x, z = frame->absolute[i].position.z - from.z;
        double along_m = -x * sin(input->aim) - z * cos(input->aim);
        double aside_m = fabs(x * cos(input->aim) - z * sin(input->aim));
        bool is_other = frame->kinds[i] == ARENA_KIND_FIGHTER && frame->ids[i] != player->avatar;
        if (is_other && along_m >= 0 && along_m < ARENA_SHOT_RANGE_M && aside_m < NEAR_MISS_M)
            targets[count++] = frame->ids[i];
    }
    return arena_client_shoot_step(player->client, player->mover, input, targets, count);
}

void player_step(player_t *player, arena_step_input_t input) {
    player->steps++;
    if (!player->mover)
        return;
    ambit_pose_t next = arena_step(player->mover_kind, player->predicted, input);
    int64_t number = input.fire ? send_shot(player, &input, next.position)
                                : arena_client_send_step(player->client, player->mover, &input);
    if (number < 0)
        return;
    player->sent = (uint64_t)number;
    player->predicted = next;
}

void player_heal(player_t *player) {
    arena_client_send_heal(player->client, player->avatar);
}

void player_fire_at(const player_t *player, ambit_vec3_t point, arena_step_input_t *input) {
    ambit_vec3_t from = arena_step(player->mover_kind, player->predicted, *input).position;
    input->aim = arena_aim(point.x - from.x, point.z - from.z);
    input->fire = true;
}

sighting_t player_sighting(const player_t *player, uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    ambit_client_get_entity(player->client, id, &entity);
    arena_badge_t badge;
    int32_t health;
    arena_inventory_t bag;
    bool has_badge = !arena_client_get_badge(player->client, id, &badge);
    bool has_health = !arena_client_get_health(player->client, id, &health);
    bool has_bag = !arena_client_get_inventory(player->client, id, &bag);
    sighting_t sighting = {
        .id = entity.id,
        .parent = entity.parent,
        .kind = entity.kind,
        .pose = entity.absolute,
        .team = has_badge ? badge.team : -1,
        .health = has_health ? health : -1,
        .ammo = has_bag ? bag.ammo : -1,
        .medkits = has_bag ? bag.medkits : -1,
    };
    // Another player chose this name, and it must not steer our terminal.
    for (size_t i = 0; badge.name[i]; i++)
        sighting.name[i] = (char)(badge.name[i] >= ' ' && badge.name[i] <= '~' ? badge.name[i] : '?');
    return sighting;
}

int player_view(const player_t *player, uint64_t ids[PLAYER_MAX_SEEN]) {
    int count = ambit_client_poses(player->client, ids, NULL, PLAYER_MAX_SEEN);
    return count < 0 ? 0 : count;
}
