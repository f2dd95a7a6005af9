#include "worker_api/calls/receive.h"

#include "worker_api/calls/worker.h"
#include "worker_api/handover/forwarding.h"
#include "worker_api/links/roster.h"

enum { MAX_MESSAGES_PER_POLL = 65536 }; // of one link, so that a poll ends however much arrives

static void on_subscribe(ambit_worker_t *worker, amb_link_t *link, const Amb__Link__Subscribe *message) {
    if (message->terms &&
        !amb_worlds_agree(&worker->worlds, &worker->gateways, link, message->world, message->terms))
        return;
    if (message->terms)
        amb_float_policy_on_agreed(&worker->float_policy, &worker->worlds,
                                   amb_worlds_declaration(&worker->worlds, message->world));
    amb_world_t *world = amb_worlds_find(&worker->worlds, message->world);
    if (message->closed) {
        if (world)
            amb_subscribers_close(&world->subscribers, link);
        return;
    }
    int error = amb_worlds_open(&worker->worlds, message->world, &world);
    if (error || (message->whole && !message->terms)) {
        amb_link_fail(link, error == AMBIT_ENOMEM ? error : AMBIT_EPROTOCOL,
                      "cannot take its subscription to \"%.80s\": %s", message->world,
                      error ? ambit_strerror(error) : "it has no terms");
        return;
    }
    amb_subscriber_t *subscriber = amb_subscribers_open(&world->subscribers, link);
    if (subscriber)
        amb_subscriber_subscribe(subscriber, message);
    if (subscriber && message->whole)
        amb_seats_on_subscribed(&world->seats, link->gateway);
}

// A client often resumes because its gateway has died, and that one may have been the last to list the
// holder.
static bool may_lack_holder(const ambit_worker_t *worker, const amb_link_t *link,
                            const Amb__Link__Join *join) {
    bool is_resume = !join->seated_age_ns;
    return join->seat && (amb_gateways_know_more_peers(&worker->gateways, link, join->world) ||
                          (is_resume && amb_gateways_knew_more_peers(&worker->gateways, link, join->world)));
}

// A later login is announced once, so it would not end a lost seat that is made anew after that. In the
// join's own world, the later seat refuses the join by itself.
static bool would_revive_replaced_seat(const ambit_worker_t *worker, const amb_world_t *world,
                                       const Amb__Link__Join *join) {
    if (!join->assign || !join->seat || amb_seat_find(&world->seats, join->player))
        return false;
    for (size_t i = 0; i < worker->worlds.list.count; i++) {
        const amb_seat_t *seat = amb_seat_find(&worker->worlds.list.items[i]->seats, join->player);
        if (seat && seat->sender != join->sender && seat->rank > join->rank)
            return true;
    }
    return false;
}

static void on_join(ambit_worker_t *worker, amb_link_t *link, const Amb__Link__Join *join) {
    amb_world_t *world;
    int error = amb_worlds_open(&worker->worlds, join->world, &world);
    if (error) {
        amb_link_fail(link, error == AMBIT_ENOMEM ? error : AMBIT_EPROTOCOL,
                      "cannot take a join to \"%.80s\": %s", join->world, ambit_strerror(error));
        return;
    }
    if (would_revive_replaced_seat(worker, world, join)) {
        amb_unseat(amb_subscribers_open(&world->subscribers, link), join->player, join->session,
                   AMBIT_EREPLACED, "the player has logged in somewhere else");
        return;
    }
    amb_join_context_t context = {.in_transit = amb_pending_has_seat_in_transit(
                                      &worker->handover.pending, world, join->player, worker->now_ns),
                                  .unmet = may_lack_holder(worker, link, join),
                                  .was_hosting = worker->now_ns < world->seats.hosting_until_ns,
                                  .epoch = amb_epoch_clock_read(&worker->publisher.epochs, worker->now_ns)};
    amb_seats_on_join(&world->seats, &worker->sessions, link, join, context, worker->now_ns);
}

static void on_replay(ambit_worker_t *worker, const amb_link_t *link, const Amb__Link__Replay *replay) {
    amb_world_t *world = amb_worlds_find(&worker->worlds, replay->world);
    amb_subscriber_t *subscriber = world ? amb_subscribers_find(&world->subscribers, link->gateway) : NULL;
    if (!subscriber)
        return;
    amb_subscriber_replay(subscriber, replay);
    amb_seats_on_replay(&world->seats, link->gateway, replay);
}

static void route(ambit_worker_t *worker, amb_link_t *link, amb_routed_t routed) {
    amb_handover_route(&worker->handover, link, &routed);
}

static void on_move_result(ambit_worker_t *worker, const Amb__Link__MoveResult *result) {
    amb_world_t *world = amb_worlds_find(&worker->worlds, result->world);
    if (world)
        amb_seats_on_move_result(&world->seats, result, worker->now_ns);
}

static void on_rejection(ambit_worker_t *worker, const Amb__Link__Rejection *rejection) {
    if (rejection->error == AMBIT_EREPLACED)
        amb_handover_on_replaced(&worker->handover, rejection);
    else
        amb_report_rejection(&worker->report, rejection->world, rejection->id,
                             amb_error_from_message(rejection->error), rejection->text);
}

