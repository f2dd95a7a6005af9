#include "client_api/view/cursors.h"

#include "proto/payload.h"

#include <ambit/error.h>

int amb_cursors_take(amb_cursors_t *cursors, amb_reader_t *body) {
    while (amb_reader_left(body)) {
        amb_cursor_t cursor = amb_read_cursor(body);
        if (body->failed)
            return AMBIT_EPROTOCOL;
        size_t place = cursors->count;
        while (place && cursors->items[place - 1].source != cursor.source)
            place--;
        if (place && cursors->items[place - 1].number > cursor.number)
            cursor.number = cursors->items[place - 1].number;
        if (place || cursors->count == AMB_MAX_CURSORS)
            amb_array_erase(cursors, place ? place - 1 : 0, 1);
        if (!amb_array_push(cursors, cursor))
            return AMBIT_ENOMEM;
    }
    return 0;
}

int amb_cursors_advance(amb_cursors_t *cursors, uint64_t number) {
    if (!cursors->count)
        return AMBIT_EPROTOCOL;
    amb_cursor_t *cursor = &cursors->items[cursors->count - 1];
    bool is_new = number > cursor->number;
    cursor->number = is_new ? number : cursor->number;
    return is_new;
}

bool amb_cursors_write_heard(const amb_cursors_t *cursors, amb_stream_sender_t *stream) {
    uint8_t bytes[AMB_MAX_CURSORS * AMB_MAX_CURSOR_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    for (size_t i = 0; i < cursors->count; i++)
        amb_write_cursor(&body, cursors->items[i]);
    return amb_stream_write(stream, AMB_MESSAGE_HEARD, bytes, amb_writer_size(&body), NULL, 0);
}
