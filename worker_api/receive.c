// From a gateway's messages to the part that deals with each.
#include "worker_api/parts.h"

enum { MAX_MESSAGES_PER_POLL = 65536 }; // of one link, so that a poll ends however much arrives

static void on_subscribe(ambit_worker_t *worker, amb_uplink_t *link, const Amb__Link__Subscribe *message) {
    if (message->terms &&
        !amb_worlds_agree(&worker->worlds, &worker->fleet, link, message->world, message->terms))
        return;
    if (message->terms)
        amb_worker_judge_early_floats(worker, amb_worlds_declaration(&worker->worlds, message->world));
    amb_world_t *world = amb_worlds_find(&worker->worlds, message->world);
    if (message->closed) {
        if (world)
            amb_world_close_feed(world, link);
        return;
    }
    int error = amb_worlds_open(&worker->worlds, message->world, &world);
    if (error || (message->whole && !message->terms)) {
        amb_uplink_fail(link, error == AMBIT_ENOMEM ? error : AMBIT_EPROTOCOL,
                        "cannot take its subscription to \"%.80s\": %s", message->world,
                        error ? ambit_strerror(error) : "it has no terms");
        return;
    }
    amb_feed_t *feed = amb_world_open_feed(world, link);
    if (feed)
        amb_feed_subscribe(feed, message);
    if (feed && message->whole)
        amb_seats_on_subscribed(&worker->seating, world, link->gateway);
}

static void on_join(ambit_worker_t *worker, amb_uplink_t *link, const Amb__Link__Join *join) {
    amb_world_t *world;
    int error = amb_worlds_open(&worker->worlds, join->world, &world);
    if (error) {
        amb_uplink_fail(link, error == AMBIT_ENOMEM ? error : AMBIT_EPROTOCOL,
                        "cannot take a join to \"%.80s\": %s", join->world, ambit_strerror(error));
        return;
    }
    const amb_seat_t *seat = amb_seat_find(world, join->player);
    if (!join->seat && (!seat || seat->session != join->session))
        amb_input_order_forget(world, join->player);
    amb_seats_on_join(&worker->seating, world, link, join,
                      amb_handover_has_seat_in_transit(&worker->handover, world, join->player));
}

static void on_login(ambit_worker_t *worker, const Amb__Link__Login *login) {
    for (size_t i = 0; i < worker->worlds.list.count; i++) {
        amb_world_t *world = worker->worlds.list.items[i];
        amb_seat_t *seat = amb_seat_find(world, login->player);
        if (seat && strcmp(world->name, login->world) != 0)
            amb_seat_end(&worker->seating, world, seat, AMBIT_EREPLACED, NULL);
    }
}

static void on_move_result(ambit_worker_t *worker, const Amb__Link__MoveResult *result) {
    amb_world_t *world = amb_worlds_find(&worker->worlds, result->world);
    amb_seat_t *seat = world ? amb_seat_find(world, result->player) : NULL;
    if (seat && seat->session == result->session)
        amb_seat_on_move_result(&worker->seating, world, seat,
                                result->error ? amb_error_from_message(result->error) : 0, result->text);
}

static void on_rejection(ambit_worker_t *worker, const Amb__Link__Rejection *rejection) {
    if (rejection->error == AMBIT_EREPLACED)
        amb_handover_on_replaced(&worker->handover, rejection);
    else
        amb_report_rejection(&worker->report, rejection->world, rejection->id,
                             amb_error_from_message(rejection->error), rejection->text);
}

static void on_resend(ambit_worker_t *worker, const amb_uplink_t *link, const Amb__Link__Resend *resend) {
    const amb_world_t *world = amb_worlds_find(&worker->worlds, resend->world);
    amb_feed_t *feed = world ? amb_world_feed(world, link->gateway) : NULL;
    if (feed)
        amb_feed_resend(feed, resend);
}

static void on_peers(ambit_worker_t *worker, amb_uplink_t *link, const Amb__Link__Peers *peers) {
    if (!amb_peers_take(&link->peers, peers, worker->fleet.dialler.name))
        amb_uplink_fail_no_memory(link);
    worker->handover.survey_at_ns = 0;
}

