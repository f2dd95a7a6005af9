// Poses in the world's own precision, and the loop that moves thousands of them a tick.
#include "worker_api/entities/store.h"

#include "base/compiler.h"
#include "grid/locate.h"
#include "grid/vec3.h"

#include <string.h>

// The loop is compiled once for each pair of precisions, so that no entity pays for a choice between them.
#define SPECIALIZED static AMB_ALWAYS_INLINE

static bool is_compact(const amb_store_t *store) {
    return store->terms.profile == AMBIT_PROFILE_COMPACT;
}

ambit_pose_t amb_store_pose(const amb_store_t *store, amb_slot_t slot) {
    return is_compact(store) ? amb_pose_widen(&store->compact.items[slot]) : store->large.items[slot];
}

void amb_store_put_pose(amb_store_t *store, amb_slot_t slot, const ambit_pose_t *pose) {
    if (is_compact(store))
        store->compact.items[slot] = amb_pose_narrow(pose);
    else
        store->large.items[slot] = *pose;
}

ambit_pose_t amb_pose_row(const amb_pose_rows_t *rows, size_t at) {
    return rows->large ? rows->large[at] : amb_pose_widen(&rows->compact[at]);
}

SPECIALIZED int check_pose(const amb_store_terms_t *terms, ambit_vec3_t position, const float rotation[4],
                           bool root, uint64_t *region) {
    // Times zero, NaN and infinity give NaN and everything else gives zero.
    if (rotation[0] * 0 + rotation[1] * 0 + rotation[2] * 0 + rotation[3] * 0 != 0)
        return AMBIT_ENOTFINITE;
    double limit = terms->max_coordinate_m;
    if (!(fabs(position.x) <= limit && fabs(position.y) <= limit && fabs(position.z) <= limit))
        return amb_vec3_is_finite(position) ? AMBIT_ERANGE : AMBIT_ENOTFINITE;
    return root ? amb_locate(&terms->grid, &position, region) : 0;
}

int amb_store_check_pose(const amb_store_t *store, const ambit_pose_t *pose, bool root, uint64_t *region) {
    // The region must be that of the position as the gateway will get it.
    ambit_vec3_t position =
        is_compact(store) ? amb_vec3_widen(amb_vec3_narrow(pose->position)) : pose->position;
    int error = check_pose(&store->terms, position, pose->rotation, root, region);
    return error && amb_vec3_is_finite(pose->position) && !amb_vec3_is_finite(position) ? AMBIT_ERANGE
                                                                                        : error;
}

static int change_region(amb_store_t *store, amb_slot_t slot, uint64_t region) {
    if (!amb_store_reserve_key(store, AMB_BY_REGION))
        return AMBIT_ENOMEM;
    amb_store_detach(store, slot);
    amb_store_attach(store, slot, 0, region);
    amb_store_mark_family_dirty(store, slot);
    return 0;
}

SPECIALIZED int record_move(amb_store_t *store, amb_slot_t slot, ambit_vec3_t position,
                            const float rotation[4]) {
    amb_hot_state_t *hot = &store->hot.items[slot];
    uint64_t region = hot->region;
    int error = check_pose(&store->terms, position, rotation, !hot->parent, &region);
    if (!error && region != hot->region)
        error = change_region(store, slot, region);
    if (!error)
        amb_store_mark_moved(store, slot);
    return error;
}

// Bits are compared, not values: the exact codec tells 0 from -0.
SPECIALIZED bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

SPECIALIZED int move_large(amb_store_t *store, amb_slot_t slot, const ambit_pose_t *pose) {
    if (same_bits(&store->large.items[slot], pose, sizeof *pose))
        return 0;
    int error = record_move(store, slot, pose->position, pose->rotation);
    if (!error)
        store->large.items[slot] = *pose;
    return error;
}

SPECIALIZED int move_compact(amb_store_t *store, amb_slot_t slot, const ambit_posef_t *pose) {
    if (same_bits(&store->compact.items[slot], pose, sizeof *pose))
        return 0;
    int error = record_move(store, slot, amb_vec3_widen(pose->position), pose->rotation);
    if (!error)
        store->compact.items[slot] = *pose;
    return error;
}

SPECIALIZED amb_slot_t find_after(amb_store_t *store, amb_slot_t last, uint64_t id) {
    amb_hot_state_t *hot = store->hot.items;
    if (hot[hot[last].successor].id != id || !id)
        hot[last].successor = amb_store_find(store, id);
    return hot[last].successor;
}

SPECIALIZED int move_row(amb_store_t *store, amb_slot_t slot, const amb_pose_rows_t *rows, size_t at,
                         bool from_floats, bool to_floats) {
    if (from_floats == to_floats)
        return to_floats ? move_compact(store, slot, &rows->compact[at])
                         : move_large(store, slot, &rows->large[at]);
    if (from_floats) {
        ambit_pose_t pose = amb_pose_widen(&rows->compact[at]);
        return move_large(store, slot, &pose);
    }
    ambit_posef_t pose = amb_pose_narrow(&rows->large[at]);
    return move_compact(store, slot, &pose);
}

SPECIALIZED int move_rows(amb_store_t *store, const amb_pose_rows_t *rows, size_t *stopped_at,
                          bool from_floats, bool to_floats) {
    int error = 0;
    size_t at = *stopped_at;
    amb_slot_t slot = store->last_moved;
    for (; at < rows->count; at++) {
        slot = find_after(store, slot, rows->ids[at]);
        error = slot ? move_row(store, slot, rows, at, from_floats, to_floats) : AMBIT_ENOTFOUND;
        if (error)
            break;
    }
    store->last_moved = slot;
    *stopped_at = at;
    return error;
}

int amb_store_move(amb_store_t *store, const amb_pose_rows_t *rows, size_t *at) {
    if (!store->slots)
        return AMBIT_ENOTFOUND;
    if (is_compact(store))
        return rows->large ? move_rows(store, rows, at, false, true) : move_rows(store, rows, at, true, true);
    return rows->large ? move_rows(store, rows, at, false, false) : move_rows(store, rows, at, true, false);
}
