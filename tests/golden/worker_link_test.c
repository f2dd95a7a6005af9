// The worker protocol against worker_link/, which has a recording for each release of this version. Today's
// code must say what its own release's says, and understand them all. RECORD_GOLDEN=1 records this release's
// anew.
#include "tests/golden/link/performance.h"

#include "proto/handover.pb-c.h"
#include "tests/golden/link/beats.h"

#include <glob.h>

#define THIS_RELEASE GOLDEN_FOLDER "/worker_link/" RELEASE ".txt"
#define ADVICE "; if old peers will not mind, record it with RECORD_GOLDEN=1"

static glob_t releases;

// Pings fall wherever timers put them.
static const frame_t *next_in_stream(const recording_t *recording, size_t *at, const frame_t *model) {
    while (*at < recording->frames.count) {
        const frame_t *frame = &recording->frames.items[(*at)++];
        if (frame->beat == model->beat && frame->to_gateway == model->to_gateway &&
            !strcmp(frame->worker, model->worker) && strcmp(frame->body, "ping") != 0)
            return frame;
    }
    return NULL;
}

// Only within one direction of one link does order mean anything.
static void assert_same_stream(const recording_t *a, const recording_t *b, const frame_t *model) {
    size_t in_a = 0, in_b = 0;
    for (const frame_t *frame; (frame = next_in_stream(a, &in_a, model));) {
        const frame_t *twin = next_in_stream(b, &in_b, model);
        ck_assert_msg(twin && twin->bytes.count == frame->bytes.count &&
                          !memcmp(twin->bytes.items, frame->bytes.items, frame->bytes.count),
                      "in the beat \"%s\", the %s %s %s has changed" ADVICE, BEATS[frame->beat].name,
                      frame->body, frame->to_gateway ? "from" : "to", frame->worker);
    }
}

static void assert_includes(const recording_t *whole, const recording_t *part) {
    for (size_t i = 0; i < part->frames.count; i++)
        assert_same_stream(part, whole, &part->frames.items[i]);
    for (size_t i = 0; i < part->schema.count; i++)
        ck_assert_msg(schema_has(&whole->schema, part->schema.items[i].text),
                      "the schema has gained or lost \"%s\"" ADVICE, part->schema.items[i].text);
}

START_TEST(both_ends_say_what_was_recorded) {
    recording_t live = {0}, golden = {0};
    perform_live(&live);
    if (getenv("RECORD_GOLDEN"))
        recording_write(&live, THIS_RELEASE);
    recording_read(&golden, THIS_RELEASE);
    assert_includes(&live, &golden);
    assert_includes(&golden, &live);
    recording_free(&live);
    recording_free(&golden);
}

static void assert_recorded(const recording_t *recording, const ProtobufCMessageDescriptor *type,
                            const char *prefix, bool to_gateway) {
    for (const ProtobufCFieldDescriptor *body = type->fields; body < type->fields + type->n_fields; body++) {
        char name[AMB_NAME_BYTES];
        snprintf(name, sizeof name, "%s%s", prefix, body->name);
        bool found = !(body->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) || !strcmp(name, "relay");
        for (size_t i = 0; i < recording->frames.count; i++)
            found |= recording->frames.items[i].to_gateway == to_gateway &&
                     !strcmp(recording->frames.items[i].body, name);
        ck_assert_msg(found, "no %s goes to a %s; add a beat for it", name,
                      to_gateway ? "gateway" : "worker");
    }
}

START_TEST(recording_has_every_frame_and_letter_in_both_directions) {
    recording_t golden = {0};
    recording_read(&golden, THIS_RELEASE);
    assert_recorded(&golden, &amb__link__to_gateway__descriptor, "", true);
    assert_recorded(&golden, &amb__link__to_worker__descriptor, "", false);
    assert_recorded(&golden, &amb__handover__letter__descriptor, "relay/", true);
    assert_recorded(&golden, &amb__handover__letter__descriptor, "relay/", false);
    recording_free(&golden);
}

START_TEST(schema_of_every_release_still_holds) {
    recording_t old = {0};
    recording_read(&old, releases.gl_pathv[_i]);
    schema_t schema = describe_schema();
    ck_assert_uint_gt(old.schema.count, 0);
    for (size_t i = 0; i < old.schema.count; i++)
        ck_assert_msg(schema_has(&schema, old.schema.items[i].text), "\"%s\" is gone",
                      old.schema.items[i].text);
    amb_array_free(&schema);
    recording_free(&old);
}

START_TEST(gateway_and_workers_understand_every_release) {
    recording_t old = {0};
    recording_read(&old, releases.gl_pathv[_i / 2]);
    perform_against(&old, _i % 2 ? LIVE_WORKERS : LIVE_GATEWAY);
    recording_free(&old);
}

