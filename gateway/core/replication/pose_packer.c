// Writes the POSES section from records that were encoded when their entities moved.
// It gathers bits in a register, since this loop runs once for every update that the gateway sends.
#include "gateway/core/replication/steps.h"

#include <assert.h>

enum {
    OPERATION_BITS = 2 * AMB_TAG_BITS,
    MAX_SKIPS = 4, // a seek is shorter than more skips
    RUN_BITS = OPERATION_BITS + AMB_TAG_BITS + AMB_RUN_COUNT_BITS + 1,
    MAX_RUN_HANDLES = 1 << AMB_RUN_COUNT_BITS,
    // A seek, a new time, the marks for rest and guard, and a run or a tag.
    MAX_PREFIX_BITS = 4 * OPERATION_BITS + 32 + 80 + AMB_GUARD_BITS + RUN_BITS,
    MAX_EXTRA_BITS = OPERATION_BITS + AMB_EXTRA_BITS + 8 * AMB_MAX_VARINT_BYTES, // of each of the three
    MIN_LAYERED_BITS = 3 * AMB_FIRST_LAYER_BITS - AMB_MAX_VERTICAL_DROP,
    MAX_LAYERED_BITS = 50 + 51, // the rotation and the layers
};

_Static_assert(8 * AMB_PAYLOAD_BYTES / MIN_LAYERED_BITS <= MAX_RUN_HANDLES, "a run can fill a payload");

// `value` has no bits above `count`, which is at most AMB_MAX_BITS. It may reach into RUN_SPARE_BYTES.
static inline void put(bits_t *bits, uint64_t value, unsigned count) {
    bits->word |= value << bits->used;
    uint64_t stored = amb_little_endian(bits->word);
    memcpy(bits->at, &stored, sizeof stored);
    bits->used += count;
    bits->at += bits->used / 8;
    bits->word >>= bits->used & ~7u;
    bits->used %= 8;
}

static void put_operation(bits_t *bits, unsigned operation) {
    put(bits, AMB_TAG_OPERATION | operation << AMB_TAG_BITS, OPERATION_BITS);
}

static void put_bytes(bits_t *bits, const uint8_t *bytes, size_t count) {
    amb_reader_t reader = amb_reader(bytes, (count + 7) / 8);
    for (unsigned chunk; count; count -= chunk) {
        chunk = count < AMB_MAX_BITS ? (unsigned)count : AMB_MAX_BITS;
        put(bits, amb_read_bits(&reader, chunk), chunk);
    }
}

static void put_varint(bits_t *bits, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        put(bits, (value & 0x7f) | 0x80, 8);
    put(bits, value, 8);
}

typedef struct packer {
    snapshot_t *snapshot;
    bits_t bits;
    const uint8_t *end; // of the payload, less a byte for the end mark
    uint32_t cursor;
    uint64_t mask;
    int64_t time_ns, *times_ns;
    unsigned time_count;
    handle_run_t *runs; // runs[0] is a blank, so that there is always a last one
    size_t last_run;
} packer_t;

static void put_time(packer_t *packer, int64_t time_ns) {
    unsigned listed = 0;
    while (listed < packer->time_count && packer->times_ns[listed] != time_ns)
        listed++;
    if (listed < packer->time_count) {
        put_operation(&packer->bits, AMB_OPERATION_LISTED_TIME);
        put(&packer->bits, listed, AMB_TAG_BITS);
    } else {
        uint64_t step = (uint64_t)time_ns - (uint64_t)packer->time_ns;
        put_operation(&packer->bits, AMB_OPERATION_NEW_TIME);
        put_varint(&packer->bits, step << 1 ^ (0 - (step >> 63)));
        if (listed < AMB_LISTED_TIMES)
            packer->times_ns[packer->time_count++] = time_ns;
    }
    packer->time_ns = time_ns;
}

static inline void put_skips(bits_t *bits, uint32_t count) {
    _Static_assert(AMB_TAG_SKIP == 1 && MAX_SKIPS == 4, "four tags, in octal");
    put(bits, amb_low_bits(01111, count * AMB_TAG_BITS), count * AMB_TAG_BITS);
}

