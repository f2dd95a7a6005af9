#include "worker_api/rewind/search.h"

#include "base/durations.h"
#include "base/ranking.h"
#include "grid/vec3.h"
#include "worker_api/rewind/redraw.h"

enum { MAX_REGIONS = 1024 }; // for a larger sphere, every entity is looked at

typedef struct search {
    amb_pose_history_t *history;
    const amb_store_t *store;
    const amb_rewind_question_t *question;
    amb_rewind_answer_t *answer;
    amb_sight_t sight;
} search_t;

static bool wants_kind(const amb_rewind_question_t *question, uint32_t kind) {
    for (size_t i = 0; i < question->kind_count; i++)
        if (question->kinds[i] == kind)
            return true;
    return !question->kind_count;
}

static float rank_of(const amb_rewind_question_t *question, const ambit_rewound_t *rewound) {
    if (question->radius_m > 0)
        return (float)fmin(amb_vec3_distance(rewound->pose.position, question->center), 1e30);
    size_t place = 0;
    while (place < question->id_count && question->ids[place] != rewound->id)
        place++;
    return (float)place;
}

void amb_rewind_sort(amb_rewind_answer_t *answer, const amb_rewind_question_t *question) {
    size_t count = answer->entities.count, kept = count < AMBIT_MAX_REWOUND ? count : AMBIT_MAX_REWOUND;
    if (count < 2)
        return;
    amb_ranked_t *ranked = malloc(count * sizeof *ranked);
    ambit_rewound_t *sorted = malloc(kept * sizeof *sorted);
    if (ranked && sorted) {
        for (uint32_t i = 0; i < count; i++)
            ranked[i] = (amb_ranked_t){rank_of(question, &answer->entities.items[i]), i};
        amb_ranking_sort(ranked, count);
        for (size_t i = 0; i < kept; i++)
            sorted[i] = answer->entities.items[ranked[i].index];
        memcpy(answer->entities.items, sorted, kept * sizeof *sorted);
    }
    answer->error = !ranked || !sorted ? AMBIT_ENOMEM : kept < count ? AMBIT_ELIMIT : answer->error;
    answer->entities.count = kept;
    free(ranked);
    free(sorted);
}

void amb_rewind_merge(amb_rewind_answer_t *answer, const ambit_rewound_t *rewound) {
    for (size_t i = 0; i < answer->entities.count; i++) {
        ambit_rewound_t *known = &answer->entities.items[i];
        if (known->id != rewound->id)
            continue;
        if (rewound->held && !known->held)
            *known = *rewound;
        return;
    }
    if (!amb_array_push(&answer->entities, *rewound))
        answer->error = AMBIT_ENOMEM;
}

static bool redraw(const search_t *search, const amb_trace_t *trace, ambit_rewound_t *rewound) {
    if (!trace || !amb_redraw(&search->sight, trace, rewound))
        return false;
    rewound->held = trace->left_ns == AMB_NEVER;
    // The game may have destroyed the entity since the last commit.
    amb_slot_t slot = amb_store_find(search->store, trace->id);
    rewound->destroyed |=
        rewound->held && (!slot || amb_store_entity(search->store, slot)->serial != trace->serial);
    return true;
}

static void search_ids(const search_t *search, amb_u64s_t *open) {
    const amb_rewind_question_t *question = search->question;
    for (size_t i = 0; i < question->id_count; i++) {
        ambit_rewound_t rewound;
        bool is_known = redraw(search, amb_trace_find(search->history, question->ids[i]), &rewound);
        if (is_known && wants_kind(question, rewound.kind))
            amb_rewind_merge(search->answer, &rewound);
        if (open && !(is_known && rewound.held))
            amb_array_append(open, question->ids[i]);
    }
}

