#include "gateway/core/workers/roster.h"

#include "base/map.h"

#include <assert.h>

#define LOST_KEPT_NS (5 * AMB_SECOND) // longer than a worker takes to dial again
#define PERIOD_PER_ENTRY_NS (125 * AMB_MS)

bool roster_init(roster_t *roster, const member_t *self) {
    *roster = (roster_t){.self = *self, .version = 1};
    return amb_array_push(&roster->members, &roster->self);
}

static void free_list(const roster_t *roster, members_t *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != &roster->self)
            free(list->items[i]);
    amb_array_free(list);
}

void roster_free(roster_t *roster) {
    free_list(roster, &roster->members);
    free_list(roster, &roster->outsiders);
}

// The place of the first entry whose id is not below `id`.
static size_t place_of(const members_t *list, uint64_t id) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static member_t *find_in(const members_t *list, uint64_t id) {
    size_t place = place_of(list, id);
    return place < list->count && list->items[place]->id == id ? list->items[place] : NULL;
}

const member_t *roster_find(const roster_t *roster, uint64_t id) {
    return find_in(&roster->members, id);
}

const member_t *roster_find_in_any_pool(const roster_t *roster, uint64_t id) {
    const member_t *member = find_in(&roster->members, id);
    return member ? member : find_in(&roster->outsiders, id);
}

size_t roster_count(const roster_t *roster) {
    size_t count = 0;
    for (size_t i = 0; i < roster->members.count; i++)
        count += !roster->members.items[i]->lost_ns;
    return count;
}

uint64_t roster_hash(const roster_t *roster) {
    uint64_t hash = 0;
    for (size_t i = 0; i < roster->members.count; i++)
        hash += roster->members.items[i]->lost_ns ? 0 : amb_mix64(roster->members.items[i]->id);
    return hash;
}

int64_t roster_period_ns(const roster_t *roster) {
    return amb_max_ns(AMB_SECOND,
                      (int64_t)(roster->members.count + roster->outsiders.count) * PERIOD_PER_ENTRY_NS);
}

// A blank entry. NULL without memory.
static member_t *insert(members_t *list, uint64_t id) {
    member_t *member = amb_array_reserve(list, list->count + 1) ? calloc(1, sizeof *member) : NULL;
    if (!member)
        return NULL;
    size_t place = place_of(list, id);
    memmove(list->items + place + 1, list->items + place, (list->count++ - place) * sizeof(member_t *));
    return list->items[place] = member;
}

bool roster_take(roster_t *roster, const member_t *entry, int64_t now_ns) {
    members_t *list = strcmp(entry->pool, roster->self.pool) == 0 ? &roster->members : &roster->outsiders;
    member_t *member = find_in(list, entry->id);
    if (entry->id == roster->self.id || (member && member->version >= entry->version) ||
        (!member && roster->members.count + roster->outsiders.count >= ROSTER_MAX_ENTRIES))
        return true;
    roster->version += !member || member->health != entry->health;
    if (!member && !(member = insert(list, entry->id)))
        return false;
    int64_t lost_ns = member->lost_ns;
    *member = *entry;
    member->heard_ns = now_ns;
    member->lost_ns = lost_ns;
    return true;
}

void roster_mark_lost(roster_t *roster, bool (*is_listed)(const void *context, uint64_t id),
                      const void *context, int64_t now_ns) {
    const members_t *lists[] = {&roster->members, &roster->outsiders};
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < lists[list]->count; i++) {
            member_t *member = lists[list]->items[i];
            bool is_lost = member != &roster->self && !is_listed(context, member->id);
            if (is_lost == (member->lost_ns != 0))
                continue;
            member->lost_ns = is_lost ? amb_max_ns(now_ns, 1) : 0;
            roster->version++;
        }
}

static void forget_lost_in(roster_t *roster, members_t *list, int64_t now_ns) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        member_t *member = list->items[i];
        if (member->lost_ns && now_ns - member->lost_ns >= LOST_KEPT_NS)
            free(member);
        else
            list->items[kept++] = member;
    }
    roster->version += kept != list->count;
    list->count = kept;
}

// A gateway that has lost its workers needs the others most: it sends its clients there.
void roster_forget_lost(roster_t *roster, int64_t now_ns) {
    if (!roster->is_informed)
        return;
    forget_lost_in(roster, &roster->members, now_ns);
    forget_lost_in(roster, &roster->outsiders, now_ns);
}

static void validate_list(const roster_t *roster, const members_t *list) {
    for (size_t i = 0; i < list->count; i++) {
        const member_t *member = list->items[i];
        assert(!i || list->items[i - 1]->id < member->id);
        assert((strcmp(member->pool, roster->self.pool) == 0) == (list == &roster->members));
        assert(member->health < MEMBER_LOST && member->area_count <= MEMBER_MAX_AREAS);
        assert(member->addresses.count >= 1 && member->addresses.count <= AMB_MAX_ADDRESSES);
        figures_validate(&member->placement);
    }
}

void roster_validate(const roster_t *roster) {
    assert(roster_find(roster, roster->self.id) == &roster->self && !roster->self.lost_ns);
    assert(roster->members.count + roster->outsiders.count <= ROSTER_MAX_ENTRIES);
    validate_list(roster, &roster->members);
    validate_list(roster, &roster->outsiders);
}
