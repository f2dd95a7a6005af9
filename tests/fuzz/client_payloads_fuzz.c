// Payloads and stream messages from a client that holds a good token, as a gateway reads them.
#include "tests/fuzz/support/bystanders.h"

#include "client_api/client.h"

// An action's low bits are a message's type, or 0 for a whole payload.
enum { ACTION_TYPE = 7, ACTION_TICK = 8, MAX_RECORDS = 40 };

static void send_payload(amb_link_t *link, const fuzz_record_t *record) {
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    if (!record->size || record->size > AMB_PAYLOAD_BYTES)
        return;
    size_t size =
        amb_netcode_client_seal(&link->netcode, record->bytes, record->size, link->sent_ns, datagram);
    if (size)
        link->io->send(link->io->context, link->socket, amb_netcode_client_server(&link->netcode), datagram,
                       size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    begin_scene();
    amb_reader_t input = amb_reader(data, size);
    fuzz_record_t record;
    for (int i = 0; i < MAX_RECORDS && C->api->session.playing && next_record(&input, &record); i++) {
        amb_link_t *link = C->api->session.playing;
        heap_t *heap = use_heap(&C->heap);
        if (record.action & ACTION_TYPE)
            EXPECT(amb_stream_write(&link->outgoing, record.action & ACTION_TYPE, record.bytes, record.size,
                                    NULL, 0));
        else
            send_payload(link, &record);
        use_heap(heap);
        move(W, E, i, 0);
        run_ticks(record.action & ACTION_TICK ? 1 : 0);
    }
    run_ticks(4);
    end_scene();
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    if (number)
        return false;
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_varint(&body, 1);
    amb_write_u8(&body, 3);
    amb_write_focus(&body, &(ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .center = {50, 1, 2}, .radius_m = 80});
    amb_write_focus(&body, &(ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW, .entity = E, .radius_m = 20});
    amb_write_focus(&body, &(ambit_focus_t){.kind = AMBIT_FOCUS_BOX, .box = {{-9, -9, -9}, {9, 9, 9}}});
    append_record(seed, AMB_MESSAGE_FOCI | ACTION_TICK, bytes, amb_writer_size(&body));
    append_record(seed, AMB_MESSAGE_MESSAGE | ACTION_TICK, "\1use", 4);
    append_record(seed, AMB_MESSAGE_RENEW | ACTION_TICK, NULL, 0);

    amb_input_t input = {.number = 1, .size = 2};
    body = amb_writer(bytes, sizeof bytes);
    amb_inputs_write(&(amb_inputs_t){&input, 1, 1}, &body);
    amb_write_ack_section(&body, &(amb_ack_t){.newest = 2, .mask = 3});
    amb_stream_write_ack(&(amb_stream_receiver_t){.ack_due = true, .next = 1}, &body);
    append_record(seed, ACTION_TICK, bytes, amb_writer_size(&body));
    append_record(seed, AMB_MESSAGE_HELLO | ACTION_TICK, "\1\0\1\4cell", 8);
    return true;
}
