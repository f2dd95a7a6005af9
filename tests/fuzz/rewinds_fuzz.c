// What a client and other workers can say about rewinding: an INPUT section's shots, and letters with a
// Question, Findings or an Offer's moments. One entity walks along x, and no question may put it far from its
// path.
#include "tests/fuzz/support/fuzz.h"

#include "base/durations.h"
#include "grid/vec3.h"
#include "proto/messages.h"
#include "worker_api/handover/relay.h"
#include "worker_api/rewind/messages.h"
#include "worker_api/rewind/search.h"

enum { WALKER = 1, CHILD = 2, MAX_RECORDS = 32, FIRST_TICKS = 12 };
enum { ACTION_INPUTS = 1, ACTION_TICK = 2 };
static const int64_t TICK_NS = 50 * AMB_MS, REWIND_NS = 400 * AMB_MS, CHORD_NS = 200 * AMB_MS;

static amb_store_t store;
static amb_pose_history_t history;
static amb_arena_t arena;
static int64_t ticks;
static bool is_own_history;

// A metre a tick.
static void tick(void) {
    ambit_pose_t pose = {{(double)++ticks, 0, 0}, {0, 0, 0, 1}};
    EXPECT(!amb_store_move(&store, &(amb_pose_rows_t){&(uint64_t){WALKER}, &pose, .count = 1}, &(size_t){0}));
    Amb__Link__Field field = AMB__LINK__FIELD__INIT;
    field.index = 3;
    field.value = (ProtobufCBinaryData){sizeof ticks, (uint8_t *)&ticks};
    EXPECT(!amb_store_set_sampled(&store, amb_store_find(&store, WALKER), &field));
    amb_pose_history_advance(&history, ticks * TICK_NS, TICK_NS);
    amb_store_prepare_commit(&store, 1);
    amb_pose_history_record(&history, &store);
    amb_store_end_tick(&store);
    amb_pose_history_validate(&history);
}

static void begin(void) {
    store = amb_store_make(&(amb_store_terms_t){ambit_grid_uniform(64, true), AMBIT_PROFILE_LARGE,
                                                AMBIT_ROTATION_QUATERNION, 1e9});
    history = (amb_pose_history_t){.bounds = {REWIND_NS, CHORD_NS}};
    is_own_history = true;
    amb_slot_t walker, child;
    EXPECT(!amb_store_add(&store, WALKER, 0, &(ambit_pose_t){0}, &walker));
    EXPECT(!amb_store_add(&store, CHILD, walker, &(ambit_pose_t){{0, 1, 0}, {0, 0, 0, 1}}, &child));
    for (ticks = 0; ticks < FIRST_TICKS;)
        tick();
}

static void end(void) {
    amb_pose_history_free(&history);
    amb_store_free(&store);
    amb_arena_free(&arena);
}

static void check_fields(const ambit_rewound_t *rewound) {
    EXPECT(amb_vec3_is_finite(rewound->pose.position));
    ambit_blend_t blend;
    for (uint32_t index = 0; index < AMB_MAX_FIELDS; index++)
        if (!ambit_rewound_field(rewound, index, &blend))
            EXPECT(blend.from + blend.size <= rewound->sampled.from + sizeof rewound->sampled.from &&
                   blend.fraction >= 0 && blend.fraction <= 1);
}

static void ask(const amb_rewind_question_t *question) {
    amb_rewind_answer_t answer = {0};
    amb_rewind_search(&history, &store, question, &answer, NULL);
    for (size_t i = 0; i < answer.entities.count; i++) {
        const ambit_rewound_t *rewound = &answer.entities.items[i];
        check_fields(rewound);
        double age_ticks = (double)ticks - rewound->pose.position.x;
        EXPECT(!is_own_history ||
               (age_ticks > -1.01 && age_ticks * (double)TICK_NS < 1.01 * (double)REWIND_NS));
    }
    amb_array_free(&answer.entities);
}

static void ask_with_targets(const uint8_t *targets, size_t size) {
    ask(&(amb_rewind_question_t){(ticks - 3) * TICK_NS, targets, size, (uint64_t[]){WALKER, CHILD},
                                 .id_count = 2});
}

static void take_inputs(amb_reader_t body) {
    for (amb_input_reader_t section = {0}; amb_read_input(&section, &body);) {
        EXPECT(section.input.number && section.input.size <= AMB_MAX_INPUT_BYTES);
        ask_with_targets(section.input.targets, section.input.targets_size);
    }
}

