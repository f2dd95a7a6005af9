// The columns of poses in a commit. This is most of what workers send, and its cost is cache misses:
// so rows are applied in the order of the entity table, with what they will touch fetched ahead.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/motion.h"

enum {
    AHEAD = 12,
    DENSE_SHARE = 8
}; // with fewer rows than that share of the table, ordering them does not pay

// Nearly every pose is of a root that stays in its region, which spares working out its key.
static bool stays_in_region(const entities_t *entities, const entity_t *entity, const ambit_pose_t *pose) {
    const float *rotation = pose->rotation;
    const double max = entities->max_coordinate;
    return entity->region && region_surely_holds(&entities->regions, entity->region, pose->position) &&
           fabs(pose->position.x) <= max && fabs(pose->position.y) <= max && fabs(pose->position.z) <= max &&
           isfinite(rotation[0] + rotation[1] + rotation[2] + rotation[3]);
}

static void move(commit_t *commit, uint32_t index, const ambit_pose_t *pose) {
    entities_t *entities = &commit->instance->entities;
    const entity_t *entity = entity_at(entities, index);
    if (stays_in_region(entities, entity, pose)) {
        region_move_point(entity->region, entity->place, pose->position);
        motion_set_pose(entities, index, pose, commit->time_ns);
        return;
    }
    uint64_t key;
    int error = motion_check(entities, pose, !entity->parent && !entity->relinking, &key);
    if (error) {
        commit_refuse_pose(commit, entity->id, error);
        return;
    }
    motion_set_pose(entities, index, pose, commit->time_ns);
    commit->out_of_memory |= !entities_place(entities, index, key);
}

static void read_row(const Amb__Link__Poses *poses, size_t row, size_t floats, ambit_pose_t *pose) {
    pose->position.x = poses->n_large ? poses->large[3 * row] : poses->compact[3 * row];
    pose->position.y = poses->n_large ? poses->large[3 * row + 1] : poses->compact[3 * row + 1];
    pose->position.z = poses->n_large ? poses->large[3 * row + 2] : poses->compact[3 * row + 2];
    for (size_t i = 0; i < 4; i++)
        pose->rotation[i] = i < floats ? poses->rotations[floats * row + i] : 0;
}

static uint32_t look_up(const entities_t *entities, const Amb__Link__Poses *poses, size_t row) {
    if (row + 2 * AHEAD < poses->n_ids)
        amb_map_prefetch(&entities->by_id, poses->ids[row + 2 * AHEAD]);
    return entities_find(entities, poses->ids[row]);
}

// Each step reads what the one before it fetched.
static void fetch_ahead(const entities_t *entities, const Amb__Link__Poses *poses, const uint32_t *rows,
                        uint32_t index, size_t floats) {
    if (index + 3 * AHEAD >= entities->all.count)
        return;
    const entity_t *far = entity_at(entities, index + 3 * AHEAD), *near = far - 2 * AHEAD;
    amb_prefetch(far);
    amb_prefetch(&far->pose.rotation);
    amb_prefetch(&far->coded.rotation);
    amb_prefetch(&entities->records.items[index + 3 * AHEAD]);
    amb_prefetch(&far->listed_moving);
    amb_prefetch(far[-AHEAD].region);
    if (near->region) {
        const point_block_t *block = &near->region->blocks[near->place / BLOCK_POINTS];
        amb_prefetch(&block->x[near->place % BLOCK_POINTS]);
        amb_prefetch(&block->z[near->place % BLOCK_POINTS]);
    }
    size_t row = rows[index + AHEAD] - (rows[index + AHEAD] != 0);
    amb_prefetch(poses->n_large ? (const void *)&poses->large[3 * row + 1] : &poses->compact[3 * row + 1]);
    if (floats)
        amb_prefetch(&poses->rotations[floats * row]);
}

static void move_row(commit_t *commit, const Amb__Link__Poses *poses, size_t row, uint32_t index,
                     size_t floats) {
    ambit_pose_t pose;
    read_row(poses, row, floats, &pose);
    if (commit_has_authority(commit, index))
        move(commit, index, &pose);
}

static void move_in_table_order(commit_t *commit, const Amb__Link__Poses *poses, size_t floats) {
    entities_t *entities = &commit->instance->entities;
    uint32_t *rows = entities->scratch.items; // by index, plus 1
    memset(rows, 0, entities->all.count * sizeof *rows);
    for (size_t row = 0; row < poses->n_ids; row++)
        rows[look_up(entities, poses, row)] = (uint32_t)row + 1;
    for (uint32_t index = 1; index < entities->all.count; index++) {
        fetch_ahead(entities, poses, rows, index, floats);
        if (rows[index])
            move_row(commit, poses, rows[index] - 1, index, floats);
    }
}

bool commit_poses(commit_t *commit, const Amb__Link__Poses *poses) {
    const entities_t *entities = &commit->instance->entities;
    size_t rows = poses->n_ids, floats = ambit_rotation_floats(entities->format.rotation);
    bool large = entities->format.profile == AMBIT_PROFILE_LARGE;
    if (poses->n_large != (large ? 3 * rows : 0) || poses->n_compact != (large ? 0 : 3 * rows) ||
        poses->n_rotations != floats * rows)
        return false;
    if (rows > entities->all.count / DENSE_SHARE)
        move_in_table_order(commit, poses, floats);
    else
        for (size_t row = 0; row < rows; row++)
            move_row(commit, poses, row, look_up(entities, poses, row), floats);
    commit->counters->poses_received += rows;
    return true;
}
