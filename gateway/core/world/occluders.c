#include "gateway/core/world/occluders.h"

#include "gateway/core/world/occluder_bequest.h"
#include "proto/occluder.h"

#include <ambit/error.h>

#include <assert.h>

static geometry_t *hold_geometry(amb_map_t *geometries, const ambit_occluder_t *occluder, uint64_t hash) {
    geometry_t *geometry = amb_map_get_pointer(geometries, hash);
    if (!geometry) {
        if (!amb_map_reserve(geometries, geometries->count + 1) || !(geometry = geometry_new(occluder)))
            return NULL;
        geometry->hash = hash;
        amb_map_put_pointer(geometries, hash, geometry);
    }
    geometry->references++;
    return geometry;
}

static void release_geometry(amb_map_t *geometries, geometry_t *geometry) {
    if (--geometry->references)
        return;
    amb_map_remove(geometries, geometry->hash);
    geometry_free(geometry);
    if (!geometries->count)
        amb_map_free(geometries);
}

static uint32_t slot_of(uint64_t entry) {
    return (uint32_t)(entry / 2 - 1);
}

static bool is_orphan(const occluders_t *occluders, uint32_t slot) {
    return occluders->level.slots.items[slot].geometry && !occluders->givers.items[slot].count;
}

static void remove_orphan(occluders_t *occluders, uint32_t slot) {
    occluder_t occluder = occluders->level.slots.items[slot];
    occluder_givers_t *givers = occluders->givers.items;
    uint32_t before = (uint32_t)amb_map_get(&occluders->by_id, occluder.id) - 1;
    if (before != slot) {
        while (givers[before].next != slot + 1)
            before = givers[before].next - 1;
        givers[before].next = givers[slot].next;
    } else if (givers[slot].next) {
        amb_map_put(&occluders->by_id, occluder.id, givers[slot].next);
    } else {
        amb_map_remove(&occluders->by_id, occluder.id);
    }
    level_remove(&occluders->level, slot);
    release_geometry(occluders->geometries, occluder.geometry);
    occluders->orphans--;
}

// The slot with this id and geometry, or NO_OCCLUDER. Orphans with the id and another geometry make way.
static uint32_t find_slot(occluders_t *occluders, uint64_t id, uint64_t hash) {
    uint32_t found = NO_OCCLUDER;
    for (uint32_t next = (uint32_t)amb_map_get(&occluders->by_id, id); next;) {
        uint32_t slot = next - 1;
        next = occluders->givers.items[slot].next;
        if (occluders->level.slots.items[slot].geometry->hash == hash)
            found = slot;
        else if (is_orphan(occluders, slot))
            remove_orphan(occluders, slot);
    }
    return found;
}

// It is an orphan until it gets a giver. NO_OCCLUDER without memory.
static uint32_t add_slot(occluders_t *occluders, uint64_t id, const ambit_occluder_t *occluder,
                         uint64_t hash) {
    if (!amb_map_reserve(&occluders->by_id, occluders->by_id.count + 1) ||
        !amb_array_reserve(&occluders->givers, occluders->level.slots.count + 1))
        return NO_OCCLUDER;
    geometry_t *geometry = hold_geometry(occluders->geometries, occluder, hash);
    uint32_t slot = geometry ? level_add(&occluders->level, (occluder_t){geometry, id, true}) : NO_OCCLUDER;
    if (slot == NO_OCCLUDER) {
        if (geometry)
            release_geometry(occluders->geometries, geometry);
        return NO_OCCLUDER;
    }
    occluders->givers.count = occluders->level.slots.count;
    occluders->givers.items[slot] = (occluder_givers_t){.next = (uint32_t)amb_map_get(&occluders->by_id, id)};
    amb_map_put(&occluders->by_id, id, slot + 1);
    occluders->orphans++;
    return slot;
}

// Adds or takes away one giver. An orphan stays as open as it was.
static void count_giver(occluders_t *occluders, uint64_t entry, int change) {
    uint32_t slot = slot_of(entry);
    occluder_givers_t *givers = &occluders->givers.items[slot];
    size_t solid = !occluders->level.slots.items[slot].geometry->is_passable;
    occluders->orphans -= !givers->count;
    occluders->given_solid -= givers->count ? solid : 0;
    givers->count += (uint32_t)change;
    givers->openers += entry & 1 ? (uint32_t)change : 0;
    occluders->orphans += !givers->count;
    occluders->given_solid += givers->count ? solid : 0;
    if (givers->count)
        level_open(&occluders->level, slot, givers->openers > 0);
}

static void give_up(occluders_t *occluders, given_occluders_t *given, uint64_t entry) {
    given->bytes -= occluders->level.slots.items[slot_of(entry)].geometry->bytes;
    count_giver(occluders, entry, -1);
    if (is_orphan(occluders, slot_of(entry)))
        remove_orphan(occluders, slot_of(entry));
}

