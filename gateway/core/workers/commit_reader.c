#include "gateway/core/workers/commit_reader.h"

#include "gateway/core/workers/clocks.h"
#include "gateway/core/workers/hosting.h"
#include "gateway/core/workers/occluder_reader.h"
#include "proto/focus.h"

AMB_ASSERT_SAME_VALUE(AUDIENCE_GROUP, AMB__LINK__AUDIENCE__AUDIENCE_GROUP);
AMB_ASSERT_SAME_VALUE(AUDIENCE_OWNER, AMB__LINK__AUDIENCE__AUDIENCE_OWNER);
AMB_ASSERT_SAME_VALUE(EVENT_TO_PLAYER, AMB__LINK__TARGET__TARGET_PLAYER);
AMB_ASSERT_SAME_VALUE(EVENT_TO_ENTITY, AMB__LINK__TARGET__TARGET_VIEWERS);
AMB_ASSERT_SAME_VALUE(EVENT_TO_DISC, AMB__LINK__TARGET__TARGET_DISC);
AMB_ASSERT_SAME_VALUE(REMOVAL_DESTROYED, AMB__LINK__CAUSE__CAUSE_DESTROYED);
AMB_ASSERT_SAME_VALUE(REMOVAL_HANDED_OVER, AMB__LINK__CAUSE__CAUSE_HANDED_OVER);

static void reject(const host_t *host, const rejection_t *rejection) {
    static const refusal_t REASONS[] = {[BAD_VALUE] = REFUSED_entity_value,
                                        [BAD_RANGE] = REFUSED_entity_range,
                                        [BAD_FAMILY] = REFUSED_entity_family,
                                        [BAD_EPOCH] = REFUSED_entity_epoch,
                                        [BAD_SIZE] = REFUSED_entity_limit};
    worker_t *worker = hosting_of(host)->worker;
    workers_t *workers = worker->workers;
    workers->counters->refusals[REASONS[rejection->kind]] += !rejection->may_be_late;
    if (!rejection->may_be_late && amb_is_due(&worker->next_rejection_log_ns, AMB_SECOND, workers->now_ns))
        amb_log(&workers->options.log, AMBIT_LOG_WARNING, "refused entity %llu of worker %s in \"%s\": %s",
                (unsigned long long)rejection->id, worker->name, host->instance->name, rejection->text);
    // A worker that is not told that it has lost an entity would go on simulating it.
    if (rejection->kind != BAD_EPOCH && worker->rejections++ >= AMB_MAX_REJECTIONS_PER_COMMIT)
        return;
    Amb__Link__Rejection message = AMB__LINK__REJECTION__INIT;
    message.world = host->instance->name;
    message.id = rejection->id;
    message.error = rejection->error;
    message.text = unconst(rejection->text);
    message.epoch = rejection->winning_epoch;
    message.worker = unconst(rejection->winner ? rejection->winner : "");
    WORKER_SEND(worker, REJECTION, rejection, &message);
}

static bool has_poses(const Amb__Link__Commit *part) {
    for (size_t i = 0; i < part->n_changes; i++)
        if (part->changes[i]->poses)
            return true;
    return false;
}

commit_t commit_reader_begin(worker_t *worker, const Amb__Link__Commit *last) {
    const workers_t *workers = worker->workers;
    worker->rejections = 0;
    return (commit_t){.is_tick = clocks_take_commit(worker, last->time_ns, has_poses(last)),
                      .now_ns = workers->now_ns,
                      .made_ns = clocks_take_stamp(worker, last->stamp_ns),
                      .entity_room = (ptrdiff_t)workers->options.max_entities - (ptrdiff_t)workers->entities,
                      .reject = reject,
                      .prefetch = workers->options.prefetch_poses};
}

