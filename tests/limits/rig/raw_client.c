#include "tests/limits/rig/raw_client.h"

#include "gateway/core/state.h"

static struct {
    client_t *client; // NULL once the gateway has closed it
    uint16_t next_segment, read_segments, heard_segments;
    bool has_heard;
    amb_ack_t ack;
    uint8_t latest[64 * 1024]; // a ring of what it was sent
    size_t latest_at;
} raw;

static void hear(void *connection, unsigned thread, const uint8_t *payload, size_t size) {
    (void)connection, (void)thread;
    amb_reader_t reader = amb_reader(payload, size);
    raw.ack = (amb_ack_t){.newest = amb_read_payload_header(&reader).sequence, .mask = UINT32_MAX};
    raw.has_heard = true;
    amb_reader_t body;
    for (uint8_t type; amb_next_section(&reader, &type, &body);) {
        if (type == AMB_SECTION_STREAM_ACK)
            raw.read_segments = amb_read_u16(&body);
        else if (type == AMB_SECTION_SEGMENT)
            raw.heard_segments++;
    }
    if (raw.latest_at + size > sizeof raw.latest)
        raw.latest_at = 0;
    memcpy(raw.latest + raw.latest_at, payload, size);
    raw.latest_at += size;
}

static void hang_up(void *connection) {
    (void)connection;
    raw.client = NULL;
}

void raw_connect(uint64_t player) {
    static const transport_t TRANSPORT = {.name = "raw", .lossless = true, .send = hear, .close = hang_up};
    ambit_claims_t claims = free_claims(player);
    admission_t admission = {.claims = &claims,
                             .gateways = &G->address,
                             .gateway_count = 1,
                             .timeout_s = 10,
                             .transport = &TRANSPORT};
    memset(&raw, 0, sizeof raw);
    heap_t *heap = use_heap(&G->heap);
    raw.client = gateway_client_open(G->core, &admission, G->core->now_ns);
    use_heap(heap);
    REQUIRE(raw.client, "the gateway did not admit player %" PRIu64, player);
}

void raw_send(const uint8_t *payload, size_t size) {
    heap_t *heap = use_heap(&G->heap);
    if (raw.client)
        gateway_client_receive(G->core, raw.client, payload, size, false, G->core->now_ns);
    use_heap(heap);
}

static void send_segment(const uint8_t *bytes, size_t size) {
    uint8_t payload[AMB_PAYLOAD_BYTES];
    amb_writer_t writer = amb_writer(payload, sizeof payload);
    amb_begin_section(&writer, AMB_SECTION_SEGMENT, 2 + size);
    amb_write_u16(&writer, raw.next_segment++);
    amb_write_bytes(&writer, bytes, size);
    raw_send(payload, amb_writer_size(&writer));
}

void raw_say(uint8_t type, const void *body, size_t size) {
    uint8_t head[1 + AMB_MAX_VARINT_BYTES];
    amb_writer_t writer = amb_writer(head, sizeof head);
    amb_write_u8(&writer, type);
    amb_write_varint(&writer, size);
    send_segment(head, amb_writer_size(&writer));
    for (size_t at = 0; at < size; at += AMB_SEGMENT_BYTES)
        send_segment((const uint8_t *)body + at,
                     size - at < AMB_SEGMENT_BYTES ? size - at : AMB_SEGMENT_BYTES);
}

void raw_say_hello(bool is_returning) {
    uint8_t bytes[AMB_MAX_HELLO_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_hello(&body, &(amb_hello_t){.version = AMB_CLIENT_PROTOCOL_VERSION,
                                          .codecs = AMB_ALL_CODECS,
                                          .is_returning = is_returning,
                                          .sender = 1,
                                          .attempt = 1});
    raw_say(AMB_MESSAGE_HELLO, bytes, amb_writer_size(&body));
}

bool raw_was_read(void) {
    bool was_read = raw.read_segments == raw.next_segment;
    raw.next_segment = raw.read_segments;
    return was_read;
}

size_t raw_count_told(const char *text) {
    size_t count = 0;
    const uint8_t *end = raw.latest + sizeof raw.latest;
    for (const uint8_t *at = raw.latest; (at = memmem(at, (size_t)(end - at), text, strlen(text))); at++)
        count++;
    return count;
}

void raw_acknowledge(void) {
    uint8_t payload[AMB_PAYLOAD_BYTES];
    amb_writer_t writer = amb_writer(payload, sizeof payload);
    amb_write_ack_section(&writer, &raw.ack);
    amb_stream_write_ack(&(amb_stream_receiver_t){.ack_due = true, .next = raw.heard_segments}, &writer);
    if (raw.has_heard)
        raw_send(payload, amb_writer_size(&writer));
    raw.has_heard = false;
}
