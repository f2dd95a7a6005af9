// The parts of a commit that name an entity which exists already: inputs, events and removals.
#include "gateway/core/world/commit.h"

#include "grid/vec3.h"

void commit_refuse(commit_t *commit, uint64_t id, rejection_kind_t kind, int error, const char *text) {
    commit->reject(commit->host, &(rejection_t){.id = id, .kind = kind, .error = error, .text = text});
}

void commit_refuse_pose(commit_t *commit, uint64_t id, int error) {
    if (error == AMBIT_ERANGE)
        commit_refuse(commit, id, BAD_RANGE, error,
                      "the position is beyond the far band, or too large for the world's resolution");
    else
        commit_refuse(commit, id, BAD_VALUE, error, "the pose holds a NaN or an infinity");
}

// Between equal epochs the greater name wins, so that every gateway picks the same worker.
bool commit_is_outranked(const commit_t *commit, const entity_t *entity, uint64_t epoch) {
    if (epoch != entity->epoch)
        return epoch < entity->epoch;
    return entity->host && !entity->orphan_until_ns && strcmp(commit->host->name, entity->host->name) < 0;
}

void commit_applied_input(commit_t *commit, uint64_t id, uint32_t input) {
    entities_t *entities = &commit->instance->entities;
    uint32_t index = entities_find(entities, id);
    body_t *body = body_at(entities, index);
    if (body->authority != commit->host || body->input == input)
        return;
    body->input = input;
    entity_at(entities, index)->exact_tick = entities->tick;
}

static void advance_stream(commit_t *commit, uint64_t through) {
    event_stream_t *stream = &commit->host->events;
    if (through <= stream->through || stream->is_broken)
        return;
    stream->through = through;
    stream->changed_version = ++commit->instance->events.version;
}

// Another worker has taken the entity's id, or has destroyed it, ahead of this commit.
static bool is_overtaken(const commit_t *commit, const event_t *event, const entity_t *entity) {
    const tombstones_t *tombstones = &commit->instance->tombstones;
    if (entity->id)
        return event->birth && entity->birth != event->birth && entity->host != commit->host;
    return !amb_map_get(&commit->host->refused, event->id) &&
           (amb_map_get(&tombstones->recent, event->id) || amb_map_get(&tombstones->older, event->id));
}

// Returns whether a client here may see it. For an event that cannot be judged without its ghost, all clients
// fall behind, and the replay brings the ghost.
static bool find_entity(commit_t *commit, event_t *event) {
    const entities_t *entities = &commit->instance->entities;
    uint32_t index = entities_find(entities, event->id);
    if (event->ghost || event->is_replayed) {
        event->entity = entity_at(entities, index)->birth == event->birth ? index : 0;
        return event->ghost != 0;
    }
    if (!is_overtaken(commit, event, entity_at(entities, index)))
        return (event->entity = index) != 0;
    event_stream_t *stream = &commit->host->events;
    if (event->number && !stream->is_interrupted) {
        stream->is_interrupted = true;
        stream->interrupted_after = event->number - 1;
        commit->instance->events.has_new_streams = true;
    }
    return false;
}

void commit_event(commit_t *commit, event_t event, const uint8_t *data, size_t size) {
    instance_t *instance = commit->instance;
    event_stream_t *stream = &commit->host->events;
    if ((unsigned)event.target > EVENT_TO_DISC || !amb_vec3_is_finite(event.center) ||
        !(event.radius_m >= 0)) {
        commit_refuse(commit, event.id, BAD_VALUE, AMBIT_EINVAL,
                      "an event's target is unknown, or its disc is not a disc");
        return;
    }
    // Without memory, the event's entity may be what is missing.
    stream->is_broken |= commit->out_of_memory && event.number;
    if ((stream->is_broken && event.number) ||
        (event.target == EVENT_TO_ENTITY && !find_entity(commit, &event)))
        return;
    event.source = stream->source;
    if (!stream->first_index && (!stream->has_begun || stream->is_new))
        stream->first_index = (uint32_t)instance->events.all.count + 1;
    int error = events_add(&instance->events, &instance->entities, event, data, size);
    if (error == AMBIT_ELIMIT)
        commit_refuse(commit, event.id, BAD_SIZE, error,
                      "an event is over 64 KiB, or one tick's events are over 64 MiB or 1,048,576");
    commit->out_of_memory |= error == AMBIT_ENOMEM;
    stream->is_broken |= error && event.number && size <= AMB_MAX_MESSAGE_BYTES;
    if (event.is_replayed)
        stream->replayed_bytes += size + event.ghost_bytes + sizeof event;
    else if (stream->has_begun)
        advance_stream(commit, event.number);
}

void commit_progress(commit_t *commit, uint64_t after, uint64_t through, const replay_answer_t *answer) {
    event_stream_t *stream = &commit->host->events;
    if (!stream->has_begun && !stream->through) {
        stream->first_after = stream->ticked_through = after;
        advance_stream(commit, after);
    }
    advance_stream(commit, through);
    if (answer && answer->serial == stream->asked_serial && !stream->is_broken)
        stream->answer = *answer;
}

void commit_removal(commit_t *commit, uint64_t id, uint64_t epoch, removal_cause_t cause) {
    instance_t *instance = commit->instance;
    entities_t *entities = &instance->entities;
    uint32_t index = entities_find(entities, id);
    amb_map_remove(&commit->host->refused, id);
    if (commit_is_outranked(commit, entity_at(entities, index), epoch))
        return;
    // An entity that lives on elsewhere may come back at its epoch, but not from a worker that it has
    // outranked.
    uint64_t barred = cause == REMOVAL_DESTROYED ? epoch : epoch && instance->hosts.count > 1 ? epoch - 1 : 0;
    if (barred > amb_map_get(&instance->tombstones.recent, id))
        commit->out_of_memory |= !amb_map_put(&instance->tombstones.recent, id, barred);
    if (index && cause == REMOVAL_HANDED_OVER) {
        entities_orphan(entities, index, world_grace_end_ns(instance->settings, commit->now_ns));
    } else if (index) {
        entities_remove(entities, index,
                        cause == REMOVAL_DESTROYED ? AMBIT_LEAVE_DESTROYED : AMBIT_LEAVE_OUT_OF_RANGE);
        commit->entity_room++;
    }
}