static void take_letter(const Amb__Handover__Letter *letter) {
    if (letter->body_case == AMB__HANDOVER__LETTER__BODY_OFFER) {
        is_own_history = false;
        amb_moments_from_offer(&history, &store, amb_store_find(&store, WALKER), letter->offer);
        amb_pose_history_validate(&history);
    } else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_QUESTION) {
        const Amb__Handover__Question *asked = letter->question;
        ask(&(amb_rewind_question_t){asked->time_ns, asked->targets.data, asked->targets.len, asked->ids,
                                     asked->n_ids, amb_vec3_from_message(asked->center), asked->radius_m,
                                     asked->kinds, asked->n_kinds});
    } else if (letter->body_case == AMB__HANDOVER__LETTER__BODY_FINDINGS) {
        ambit_rewound_t rewound;
        for (size_t i = 0; i < letter->findings->n_entities; i++)
            if (amb_rewound_from_message(letter->findings->entities[i], &rewound))
                check_fields(&rewound);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    begin();
    amb_reader_t input = amb_reader(data, size);
    fuzz_record_t record;
    for (int i = 0; i < MAX_RECORDS && next_record(&input, &record); i++) {
        const Amb__Handover__Letter *letter = NULL;
        if (record.action & ACTION_INPUTS)
            take_inputs(amb_reader(record.bytes, record.size));
        else
            letter = amb_unpack(&arena, &amb__handover__letter__descriptor, record.bytes, record.size);
        if (letter)
            take_letter(letter);
        if (record.action & ACTION_TICK)
            tick();
    }
    ask_with_targets(NULL, 0);
    end();
    return 0;
}

static void append_letter(amb_buffer_t *seed, Amb__Handover__Letter__BodyCase field, void *body) {
    amb_buffer_t packed = {0};
    Amb__Handover__Letter letter = amb_letter("", field, body);
    EXPECT(amb_letter_pack(&packed, &letter));
    append_record(seed, ACTION_TICK, packed.items, packed.count);
    amb_array_free(&packed);
}

static void append_offer(amb_buffer_t *seed) {
    amb_moment_message_t moments[3];
    amb_moment_to_message(&history, amb_trace_find(&history, WALKER), 1, &moments[0]);
    amb_moment_to_message(&history, amb_trace_find(&history, WALKER), 7, &moments[1]);
    amb_moment_to_message(&history, amb_trace_find(&history, CHILD), 0, &moments[2]);
    Amb__Handover__Offer offer = AMB__HANDOVER__OFFER__INIT;
    offer.moments =
        (Amb__Handover__Moment *[]){&moments[0].message, &moments[1].message, &moments[2].message};
    offer.n_moments = 3;
    offer.moments_ns = history.game_ns;
    append_letter(seed, AMB__HANDOVER__LETTER__BODY_OFFER, &offer);
}

static void append_exchange(amb_buffer_t *seed) {
    Amb__Handover__Question question = AMB__HANDOVER__QUESTION__INIT;
    question.time_ns = history.game_ns - TICK_NS;
    question.radius_m = 50;
    append_letter(seed, AMB__HANDOVER__LETTER__BODY_QUESTION, &question);
    amb_rewound_message_t rewound;
    const ambit_rewound_t walker = {WALKER, .sampled = {0.5f, {1, 0, 2}, "abc", "def"}};
    amb_rewound_to_message(&walker, &rewound);
    Amb__Handover__Findings findings = AMB__HANDOVER__FINDINGS__INIT;
    findings.entities = &(Amb__Handover__Rewound *){&rewound.message};
    findings.n_entities = 1;
    append_letter(seed, AMB__HANDOVER__LETTER__BODY_FINDINGS, &findings);
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    if (number > 2)
        return false;
    begin();
    if (number == 1)
        append_offer(seed);
    if (number == 2)
        append_exchange(seed);
    uint8_t bytes[AMB_MAX_TARGET_BYTES];
    amb_writer_t list = amb_writer(bytes, sizeof bytes);
    amb_drawn_targets_t targets = {
        2, {{WALKER, {-TICK_NS, -2 * TICK_NS, TICK_NS, TICK_NS}}, {CHILD, {0, -TICK_NS, -TICK_NS, 0}}}};
    amb_write_targets(&list, &targets, 0);
    uint8_t room[AMB_PAYLOAD_BYTES];
    amb_writer_t payload = amb_writer(room, sizeof room);
    amb_input_writer_t section;
    amb_begin_inputs(&section, &payload, false);
    amb_write_input(&section, &(amb_input_t){1, .data = (const uint8_t *)"north", .size = 5});
    amb_write_input(&section,
                    &(amb_input_t){2, 9, 5, (const uint8_t *)"forth", 5, bytes, amb_writer_size(&list)});
    append_record(seed, ACTION_INPUTS, section.bytes, amb_writer_size(&section.body));
    end();
    return true;
}
