#include "tools/load/shooter/shot_log.h"

#include "tools/load/judging.h"

bool shot_log_open(shot_log_t *log, uint32_t clients) {
    *log = (shot_log_t){.lock = PTHREAD_MUTEX_INITIALIZER, .clients = calloc(clients, sizeof *log->clients)};
    return log->clients;
}

void shot_log_add(shot_log_t *log, uint32_t client, shot_t shot) {
    struct shooter_shots *shots = &log->clients[client - 1];
    shots->kept[shots->count++ % SHOTS_KEPT] = shot;
    log->fired++;
}

// A target that the answer lacks counts as not rewound.
static void measure(shot_log_t *log, shot_t *shot, const ambit_worker_event_t *event) {
    for (size_t i = 0; i < event->rewound_count; i++)
        if (event->rewound[i].id == shot->target)
            shot_errors_add(&log->errors, distance_m(event->rewound[i].pose.position, shot->drawn));
    shot->input = 0;
    log->answered++;
}

void shot_log_answer(shot_log_t *log, uint32_t client, const ambit_worker_event_t *event) {
    pthread_mutex_lock(&log->lock);
    shot_t *kept = log->clients[client - 1].kept;
    for (shot_t *shot = kept; shot < kept + SHOTS_KEPT; shot++)
        if (shot->input == event->input)
            measure(log, shot, event);
    pthread_mutex_unlock(&log->lock);
}

bool shot_log_awaits_answers(shot_log_t *log) {
    pthread_mutex_lock(&log->lock);
    bool awaits = log->answered < log->fired;
    pthread_mutex_unlock(&log->lock);
    return awaits;
}

void shot_log_free(shot_log_t *log) {
    free(log->clients);
}