static void replace_entry(occluders_t *occluders, given_occluders_t *given, uint64_t id, uint32_t slot,
                          bool is_open) {
    uint64_t old = amb_map_get(&given->by_id, id), entry = 2 * ((uint64_t)slot + 1) + is_open;
    amb_map_put(&given->by_id, id, entry);
    given->bytes += occluders->level.slots.items[slot].geometry->bytes;
    count_giver(occluders, entry, 1);
    if (old)
        give_up(occluders, given, old);
}

int occluders_give(occluders_t *occluders, given_occluders_t *given, uint64_t id,
                   const ambit_occluder_t *occluder) {
    if (given->by_id.count >= (size_t)MAX_GIVEN_FACTOR * AMBIT_MAX_OCCLUDERS ||
        given->bytes + amb_occluder_bytes(occluder) > (size_t)MAX_GIVEN_FACTOR * AMBIT_MAX_OCCLUDER_BYTES)
        return AMBIT_ELIMIT;
    if (!amb_map_reserve(&given->by_id, given->by_id.count + 1))
        return AMBIT_ENOMEM;
    uint64_t hash = geometry_hash(occluder);
    uint32_t slot = find_slot(occluders, id, hash);
    if (slot == NO_OCCLUDER && (slot = add_slot(occluders, id, occluder, hash)) == NO_OCCLUDER)
        return AMBIT_ENOMEM;
    replace_entry(occluders, given, id, slot, occluder->open);
    return 0;
}

bool occluders_open(occluders_t *occluders, given_occluders_t *given, uint64_t id, bool is_open) {
    uint64_t entry = amb_map_get(&given->by_id, id);
    if (entry)
        replace_entry(occluders, given, id, slot_of(entry), is_open);
    return entry != 0;
}

void occluders_take_back(occluders_t *occluders, given_occluders_t *given, uint64_t id) {
    uint64_t entry = amb_map_remove(&given->by_id, id);
    if (entry)
        give_up(occluders, given, entry);
}

void occluders_end_relink(occluders_t *occluders, given_occluders_t *given, uint64_t source) {
    for (uint32_t slot = 0; !given->has_committed && occluders->orphans && slot < occluders->givers.count;
         slot++)
        if (is_orphan(occluders, slot) && occluders->givers.items[slot].source == source)
            remove_orphan(occluders, slot);
    given->has_committed = true;
}

static void leave_behind(occluders_t *occluders, uint64_t entry, uint64_t source, int64_t now_ns) {
    count_giver(occluders, entry, -1);
    occluders->givers.items[slot_of(entry)].source = source;
    occluders->givers.items[slot_of(entry)].lost_ns = now_ns;
}

// It has no source, because it must stand although its worker links again without it.
void occluders_bequeath(occluders_t *occluders, given_occluders_t *given, uint64_t id, int64_t now_ns) {
    uint64_t entry = amb_map_remove(&given->by_id, id);
    if (!entry)
        return;
    given->bytes -= occluders->level.slots.items[slot_of(entry)].geometry->bytes;
    leave_behind(occluders, entry, 0, now_ns);
}

void occluders_lose_host(occluders_t *occluders, const given_occluders_t *given, uint64_t source,
                         int64_t now_ns) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&given->by_id, &cursor, &entry);)
        leave_behind(occluders, entry.value, source, now_ns);
}

void occluders_expire(occluders_t *occluders, int64_t grace_ns, int64_t now_ns) {
    if (!occluders->orphans || !amb_is_due(&occluders->next_expiry_ns, 250 * AMB_MS, now_ns))
        return;
    for (uint32_t slot = 0; slot < occluders->givers.count; slot++) {
        int64_t lost_ns = occluders->givers.items[slot].lost_ns;
        if (is_orphan(occluders, slot) && now_ns - lost_ns > grace_ns &&
            (occluders->given_solid || occluders->level.slots.items[slot].geometry->is_passable ||
             (occluders->hosted_ns >= lost_ns && now_ns - occluders->hosted_ns > grace_ns)))
            remove_orphan(occluders, slot);
    }
}

void occluders_free(occluders_t *occluders) {
    for (size_t slot = 0; slot < occluders->level.slots.count; slot++)
        if (occluders->level.slots.items[slot].geometry)
            release_geometry(occluders->geometries, occluders->level.slots.items[slot].geometry);
    level_free(&occluders->level);
    amb_array_free(&occluders->givers);
    amb_map_free(&occluders->by_id);
}

void occluders_validate(const occluders_t *occluders) {
    size_t listed = 0, orphans = 0;
    amb_map_entry_t first;
    for (size_t cursor = 0; amb_map_next(&occluders->by_id, &cursor, &first);) {
        for (uint32_t next = (uint32_t)first.value; next; next = occluders->givers.items[next - 1].next) {
            const occluder_t *occluder = &occluders->level.slots.items[next - 1];
            const occluder_givers_t *givers = &occluders->givers.items[next - 1];
            assert(occluder->id == first.key && givers->openers <= givers->count);
            assert(amb_map_get_pointer(occluders->geometries, occluder->geometry->hash) ==
                   occluder->geometry);
            assert(!givers->count || occluder->is_open == (givers->openers > 0));
            listed++;
            orphans += !givers->count;
        }
    }
    assert(listed == level_count(&occluders->level) && orphans == occluders->orphans);
}
