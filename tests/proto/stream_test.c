#include "proto/payload.h"
#include "proto/stream.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <ambit/error.h>

enum { MESSAGES = 400, HELD = 8, LARGEST = 70000 };

typedef struct datagram {
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    size_t size;
} datagram_t;

// Loses a third, and lets the rest out in any order and any number of times.
static datagram_t *pass(datagram_t *held, const amb_writer_t *payload, uint64_t *seed) {
    if (seeded_below(seed, 3)) {
        datagram_t *place = &held[seeded_below(seed, HELD)];
        memcpy(place->bytes, payload->bytes, place->size = amb_writer_size(payload));
    }
    return &held[seeded_below(seed, HELD)];
}

static size_t size_of_message(unsigned number) {
    return number % 50 == 7 ? LARGEST : number * 37 % 300;
}

static void take_messages(amb_stream_receiver_t *receiver, unsigned *received) {
    uint8_t type;
    amb_reader_t body;
    for (; amb_stream_next_message(receiver, LARGEST, &type, &body) == 1; ++*received) {
        ck_assert_uint_eq(type, (uint8_t)*received);
        ck_assert_uint_eq(body.size, size_of_message(*received));
        size_t wrong = 0;
        for (size_t i = 0; i < body.size; i++)
            wrong += body.bytes[i] != (uint8_t)(*received + i);
        ck_assert_uint_eq(wrong, 0);
    }
}

START_TEST(messages_arrive_once_and_in_order_under_loss_and_across_the_wrap) {
    uint64_t seed = (uint64_t)_i;
    amb_stream_sender_t sender = {.first = 65500, .next = 65500};
    amb_stream_receiver_t receiver = {.next = 65500};
    static uint8_t content[LARGEST], bytes[AMB_PAYLOAD_BYTES];
    datagram_t down[HELD] = {0}, up[HELD] = {0};
    unsigned written = 0, received = 0;
    for (int64_t now = 0; now < 100000 && (received < MESSAGES || sender.delivered < sender.written); now++) {
        if (written < MESSAGES) {
            for (size_t i = 0; i < size_of_message(written); i++)
                content[i] = (uint8_t)(written + i);
            ck_assert(
                amb_stream_write(&sender, (uint8_t)written, content, size_of_message(written), NULL, 0));
            written++;
        }
        amb_writer_t payload = amb_writer(bytes, sizeof bytes);
        amb_stream_fill(&sender, &payload, now, 30, SIZE_MAX);
        datagram_t *datagram = pass(down, &payload, &seed);
        amb_reader_t sections = amb_reader(datagram->bytes, datagram->size), body;
        for (uint8_t type; amb_next_section(&sections, &type, &body); take_messages(&receiver, &received))
            ck_assert_int_eq(amb_stream_take_segment(&receiver, &body), 0);

        payload = amb_writer(bytes, sizeof bytes);
        amb_stream_write_ack(&receiver, &payload);
        datagram = pass(up, &payload, &seed);
        sections = amb_reader(datagram->bytes, datagram->size);
        for (uint8_t type; amb_next_section(&sections, &type, &body);)
            ck_assert(amb_stream_take_ack(&sender, &body));
    }
    ck_assert_uint_eq(received, MESSAGES);
    ck_assert_uint_eq(sender.delivered, sender.written);
    ck_assert(!amb_stream_is_due(&sender, INT32_MAX, 30));
    amb_stream_sender_free(&sender);
    amb_stream_receiver_free(&receiver);
}
END_TEST

START_TEST(an_ack_of_a_segment_never_sent_is_refused) {
    amb_stream_sender_t sender = {0};
    amb_reader_t ahead = amb_reader("\1\0\0\0\0\0\0\0\0\0", 10),
                 masked = amb_reader("\0\0\1\0\0\0\0\0\0\0", 10);
    ck_assert(!amb_stream_take_ack(&sender, &ahead));
    ck_assert(!amb_stream_take_ack(&sender, &masked));
}
END_TEST

START_TEST(a_segment_beyond_the_window_and_an_oversized_message_are_refused) {
    amb_stream_receiver_t receiver = {0};
    amb_reader_t beyond = amb_reader("\x40\0x", 3), announces_129 = amb_reader("\0\0\1\x81\1", 5), body;
    uint8_t type;
    ck_assert_int_eq(amb_stream_take_segment(&receiver, &beyond), AMBIT_EPROTOCOL);
    ck_assert_int_eq(amb_stream_take_segment(&receiver, &announces_129), 0);
    ck_assert_int_eq(amb_stream_next_message(&receiver, 129, &type, &body), 0);
    ck_assert_int_eq(amb_stream_next_message(&receiver, 128, &type, &body), AMBIT_ELIMIT);
    amb_stream_receiver_free(&receiver);
}
END_TEST

START_TEST(an_ack_covers_exactly_what_arrived_within_its_window) {
    uint64_t seed = 5;
    static bool arrived[65536];
    amb_ack_t ack = {.newest = 65000};
    arrived[65000] = true;
    for (int i = 0; i < 500; i++) {
        uint16_t sequence = (uint16_t)(ack.newest + seeded_below(&seed, 76) - 40);
        amb_ack_note(&ack, sequence);
        arrived[sequence] = true;
        for (int behind = -3; behind < 40; behind++) {
            uint16_t asked = (uint16_t)(ack.newest - behind);
            ck_assert(amb_ack_covers(&ack, asked) == (arrived[asked] && behind <= AMB_ACK_WINDOW));
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, messages_arrive_once_and_in_order_under_loss_and_across_the_wrap, 0, 4);
    tcase_add_test(tests, an_ack_of_a_segment_never_sent_is_refused);
    tcase_add_test(tests, a_segment_beyond_the_window_and_an_oversized_message_are_refused);
    tcase_add_test(tests, an_ack_covers_exactly_what_arrived_within_its_window);
}
