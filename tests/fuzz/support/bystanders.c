#include "tests/fuzz/support/bystanders.h"

#include <stdarg.h>

enum { BYSTANDER = 99, MAX_TICKS = 40, ACTION_TICKS = 3, ACTION_UNFRAMED = 0x80 };

static sim_worker_t *other_worker;
static sim_client_t *other_client;
static amb_buffer_t *recording;

// The fleet reports to Check, which is not running here.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void __wrap__mark_point(const char *file, int line) {
    (void)file, (void)line;
}

void __wrap__ck_assert_failed(const char *file, int line, const char *expression, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: %s: ", file, line, expression);
    vfprintf(stderr, format ? format : "", arguments);
    va_end(arguments);
    abort();
}
// NOLINTEND(bugprone-reserved-identifier)

void begin_scene(void) {
    fleet_begin(1);
    fleet.step_ns = seconds(0.05);
    fleet.weather.delay_s = 0;
    add_world("other");
    stage_with_avatar();
    ambit_worker_options_t options = worker_options("second");
    options.world = "other";
    other_worker = add_worker_with(options);
    other_client = add_client(claims_in_world(BYSTANDER, "other"));
    LOOK(other_client, disc(0, 0, 100));
    spawn(other_worker, BYSTANDER, 0, 0);
    spawn(W, E, 10, 0);
    spawn_child(W, F, E, 1, 0);
    set_text(W, E, 0, "field");
    RUN_UNTIL(sees(C, F) && sees(other_client, BYSTANDER));
}

void end_scene(void) {
    move(other_worker, BYSTANDER, 5, 0);
    RUN_WITHIN(3, sees_at(other_client, BYSTANDER, 5, 0));
    fleet_end();
}

static link_t *link_of_w(void) {
    for (size_t i = 0; i < fleet.links.count; i++)
        if (fleet.links.items[i]->worker == W)
            return fleet.links.items[i];
    return NULL;
}

// The game acts on whatever the library tells it.
static void publish_something(sim_worker_t *worker) {
    ambit_worker_move(worker->api, &(uint64_t){E}, &(ambit_pose_t){.position = at(now_s(), 0)}, 1);
}

// The journal expects times that rise, which only an honest worker gives. Its other checks stand.
static void forget_times(sim_client_t *client, const ambit_client_event_t *event) {
    (void)event;
    for (size_t i = 0; i < client->journal.sightings.count; i++)
        client->journal.sightings.items[i].time_ns = INT64_MIN;
}

static bool lose_it(Amb__Link__ToWorker *message) {
    (void)message;
    return false;
}

static void send_frame(link_t *link, const fuzz_record_t *record, bool to_gateway) {
    pipe_t *pipe = to_gateway ? &link->to_gateway : &link->to_worker;
    uint8_t header[AMB_FRAME_HEADER_BYTES] = {(uint8_t)record->size, (uint8_t)(record->size >> 8)};
    link->wiring->edit_to_worker = NULL;
    if (!(record->action & ACTION_UNFRAMED))
        link_write(link, pipe, header, sizeof header);
    link_write(link, pipe, record->bytes, record->size);
    link->wiring->edit_to_worker = to_gateway ? NULL : lose_it;
}

void feed_frames(const uint8_t *data, size_t size, bool to_gateway) {
    begin_scene();
    forget_times(C, NULL);
    W->paused = to_gateway;
    C->on_event = to_gateway ? forget_times : NULL;
    W->makes_avatars = false;
    W->on_tick = publish_something;
    amb_reader_t input = amb_reader(data, size);
    int ticks = 0;
    for (fuzz_record_t record; ticks < MAX_TICKS && link_of_w() && next_record(&input, &record);) {
        send_frame(link_of_w(), &record, to_gateway);
        run_ticks(record.action & ACTION_TICKS);
        ticks += record.action & ACTION_TICKS;
    }
    run_ticks(3);
    end_scene();
}

static bool keep(const ProtobufCMessage *message) {
    amb_buffer_t frame = {0};
    MUST(amb_append_frame(&frame, message));
    append_record(recording, 1, frame.items + AMB_FRAME_HEADER_BYTES, frame.count - AMB_FRAME_HEADER_BYTES);
    amb_array_free(&frame);
    return true;
}

static bool keep_to_gateway(Amb__Link__ToGateway *message) {
    return keep(&message->base);
}

static bool keep_to_worker(Amb__Link__ToWorker *message) {
    return keep(&message->base);
}

static void change_entities(void) {
    move(W, E, 12, 0);
    emit_from(W, E, 5);
    set_text(W, F, 3, "other");
    restrict_to(W, F, 4);
    spawn(W, 3, 70, 0);
    MUST(ambit_worker_set_range(W->api, 3, 500));
    LOOK(C, disc(60, 60, 100), follow(E, 10));
    run_ticks(2);
    MUST(ambit_worker_set_parent(W->api, F, 3, NULL));
    destroy(W, E);
}

static void serve_the_player(void) {
    MUST(ambit_client_send_input(C->api, 0, "up", 2));
    MUST(ambit_client_send_message(C->api, E, "use", 3));
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, &(uint64_t){E}, 1));
    MUST(ambit_worker_set_foci(W->api, NULL, PLAYER,
                               &(ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = 9}, 1));
    MUST(ambit_worker_request_token(W->api, NULL));
    run_ticks(3);
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "other", at(0, 0), "bag", 3));
}

static void hand_over_and_back(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(worker_status(W).peers == 2);
    MUST(ambit_worker_hand_over(W->api, AVATAR, "third", "hp", 2));
    RUN_UNTIL(ambit_worker_holds(third->api, AVATAR));
    run_ticks(2);
    MUST(ambit_worker_hand_over(third->api, AVATAR, "first", "hp", 2));
}

static void come_and_go(void) {
    join(free_claims(PLAYER + 1));
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "idle"));
    run_ticks(2);
    cut_link(W, NULL);
    run_ticks(2);
    RUN_UNTIL(is_linked(W));
}

bool record_frames(unsigned number, amb_buffer_t *seed, bool to_gateway) {
    static void (*const stories[])(void) = {change_entities, serve_the_player, hand_over_and_back,
                                            come_and_go};
    if (number >= sizeof stories / sizeof *stories)
        return false;
    begin_scene();
    recording = seed;
    if (to_gateway)
        wiring(W, G)->edit_to_gateway = keep_to_gateway;
    else
        wiring(W, G)->edit_to_worker = keep_to_worker;
    stories[number]();
    run_ticks(5);
    end_scene();
    return true;
}
