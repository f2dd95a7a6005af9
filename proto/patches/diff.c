// Two spans are first compared in place, around the best place for their difference in size. If that gives a
// large patch, bytes may have moved in several places. Then a sample of the new span is sought in the old
// one, as an anchor, and the parts on either side of it are compared in the same way.
#include "proto/patches/diff.h"

enum {
    BLOCK_BYTES = 128, // equal bytes are passed over by memcmp, this many at a time
    ANCHOR_BYTES = 24,
    ANCHOR_TRIES = 3,
    MAX_DEPTH = 4,
    SMALL_COST_BYTES = 32, // not worth a search
    HEAD_COST_BYTES = 3,
};

// A part of the old value and a part of the new one, which starts at `offset`.
typedef struct spans {
    const uint8_t *old, *value;
    size_t old_size, size, offset;
} spans_t;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t common_start(const uint8_t *a, const uint8_t *b, size_t size) {
    size_t same = 0;
    while (size - same >= BLOCK_BYTES && a[same] == b[same] && !memcmp(a + same, b + same, BLOCK_BYTES))
        same += BLOCK_BYTES;
    while (same < size && a[same] == b[same])
        same++;
    return same;
}

static size_t common_end(const uint8_t *a_end, const uint8_t *b_end, size_t size) {
    size_t same = 0;
    while (size - same >= BLOCK_BYTES &&
           !memcmp(a_end - same - BLOCK_BYTES, b_end - same - BLOCK_BYTES, BLOCK_BYTES))
        same += BLOCK_BYTES;
    while (same < size && *(a_end - same - 1) == *(b_end - same - 1))
        same++;
    return same;
}

static spans_t before(spans_t spans, size_t old_at, size_t at) {
    return (spans_t){spans.old, spans.value, old_at, at, spans.offset};
}

static spans_t after(spans_t spans, size_t old_at, size_t at) {
    return (spans_t){spans.old + old_at, spans.value + at, spans.old_size - old_at, spans.size - at,
                     spans.offset + at};
}

static spans_t trim(spans_t spans) {
    if (!spans.old_size || !spans.size)
        return spans;
    size_t same = common_start(spans.old, spans.value, smaller(spans.old_size, spans.size));
    spans = after(spans, same, same);
    same =
        common_end(spans.old + spans.old_size, spans.value + spans.size, smaller(spans.old_size, spans.size));
    return before(spans, spans.old_size - same, spans.size - same);
}

static ambit_field_change_t whole_change(spans_t spans) {
    return (ambit_field_change_t){(uint32_t)spans.offset, (uint32_t)spans.size, (uint32_t)spans.old_size};
}

// For spans of one size.
static void add_overwrites(amb_changes_t *changes, spans_t spans) {
    for (size_t at = 0; at < spans.size;) {
        size_t start = at += common_start(spans.old + at, spans.value + at, spans.size - at);
        while (at < spans.size && spans.old[at] != spans.value[at])
            at++;
        amb_changes_add(changes, whole_change(after(before(spans, at, at), start, start)));
    }
}

// Where an insertion or removal leaves the fewest bytes that differ. Bytes before it are compared from the
// spans' starts, and bytes behind it from their ends.
static size_t best_splice(spans_t spans) {
    size_t shared = smaller(spans.old_size, spans.size), best = 0;
    spans_t tails = after(spans, spans.old_size - shared, spans.size - shared);
    ptrdiff_t excess = 0, least = 0;
    for (size_t at = 0; at < shared; at++) {
        excess += (spans.old[at] != spans.value[at]) - (tails.old[at] != tails.value[at]);
        if (excess < least) {
            least = excess;
            best = at + 1;
        }
    }
    return best;
}

static void add_in_place(amb_changes_t *changes, spans_t spans) {
    size_t shared = smaller(spans.old_size, spans.size);
    size_t at = spans.old_size == spans.size ? shared : best_splice(spans);
    size_t removed = spans.old_size - shared, inserted = spans.size - shared;
    add_overwrites(changes, before(spans, at, at));
    amb_changes_add(changes, whole_change(before(after(spans, at, at), removed, inserted)));
    add_overwrites(changes, after(spans, at + removed, at + inserted));
}

static bool is_anchor(spans_t spans, size_t old_at, size_t at) {
    return !memcmp(spans.old + old_at, spans.value + at, ANCHOR_BYTES);
}

// Of repeated bytes, the nearest are the likeliest to be the same ones.
static bool find_nearest(spans_t spans, size_t at, size_t *old_at) {
    size_t last = spans.old_size - ANCHOR_BYTES, start = smaller(at, last);
    for (size_t reach = 0; reach <= start || start + reach <= last; reach++)
        if ((start + reach <= last && is_anchor(spans, *old_at = start + reach, at)) ||
            (reach <= start && is_anchor(spans, *old_at = start - reach, at)))
            return true;
    return false;
}

// A run of one byte, such as empty slots, matches anywhere, so a sample starts where the run ends.
static size_t past_run(spans_t spans, size_t at) {
    return at + common_start(spans.value + at, spans.value + at + 1, spans.size - ANCHOR_BYTES - at);
}

static bool find_anchor(spans_t spans, size_t *old_at, size_t *at) {
    static const size_t QUARTERS[ANCHOR_TRIES] = {2, 1, 3};
    for (size_t i = 0; i < ANCHOR_TRIES && smaller(spans.old_size, spans.size) >= ANCHOR_BYTES; i++) {
        *at = past_run(spans, (spans.size - ANCHOR_BYTES) * QUARTERS[i] / 4);
        if (find_nearest(spans, *at, old_at))
            return true;
    }
    return false;
}

// A state of the list to go back to. Later changes may have joined `last`.
typedef struct mark {
    size_t count;
    ambit_field_change_t last;
} mark_t;

static void go_back(amb_changes_t *changes, mark_t mark) {
    changes->count = mark.count;
    if (mark.count)
        changes->items[mark.count - 1] = mark.last;
}

static size_t cost_since(const amb_changes_t *changes, mark_t mark) {
    size_t cost = mark.count ? changes->items[mark.count - 1].size - mark.last.size : 0;
    for (size_t i = mark.count; i < changes->count; i++)
        cost += HEAD_COST_BYTES + changes->items[i].size;
    return cost;
}

static void add_differences(amb_changes_t *changes, spans_t spans, unsigned depth) {
    mark_t mark = {.count = changes->count};
    if (mark.count)
        mark.last = changes->items[mark.count - 1];
    spans = trim(spans);
    add_in_place(changes, spans);
    size_t cost = cost_since(changes, mark), old_at, at;
    if (cost <= SMALL_COST_BYTES || depth == MAX_DEPTH || !find_anchor(spans, &old_at, &at))
        return;
    go_back(changes, mark);
    add_differences(changes, before(spans, old_at, at), depth + 1);
    add_differences(changes, after(spans, old_at, at), depth + 1);
    if (cost_since(changes, mark) <= cost)
        return;
    go_back(changes, mark);
    add_in_place(changes, spans);
}

bool amb_diff(const uint8_t *old, size_t old_size, const uint8_t *value, size_t size,
              amb_changes_t *changes) {
    if (!old_size || size < AMB_MIN_PATCHED_BYTES)
        return false;
    changes->count = 0;
    add_differences(changes, (spans_t){old, value, old_size, size, 0}, 0);
    return amb_patch_size(changes) < size;
}

ambit_field_change_t amb_diff_span(const uint8_t *old, size_t old_size, const uint8_t *value, size_t size) {
    return whole_change(trim((spans_t){old, value, old_size, size, 0}));
}
