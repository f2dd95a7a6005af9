// Payloads from a gateway, as the client library reads and draws them. The golden files are the seeds.
#include "tests/fuzz/support/fuzz.h"

#include "base/durations.h"
#include "client_api/client.h"
#include "client_api/testing.h"
#include "grid/vec3.h"
#include "proto/token.h"

#include <glob.h>

// The rest of an action is the time that passes, in twenties of milliseconds. An empty record is a
// keep-alive.
enum { ACTION_LEAVE_UNREAD = 1, ACTION_SPEAK = 2, ACTION_SHIFT = 2, STEP = 2 << ACTION_SHIFT };
enum { MAX_ENTITIES = 4096, GOLDEN_AVATAR = 300 };

// What the events so far add up to.
typedef struct told {
    amb_map_t present; // ids
    amb_map_t fields;  // an id and an index to the value's digest
    amb_map_t lost;    // the numbers of messages
} told_t;

static int64_t now_ns;
static fuzz_record_t waiting;
static const amb_transport_t *waiting_for;

static int64_t read_clock(void *context) {
    (void)context;
    return now_ns;
}

// A transport without sockets or encryption, which is connected from its first payload on.
static int open_transport(void *context, const amb_transport_options_t *options, int64_t opened_ns,
                          amb_transport_t **opened) {
    (void)context, (void)options;
    EXPECT(*opened = malloc(sizeof **opened));
    **opened = (amb_transport_t){.heard_ns = opened_ns, .address_count = 2};
    return 0;
}

static int receive_waiting(amb_transport_t *transport, int64_t arrived_ns, amb_payload_fn take,
                           void *context) {
    if (transport != waiting_for)
        return 0;
    waiting_for = NULL;
    transport->state = AMB_TRANSPORT_CONNECTED;
    transport->heard_ns = arrived_ns;
    return waiting.size ? take(context, waiting.bytes, waiting.size) : 0;
}

static amb_send_result_t send_nowhere(amb_transport_t *transport, const uint8_t *payload, size_t size,
                                      int64_t sent_ns) {
    (void)transport, (void)payload, (void)sent_ns;
    EXPECT(size && size <= AMB_PAYLOAD_BYTES);
    return AMB_SEND_OK;
}

static amb_send_result_t update(amb_transport_t *transport, int64_t updated_ns) {
    if (updated_ns - transport->heard_ns >= 10 * AMB_SECOND)
        transport->state = AMB_TRANSPORT_TIMED_OUT;
    return AMB_SEND_NOTHING;
}

static int64_t no_deadline(const amb_transport_t *transport) {
    (void)transport;
    return AMB_NEVER;
}

static void quit(amb_transport_t *transport, int64_t quit_ns) {
    (void)quit_ns;
    transport->state = AMB_TRANSPORT_HUNG_UP;
}

static void free_transport(amb_transport_t *transport) {
    if (transport == waiting_for)
        waiting_for = NULL;
    free(transport);
}

static ambit_client_t *open_client(void) {
    static const uint8_t token[AMBIT_TOKEN_BYTES]; // only a transport reads it
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.max_entities = MAX_ENTITIES;
    options.max_events = 64;
    amb_client_io_t io = {.now_ns = read_clock};
    amb_transport_ops_t ops = {.open = open_transport,
                               .receive = receive_waiting,
                               .send = send_nowhere,
                               .update = update,
                               .deadline_ns = no_deadline,
                               .quit = quit,
                               .free = free_transport};
    ambit_client_t *client;
    now_ns = AMB_SECOND;
    EXPECT(!amb_client_open_with(&options, &io, &ops, &client));
    return client;
}

// To the candidate, if there is one, so that a later WORLD is a resume.
static void deliver(ambit_client_t *client, const fuzz_record_t *record) {
    amb_connection_t *connection =
        client->session.candidate ? client->session.candidate : client->session.current;
    if (!connection || record->size > AMB_PAYLOAD_BYTES)
        return;
    waiting = *record;
    waiting_for = connection->transport;
}

static void speak(ambit_client_t *client) {
    uint64_t entity = (uint64_t[]){0, GOLDEN_AVATAR, 1}[client->stats.messages_sent_total % 3];
    int error = ambit_client_send_message(client, entity, "use", 3);
    EXPECT(!error || error == AMBIT_ENOTCONNECTED);
    EXPECT((ambit_client_send_input(client, entity, "up", 2) > 0) == !error);
}

static uint64_t field_key(uint64_t id, uint64_t index) {
    return amb_mix64(amb_mix64(id) ^ index);
}

// 0 for a field that does not exist.
static uint64_t digest(const uint8_t *value, size_t size) {
    uint64_t hash = size;
    for (size_t i = 0; value && i < size; i++)
        hash = amb_mix64(hash + value[i]);
    return value ? hash | 1 : 0;
}

