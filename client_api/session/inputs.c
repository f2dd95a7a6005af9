#include "client_api/session/inputs.h"

#include "base/durations.h"

#include <ambit/client.h>

#include <assert.h>

static const int64_t INPUT_LIFE_NS = AMB_SECOND;

static size_t drop_first(amb_inputs_t *inputs) {
    bool was_acked = inputs->list.items[inputs->first++].was_acked;
    inputs->acked = inputs->acked > inputs->first ? inputs->acked : inputs->first;
    inputs->sent = inputs->sent > inputs->first ? inputs->sent : inputs->first;
    if (inputs->first >= inputs->list.count - inputs->first) {
        amb_array_erase(&inputs->list, 0, inputs->first);
        inputs->acked -= inputs->first;
        inputs->sent -= inputs->first;
        inputs->first = 0;
    }
    return !was_acked;
}

int amb_inputs_add(amb_inputs_t *inputs, const amb_input_t *input) {
    if (!amb_array_push(&inputs->list, *input))
        return AMBIT_ENOMEM;
    return inputs->list.count - inputs->first > AMBIT_CLIENT_MAX_PENDING_INPUTS ? (int)drop_first(inputs) : 0;
}

size_t amb_inputs_expire(amb_inputs_t *inputs, int64_t now_ns) {
    size_t lost = 0;
    while (inputs->list.count && now_ns - inputs->list.items[inputs->first].sent_ns >= INPUT_LIFE_NS)
        lost += drop_first(inputs);
    return lost;
}

size_t amb_inputs_clear(amb_inputs_t *inputs) {
    size_t lost = 0;
    while (inputs->list.count)
        lost += drop_first(inputs);
    return lost;
}

void amb_inputs_restart(amb_inputs_t *inputs) {
    inputs->acked = inputs->sent = inputs->first;
    for (size_t i = inputs->first; i < inputs->list.count; i++)
        inputs->list.items[i].is_repeat = true;
}

int64_t amb_inputs_confirm(amb_inputs_t *inputs, uint32_t number) {
    int64_t sent_ns = AMB_NEVER;
    for (; inputs->acked < inputs->sent && !amb_is_newer(inputs->list.items[inputs->acked].number, number);
         inputs->acked++) {
        amb_input_t *input = &inputs->list.items[inputs->acked];
        input->was_acked = true;
        if (input->number == number && !input->is_repeat)
            sent_ns = input->sent_ns;
    }
    return sent_ns;
}

static amb_input_section_t section_of(const amb_input_t *input) {
    return (amb_input_section_t){.number = input->number,
                                 .entity = input->entity,
                                 .shown_ns = input->shown_ns,
                                 .data = input->bytes,
                                 .size = input->size};
}

static size_t section_size(const amb_input_t *input) {
    amb_input_section_t section = section_of(input);
    return amb_input_section_size(&section);
}

bool amb_inputs_write(amb_inputs_t *inputs, amb_writer_t *payload) {
    const amb_input_t *list = inputs->list.items;
    size_t at = inputs->list.count;
    for (size_t room = amb_writer_left(payload); at > inputs->acked && section_size(&list[at - 1]) <= room;)
        room -= section_size(&list[--at]);
    for (at = at < inputs->sent ? at : inputs->sent; at < inputs->list.count; at++) {
        amb_input_section_t section = section_of(&list[at]);
        if (!amb_write_input_section(payload, &section))
            break;
    }
    inputs->sent = at > inputs->sent ? at : inputs->sent;
    return inputs->sent == inputs->list.count;
}

void amb_inputs_validate(const amb_inputs_t *inputs) {
    assert(inputs->first <= inputs->acked && inputs->acked <= inputs->sent &&
           inputs->sent <= inputs->list.count);
    assert(inputs->list.count - inputs->first <= AMBIT_CLIENT_MAX_PENDING_INPUTS);
    for (size_t i = 0; i < inputs->list.count; i++) {
        const amb_input_t *input = &inputs->list.items[i];
        assert(input->number && input->size <= AMB_MAX_INPUT_BYTES);
        assert(!i || input->number == amb_next_input_number(input[-1].number));
    }
}