static void dispatch(ambit_worker_t *worker, amb_uplink_t *link, const Amb__Link__ToWorker *message) {
    switch (message->body_case) {
    case AMB__LINK__TO_WORKER__BODY_WELCOME:
        amb_fleet_drop_twin(&worker->fleet, link);
        amb_worker_drop_failed_links(worker);
        amb_worlds_send_declarations(&worker->worlds, link);
        break;
    case AMB__LINK__TO_WORKER__BODY_SUBSCRIBE:
        on_subscribe(worker, link, message->subscribe);
        break;
    case AMB__LINK__TO_WORKER__BODY_JOIN:
        on_join(worker, link, message->join);
        break;
    case AMB__LINK__TO_WORKER__BODY_LOGIN:
        on_login(worker, message->login);
        break;
    case AMB__LINK__TO_WORKER__BODY_INPUT:
    case AMB__LINK__TO_WORKER__BODY_MESSAGE:
    case AMB__LINK__TO_WORKER__BODY_LEAVE:
        amb_handover_route(&worker->handover, message, 0);
        break;
    case AMB__LINK__TO_WORKER__BODY_MOVE_RESULT:
        on_move_result(worker, message->move_result);
        break;
    case AMB__LINK__TO_WORKER__BODY_REJECTION:
        on_rejection(worker, message->rejection);
        break;
    case AMB__LINK__TO_WORKER__BODY_RESEND:
        on_resend(worker, link, message->resend);
        break;
    case AMB__LINK__TO_WORKER__BODY_PEERS:
        on_peers(worker, link, message->peers);
        break;
    case AMB__LINK__TO_WORKER__BODY_RELAY:
        amb_handover_on_relay(&worker->handover, link, message->relay);
        break;
    case AMB__LINK__TO_WORKER__BODY_TOKEN:
        amb_worker_answer_token_request(worker, link,
                                        message->token->token.len == AMBIT_TOKEN_BYTES ? 0 : AMBIT_ENOTFOUND,
                                        message->token->token);
        break;
    default:
        break;
    }
}

static bool is_backed_up(ambit_worker_t *worker) {
    size_t limit = worker->fleet.dialler.max_queued_bytes;
    bool backed_up = amb_inbox_bytes(&worker->report.inbox) > limit;
    if (backed_up && !worker->backed_up)
        amb_log(&worker->report.log, AMBIT_LOG_ERROR,
                "unread events have passed max_queued_bytes (%zu); nothing is read until the game takes them",
                limit);
    return worker->backed_up = backed_up;
}

bool amb_worker_receive(ambit_worker_t *worker, amb_uplink_t *link) {
    size_t count = 0;
    for (; count < MAX_MESSAGES_PER_POLL && link->state != AMB_UPLINK_IDLE; count++) {
        if (is_backed_up(worker)) {
            // Every join to its worlds waits for this worker's answer, so it must not stay linked for good.
            if (worker->fleet.dialler.now_ns - link->heard_at_ns >= AMB_LINK_TIMEOUT_MS * AMB_MS)
                amb_uplink_fail(
                    link, AMBIT_ESLOW,
                    "unread events have been past max_queued_bytes for %d s; take them every tick",
                    AMB_LINK_TIMEOUT_MS / 1000);
            break;
        }
        const Amb__Link__ToWorker *message = amb_uplink_receive(link);
        if (!message)
            break;
        dispatch(worker, link, message);
    }
    return count > 0;
}

void amb_worker_drop_failed_links(ambit_worker_t *worker) {
    for (size_t i = 0; i < worker->fleet.links.count; i++) {
        amb_uplink_t *link = worker->fleet.links.items[i];
        if (!link->failed)
            continue;
        bool was_open = link->state == AMB_UPLINK_OPEN;
        amb_uplink_hang_up(link);
        for (size_t j = 0; j < worker->worlds.list.count && was_open; j++) {
            amb_world_close_feed(worker->worlds.list.items[j], link);
            amb_seats_on_link_lost(&worker->seating, worker->worlds.list.items[j], link->gateway);
        }
        while (amb_worker_answer_token_request(worker, link, AMBIT_ENOTCONNECTED, (ProtobufCBinaryData){0}))
            continue;
    }
}