// NULL, or what is wrong with them. Of two that have the same index, the later counts.
static const char *read_fields(Amb__Link__Field *const *messages, size_t count, entity_update_t *update,
                               field_update_t *fields) {
    for (size_t i = 0; i < count; i++) {
        const Amb__Link__Field *field = messages[i];
        if (field->index >= AMB_MAX_FIELDS || (unsigned)field->audience > AUDIENCE_OWNER)
            return "a field's index must be 0 to 31, and its audience everyone, a group or the owner";
        uint32_t bit = 1u << field->index;
        bool is_patch = field->patch.len && !field->removed;
        ProtobufCBinaryData bytes = is_patch ? field->patch : field->value;
        if (is_patch && (update->set_fields | update->removed_fields) & bit)
            return "a field that has a patch must be listed once";
        fields[field->index] =
            (field_update_t){(audience_t)field->audience, field->group, bytes.data, bytes.len};
        update->patched_fields = is_patch ? update->patched_fields | bit : update->patched_fields & ~bit;
        update->set_fields = field->removed ? update->set_fields & ~bit : update->set_fields | bit;
        update->removed_fields = (update->removed_fields | bit) & ~update->set_fields;
    }
    return NULL;
}

// What an entity_update_t points to.
typedef struct update_parts {
    field_update_t fields[AMB_MAX_FIELDS];
    sampled_field_t sampled[AMB_MAX_FIELDS];
    uint8_t block[AMBIT_MAX_SAMPLED_BYTES];
} update_parts_t;

// NULL, or what is wrong with them.
static const char *read_sampled(const Amb__Link__Entity *message, entity_update_t *update,
                                update_parts_t *parts) {
    for (size_t i = 0, used = 0; i < message->n_sampled; i++) {
        const Amb__Link__Field *field = message->sampled[i];
        if (field->index >= AMB_MAX_FIELDS || (i && field->index <= parts->sampled[i - 1].index) ||
            (unsigned)field->audience > AUDIENCE_OWNER)
            return "sampled fields must have rising indices from 0 to 31, and known audiences";
        if (!field->value.len || field->value.len > sizeof parts->block - used)
            return "sampled fields must not be empty, and hold at most 64 bytes together";
        parts->sampled[i] = (sampled_field_t){field->group, (audience_t)field->audience,
                                              (uint8_t)field->index, (uint8_t)field->value.len};
        memcpy(parts->block + used, field->value.data, field->value.len);
        used += field->value.len;
    }
    update->sampled = (sampled_update_t){parts->sampled, message->n_sampled, parts->block};
    return NULL;
}

static entity_update_t read_update(const world_settings_t *world, const Amb__Link__Entity *message,
                                   update_parts_t *parts) {
    entity_update_t update = {.id = message->id,
                              .owner = message->owner,
                              .parent = message->parent,
                              .epoch = message->epoch,
                              .birth = message->birth,
                              .kind = (uint16_t)message->kind,
                              .flags = (uint8_t)message->flags,
                              .teleports = message->teleports,
                              .pose.position = amb_vec3_from_message(message->position),
                              .range_m = message->range_m,
                              .priority = message->priority,
                              .global = message->global,
                              .follows_events = message->follows_events,
                              .only_groups = message->only_groups,
                              .hidden_groups = message->hidden_groups,
                              .only_count = message->n_only_groups,
                              .hidden_count = message->n_hidden_groups,
                              .team = message->team,
                              .is_lookout = message->lookout,
                              .is_whole = message->all_fields,
                              .fields = parts->fields};
    if (world->profile == AMBIT_PROFILE_COMPACT && amb_vec3_largest(update.pose.position) < 1e38)
        update.pose.position = amb_vec3_widen(amb_vec3_narrow(update.pose.position));
    for (size_t i = 0; i < message->n_rotation && i < ambit_rotation_floats(world->rotation); i++)
        update.pose.rotation[i] = message->rotation[i];
    update.fault = message->kind > AMBIT_MAX_KIND ? "a kind must be at most 65535"
                   : message->flags > UINT8_MAX   ? "flags must be at most 255"
                   : message->n_rotation > 4
                       ? "a rotation has at most 4 numbers"
                       : read_fields(message->fields, message->n_fields, &update, parts->fields);
    if (!update.fault)
        update.fault = read_sampled(message, &update, parts);
    return update;
}

