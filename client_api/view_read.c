// The view on its way out to the application: poses are decoded only here, when somebody asks.
#include "client_api/view.h"

const amb_motion_t *amb_view_shown(const amb_view_t *view, const amb_entity_t *entity) {
    if (entity->stale || view->motions.items[entity->handle].behind)
        return amb_view_kept(view, entity);
    return &view->motions.items[entity->handle];
}

ambit_pose_t amb_view_local_pose(const amb_view_t *view, const amb_entity_t *entity) {
    return amb_pose_decode(&view->format, &amb_view_shown(view, entity)->coded);
}

ambit_pose_t amb_view_absolute_pose(const amb_view_t *view, const amb_entity_t *entity) {
    ambit_pose_t pose = amb_view_local_pose(view, entity);
    for (const amb_entity_t *ancestor = entity->parent; ancestor; ancestor = ancestor->parent) {
        ambit_pose_t carrier = amb_view_local_pose(view, ancestor);
        pose = ambit_pose_compose(view->format.rotation, &carrier, &pose);
    }
    return pose;
}

ambit_client_event_t amb_view_describe(const amb_view_t *view, const amb_entity_t *entity,
                                       ambit_client_event_type_t type) {
    return (ambit_client_event_t){.type = type,
                                  .entity = entity->id,
                                  .parent = entity->parent ? entity->parent->id : 0,
                                  .kind = entity->kind,
                                  .flags = entity->flags,
                                  .time_ns = amb_view_shown(view, entity)->time_ns,
                                  .pose = amb_view_local_pose(view, entity)};
}

bool amb_view_next_event(amb_view_t *view, ambit_client_event_t *event) {
    const amb_queued_event_t *queued = amb_events_next(view->events, event);
    if (queued && !queued->described) {
        view->motions.items[queued->where].update_place = 0;
        *event = amb_view_describe(view, view->handles.items[queued->where], AMBIT_CLIENT_UPDATE);
    }
    return queued != NULL;
}
