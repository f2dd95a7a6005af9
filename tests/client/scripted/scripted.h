// One real client, on a clock of the test's, facing gateways that say only what the test tells them to.
// They answer the handshake, acknowledge the client's stream, confirm its messages and send keep-alives by
// themselves.
#pragma once

#include "base/array.h"
#include "base/durations.h"
#include "client_api/testing.h"
#include "proto/messages.h"
#include "proto/netcode/packet.h"
#include "proto/payload.h"
#include "proto/stream.h"
#include "tests/support/suite.h"

enum { GATEWAYS = 3, SERIAL = 1, SEAT_TAG = 77, START_UNIX_S = 1800000000 };
#define TICK_NS (50 * AMB_MS)

typedef struct mock {
    amb_address_t address;
    bool down, full;
    bool deaf; // talks, but hears nothing
    bool withholds_receipts;

    int socket; // the client's, once it has been admitted; else -1
    amb_netcode_sender_t sender;
    amb_netcode_receiver_t receiver;
    amb_stream_receiver_t incoming;
    uint16_t sequence, segment;
    uint32_t tick;
    int64_t sent_ns;

    // What it has heard.
    unsigned requests, datagrams, disconnects, acks, hellos, foci_messages, heard_messages;
    amb_hello_t hello;                      // the latest
    AMB_ARRAY(amb_game_message_t) messages; // without their data
    AMB_ARRAY(amb_cursor_t) cursors;        // of the latest HEARD
    size_t token_number;                    // of the latest request, counted from 1
    amb_ack_t ack;
    uint64_t jump;
    amb_focus_t focus; // the first
    amb_u32s_t inputs; // the numbers, with repeats
    int64_t input_time_ns;
} mock_t;

extern ambit_client_options_t options; // for open_client
extern ambit_client_t *client;
extern mock_t gateways[GATEWAYS];
extern mock_t *const A, *const B;
extern amb_world_message_t world;
extern int64_t now_ns;
extern bool sends_fail;
extern int open_sockets;
extern char last_log[1024];
typedef AMB_ARRAY(ambit_client_event_t) events_t;
extern events_t heard; // by `poll_client`; data and text are not kept

void use_script(TCase *tests);
// For the first `addresses` of the gateways. It lives until the next one is made.
const uint8_t *make_token(uint32_t addresses);
size_t tokens_made(void);
void open_client(uint32_t addresses);
// Opens, and lets A admit the client and send WORLD, SEAT and a resume token.
void connect_client(uint32_t addresses);
// Runs until the gateway has admitted the client and heard its HELLO.
void await_hello(mock_t *gateway);
// The same, and the gateway then takes the client over with WORLD and SEAT.
void resume_on(mock_t *gateway);
// Polls, and appends the events to `heard`.
int poll_client(void);
// In steps of 10 ms.
void run_ms(int64_t duration_ms);
// The workers' clock.
int64_t world_ns(void);

void send_raw(mock_t *gateway, const uint8_t *payload, size_t size);
// One payload that ends a new tick.
void send_section(mock_t *gateway, amb_section_t type, const void *body, size_t size);
void send_message(mock_t *gateway, amb_gateway_message_t type, const void *body, size_t size);
void send_world(mock_t *gateway);
void send_seat(mock_t *gateway, uint32_t tag);
void send_receipt(mock_t *gateway, uint64_t number, int error);
void send_cursor(mock_t *gateway, uint64_t source, uint64_t number);
// A reliable one, without data.
void send_event(mock_t *gateway, uint64_t entity, uint64_t kind, uint64_t number);
// NULL removes it.
void send_field(mock_t *gateway, uint32_t handle, uint8_t index, const char *value);
void send_resume_token(mock_t *gateway, uint32_t addresses);
void send_close(mock_t *gateway, int error, const char *text);
void send_view(mock_t *gateway, bool complete, uint8_t jump);

// Zeros give a root that moves, at the present time. The handle of a parent is never 0.
typedef struct stated {
    uint32_t handle, parent;
    uint64_t id;
    uint16_t birth;
    uint8_t teleports;
    bool resting;
    double x;
    int64_t time_ns;
    const char *fields[3];
} stated_t;

void send_entities(mock_t *gateway, const stated_t *entities, size_t count);
#define STATE(gateway, ...)                                                                                  \
    send_entities(gateway, (stated_t[]){__VA_ARGS__}, sizeof((stated_t[]){__VA_ARGS__}) / sizeof(stated_t))
void send_pose(mock_t *gateway, uint32_t handle, double x, int64_t time_ns);
void send_resting_pose(mock_t *gateway, uint32_t handle, double x, int64_t time_ns);
void send_leave(mock_t *gateway, uint8_t handle, ambit_leave_cause_t cause);

#define ASSERT_STATE(name)                                                                                   \
    ck_assert_msg(ambit_client_state(client) == AMBIT_CLIENT_STATE_##name, "state %d: %s",                   \
                  ambit_client_state(client), ambit_client_reason(client))

double x_of(uint64_t id);
ambit_client_stats_t stats(void);
size_t count_heard(ambit_client_event_type_t type);
const ambit_client_event_t *last_heard(ambit_client_event_type_t type);
// Enters, updates, fields and leaves since the last call, as in "+1 ~1 1.0=abc 1.0=gone -1:destroyed".
const char *story(void);
