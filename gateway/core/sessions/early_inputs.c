#include "gateway/core/sessions/early_inputs.h"

#include "proto/payload.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 128 }; // as many inputs as a client keeps for repeating

static const amb_input_t *find(const early_inputs_t *early, uint32_t number) {
    const amb_input_t *input = early->slots ? early->slots[number % SLOTS] : NULL;
    return input && input->number == number ? input : NULL;
}

static amb_input_t *copy_of(const amb_input_t *input) {
    amb_input_t *copy = malloc(sizeof *copy + input->size + input->targets_size);
    if (!copy)
        return NULL;
    uint8_t *bytes = (uint8_t *)(copy + 1);
    *copy = *input;
    copy->data = memcpy(bytes, input->data, input->size);
    copy->targets = memcpy(bytes + input->size, input->targets, input->targets_size);
    return copy;
}

bool early_inputs_keep(early_inputs_t *early, const amb_input_t *input, uint32_t taken) {
    if (!taken || input->number - taken - 1 >= SLOTS || find(early, input->number))
        return false;
    if (!early->slots)
        *early = (early_inputs_t){calloc(SLOTS, sizeof(amb_input_t *)), input->number};
    amb_input_t *copy = early->slots ? copy_of(input) : NULL;
    if (!copy)
        return false;
    free(early->slots[input->number % SLOTS]);
    early->slots[input->number % SLOTS] = copy;
    if (amb_is_newer(input->number, early->newest))
        early->newest = input->number;
    return true;
}

const amb_input_t *early_inputs_next(early_inputs_t *early, uint32_t taken) {
    if (early->slots && !amb_is_newer(early->newest, taken))
        early_inputs_free(early);
    return find(early, amb_next_input_number(taken));
}

void early_inputs_free(early_inputs_t *early) {
    for (size_t i = 0; early->slots && i < SLOTS; i++)
        free(early->slots[i]);
    free(early->slots);
    *early = (early_inputs_t){0};
}
