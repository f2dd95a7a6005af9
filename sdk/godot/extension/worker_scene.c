#include "sdk/godot/extension/worker_scene.h"

#include "sdk/godot/extension/poses.h"

#include <ambit/pose.h>

int64_t scene_track(call_t *call, const argument_t *a) {
    if (!ambit_worker_holds(call->self->worker, a[0].id))
        return call_fail(call, AMBIT_ENOTFOUND, "this worker does not hold the entity");
    node_row_t *row = node_table_add(&call->self->nodes, a[0].id);
    if (!row)
        return AMBIT_ENOMEM;
    row->node = a[1].id;
    row->eye_height_m = (float)a[2].number;
    return 0;
}

int64_t scene_mark_teleport(call_t *call, const argument_t *a) {
    node_row_t *row = node_table_find(&call->self->nodes, a[0].id);
    if (!row)
        return call_fail(call, AMBIT_ENOTFOUND, "the entity has no node; use move() with `teleports`");
    row->teleports = true;
    return 0;
}

static bool pose_of_node(const native_t *self, const node_row_t *row, ambit_pose_t *pose) {
    void *node = row ? node_find(row->node) : NULL;
    transform_t transform;
    if (!node || !node_get_global_transform(node, &transform))
        return false;
    *pose = pose_from_transform(self->rotation, &transform, self->origin);
    return true;
}

// The library limits how many ancestors there are.
static ambit_pose_t absolute_pose(const native_t *self, uint64_t id) {
    ambit_worker_entity_t entity = {.size = sizeof entity};
    if (pose_of_node(self, node_table_find(&self->nodes, id), &entity.pose) ||
        ambit_worker_get_entity(self->worker, id, &entity) || !entity.parent)
        return entity.pose;
    ambit_pose_t parent = absolute_pose(self, entity.parent);
    return ambit_pose_compose(self->rotation, &parent, &entity.pose);
}

// Destroying comes first, since it takes descendants along.
static void drop_ended(call_t *call) {
    native_t *self = call->self;
    for (size_t i = 0; i < self->nodes.rows.count; i++) {
        const node_row_t *row = &self->nodes.rows.items[i];
        if (!node_find(row->node) && ambit_worker_holds(self->worker, row->entity))
            ambit_worker_destroy(self->worker, &row->entity, 1);
    }
    for (size_t i = self->nodes.rows.count; i--;) {
        node_row_t *row = &self->nodes.rows.items[i];
        if (node_find(row->node) && ambit_worker_holds(self->worker, row->entity))
            continue;
        if (variant_type(&call->result) == TYPE(NIL))
            call->result = variant_empty(TYPE(ARRAY));
        variant_append(&call->result, variant_of_int((int64_t)row->entity));
        node_table_remove(&self->nodes, row);
    }
}

int64_t scene_untrack(call_t *call, const argument_t *a) {
    node_row_t *row = node_table_find(&call->self->nodes, a[0].id);
    if (row)
        node_table_remove(&call->self->nodes, row);
    return 0;
}

// A bad pose gives a REJECTED event, so the errors of moving are not returned too.
int64_t scene_publish(call_t *call, const argument_t *a) {
    (void)a;
    native_t *self = call->self;
    uint64_t *ids = call_allocate(call, self->nodes.rows.count, sizeof *ids);
    ambit_pose_t *poses = call_allocate(call, self->nodes.rows.count, sizeof *poses);
    if (!ids || !poses)
        return AMBIT_ENOMEM;
    drop_ended(call);
    size_t count = 0;
    for (size_t i = 0; i < self->nodes.rows.count; i++) {
        node_row_t *row = &self->nodes.rows.items[i];
        ambit_worker_entity_t entity = {.size = sizeof entity};
        ambit_pose_t *pose = &poses[count];
        if (!pose_of_node(self, row, pose) || ambit_worker_get_entity(self->worker, row->entity, &entity))
            continue;
        if (entity.parent) {
            ambit_pose_t parent = absolute_pose(self, entity.parent);
            *pose = ambit_pose_relative(self->rotation, &parent, pose);
        }
        if (self->rotation == AMBIT_ROTATION_LOOK)
            pose->rotation[2] = row->eye_height_m;
        if (row->teleports)
            ambit_worker_teleport(self->worker, &row->entity, pose, 1);
        else
            ids[count++] = row->entity;
        row->teleports = false;
    }
    ambit_worker_move(self->worker, ids, poses, count);
    return 0;
}