// Gives the message, and every message within it, a field that nobody knows yet.
static void add_unknown_fields(ProtobufCMessage *message) {
    static uint8_t later[] = "\5later";
    static ProtobufCMessageUnknownField unknown = {1000, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, 6, later};
    message->n_unknown_fields = 1;
    message->unknown_fields = &unknown;
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields;
         field++) {
        void *member = (char *)message + field->offset, *count = (char *)message + field->quantifier_offset;
        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        for (size_t i = 0; field->label == PROTOBUF_C_LABEL_REPEATED && i < *(size_t *)count; i++)
            add_unknown_fields((*(ProtobufCMessage ***)member)[i]);
        if (field->label != PROTOBUF_C_LABEL_REPEATED && *(ProtobufCMessage **)member)
            add_unknown_fields(*(ProtobufCMessage **)member);
    }
}

static void grow_letter(ProtobufCBinaryData *body, amb_buffer_t *room) {
    amb_arena_t arena = {0};
    ProtobufCMessage *letter = amb_unpack(&arena, &amb__handover__letter__descriptor, body->data, body->len);
    add_unknown_fields(letter);
    ck_assert(amb_array_reserve(room, protobuf_c_message_get_packed_size(letter)));
    *body = (ProtobufCBinaryData){protobuf_c_message_pack(letter, room->items), room->items};
    amb_arena_free(&arena);
}

static void prove_newer_version(size_t beat, uint8_t *proof) {
    uint8_t secret[AMBIT_KEY_BYTES];
    MUST(ambit_key_parse(ambit_dev_secret(), secret));
    amb_opening_t opening = gateway_opening(beat);
    opening.versions[AMB_SIDE_GATEWAY]++;
    amb_opening_prove(&opening, secret, proof);
}

static bool is_in_the_clear(const frame_t *frame) {
    return !strcmp(frame->body, "challenge") || !strcmp(frame->body, "response") ||
           !strcmp(frame->body, "acceptance");
}

// As a later release might send it: with new fields, a newer version, and a new frame after a sealed one.
static void grow_frame(frame_t *frame) {
    static const uint8_t UNKNOWN_FRAME[] = {3, 0, 0, 0, 0xc2, 0x3e, 0};
    amb_arena_t arena = {0};
    amb_buffer_t letter = {0};
    void *message = amb_unpack(
        &arena, frame->to_gateway ? &amb__link__to_gateway__descriptor : &amb__link__to_worker__descriptor,
        frame->bytes.items + AMB_FRAME_HEADER_BYTES, frame->bytes.count - AMB_FRAME_HEADER_BYTES);
    Amb__Link__ToGateway *up = message;
    Amb__Link__ToWorker *down = message;
    if (!strcmp(frame->body, "challenge"))
        down->challenge->version++;
    if (!strcmp(frame->body, "acceptance"))
        prove_newer_version(frame->beat, down->acceptance->proof.data);
    if (!strncmp(frame->body, "relay", strlen("relay")))
        grow_letter(frame->to_gateway ? &up->relay->body : &down->relay->body, &letter);
    add_unknown_fields(message);
    frame->bytes.count = 0;
    MUST(amb_append_frame(&frame->bytes, message));
    if (!is_in_the_clear(frame))
        ck_assert(amb_buffer_append(&frame->bytes, UNKNOWN_FRAME, sizeof UNKNOWN_FRAME));
    amb_array_free(&letter);
    amb_arena_free(&arena);
}

START_TEST(gateway_and_workers_skip_what_a_later_release_adds) {
    recording_t later = {0};
    recording_read(&later, THIS_RELEASE);
    for (size_t i = 0; i < later.frames.count; i++)
        grow_frame(&later.frames.items[i]);
    perform_against(&later, _i ? LIVE_WORKERS : LIVE_GATEWAY);
    recording_free(&later);
}

void add_tests(TCase *tests) {
    glob(GOLDEN_FOLDER "/worker_link/*.txt", 0, NULL, &releases);
    use_fleet(tests);
    tcase_add_test(tests, both_ends_say_what_was_recorded);
    tcase_add_test(tests, recording_has_every_frame_and_letter_in_both_directions);
    tcase_add_loop_test(tests, schema_of_every_release_still_holds, 0, (int)releases.gl_pathc);
    tcase_add_loop_test(tests, gateway_and_workers_understand_every_release, 0, 2 * (int)releases.gl_pathc);
    tcase_add_loop_test(tests, gateway_and_workers_skip_what_a_later_release_adds, 0, 2);
}