static void on_resend(ambit_worker_t *worker, const amb_link_t *link, const Amb__Link__Resend *resend) {
    const amb_world_t *world = amb_worlds_find(&worker->worlds, resend->world);
    amb_subscriber_t *subscriber = world ? amb_subscribers_find(&world->subscribers, link->gateway) : NULL;
    if (subscriber)
        amb_subscriber_resend(subscriber, resend);
}

static void on_peers(ambit_worker_t *worker, amb_link_t *link, const Amb__Link__Peers *peers) {
    if (!amb_peers_take(&link->peers, peers, worker->name))
        amb_link_fail_no_memory(link);
    amb_requests_rescan(&worker->handover.requests);
}

static void on_locate(const ambit_worker_t *worker, amb_link_t *link, const Amb__Link__Locate *locate) {
    Amb__Link__Location location = AMB__LINK__LOCATION__INIT;
    location.player = locate->player;
    for (size_t i = 0; i < worker->worlds.list.count && !location.gateway; i++) {
        const amb_seat_t *seat = amb_seat_find(&worker->worlds.list.items[i]->seats, locate->player);
        location.gateway = seat && seat->connected ? seat->gateway : 0;
    }
    amb_link_send(link, AMB__LINK__TO_GATEWAY__BODY_LOCATION, &location);
}

static void dispatch(ambit_worker_t *worker, amb_link_t *link, const Amb__Link__ToWorker *message) {
    switch (message->body_case) {
    case AMB__LINK__TO_WORKER__BODY_WELCOME:
        amb_gateways_drop_duplicate(&worker->gateways, link);
        amb_worker_drop_failed_links(worker);
        amb_epoch_clock_send(&worker->publisher.epochs, link, worker->now_ns);
        amb_worlds_send_declarations(&worker->worlds, link);
        break;
    case AMB__LINK__TO_WORKER__BODY_PING:
        amb_epoch_clock_take(&worker->publisher.epochs, &worker->worlds, message->ping->epoch,
                             worker->now_ns);
        break;
    case AMB__LINK__TO_WORKER__BODY_SUBSCRIBE:
        on_subscribe(worker, link, message->subscribe);
        break;
    case AMB__LINK__TO_WORKER__BODY_JOIN:
        on_join(worker, link, message->join);
        break;
    case AMB__LINK__TO_WORKER__BODY_LOGIN:
    case AMB__LINK__TO_WORKER__BODY_LEAVE:
        amb_handover_tell_seats(&worker->handover, message, 0, worker->now_ns);
        break;
    case AMB__LINK__TO_WORKER__BODY_INPUT:
        route(worker, link, amb_routed_input(message->input));
        break;
    case AMB__LINK__TO_WORKER__BODY_MESSAGE:
        route(worker, link, amb_routed_message(message->message));
        break;
    case AMB__LINK__TO_WORKER__BODY_REPLAY:
        on_replay(worker, link, message->replay);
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
        amb_handover_on_relay(&worker->handover, link, message->relay, worker->now_ns);
        break;
    case AMB__LINK__TO_WORKER__BODY_STANDING:
        amb_roster_on_standing(link, message->standing);
        break;
    case AMB__LINK__TO_WORKER__BODY_LOCATE:
        on_locate(worker, link, message->locate);
        break;
    case AMB__LINK__TO_WORKER__BODY_TOKEN:
        amb_token_requests_on_token(&worker->token_requests, link, message->token);
        break;
    default:
        break;
    }
}

static bool is_backed_up(ambit_worker_t *worker) {
    size_t limit = worker->max_queued_bytes;
    bool backed_up = amb_inbox_bytes(&worker->report.inbox) > limit;
    if (backed_up && !worker->backed_up)
        amb_log(&worker->report.log, AMBIT_LOG_ERROR,
                "unread events have passed max_queued_bytes (%zu); nothing is read until the game takes them",
                limit);
    return worker->backed_up = backed_up;
}

bool amb_worker_receive(ambit_worker_t *worker, amb_link_t *link) {
    size_t count = 0;
    for (; count < MAX_MESSAGES_PER_POLL && link->state != AMB_LINK_IDLE; count++) {
        if (is_backed_up(worker)) {
            // Every join to its worlds waits for this worker's answer, so a stuck worker must not stay
            // linked.
            if (worker->now_ns - link->heard_at_ns >= AMB_LINK_TIMEOUT_MS * AMB_MS)
                amb_link_fail(link, AMBIT_ESLOW,
                              "unread events have been past max_queued_bytes for %d s; take them every tick",
                              AMB_LINK_TIMEOUT_MS / 1000);
            break;
        }
        const Amb__Link__ToWorker *message = amb_link_receive(link);
        if (!message)
            break;
        dispatch(worker, link, message);
    }
    return count > 0;
}

void amb_worker_drop_failed_links(ambit_worker_t *worker) {
    for (size_t i = 0; i < worker->gateways.links.count; i++) {
        amb_link_t *link = worker->gateways.links.items[i];
        if (!link->failed)
            continue;
        bool was_open = link->state == AMB_LINK_OPEN;
        amb_link_hang_up(link);
        for (size_t j = 0; j < worker->worlds.list.count && was_open; j++) {
            amb_world_t *world = worker->worlds.list.items[j];
            amb_subscribers_close(&world->subscribers, link);
            amb_seats_on_link_lost(&world->seats, link->gateway, worker->now_ns);
        }
        amb_token_requests_on_link_lost(&worker->token_requests, link);
    }
}
