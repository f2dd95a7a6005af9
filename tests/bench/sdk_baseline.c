// The two jobs of sdks.py in C, which every SDK is measured against, and the other end of each job.
#include <ambit/client.h>
#include <ambit/worker.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PUBLISHED = 50000, DRAWN = 1000, ROW = 224, WARM = 20, TIMED = 40, TICK_NS = 25000000 };

static uint64_t ids[PUBLISHED];
static ambit_pose_t poses[PUBLISHED];
static int64_t times_ns[WARM + TIMED];

static void must(int result, const char *what) {
    if (result >= 0)
        return;
    fprintf(stderr, "ambit-bench-sdk-baseline: cannot %s: %s\n", what, ambit_strerror(result));
    exit(1);
}

static int64_t cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void sleep_a_tick(void) {
    nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL);
}

static void print_times(void) {
    for (int i = WARM; i < WARM + TIMED; i++)
        printf("%s%lld", i == WARM ? "[" : ", ", (long long)times_ns[i]);
    puts("]");
}

static ambit_worker_t *open_worker(const char *gateway, size_t count, double spacing_m, double height_m) {
    ambit_worker_options_t options = ambit_worker_defaults();
    options.gateways = gateway;
    options.secret = ambit_dev_secret();
    ambit_worker_t *worker;
    must(ambit_worker_open(&options, &worker), "start a worker");
    for (size_t i = 0; i < count; i++) {
        size_t line = i / ROW;
        ids[i] = i + 1;
        poses[i].position = (ambit_vec3_t){(double)(i % ROW) * spacing_m, height_m, (double)line * spacing_m};
    }
    must(ambit_worker_spawn(worker, NULL, ids, NULL, poses, count), "spawn");
    return worker;
}

static uint64_t poses_sent(const ambit_worker_t *worker) {
    ambit_worker_status_t status = {.size = sizeof status};
    must(ambit_worker_get_status(worker, &status), "read the worker's status");
    return status.poses_sent_total;
}

// Returns the CPU of moving and committing.
static int64_t tick(ambit_worker_t *worker, size_t count, int number) {
    sleep_a_tick();
    ambit_worker_poll(worker);
    for (ambit_worker_event_t event; ambit_worker_next_event(worker, &event);)
        continue;
    for (size_t i = 0; i < count; i++)
        poses[i].position.x += number / 40 % 2 ? -0.125 : 0.125;
    int64_t began_ns = cpu_ns();
    must(ambit_worker_move(worker, ids, poses, count), "move");
    must(ambit_worker_commit(worker, 0), "commit");
    int64_t took_ns = cpu_ns() - began_ns;
    must(ambit_worker_flush(worker, 10000), "flush");
    return took_ns;
}

static void publish(const char *gateway) {
    ambit_worker_t *worker = open_worker(gateway, PUBLISHED, 3, 2000);
    for (int number = 0, counted = 0; counted < WARM + TIMED; number++) {
        uint64_t before = poses_sent(worker);
        times_ns[counted] = tick(worker, PUBLISHED, number);
        counted += poses_sent(worker) - before == PUBLISHED;
    }
    print_times();
    ambit_worker_close(worker);
}

static ambit_client_t *open_client(void) {
    char text[2 * AMBIT_TOKEN_TEXT_BYTES] = "";
    uint8_t token[AMBIT_TOKEN_BYTES];
    must(fgets(text, sizeof text, stdin) ? ambit_token_parse(text, token) : AMBIT_ETOKEN, "read a token");
    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.ignored_events = UINT32_MAX;
    ambit_client_t *client;
    must(ambit_client_open(&options, &client), "start a client");
    return client;
}

static void draw(void) {
    ambit_client_t *client = open_client();
    for (int counted = 0; counted < WARM + TIMED;) {
        sleep_a_tick();
        must(ambit_client_poll(client), "keep the client connected");
        ambit_client_frame_t frame = {.size = sizeof frame};
        int64_t began_ns = cpu_ns();
        must(ambit_client_draw(client, &(ambit_camera_t){.size = sizeof(ambit_camera_t)}, &frame), "draw");
        times_ns[counted] = cpu_ns() - began_ns;
        counted += frame.count == DRAWN;
    }
    print_times();
    ambit_client_close(client);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "publish") == 0) {
        publish(argv[2]);
    } else if (argc == 2 && strcmp(argv[1], "draw") == 0) {
        draw();
    } else if (argc == 3 && strcmp(argv[1], "serve") == 0) {
        ambit_worker_t *worker = open_worker(argv[2], DRAWN, 0.5, 0);
        for (int number = 0;; number++)
            tick(worker, DRAWN, number);
    } else if (argc == 2 && strcmp(argv[1], "watch") == 0) {
        for (ambit_client_t *client = open_client();; sleep_a_tick())
            must(ambit_client_poll(client), "keep the client connected");
    } else {
        fputs("Usage: ambit-bench-sdk-baseline publish HOST:PORT | draw | serve HOST:PORT | watch\n", stderr);
        return 2;
    }
    return 0;
}
