#include "worker_api/players/watermarks.h"

#include <assert.h>

enum {
    SWEEPS_PER_S = 4,
    OPEN_DOUBT_SWEEPS = 30 * SWEEPS_PER_S,
    DOUBT_SWEEPS = 60 * SWEEPS_PER_S,
    MEMORY_SWEEPS = 300 * SWEEPS_PER_S,
    SWEEPS_PER_EXPIRY = 10 * SWEEPS_PER_S, // there may be many
};

typedef struct record {
    amb_map_t by_sender;
    amb_doubt_t doubt;
    uint32_t doubt_sweep; // when it began
} record_t;

static record_t *find_record(const amb_watermarks_t *all, amb_target_t target) {
    return target.entity ? amb_map_get_pointer(&all->entities, target.entity)
                         : amb_map_get_pointer(&all->seats, target.player);
}

// Finds or adds a zeroed value of this size. NULL when out of memory.
static void *open_value(amb_map_t *map, uint64_t key, size_t size) {
    void *value = amb_map_get_pointer(map, key);
    if (value)
        return value;
    value = calloc(1, size);
    if (value && amb_map_put_pointer(map, key, value))
        return value;
    free(value);
    return NULL;
}

static record_t *open_record(amb_watermarks_t *all, amb_target_t target) {
    return target.entity ? open_value(&all->entities, target.entity, sizeof(record_t))
                         : open_value(&all->seats, target.player, sizeof(record_t));
}

amb_watermark_t *amb_watermarks_find(amb_watermarks_t *all, amb_target_t target, uint64_t sender) {
    const record_t *record = find_record(all, target);
    amb_watermark_t *mark = record ? amb_map_get_pointer(&record->by_sender, sender) : NULL;
    if (mark)
        mark->used_sweep = all->sweeps;
    return mark;
}

int amb_watermarks_open(amb_watermarks_t *all, amb_target_t target, uint64_t sender, amb_watermark_t **mark) {
    if ((*mark = amb_watermarks_find(all, target, sender)))
        return 0;
    uint64_t count = amb_map_get(&all->counts, target.player);
    if (count >= AMB_MAX_WATERMARKS)
        return AMBIT_ELIMIT;
    record_t *record = amb_map_reserve(&all->counts, all->counts.count + 1) ? open_record(all, target) : NULL;
    if (!record || !(*mark = open_value(&record->by_sender, sender, sizeof **mark)))
        return AMBIT_ENOMEM;
    **mark = (amb_watermark_t){.player = target.player, .used_sweep = all->sweeps};
    amb_map_put(&all->counts, target.player, count + 1);
    return 0;
}

static amb_doubt_t doubt_of(const amb_watermarks_t *all, const record_t *record) {
    if (!record || !record->doubt || all->sweeps - record->doubt_sweep >= DOUBT_SWEEPS)
        return AMB_DOUBT_NONE;
    return all->sweeps - record->doubt_sweep >= OPEN_DOUBT_SWEEPS ? AMB_DOUBT_LASTING : record->doubt;
}

amb_doubt_t amb_watermarks_doubt(const amb_watermarks_t *all, amb_target_t target) {
    return doubt_of(all, find_record(all, target));
}

static size_t count_targets(const Amb__Handover__Targets *targets) {
    return targets ? targets->n_entities + targets->n_seats : 0;
}

static amb_target_t target_at(const Amb__Handover__Targets *targets, size_t i) {
    return i < targets->n_entities ? (amb_target_t){.entity = targets->entities[i]}
                                   : (amb_target_t){.player = targets->seats[i - targets->n_entities]};
}

// No answer about one doubt can settle another, so a second makes it last.
static bool raise_doubt(amb_watermarks_t *all, amb_target_t target, amb_doubt_t doubt, uint32_t age_s) {
    record_t *record = open_record(all, target);
    if (!record)
        return false;
    record->doubt = doubt_of(all, record) ? AMB_DOUBT_LASTING : doubt;
    record->doubt_sweep = all->sweeps - age_s * SWEEPS_PER_S;
    return true;
}

bool amb_watermarks_open_doubts(amb_watermarks_t *all, const Amb__Handover__Targets *targets) {
    bool is_set = true;
    for (size_t i = 0; i < count_targets(targets); i++)
        is_set &= raise_doubt(all, target_at(targets, i), AMB_DOUBT_OPEN, 0);
    return is_set;
}

uint32_t amb_watermarks_doubt_age_s(const amb_watermarks_t *all, amb_target_t target) {
    return (all->sweeps - find_record(all, target)->doubt_sweep + SWEEPS_PER_S - 1) / SWEEPS_PER_S;
}

bool amb_watermarks_inherit_doubts(amb_watermarks_t *all, const Amb__Handover__Targets *targets,
                                   uint32_t age_s) {
    bool is_set = true;
    for (size_t i = 0; i < count_targets(targets); i++) {
        amb_target_t target = target_at(targets, i);
        uint32_t own_s = amb_watermarks_doubt(all, target) ? amb_watermarks_doubt_age_s(all, target) : age_s;
        is_set &= raise_doubt(all, target, AMB_DOUBT_LASTING, own_s < age_s ? own_s : age_s);
    }
    return is_set;
}

