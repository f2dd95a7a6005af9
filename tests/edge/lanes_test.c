#include "tests/support/suite.h"

#include "gateway/edge/lanes.h"

#include <pthread.h>

enum { MAX_LANES = 5, JOBS = 200 };

typedef struct tally {
    pthread_barrier_t all_running;
    int runs[MAX_LANES];
    pthread_t first_lane;
} tally_t;

static void count_run(void *argument, unsigned lane) {
    tally_t *tally = argument;
    pthread_barrier_wait(&tally->all_running);
    tally->runs[lane]++;
    if (lane == 0)
        tally->first_lane = pthread_self();
}

START_TEST(every_lane_runs_each_job_once_and_all_at_the_same_time) {
    unsigned count = (unsigned)_i;
    tally_t tally = {0};
    pthread_barrier_init(&tally.all_running, NULL, count);
    lanes_t *lanes = lanes_start(count);
    ck_assert_ptr_nonnull(lanes);
    for (int job = 1; job <= JOBS; job++) {
        lanes_run(lanes, count_run, &tally);
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            ck_assert_int_eq(tally.runs[lane], lane < count ? job : 0);
    }
    ck_assert(pthread_equal(tally.first_lane, pthread_self()));
    lanes_stop(lanes);
    pthread_barrier_destroy(&tally.all_running);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_lane_runs_each_job_once_and_all_at_the_same_time, 1, MAX_LANES + 1);
}
