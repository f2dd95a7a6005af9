#include "worker_api/report/inbox.h"

#include "proto/limits.h"

#include <assert.h>
#include <string.h>

// Followed by the claims, the family, the rewound entities, the data, the targets and three strings, each
// padded to a multiple of 8 bytes.
typedef struct record {
    size_t size;
    bool has_claims;
    ambit_worker_event_t event;
} record_t;

enum { MAX_RECORD_OVERHEAD = sizeof(record_t) + sizeof(ambit_claims_t) + 3 * AMB_TEXT_BYTES + 24 };

static size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

void amb_inbox_free(amb_inbox_t *inbox) {
    amb_array_free(&inbox->reading);
    amb_array_free(&inbox->filling);
}

bool amb_inbox_reserve(amb_inbox_t *inbox, size_t events, size_t bytes) {
    return amb_array_reserve(&inbox->filling, inbox->filling.count + events * MAX_RECORD_OVERHEAD + bytes);
}

static uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size) {
    if (size)
        memcpy(at, bytes, size);
    return at + padded(size);
}

static uint8_t *put_text(uint8_t *at, const char *text) {
    size_t length = text ? strnlen(text, AMB_TEXT_BYTES - 1) : 0;
    put_bytes(at, text, length);
    at[length] = 0;
    return at + padded(length + 1);
}

bool amb_inbox_push(amb_inbox_t *inbox, ambit_worker_event_t event) {
    size_t family_bytes = event.family_count * sizeof *event.family;
    size_t rewound_bytes = event.rewound_count * sizeof *event.rewound;
    if (!amb_inbox_reserve(inbox, 1, event.data_size + family_bytes + rewound_bytes + event.targets_size))
        return false;
    uint8_t *start = inbox->filling.items + inbox->filling.count;
    uint8_t *at = put_bytes(start + sizeof(record_t), event.claims, event.claims ? sizeof *event.claims : 0);
    at = put_bytes(at, event.family, family_bytes);
    at = put_bytes(at, event.rewound, rewound_bytes);
    at = put_bytes(at, event.data, event.data_size);
    at = put_bytes(at, event.targets, event.targets_size);
    at = put_text(put_text(put_text(at, event.world), event.peer), event.text);
    *(record_t *)start = (record_t){(size_t)(at - start), event.claims != NULL, event};
    inbox->filling.count += (size_t)(at - start);
    return true;
}

static const char *next_text(const char *text) {
    return text + padded(strlen(text) + 1);
}

static ambit_worker_event_t *point_at_copies(record_t *record) {
    ambit_worker_event_t *event = &record->event;
    const uint8_t *at = (const uint8_t *)(record + 1);
    event->claims = record->has_claims ? (const ambit_claims_t *)at : NULL;
    at += record->has_claims ? padded(sizeof *event->claims) : 0;
    event->family = (const uint64_t *)at;
    at += event->family_count * sizeof *event->family;
    event->rewound = (const ambit_rewound_t *)at;
    event->data = at + padded(event->rewound_count * sizeof *event->rewound);
    event->targets = event->data + padded(event->data_size);
    event->world = (const char *)event->targets + padded(event->targets_size);
    event->peer = next_text(event->world);
    event->text = next_text(event->peer);
    return event;
}

static void swap_buffers(amb_inbox_t *inbox) {
    amb_buffer_t spent = inbox->reading;
    inbox->reading = inbox->filling;
    inbox->filling = spent;
    inbox->filling.count = 0;
    inbox->read_offset = 0;
}

bool amb_inbox_take(amb_inbox_t *inbox, ambit_worker_event_t *event) {
    if (!amb_inbox_bytes(inbox))
        return false;
    if (inbox->read_offset == inbox->reading.count)
        swap_buffers(inbox);
    record_t *record = (record_t *)(inbox->reading.items + inbox->read_offset);
    inbox->read_offset += record->size;
    *event = *point_at_copies(record);
    return true;
}

ambit_worker_event_t *amb_inbox_peek(amb_inbox_t *inbox, size_t *cursor) {
    size_t older = inbox->reading.count - inbox->read_offset;
    if (*cursor >= amb_inbox_bytes(inbox))
        return NULL;
    record_t *record = (record_t *)(*cursor < older ? inbox->reading.items + inbox->read_offset + *cursor
                                                    : inbox->filling.items + (*cursor - older));
    *cursor += record->size;
    return point_at_copies(record);
}

static void validate_records(const amb_buffer_t *buffer, size_t at) {
    while (at < buffer->count) {
        const record_t *record = (const record_t *)(buffer->items + at);
        assert(record->size > sizeof *record + record->event.data_size &&
               record->size == padded(record->size));
        at += record->size;
    }
    assert(at == buffer->count);
}

void amb_inbox_validate(const amb_inbox_t *inbox) {
    validate_records(&inbox->reading, inbox->read_offset);
    validate_records(&inbox->filling, 0);
}
