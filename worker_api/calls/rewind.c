// Lag compensation: asking where a player drew entities, and reading the answer.
#include "base/struct_size.h"
#include "grid/vec3.h"
#include "proto/messages/targets.h"
#include "worker_api/calls/worker.h"

void ambit_rewind_init(ambit_rewind_t *rewind, uint32_t size) {
    static const ambit_rewind_t defaults = {0};
    amb_init_struct(rewind, size, &defaults, sizeof defaults);
}

static int check_rewind(amb_report_t *report, const ambit_rewind_t *rewind) {
    char reason[AMB_MAX_LOG_BYTES];
    int error = amb_check_size(AMB_STRUCT(ambit_rewind_t, rewind), reason, sizeof reason);
    if (error)
        return amb_report_error(report, error, "%s", reason);
    if ((rewind->count && !rewind->ids) || (rewind->kind_count && !rewind->kinds) ||
        (rewind->data_size && !rewind->data))
        return amb_report_error(report, AMBIT_EINVAL,
                                "a rewind's ids, kinds or data are NULL, but not empty");
    if (rewind->count > AMBIT_MAX_REWOUND || rewind->kind_count > AMBIT_MAX_REWOUND)
        return amb_report_error(report, AMBIT_ELIMIT,
                                "a rewind has %zu ids and %zu kinds; it may have %d of each", rewind->count,
                                rewind->kind_count, AMBIT_MAX_REWOUND);
    if (rewind->data_size > AMBIT_MAX_REWIND_DATA_BYTES)
        return amb_report_error(report, AMBIT_ELIMIT, "a rewind has %zu bytes of data; it may have %d",
                                rewind->data_size, AMBIT_MAX_REWIND_DATA_BYTES);
    if (!amb_vec3_is_finite(rewind->center) || !isfinite(rewind->radius_m))
        return amb_report_error(report, AMBIT_ENOTFINITE, "a rewind's center or radius_m is NaN or infinite");
    if (rewind->radius_m < 0 || (rewind->radius_m > 0 && rewind->ids))
        return amb_report_error(report, AMBIT_EINVAL,
                                "a rewind's radius_m is %g; it must be 0 with ids, and never below 0",
                                rewind->radius_m);
    return 0;
}

int ambit_worker_rewind(ambit_worker_t *worker, const ambit_worker_event_t *input,
                        const ambit_rewind_t *rewind) {
    amb_report_t *report = &worker->report;
    if (!worker->worlds.rewind_bounds.max_rewind_ns)
        return amb_report_error(report, AMBIT_EINVAL,
                                "rewinding needs a history: set the option max_rewind_s");
    amb_drawn_targets_t targets;
    if (!input || input->type != AMBIT_WORKER_INPUT || (input->targets_size && !input->targets) ||
        !amb_read_targets(input->targets, input->targets_size, 0, &targets))
        return amb_report_error(report, AMBIT_EINVAL,
                                "a rewind needs an INPUT event, with its targets unchanged");
    amb_world_t *world;
    int error = check_rewind(report, rewind);
    if (error || (error = amb_worlds_open(&worker->worlds, input->world, &world)))
        return error;
    amb_rewind_question_t question = {input->time_ns,   input->targets, input->targets_size,
                                      rewind->ids,      rewind->count,  rewind->center,
                                      rewind->radius_m, rewind->kinds,  rewind->kind_count};
    uint64_t named[AMBIT_MAX_TARGETS];
    if (!rewind->ids && !(rewind->radius_m > 0)) {
        for (size_t i = 0; i < targets.count; i++)
            named[i] = targets.items[i].id;
        question.ids = named;
        question.id_count = targets.count;
    }
    ambit_worker_event_t reply = {AMBIT_WORKER_REWOUND,          .player = input->player,
                                  .entity = input->entity,       .input = input->input,
                                  .time_ns = input->time_ns,     .data = rewind->data,
                                  .data_size = rewind->data_size};
    return amb_rewinds_start(&worker->handover.rewinds, world, &question, &reply, worker->now_ns);
}

int ambit_rewound_field(const ambit_rewound_t *rewound, uint32_t index, ambit_blend_t *blend) {
    if (index >= AMB_MAX_FIELDS || !rewound->sampled.sizes[index])
        return AMBIT_ENOTFOUND;
    size_t offset = 0;
    for (uint32_t before = 0; before < index; before++)
        offset += rewound->sampled.sizes[before];
    *blend = (ambit_blend_t){rewound->sampled.from + offset, rewound->sampled.to + offset,
                             rewound->sampled.sizes[index], rewound->sampled.fraction};
    return 0;
}
