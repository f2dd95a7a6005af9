// The columns of poses in a commit. This is most of what workers send, and its cost is cache misses:
// so rows are applied in the order of the entity table, with what they will touch fetched ahead.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/motion.h"

enum {
    AHEAD = 24,     // rows
    BATCH = 32,     // rows that are gathered before any is applied, so that their cache misses overlap
    DENSE_SHARE = 8 // with fewer rows than that share of the table, ordering them does not pay
};

typedef struct batch {
    const Amb__Link__Poses *columns;
    size_t floats; // of a rotation
    motion_mover_t *mover;
    size_t count;
    uint32_t indices[BATCH];
    ambit_pose_t poses[BATCH]; // unused rotation floats stay 0
} batch_t;

static void move(commit_t *commit, uint32_t index, const ambit_pose_t *pose) {
    entities_t *entities = &commit->instance->entities;
    const entity_t *entity = entity_at(entities, index);
    uint64_t key;
    int error = motion_check(entities, pose, !entity->parent && !entity->relinking, &key);
    if (error) {
        commit_refuse_pose(commit, entity->id, error);
        return;
    }
    motion_set_pose(entities, index, pose, commit->time_ns);
    commit->out_of_memory |= !entities_place(entities, index, key);
}

static void apply_batch(commit_t *commit, batch_t *batch) {
    entities_t *entities = &commit->instance->entities;
    for (size_t i = 0; i < batch->count; i++) {
        const entity_t *entity = entity_at(entities, batch->indices[i]);
        if (entity->region) {
            amb_prefetch(entity->region->blocks[entity->place / BLOCK_POINTS].x);
            amb_prefetch(entity->region->blocks[entity->place / BLOCK_POINTS].z);
        }
    }
    for (size_t i = 0; i < batch->count; i++) {
        i += batch->mover(entities, batch->indices + i, batch->poses + i, batch->count - i, commit->time_ns);
        if (i < batch->count)
            move(commit, batch->indices[i], &batch->poses[i]);
    }
    batch->count = 0;
}

static inline void read_row(const batch_t *batch, size_t row, ambit_pose_t *pose) {
    const Amb__Link__Poses *columns = batch->columns;
    if (columns->n_large)
        memcpy(&pose->position, &columns->large[3 * row], sizeof pose->position);
    else
        pose->position = (ambit_vec3_t){columns->compact[3 * row], columns->compact[3 * row + 1],
                                        columns->compact[3 * row + 2]};
    // Copies of fixed sizes are single moves.
    if (batch->floats == 1)
        pose->rotation[0] = columns->rotations[row];
    else if (batch->floats == 3)
        memcpy(pose->rotation, &columns->rotations[3 * row], 3 * sizeof(float));
    else if (batch->floats == 4)
        memcpy(pose->rotation, &columns->rotations[4 * row], 4 * sizeof(float));
}

static inline void gather(commit_t *commit, batch_t *batch, size_t row, uint32_t index) {
    if (!commit_has_authority(commit, index))
        return;
    amb_prefetch(entity_at(&commit->instance->entities, index)->region);
    read_row(batch, row, &batch->poses[batch->count]);
    batch->indices[batch->count++] = index;
    if (batch->count == BATCH)
        apply_batch(commit, batch);
}

static inline uint32_t look_up(const amb_map_t *by_id, const uint64_t *ids, size_t rows, size_t row) {
    if (row + AHEAD < rows)
        amb_map_prefetch(by_id, ids[row + AHEAD]);
    return (uint32_t)amb_map_get(by_id, ids[row]);
}

static inline void fetch_ahead(const batch_t *batch, size_t row, const entity_t *entity) {
    const Amb__Link__Poses *columns = batch->columns;
    amb_prefetch(entity);
    amb_prefetch(&entity->pose.rotation);
    amb_prefetch(&entity->listed_moving);
    if (columns->n_large) {
        amb_prefetch(&columns->large[3 * row]);
        amb_prefetch(&columns->large[3 * row + 2]);
    } else {
        amb_prefetch(&columns->compact[3 * row + 1]);
    }
    if (batch->floats)
        amb_prefetch(&columns->rotations[batch->floats * row]);
}

static void gather_in_table_order(commit_t *commit, batch_t *batch) {
    entities_t *entities = &commit->instance->entities;
    const Amb__Link__Poses *columns = batch->columns;
    const amb_map_t by_id = entities->by_id;
    uint32_t *rows = entities->scratch.items, count = (uint32_t)entities->all.count; // by index, plus 1
    memset(rows, 0, count * sizeof *rows);
    for (size_t row = 0; row < columns->n_ids; row++)
        rows[look_up(&by_id, columns->ids, columns->n_ids, row)] = (uint32_t)row + 1;
    for (uint32_t index = 1; index < count; index++) {
        if (index + AHEAD < count && rows[index + AHEAD])
            fetch_ahead(batch, rows[index + AHEAD] - 1, entity_at(entities, index + AHEAD));
        if (rows[index])
            gather(commit, batch, rows[index] - 1, index);
    }
}

bool commit_poses(commit_t *commit, const Amb__Link__Poses *poses) {
    const entities_t *entities = &commit->instance->entities;
    size_t rows = poses->n_ids, floats = ambit_rotation_floats(entities->format.rotation);
    bool large = entities->format.profile == AMBIT_PROFILE_LARGE;
    if (poses->n_large != (large ? 3 * rows : 0) || poses->n_compact != (large ? 0 : 3 * rows) ||
        poses->n_rotations != floats * rows)
        return false;
    batch_t batch = {.columns = poses,
                     .floats = floats,
                     .mover = commit->portable ? motion_move_within_regions
                                               : motion_fastest_mover(&entities->format)};
    if (rows > entities->all.count / DENSE_SHARE)
        gather_in_table_order(commit, &batch);
    else
        for (size_t row = 0; row < rows; row++)
            gather(commit, &batch, row, look_up(&entities->by_id, poses->ids, rows, row));
    apply_batch(commit, &batch);
    commit->counters->poses_received += rows;
    return true;
}