static void put_prefix(packer_t *packer, const due_run_t *due, change_time_t change) {
    uint32_t handle = due->first;
    uint32_t gap = packer->snapshot->poses->format.codec == AMB_CODEC_EXACT ? 0 : handle - packer->cursor;
    if (gap > MAX_SKIPS) {
        put_operation(&packer->bits, AMB_OPERATION_SEEK);
        put_varint(&packer->bits, gap);
    } else {
        put_skips(&packer->bits, gap);
    }
    if (change.time_ns != packer->time_ns)
        put_time(packer, change.time_ns);
    if (change.resting || due->rests)
        put_operation(&packer->bits, AMB_OPERATION_RESTING);
    if (due->guarded) {
        put_operation(&packer->bits, AMB_OPERATION_GUARD);
        put(&packer->bits, (uint16_t)packer->snapshot->replica->handles.details[handle].record_tick,
            AMB_GUARD_BITS);
    }
}

static void put_extra(bits_t *bits, unsigned extra) {
    put_operation(bits, AMB_OPERATION_EXTRA);
    put(bits, extra, AMB_EXTRA_BITS);
}

// NULL unless the entity's record has a lead or a refinement.
static const pose_record_t *record_with_extras(const pose_cache_t *poses, uint32_t index) {
    const pose_record_t *record = &poses->records.items[index];
    return !poses->hot.items[index].time_slot && (record->has_lead || record->is_refined) ? record : NULL;
}

static void put_extras(packer_t *packer, const due_run_t *due, uint32_t index) {
    const pose_cache_t *poses = packer->snapshot->poses;
    const pose_record_t *record = record_with_extras(poses, index);
    if (due->mask != packer->mask) {
        put_extra(&packer->bits, AMB_EXTRA_MASK);
        put_varint(&packer->bits, packer->mask = due->mask);
    }
    if (record && record->has_lead) {
        put_extra(&packer->bits, AMB_EXTRA_LEAD);
        put_varint(&packer->bits, poses->extras.items[index].lead_us);
    }
    if (record && record->is_refined) {
        put_extra(&packer->bits, AMB_EXTRA_REFINEMENT);
        put(&packer->bits, poses->extras.items[index].refinement, amb_refinement_width(&poses->format));
    }
}

// Takes a mask of the bytes that the client may read to one of the whole block.
__attribute__((noinline)) static uint64_t unrestrict(const snapshot_t *snapshot, uint32_t index,
                                                     uint64_t mask) {
    const entity_t *entity = entity_at(snapshot->entities, index);
    uint64_t readable = masks_of_fields(entity, rules_readable_sampled(snapshot->policy, entity)), whole = 0;
    for (; readable; readable &= readable - 1, mask >>= 1)
        whole |= mask & 1 ? readable & (0 - readable) : 0;
    return whole;
}

static inline void put_sampled(bits_t *bits, const snapshot_t *snapshot, uint32_t index, uint64_t mask) {
    const sampled_row_t *row = sampled_row(&snapshot->poses->sampled, index);
    for (mask = row->is_restricted ? unrestrict(snapshot, index, mask) : mask; mask; mask &= mask - 1)
        put(bits, row->bytes[__builtin_ctzll(mask)], 8);
}

// The bits of `count` records, each with its tag if `tag_width` is not 0.
static void put_records(packer_t *packer, const uint32_t *entity, size_t count, uint64_t tag,
                        unsigned tag_width, unsigned width) {
    const snapshot_t *snapshot = packer->snapshot;
    const pose_cache_t *poses = snapshot->poses;
    const uint64_t mask = packer->mask;
    const uint64_t *heads = poses->heads.items;
    const unsigned rotation_width = poses->rotation_width;
    bits_t bits = packer->bits;
    for (size_t i = 0; i < count; i++) {
        uint64_t head = heads[entity[i]];
        if (tag_width + width <= AMB_MAX_BITS) {
            put(&bits, amb_low_bits(head, width) << tag_width | tag, tag_width + width);
        } else {
            put(&bits, amb_low_bits(head, rotation_width) << tag_width | tag, tag_width + rotation_width);
            put(&bits, amb_low_bits(poses->records.items[entity[i]].layers, width - rotation_width),
                width - rotation_width);
        }
        if (mask)
            put_sampled(&bits, snapshot, entity[i], mask);
    }
    packer->bits = bits;
}

