#include "gateway/edge/lanes.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct lane {
    lanes_t *lanes;
    unsigned index;
    pthread_t thread;
} lane_t;

struct lanes {
    pthread_mutex_t mutex;
    pthread_cond_t job_posted, job_ended;
    lane_job_fn job; // NULL tells the threads to end
    void *argument;
    uint64_t serial; // of the job
    unsigned working, thread_count;
    lane_t threads[];
};

static void *serve_lane(void *argument) {
    const lane_t *lane = argument;
    lanes_t *lanes = lane->lanes;
    pthread_mutex_lock(&lanes->mutex);
    for (uint64_t done = 0;; done++) {
        while (lanes->serial == done)
            pthread_cond_wait(&lanes->job_posted, &lanes->mutex);
        if (!lanes->job)
            break;
        pthread_mutex_unlock(&lanes->mutex);
        lanes->job(lanes->argument, lane->index);
        pthread_mutex_lock(&lanes->mutex);
        if (--lanes->working == 0)
            pthread_cond_signal(&lanes->job_ended);
    }
    pthread_mutex_unlock(&lanes->mutex);
    return NULL;
}

static void post(lanes_t *lanes, lane_job_fn job, void *argument) {
    pthread_mutex_lock(&lanes->mutex);
    lanes->job = job;
    lanes->argument = argument;
    lanes->serial++;
    lanes->working = lanes->thread_count;
    pthread_mutex_unlock(&lanes->mutex);
    pthread_cond_broadcast(&lanes->job_posted);
}

// Threads inherit the blocked signals, so none interrupts a lane's sending.
static bool start_threads(lanes_t *lanes, unsigned count) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; lanes->thread_count < count; lanes->thread_count++) {
        lane_t *lane = &lanes->threads[lanes->thread_count];
        *lane = (lane_t){.lanes = lanes, .index = lanes->thread_count + 1};
        if (pthread_create(&lane->thread, NULL, serve_lane, lane))
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return lanes->thread_count == count;
}

lanes_t *lanes_start(unsigned count) {
    lanes_t *lanes = calloc(1, sizeof *lanes + (count - 1) * sizeof(lane_t));
    if (!lanes)
        return NULL;
    pthread_mutex_init(&lanes->mutex, NULL);
    pthread_cond_init(&lanes->job_posted, NULL);
    pthread_cond_init(&lanes->job_ended, NULL);
    if (start_threads(lanes, count - 1))
        return lanes;
    lanes_stop(lanes);
    return NULL;
}

void lanes_run(lanes_t *lanes, lane_job_fn job, void *argument) {
    post(lanes, job, argument);
    job(argument, 0);
    pthread_mutex_lock(&lanes->mutex);
    while (lanes->working)
        pthread_cond_wait(&lanes->job_ended, &lanes->mutex);
    pthread_mutex_unlock(&lanes->mutex);
}

void lanes_stop(lanes_t *lanes) {
    if (!lanes)
        return;
    post(lanes, NULL, NULL);
    for (unsigned at = 0; at < lanes->thread_count; at++)
        pthread_join(lanes->threads[at].thread, NULL);
    pthread_cond_destroy(&lanes->job_ended);
    pthread_cond_destroy(&lanes->job_posted);
    pthread_mutex_destroy(&lanes->mutex);
    free(lanes);
}