static void read_entity(commit_t *commit, const Amb__Link__Entity *message) {
    update_parts_t parts;
    entity_update_t update = read_update(commit->instance->settings, message, &parts);
    commit_entity(commit, &update);
}

static void read_patches(commit_t *commit, const Amb__Link__Patches *message) {
    field_update_t fields[AMB_MAX_FIELDS];
    entity_update_t update = {.id = message->id, .fields = fields};
    update.fault = read_fields(message->fields, message->n_fields, &update, fields);
    commit_patches(commit, &update);
}

static void read_poses(worker_t *worker, commit_t *commit, const Amb__Link__Poses *poses) {
    const world_settings_t *world = commit->instance->settings;
    size_t rows = poses->n_ids, sampled_size = rows ? poses->sampled.len / rows : 0;
    bool large = world->profile == AMBIT_PROFILE_LARGE;
    if (poses->n_large != (large ? 3 * rows : 0) || poses->n_compact != (large ? 0 : 3 * rows) ||
        poses->n_rotations != ambit_rotation_floats(world->rotation) * rows ||
        poses->sampled.len != sampled_size * rows) {
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "the columns of its poses in \"%s\" do not suit their ids, profile and rotation",
                      commit->instance->name);
        return;
    }
    commit_poses(commit, &(pose_columns_t){rows, poses->ids, large ? poses->large : NULL, poses->compact,
                                           poses->rotations, poses->sampled.data, sampled_size});
    worker->workers->counters->poses_received += rows;
}

typedef struct lineage {
    Amb__Link__Entity *const *members;
    size_t count;
    int64_t time_ns;
    bool is_destroyed, is_last_seen;
} lineage_t;

// 0 if a member is not valid.
static uint32_t read_ghost(commit_t *commit, lineage_t lineage) {
    uint32_t ghost = 0;
    for (size_t i = 0; i < lineage.count && lineage.count <= AMB_MAX_DEPTH + 1 && (ghost || !i); i++) {
        update_parts_t parts;
        entity_update_t update = read_update(commit->instance->settings, lineage.members[i], &parts);
        update.is_last_seen = lineage.is_last_seen;
        ghost = commit_ghost(commit, &update, ghost, lineage.is_destroyed && i == lineage.count - 1,
                             lineage.time_ns);
    }
    return ghost;
}

static bool has_own_lineage(const Amb__Link__Event *message) {
    return message->target == AMB__LINK__TARGET__TARGET_VIEWERS && message->n_lineage &&
           message->lineage[message->n_lineage - 1]->id == message->id;
}

// An old event keeps its own time, unless that shows that the worker's clock has stepped since. The age gives
// only an earliest time, because a commit between ticks has the time of the last tick.
static int64_t past_time_ns(const commit_t *commit, int64_t time_ns, int64_t age_ns) {
    if (age_ns <= 0)
        return commit->time_ns;
    int64_t latest_ns = amb_tame_time(commit->time_ns), by_age_ns = amb_before_ns(latest_ns, age_ns);
    int64_t by_clock_ns = (int64_t)((uint64_t)time_ns + (uint64_t)commit->host->offset_ns);
    bool is_plausible = by_clock_ns > amb_tame_time(by_age_ns) - AMB_SECOND && by_clock_ns <= latest_ns;
    return is_plausible ? by_clock_ns : by_age_ns;
}

