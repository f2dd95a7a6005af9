// Events for clients: checked and packed once, here, and shared among the gateways at the commit.
#include "base/struct_size.h"
#include "worker_api/calls/worker.h"

#include "grid/vec3.h"

#include <inttypes.h>

AMB_ASSERT_SAME_VALUE(AMBIT_TO_WORLD, AMB__LINK__TARGET__TARGET_WORLD);
AMB_ASSERT_SAME_VALUE(AMBIT_TO_PLAYER, AMB__LINK__TARGET__TARGET_PLAYER);
AMB_ASSERT_SAME_VALUE(AMBIT_TO_VIEWERS, AMB__LINK__TARGET__TARGET_VIEWERS);
AMB_ASSERT_SAME_VALUE(AMBIT_TO_DISC, AMB__LINK__TARGET__TARGET_DISC);

void ambit_emission_init(ambit_emission_t *emission, uint32_t size) {
    static const ambit_emission_t defaults = {.reliable = true};
    amb_init_struct(emission, size, &defaults, sizeof defaults);
}

static int check(ambit_worker_t *worker, const ambit_emission_t *emission) {
    amb_report_t *report = &worker->report;
    size_t tick_limit = worker->max_queued_bytes;
    if ((unsigned)emission->target > AMBIT_TO_DISC || (emission->data_size && !emission->data))
        return amb_report_error(report, AMBIT_EINVAL,
                                "the event's target does not exist, or its data is NULL");
    if (emission->data_size > AMB_MAX_MESSAGE_BYTES)
        return amb_report_error(report, AMBIT_ELIMIT, "the event has %zu bytes, and the limit is %d",
                                emission->data_size, AMB_MAX_MESSAGE_BYTES);
    if (worker->publisher.event_bytes + emission->data_size > tick_limit)
        return amb_report_error(report, AMBIT_ELIMIT, "this tick's events would pass max_queued_bytes (%zu)",
                                tick_limit);
    if (emission->target == AMBIT_TO_PLAYER && (!emission->id || emission->id > INT64_MAX))
        return amb_report_error(report, AMBIT_EINVAL,
                                "the event is for player %" PRIu64 ", but a player is from 1 to 2^63 - 1",
                                emission->id);
    if (emission->reliable && amb_retirement_is_silent(&worker->retirement, &worker->handover))
        return amb_report_error(
            report, AMBIT_ESHUTDOWN,
            "this worker has handed everything over, so its successor must emit the event");
    if (emission->target != AMBIT_TO_DISC)
        return 0;
    if (!amb_vec3_is_finite(emission->center) || !isfinite(emission->radius_m))
        return amb_report_error(report, AMBIT_ENOTFINITE, "the event's disc holds NaN or infinity");
    if (emission->radius_m < 0)
        return amb_report_error(report, AMBIT_EINVAL, "the event's radius is %g, below 0",
                                emission->radius_m);
    return 0;
}

static int address_to_viewers(ambit_worker_t *worker, uint64_t id, amb_world_t **world, amb_queued_t *item) {
    *world = amb_worlds_of_entity(&worker->worlds, id);
    if (!*world) {
        amb_report_error(&worker->report, AMBIT_ENOTFOUND, "entity %" PRIu64 ": this worker does not hold it",
                         id);
        return AMBIT_ENOTFOUND;
    }
    item->entity = id;
    item->slot = amb_store_find(&(*world)->store, id);

    return 0;
}

static int address(ambit_worker_t *worker, const ambit_emission_t *emission, amb_world_t **world,
                   amb_queued_t *item) {
    if (emission->target == AMBIT_TO_VIEWERS)
        return address_to_viewers(worker, emission->id, world, item);
    int error = amb_worlds_open(&worker->worlds, emission->world, world);
    item->player = emission->target == AMBIT_TO_PLAYER ? emission->id : 0;
    return error;
}

int ambit_worker_emit(ambit_worker_t *worker, const ambit_emission_t *given) {
    char reason[AMB_MAX_LOG_BYTES];
    int error = amb_check_size(AMB_STRUCT(ambit_emission_t, given), reason, sizeof reason);
    if (error)
        return amb_report_error(&worker->report, error, "%s", reason);
    ambit_emission_t emission = *given;
    amb_world_t *world;
    amb_queued_t item = {.section = AMB_CHANGES_EVENTS, .reliable = emission.reliable};
    error = check(worker, &emission);
    if (!error)
        error = address(worker, &emission, &world, &item);
    if (error)
        return error;
    Amb__Link__Vec3 center = amb_vec3_to_message(emission.center);
    Amb__Link__Event event = AMB__LINK__EVENT__INIT;
    event.target = (Amb__Link__Target)emission.target;
    event.id = item.player | item.entity;
    event.center = emission.target == AMBIT_TO_DISC ? &center : NULL;
    event.radius_m = emission.target == AMBIT_TO_DISC ? emission.radius_m : 0;
    event.group = emission.group;
    event.reliable = emission.reliable;
    event.kind = emission.kind;
    event.data = (ProtobufCBinaryData){emission.data_size, (uint8_t *)emission.data};
    size_t bytes = amb_subscribers_add_event(&world->subscribers, item, &event);
    if (!bytes)
        return amb_report_no_memory(&worker->report);
    worker->publisher.event_bytes += bytes;
    return 0;
}
