// What the commands that act as a worker share: opening one, waiting for its gateways, and ending cleanly.
#pragma once

#include "tools/cli/endpoint.h"

#include <ambit/worker.h>

typedef struct publisher_options {
    bool dev;
    const char *secret_file;
    double wait_s; // for a gateway that is not there yet
    ambit_worker_options_t worker;
} publisher_options_t;

typedef struct publisher {
    ambit_worker_t *worker;
    ambit_worker_terms_t terms;
    bool announces_links;
    uint64_t rejections;
    void (*on_event)(void *context, const ambit_worker_event_t *event); // may be set after opening
    void *context;
} publisher_t;

// These two return 0, or an exit status after saying what is wrong.

// Returns once every gateway is linked, or one is and the wait is over. A stop signal leaves the terms zero.
int publisher_open(publisher_t *publisher, const publisher_options_t *options);
// Serves the links until a time on the worker's clock, or a stop signal. Fails if every gateway refuses.
int publisher_serve_until(publisher_t *publisher, int64_t time_ns);

// Commits a last tick, and waits briefly until it is sent.
void publisher_flush(publisher_t *publisher);
// Destroys the entities first, so that they do not stay for the gateways' grace time.
void publisher_close(publisher_t *publisher, const uint64_t *ids, size_t count);

// Sets the rotation that faces `yaw`, in the form that the world uses.
void publisher_face(const publisher_t *publisher, float yaw, ambit_pose_t *pose);