// As avx2_put_heads does.
static void put_heads(bits_t *bits, const uint64_t *heads, const uint32_t *entity, size_t count,
                      unsigned width) {
    for (size_t i = 0; i < count; i++)
        put(bits, amb_low_bits(heads[entity[i]], width), width);
}

// As avx2_put_map does.
static size_t put_map(bits_t *bits, const uint32_t *entity, size_t count, uint32_t *listed) {
    size_t records = 0;
    for (size_t i = 0; i < count; i++) {
        put(bits, entity[i] != 0, 1);
        listed[records] = entity[i];
        records += entity[i] != 0;
    }
    return records;
}

// The most handles from the first whose bits in a map, and whose records, fit in `room` bits.
static size_t mapped_handles_within(const uint32_t *entity, const due_run_t *due, unsigned width,
                                    size_t room) {
    size_t count = due->count, bits = count + (count - due->holes) * width;
    if (bits <= room && count <= MAX_RUN_HANDLES)
        return count;
    // This many fit even if none is a hole. Each hole among them leaves room for more.
    count = room / (1 + width);
    bits = count;
    for (size_t i = 0; i < count; i++)
        bits += entity[i] ? width : 0;
    while (count < MAX_RUN_HANDLES && (bits += 1 + (entity[count] ? width : 0)) <= room)
        count++;
    return count;
}

// Returns what fitted of the run: at least one record.
static handle_span_t put_layered(packer_t *packer, const due_run_t *due) {
    const pose_cache_t *poses = packer->snapshot->poses;
    const uint32_t *entity = packer->snapshot->carried + due->first;
    unsigned width = poses->rotation_width +
                     amb_layers_width(due->tag - AMB_TAG_FIRST_LAYERED + 1u, poses->format.vertical_drop);
    unsigned whole_width = width + sampled_width(due);
    size_t room = 8 * (size_t)(packer->end - packer->bits.at - 1), count = due->count;
    if (count * AMB_TAG_BITS <= RUN_BITS && !due->holes) {
        if (count * (AMB_TAG_BITS + whole_width) > room)
            count = room / (AMB_TAG_BITS + whole_width);
        put_records(packer, entity, count, due->tag, AMB_TAG_BITS, width);
        return (handle_span_t){count, 0};
    }
    if (due->holes)
        count = mapped_handles_within(entity, due, whole_width, room - RUN_BITS);
    else if (RUN_BITS + count * whole_width > room)
        count = (room - RUN_BITS) / whole_width;
    put_operation(&packer->bits, AMB_OPERATION_RUN);
    put(&packer->bits, due->tag | (count - 1) << AMB_TAG_BITS, AMB_TAG_BITS + AMB_RUN_COUNT_BITS);
    put(&packer->bits, due->holes != 0, 1);
    uint32_t listed[MAX_RUN_HANDLES + BLOCK_HANDLES];
    size_t records = count;
    if (due->holes) {
        records =
            AVX2_OR_PORTABLE(packer->snapshot->uses_avx2, put_map)(&packer->bits, entity, count, listed);
        entity = listed;
    }
    if (width > AMB_MAX_BITS || due->mask)
        put_records(packer, entity, records, 0, 0, width);
    else
        (AVX2_OR_PORTABLE(packer->snapshot->uses_avx2, put_heads))(&packer->bits, poses->heads.items, entity,
                                                                   records, width);
    return (handle_span_t){count, count - records};
}

static whole_record_t whole_record(const pose_cache_t *poses, uint32_t index, uint32_t handle) {
    whole_record_t whole;
    amb_writer_t writer = amb_writer(whole.bytes, sizeof whole.bytes);
    if (poses->format.codec == AMB_CODEC_CELL) {
        amb_coded_pose_t coded = pose_coded(poses, index);
        amb_write_whole_pose(&writer, &poses->format, &coded);
        whole.bits = (uint16_t)writer.bit;
        return whole;
    }
    whole = poses->wholes.items[index].record;
    writer.capacity = sizeof handle;
    if (poses->format.codec == AMB_CODEC_EXACT)
        amb_write_u32(&writer, handle);
    return whole;
}

static void log_handles(packer_t *packer, uint32_t first, uint32_t count) {
    if (packer->runs[packer->last_run].end != first)
        packer->runs[++packer->last_run] = (handle_run_t){.first = first};
    packer->runs[packer->last_run].end = first + count;
}

