#include "border.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// As far as a shot carries from a fighter that has crossed the border and is not yet handed over.
enum { LOOKOUT_M = ARENA_SHOT_RANGE_M + 6 };

const ambit_box_t *border_area(side_t side) {
    static const ambit_box_t WEST = {{-INFINITY, -INFINITY, -INFINITY}, {0, INFINITY, INFINITY}};
    static const ambit_box_t EAST = {{0, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    return side == SIDE_WHOLE ? NULL : side == SIDE_WEST ? &WEST : &EAST;
}

static int open_lookout(border_t *border, const uint8_t *token) {
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.history = false;
    int error = ambit_client_open(&options, &border->lookout);
    if (error)
        return error;
    ambit_focus_t strip = {
        .kind = AMBIT_FOCUS_BOX,
        .box = {{-LOOKOUT_M, -1, -ARENA_HALF_DEPTH_M - 1}, {LOOKOUT_M, 2, ARENA_HALF_DEPTH_M + 1}},
    };
    return ambit_client_set_foci(border->lookout, &strip, 1);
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
    const uint8_t *badge;
    bool has_badge = ambit_client_get_field(border->lookout, id, ARENA_FIELD_BADGE, &badge) > 0;
    scene_add(scene, (figure_t){id, entity.kind, has_badge ? badge[0] : 0, entity.absolute.position});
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
    uint8_t message[1 + sizeof shooter] = {ARENA_MESSAGE_HIT};
    memcpy(message + 1, &shooter, sizeof shooter);
    if (border->lookout)
        ambit_client_send_message(border->lookout, victim, message, sizeof message);
}

void border_close(border_t *border) {
    ambit_client_close(border->lookout);
    border->lookout = NULL;
}