static void read_event(commit_t *commit, const Amb__Link__Event *message) {
    event_t event = {.target = (event_target_t)message->target,
                     .id = message->id,
                     .group = message->group,
                     .center = amb_vec3_from_message(message->center),
                     .radius_m = message->radius_m,
                     .kind = message->kind,
                     .reliable = message->reliable,
                     .birth = message->birth,
                     .number = message->reliable ? message->number : 0,
                     .time_ns = past_time_ns(commit, message->time_ns, message->age_ns),
                     .emitted_ns = amb_before_ns(commit->made_ns, message->age_ns),
                     .is_late = message->age_ns > 0,
                     .is_replayed = message->replayed};
    if (has_own_lineage(message))
        event.ghost = read_ghost(commit, (lineage_t){message->lineage, message->n_lineage, event.time_ns,
                                                     .is_destroyed = message->destroyed});
    if (event.ghost)
        event.ghost_bytes =
            (uint32_t)(protobuf_c_message_get_packed_size(&message->base) - message->data.len);
    event.has_global_descendant = message->has_global_descendant;
    commit->out_of_memory |=
        event.ghost && !events_keep_relatives(&commit->instance->events, &event, message->descendants,
                                              message->n_descendants, message->descendant_owners,
                                              message->n_descendant_owners);
    commit_event(commit, event, message->data.data, message->data.len);
}

static void read_progress(commit_t *commit, const Amb__Link__Progress *message) {
    replay_answer_t answer = {message->replay, message->after, message->forgotten,
                              amb_before_ns(commit->made_ns, message->forgotten_age_ns)};
    commit_progress(commit, message->after, message->through, message->replay ? &answer : NULL);
}

static void read_counts(worker_t *worker, commit_t *commit, const Amb__Link__Counts *message) {
    tile_update_t update = {message->tile,        message->pending,       message->too_many,
                            message->class_words, message->n_class_words, message->n_counts,
                            message->cells,       message->classes,       message->counts};
    instance_t *instance = commit->instance;
    int error = message->n_cells != update.row_count || message->n_classes != update.row_count
                    ? AMBIT_EPROTOCOL
                    : counts_take(&instance->counts, commit->host, &update,
                                  &instance->entities.regions.accounts, commit->now_ns);
    commit->out_of_memory |= error == AMBIT_ENOMEM;
    if (error == AMBIT_EPROTOCOL)
        worker_refuse(worker, REFUSED_worker_protocol, error,
                      "its counts in \"%s\" have uneven columns, too many rows, or a row that is not valid",
                      instance->name);
    worker->workers->counters->counts_received += update.row_count;
}

static void turn_to(commit_t *commit, hosting_t *hosting) {
    commit->host = &hosting->host;
    commit->instance = hosting->host.instance;
    commit->time_ns = hosting->host.time_ns;
}

static void read_state(hosting_t *hosting, commit_t *commit, const Amb__Link__Changes *changes) {
    turn_to(commit, hosting);
    for (size_t i = 0; i < changes->n_entities; i++)
        read_entity(commit, changes->entities[i]);
    for (size_t i = 0; i < changes->n_patches; i++)
        read_patches(commit, changes->patches[i]);
    if (changes->poses)
        read_poses(hosting->worker, commit, changes->poses);
    for (size_t i = 0; i < changes->n_applied; i++)
        commit_applied_input(commit, changes->applied[i]->id, changes->applied[i]->input);
    for (size_t i = 0; i < changes->n_events; i++)
        read_event(commit, changes->events[i]);
    for (size_t i = 0; i < changes->n_removals; i++) {
        const Amb__Link__Removal *removal = changes->removals[i];
        commit_removal(commit, removal->id, removal->epoch, (removal_cause_t)removal->cause);
    }
    for (size_t i = 0; i < changes->n_occluders && !hosting->worker->finished; i++)
        occluder_reader_apply(hosting, commit, changes->occluders[i]);
    if (changes->progress)
        read_progress(commit, changes->progress);
    for (size_t i = 0; i < changes->n_counts && !hosting->worker->finished; i++)
        read_counts(hosting->worker, commit, changes->counts[i]);
    subscription_take_answer(hosting, changes->answers);
}

