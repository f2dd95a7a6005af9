// What the application reads from the view. Poses are decoded here, on demand.
#include "client_api/view/view.h"

#include "proto/kind.h"

const amb_pose_state_t *amb_view_shown(const amb_view_t *view, const amb_entity_t *entity) {
    if (entity->stale || view->poses.items[entity->handle].behind)
        return amb_view_saved(view, entity);
    return &view->poses.items[entity->handle];
}

const amb_sampled_t *amb_view_sampled(const amb_view_t *view, const amb_entity_t *entity) {
    return entity->stale || view->poses.items[entity->handle].behind ? entity->saved_sampled
                                                                     : entity->sampled;
}

const uint8_t *amb_view_field(const amb_view_t *view, const amb_entity_t *entity, uint32_t index,
                              size_t *size) {
    const uint8_t *sampled = amb_sampled_get(amb_view_sampled(view, entity), index, size);
    return sampled ? sampled : amb_fields_get(&entity->fields, index, size);
}

ambit_pose_t amb_view_local_pose(const amb_view_t *view, const amb_entity_t *entity) {
    return amb_pose_decode(&view->format, &amb_view_shown(view, entity)->coded);
}

ambit_pose_t amb_view_absolute_pose(const amb_view_t *view, const amb_entity_t *entity) {
    ambit_pose_t pose = amb_view_local_pose(view, entity);
    for (const amb_entity_t *ancestor = entity->parent; ancestor; ancestor = ancestor->parent) {
        ambit_pose_t parent_pose = amb_view_local_pose(view, ancestor);
        pose = ambit_pose_compose(view->format.rotation, &parent_pose, &pose);
    }
    return pose;
}

ambit_client_event_t amb_view_describe(const amb_view_t *view, const amb_entity_t *entity,
                                       ambit_client_event_type_t type) {
    return (ambit_client_event_t){.type = type,
                                  .entity = entity->id,
                                  .parent = entity->parent ? entity->parent->id : 0,
                                  .kind = amb_kind_byte(entity->kind),
                                  .wide_kind = entity->kind,
                                  .flags = entity->flags,
                                  .time_ns = amb_view_shown(view, entity)->time_ns,
                                  .pose = amb_view_local_pose(view, entity)};
}

ambit_client_entity_t amb_view_entity(const amb_view_t *view, const amb_entity_t *entity) {
    const amb_pose_state_t *state = amb_view_shown(view, entity);
    const amb_sampled_t *sampled = amb_view_sampled(view, entity);
    return (ambit_client_entity_t){.size = sizeof(ambit_client_entity_t),
                                   .fields = entity->fields.present | (sampled ? sampled->present : 0),
                                   .sampled_fields = sampled ? sampled->present : 0,
                                   .id = entity->id,
                                   .parent = entity->parent ? entity->parent->id : 0,
                                   .kind = amb_kind_byte(entity->kind),
                                   .wide_kind = entity->kind,
                                   .flags = entity->flags,
                                   .owned = entity->owned,
                                   .resting = state->resting,
                                   .time_ns = state->time_ns,
                                   .local = amb_view_local_pose(view, entity),
                                   .absolute = amb_view_absolute_pose(view, entity)};
}

bool amb_view_next_event(amb_view_t *view, ambit_client_event_t *event) {
    const amb_queued_event_t *queued = amb_events_next(view->events, event);
    if (queued && !queued->is_stored) {
        view->poses.items[queued->where].queued_update = 0;
        *event = amb_view_describe(view, view->handles.items[queued->where], AMBIT_CLIENT_UPDATE);
    }
    return queued != NULL;
}
