// When inputs are sent and repeated. The upload depends on the round trip only while a gap is repaired.
#include "client_api/session/inputs.h"

#include "base/durations.h"

// With three, 5% loss would open a gap at one input in 8,000, and each gap holds up a round trip's inputs.
enum { PASSES = 4 };

// Passes that are closer together than this share their fate on the network, and count as one.
static const int64_t APART_NS = 4 * AMB_MS;
static const int64_t MIN_PERIOD_NS = 8 * AMB_MS, MAX_PERIOD_NS = 50 * AMB_MS;
static const int64_t REPAIR_NS = 40 * AMB_MS;        // between repairs, for each payload that one takes
static const int64_t MAX_ACK_WAIT_NS = 900 * AMB_MS; // leaves time for repairs within an input's second

static int64_t period_ns(const amb_inputs_t *inputs) {
    return amb_clamp_ns(inputs->period_ns, MIN_PERIOD_NS, MAX_PERIOD_NS);
}

// An ack waits for the gateway's tick, and a few in a row may be lost.
static int64_t repair_due_ns(const amb_inputs_t *inputs) {
    int64_t wait_ns = amb_min_ns(inputs->ack_delay_ns * 5 / 4 + PASSES * period_ns(inputs), MAX_ACK_WAIT_NS);
    return amb_max_ns(inputs->list.items[inputs->acked].sent_ns + wait_ns, inputs->repair_ns);
}

int64_t amb_inputs_due_ns(const amb_inputs_t *inputs) {
    if (!amb_inputs_await_ack(inputs))
        return AMB_NEVER;
    if (inputs->pass_left || inputs->sent < inputs->list.count)
        return 0;
    bool owes_repeat = inputs->list.items[inputs->list.count - 1].passes < PASSES;
    return amb_min_ns(owes_repeat ? inputs->repeat_ns : AMB_NEVER, repair_due_ns(inputs));
}

// While the game sends on every tick, its next input carries the repeats. Otherwise a timer does, which is a
// little shorter than a tick, so that a game that polls once a tick meets it every time.
static void set_repeat_timer(amb_inputs_t *inputs, bool counts, int64_t now_ns) {
    int64_t tick_ns = period_ns(inputs), steady_ns = tick_ns * 3 / 2;
    bool has_pair = inputs->kept < inputs->sent && inputs->sent < inputs->list.count;
    int64_t between_ns = has_pair ? now_ns - inputs->list.items[inputs->sent - 1].sent_ns : AMB_NEVER;
    if (counts || between_ns >= APART_NS)
        inputs->repeat_ns = now_ns + (between_ns <= steady_ns ? steady_ns : tick_ns * 3 / 4);
}

static void begin_pass(amb_inputs_t *inputs, int64_t now_ns) {
    amb_kept_input_t *list = inputs->list.items;
    bool counts = now_ns - inputs->counted_ns >= APART_NS;
    size_t start = now_ns >= repair_due_ns(inputs) ? inputs->acked : inputs->sent;
    while (start > inputs->acked &&
           (counts ? list[start - 1].passes < PASSES : inputs->sent - start < PASSES - 1))
        start--;
    for (size_t i = start; counts && i < inputs->list.count; i++)
        if (list[i].passes < PASSES)
            list[i].passes++;
    if (counts)
        inputs->counted_ns = now_ns;
    set_repeat_timer(inputs, counts, now_ns);
    if (start == inputs->acked)
        inputs->repair_ns = now_ns + REPAIR_NS;
    inputs->pass_left = inputs->list.count - start;
}

void amb_inputs_write(amb_inputs_t *inputs, amb_writer_t *payload, int64_t now_ns) {
    if (now_ns < amb_inputs_due_ns(inputs))
        return;
    if (!inputs->pass_left)
        begin_pass(inputs, now_ns);
    else if (inputs->repair_ns > now_ns && inputs->pass_left > PASSES)
        inputs->repair_ns += REPAIR_NS;
    size_t unacked = inputs->list.count - inputs->acked;
    size_t at = inputs->list.count - (inputs->pass_left < unacked ? inputs->pass_left : unacked);
    amb_input_writer_t section;
    amb_begin_inputs(&section, payload, at > inputs->acked);
    for (; at < inputs->list.count; at++) {
        const amb_kept_input_t *kept = &inputs->list.items[at];
        const uint8_t *data = inputs->bytes.items + kept->offset;
        amb_input_t input = {kept->number, kept->entity,      kept->shown_ns,    data,
                             kept->size,   data + kept->size, kept->targets_size};
        if (!amb_write_input(&section, &input))
            break;
    }
    amb_end_inputs(&section);
    inputs->pass_left = inputs->list.count - at;
    inputs->sent = at > inputs->sent ? at : inputs->sent;
}
