// The Poses message is written straight into the commit, one packed column at a time.
#include "worker_api/links/pose_batch.h"

#include "base/bytes.h"
#include "worker_api/entities/sampled.h"

#include <ambit/pose.h>

enum { MAX_ROWS = 32768 }; // in one message: 3.5 MiB at most

void amb_pose_batch_free(amb_pose_batch_t *batch) {
    amb_array_free(&batch->slots);
    amb_array_free(&batch->applied);
}

// Protobuf's fixed-width numbers are little-endian. Returns the end of what it wrote.
static inline uint8_t *put_numbers(uint8_t *to, const void *numbers, size_t count, size_t width) {
    if (amb_little_endian(1) == 1)
        memcpy(to, numbers, count * width);
    else
        for (size_t at = 0; at < count * width; at++)
            to[at] = ((const uint8_t *)numbers)[at ^ (width - 1)];
    return to + count * width;
}

static void put_ids(uint8_t *to, const amb_store_t *store, const amb_slot_t *slots, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        // A removed entity's last pose is sent too, and its hot state has no id any more.
        uint64_t id = store->hot.items[slots[row]].id;
        id = id ? id : amb_store_entity(store, slots[row])->id;
        to = put_numbers(to, &id, 1, sizeof id);
    }
}

// Positions and rotations in one pass over the poses.
static inline void put_poses(uint8_t *positions, uint8_t *rotations, const amb_store_t *store,
                             const amb_slot_t *slots, size_t rows, size_t floats, bool compact) {
    const ambit_pose_t *large = store->large.items;
    const ambit_posef_t *narrow = store->compact.items;
    for (size_t row = 0; row < rows; row++) {
        amb_slot_t slot = slots[row];
        positions = compact ? put_numbers(positions, &narrow[slot].position, 3, sizeof(float))
                            : put_numbers(positions, &large[slot].position, 3, sizeof(double));
        const float *rotation = compact ? narrow[slot].rotation : large[slot].rotation;
        for (size_t i = 0; i < floats; i++)
            rotations = put_numbers(rotations, &rotation[i], 1, sizeof(float));
    }
}

static size_t sampled_size(const amb_store_t *store, amb_slot_t slot) {
    const amb_sampled_t *sampled =
        store->has_had_sampled ? amb_stored_sampled(amb_store_entity(store, slot)) : NULL;
    return sampled ? sampled->size : 0;
}

// The rows of one message have sampled fields of one size. Brings those like the first to the front, and
// returns how many there are.
static size_t gather_alike(const amb_store_t *store, amb_slot_t *slots, size_t count) {
    size_t size = sampled_size(store, slots[0]), rows = 0;
    for (size_t at = 0; at < count && rows < MAX_ROWS; at++) {
        amb_slot_t slot = slots[at];
        if (sampled_size(store, slot) != size)
            continue;
        slots[at] = slots[rows];
        slots[rows++] = slot;
    }
    return rows;
}

static void write_poses(const amb_store_t *store, const amb_slot_t *slots, size_t rows,
                        amb_commit_writer_t *commit) {
    bool compact = store->terms.profile == AMBIT_PROFILE_COMPACT;
    size_t size = sampled_size(store, slots[0]);
    size_t floats = ambit_rotation_floats(store->terms.rotation);
    amb_packed_field_t fields[] = {
        {AMB_POSES_IDS, .size = rows * sizeof(uint64_t)},
        {compact ? AMB_POSES_COMPACT : AMB_POSES_LARGE,
         .size = rows * (compact ? sizeof(ambit_vec3f_t) : sizeof(ambit_vec3_t))},
        {AMB_POSES_ROTATIONS, .size = rows * floats * sizeof(float)},
        {AMB_POSES_SAMPLED, .size = rows * size},
    };
    if (!amb_commit_add_fields(commit, AMB_CHANGES_POSES, fields, size ? 4 : floats ? 3 : 2))
        return;
    put_ids(fields[0].bytes, store, slots, rows);
    for (size_t row = 0; size && row < rows; row++)
        memcpy(fields[3].bytes + row * size, amb_store_entity(store, slots[row])->sampled->values.bytes,
               size);
    if (compact)
        put_poses(fields[1].bytes, fields[2].bytes, store, slots, rows, floats, true);
    else
        put_poses(fields[1].bytes, fields[2].bytes, store, slots, rows, floats, false);
}

void amb_pose_batch_write(amb_pose_batch_t *batch, const amb_store_t *store, amb_commit_writer_t *commit) {
    for (size_t at = 0, rows; at < batch->slots.count; at += rows) {
        rows = gather_alike(store, batch->slots.items + at, batch->slots.count - at);
        write_poses(store, batch->slots.items + at, rows, commit);
    }
    for (size_t i = 0; i < batch->applied.count; i++) {
        const amb_stored_entity_t *entity = amb_store_entity(store, batch->applied.items[i]);
        Amb__Link__Applied applied = AMB__LINK__APPLIED__INIT;
        applied.id = entity->id;
        applied.input = entity->applied;
        amb_commit_add(commit, AMB_CHANGES_APPLIED, &applied.base);
    }
    batch->slots.count = batch->applied.count = 0;
}
