#include "border.h"

#include "arena_client.h"

#include <inttypes.h>
#include <stdio.h>

const ambit_box_t *border_area(side_t side) {
    static const ambit_box_t WEST = {{-INFINITY, -INFINITY, -INFINITY}, {0, INFINITY, INFINITY}};
    static const ambit_box_t EAST = {{0, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    return side == SIDE_WHOLE ? NULL : side == SIDE_WEST ? &WEST : &EAST;
}

static int open_lookout(border_t *border, const uint8_t *token) {
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.schema = arena_descriptor();
    options.history = false;
    int error = ambit_client_open(&options, &border->lookout);
    if (error)
        return error;
    ambit_focus_t arena = {
        .kind = AMBIT_FOCUS_BOX,
        .box = {{-ARENA_HALF_WIDTH_M - 1, -1, -ARENA_HALF_DEPTH_M - 1},
                {ARENA_HALF_WIDTH_M + 1, 2, ARENA_HALF_DEPTH_M + 1}},
    };
    return ambit_client_set_foci(border->lookout, &arena, 1);
}

static void take_token(border_t *border, const ambit_worker_event_t *event) {
    int error = event->error;
    if (!error)
        error = border->lookout ? ambit_client_set_token(border->lookout, event->data, event->data_size)
                                : open_lookout(border, event->data);
    if (error)
        fprintf(stderr, "cannot look across the border: %s\n", ambit_strerror(error));
    border->awaits_token = false;
}

void border_handle(border_t *border, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_TOKEN)
        take_token(border, event);
    else if (event->type == AMBIT_WORKER_UNLINKED)
        border->awaits_token = false; // the answer may have gone with the link
    else if (event->type == AMBIT_WORKER_PLAYER_ARRIVED)
        fprintf(stderr, "player %" PRIu64 " came over from %s\n", event->player, event->peer);
}

static void poll_lookout(border_t *border) {
    int error = ambit_client_poll(border->lookout);
    for (ambit_client_event_t event; ambit_client_next_event(border->lookout, &event);) {
        if (event.type == AMBIT_CLIENT_VIEW_COMPLETE)
            fprintf(stderr, "looking across the border\n");
        else if (event.type == AMBIT_CLIENT_NOTICE || event.type == AMBIT_CLIENT_CLOSED)
            fprintf(stderr, "the lookout: %s\n", event.text);
    }
    if (error)
        border_close(border);
}

static void add_foreigner(const border_t *border, uint64_t id, scene_t *scene) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    if (ambit_worker_holds(border->worker, id) || ambit_client_get_entity(border->lookout, id, &entity))
        return;
    arena_badge_t badge;
    arena_client_get_badge(border->lookout, id, &badge);
    scene_add(scene, (figure_t){id, entity.kind, badge.team, entity.absolute.position});
}

void border_look(border_t *border, scene_t *scene) {
    if (border->side == SIDE_WHOLE)
        return;
    if (border->lookout)
        poll_lookout(border);
    if (!border->lookout || ambit_client_state(border->lookout) == AMBIT_CLIENT_STATE_NEEDS_TOKEN) {
        if (!border->awaits_token)
            border->awaits_token = !ambit_worker_request_token(border->worker, NULL);
        return;
    }
    uint64_t ids[SCENE_CAPACITY];
    int count = ambit_client_poses(border->lookout, ids, NULL, SCENE_CAPACITY);
    for (int i = 0; i < count; i++)
        add_foreigner(border, ids[i], scene);
}

void border_send_hit(border_t *border, uint64_t victim, uint64_t shooter) {
    if (border->lookout)
        arena_client_send_hit(border->lookout, victim, &(arena_hit_message_t){shooter});
}

void border_close(border_t *border) {
    ambit_client_close(border->lookout);
    border->lookout = NULL;
}
