// What a test makes a gateway say, and what the client makes of it.
#include "tests/client/scripted/scripted.h"

#include "proto/pose_section.h"

#include <inttypes.h>

events_t heard;
static char told[4096];

static amb_writer_t begin_payload(mock_t *gateway, uint8_t bytes[AMB_PAYLOAD_BYTES]) {
    amb_writer_t payload = amb_writer(bytes, AMB_PAYLOAD_BYTES);
    amb_write_payload_header(&payload, &(amb_payload_header_t){AMB_PAYLOAD_LAST_OF_TICK, gateway->sequence++,
                                                               ++gateway->tick, world.serial, world_ns()});
    return payload;
}

void send_section(mock_t *gateway, amb_section_t type, const void *body, size_t size) {
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t payload = begin_payload(gateway, bytes);
    if (type == AMB_SECTION_POSES)
        amb_write_u8(&payload, (uint8_t)type);
    else
        amb_begin_section(&payload, type, size);
    amb_write_bytes(&payload, body, size);
    send_raw(gateway, bytes, amb_writer_size(&payload));
}

void send_message(mock_t *gateway, amb_gateway_message_t type, const void *body, size_t size) {
    amb_stream_sender_t stream = {0};
    ck_assert(amb_stream_write(&stream, (uint8_t)type, body, size, NULL, 0));
    for (size_t offset = 0; offset < stream.bytes.count; offset += AMB_SEGMENT_BYTES) {
        uint8_t bytes[2 + AMB_SEGMENT_BYTES];
        amb_writer_t segment = amb_writer(bytes, sizeof bytes);
        size_t left = stream.bytes.count - offset;
        amb_write_u16(&segment, gateway->segment++);
        amb_write_bytes(&segment, stream.bytes.items + offset,
                        left < AMB_SEGMENT_BYTES ? left : AMB_SEGMENT_BYTES);
        send_section(gateway, AMB_SECTION_SEGMENT, bytes, amb_writer_size(&segment));
    }
    amb_stream_sender_free(&stream);
}

void send_world(mock_t *gateway) {
    uint8_t bytes[256];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_world(&body, &world);
    send_message(gateway, AMB_MESSAGE_WORLD, bytes, amb_writer_size(&body));
}

