#include "tools/session/publisher.h"

#include "tools/cli/clock.h"
#include "tools/cli/credentials.h"
#include "tools/cli/endpoint.h"
#include "tools/cli/messages.h"

#include <ambit/pose.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_REJECTIONS_TOLD = 3, FLUSH_MS = 1000, HANDSHAKE_PATIENCE_S = 5 };

static ambit_worker_status_t status_of(const publisher_t *publisher) {
    ambit_worker_status_t status = {.size = sizeof status};
    ambit_worker_get_status(publisher->worker, &status);
    return status;
}

static void take_events(publisher_t *publisher) {
    for (ambit_worker_event_t event; ambit_worker_next_event(publisher->worker, &event);) {
        if (publisher->on_event)
            publisher->on_event(publisher->context, &event);
        if (event.type == AMBIT_WORKER_REJECTED && publisher->rejections++ < MAX_REJECTIONS_TOLD)
            note("entity %" PRIu64 " was refused: %s", event.entity, event.text);
        else if (event.type == AMBIT_WORKER_LINKED && publisher->announces_links)
            note("linked to the gateway at %s", event.peer);
        else if (event.type == AMBIT_WORKER_UNLINKED && publisher->announces_links)
            note("%s; trying again", event.text);
    }
}

static int await_gateways(publisher_t *publisher, const publisher_options_t *options) {
    for (double start_s = clock_seconds(); !stop_requested();) {
        ambit_worker_wait(publisher->worker, 20);
        take_events(publisher);
        ambit_worker_status_t status = status_of(publisher);
        double overdue_s = clock_seconds() - start_s - options->wait_s;
        if (status.permanent)
            return fail("%s", status.error_text);
        if (status.linked && (status.linked == status.gateways || overdue_s > 0)) {
            if (status.error)
                note("going on with %u of %u gateways: %s", status.linked, status.gateways,
                     status.error_text);
            publisher->terms.size = sizeof publisher->terms;
            int error = ambit_worker_get_terms(publisher->worker, NULL, &publisher->terms);
            return error ? fail("the gateway gave no settings for the world: %s", ambit_strerror(error)) : 0;
        }
        if (overdue_s > (status.error ? 0 : HANDSHAKE_PATIENCE_S))
            return fail(
                "no gateway at %s (%s); start ambit-gateway, or give the address of its listen.workers",
                options->worker.gateways, status.error ? status.error_text : "no answer");
    }
    return 0;
}

// Once the worker is open, its events say the same with more care.
static void note_while_opening(void *context, ambit_log_level_t level, const char *message) {
    if (!((publisher_t *)context)->worker)
        note_warnings(NULL, level, message);
}

int publisher_open(publisher_t *publisher, const publisher_options_t *typed) {
    char gateways[ENDPOINT_LIST_BYTES];
    publisher_options_t spelled = *typed, *options = &spelled;
    spelled.worker.gateways = gateways;
    *publisher = (publisher_t){0};
    char secret[AMBIT_KEY_TEXT_BYTES];
    int status = endpoint_list_spell_out(typed->worker.gateways, DEFAULT_WORKER_PORT, gateways);
    if (!status && options->dev)
        status = require_loopback(gateways);
    if (status || (status = find_worker_secret(options->dev, options->secret_file, secret)))
        return status;
    ambit_worker_options_t worker_options = options->worker;
    worker_options.secret = secret;
    worker_options.log = note_while_opening;
    worker_options.log_context = publisher;
    ambit_worker_t *worker;
    int error = ambit_worker_open(&worker_options, &worker);
    if (error)
        return fail("cannot start the worker: %s", ambit_strerror(error));
    publisher->worker = worker;
    status = await_gateways(publisher, options);
    publisher->announces_links = true;
    return status;
}

int publisher_serve_until(publisher_t *publisher, int64_t time_ns) {
    int64_t left_ns = time_ns - ambit_worker_time_ns(publisher->worker);
    do {
        ambit_worker_wait(publisher->worker, left_ns > 0 ? (uint32_t)((left_ns + 999999) / 1000000) : 0);
        take_events(publisher);
        left_ns = time_ns - ambit_worker_time_ns(publisher->worker);
    } while (left_ns > 0 && !stop_requested());
    ambit_worker_status_t status = status_of(publisher);
    return status.permanent && status.refused == status.gateways ? fail("%s", status.error_text) : 0;
}

void publisher_flush(publisher_t *publisher) {
    ambit_worker_commit(publisher->worker, 0);
    ambit_worker_flush(publisher->worker, FLUSH_MS);
}

void publisher_close(publisher_t *publisher, const uint64_t *ids, size_t count) {
    if (!publisher->worker)
        return;
    if (count) {
        ambit_worker_destroy(publisher->worker, ids, count);
        publisher_flush(publisher);
    }
    ambit_worker_close(publisher->worker);
    publisher->worker = NULL;
}

void publisher_face(const publisher_t *publisher, float yaw, ambit_pose_t *pose) {
    const float turn[4] = {publisher->terms.rotation == AMBIT_ROTATION_NONE ? 0 : yaw};
    if (publisher->terms.rotation == AMBIT_ROTATION_QUATERNION)
        ambit_rotation_to_quaternion(AMBIT_ROTATION_YAW, turn, pose->rotation);
    else
        memcpy(pose->rotation, turn, sizeof turn);
}
