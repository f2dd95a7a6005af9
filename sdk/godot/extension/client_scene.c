#include "sdk/godot/extension/client_scene.h"

#include "sdk/godot/extension/poses.h"

#include <string.h>

typedef struct changes {
    variant_t gone, added; // Arrays, or both null while nothing has changed
} changes_t;

static changes_t *begin(changes_t *changes) {
    if (variant_type(&changes->gone) == TYPE(NIL))
        *changes = (changes_t){variant_empty(TYPE(ARRAY)), variant_empty(TYPE(ARRAY))};
    return changes;
}

static void introduce(const native_t *self, node_row_t *row, uint16_t kind, const ambit_posef_t *pose,
                      changes_t *changes) {
    if (row->frame)
        variant_append(&begin(changes)->gone, variant_of_int((int64_t)row->entity));
    *row = (node_row_t){.entity = row->entity, .kind = kind};
    transform_t transform = transform_from_render(self->rotation, pose, (ambit_vec3f_t){1, 1, 1});
    variant_t entry = variant_empty(TYPE(ARRAY));
    variant_append(&entry, variant_of_int((int64_t)row->entity));
    variant_append(&entry, variant_of_int(kind));
    variant_append(&entry, variant_of(TYPE(TRANSFORM3D), &transform));
    variant_append(&begin(changes)->added, entry);
}

static void place(const native_t *self, node_row_t *row, const ambit_posef_t *pose) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a zero of the other sign costs only a move
    if (row->is_placed && memcmp(&row->drawn, pose, sizeof *pose) == 0)
        return;
    void *node = node_find(row->node);
    if (!node)
        return;
    transform_t transform = transform_from_render(self->rotation, pose, row->scale);
    node_set_transform(node, &transform);
    row->drawn = *pose;
    row->is_placed = true;
}

static void drop_absent(native_t *self, changes_t *changes) {
    for (size_t i = self->nodes.rows.count; i--;) {
        node_row_t *row = &self->nodes.rows.items[i];
        if (row->frame == self->frame)
            continue;
        variant_append(&begin(changes)->gone, variant_of_int((int64_t)row->entity));
        node_table_remove(&self->nodes, row);
    }
}

static variant_t describe(const ambit_client_frame_t *frame, ambit_vec3f_t shift, changes_t *changes) {
    const double origin[] = {frame->origin.x, frame->origin.y, frame->origin.z};
    variant_t result = variant_empty(TYPE(DICTIONARY));
    variant_put(&result, "origin", variant_of_doubles(origin, 3));
    variant_put(&result, "shift", variant_of(TYPE(VECTOR3), &shift));
    variant_put(&result, "gone", begin(changes)->gone);
    variant_put(&result, "new", changes->added);
    return result;
}

int64_t scene_draw(call_t *call, const argument_t *a) {
    native_t *self = call->self;
    ambit_client_world_t world = {.size = sizeof world};
    if (ambit_client_get_world(self->client, &world) == 0)
        self->rotation = world.rotation;
    ambit_camera_t camera = {.size = sizeof camera, .entity = a[0].id, .position = a[1].point};
    ambit_client_frame_t frame = {.size = sizeof frame};
    int error = ambit_client_draw(self->client, &camera, &frame);
    if (error)
        return error;
    // Not the frame's shift, which after a new open starts from zero again.
    ambit_vec3f_t shift = ambit_point_to_render(self->origin, frame.origin);
    self->origin = frame.origin;
    self->frame++;

    changes_t changes = {0};
    for (uint32_t i = 0; i < frame.count; i++) {
        node_row_t *row = node_table_add(&self->nodes, frame.ids[i]);
        if (!row || row->frame == self->frame)
            continue; // without memory for its row, an entity waits for the next frame
        if (!row->frame || row->kind != frame.wide_kinds[i])
            introduce(self, row, frame.wide_kinds[i], &frame.render[i], &changes);
        row->frame = self->frame;
        place(self, row, &frame.render[i]);
    }
    drop_absent(self, &changes);
    if (shift.x == 0 && shift.y == 0 && shift.z == 0 && variant_type(&changes.gone) == TYPE(NIL))
        return 0;
    return call_return(call, describe(&frame, shift, &changes));
}

int64_t scene_attach(call_t *call, const argument_t *a) {
    node_row_t *row = node_table_find(&call->self->nodes, a[0].id);
    const ambit_vec3f_t *scale = variant_peek(a[2].variant, TYPE(VECTOR3));
    if (!row || !scale)
        return row ? AMBIT_EINVAL : AMBIT_ENOTFOUND;
    row->node = a[1].id;
    row->scale = *scale;
    row->is_placed = false;
    return 0;
}

int64_t scene_detach(call_t *call, const argument_t *a) {
    node_row_t *row = node_table_find(&call->self->nodes, a[0].id);
    if (row)
        row->node = 0;
    return 0;
}
