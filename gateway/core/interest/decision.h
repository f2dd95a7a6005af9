// Interest's working state while it decides one client's tick. Each thread has one, and reuses it from client
// to client. The rules leave marks on entities; an entity that no rule has looked at has none.
#pragma once

#include "base/ranking.h"

#include "gateway/core/interest/view_delta.h"
#include "gateway/core/interest/viewer.h"

// A mark is an entity's slot below these flags.
enum {
    MARK_SLOT = AMB_MAX_HANDLES - 1,
    MARK_IN_VIEW = 1 << 22,  // the slot is valid
    MARK_IN_RANGE = 1 << 23, // a root that brings its whole family
    MARK_GLOBAL = 1 << 24,   // these two and MARK_CLAIMED become the view states of the same names
    MARK_URGENT = 1 << 25,
    MARK_FOUND = 1 << 26,    // a search has put it among the due outsiders
    MARK_ENTERING = 1 << 27, // listed in `entering`
    MARK_REVIEW = 1 << 28,   // listed in `review`
    MARK_CLAIMED = 1 << 29,
    MARK_CONSIDERED = 1 << 30, // by the cap

    MARK_ALWAYS = MARK_GLOBAL | MARK_CLAIMED,
};

_Static_assert(MARK_SLOT < MARK_IN_VIEW, "a mark has room for every slot");

// A mark counts only under the current stamp, which saves clearing them all for each client.
typedef struct mark {
    uint32_t stamp, bits;
} mark_t;

typedef struct decision {
    viewer_t *viewer;
    const instance_t *instance;
    const entities_t *entities;
    int64_t now_ns;
    const uint32_t *handle_of; // see unsent_t

    uint32_t stamp;
    AMB_ARRAY(mark_t) marks; // by entity
    bool marks_whole_view;   // or else an entity in view that is not due may have no mark
    unsigned view_searches;  // for entities without a mark

    due_checks_t due;
    amb_u32s_t review;     // slots that may change or leave
    amb_u32s_t entering;   // roots of families with members that may enter
    amb_ranking_t ranking; // scratch space
    view_delta_t delta;
} decision_t;

// Makes room for any client of this instance. False without memory.
bool decision_reserve(decision_t *decision, const instance_t *instance);
void decision_free(decision_t *decision);
// Forgets the last client's marks and lists.
void decision_clear(decision_t *decision);

static inline uint32_t mark_of(const decision_t *decision, uint32_t entity) {
    const mark_t *mark = &decision->marks.items[entity];
    return mark->stamp == decision->stamp ? mark->bits : 0;
}

static inline void mark_set(decision_t *decision, uint32_t entity, uint32_t bits) {
    decision->marks.items[entity] = (mark_t){decision->stamp, bits};
}

static inline void mark_add(decision_t *decision, uint32_t entity, uint32_t bits) {
    mark_set(decision, entity, mark_of(decision, entity) | bits);
}

// The mark of an entity in view for which nothing has changed.
static inline uint32_t mark_of_slot(const view_t *view, uint32_t slot) {
    uint8_t state = view->state[slot];
    return MARK_IN_VIEW | slot | (state & VIEW_OUT_OF_RANGE ? 0 : MARK_IN_RANGE) |
           (state & VIEW_GLOBAL ? MARK_GLOBAL : 0);
}

// The margins and the cap's advantage are only for a root that the client holds for being in range.
static inline bool decision_has_margins(const decision_t *decision, uint32_t slot) {
    return !(decision->viewer->view.state[slot] & VIEW_OUT_OF_RANGE) &&
           !(decision->handle_of && decision->handle_of[slot] == UINT32_MAX);
}

// Marks the rest of the view as unchanged, after which an entity without MARK_IN_VIEW is surely not in view.
void mark_whole_view(decision_t *decision);
// Like mark_of, but it surely has MARK_IN_VIEW if the entity is in view.
uint32_t mark_resolve(decision_t *decision, uint32_t entity);
// The same for the descendants of a root that is in view. Those of any other root are marked if they are in
// view.
void decision_resolve_family(decision_t *decision, uint32_t root);

// Each lists an entity once, however often it is called. One to be reviewed must be in view.
void decision_review(decision_t *decision, uint32_t entity);
void decision_enter(decision_t *decision, uint32_t root);
// Walks the members of a root's family that the marks want in view, parents first. Start with `member` 0.
uint32_t decision_next_wanted(const decision_t *decision, uint32_t root, uint32_t member);