void send_seat(mock_t *gateway, uint32_t tag) {
    uint8_t bytes[AMB_MAX_SEAT_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_seat(&body, &(amb_seat_info_t){.tag = tag});
    send_message(gateway, AMB_MESSAGE_SEAT, bytes, amb_writer_size(&body));
}

void send_receipt(mock_t *gateway, uint64_t number, int error) {
    uint8_t bytes[AMB_MAX_RECEIPT_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_receipt(&body, (amb_receipt_t){number, error});
    send_message(gateway, AMB_MESSAGE_RECEIPT, bytes, amb_writer_size(&body));
}

void send_cursor(mock_t *gateway, uint64_t source, uint64_t number) {
    uint8_t bytes[AMB_MAX_CURSOR_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_cursor(&body, (amb_cursor_t){source, number});
    send_message(gateway, AMB_MESSAGE_CURSORS, bytes, amb_writer_size(&body));
}

void send_event(mock_t *gateway, uint64_t entity, uint64_t kind, uint64_t number) {
    uint8_t bytes[AMB_MAX_EVENT_HEAD_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_event_head(&body, &(amb_event_message_t){entity, kind, world_ns(), .number = number});
    send_message(gateway, AMB_MESSAGE_EVENT, bytes, amb_writer_size(&body));
}

void send_field(mock_t *gateway, uint32_t handle, uint8_t index, const char *value) {
    uint8_t bytes[256];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    uint32_t size = value ? (uint32_t)strlen(value) : 0;
    amb_write_field_part_head(
        &body, &(amb_field_part_t){.handle = handle, .index = index, .removed = !value, .whole_size = size});
    amb_write_bytes(&body, value ? value : "", size);
    send_message(gateway, AMB_MESSAGE_FIELD, bytes, amb_writer_size(&body));
}

void send_resume_token(mock_t *gateway, uint32_t addresses) {
    const uint8_t *token = make_token(addresses);
    size_t size = AMBIT_TOKEN_BYTES;
    while (!token[size - 1])
        size--;
    send_message(gateway, AMB_MESSAGE_RESUME_TOKEN, token, size);
}

void send_close(mock_t *gateway, int error, const char *text) {
    uint8_t bytes[256];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_u8(&body, (uint8_t)-error);
    amb_write_text(&body, text);
    send_section(gateway, AMB_SECTION_CLOSE, bytes, amb_writer_size(&body));
}

void send_view(mock_t *gateway, bool complete, uint8_t jump) {
    send_message(gateway, AMB_MESSAGE_VIEW, (uint8_t[]){complete, jump}, 2);
}

static amb_coded_pose_t coded_at(double x) {
    return amb_pose_encode(&world.format, &(ambit_pose_t){.position = {x, 0, 0}});
}

static int64_t write_entity(amb_writer_t *body, const stated_t *entity, int64_t previous_ns) {
    amb_entity_record_t record = {
        .handle = entity->handle,
        .parent_handle = entity->parent,
        .id = entity->id,
        .birth = entity->birth,
        .teleports = entity->teleports,
        .pose = coded_at(entity->x),
        .traits =
            (uint8_t)((entity->parent ? AMB_TRAIT_CHILD : 0) | (entity->resting ? AMB_TRAIT_RESTING : 0)),
        .field_count = (uint8_t)(!!entity->fields[0] + !!entity->fields[1] + !!entity->fields[2]),
        .time_ns = entity->time_ns ? entity->time_ns : world_ns()};
    amb_write_entity_record(body, &world.format, &record, previous_ns);
    for (uint8_t index = 0; index < 3; index++) {
        if (entity->fields[index]) {
            amb_write_u8(body, index);
            amb_write_text(body, entity->fields[index]);
        }
    }
    return record.time_ns;
}

void send_entities(mock_t *gateway, const stated_t *entities, size_t count) {
    uint8_t bytes[8192];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_u32(&body, gateway->tick + 1);
    int64_t time_ns = 0;
    for (size_t i = 0; i < count; i++)
        time_ns = write_entity(&body, &entities[i], time_ns);
    ck_assert(!body.failed);
    send_message(gateway, AMB_MESSAGE_ENTITIES, bytes, amb_writer_size(&body));
}

static void write_operation(amb_writer_t *bits, unsigned operation) {
    amb_write_bits(bits, operation << AMB_TAG_BITS, 2 * AMB_TAG_BITS);
}

static void send_record(mock_t *gateway, uint32_t handle, double x, int64_t time_ns, bool resting) {
    uint8_t bytes[128];
    amb_writer_t bits = amb_writer(bytes, sizeof bytes);
    amb_coded_pose_t pose = coded_at(x);
    write_operation(&bits, AMB_OPERATION_SEEK);
    amb_write_varint(&bits, handle);
    write_operation(&bits, AMB_OPERATION_NEW_TIME);
    amb_write_svarint(&bits, time_ns - world_ns());
    if (resting)
        write_operation(&bits, AMB_OPERATION_RESTING);
    amb_write_bits(&bits, AMB_TAG_WHOLE, AMB_TAG_BITS);
    amb_write_whole_record(&bits, &world.format, &(amb_whole_record_t){.handle = handle, .pose = &pose});
    write_operation(&bits, AMB_OPERATION_END);
    send_section(gateway, AMB_SECTION_POSES, bytes, amb_writer_size(&bits));
}

void send_pose(mock_t *gateway, uint32_t handle, double x, int64_t time_ns) {
    send_record(gateway, handle, x, time_ns, false);
}

void send_resting_pose(mock_t *gateway, uint32_t handle, double x, int64_t time_ns) {
    send_record(gateway, handle, x, time_ns, true);
}

void send_leave(mock_t *gateway, uint8_t handle, ambit_leave_cause_t cause) {
    uint8_t bytes[16];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_u64(&body, (uint64_t)world_ns());
    amb_write_varint(&body, handle);
    amb_write_u8(&body, (uint8_t)cause);
    send_message(gateway, AMB_MESSAGE_LEAVES, bytes, amb_writer_size(&body));
}

void await_hello(mock_t *gateway) {
    unsigned before = gateway->hellos;
    for (int step = 0; gateway->hellos == before; step++) {
        ck_assert_msg(step < 1000, "no HELLO in 10 s: %s", ambit_client_reason(client));
        run_ms(10);
    }
}

void connect_client(uint32_t addresses) {
    open_client(addresses);
    await_hello(A);
    send_world(A);
    send_seat(A, SEAT_TAG);
    send_resume_token(A, addresses);
    ck_assert_int_eq(poll_client(), 0);
    ck_assert_int_eq(ambit_client_state(client), AMBIT_CLIENT_STATE_CONNECTED);
}

void resume_on(mock_t *gateway) {
    await_hello(gateway);
    send_world(gateway);
    send_seat(gateway, SEAT_TAG);
    poll_client();
    ASSERT_STATE(CONNECTED);
}

static void tell(const ambit_client_event_t *event) {
    static const char *const causes[] = {"",       "destroyed", "out-of-range",
                                         "hidden", "missing",   "world-changed"};
    size_t used = strlen(told), room = sizeof told - used;
    if (event->type == AMBIT_CLIENT_ENTER || event->type == AMBIT_CLIENT_UPDATE)
        snprintf(told + used, room, " %c%" PRIu64, event->type == AMBIT_CLIENT_ENTER ? '+' : '~',
                 event->entity);
    else if (event->type == AMBIT_CLIENT_LEAVE)
        snprintf(told + used, room, " -%" PRIu64 ":%s", event->entity, causes[event->cause]);
    else if (event->type == AMBIT_CLIENT_FIELD)
        snprintf(told + used, room, " %" PRIu64 ".%" PRIu64 "=%.*s", event->entity, event->number,
                 event->data ? (int)event->data_size : 4, event->data ? (const char *)event->data : "gone");
}

int poll_client(void) {
    int error = ambit_client_poll(client);
    amb_client_validate(client);
    for (ambit_client_event_t event; ambit_client_next_event(client, &event);) {
        tell(&event);
        if (!amb_array_push(&heard, event))
            abort();
    }
    return error;
}

const char *story(void) {
    static char copy[sizeof told];
    snprintf(copy, sizeof copy, "%s", told + (*told != 0));
    *told = 0;
    return copy;
}

double x_of(uint64_t id) {
    ambit_client_entity_t entity = {.size = sizeof entity};
    ck_assert_int_eq(ambit_client_get_entity(client, id, &entity), 0);
    return entity.absolute.position.x;
}

ambit_client_stats_t stats(void) {
    ambit_client_stats_t current = {.size = sizeof current};
    ck_assert_int_eq(ambit_client_get_stats(client, &current), 0);
    return current;
}

size_t count_heard(ambit_client_event_type_t type) {
    size_t count = 0;
    for (size_t i = 0; i < heard.count; i++)
        count += heard.items[i].type == type;
    return count;
}

const ambit_client_event_t *last_heard(ambit_client_event_type_t type) {
    for (size_t i = heard.count; i--;)
        if (heard.items[i].type == type)
            return &heard.items[i];
    ck_abort_msg("no event of type %d", type);
    abort();
}