static void read_past(const Amb__Link__Past *message, int64_t made_ns, past_update_t *past) {
    past->is_given = true;
    past->seated_ns = amb_before_ns(made_ns, message->seated_age_ns);
    past->ended_ns = message->ended ? amb_before_ns(made_ns, message->ended_age_ns) : AMB_NEVER;
    for (; past->change_count < message->n_group_changes; past->change_count++) {
        const Amb__Link__GroupChange *change = message->group_changes[past->change_count];
        past->changes[past->change_count] =
            (group_change_t){change->group, amb_before_ns(made_ns, change->age_ns)};
    }
    for (; past->waypoint_count < message->n_trail; past->waypoint_count++) {
        const Amb__Link__Waypoint *waypoint = message->trail[past->waypoint_count];
        past->trail[past->waypoint_count] =
            (waypoint_t){amb_vec3_from_message(waypoint->position), amb_before_ns(made_ns, waypoint->age_ns)};
    }
}

const char *commit_reader_seat(const Amb__Link__Seat *message, seat_update_t *seat) {
    static const Amb__Link__Claims none = AMB__LINK__CLAIMS__INIT;
    const Amb__Link__Claims *given = message->claims ? message->claims : &none;
    *seat = (seat_update_t){.number = message->number,
                            .version = message->version,
                            .avatar = message->avatar,
                            .rank = message->rank,
                            .events_after = message->events_after,
                            .max_cone = {message->max_cone_m, message->max_cone_half_angle_rad},
                            .claims = {.player = message->player,
                                       .start = amb_vec3_from_message(given->start),
                                       .max_radius_m = given->max_radius_m,
                                       .free_focus = given->free_focus,
                                       .counts = given->counts},
                            .pin_count = (uint32_t)message->n_pins,
                            .pins = message->pins};
    ambit_claims_t *claims = &seat->claims;
    if (!message->number)
        return "a seat's number must not be 0";
    if (given->n_groups > AMB_MAX_GROUPS || message->n_pins > AMB_MAX_PINS || message->n_foci > AMB_MAX_FOCI)
        return "a seat has at most 16 groups, 64 pins and 8 foci";
    if (message->past && !amb_past_is_valid(message->past))
        return "a seat's past has at most 64 changes of group and 64 waypoints, which must be finite";
    if (!amb_vec3_is_finite(claims->start) || !isfinite(claims->max_radius_m) || claims->max_radius_m < 0)
        return "a seat's start and largest radius must be finite, and the radius not negative";
    for (; claims->group_count < given->n_groups; claims->group_count++)
        claims->groups[claims->group_count] = given->groups[claims->group_count];
    if (given->data.len && given->data.len <= sizeof claims->data)
        memcpy(claims->data, given->data.data, claims->data_size = (uint32_t)given->data.len);
    for (; seat->focus_count < message->n_foci; seat->focus_count++) {
        seat->foci[seat->focus_count] = amb_focus_from_message(message->foci[seat->focus_count]);
        if (amb_focus_check(&seat->foci[seat->focus_count]))
            return "a focus must be a finite disc or box, or follow an entity, and be narrowed within the "
                   "limits";
    }
    return amb_cone_limit_is_valid(seat->max_cone)
               ? NULL
               : "the limits of a cone must be finite and not negative, and its half-angle at most pi";
}

// Returns how many entities it has.
static size_t read_last_view(commit_t *commit, hosting_t *hosting, const Amb__Link__Seat *message,
                             last_seen_t *view) {
    turn_to(commit, hosting);
    size_t count = 0;
    for (; count < message->n_last_view && count < AMB_MAX_LAST_VIEW; count++) {
        const Amb__Link__Lineage *given = message->last_view[count];
        lineage_t lineage = {given->members, given->n_members,
                             past_time_ns(commit, given->time_ns, message->past->ended_age_ns),
                             given->destroyed, true};
        view[count] = (last_seen_t){read_ghost(commit, lineage),
                                    (uint32_t)protobuf_c_message_get_packed_size(&given->base)};
        hosting->host.events.replayed_bytes += view[count].bytes;
    }
    return count;
}

