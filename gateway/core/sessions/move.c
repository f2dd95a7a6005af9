#include "gateway/core/sessions/move.h"

#include "gateway/core/sessions/departure.h"
#include "gateway/core/sessions/join.h"

void move_answer(const client_t *client, int error, const char *text, uint64_t to_seat) {
    worker_t *holder = client_seat_holder(client);
    if (holder)
        worker_send_move_result(holder, client_session_name(client), error, text, to_seat);
}

// NULL, or why not.
static const char *start_move(sessions_t *sessions, client_t *client, const player_message_t *message,
                              int64_t now_ns, int *error) {
    *error = AMBIT_ENOTFOUND;
    if (!client || client->seat.session != message->name.session)
        return "the player is not connected here";
    *error = AMBIT_EBUSY;
    if (client->join || client->kicked_ns)
        return "the player is being moved already";
    *error = AMBIT_EINVAL;
    if (!amb_vec3_is_finite(message->start) || message->size > AMB_MAX_MESSAGE_BYTES ||
        !strcmp(message->to_world, client->instance->name)) {
        sessions->counters->refusals[REFUSED_entity_value]++;
        return "a move needs another world, a finite start and at most 64 KiB of data";
    }

    instance_t *instance;
    join_failure_t failure = join_find_instance(sessions, client, message->to_world, now_ns, &instance);
    if (failure.text) {
        sessions->counters->refusals[failure.reason]++;
        *error = failure.error;
        return failure.text;
    }
    *error = AMBIT_ENOTFOUND;
    if (!instance->hosts.count && !message->to_seat)
        return "no worker hosts that world";
    *error = AMBIT_ENOMEM;
    join_t *join = join_start(sessions, client, message->to_seat ? JOIN_FOLLOW : JOIN_MOVE, instance, now_ns);
    if (!join || !amb_buffer_append(&join->move_data, message->data, message->size)) {
        client_end_join(sessions, client);
        return "the gateway is out of memory";
    }
    join->start = message->start;
    join->last_message = message->last_message;
    join->seat = message->to_seat;
    departure_note_move(client, message);
    return NULL;
}

void move_take_request(sessions_t *sessions, const player_message_t *message, int64_t now_ns) {
    int error;
    client_t *client = sessions_find(sessions, message->name);
    const char *failure = start_move(sessions, client, message, now_ns, &error);
    if (failure && !message->to_seat)
        worker_send_move_result(message->worker, message->name, error, failure, 0);
    else if (failure && client && error != AMBIT_EBUSY) // an ended seat says where it went more than once
        client_close(sessions, client, REFUSED_client_seat, error == AMBIT_ENOMEM ? AMBIT_EFULL : AMBIT_ESEAT,
                     "cannot follow the player to \"%.80s\": %s", message->to_world, failure);
}
