#include "gateway/core/interest/agenda.h"

#include "grid/base/bytes.h"
#include "grid/base/durations.h"

enum { HANDLES_AT_ONCE = 64, REGIONS_FETCHED = 48 };

bool agenda_reserve(agenda_t *agenda, size_t entities) {
    return amb_array_reserve(&agenda->handles, entities) && amb_array_reserve(&agenda->outsiders, entities);
}

void agenda_free(agenda_t *agenda) {
    amb_array_free(&agenda->handles);
    amb_array_free(&agenda->outsiders);
}

// Returns whether the foci have gone too far for the odometer to count.
static bool advance(viewer_t *viewer, const pace_t *pace) {
    lookout_t *lookout = &viewer->lookout;
    uint32_t shift = pace_units(pace, viewer->foci.shift_m), travel = shift + pace->drift;
    viewer->foci.shift_m = 0;
    lookout->odometer = (uint16_t)(lookout->odometer + travel);
    lookout->until_search -= travel < lookout->until_search ? travel : lookout->until_search;
    return shift > PACE_MAX_LIMIT;
}

// A bit for each of 8 bytes that is not 0.
static uint64_t nonzero_bits(const uint8_t *bytes) {
    const uint64_t low = 0x7f7f7f7f7f7f7f7f;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (amb_little_endian(((word & low) + low) | word) & ~low) * 0x0002040810204081 >> 56;
}

// By bit, of `count` handles from `first` on, which is rounded up to whole blocks.
static uint64_t find_notable(const viewer_t *viewer, const entity_record_t *records, uint8_t states,
                             size_t first, size_t count) {
    const view_t *view = &viewer->view;
    const uint32_t *held = view->entity + first;
    const uint16_t *look_at = view->look_at + first;
    const uint8_t *state = view->state + first;
    const lookout_t lookout = viewer->lookout;
    uint8_t reasons[HANDLES_AT_ONCE];
    uint64_t bits = 0;
    for (size_t block = 0; block < count; block += VIEW_BLOCK)
        for (size_t i = block; i < block + VIEW_BLOCK; i++)
            reasons[i] = records[held[i]].traits;
    for (size_t block = 0; block < count; block += VIEW_BLOCK) {
#pragma GCC unroll 1
        for (size_t i = block; i < block + VIEW_BLOCK; i++)
            reasons[i] |= (state[i] & states) | lookout_is_due(&lookout, look_at[i]);
        bits |= (nonzero_bits(reasons + block) | nonzero_bits(reasons + block + 8) << 8) << block;
    }
    return count < HANDLES_AT_ONCE ? amb_low_bits(bits, (unsigned)count) : bits;
}

static void list_notable(agenda_t *agenda, viewer_t *viewer, const entities_t *entities, uint8_t states) {
    const view_t view = viewer->view;
    const body_t *bodies = entities->bodies.items;
    uint32_t *listed = agenda->handles.items;
    for (size_t first = 0; first < view.length; first += HANDLES_AT_ONCE) {
        size_t count = view.length - first < HANDLES_AT_ONCE ? view.length - first : HANDLES_AT_ONCE;
        for (uint64_t bits = find_notable(viewer, entities->records.items, states, first, count); bits;
             bits &= bits - 1) {
            uint32_t handle = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
            if (!view.entity[handle]) {
                view.look_at[handle] = (uint16_t)(viewer->lookout.odometer + MAX_LOOK_AHEAD);
                continue;
            }
            *listed++ = handle;
            body_fetch(&bodies[view.entity[handle]]);
            amb_prefetch(view.state[handle] ? (const void *)&view.slots[handle] : listed);
        }
    }
    agenda->handles.count = (size_t)(listed - agenda->handles.items);
}

static void list_all(agenda_t *agenda, viewer_t *viewer) {
    for (uint32_t handle = 0; handle < viewer->view.length; handle++) {
        viewer->view.look_at[handle] = viewer->lookout.odometer;
        if (viewer->view.entity[handle])
            append(&agenda->handles, handle);
    }
}

// Without branches, which would be taken at random.
static void take_due_outsiders(agenda_t *agenda, lookout_t *lookout, const entities_t *entities) {
    outsider_t *listed = lookout->outsiders.items;
    uint32_t *due = agenda->outsiders.items;
    const lookout_t now = *lookout;
    size_t kept = 0;
    for (size_t i = 0; i < now.outsiders.count; i++) {
        outsider_t outsider = listed[i];
        due[i - kept] = outsider.entity;
        listed[kept] = outsider;
        kept += !lookout_is_due(&now, outsider.look_at);
    }
    agenda->outsiders.count = now.outsiders.count - kept;
    lookout->outsiders.count = kept;
    for (size_t i = 0; i < agenda->outsiders.count; i++)
        body_fetch(body_at(entities, due[i]));
}

void agenda_make(agenda_t *agenda, viewer_t *viewer, const entities_t *entities, int64_t now_ns) {
    lookout_t *lookout = &viewer->lookout;
    bool linger_ends = now_ns >= lookout->linger_end_ns;
    if (linger_ends)
        lookout->linger_end_ns = AMB_NEVER;
    agenda->handles.count = agenda->outsiders.count = 0;
    if (advance(viewer, &entities->pace) || viewer->view.policy_changed)
        list_all(agenda, viewer);
    else
        list_notable(agenda, viewer, entities,
                     (uint8_t) ~(SLOT_RETIRED | (linger_ends ? 0 : SLOT_LINGERING)));

    agenda->searches = !lookout->until_search || lookout->outsiders.count > lookout->most_outsiders ||
                       lookout->outsiders.count > agenda->outsiders.capacity;
    if (!agenda->searches)
        take_due_outsiders(agenda, lookout, entities);
    const cover_t *cover = &viewer->foci.sights[0].cover;
    for (size_t i = 0;
         (agenda->searches || entities->pace.has_strays) && i < cover->searched && i < REGIONS_FETCHED; i++)
        amb_prefetch(cover->regions.items[i]);
}
