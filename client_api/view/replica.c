#include "client_api/view/replica.h"

#include "base/durations.h"

#include <assert.h>
#include <math.h>

static const int64_t PAUSE_NS = 250 * AMB_MS;
static const int64_t TRAILING_WAIT_NS = 2 * AMB_SECOND;

void amb_replica_init(amb_replica_t *replica, const ambit_client_options_t *options,
                      ambit_client_stats_t *stats) {
    *replica = (amb_replica_t){
        .events = {.ignored = options->ignored_events, .limit = options->max_events},
        .view = {.max_entities = options->max_entities,
                 .events = &replica->events,
                 .scene = options->history ? &replica->scene : NULL,
                 .stats = stats},
    };
    amb_scene_init(&replica->scene, options);
}

void amb_replica_free(amb_replica_t *replica) {
    amb_view_free(&replica->view);
    amb_scene_free(&replica->scene);
    amb_events_free(&replica->events);
    amb_array_free(&replica->cursors);
    amb_counts_free(&replica->counts);
}

void amb_replica_begin_poll(amb_replica_t *replica, int64_t now_ns) {
    replica->previous_poll_ns = replica->now_ns;
    replica->now_ns = now_ns;
    amb_events_recycle(&replica->events);
    if (replica->view.scene)
        amb_scene_advance(&replica->scene, now_ns);
}

// Gives the drawing clock the newest worker time of this poll. After a pause of the application that payload
// has waited in the socket and would pass for jitter, so it is skipped, unless the poll before was late too.
// Returns whether the drawn time has stepped back.
static bool observe_clock(amb_replica_t *replica) {
    bool paused_before = replica->was_paused;
    replica->was_paused = replica->now_ns - replica->previous_poll_ns > PAUSE_NS;
    if (replica->newest_time_ns == replica->observed_time_ns)
        return false;
    replica->observed_time_ns = replica->newest_time_ns;
    return (!replica->was_paused || paused_before || !replica->scene.clock.observations) &&
           amb_scene_observe(&replica->scene, amb_tame_time(replica->newest_time_ns), replica->now_ns);
}

int amb_replica_end_poll(amb_replica_t *replica) {
    bool stepped_back = observe_clock(replica);
    int error = 0;
    if (!replica->view.any_behind)
        replica->wait_until_ns = replica->now_ns + TRAILING_WAIT_NS;
    else if (stepped_back || replica->now_ns >= replica->wait_until_ns)
        error = amb_view_stop_waiting(&replica->view, replica->now_ns >= replica->wait_until_ns);
    amb_view_release_saved(&replica->view);
    amb_events_reserve_one(&replica->events); // for the VIEW_INCOMPLETE that setting foci may bring
    return replica->events.failed ? AMBIT_ENOMEM : error;
}

static void set_complete(amb_replica_t *replica, bool complete) {
    if (complete != replica->complete)
        amb_events_push(&replica->events,
                        &(ambit_client_event_t){.type = complete ? AMBIT_CLIENT_VIEW_COMPLETE
                                                                 : AMBIT_CLIENT_VIEW_INCOMPLETE});
    replica->complete = complete;
}

// Another pose format counts as another world, because the coded poses in the view mean nothing in it.
static bool is_same_world(const amb_world_message_t *a, const amb_world_message_t *b) {
    const amb_pose_format_t *x = &a->format, *y = &b->format;
    return !strcmp(a->name, b->name) && x->profile == y->profile && x->codec == y->codec &&
           x->resolution_m == y->resolution_m && x->rotation == y->rotation &&
           x->rotation_bits == y->rotation_bits;
}

static void drop_stale(amb_replica_t *replica, ambit_leave_cause_t cause) {
    amb_view_drop_stale(&replica->view, cause);
    amb_counts_drop_stale(&replica->counts, &replica->events);
}

static void change_world(amb_replica_t *replica, const amb_world_message_t *world) {
    drop_stale(replica, AMBIT_LEAVE_WORLD_CHANGED);
    replica->seat = (amb_seat_info_t){0};
    replica->newest_time_ns = replica->observed_time_ns = 0;
    replica->stay++;
    replica->period_ns = amb_to_ns(fmin(fmax(1 / world->tick_rate, 0.001), 60));
    amb_scene_restart(&replica->scene, world->format.profile, world->format.rotation, replica->period_ns);
    amb_events_push(&replica->events,
                    &(ambit_client_event_t){.type = AMBIT_CLIENT_WORLD, .text = world->name});
}

int amb_replica_enter_world(amb_replica_t *replica, const amb_world_message_t *world) {
    set_complete(replica, false);
    amb_counts_mark_stale(&replica->counts);
    if (amb_view_mark_stale(&replica->view))
        return AMBIT_ENOMEM;
    if (!replica->has_world || !is_same_world(&replica->world, world))
        change_world(replica, world);
    else if (world->has_ended) // no state will come, and the handlers of its events must not read old fields
        drop_stale(replica, AMBIT_LEAVE_MISSING);
    replica->world = *world;
    replica->view.format = world->format;
    replica->has_world = true;
    replica->has_tick = replica->has_snapshot = replica->has_control = false;
    return 0;
}

void amb_replica_set_foci(amb_replica_t *replica, const amb_foci_message_t *wanted) {
    // Stale entities leave only once the view is complete. Until then no move is a jump, or a fast focus
    // would keep the view incomplete for ever.
    double jump_distance_m = replica->view.stale_count ? INFINITY : replica->world.jump_distance_m;
    if (amb_foci_set(&replica->foci, wanted, jump_distance_m))
        set_complete(replica, false);
}

