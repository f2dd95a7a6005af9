#include "gateway/core/workers/player_messages.h"

#include "gateway/core/workers/send.h"

AMB_ASSERT_SAME_VALUE(DEPARTURE_LOST, AMB__LINK__DEPARTURE__DEPARTURE_LOST);
AMB_ASSERT_SAME_VALUE(DEPARTURE_QUIT, AMB__LINK__DEPARTURE__DEPARTURE_QUIT);
AMB_ASSERT_SAME_VALUE(DEPARTURE_MOVED, AMB__LINK__DEPARTURE__DEPARTURE_MOVED);

AMB_ASSERT_SAME_VALUE(OUTCOME_LATER, AMB__LINK__OUTCOME__OUTCOME_LATER);
AMB_ASSERT_SAME_VALUE(OUTCOME_ABSENT, AMB__LINK__OUTCOME__OUTCOME_ABSENT);
AMB_ASSERT_SAME_VALUE(OUTCOME_LOST, AMB__LINK__OUTCOME__OUTCOME_LOST);
AMB_ASSERT_SAME_VALUE(OUTCOME_INVALID, AMB__LINK__OUTCOME__OUTCOME_INVALID);

// Declares `message`, of a type that names a world and a player.
#define PLAYER_MESSAGE(Type, TYPE, name)                                                                     \
    Amb__Link__##Type message = AMB__LINK__##TYPE##__INIT;                                                   \
    message.world = unconst((name).world);                                                                   \
    message.player = (name).player

void worker_send_join(worker_t *worker, session_name_t name, const join_request_t *request) {
    Amb__Link__Vec3 start = amb_vec3_to_message(request->claims->start);
    Amb__Link__Claims claims = AMB__LINK__CLAIMS__INIT;
    claims.n_groups = request->claims->group_count;
    claims.groups = unconst(request->claims->groups);
    claims.max_radius_m = request->claims->max_radius_m;
    claims.free_focus = request->claims->free_focus;
    claims.counts = request->claims->counts;
    claims.start = &start;
    claims.data = (ProtobufCBinaryData){request->claims->data_size, unconst(request->claims->data)};

    PLAYER_MESSAGE(Join, JOIN, name);
    message.session = name.session;
    message.seat = request->seat;
    message.assign = request->assign;
    message.claims = &claims;
    message.sender = request->login.sender;
    message.attempt = request->login.attempt;
    message.rank = request->login.rank;
    message.seated_age_ns = request->seated_age_ns;
    message.last_message = request->last_message;
    message.moved = request->move_data != NULL;
    if (message.moved)
        message.move_data = (ProtobufCBinaryData){request->move_data->count, request->move_data->items};
    WORKER_SEND(worker, JOIN, join, &message);
}

void worker_send_leave(worker_t *worker, session_name_t name, uint64_t seat, departure_t departure) {
    PLAYER_MESSAGE(Leave, LEAVE, name);
    message.session = name.session;
    message.seat = seat;
    message.departure = (Amb__Link__Departure)departure;
    WORKER_SEND(worker, LEAVE, leave, &message);
}

void workers_send_login(const workers_t *workers, uint64_t after_serial, session_name_t name, uint64_t seat,
                        login_t login) {
    PLAYER_MESSAGE(Login, LOGIN, name);
    message.session = name.session;
    message.seat = seat;
    message.sender = login.sender;
    message.attempt = login.attempt;
    message.rank = login.rank;
    for (size_t i = 0; i < workers->links.count; i++)
        if (worker_is_linked(workers->links.items[i]) && workers->links.items[i]->serial > after_serial)
            WORKER_SEND(workers->links.items[i], LOGIN, login, &message);
}

void worker_send_move_result(worker_t *worker, session_name_t name, int error, const char *text,
                             uint64_t to_seat) {
    PLAYER_MESSAGE(MoveResult, MOVE_RESULT, name);
    message.session = name.session;
    message.error = error;
    message.to_seat = to_seat;
    message.text = unconst(text);
    WORKER_SEND(worker, MOVE_RESULT, move_result, &message);
}

void worker_send_token(worker_t *worker, const char *world, const uint8_t *token) {
    Amb__Link__Token message = AMB__LINK__TOKEN__INIT;
    message.world = unconst(world);
    message.token = (ProtobufCBinaryData){token ? AMBIT_TOKEN_BYTES : 0, unconst(token)};
    WORKER_SEND(worker, TOKEN, token, &message);
}

bool worker_send_player_data(worker_t *worker, const player_data_t *data) {
    Amb__Link__Order order = AMB__LINK__ORDER__INIT;
    order.connection = data->connection;
    order.sender = data->sender;
    order.number = data->number;
    order.previous = data->previous;
    order.repeat = data->is_repeat;
    order.tag = data->is_repeat ? data->tag : 0;
    order.probe = data->is_probe;
    ProtobufCBinaryData bytes = {data->is_probe ? 0 : data->size, unconst(data->bytes)};
    if (data->is_input) {
        PLAYER_MESSAGE(Input, INPUT, *data);
        message.entity = data->entity;
        message.order = &order;
        message.view_time_ns = data->shown_ns;
        message.for_avatar = data->for_avatar;
        message.data = bytes;
        message.targets = (ProtobufCBinaryData){data->targets_size, unconst(data->bytes + data->size)};
        return WORKER_SEND(worker, INPUT, input, &message);
    }
    PLAYER_MESSAGE(Message, MESSAGE, *data);
    message.entity = data->entity;
    message.order = &order;
    message.trusted = data->trusted;
    message.data = bytes;
    return WORKER_SEND(worker, MESSAGE, message, &message);
}

void worker_send_replay(const host_t *host, uint64_t after, int64_t max_age_ns, const amb_u64s_t *players) {
    Amb__Link__Replay message = AMB__LINK__REPLAY__INIT;
    message.world = host->instance->name;
    message.serial = host->events.asked_serial;
    message.after = after;
    message.max_age_ns = max_age_ns;
    message.players = players->items;
    message.n_players = players->count;
    WORKER_SEND(hosting_of(host)->worker, REPLAY, replay, &message);
}
