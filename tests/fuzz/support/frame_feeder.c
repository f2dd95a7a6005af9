// Gives one end of a link the fuzzer's frames, and checks what that end then tells others.
#include "tests/fuzz/support/frames.h"

#include "gateway/core/workers/commit_reader.h"
#include "grid/vec3.h"

enum { MAX_TICKS = 40, LONG_WAIT_TICKS = 30 };

static bool in_company, lets_opening_pass;

static link_t *link_of_w(void) {
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        if (link->worker == W && !link->reset && !link->to_gateway.closed && !link->to_worker.closed)
            return link;
    }
    return NULL;
}

// The game acts on whatever the library tells it, and gives the avatar away as soon as it has a peer.
static void publish_something(sim_worker_t *worker) {
    ambit_worker_move(worker->api, &(uint64_t){E}, &(ambit_pose_t){.position = at(now_s(), 0)}, 1);
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_VIEWERS;
    emission.id = F;
    ambit_worker_emit(worker->api, &emission);
    if (!worker_status(worker).handovers_given_total)
        ambit_worker_hand_over(worker->api, AVATAR, "third", "hp", 2);
}

// The first byte of a message is a command, so that frames can reach what only the game starts.
static void obey(ambit_worker_t *api, const ambit_worker_event_t *message) {
    uint8_t command = message->data_size ? message->data[0] : 0;
    if (command == 'k')
        ambit_worker_kick(api, message->world, message->player, "asked");
    else if (command == 'm')
        ambit_worker_move_player(api, message->world, message->player, "other", at(0, 0), NULL, 0);
    else if (command == 'g')
        ambit_worker_set_groups(api, message->world, message->player, &(uint64_t){message->data_size}, 1);
    else if (command == 'd')
        ambit_worker_destroy(api, &(uint64_t){E}, 1);
    else if (command == 'r')
        ambit_worker_retire(api, message->data_size > 1 ? "third" : NULL);
}

// Whatever a gateway sends, the game gets events as the header describes them.
static void check_worker_event(sim_worker_t *worker, const ambit_worker_event_t *event) {
    EXPECT(event->text && event->error <= 0 && (event->data || !event->data_size));
    EXPECT(!event->family_count || event->family[0] == event->entity);
    EXPECT(!event->claims || (event->claims->group_count <= AMBIT_CLAIMS_MAX_GROUPS &&
                              event->claims->data_size <= sizeof event->claims->data &&
                              amb_vec3_is_finite(event->claims->start)));
    for (size_t i = 0; i < event->family_count; i++) {
        ambit_worker_entity_t member = {.size = sizeof member};
        if (!ambit_worker_get_entity(worker->api, event->family[i], &member))
            EXPECT(amb_vec3_is_finite(member.pose.position) &&
                   (!member.parent || ambit_worker_holds(worker->api, member.parent)));
    }
    if (event->type == AMBIT_WORKER_MESSAGE)
        obey(worker->api, event);
}

// The journal expects times that rise, which only an honest worker gives. Its other checks stand.
static void forget_times(sim_client_t *client) {
    for (size_t i = 0; i < client->journal.sightings.count; i++)
        client->journal.sightings.items[i].time_ns = INT64_MIN;
}

// Whatever a worker sends, the gateway passes on only what a client can read.
static void check_client_event(sim_client_t *client, const ambit_client_event_t *event) {
    EXPECT(amb_vec3_is_finite(event->pose.position));
    EXPECT(event->type != AMBIT_CLIENT_CLOSED || !strstr(event->text, "broke the protocol, in or after"));
    forget_times(client);
}

// Nor does the library pass on a seat over which a gateway would end its link.
static bool check_seats(Amb__Link__ToGateway *message) {
    const Amb__Link__Commit *commit =
        message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT ? message->commit : NULL;
    for (size_t i = 0; commit && i < commit->n_changes; i++)
        for (size_t j = 0; j < commit->changes[i]->n_seats; j++)
            EXPECT(!commit_reader_seat(commit->changes[i]->seats[j], &(seat_update_t){0}));
    return true;
}