static void check_changes(const ambit_client_event_t *event) {
    EXPECT((event->change_count > 0) == (event->data != NULL));
    for (size_t i = 0, end = 0; i < event->change_count; i++) {
        EXPECT(event->changes[i].offset >= end);
        end = (size_t)event->changes[i].offset + event->changes[i].size;
        EXPECT(end <= event->data_size);
    }
}

// Enters and leaves alternate, and parents are there for their children.
static void note_change(told_t *told, const ambit_client_event_t *event) {
    EXPECT(amb_map_get(&told->present, event->entity) == (event->type != AMBIT_CLIENT_ENTER));
    EXPECT(!event->parent || amb_map_get(&told->present, event->parent));
    if (event->type == AMBIT_CLIENT_ENTER)
        EXPECT(amb_map_put(&told->present, event->entity, 1));
    check_changes(event);
    if (event->type == AMBIT_CLIENT_FIELD && event->data)
        EXPECT(amb_map_put(&told->fields, field_key(event->entity, event->number),
                           digest(event->data, event->data_size)));
    else if (event->type == AMBIT_CLIENT_FIELD)
        amb_map_remove(&told->fields, field_key(event->entity, event->number));
    if (event->type != AMBIT_CLIENT_LEAVE)
        return;
    amb_map_remove(&told->present, event->entity);
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++)
        amb_map_remove(&told->fields, field_key(event->entity, index));
}

// The handler of an EVENT finds what the events before it have told of.
static void check_handler(const ambit_client_t *client, const told_t *told) {
    amb_map_entry_t entry;
    for (size_t cursor = 0; amb_map_next(&told->present, &cursor, &entry);) {
        ambit_client_entity_t entity = {.size = sizeof entity};
        EXPECT(!ambit_client_get_entity(client, entry.key, &entity));
        for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++) {
            const uint8_t *value;
            int size = ambit_client_get_field(client, entry.key, index, &value);
            EXPECT(entity.sampled_fields >> index & 1 ||
                   digest(value, (size_t)size) == amb_map_get(&told->fields, field_key(entry.key, index)));
        }
    }
}

// A message is lost at most once, and is then not unconfirmed.
static void note_loss(const ambit_client_t *client, told_t *told, const ambit_client_event_t *event) {
    EXPECT(event->error < 0 && event->number && event->number <= client->stats.messages_sent_total);
    EXPECT(event->data_size == 3 && !memcmp(event->data, "use", 3));
    EXPECT(!amb_map_get(&told->lost, event->number) && amb_map_put(&told->lost, event->number, 1));
    EXPECT(told->lost.count + ambit_client_unconfirmed(client, NULL, 0) <= client->stats.messages_sent_total);
}

static void read_events(ambit_client_t *client, told_t *told) {
    for (ambit_client_event_t event; ambit_client_next_event(client, &event);) {
        if (event.type >= AMBIT_CLIENT_ENTER && event.type <= AMBIT_CLIENT_FIELD)
            note_change(told, &event);
        else if (event.type == AMBIT_CLIENT_EVENT)
            check_handler(client, told);
        else if (event.type == AMBIT_CLIENT_MESSAGE_LOST)
            note_loss(client, told, &event);
        else if (event.type == AMBIT_CLIENT_CLOSED)
            EXPECT(!ambit_client_unconfirmed(client, NULL, 0));
    }
    EXPECT(told->present.count == ambit_client_entity_count(client));
    EXPECT(told->lost.count == client->stats.messages_lost_total);
}

static void check_counts(const ambit_client_t *client) {
    static ambit_count_t counts[AMB_COUNT_FOCI * AMB_MAX_COUNTS];
    int total = ambit_client_counts(client, counts, sizeof counts / sizeof *counts);
    EXPECT(total >= 0 && total == ambit_client_counts(client, NULL, 0));
    for (int i = 0; i < total; i++)
        EXPECT(counts[i].count && counts[i].focus < AMBIT_MAX_FOCI &&
               counts[i].cell.min.x <= counts[i].cell.max.x);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ambit_pose_t poses[2 * MAX_ENTITIES];
    ambit_client_t *client = open_client();
    told_t told = {0};
    amb_reader_t input = amb_reader(data, size);
    for (fuzz_record_t record; next_record(&input, &record);) {
        deliver(client, &record);
        if (record.action & ACTION_SPEAK)
            speak(client);
        now_ns += (record.action >> ACTION_SHIFT) * 20 * AMB_MS;
        ambit_client_poll(client);
        amb_client_validate(client);
        if (!(record.action & ACTION_LEAVE_UNREAD))
            read_events(client, &told);
        check_counts(client);
        ambit_client_frame_t frame = {.size = sizeof frame};
        EXPECT(!ambit_client_draw(client, &(ambit_camera_t){.size = sizeof(ambit_camera_t), .entity = 1},
                                  &frame));
        int count = ambit_client_poses(client, NULL, poses, 2 * MAX_ENTITIES);
        EXPECT(count == (int)ambit_client_entity_count(client) && frame.count >= (uint32_t)count);
        for (int i = 0; i < count; i++)
            EXPECT(amb_vec3_is_finite(poses[i].position) && isfinite(poses[i].rotation[0]));
    }
    ambit_client_close(client);
    amb_map_free(&told.present);
    amb_map_free(&told.fields);
    amb_map_free(&told.lost);
    return 0;
}

