#include "worker_api/players/screening.h"

#include "proto/schema/schema.h"

static ambit_schema_section_t section_of(const ambit_worker_event_t *event) {
    return event->type == AMBIT_WORKER_INPUT ? AMBIT_SCHEMA_INPUT : AMBIT_SCHEMA_MESSAGE;
}

ambit_schema_key_t amb_sent_key(const ambit_schema_t *schema, const ambit_worker_event_t *event) {
    bool is_sent = event->type == AMBIT_WORKER_INPUT || event->type == AMBIT_WORKER_MESSAGE;
    return is_sent && event->data_size ? ambit_schema_find(schema, section_of(event), event->data[0]) : 0;
}

bool amb_screen(const ambit_schema_t *schema, ambit_worker_event_t *event, ambit_schema_fault_t *fault) {
    if (!schema || !schema->has_section[section_of(event)] || !event->data_size ||
        event->data[0] == AMBIT_RAW_ID)
        return true;
    ambit_schema_key_t key = amb_sent_key(schema, event);
    if (!key)
        amb_schema_fail(fault, 0,
                        "the worker's schema has no %s with the id %u; a raw one starts with a byte of 0",
                        AMB_SECTION_NAMES[section_of(event)], event->data[0]);
    else if (!ambit_schema_decode(schema, key, event->data, event->data_size, NULL, 0, fault))
        return true;
    *event = (ambit_worker_event_t){AMBIT_WORKER_INVALID,    AMBIT_EVALUE,
                                    .world = event->world,   .text = fault->text,
                                    .player = event->player, .entity = event->entity,
                                    .input = event->input,   .trusted = event->trusted};
    return false;
}
