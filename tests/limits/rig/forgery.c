#include "tests/limits/rig/forgery.h"

#include "gateway/core/state.h"

answers_t answers;

static void note_error(int error, const char *text) {
    answers.error = error;
    snprintf(answers.text, sizeof answers.text, "%s", text);
}

// The library does not hear of rejections, since they concern entities that it never had.
static bool overhear(Amb__Link__ToWorker *message) {
    switch (message->body_case) {
    case AMB__LINK__TO_WORKER__BODY_SUBSCRIBE:
        answers.subscription = message->subscribe->number;
        return true;
    case AMB__LINK__TO_WORKER__BODY_JOIN:
        answers.session = message->join->session;
        return true;
    case AMB__LINK__TO_WORKER__BODY_REJECTION:
        answers.rejections++;
        note_error(message->rejection->error, message->rejection->text);
        return false;
    case AMB__LINK__TO_WORKER__BODY_MOVE_RESULT:
        note_error(message->move_result->error, message->move_result->text);
        return true;
    case AMB__LINK__TO_WORKER__BODY_REFUSAL:
        answers.refused = true;
        note_error(message->refusal->error, message->refusal->text);
        return true;
    default:
        return true;
    }
}

void stage_for_forgery(void) {
    answers = (answers_t){0};
    stage_servers();
    wiring(W, G)->edit_to_worker = overhear;
    C = join(free_claims(PLAYER));
}

void forge_bytes(const void *bytes, size_t size) {
    worker_t *link = fleet.links.items[0]->accepted;
    heap_t *heap = use_heap(&G->heap);
    // As if a record had held them, which leaves the numbers of the worker's own records as they are.
    REQUIRE(amb_buffer_append(&link->input.frames, bytes, size), "the gateway has no room for %zu bytes",
            size);
    gateway_worker_received(G->core, link, 0, G->core->now_ns);
    use_heap(heap);
}

void forge(Amb__Link__ToGateway__BodyCase field, void *body) {
    Amb__Link__ToGateway message = AMB__LINK__TO_GATEWAY__INIT;
    message.body_case = field;
    message.hello = body; // the bodies share one pointer
    amb_buffer_t frame = {0};
    MUST(amb_append_frame(&frame, &message.base));
    forge_bytes(frame.items, frame.count);
    amb_array_free(&frame);
}

void forge_changes(Amb__Link__Changes changes, bool more) {
    changes.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&amb__link__changes__descriptor);
    changes.world = "default";
    changes.answers = answers.subscription;
    Amb__Link__Commit commit = AMB__LINK__COMMIT__INIT;
    commit.time_ns = W->committed_ns;
    commit.n_changes = 1;
    commit.changes = (Amb__Link__Changes *[]){&changes};
    commit.more = more;
    forge(AMB__LINK__TO_GATEWAY__BODY_COMMIT, &commit);
}

void forge_entities(Amb__Link__Entity *entities, size_t count) {
    Amb__Link__Entity **list = allocate_zeroed(count * sizeof *list);
    for (size_t i = 0; i < count; i++)
        list[i] = &entities[i];
    forge_changes((Amb__Link__Changes){.entities = list, .n_entities = count}, false);
    free(list);
}

void forge_padded(const Amb__Link__ToGateway *message, size_t size) {
    enum { UNKNOWN_BYTES_FIELD = 1000 << 3 | 2, TAG_BYTES = 2, LENGTH_BYTES = 4 };
    uint8_t *frame = allocate_zeroed(AMB_FRAME_HEADER_BYTES + size);
    size_t packed = protobuf_c_message_pack(&message->base, frame + AMB_FRAME_HEADER_BYTES);
    amb_writer_t header = amb_writer(frame, AMB_FRAME_HEADER_BYTES);
    amb_write_u32(&header, (uint32_t)size);
    amb_writer_t padding = amb_writer(frame + AMB_FRAME_HEADER_BYTES + packed, size - packed);
    amb_write_varint(&padding, UNKNOWN_BYTES_FIELD);
    size_t length = size - packed - TAG_BYTES - LENGTH_BYTES;
    for (int i = 0; i < LENGTH_BYTES; i++) // a varint of a fixed width
        amb_write_u8(&padding, (uint8_t)((length >> 7 * i & 127) | (i < LENGTH_BYTES - 1 ? 128 : 0)));
    forge_bytes(frame, AMB_FRAME_HEADER_BYTES + size);
    free(frame);
}

Amb__Link__Entity plain_entity(uint64_t id) {
    Amb__Link__Entity entity = AMB__LINK__ENTITY__INIT;
    entity.id = id;
    entity.epoch = entity.birth = 1;
    return entity;
}

uint64_t refusals(refusal_t reason) {
    return gateway_counters(G->core)->refusals[reason];
}

void assert_taken(void) {
    run_ticks(4);
    ck_assert_msg(!answers.error, "the gateway said: %s", answers.text);
    for (refusal_t reason = 0; reason < REFUSAL_KINDS; reason++)
        ck_assert_msg(!refusals(reason), "refusal %d was counted: %s", reason, G->log);
    ck_assert_uint_eq(gateway_counters(G->core)->workers_lost, 0);
}

void assert_refused(refusal_t reason, const char *limit) {
    RUN_WITHIN(1, answers.error);
    ck_assert_msg(strstr(answers.text, limit), "\"%s\" does not name %s", answers.text, limit);
    ck_assert_uint_eq(refusals(reason), 1);
}