void amb_watermarks_end_doubt(amb_watermarks_t *all, amb_target_t target) {
    record_t *record = find_record(all, target);
    if (record)
        record->doubt = AMB_DOUBT_NONE;
}

void amb_watermarks_answer_doubts(amb_watermarks_t *all, const Amb__Handover__Targets *targets, bool knows) {
    for (size_t i = 0; i < count_targets(targets); i++) {
        amb_target_t target = target_at(targets, i);
        if (amb_watermarks_doubt(all, target) != AMB_DOUBT_OPEN)
            continue;
        if (knows)
            amb_watermarks_end_doubt(all, target);
        else
            raise_doubt(all, target, AMB_DOUBT_LASTING, 0);
    }
}

bool amb_watermarks_next(const amb_watermarks_t *all, amb_target_t target, size_t *cursor,
                         Amb__Handover__Watermark *message) {
    const record_t *record = find_record(all, target);
    amb_map_entry_t entry;
    if (!record || !amb_map_next(&record->by_sender, cursor, &entry))
        return false;
    const amb_watermark_t *mark = amb_map_pointer(entry.value);
    amb__handover__watermark__init(message);
    message->entity = target.entity;
    message->player = mark->player;
    message->sender = entry.key;
    message->message = mark->message;
    message->input = mark->input;
    return true;
}

static void raise_to(uint64_t *taken, uint64_t number) {
    if (number && !amb_watermark_covers(*taken, number))
        *taken = number;
}

// A player who is at the limit here can send this worker nothing that the missing watermark would have
// stopped.
bool amb_watermarks_merge(amb_watermarks_t *all, Amb__Handover__Watermark *const *messages, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Amb__Handover__Watermark *message = messages[i];
        amb_watermark_t *mark;
        int error = amb_watermarks_open(all, (amb_target_t){message->entity, message->player},
                                        message->sender, &mark);
        if (error == AMBIT_ENOMEM)
            return false;
        if (!error) {
            raise_to(&mark->message, message->message);
            raise_to(&mark->input, message->input);
        }
    }
    return true;
}

static void drop(amb_watermarks_t *all, record_t *record, uint64_t sender) {
    amb_watermark_t *mark = amb_map_pointer(amb_map_remove(&record->by_sender, sender));
    uint64_t count = amb_map_get(&all->counts, mark->player);
    if (count > 1)
        amb_map_put(&all->counts, mark->player, count - 1);
    else
        amb_map_remove(&all->counts, mark->player);
    free(mark);
}

// Returns whether the record is still needed. `seat` is the target, or NULL.
static bool expire_record(amb_watermarks_t *all, record_t *record, const amb_seat_t *seat) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&record->by_sender, &cursor, &entry);) {
        amb_watermark_t *mark = amb_map_pointer(entry.value);
        if (seat && seat->sender == entry.key)
            mark->used_sweep = all->sweeps;
        else if (all->sweeps - mark->used_sweep >= MEMORY_SWEEPS)
            drop(all, record, entry.key);
    }
    return record->by_sender.count || doubt_of(all, record);
}

static void free_record(record_t *record) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&record->by_sender, &cursor, &entry);)
        free(amb_map_pointer(entry.value));
    amb_map_free(&record->by_sender);
    free(record);
}

// An entry that a removal makes the walk skip goes next time.
static void expire(amb_watermarks_t *all, amb_map_t *records, const amb_seats_t *seats) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(records, &cursor, &entry);)
        if (!expire_record(all, amb_map_pointer(entry.value), seats ? amb_seat_find(seats, entry.key) : NULL))
            free_record(amb_map_pointer(amb_map_remove(records, entry.key)));
}

void amb_watermarks_sweep(amb_watermarks_t *all, const amb_seats_t *seats) {
    if (++all->sweeps % SWEEPS_PER_EXPIRY)
        return;
    expire(all, &all->entities, NULL);
    expire(all, &all->seats, seats);
}

static void free_records(amb_map_t *records) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(records, &cursor, &entry);)
        free_record(amb_map_pointer(entry.value));
    amb_map_free(records);
}

void amb_watermarks_free(amb_watermarks_t *all) {
    free_records(&all->entities);
    free_records(&all->seats);
    amb_map_free(&all->counts);
}

static size_t count_marks(const amb_map_t *records) {
    size_t count = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(records, &cursor, &entry);)
        count += ((const record_t *)amb_map_pointer(entry.value))->by_sender.count;
    return count;
}

void amb_watermarks_validate(const amb_watermarks_t *all) {
    size_t counted = 0;
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&all->counts, &cursor, &entry); counted += entry.value)
        assert(entry.value <= AMB_MAX_WATERMARKS);
    assert(counted == count_marks(&all->entities) + count_marks(&all->seats));
}