static bool lose_to_worker(Amb__Link__ToWorker *message) {
    return lets_opening_pass && (message->body_case == AMB__LINK__TO_WORKER__BODY_CHALLENGE ||
                                 message->body_case == AMB__LINK__TO_WORKER__BODY_ACCEPTANCE);
}

static bool lose_to_gateway(Amb__Link__ToGateway *message) {
    return lets_opening_pass && message->body_case == AMB__LINK__TO_GATEWAY__BODY_RESPONSE;
}

static void silence_other_end(link_end_t end) {
    wiring(W, G)->edit_to_gateway = end == AT_WORKER ? check_seats : lose_to_gateway;
    wiring(W, G)->edit_to_worker = end == AT_WORKER ? lose_to_worker : NULL;
}

static void send_frame(link_t *link, const fuzz_record_t *record, link_end_t end) {
    pipe_t *pipe = end == AT_GATEWAY ? &link->to_gateway : &link->to_worker;
    uint8_t header[AMB_FRAME_HEADER_BYTES] = {(uint8_t)record->size, (uint8_t)(record->size >> 8)};
    if ((record->action & FRAME_UNFRAMED) != FRAME_UNFRAMED)
        link_write_plain(link, pipe, header, sizeof header);
    uint8_t *bytes = copy_bytes(record->bytes, record->size);
    if (in_company)
        replace_number(bytes, record->size, LATEST_SESSION, latest_session());
    if ((record->action & FRAME_UNSEALED) == FRAME_UNSEALED)
        link_write_unsealed(link, pipe, bytes, record->size);
    else
        link_write_plain(link, pipe, bytes, record->size);
    free(bytes);
}

// The keys are new, so no frame of the input can prove the secret.
static void open_link_anew(link_end_t end, bool with_proofs) {
    lets_opening_pass = with_proofs;
    seed_chance(fleet.seed + 1);
    cut_link(W, G);
    W->paused = false;
    RUN_UNTIL(link_of_w() && (!with_proofs || link_of_w()->to_gateway.resealed.key.is_set));
    run_ticks(1);
    lets_opening_pass = false;
    W->paused = end == AT_GATEWAY;
}

void speak(void) {
    MUST(ambit_client_send_input(C->api, 0, "up", 2));
    MUST(ambit_client_send_message(C->api, 0, "use", 3));
    MUST(ambit_client_send_message(C->api, AVATAR, "use", 3));
    MUST(ambit_client_send_message(C->api, AVATAR, "again", 5));
    run_ticks(3);
}

void feed_frames(const uint8_t *data, size_t size, link_end_t end) {
    begin_scene();
    in_company = size && *data & FRAME_IN_COMPANY && end == AT_GATEWAY;
    if (in_company)
        add_company();
    size_t workers = gateway_report(G->core).workers;
    forget_times(C);
    C->on_event = check_client_event;
    W->on_event = check_worker_event;
    W->on_tick = publish_something;
    W->makes_avatars = false;
    W->paused = end == AT_GATEWAY;
    silence_other_end(end);
    int link_stage = size ? *data & FRAME_LINK_STAGE : 0;
    bool as_stranger = link_stage == FRAME_FROM_STRANGER;
    if (as_stranger || link_stage == FRAME_AFTER_PROOFS)
        open_link_anew(end, !as_stranger);
    if (end == AT_GATEWAY)
        speak();
    amb_reader_t input = amb_reader(data, size);
    int ticks = 0;
    for (fuzz_record_t record; ticks < MAX_TICKS && link_of_w() && next_record(&input, &record);) {
        send_frame(link_of_w(), &record, end);
        int wait = (record.action & FRAME_TICKS) == FRAME_TICKS ? LONG_WAIT_TICKS : record.action & 1;
        run_ticks(wait);
        ticks += wait;
    }
    run_ticks(2);
    EXPECT(!as_stranger || (end == AT_WORKER ? !is_linked(W) : gateway_report(G->core).workers < workers));
    inspect("window=-99,-99,99,99&player=7&entity=2");
    end_scene();
}
