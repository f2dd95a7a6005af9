// Keeping inputs: until they are acknowledged, until they expire, and for replay.
#include "client_api/session/inputs.h"

#include "base/durations.h"

#include <assert.h>

static const int64_t INPUT_LIFE_NS = AMB_SECOND, REPLAY_LIFE_NS = 3 * AMB_SECOND;

void amb_inputs_free(amb_inputs_t *inputs) {
    amb_array_free(&inputs->list);
    amb_array_free(&inputs->bytes);
    amb_array_free(&inputs->unapplied);
}

static size_t expire_first(amb_inputs_t *inputs) {
    bool was_acked = inputs->list.items[inputs->first++].was_acked;
    inputs->acked = inputs->acked > inputs->first ? inputs->acked : inputs->first;
    inputs->sent = inputs->sent > inputs->first ? inputs->sent : inputs->first;
    return !was_acked;
}

// Only adding does this, so the bytes that the game has been shown stay in place until it sends.
static void close_gap(amb_inputs_t *inputs) {
    size_t gap = inputs->kept;
    if (!gap || gap < inputs->list.count - gap)
        return;
    size_t gap_bytes = gap < inputs->list.count ? inputs->list.items[gap].offset : inputs->bytes.count;
    amb_array_erase(&inputs->list, 0, gap);
    amb_array_erase(&inputs->bytes, 0, gap_bytes);
    for (size_t i = 0; i < inputs->list.count; i++)
        inputs->list.items[i].offset -= gap_bytes;
    inputs->kept = 0;
    inputs->first -= gap;
    inputs->acked -= gap;
    inputs->sent -= gap;
}

int amb_inputs_add(amb_inputs_t *inputs, const amb_input_t *input, uint64_t avatar, int64_t now_ns) {
    // The game may pass the bytes of an unapplied input, which are about to move.
    uint8_t data[AMB_MAX_INPUT_BYTES];
    if (input->size)
        memcpy(data, input->data, input->size);
    close_gap(inputs);
    size_t offset = inputs->bytes.count;
    if (!amb_array_reserve(&inputs->list, inputs->list.count + 1) ||
        !amb_array_reserve(&inputs->bytes, offset + input->size + input->targets_size + 1))
        return AMBIT_ENOMEM;
    amb_buffer_append(&inputs->bytes, data, input->size);
    amb_buffer_append(&inputs->bytes, input->targets, input->targets_size);
    amb_array_append(&inputs->list, (amb_kept_input_t){.number = input->number,
                                                       .size = (uint16_t)input->size,
                                                       .targets_size = (uint16_t)input->targets_size,
                                                       .offset = offset,
                                                       .entity = input->entity,
                                                       .avatar = avatar,
                                                       .shown_ns = input->shown_ns,
                                                       .sent_ns = now_ns});
    inputs->pass_left += inputs->pass_left > 0;
    inputs->kept += inputs->list.count - inputs->kept > AMBIT_CLIENT_MAX_UNAPPLIED_INPUTS;
    bool is_full = inputs->list.count - inputs->first > AMBIT_CLIENT_MAX_PENDING_INPUTS;
    return is_full ? (int)expire_first(inputs) : 0;
}

size_t amb_inputs_expire(amb_inputs_t *inputs, int64_t now_ns) {
    const amb_kept_input_t *list = inputs->list.items;
    size_t lost = 0;
    while (inputs->first < inputs->list.count && now_ns - list[inputs->first].sent_ns >= INPUT_LIFE_NS)
        lost += expire_first(inputs);
    while (inputs->kept < inputs->first && now_ns - list[inputs->kept].sent_ns >= REPLAY_LIFE_NS)
        inputs->kept++;
    return lost;
}

size_t amb_inputs_clear(amb_inputs_t *inputs) {
    size_t lost = 0;
    while (inputs->first < inputs->list.count)
        lost += expire_first(inputs);
    inputs->kept = inputs->first;
    inputs->pass_left = 0;
    return lost;
}

