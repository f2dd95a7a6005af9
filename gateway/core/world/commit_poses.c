// The columns of poses in a commit. They are most of what workers send, and their cost is cache misses, so a
// large commit is applied in the order of the entity table rather than that of its rows.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/motion.h"

enum {
    DENSE_SHARE = 8, // with fewer rows than an eighth of the table, ordering them does not pay
    IDS_AT_ONCE = 512,
};

#define NO_ROW UINT32_MAX

// A loop for each layout, since copies of fixed sizes are single moves. Unused floats of a rotation stay as
// they are.
static void read_rows(const pose_columns_t *columns, size_t floats, const pose_row_t *rows, size_t count,
                      ambit_pose_t *poses) {
    for (size_t i = 0; columns->large && i < count; i++)
        memcpy(&poses[i].position, &columns->large[3 * (size_t)rows[i].row], sizeof poses[i].position);
    for (size_t i = 0; !columns->large && i < count; i++) {
        const float *at = &columns->compact[3 * (size_t)rows[i].row];
        poses[i].position = (ambit_vec3_t){at[0], at[1], at[2]};
    }
    for (size_t axis = 0; axis < floats; axis++)
        for (size_t i = 0; i < count; i++)
            poses[i].rotation[axis] = columns->rotations[floats * rows[i].row + axis];
}

// The index of each id, or 0.
static void look_up(entities_t *entities, const uint64_t *ids, size_t count, uint64_t *indices) {
    uint64_t missed_ids[IDS_AT_ONCE], found[IDS_AT_ONCE];
    size_t missed[IDS_AT_ONCE], misses = 0;
    for (size_t i = 0; i < count; i++) {
        const amb_map_entry_t *cached = entities_cached_id(entities, ids[i]);
        if (cached->key != ids[i] || !(indices[i] = cached->value)) {
            missed_ids[misses] = ids[i];
            missed[misses++] = i;
        }
    }
    amb_map_get_many(&entities->by_id, missed_ids, misses, found);
    for (size_t i = 0; i < misses; i++)
        *entities_cached_id(entities, missed_ids[i]) =
            (amb_map_entry_t){missed_ids[i], indices[missed[i]] = found[i]};
}

static void move(commit_t *commit, uint32_t index, const ambit_pose_t *pose, const host_tick_t *tick) {
    entities_t *entities = &commit->instance->entities;
    if (body_at(entities, index)->authority != commit->host)
        return;
    const entity_t *entity = entity_at(entities, index);
    uint64_t key;
    int error = motion_check(entities, pose, !entity->parent && !entity->reparenting, &key);
    if (error) {
        commit_refuse_pose(commit, entity->id, error);
        return;
    }
    motion_take_pose(entities, index, pose, tick);
    commit->out_of_memory |= !entities_place(entities, index, key);
}

// Fills entities->pose_rows, and returns how many there are.
static size_t order_rows(entities_t *entities, const pose_columns_t *columns) {
    pose_row_t *order = entities->pose_rows.items;
    bool is_dense = columns->rows > entities->all.count / DENSE_SHARE;
    if (is_dense)
        memset(order, 0xff, entities->all.count * sizeof *order);
    for (size_t first = 0; first < columns->rows; first += IDS_AT_ONCE) {
        uint64_t indices[IDS_AT_ONCE];
        size_t count = columns->rows - first < IDS_AT_ONCE ? columns->rows - first : IDS_AT_ONCE;
        look_up(entities, columns->ids + first, count, indices);
        for (size_t i = 0; i < count; i++)
            order[is_dense ? indices[i] : first + i] =
                (pose_row_t){(uint32_t)indices[i], (uint32_t)(first + i)};
    }
    if (!is_dense)
        return columns->rows;
    size_t count = 0;
    for (size_t index = 1; index < entities->all.count; index++) {
        order[count] = order[index];
        count += order[index].row != NO_ROW;
    }
    return count;
}

static void take_sampled(commit_t *commit, const pose_columns_t *columns, const pose_row_t *rows,
                         size_t count, const host_tick_t *tick) {
    entities_t *entities = &commit->instance->entities;
    size_t size = columns->sampled_size;
    for (size_t i = 0; i < count; i++)
        if (body_at(entities, rows[i].index)->authority == commit->host)
            sampled_take(entities, rows[i].index, columns->sampled + size * rows[i].row, size, tick);
}

void commit_poses(commit_t *commit, const pose_columns_t *columns) {
    entities_t *entities = &commit->instance->entities;
    size_t count = order_rows(entities, columns), floats = ambit_rotation_floats(entities->rotation);
    const pose_row_t *order = entities->pose_rows.items;
    const host_tick_t tick = commit_host_tick(commit);
    ambit_pose_t poses[POSES_PER_PREFETCH] = {0};
    for (size_t first = 0; first < count; first += POSES_PER_PREFETCH) {
        size_t batch = count - first < POSES_PER_PREFETCH ? count - first : POSES_PER_PREFETCH;
        read_rows(columns, floats, order + first, batch, poses);
        if (commit->prefetch)
            commit->prefetch(entities, columns, order + first, count - first);
        for (size_t i = 0; i < batch; i++) {
            i += motion_move_within_regions(entities, commit->host, order + first + i, poses + i, batch - i,
                                            &tick);
            if (i < batch)
                move(commit, order[first + i].index, &poses[i], &tick);
        }
        if (columns->sampled_size)
            take_sampled(commit, columns, order + first, batch, &tick);
    }
}
