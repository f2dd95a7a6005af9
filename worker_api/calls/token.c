// Tokens for the worker itself, from the request to the event that answers it.
#include "worker_api/parts.h"

#include <stdio.h>

enum { MAX_TOKEN_REQUESTS = 4096 };

// Requests take turns among the gateways, so that asking again gets past one that its clients cannot reach.
static amb_uplink_t *next_linked(ambit_worker_t *worker) {
    for (size_t tried = 0; tried < worker->fleet.links.count; tried++) {
        amb_uplink_t *link = worker->fleet.links.items[worker->token_turn++ % worker->fleet.links.count];
        if (link->linked && !link->failed)
            return link;
    }
    return NULL;
}

int ambit_worker_request_token(ambit_worker_t *worker, const char *world) {
    world = world ? world : worker->worlds.declarations.items[0]->name;
    if (!amb_is_name(world))
        return amb_report_error(&worker->report, AMBIT_EINVAL, "\"%.80s\" is not the name of a world", world);
    if (worker->token_requests.count == MAX_TOKEN_REQUESTS)
        return amb_report_error(&worker->report, AMBIT_ELIMIT, "%d token requests have no answer yet",
                                MAX_TOKEN_REQUESTS);
    amb_uplink_t *link = next_linked(worker);
    if (!link)
        return amb_report_error(&worker->report, AMBIT_ENOTCONNECTED,
                                "no gateway is linked; ask after a LINKED event");
    amb_token_request_t pending = {.link = link};
    snprintf(pending.world, sizeof pending.world, "%s", world);
    if (!amb_array_push(&worker->token_requests, pending))
        return amb_report_no_memory(&worker->report);
    Amb__Link__TokenRequest request = AMB__LINK__TOKEN_REQUEST__INIT;
    request.world = pending.world;
    amb_uplink_send(link, AMB__LINK__TO_GATEWAY__BODY_TOKEN_REQUEST, &request);
    return 0;
}

bool amb_worker_answer_token_request(ambit_worker_t *worker, const amb_uplink_t *link, int error,
                                     ProtobufCBinaryData token) {
    for (size_t i = 0; i < worker->token_requests.count; i++) {
        if (worker->token_requests.items[i].link != link)
            continue;
        amb_report_event(&worker->report,
                         (ambit_worker_event_t){AMBIT_WORKER_TOKEN, .error = error,
                                                .world = worker->token_requests.items[i].world,
                                                .peer = link->address_text, .data = token.data,
                                                .data_size = error ? 0 : token.len});
        amb_array_erase(&worker->token_requests, i, 1);
        return true;
    }
    return false;
}
