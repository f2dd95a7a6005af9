// Which sampled bytes go with each pose: those that the client may read, and that have changed since its
// baseline. A mask holds for the records that follow it, so a few unchanged bytes are sent where they cost
// less than another mask would.
#include "gateway/core/replication/steps.h"

#include "gateway/core/world/pace.h"

enum { MAX_WASTED_BYTES = 3 }; // in a row

typedef struct choice {
    uint64_t mask;
    unsigned wasted_bytes;
} choice_t;

// The bytes of a block as the client has it, which lacks the fields that are not for the client.
typedef struct wanted {
    uint64_t changed, existing;
    bool is_due, rests;
} wanted_t;

uint64_t masks_of_fields(const entity_t *entity, uint32_t fields) {
    uint64_t mask = 0;
    for (uint32_t i = 0, offset = 0; i < entity->sampled->count; offset += entity->sampled->items[i++].size)
        if (fields >> entity->sampled->items[i].index & 1)
            mask |= amb_byte_mask(entity->sampled->items[i].size) << offset;
    return mask;
}

// A change that the client may not read must not show, not even as a record. So for such a client the entity
// comes to rest after its last visible change, and gets records only until the client has acknowledged that.
__attribute__((noinline)) static wanted_t want_restricted(snapshot_t *snapshot, uint32_t handle,
                                                          const sampled_row_t *row) {
    handles_t *handles = &snapshot->replica->handles;
    handle_details_t *details = &handles->details[handle];
    const uint32_t index = handles->entity[handle], tick = snapshot->entities->tick,
                   age = tick - handles->acked_tick[handle];
    uint64_t changed = sampled_changed_within(row, tick, age);
    uint32_t visible_age = tick - snapshot->poses->extras.items[index].pose_tick, size = 0;
    wanted_t wanted = {0};
    for (uint64_t left = masks_of_fields(entity_at(snapshot->entities, index), details->held_sampled); left;
         left &= left - 1) {
        unsigned at = (unsigned)__builtin_ctzll(left);
        uint32_t byte_age = row->bytes[row->size + at];
        wanted.changed |= (changed >> at & 1) << size++;
        if (byte_age < OLD_BYTE && byte_age + (tick - row->tick) < visible_age)
            visible_age = byte_age + (tick - row->tick);
    }
    wanted.existing = amb_byte_mask(size);
    const body_t *body = body_at(snapshot->entities, index);
    bool is_striding = body->authority && pace_awaits_move(body, body->authority->ticks);
    // A stride that shows only afterwards must not withdraw a rest, whose record may have been lost.
    bool has_rested = tick - details->rest_tick <= visible_age;
    wanted.rests = has_rested || snapshot->poses->records.items[index].resting ||
                   (tick - row->tick < visible_age && !is_striding);
    if (wanted.rests && !has_rested)
        details->rest_tick = tick;
    wanted.is_due = wanted.changed || (wanted.rests ? tick - details->rest_tick : visible_age) < age;
    if (!wanted.is_due)
        handles->acked_tick[handle] = tick;
    else if (!wanted.rests)
        details->rest_tick = rest_tick_to_come(tick);
    return wanted;
}

static uint64_t choose(choice_t *choice, wanted_t wanted) {
    uint64_t spare = choice->mask ^ wanted.changed;
    choice->wasted_bytes = spare ? choice->wasted_bytes + (unsigned)__builtin_popcountll(spare) : 0;
    if (spare &&
        (spare & wanted.changed || spare & ~wanted.existing || choice->wasted_bytes > MAX_WASTED_BYTES))
        *choice = (choice_t){.mask = wanted.changed};
    return choice->mask;
}

static void split_run(snapshot_t *snapshot, due_run_t run, choice_t *choice) {
    const handles_t handles = snapshot->replica->handles;
    const amb_rows_t rows = snapshot->poses->sampled;
    const uint32_t tick = snapshot->entities->tick;
    due_run_t *part = NULL;
    for (uint32_t handle = run.first, end = handle + run.count, holes = 0; handle < end; handle++) {
        if (!snapshot->carried[handle]) {
            holes++;
            continue;
        }
        const sampled_row_t *row = sampled_row(&rows, handles.entity[handle]);
        uint32_t age = tick - handles.acked_tick[handle];
        uint64_t existing = amb_byte_mask(row->size);
        wanted_t wanted = row->is_restricted ? want_restricted(snapshot, handle, row)
                                             : (wanted_t){sampled_changed_within(row, tick, age) & existing,
                                                          existing, .is_due = true};
        uint64_t mask = wanted.is_due ? choose(choice, wanted) : 0;
        if (part && wanted.is_due && !wanted.rests && mask == part->mask) {
            part->count = (uint16_t)(handle + 1 - part->first);
            part->holes = (uint16_t)(part->holes + holes);
        } else if (wanted.is_due) {
            part = &snapshot->masked.items[snapshot->masked.count++];
            *part = (due_run_t){handle, 1, 0, run.tag, run.guarded, wanted.rests, mask};
        }
        part = wanted.rests || !wanted.is_due ? NULL : part;
        holes = 0;
    }
}

void masks_assign(snapshot_t *snapshot) {
    if (!snapshot->poses->sampled.width)
        return;
    const due_runs_t due = snapshot->due;
    choice_t choice = {0};
    snapshot->masked.count = 0;
    for (size_t i = 0; i < due.count; i++)
        split_run(snapshot, due.items[i], &choice);
    snapshot->due = snapshot->masked;
    snapshot->masked = due;
}
