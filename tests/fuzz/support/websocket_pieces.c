// An admitted client's WebSocket messages, in whatever pieces their frames might arrive. The core
// must get the payloads that reading each message whole would give, and a bad one must end the connection.
#include "tests/fuzz/support/websocket_pieces.h"

#include "gateway/transport/websocket/connection.h"

static amb_buffer_t message; // so far
static size_t passed_on;     // of its bytes

// The size of the payload that is next in the message, once its length is there; else 0.
static size_t next_size(void) {
    amb_reader_t reader = amb_reader(message.items, message.count);
    amb_read_span(&reader, passed_on);
    return amb_read_u16(&reader);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void __wrap_connection_close_with(connection_t *connection, uint16_t status, const char *reason) {
    EXPECT(status == 4000 - AMBIT_EPROTOCOL && *reason);
    connection->ended = true;
}

void __wrap_gateway_client_receive(gateway_t *gateway, client_t *client, const uint8_t *payload, size_t size,
                                   bool was_overtaken, int64_t now_ns) {
    (void)gateway, (void)client, (void)now_ns;
    EXPECT(!was_overtaken && size == next_size() && size <= AMB_PAYLOAD_BYTES);
    passed_on += WEBSOCKET_LENGTH_BYTES + size;
    EXPECT(passed_on <= message.count && !memcmp(payload, message.items + passed_on - size, size));
}
// NOLINTEND(bugprone-reserved-identifier)

void feed_websocket_pieces(amb_reader_t *input) {
    static uv_loop_t loop;
    static counters_t counters;
    websocket_t websocket = {.options.loop = &loop, .counters = &counters};
    connection_t connection = {.websocket = &websocket, .client = (client_t *)&websocket};
    for (fuzz_record_t piece; !connection.ended && next_record(input, &piece);) {
        bool is_last_piece = piece.action & 1;
        EXPECT(!piece.size || amb_buffer_append(&message, piece.bytes, piece.size));
        connection_receive(&connection, &(frame_piece_t){.opcode = WSLAY_BINARY_FRAME,
                                                         .bytes = piece.bytes,
                                                         .size = piece.size,
                                                         .is_last = is_last_piece});
        size_t waiting = message.count - passed_on;
        EXPECT(connection.ended == (next_size() > AMB_PAYLOAD_BYTES || (is_last_piece && waiting)));
        EXPECT(connection.ended || waiting < WEBSOCKET_LENGTH_BYTES + next_size());
        if (is_last_piece)
            message.count = passed_on = 0;
    }
    amb_array_free(&message);
    passed_on = 0;
}