// With `reads_rarely`, changes pile up behind the events that wait for their handlers.
static void append_payloads(const char *path, bool reads_rarely, amb_buffer_t *seed) {
    FILE *file = fopen(path, "r");
    EXPECT(file);
    unsigned payloads = 0;
    for (char line[8192]; fgets(line, sizeof line, file);) {
        uint8_t payload[AMB_PAYLOAD_BYTES];
        size_t size = 0;
        if (!strncmp(line, "do ", 3) || !strncmp(line, "datagram ", 9))
            append_record(seed, STEP | (line[1] == 'o' ? ACTION_SPEAK : 0), NULL, 0);
        if (strncmp(line, "payload ", 8) != 0)
            continue;
        for (const char *hex = line + 8; *hex > ' '; hex += 2)
            payload[size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
        append_record(seed, STEP | (reads_rarely && ++payloads % 7 ? ACTION_LEAVE_UNREAD : 0), payload, size);
    }
    fclose(file);
}

// All that one gateway says: these messages, and then a CLOSE.
static void append_connection(amb_buffer_t *seed, amb_stream_sender_t *stream, int error) {
    for (uint16_t sequence = 0, is_closed = false; !is_closed; sequence++) {
        uint8_t bytes[AMB_PAYLOAD_BYTES];
        amb_writer_t payload = amb_writer(bytes, sizeof bytes);
        amb_write_payload_header(&payload, &(amb_payload_header_t){.sequence = sequence});
        if (stream->sent < stream->written)
            amb_stream_fill(stream, &payload, 0, AMB_NEVER_RETRY, AMB_PAYLOAD_BYTES);
        else
            is_closed = amb_write_close_section(&payload, error, "");
        append_record(seed, STEP | ACTION_SPEAK, bytes, amb_writer_size(&payload));
    }
    amb_stream_sender_free(stream);
}

static void write_token(amb_stream_sender_t *stream) {
    uint8_t token[AMBIT_TOKEN_BYTES];
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 1;
    amb_token_terms_t terms = {.key = (uint8_t[AMBIT_KEY_BYTES]){1},
                               .gateways = &(amb_address_list_t){1, {{{10, 0, 0, 1}, 7400, AMB_IPV4}}},
                               .claims = &claims,
                               .lifetime_s = 30,
                               .timeout_s = 10};
    uint8_t bytes[AMB_MAX_RESUME_TOKEN_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    EXPECT(!amb_token_make(&terms, token, NULL, 0));
    amb_write_resume_token(&body, token);
    EXPECT(amb_stream_write(stream, AMB_MESSAGE_RESUME_TOKEN, bytes, amb_writer_size(&body), NULL, 0));
}

static void write_world(amb_stream_sender_t *stream, bool has_ended) {
    uint8_t bytes[AMB_MAX_WORLD_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_world(&body, &(amb_world_message_t){
                               .name = "default",
                               .format = {AMBIT_PROFILE_LARGE, AMB_CODEC_CELL, 1, AMBIT_ROTATION_YAW, 12, 0},
                               .tick_rate = 20,
                               .has_ended = has_ended});
    EXPECT(amb_stream_write(stream, AMB_MESSAGE_WORLD, bytes, amb_writer_size(&body), NULL, 0));
}

// A login is passed on, and then the player resumes a seat that has ended.
static void append_detours(amb_buffer_t *seed) {
    amb_stream_sender_t streams[3] = {0};
    write_token(&streams[0]);
    append_connection(seed, &streams[0], AMBIT_EFULL);
    write_world(&streams[1], false);
    write_token(&streams[1]);
    append_connection(seed, &streams[1], AMBIT_ESHUTDOWN);
    write_world(&streams[2], true);
    append_connection(seed, &streams[2], AMBIT_EKICKED);
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    glob_t files;
    EXPECT(!glob(GOLDEN_FOLDER "/[a-z]*.txt", 0, NULL, &files));
    size_t count = files.gl_pathc;
    if (number < count)
        append_payloads(files.gl_pathv[number], number % 2, seed);
    else if (number == count)
        append_detours(seed);
    globfree(&files);
    return number <= count;
}