void amb_inputs_restart(amb_inputs_t *inputs) {
    inputs->acked = inputs->sent = inputs->first;
    inputs->pass_left = 0;
    for (size_t i = inputs->first; i < inputs->list.count; i++) {
        inputs->list.items[i].is_repeat = true;
        inputs->list.items[i].passes = 0;
    }
}

// An estimate that is too high leaves an input no time for repairs, and one that is too low costs only bytes.
// Loss and outages make acks seem slow, so the estimate rises slowly and falls fast.
static void note_ack_delay(amb_inputs_t *inputs, int64_t delay_ns) {
    inputs->ack_delay_ns += (delay_ns - inputs->ack_delay_ns) / (delay_ns > inputs->ack_delay_ns ? 8 : 2);
}

// The input may have expired, if the round trip is over a second.
static int64_t first_ack_sent_ns(amb_inputs_t *inputs, uint32_t number) {
    for (size_t i = inputs->sent; i-- > inputs->kept && !inputs->list.items[i].was_acked;) {
        amb_kept_input_t *input = &inputs->list.items[i];
        if (input->number != number)
            continue;
        input->was_acked = true;
        return input->is_repeat ? AMB_NEVER : input->sent_ns;
    }
    return AMB_NEVER;
}

int64_t amb_inputs_confirm(amb_inputs_t *inputs, uint32_t number, int64_t now_ns) {
    int64_t sent_ns = first_ack_sent_ns(inputs, number);
    if (sent_ns != AMB_NEVER)
        note_ack_delay(inputs, now_ns - sent_ns);
    while (inputs->acked < inputs->sent && !amb_is_newer(inputs->list.items[inputs->acked].number, number))
        inputs->list.items[inputs->acked++].was_acked = true;
    return sent_ns;
}

// An input for the avatar goes to whichever entity that is when the input reaches the gateway.
static bool is_for(const amb_kept_input_t *input, uint64_t entity, uint64_t avatar) {
    return input->entity ? input->entity == entity : entity == input->avatar || entity == avatar;
}

// A gateway that trails the previous one may report an earlier number, so an input can be unapplied again.
// A number that this client has yet to use is from an earlier login of the player, and covers nothing.
void amb_inputs_note_applied(amb_inputs_t *inputs, uint64_t entity, uint64_t avatar, uint32_t number) {
    size_t count = inputs->list.count;
    bool is_own = count && !amb_is_newer(number, inputs->list.items[count - 1].number);
    for (size_t i = inputs->kept; i < count; i++) {
        amb_kept_input_t *input = &inputs->list.items[i];
        if (is_for(input, entity, avatar))
            input->is_applied = is_own && !amb_is_newer(input->number, number);
    }
}

bool amb_inputs_list_unapplied(amb_inputs_t *inputs, uint64_t entity, uint64_t avatar) {
    inputs->unapplied.count = 0;
    for (size_t i = inputs->kept; i < inputs->list.count; i++) {
        const amb_kept_input_t *input = &inputs->list.items[i];
        if (!input->is_applied && is_for(input, entity, avatar) &&
            !amb_array_push(&inputs->unapplied,
                            (ambit_client_input_t){input->number, input->size, input->shown_ns,
                                                   inputs->bytes.items + input->offset}))
            return false;
    }
    return true;
}

void amb_inputs_validate(const amb_inputs_t *inputs) {
    assert(inputs->kept <= inputs->first && inputs->first <= inputs->acked && inputs->acked <= inputs->sent &&
           inputs->sent <= inputs->list.count);
    assert(inputs->list.count - inputs->first <= AMBIT_CLIENT_MAX_PENDING_INPUTS);
    assert(inputs->list.count - inputs->kept <= AMBIT_CLIENT_MAX_UNAPPLIED_INPUTS);
    size_t offset = 0;
    for (size_t i = 0; i < inputs->list.count; i++) {
        const amb_kept_input_t *input = &inputs->list.items[i];
        assert(input->number && input->size <= AMB_MAX_INPUT_BYTES && input->offset == offset);
        assert(!i || input->number == amb_next_input_number(input[-1].number));
        offset += (size_t)input->size + input->targets_size;
    }
    assert(offset == inputs->bytes.count);
}
