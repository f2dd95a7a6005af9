#include "tests/sim/model/rewinds.h"

#include "grid/vec3.h"

static const int64_t EDGE_NS = 1000; // a time this near to a commit may fall on either side of it

static void ask(const sim_worker_t *worker, const ambit_worker_event_t *input) {
    uint64_t ids[IDS];
    for (size_t i = 0; i < IDS; i++)
        ids[i] = i + 1;
    ambit_rewind_t rewind = ambit_rewind_defaults();
    rewind.ids = input->input % 8 ? ids : NULL;
    rewind.count = rewind.ids ? IDS : 0;
    rewind.radius_m = rewind.ids ? 0 : 1e10;
    rewind.data = &fleet.now_ns;
    rewind.data_size = sizeof fleet.now_ns;
    MUST(ambit_worker_rewind(worker->api, input, &rewind));
}

// NULL if the entity did not exist then.
static const version_t *version_at(uint64_t id, int64_t time_ns) {
    for (size_t i = truth.entities[id].versions.count; i--;) {
        const version_t *version = &truth.entities[id].versions.items[i];
        if (version->span.from_ns <= time_ns &&
            time_ns < (version->died_ns ? version->died_ns : version->span.until_ns))
            return version;
    }
    return NULL;
}

// A root lies on the way from where it was then to the next place that it had.
static void check_place(const ambit_rewound_t *rewound, const version_t *version) {
    const true_entity_t *entity = &truth.entities[rewound->id];
    const version_t *next = version, *last = &entity->versions.items[entity->versions.count - 1];
    ambit_vec3_t from = version->state.pose.position, place = rewound->pose.position;
    while (next < last && !next->state.parent && amb_vec3_equals(next->state.pose.position, from))
        next++;
    if (next->state.parent)
        return;
    ambit_vec3_t to = next->state.pose.position;
    double detour_m =
        amb_vec3_distance(from, place) + amb_vec3_distance(place, to) - amb_vec3_distance(from, to);
    REQUIRE(detour_m < 0.002, "entity %" PRIu64 " is rewound to %.3f m beside its path", rewound->id,
            detour_m);
}

static void check_answer(const ambit_worker_event_t *answer, int64_t asked_ns) {
    const ambit_rewound_t *by_id[IDS + 1] = {0};
    for (size_t i = 0; i < answer->rewound_count; i++) {
        uint64_t id = answer->rewound[i].id;
        REQUIRE(id <= IDS && !by_id[id], "entity %" PRIu64 " is rewound twice, or never was", id);
        by_id[id] = &answer->rewound[i];
    }
    int64_t age_ns = fleet_unix_ns() - answer->time_ns, waited_ns = fleet.now_ns - asked_ns;
    if (truth.faulty || fleet.clocks_are_wrong || age_ns > seconds(MAX_REWIND_S) ||
        age_ns - waited_ns < fleet.workers.items[0]->period_ns)
        return;
    REQUIRE(waited_ns <= seconds(0.25) + fleet.step_ns, "a rewind took %" PRId64 " ns", waited_ns);
    for (uint64_t id = 1; id <= IDS; id++) {
        const version_t *version = version_at(id, answer->time_ns - EDGE_NS);
        if (version != version_at(id, answer->time_ns + EDGE_NS))
            continue;
        bool existed = version && version->state.world == world_named(answer->world);
        bool was_in_transit =
            truth.entities[id].frozen || fleet.now_ns - truth.entities[id].arrived_ns < age_ns;
        // A process that had yet to reach any gateway had nothing that a client could draw.
        const sim_worker_t *holder = truth.entities[id].holder;
        bool was_unpublished = holder && (!holder->linked_ns || fleet.now_ns - holder->linked_ns < age_ns);
        REQUIRE(by_id[id] ? existed : !existed || answer->error || was_in_transit || was_unpublished,
                "entity %" PRIu64 " is %s a rewind", id, existed ? "missing from" : "wrongly in");
        if (by_id[id])
            check_place(by_id[id], version);
    }
}

void rewinds_note_event(const sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_REWOUND)
        check_answer(event, *(const int64_t *)event->data);
    else if (event->type == AMBIT_WORKER_INPUT && worker->options.max_rewind_s > 0 && event->input % 2 == 0)
        ask(worker, event);
}
