// Answers a rewind from one worker's history, and merges the answers of several.
#pragma once

#include "worker_api/rewind/pose_history.h"

// Times are on the game's clock. With a radius it asks for a sphere, and otherwise for `ids`.
typedef struct amb_rewind_question {
    int64_t shown_ns;
    const uint8_t *targets;
    size_t targets_size;
    const uint64_t *ids;
    size_t id_count;
    ambit_vec3_t center;
    double radius_m;
    const uint32_t *kinds;
    size_t kind_count;
} amb_rewind_question_t;

// An entity's `time_ns` is relative to the question's. `held` means that the entity's last worker has
// answered, and not one that has handed it over.
typedef struct amb_rewind_answer {
    AMB_ARRAY(ambit_rewound_t) entities;
    int error; // the answer lacks some: AMBIT_ELIMIT, AMBIT_ENOMEM or AMBIT_ETIMEOUT
} amb_rewind_answer_t;

// Adds what this worker knows. `open`, unless NULL, gets the ids that another worker may know better, and has
// room for them all.
void amb_rewind_search(amb_pose_history_t *history, const amb_store_t *store,
                       const amb_rewind_question_t *question, amb_rewind_answer_t *answer, amb_u64s_t *open);
// Adds an entity, unless the answer has it from a worker that knows as well.
void amb_rewind_merge(amb_rewind_answer_t *answer, const ambit_rewound_t *rewound);
// Puts the entities in the order of the ids, or nearest first, and keeps AMBIT_MAX_REWOUND.
void amb_rewind_sort(amb_rewind_answer_t *answer, const amb_rewind_question_t *question);
