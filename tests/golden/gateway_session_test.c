// A gateway against session.txt: the token, the WebSocket proof, and what a later client might send.
#include "gateway/transport/websocket/ticket.h"
#include "proto/netcode/client.h"
#include "proto/payload.h"
#include "proto/stream.h"
#include "tests/golden/session/words.h"
#include "tests/sim/story.h"

enum { BEACON = 3 };

static const uint64_t GOLDEN_PLAYER = (UINT64_C(1) << 62) + 7;

static amb_netcode_client_t netcode;
static amb_stream_receiver_t stream;
static unsigned messages[UINT8_MAX + 1]; // from the gateway, by type
static int proofs;

static void assert_golden_claims(const ambit_claims_t *claims) {
    ck_assert(claims->player == GOLDEN_PLAYER && !strcmp(claims->world, "default") && claims->free_focus &&
              !claims->trusted && claims->max_radius_m == 200);
    ck_assert(claims->start.x == 1 && claims->start.y == -2 && claims->start.z == 0.5);
    ck_assert(claims->group_count == 2 && claims->groups[0] == 1 && claims->groups[1] == 300);
    ck_assert(claims->data_size == 2 && !memcmp(claims->data, "hi", 2));
}

static void redeem_proof(void) {
    if (!is_next("proof"))
        return;
    uint8_t nonce[WEBSOCKET_NONCE_BYTES], message[WEBSOCKET_REQUEST_BYTES];
    next_hex(nonce, sizeof nonce);
    size_t size = next_hex(message, sizeof message);
    websocket_ticket_t redeemed;
    uint64_t now_s = (uint64_t)(fleet_unix_ns() / seconds(1));
    ck_assert_int_eq(websocket_ticket_redeem(G->gate, nonce, message, size, true, now_s, &redeemed), 0);
    assert_golden_claims(&redeemed.claims);
    proofs++;
}

START_TEST(gateway_admits_the_golden_websocket_proof) {
    G = add_gateway();
    read_session(redeem_proof);
    ck_assert_int_eq(proofs, 1);
}

// C is paused, and only lends its address.
static void send_datagram(const uint8_t *bytes, size_t size) {
    if (size)
        path_send(&C->up, &C->address, &G->address, bytes, size);
}

static void acknowledge(uint16_t sequence) {
    uint8_t bytes[AMB_PAYLOAD_BYTES], datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    amb_writer_t payload = amb_writer(bytes, sizeof bytes);
    amb_write_ack_section(&payload, &(amb_ack_t){.newest = sequence});
    amb_stream_write_ack(&stream, &payload);
    send_datagram(datagram, amb_netcode_client_seal(&netcode, bytes, amb_writer_size(&payload), fleet.now_ns,
                                                    datagram));
}

static void count_messages(const amb_netcode_packet_t *packet) {
    amb_reader_t payload = amb_reader(packet->body, packet->size), body;
    uint16_t sequence = amb_read_payload_header(&payload).sequence;
    for (uint8_t type; amb_next_section(&payload, &type, &body);) {
        ck_assert_int_ne(type, AMB_SECTION_CLOSE);
        if (type == AMB_SECTION_SEGMENT)
            MUST(amb_stream_take_segment(&stream, &body));
        while (amb_stream_next_message(&stream, SIZE_MAX, &type, &body) > 0)
            messages[type]++;
    }
    acknowledge(sequence);
}

static void exchange_datagrams(void) {
    amb_netcode_packet_t opened;
    for (packet_t *packet; (packet = path_take(&C->down, 0)); free(packet))
        if (!amb_netcode_client_receive(&netcode, &packet->from, packet->bytes, packet->size, fleet.now_ns,
                                        &opened) &&
            opened.type == AMB_NETCODE_PAYLOAD)
            count_messages(&opened);
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    send_datagram(datagram, amb_netcode_client_update(&netcode, fleet.now_ns, datagram));
}

static void speak_as_the_client(void) {
    uint8_t bytes[AMBIT_TOKEN_BYTES];
    if (is_next("token")) {
        next_hex(bytes, sizeof bytes);
        MUST(amb_netcode_client_start(&netcode, bytes, NULL, fleet.now_ns));
        netcode.sender.sequence = (UINT64_C(1) << 63) + 16; // just past the recorded ones
        fleet.after_step = exchange_datagrams;
        RUN_UNTIL(netcode.state == AMB_NETCODE_CONNECTED);
    } else if (is_next("upstream")) {
        send_datagram(bytes, next_hex(bytes, sizeof bytes));
        run_for(0.25);
    }
}

static void give_an_avatar(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_PLAYER_JOINED)
        MUST(ambit_worker_set_avatar(worker->api, NULL, event->player, E));
}

START_TEST(gateway_serves_the_golden_token_and_skips_what_a_later_client_adds) {
    stage_servers();
    spawn(W, E, 0, 0);
    spawn(W, BEACON, 1035, 0);
    W->on_event = give_an_avatar;
    C = add_client(free_claims(PLAYER));
    C->paused = true;
    read_session(speak_as_the_client);
    run_for(1); // before which RENEW is not answered

    assert_golden_claims(nth_news(W, AMBIT_WORKER_PLAYER_JOINED, 0)->claims);
    const worker_news_t *input = nth_news(W, AMBIT_WORKER_INPUT, 0);
    ck_assert(input->entity == E && input->input == 9 && input->time_ns == -7);
    ck_assert_str_eq((const char *)input->data, "up");
    input = nth_news(W, AMBIT_WORKER_INPUT, 1);
    ck_assert(input->input == 10 && input->time_ns == -5 && !strcmp((const char *)input->data, "us"));
    ck_assert_str_eq((const char *)nth_news(W, AMBIT_WORKER_MESSAGE, 0)->data, "use");
    ck_assert_uint_eq(gateway_report(G->core).entities, 2); // the beacon is in the disc
    ck_assert_uint_eq(messages[AMB_MESSAGE_RESUME_TOKEN], 2);
    ck_assert_uint_eq(messages[AMB_MESSAGE_RECEIPT], 1);
    amb_stream_receiver_free(&stream);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, gateway_admits_the_golden_websocket_proof);
    tcase_add_test(tests, gateway_serves_the_golden_token_and_skips_what_a_later_client_adds);
}
