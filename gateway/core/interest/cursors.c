#include "gateway/core/interest/cursors.h"

#include <string.h>

static size_t place_of(const cursors_t *cursors, uint64_t source) {
    size_t low = 0;
    for (size_t high = cursors->list.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (cursors->list.items[middle].source < source)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

cursor_t *cursors_find(const cursors_t *cursors, uint64_t source) {
    size_t at = place_of(cursors, source);
    return at < cursors->list.count && cursors->list.items[at].source == source ? &cursors->list.items[at]
                                                                                : NULL;
}

bool cursors_add(cursors_t *cursors, cursor_t cursor) {
    if (cursors_find(cursors, cursor.source))
        return true;
    if (!amb_array_reserve(&cursors->list, cursors->list.count + 1))
        return false;
    size_t at = place_of(cursors, cursor.source);
    memmove(cursors->list.items + at + 1, cursors->list.items + at,
            (cursors->list.count++ - at) * sizeof cursor);
    cursors->list.items[at] = cursor;
    return true;
}

// A replay that is too long for the client's queue stops, and is asked for again from there.
static bool take_replayed(cursors_t *cursors, cursor_t *cursor, const event_t *event) {
    if (!cursor || cursor->state != CURSOR_REPLAYING || event->number <= cursor->number)
        return false;
    if (!cursors->room_bytes) {
        *cursor = (cursor_t){cursor->source, cursor->number, CURSOR_BEHIND, 0, 0};
        cursors->is_catching_up = true;
        return false;
    }
    size_t bytes = event->size + event->ghost_bytes + sizeof *event;
    cursors->room_bytes -= bytes < cursors->room_bytes ? bytes : cursors->room_bytes;
    cursor->number = event->number;
    return true;
}

bool cursors_take(cursors_t *cursors, const event_t *event) {
    cursor_t *cursor = cursors_find(cursors, event->source);
    if (event->is_replayed)
        return take_replayed(cursors, cursor, event);
    if (event->reliable && !event->number) // its worker cannot replay it
        return true;
    if (cursors->phase != CURSORS_KNOWN || !cursor)
        return cursors->phase == CURSORS_KNOWN;
    if (cursor->state == CURSOR_LOST)
        return event->number <= cursor->number;
    // An unreliable event from before the client caught up may have reached it through another gateway.
    return cursor->state != CURSOR_BEHIND && event->number > cursor->number &&
           event->number > cursor->replay_through;
}