static int take_seat(amb_replica_t *replica, amb_reader_t *body) {
    amb_seat_info_t seat = amb_read_seat(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    replica->seat = seat;
    amb_events_push(&replica->events,
                    &(ambit_client_event_t){.type = AMBIT_CLIENT_SEAT, .entity = seat.avatar});
    return 0;
}

static int take_view(amb_replica_t *replica, amb_reader_t *body) {
    amb_view_message_t message = amb_read_view(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    if (message.complete && message.jump_number != replica->foci.wanted.jump_number)
        return 0;
    if (message.complete)
        drop_stale(replica, AMBIT_LEAVE_MISSING);
    set_complete(replica, message.complete);
    return 0;
}

static void push_game_event(amb_replica_t *replica, const amb_event_message_t *event) {

    amb_events_push(&replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_EVENT,
                                                              .entity = event->entity,
                                                              .number = event->kind,
                                                              .time_ns = event->time_ns,
                                                              .data = event->data,
                                                              .data_size = event->size});
}

static int take_reliable_event(amb_replica_t *replica, amb_reader_t *body) {
    amb_event_message_t event = amb_read_event(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    int is_new = event.number ? amb_cursors_advance(&replica->cursors, event.number) : 1;
    if (is_new > 0)
        push_game_event(replica, &event);
    return is_new < 0 ? is_new : 0;
}

// The event is dropped if its entity is not in view, or entered at a later tick than the event's.
static int take_unreliable_event(amb_replica_t *replica, amb_reader_t *body, uint32_t tick) {
    amb_event_message_t event = amb_read_event(body);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    const amb_entity_t *entity = amb_view_find(&replica->view, event.entity);
    if (!event.entity || (entity && !entity->stale && entity->entered_tick - tick - 1 >= AMB_PAST_TICKS))
        push_game_event(replica, &event);
    return 0;
}

static int take_control(amb_replica_t *replica, amb_reader_t *body, uint32_t tick) {
    amb_control_t control = amb_read_control(body, &replica->world.format);
    if (body->failed)
        return AMBIT_EPROTOCOL;
    if (replica->has_control && amb_is_newer(replica->control_tick, tick))
        return 0;
    replica->has_control = true;
    replica->control_tick = tick;
    amb_events_push(&replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_CONTROL,
                                                              .entity = control.entity,
                                                              .number = control.last_input,
                                                              .time_ns = control.time_ns,
                                                              .pose = control.pose});
    return 0;
}

int amb_replica_take_message(amb_replica_t *replica, uint8_t type, amb_reader_t *body,
                             const amb_payload_header_t *header) {
    // While the view is coming in, an old pose may be that of a missed event, whose entity is about to leave.
    if (!replica->complete)
        replica->wait_until_ns = replica->now_ns + TRAILING_WAIT_NS;
    switch (type) {
    case AMB_MESSAGE_SEAT:
        return take_seat(replica, body);
    case AMB_MESSAGE_ENTITIES:
        return amb_view_take_entities(&replica->view, body, header->time_ns);
    case AMB_MESSAGE_LEAVES:
        return amb_view_take_leaves(&replica->view, body);
    case AMB_MESSAGE_FIELD:
        return amb_view_take_field(&replica->view, body);
    case AMB_MESSAGE_EVENT:
        return take_reliable_event(replica, body);
    case AMB_MESSAGE_CURSORS:
        return amb_cursors_take(&replica->cursors, body);
    case AMB_MESSAGE_MISSED:
        amb_events_push(&replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_EVENTS_MISSED});
        return 0;
    case AMB_MESSAGE_COUNTS:
        return amb_counts_take(&replica->counts, body, &replica->events);
    case AMB_MESSAGE_VIEW:
        return take_view(replica, body);
    default:
        return 0;
    }
}

int amb_replica_take_section(amb_replica_t *replica, uint8_t type, amb_reader_t *body,
                             const amb_payload_header_t *header) {
    if (header->world_serial != replica->world.serial)
        return 0;
    switch (type) {
    case AMB_SECTION_POSES:
        return amb_view_take_poses(&replica->view, *body, header);
    case AMB_SECTION_EVENT:
        return take_unreliable_event(replica, body, header->tick);
    case AMB_SECTION_CONTROL:
        return take_control(replica, body, header->tick);
    default:
        return 0;
    }
}

void amb_replica_take_header(amb_replica_t *replica, const amb_payload_header_t *header) {
    if (header->world_serial != replica->world.serial)
        return;
    if (header->time_ns && !(replica->has_tick && amb_is_newer(replica->newest_tick, header->tick))) {
        replica->has_tick = true;
        replica->newest_tick = header->tick;
        replica->newest_time_ns = header->time_ns;
    }
    if (header->flags & AMB_PAYLOAD_LAST_OF_TICK &&
        (!replica->has_snapshot || amb_is_newer(header->tick, replica->snapshot_tick))) {
        replica->has_snapshot = true;
        replica->snapshot_tick = header->tick;
        replica->view.stats->snapshots_total++;
        amb_events_push(&replica->events, &(ambit_client_event_t){.type = AMBIT_CLIENT_SNAPSHOT,
                                                                  .number = header->tick,
                                                                  .time_ns = header->time_ns});
    }
}

void amb_replica_validate(const amb_replica_t *replica) {
    assert(replica->has_world || (!replica->view.entities.count && !replica->complete));
    assert(!replica->complete || !replica->view.stale_count);
    amb_foci_validate(&replica->foci);
    amb_counts_validate(&replica->counts);
    amb_events_validate(&replica->events);
    amb_scene_validate(&replica->scene);
    amb_view_validate(&replica->view);
}