// By bit. It reads SKIPPABLE_HANDLES of them.
static uint32_t find_holes(const uint32_t *entity) {
    uint32_t holes = 0;
    for (size_t i = 0; i < SKIPPABLE_HANDLES; i++)
        holes |= entity[i] ? 0 : HANDLE_BITS[i];
    return holes;
}

// For a run whose holes may be handles that a tier has put off.
static void log_sparse_handles(packer_t *packer, uint32_t first, uint32_t count) {
    for (const uint32_t end = first + count; first < end; first += SKIPPABLE_HANDLES) {
        uint32_t length = end - first < SKIPPABLE_HANDLES ? end - first : SKIPPABLE_HANDLES;
        uint32_t all = (uint32_t)amb_low_bits(UINT32_MAX, length),
                 holes = find_holes(packer->snapshot->carried + first) & all;
        if (holes != all)
            packer->runs[++packer->last_run] = (handle_run_t){first, first + length, holes};
    }
}

// Takes what it can out of the run. False if there is no room for any of it.
static bool pack_run(packer_t *packer, due_run_t *due) {
    const pose_cache_t *poses = packer->snapshot->poses;
    const uint32_t *entity = packer->snapshot->carried, index = entity[due->first];
    handle_span_t taken = {1, 0};
    whole_record_t whole;
    whole.bits = MAX_LAYERED_BITS;
    if (due->tag == AMB_TAG_WHOLE)
        whole = whole_record(poses, index, due->first);
    unsigned extras = (due->mask != packer->mask) + (record_with_extras(poses, index) ? 2u : 0);
    if (packer->end - packer->bits.at <
        (MAX_PREFIX_BITS + extras * MAX_EXTRA_BITS + whole.bits + sampled_width(due)) / 8 + 3)
        return false;
    put_prefix(packer, due, pose_last_change(poses, index));
    if (extras)
        put_extras(packer, due, index);
    if (due->tag == AMB_TAG_WHOLE) {
        put(&packer->bits, AMB_TAG_WHOLE, AMB_TAG_BITS);
        put_bytes(&packer->bits, whole.bytes, whole.bits);
        if (due->mask)
            put_sampled(&packer->bits, packer->snapshot, index, due->mask);
    } else {
        taken = put_layered(packer, due);
    }
    // The client ignores a guarded record if it lacks the entity record, so its ack proves nothing. An ack
    // that covers a free handle does no harm: an entity that takes the handle starts from a later baseline.
    if (taken.holes && entity == packer->snapshot->turns.items)
        log_sparse_handles(packer, due->first, (uint32_t)taken.count);
    else if (!due->guarded)
        log_handles(packer, due->first, (uint32_t)taken.count);
    packer->snapshot->counters.updates_sent += taken.count - taken.holes;
    packer->cursor = due->first + (uint32_t)taken.count;
    for (; taken.count < due->count && !entity[due->first + taken.count]; taken.holes++)
        taken.count++;
    due->first += (uint32_t)taken.count;
    due->count = (uint16_t)(due->count - taken.count);
    due->holes = (uint16_t)(due->holes - taken.holes);
    return true;
}

size_t pack_poses(snapshot_t *snapshot, amb_writer_t *payload, size_t *next, handle_run_t *runs) {
    amb_write_u8(payload, AMB_SECTION_POSES);
    int64_t times_ns[AMB_LISTED_TIMES];
    times_ns[0] = snapshot->instance->time_ns;
    packer_t packer = {.snapshot = snapshot,
                       .bits = {.at = payload->bytes + amb_writer_size(payload)},
                       .end = payload->bytes + payload->capacity - 1,
                       .time_ns = times_ns[0],
                       .times_ns = times_ns,
                       .time_count = 1,
                       .runs = runs};
    runs[0] = (handle_run_t){.end = NO_HANDLE};
    due_runs_t *due = &snapshot->due;
    while (*next < due->count && pack_run(&packer, &due->items[*next]))
        *next += !due->items[*next].count;
    put_operation(&packer.bits, AMB_OPERATION_END);
    payload->bit = (size_t)(packer.bits.at - payload->bytes) * 8 + packer.bits.used;
    assert(packer.last_run <= MAX_RUNS_IN_PAYLOAD);
    return packer.last_run;
}
