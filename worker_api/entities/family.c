// Parents and children: no cycle, at most AMB_MAX_DEPTH ancestors, and at most AMB_MAX_FAMILY members.
#include "worker_api/entities/store.h"

#include <ambit/pose.h>

static amb_slot_t parent_of(const amb_store_t *store, amb_slot_t slot) {
    return store->hot.items[slot].parent;
}

amb_slot_t amb_store_root(const amb_store_t *store, amb_slot_t slot) {
    while (parent_of(store, slot))
        slot = parent_of(store, slot);
    return slot;
}

uint32_t amb_store_depth(const amb_store_t *store, amb_slot_t slot) {
    uint32_t depth = 0;
    while ((slot = parent_of(store, slot)))
        depth++;
    return depth;
}

amb_slot_t amb_store_walk(const amb_store_t *store, amb_slot_t top, amb_slot_t slot) {
    amb_slot_t next = amb_store_first(store, AMB_BY_PARENT, slot);
    for (; !next && slot != top; slot = parent_of(store, slot))
        next = amb_store_next(store, AMB_BY_PARENT, slot);
    return next;
}

size_t amb_store_list_family(const amb_store_t *store, amb_slot_t top, uint64_t ids[AMB_MAX_FAMILY]) {
    size_t count = 0;
    for (amb_slot_t slot = top; slot; slot = amb_store_walk(store, top, slot))
        ids[count++] = store->hot.items[slot].id;
    return count;
}

size_t amb_family_field_bytes(const amb_store_t *store, amb_slot_t root) {
    size_t bytes = 0;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot))
        bytes += amb_stored_field_bytes(amb_store_entity(store, slot));
    return bytes;
}

static int check_parent(const amb_store_t *store, amb_slot_t top, amb_slot_t parent) {
    for (amb_slot_t ancestor = parent; ancestor; ancestor = parent_of(store, ancestor))
        if (ancestor == top)
            return AMBIT_ECYCLE;
    uint32_t old_depth = amb_store_depth(store, top), new_depth = amb_store_depth(store, parent) + 1;
    size_t members = 0;
    for (amb_slot_t slot = top; slot; slot = amb_store_walk(store, top, slot), members++)
        if (amb_store_depth(store, slot) - old_depth + new_depth > AMB_MAX_DEPTH)
            return AMBIT_ELIMIT;
    amb_slot_t root = amb_store_root(store, parent);
    if (root == amb_store_root(store, top))
        return 0;
    for (amb_slot_t slot = root; slot; slot = amb_store_walk(store, root, slot))
        members++;
    return members > AMB_MAX_FAMILY ? AMBIT_ELIMIT : 0;
}

ambit_pose_t amb_store_absolute_pose(const amb_store_t *store, amb_slot_t slot) {
    ambit_pose_t pose = amb_store_pose(store, slot);
    while ((slot = parent_of(store, slot))) {
        ambit_pose_t above = amb_store_pose(store, slot);
        pose = ambit_pose_compose(store->terms.rotation, &above, &pose);
    }
    return pose;
}

static ambit_pose_t pose_under(const amb_store_t *store, amb_slot_t slot, amb_slot_t parent) {
    if (parent == parent_of(store, slot))
        return amb_store_pose(store, slot);
    ambit_pose_t pose = amb_store_absolute_pose(store, slot);
    if (!parent)
        return pose;
    ambit_pose_t above = amb_store_absolute_pose(store, parent);
    return ambit_pose_relative(store->terms.rotation, &above, &pose);
}

static bool is_rotated(const amb_store_t *store, amb_slot_t slot) {
    for (; slot; slot = parent_of(store, slot)) {
        ambit_pose_t pose = amb_store_pose(store, slot);
        if (pose.rotation[0] != 0 || pose.rotation[1] != 0 || pose.rotation[2] != 0)
            return true;
    }
    return false;
}

// Until a gateway has named the world's kind of rotation, only poses that are not rotated can be composed.
static bool can_keep_in_place(const amb_store_t *store, amb_slot_t slot, amb_slot_t parent) {
    return store->terms.rotation != AMBIT_ROTATION_ANY || parent == parent_of(store, slot) ||
           (!is_rotated(store, slot) && !is_rotated(store, parent));
}

int amb_store_set_parent(amb_store_t *store, amb_slot_t slot, amb_slot_t parent, const ambit_pose_t *pose) {
    int error = parent ? check_parent(store, slot, parent) : 0;
    if (error)
        return error;
    if (!pose && !can_keep_in_place(store, slot, parent))
        return AMBIT_ENOTCONNECTED;
    ambit_pose_t placed = pose ? *pose : pose_under(store, slot, parent);
    if (parent == parent_of(store, slot)) {
        amb_pose_rows_t row = {.ids = &amb_store_entity(store, slot)->id, .large = &placed, .count = 1};
        return amb_store_move(store, &row, &(size_t){0});
    }
    uint64_t region = 0;
    error = amb_store_check_pose(store, &placed, !parent, &region);
    if (error)
        return error;
    if (!amb_store_reserve_key(store, parent ? AMB_BY_PARENT : AMB_BY_REGION))
        return AMBIT_ENOMEM;
    amb_store_mark_family_dirty(store, slot); // the family that it leaves
    amb_store_detach(store, slot);
    amb_store_put_pose(store, slot, &placed);
    amb_store_attach(store, slot, parent, region);
    amb_store_mark_changed(store, slot);
    return 0;
}
