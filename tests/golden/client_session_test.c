// The client library against session.txt: its token, its handshake, and every section and message that the
// files of poses leave out, in both directions.
#include "base/durations.h"
#include "client_api/testing.h"
#include "grid/vec3.h"
#include "proto/netcode/packet.h"
#include "proto/payload.h"
#include "proto/stream.h"
#include "proto/token.h"
#include "tests/golden/session/words.h"
#include "tests/support/suite.h"

#include <fnmatch.h>
#include <sodium.h>

enum { PATIENCE_MS = 200, STEP_MS = 10, SAYING_BYTES = 32 + 2 * AMB_NETCODE_MAX_DATAGRAM_BYTES };

// As in the file: "section 2 0100".
typedef struct saying {
    char text[SAYING_BYTES];
} saying_t;

static ambit_client_t *client;
static amb_connect_token_t token;
static amb_netcode_sender_t sender;
static amb_netcode_receiver_t receiver;
static amb_stream_receiver_t stream;
static amb_datagram_t waiting; // for the socket in use
static AMB_ARRAY(saying_t) said;
static int64_t now_ns;
static int sockets, socket_in_use;

static void note(const char *layer, unsigned type, const uint8_t *bytes, size_t size) {
    saying_t saying;
    size_t used = (size_t)snprintf(saying.text, sizeof saying.text, "%s %u ", layer, type);
    sodium_bin2hex(saying.text + used, sizeof saying.text - used, bytes, size);
    ck_assert(amb_array_push(&said, saying));
}

static void note_payload(const amb_netcode_packet_t *packet) {
    amb_reader_t payload = amb_reader(packet->body, packet->size), body;
    for (uint8_t type; amb_next_section(&payload, &type, &body);) {
        note("section", type, body.bytes, body.size);
        if (type == AMB_SECTION_SEGMENT)
            ck_assert_int_eq(amb_stream_take_segment(&stream, &body), 0);
        while (amb_stream_next_message(&stream, SIZE_MAX, &type, &body) > 0)
            note("message", type, body.bytes, body.size);
    }
}

static bool take_datagram(void *context, int socket, const amb_address_t *to, const uint8_t *bytes,
                          size_t size) {
    (void)context, (void)to;
    amb_netcode_packet_t packet;
    if (amb_netcode_type(bytes) == AMB_NETCODE_REQUEST) {
        note("packet", AMB_NETCODE_REQUEST, bytes, size);
    } else if (socket == socket_in_use && !amb_netcode_open(&receiver, bytes, size, &packet)) {
        note("packet", packet.type, packet.body, packet.size);
        if (packet.type == AMB_NETCODE_PAYLOAD)
            note_payload(&packet);
    }
    return true;
}

static size_t give_datagram(void *context, int socket, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    (void)context;
    if (socket != socket_in_use || !waiting.size)
        return 0;
    datagrams[0] = waiting;
    waiting.size = 0;
    return 1;
}

static int64_t read_clock(void *context) {
    (void)context;
    return now_ns;
}

static int open_socket(void *context, bool ipv6) {
    (void)context, (void)ipv6;
    return sockets++;
}

static void close_socket(void *context, int socket) {
    (void)context, (void)socket;
}

// Plays the gateway that the client's newest socket has dialled.
static void serve(const uint8_t bytes[AMBIT_TOKEN_BYTES]) {
    ck_assert_int_eq(amb_token_read(bytes, &token), 0);
    sender = amb_netcode_sender(AMB_PROTOCOL_ID, token.session.server_to_client_key);
    receiver = amb_netcode_receiver(AMB_PROTOCOL_ID, token.session.client_to_server_key);
    socket_in_use = sockets - 1;
    waiting.from = token.session.servers.items[socket_in_use];
    amb_stream_receiver_free(&stream);
    said.count = 0;
}