static void look_at(const search_t *search, amb_trace_t *trace) {
    const amb_rewind_question_t *question = search->question;
    if (!trace || trace->search == search->history->searches)
        return;
    trace->search = search->history->searches;
    ambit_rewound_t rewound;
    if (!redraw(search, trace, &rewound) || !wants_kind(question, rewound.kind))
        return;
    if (!amb_array_push(&search->answer->entities, rewound))
        search->answer->error = AMBIT_ENOMEM;
    if (search->answer->entities.count >= 4 * (size_t)AMBIT_MAX_REWOUND)
        amb_rewind_sort(search->answer, question);
}

static void look_at_slot(const search_t *search, amb_slot_t slot) {
    look_at(search, amb_trace_find(search->history, amb_store_entity(search->store, slot)->id));
}

static void look_at_root(const search_t *search, amb_slot_t slot) {
    if (wants_kind(search->question, amb_store_entity(search->store, slot)->kind))
        look_at_slot(search, slot);
}

static void search_regions(const search_t *search) {
    const amb_store_t *store = search->store;
    double reach_m = search->question->radius_m * (1 + 1e-9) + 1e-3; // for rounding at a region's side
    ambit_vec3_t center = search->question->center, reach = {reach_m, reach_m, reach_m};
    uint64_t keys[MAX_REGIONS];
    int count = ambit_grid_collect_box(
        &store->terms.grid, (ambit_box_t){amb_vec3_subtract(center, reach), amb_vec3_add(center, reach)},
        keys, MAX_REGIONS);
    for (amb_slot_t slot = 1; count < 0 && slot < store->slots; slot++)
        look_at_root(search, slot);
    for (int i = 0; i < count; i++)
        for (amb_slot_t slot = amb_store_first(store, AMB_BY_REGION, keys[i]); slot;
             slot = amb_store_next(store, AMB_BY_REGION, slot))
            look_at_root(search, slot);
}

// An entity whose trace is not active is where the store has it, unless it has changed since the last commit.
static void search_sphere(const search_t *search) {
    const amb_store_t *store = search->store;
    search->history->searches++;
    // Only a shot's target can have been carried on beyond its path.
    for (size_t i = 0; i < search->sight.targets.count; i++)
        look_at(search, amb_trace_find(search->history, search->sight.targets.items[i].id));
    for (size_t i = 0; i < search->history->active.count; i++) {
        amb_trace_t *trace = search->history->active.items[i];
        if (amb_trace_may_cross(trace, search->question->center, search->question->radius_m))
            look_at(search, trace);
    }
    search_regions(search);
    for (size_t i = 0; i < store->removed.count; i++)
        look_at_slot(search, store->removed.items[i]);
    for (size_t i = 0; i < store->dirty_families.count; i++) {
        amb_slot_t root = store->dirty_families.items[i];
        for (amb_slot_t slot = root; slot && amb_store_is_root(store, root);
             slot = amb_store_walk(store, root, slot))
            look_at_slot(search, slot);
    }
    amb_rewind_sort(search->answer, search->question);
}

void amb_rewind_search(amb_pose_history_t *history, const amb_store_t *store,
                       const amb_rewind_question_t *question, amb_rewind_answer_t *answer, amb_u64s_t *open) {
    search_t search = {history, store, question, answer,
                       .sight = {history, store->terms.rotation,
                                 .shown_ns = amb_pose_history_time_ns(history, question->shown_ns),
                                 .center = question->center, .radius_m = question->radius_m}};
    amb_read_targets(question->targets, question->targets_size, 0, &search.sight.targets);
    for (size_t i = 0; i < search.sight.targets.count; i++) {
        amb_chord_t *chord = &search.sight.targets.items[i].chord;
        int64_t shown_ns = search.sight.shown_ns;
        chord->drawn_ns += shown_ns;
        chord->from_ns += shown_ns;
        chord->to_ns += shown_ns;
    }
    if (question->radius_m > 0)
        search_sphere(&search);
    else
        search_ids(&search, open);
    if (history->needs_scan || history->newest_ns < history->whole_ns)
        answer->error = AMBIT_ENOMEM;
}
