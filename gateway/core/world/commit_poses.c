// The columns of poses in a commit. This is most of what workers send, and its cost is cache misses:
// so rows are applied in the order of the entity table, with what they will touch fetched ahead.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/motion.h"

enum {
    STEPS = 4,
    BATCH = 16,     // rows that go through each step together, so that their cache misses overlap
    DENSE_SHARE = 8 // with fewer rows than that share of the table, ordering them does not pay
};

typedef struct batch {
    size_t count;
    uint32_t indices[BATCH], rows[BATCH];
} batch_t;

// A batch has its rows and bodies fetched, a step later its regions, and after another it is applied.
typedef struct intake {
    commit_t *commit;
    entities_t *entities;
    const Amb__Link__Poses *columns;
    size_t floats; // of a rotation
    motion_mover_t *mover;
    batch_t batches[STEPS];
    size_t step;
    ambit_pose_t poses[BATCH]; // unused rotation floats stay 0
} intake_t;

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

static inline void read_row(const Amb__Link__Poses *columns, size_t floats, size_t row, ambit_pose_t *pose) {
    if (columns->n_large)
        memcpy(&pose->position, &columns->large[3 * row], sizeof pose->position);
    else
        pose->position = (ambit_vec3_t){columns->compact[3 * row], columns->compact[3 * row + 1],
                                        columns->compact[3 * row + 2]};
    // Copies of fixed sizes are single moves.
    if (floats == 1)
        pose->rotation[0] = columns->rotations[row];
    else if (floats == 3)
        memcpy(pose->rotation, &columns->rotations[3 * row], 3 * sizeof(float));
    else if (floats == 4)
        memcpy(pose->rotation, &columns->rotations[4 * row], 4 * sizeof(float));
}

// Applies the rows that do not suit the mover, and leaves the others in `indices` and the intake's poses.
static size_t sift(intake_t *intake, const batch_t *batch, uint32_t *indices) {
    const Amb__Link__Poses columns = *intake->columns;
    const body_t *bodies = intake->entities->bodies.items;
    const host_t *host = intake->commit->host;
    size_t count = 0;
    for (size_t i = 0, floats = intake->floats, end = batch->count; i < end; i++) {
        const body_t *body = &bodies[batch->indices[i]];
        if (body->author != host)
            continue;
        read_row(&columns, floats, batch->rows[i], &intake->poses[count]);
        if (!motion_suits_mover(body)) {
            move(intake->commit, batch->indices[i], &intake->poses[count]);
            continue;
        }
        amb_prefetch(body->region->blocks[body->place / BLOCK_POINTS].x);
        amb_prefetch(body->region->blocks[body->place / BLOCK_POINTS].z);
        indices[count++] = batch->indices[i];
    }
    return count;
}

static void fetch(const intake_t *intake, const batch_t *batch) {
    const Amb__Link__Poses *columns = intake->columns;
    const char *positions = columns->n_large ? (const char *)columns->large : (const char *)columns->compact;
    size_t size = 3 * (columns->n_large ? sizeof(double) : sizeof(float));
    const float *rotations = intake->floats ? columns->rotations : intake->poses[0].rotation;
    const body_t *bodies = intake->entities->bodies.items;
    const entity_record_t *records = intake->entities->records.items;
    for (size_t i = 0, count = batch->count, floats = intake->floats; i < count; i++) {
        amb_prefetch(positions + size * batch->rows[i]);
        amb_prefetch(positions + size * batch->rows[i] + size - 1);
        amb_prefetch(rotations + floats * batch->rows[i]);
        amb_prefetch(&bodies[batch->indices[i]].pose);
        amb_prefetch(&bodies[batch->indices[i]].period_stride);
        amb_prefetch(&records[batch->indices[i]]);
    }
}

// To be filled before each step.
static batch_t *next_batch(intake_t *intake) {
    return &intake->batches[intake->step % STEPS];
}

static void take_step(intake_t *intake) {
    const batch_t *newest = next_batch(intake), *waiting = &intake->batches[(intake->step - 2) % STEPS];
    for (size_t i = 0; i < waiting->count; i++)
        amb_prefetch(body_at(intake->entities, waiting->indices[i])->region);
    intake->step++;
    uint32_t indices[BATCH];
    size_t count = sift(intake, next_batch(intake), indices);
    next_batch(intake)->count = 0;
    fetch(intake, newest);
    for (size_t i = 0; i < count; i++) {
        i += intake->mover(intake->entities, indices + i, intake->poses + i, count - i,
                           intake->commit->time_ns);
        if (i < count)
            move(intake->commit, indices[i], &intake->poses[i]);
    }
}

// The next rows from `first` on, with their indices: 0 for an unknown id.
static inline void look_up(const intake_t *intake, size_t first, batch_t *batch) {
    const uint64_t *ids = intake->columns->ids + first;
    const id_cache_t recent = intake->entities->recent;
    size_t left = intake->columns->n_ids - first, count = left < BATCH ? left : BATCH, misses = 0;
    for (size_t i = 0; i < count; i++) {
        batch->rows[i] = (uint32_t)(first + i);
        if (!(batch->indices[i] = id_cache_get(&recent, ids[i]))) {
            amb_map_prefetch(&intake->entities->by_id, ids[i]);
            misses++;
        }
    }
    for (size_t i = 0; misses && i < count; i++)
        if (!batch->indices[i] && (batch->indices[i] = entities_find(intake->entities, ids[i])))
            *id_cache_place(&recent, ids[i]) = (cached_id_t){ids[i], batch->indices[i]};
    batch->count = count;
}

static void take_in_row_order(intake_t *intake) {
    for (size_t row = 0; row < intake->columns->n_ids; row += BATCH) {
        look_up(intake, row, next_batch(intake));
        take_step(intake);
    }
}

static void take_in_table_order(intake_t *intake) {
    uint32_t *rows = intake->entities->scratch.items,
             count = (uint32_t)intake->entities->all.count; // by index
    batch_t batch;
    memset(rows, 0xff, count * sizeof *rows);
    for (size_t row = 0; row < intake->columns->n_ids; row += BATCH) {
        look_up(intake, row, &batch);
        for (size_t i = 0; i < batch.count; i++)
            rows[batch.indices[i]] = (uint32_t)(row + i);
    }
    for (uint32_t index = 1; index < count;) {
        batch_t *next = next_batch(intake);
        size_t taken = 0;
        for (; index < count && taken < BATCH; index++) {
            next->indices[taken] = index;
            next->rows[taken] = rows[index];
            taken += rows[index] != UINT32_MAX;
        }
        next->count = taken;
        take_step(intake);
    }
}

bool commit_poses(commit_t *commit, const Amb__Link__Poses *poses) {
    entities_t *entities = &commit->instance->entities;
    size_t rows = poses->n_ids, floats = ambit_rotation_floats(entities->format.rotation);
    bool large = entities->format.profile == AMBIT_PROFILE_LARGE;
    if (poses->n_large != (large ? 3 * rows : 0) || poses->n_compact != (large ? 0 : 3 * rows) ||
        poses->n_rotations != floats * rows)
        return false;
    intake_t intake = {.commit = commit,
                       .entities = entities,
                       .columns = poses,
                       .floats = floats,
                       .mover = commit->portable ? motion_move_within_regions
                                                 : motion_fastest_mover(&entities->format)};
    if (rows > entities->all.count / DENSE_SHARE)
        take_in_table_order(&intake);
    else
        take_in_row_order(&intake);
    for (int step = 1; step < STEPS; step++)
        take_step(&intake);
    commit->counters->poses_received += rows;
    return true;
}