static void open_client(void) {
    uint8_t bytes[AMBIT_TOKEN_BYTES];
    ambit_client_options_t options = ambit_client_defaults();
    options.token = bytes;
    options.token_size = (uint32_t)next_hex(bytes, sizeof bytes);
    amb_client_io_t io = {NULL, read_clock, open_socket, take_datagram, give_datagram, close_socket, NULL};
    now_ns = AMB_SECOND;
    ck_assert_int_eq(amb_client_open_with(&options, &io, &amb_netcode_transport, &client), 0);
    serve(bytes);
    char text[AMB_ADDRESS_TEXT_BYTES];
    ck_assert_str_eq(amb_address_format(&token.session.servers.items[1], text), "[2001:db8::5]:7400");
}

static void deliver(bool is_sealed) {
    uint8_t bytes[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    size_t size = next_hex(is_sealed ? waiting.bytes : bytes, sizeof bytes);
    waiting.size =
        is_sealed ? size : amb_netcode_seal(&sender, AMB_NETCODE_PAYLOAD, bytes, size, waiting.bytes);
    ambit_client_poll(client);
}

static bool says(const char *pattern) {
    for (int waited_ms = 0; waited_ms <= PATIENCE_MS; waited_ms += STEP_MS) {
        for (size_t i = 0; i < said.count; i++)
            if (!fnmatch(pattern, said.items[i].text, 0))
                return true;
        now_ns += STEP_MS * AMB_MS;
        ambit_client_poll(client);
    }
    return false;
}

static void expect_saying(const char *layer, const char *type, bool wanted) {
    char pattern[SAYING_BYTES];
    snprintf(pattern, sizeof pattern, "%s %s %s", layer, type, wanted ? next_word() : "*");
    if (!wanted)
        said.count = 0;
    ck_assert_msg(says(pattern) == wanted, "the client %s %.200s", wanted ? "does not say" : "says", pattern);
}

static ambit_vec3_t next_point(void) {
    double x = next_real(), y = next_real();
    return (ambit_vec3_t){x, y, next_real()};
}

static ambit_focus_t next_focus(char kind) {
    ambit_focus_t focus = {.kind = kind == 'd'   ? AMBIT_FOCUS_DISC
                                   : kind == 'f' ? AMBIT_FOCUS_FOLLOW
                                                 : AMBIT_FOCUS_BOX};
    if (focus.kind == AMBIT_FOCUS_BOX) {
        focus.box.min = next_point();
        focus.box.max = next_point();
        return focus;
    }
    if (focus.kind == AMBIT_FOCUS_DISC)
        focus.center = next_point();
    else
        focus.entity = next_integer();
    focus.radius_m = next_real();
    return focus;
}

static void set_foci(void) {
    ambit_narrow_focus_t foci[AMBIT_CLIENT_MAX_FOCI] = {0}, *focus = foci;
    uint16_t kinds[64], *next_kind = kinds;
    for (const char *word; *(word = next_word()); focus++) {
        focus->focus = next_focus(*word);
        if (is_next("cone")) {
            focus->half_angle_rad = next_real();
            focus->direction = next_point();
        }
        focus->kinds = next_kind;
        focus->kind_count = is_next("kinds") ? (uint32_t)next_integer() : 0;
        for (uint32_t i = 0; i < focus->kind_count; i++)
            *next_kind++ = (uint16_t)next_integer();
        focus->interval = is_next("interval") ? (uint32_t)next_integer() : 0;
    }
    ck_assert_int_eq(ambit_client_set_narrow_foci(client, foci, (size_t)(focus - foci)), 0);
}

static void act(void) {
    if (is_next("foci")) {
        set_foci();
        return;
    }
    bool is_input = !strcmp(next_word(), "input");
    uint64_t entity = next_integer();
    uint8_t data[AMBIT_CLIENT_MAX_INPUT_BYTES];
    size_t size = next_hex(data, sizeof data);
    ck_assert_int_ge(is_input ? ambit_client_send_input(client, entity, data, size)
                              : ambit_client_send_message(client, entity, data, size),
                     0);
}

static void expect_world(void) {
    ambit_client_world_t world = {.size = sizeof world};
    ck_assert_int_eq(ambit_client_get_world(client, &world), 0);
    ck_assert(!strcmp(world.name, next_word()) && world.player == next_integer() &&
              world.resolution_m == next_real() && world.tick_rate == next_real());
    ck_assert(world.avatar == next_integer() && world.max_radius_m == next_real() &&
              world.free_focus == next_integer());
}

static ambit_client_event_t next_event_of(ambit_client_event_type_t type) {
    ambit_client_event_t event;
    do
        ck_assert(ambit_client_next_event(client, &event));
    while (event.type != type);
    return event;
}

static void expect_error(const ambit_client_event_t *event) {
    ck_assert_ptr_nonnull(strstr(ambit_error_name(event->error), next_word()));
}

static void expect_data(const ambit_client_event_t *event) {
    uint8_t data[AMB_PAYLOAD_BYTES];
    ck_assert_uint_eq(event->data_size, next_hex(data, sizeof data));
    ck_assert_mem_eq(event->data, data, event->data_size);
}

static void expect_event(void) {
    ambit_client_event_t event;
    if (is_next("missed")) {
        next_event_of(AMBIT_CLIENT_EVENTS_MISSED);
    } else if (is_next("event")) {
        event = next_event_of(AMBIT_CLIENT_EVENT);
        ck_assert(event.entity == next_integer() && event.number == next_integer());
        expect_data(&event);
    } else if (is_next("lost")) {
        event = next_event_of(AMBIT_CLIENT_MESSAGE_LOST);
        ck_assert(event.number == next_integer() && event.entity == next_integer());
        expect_error(&event);
        expect_data(&event);
    } else {
        event = next_event_of(strcmp(next_word(), "notice") ? AMBIT_CLIENT_CLOSED : AMBIT_CLIENT_NOTICE);
        expect_error(&event);
        ck_assert_ptr_nonnull(strstr(event.text, next_word()));
    }
}

static void expect_unconfirmed(void) {
    uint64_t numbers[16];
    size_t count = ambit_client_unconfirmed(client, numbers, sizeof numbers / sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(numbers[i], next_integer());
    ck_assert_str_eq(next_word(), "");
}

// The library lists them in the file's order.
static void expect_counts(void) {
    ambit_count_t counts[4];
    int total = ambit_client_counts(client, counts, sizeof counts / sizeof *counts);
    for (const ambit_count_t *count = counts; count < counts + total; count++) {
        ck_assert(count->focus + 8u * count->from_worker == next_integer() && count->kind == next_integer() &&
                  count->count == next_integer());
        ck_assert(amb_vec3_equals(count->cell.min, next_point()) &&
                  amb_vec3_equals(count->cell.max, next_point()));
    }
    ck_assert_str_eq(next_word(), "");
}

static void follow_line(void) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    if (is_next("token")) {
        open_client();
    } else if (is_next("datagram")) {
        deliver(true);
    } else if (is_next("payload")) {
        deliver(false);
    } else if (is_next("do")) {
        act();
    } else if (is_next("said")) {
        const char *layer = next_word();
        expect_saying(layer, next_word(), true);
    } else if (is_next("stops")) {
        expect_saying("section", next_word(), false);
    } else if (is_next("dials")) {
        expect_saying("packet", "0", true);
    } else if (is_next("world")) {
        expect_world();
    } else if (is_next("owns")) {
        ck_assert(!ambit_client_get_entity(client, next_integer(), &entity) && entity.owned);
    } else if (is_next("heard")) {
        expect_event();
    } else if (is_next("counts")) {
        expect_counts();
    } else if (is_next("unconfirmed")) {
        expect_unconfirmed();
    } else if (is_next("moves")) {
        uint8_t bytes[AMBIT_TOKEN_BYTES];
        next_hex(bytes, sizeof bytes);
        serve(bytes);
    } else {
        ck_assert_msg(is_next("proof") || is_next("upstream"), "unknown line: %s", next_word());
    }
}

START_TEST(client_says_and_understands_the_golden_session) {
    read_session(follow_line);
    ck_assert_int_eq(ambit_client_state(client), AMBIT_CLIENT_STATE_CLOSED);
    ambit_client_close(client);
    amb_stream_receiver_free(&stream);
    amb_array_free(&said);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, client_says_and_understands_the_golden_session);
}
