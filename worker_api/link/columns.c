// From a list of slots to the packed columns of Poses.
#include "worker_api/link/feed.h"

#include <ambit/pose.h>

enum { MAX_ROWS = 65536 }; // in one message: 3 MiB at most

void amb_columns_free(amb_columns_t *columns) {
    amb_array_free(&columns->slots);
    amb_array_free(&columns->applied);
    amb_array_free(&columns->ids);
    amb_array_free(&columns->large);
    amb_array_free(&columns->compact);
    amb_array_free(&columns->rotations);
}

// Copying all four rotation floats, and letting the next row overwrite the unused ones, needs no branch.
static void gather_large(amb_columns_t *columns, const amb_store_t *store, const amb_slot_t *slots,
                         size_t rows, size_t floats) {
    for (size_t row = 0; row < rows; row++) {
        const ambit_pose_t *pose = &store->large.items[slots[row]];
        memcpy(&columns->large.items[3 * row], &pose->position, sizeof pose->position);
        memcpy(&columns->rotations.items[floats * row], pose->rotation, sizeof pose->rotation);
    }
}

static void gather_compact(amb_columns_t *columns, const amb_store_t *store, const amb_slot_t *slots,
                           size_t rows, size_t floats) {
    for (size_t row = 0; row < rows; row++) {
        const ambit_posef_t *pose = &store->compact.items[slots[row]];
        memcpy(&columns->compact.items[3 * row], &pose->position, sizeof pose->position);
        memcpy(&columns->rotations.items[floats * row], pose->rotation, sizeof pose->rotation);
    }
}

static bool write_poses(amb_columns_t *columns, const amb_store_t *store, const amb_slot_t *slots,
                        size_t rows, amb_commit_writer_t *commit) {
    bool compact = store->terms.profile == AMBIT_PROFILE_COMPACT;
    size_t floats = ambit_rotation_floats(store->terms.rotation);
    if (!amb_array_reserve(&columns->ids, rows) ||
        !amb_array_reserve(&columns->rotations, floats * rows + 4) ||
        !(compact ? amb_array_reserve(&columns->compact, 3 * rows)
                  : amb_array_reserve(&columns->large, 3 * rows)))
        return false;
    for (size_t row = 0; row < rows; row++) {
        // A removed entity's last pose is sent too, and its mover has no id any more.
        uint64_t id = store->movers.items[slots[row]].id;
        columns->ids.items[row] = id ? id : amb_store_entity(store, slots[row])->id;
    }
    (compact ? gather_compact : gather_large)(columns, store, slots, rows, floats);
    Amb__Link__Poses poses = AMB__LINK__POSES__INIT;
    poses.ids = columns->ids.items;
    poses.n_ids = rows;
    poses.large = columns->large.items;
    poses.n_large = compact ? 0 : 3 * rows;
    poses.compact = columns->compact.items;
    poses.n_compact = compact ? 3 * rows : 0;
    poses.rotations = columns->rotations.items;
    poses.n_rotations = floats * rows;
    amb_commit_add(commit, AMB_CHANGES_POSES, &poses.base);
    return true;
}

bool amb_columns_write(amb_columns_t *columns, const amb_store_t *store, amb_commit_writer_t *commit) {
    bool written = true;
    for (size_t at = 0; at < columns->slots.count && written; at += MAX_ROWS) {
        size_t left = columns->slots.count - at;
        written =
            write_poses(columns, store, columns->slots.items + at, left < MAX_ROWS ? left : MAX_ROWS, commit);
    }
    for (size_t i = 0; i < columns->applied.count; i++) {
        const amb_stored_entity_t *entity = amb_store_entity(store, columns->applied.items[i]);
        Amb__Link__Applied applied = AMB__LINK__APPLIED__INIT;
        applied.id = entity->id;
        applied.input = entity->applied;
        amb_commit_add(commit, AMB_CHANGES_APPLIED, &applied.base);
    }
    columns->slots.count = columns->applied.count = 0;
    return written;
}
