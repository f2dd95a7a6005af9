// The public interface: the view as it stands, and as it is drawn.
#include "base/struct_size.h"
#include "client_api/client.h"

#include "grid/vec3.h"

#include <stdio.h>

int ambit_client_get_world(const ambit_client_t *client, ambit_client_world_t *world) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_client_world_t, world), &client->session.log);
    if (error)
        return error;
    const amb_replica_t *replica = &client->replica;
    if (!replica->has_world)
        return AMBIT_ENOTCONNECTED;
    const amb_pose_format_t *format = &replica->world.format;
    ambit_client_world_t current = {.size = sizeof current,
                                    .profile = format->profile,
                                    .rotation = format->rotation,
                                    .free_focus = replica->seat.free_focus,
                                    .resolution_m = format->resolution_m,
                                    .tick_rate = replica->world.tick_rate,
                                    .max_radius_m = replica->seat.max_radius_m,
                                    .player = replica->world.player,
                                    .avatar = replica->seat.avatar};
    snprintf(current.name, sizeof current.name, "%s", replica->world.name);
    snprintf(current.codec, sizeof current.codec, "%s", amb_codec_name(format->codec));
    *world = current;
    return 0;
}

bool ambit_client_view_is_complete(const ambit_client_t *client) {
    return client->replica.complete;
}

static uint32_t fields_for_handler(const ambit_client_t *client, uint64_t id) {
    uint32_t fields = 0;
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++)
        fields |= (uint32_t)(ambit_client_get_field(client, id, index, NULL) >= 0) << index;
    return fields;
}

int ambit_client_get_entity(const ambit_client_t *client, uint64_t id, ambit_client_entity_t *entity) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_client_entity_t, entity), &client->session.log);
    if (error)
        return error;
    const amb_view_t *view = &client->replica.view;
    const amb_entity_t *held = amb_view_find(view, id);
    const amb_earlier_value_t *gone = amb_events_find_earlier(view->events, id, AMB_EARLIER_ENTITY);
    if (gone)
        memcpy(entity, view->events->earlier.bytes.items + gone->at, sizeof *entity);
    else if (held)
        *entity = amb_view_entity(view, held);
    else
        return AMBIT_ENOTFOUND;
    if (view->events->is_handling)
        entity->fields = fields_for_handler(client, id);
    return 0;
}

int ambit_client_get_field(const ambit_client_t *client, uint64_t id, uint32_t index, const uint8_t **data) {
    const amb_entity_t *entity = amb_view_find(&client->replica.view, id);
    size_t size = 0;
    const amb_events_t *events = &client->replica.events;
    bool is_readable = entity && !(entity->stale && events->is_handling);
    const uint8_t *value = is_readable ? amb_view_field(&client->replica.view, entity, index, &size) : NULL;
    const amb_earlier_value_t *earlier =
        index < AMB_MAX_FIELDS ? amb_events_find_earlier(events, id, index) : NULL;
    if (earlier) {
        value = earlier->exists ? events->earlier.bytes.items + earlier->at : NULL;
        size = earlier->size;
    }
    if (data)
        *data = value;
    return value ? (int)size : AMBIT_ENOTFOUND;
}

size_t ambit_client_entity_count(const ambit_client_t *client) {
    return client->replica.view.entities.count;
}

int ambit_client_poses(const ambit_client_t *client, uint64_t *ids, ambit_pose_t *poses, size_t capacity) {
    const amb_view_t *view = &client->replica.view;
    if (view->entities.count > capacity)
        return AMBIT_ECAPACITY;
    for (size_t i = 0; i < view->entities.count; i++) {
        if (ids)
            ids[i] = view->entities.items[i]->id;
        if (poses)
            poses[i] = amb_view_absolute_pose(view, view->entities.items[i]);
    }
    return (int)view->entities.count;
}

int ambit_client_posesf(ambit_client_t *client, uint64_t *ids, ambit_posef_t *poses, size_t capacity) {
    const amb_view_t *view = &client->replica.view;
    int error = amb_client_check_float_policy(client, __func__);
    int count = error ? error : ambit_client_poses(client, ids, NULL, capacity);
    for (int i = 0; poses && i < count; i++) {
        ambit_pose_t pose = amb_view_absolute_pose(view, view->entities.items[i]);
        poses[i] = amb_pose_narrow(&pose);
    }
    return count;
}

int ambit_client_counts(const ambit_client_t *client, ambit_count_t *counts, size_t capacity) {
    return amb_counts_list(&client->replica.counts, counts, capacity);
}

int ambit_client_draw(ambit_client_t *client, const ambit_camera_t *camera, ambit_client_frame_t *frame) {
    int error = amb_check_size_logged(AMB_STRUCT(ambit_camera_t, camera), &client->session.log);
    if (!error)
        error = amb_check_size_logged(AMB_STRUCT(ambit_client_frame_t, frame), &client->session.log);
    if (error)
        return error;
    if (!client->replica.view.scene)
        return AMBIT_EINVAL;
    ambit_client_frame_t drawn;
    error = amb_scene_draw(&client->replica.scene, camera, amb_client_now_ns(client), &drawn);
    if (error)
        return error;
    drawn.size = sizeof drawn;
    *frame = drawn;
    return 0;
}

int ambit_client_draw_field(const ambit_client_t *client, uint64_t id, uint32_t index, ambit_blend_t *blend) {
    const amb_view_t *view = &client->replica.view;
    if (!view->scene || !blend)
        return AMBIT_EINVAL;
    const amb_entity_t *entity = amb_view_find(view, id);
    return amb_scene_blend(view->scene, id, entity ? entity->track : NULL, index, blend) ? 0
                                                                                         : AMBIT_ENOTFOUND;
}

int ambit_client_set_origin(ambit_client_t *client, ambit_origin_mode_t mode, double cell_m,
                            double hysteresis_m) {
    ambit_origin_t trial = {.mode = mode, .cell_m = cell_m, .hysteresis_m = hysteresis_m};
    int error = ambit_origin_update(&trial, (ambit_vec3_t){0}, NULL);
    if (error < 0)
        return error;
    ambit_origin_t *origin = &client->replica.scene.origin;
    origin->mode = mode;
    origin->cell_m = cell_m;
    origin->hysteresis_m = hysteresis_m;
    return 0;
}