static void read_seat(worker_t *worker, commit_t *commit, hosting_t *hosting, const char *world,
                      const Amb__Link__Seat *message) {
    session_name_t name = {world, message->player, message->session};
    seat_update_t seat;
    const char *fault = commit_reader_seat(message, &seat);
    seat.holder = hosting;
    if (!fault && message->past)
        read_past(message->past, commit->made_ns, &seat.past);
    last_seen_t last_view[AMB_MAX_LAST_VIEW];
    seat.last_view = last_view;
    if (!fault && message->past && message->past->ended && hosting && hosting->is_committing)
        seat.last_view_count = read_last_view(commit, hosting, message, last_view);
    if (!hosting)
        worker_send_leave(worker, name, 0, DEPARTURE_LOST);
    else if (fault) // to go on under the old policy could show what the new one hides
        worker_refuse(worker, REFUSED_entity_value, AMBIT_EINVAL, "player %llu: %s",
                      (unsigned long long)message->player, fault);
    else
        player_message_deliver(&(player_message_t){PLAYER_SEAT, worker, name, .seat = &seat});
}

static void read_changes(worker_t *worker, commit_t *commit, const Amb__Link__Changes *changes) {
    workers_t *workers = worker->workers;
    hosting_t *hosting = hosting_find(worker, directory_instance(workers->directory, changes->world));
    if (hosting && changes->answers > hosting->last_number) {
        worker_refuse(worker, REFUSED_worker_protocol, AMBIT_EPROTOCOL,
                      "it answers a subscription that was never sent");
        return;
    }
    // A lower number answers an instance of this name that has since been closed.
    if (hosting && changes->answers >= hosting->first_number) {
        hosting->is_committing = hosting->is_committing || amb_array_push(&workers->committing, hosting);
        if (hosting->is_committing)
            read_state(hosting, commit, changes);
        commit->out_of_memory |= !hosting->is_committing;
    }
    for (size_t i = 0; i < changes->n_seats; i++)
        read_seat(worker, commit, hosting, changes->world, changes->seats[i]);
    for (size_t i = 0; i < changes->n_unseats; i++) {
        const Amb__Link__Unseat *unseat = changes->unseats[i];
        player_message_deliver(&(player_message_t){PLAYER_UNSEAT,
                                                   worker,
                                                   {changes->world, unseat->player, unseat->session},
                                                   .error = unseat->error,
                                                   .text = unseat->text,
                                                   .made_ns = commit->made_ns,
                                                   .unmet = unseat->unmet});
    }
}

void commit_reader_apply(worker_t *worker, commit_t *commit, const Amb__Link__Commit *part) {
    for (size_t i = 0; i < part->n_changes && !worker->finished; i++)
        read_changes(worker, commit, part->changes[i]);
}

void commit_reader_end(worker_t *worker, commit_t *commit) {
    bool is_broken = false;
    workers_t *workers = worker->workers;
    for (size_t i = 0; i < workers->committing.count; i++) {
        workers->committing.items[i]->is_committing = false;
        turn_to(commit, workers->committing.items[i]);
        commit_finish(commit);
        event_stream_t *stream = &commit->host->events;
        stream->is_new |= !stream->has_begun;
        commit->instance->events.has_new_streams |= !stream->has_begun;
        stream->has_begun = true;
        is_broken |= stream->is_broken;
        stream->is_broken |= worker->finished; // the rest of the commit has not been read
    }
    workers->committing.count = 0;
    workers->entities = (size_t)((ptrdiff_t)workers->options.max_entities - commit->entity_room);
    workers->counters->handovers += commit->handovers;
    workers->counters->commits++;

    worker->last_commit_ns = commit->now_ns;
    worker->commits++;
    hosting_t *hosting;
    for (size_t cursor = 0; (hosting = hosting_next(worker, &cursor));)
        instance_note_commit(hosting->host.instance, &hosting->host, hosting->host.time_ns, commit->is_tick,
                             commit->now_ns);
    if (commit->out_of_memory)
        worker_refuse_for_memory(worker);
    else if (is_broken) // over its next link, clients catch up from its history
        worker_refuse(worker, REFUSED_entity_limit, AMBIT_ESLOW,
                      "one tick's reliable events are over 64 MiB or 1,048,576");
}
