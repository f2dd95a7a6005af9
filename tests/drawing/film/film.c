#include "tests/drawing/film/film.h"

#include <ambit/pose.h>

film_t film;

static struct {
    ambit_vec3_t (*path)(double time_s);
    double began_s;
} drivers[F + 1];

static ambit_vec3_t last_origin, circled;

const shot_t *end_of_shots(uint64_t id) {
    const reel_t *reel = &film.reels[id];
    REQUIRE(reel->shots.count, "entity %" PRIu64 " was never drawn", id);
    return reel->shots.items + reel->shots.count;
}

static void keep_shot(const ambit_client_frame_t *frame, uint32_t index) {
    reel_t *reel = &film.reels[frame->ids[index]];
    shot_t shot = {
        fleet.now_ns,  frame->times_ns[index], frame->absolute[index].position, frame->render[index].position,
        frame->origin, frame->camera};
    if (reel->shots.count) {
        const shot_t *last = &reel->shots.items[reel->shots.count - 1];
        REQUIRE(last->at_ns != shot.at_ns, "entity %" PRIu64 " is twice in a frame", frame->ids[index]);
        REQUIRE(last->time_ns <= shot.time_ns || fleet.clocks_are_wrong,
                "entity %" PRIu64 " went back by %" PRId64 " ns", frame->ids[index],
                last->time_ns - shot.time_ns);
    }
    APPEND(&reel->shots, shot);
}

static void shoot(sim_client_t *client) {
    ambit_client_frame_t frame = {.size = sizeof frame};
    use_heap(&client->heap);
    MUST(ambit_client_draw(client->api, &film.camera, &frame));
    use_heap(NULL);
    REQUIRE(amb_vec3_equals(frame.previous_origin, last_origin) &&
                amb_vec3_equals(frame.origin_shift, amb_vec3_subtract(frame.origin, last_origin)) &&
                frame.origin_changed != amb_vec3_equals(frame.origin, last_origin),
            "a frame misreports its origin's change");
    last_origin = frame.origin;
    film.frames++;
    film.origin_changes += frame.origin_changed;
    for (uint32_t i = 0; i < frame.count; i++)
        if (frame.ids[i] <= F)
            keep_shot(&frame, i);
}

static ambit_vec3_t absolute_in_worker(uint64_t id) {
    ambit_pose_t pose = {0};
    for (ambit_worker_entity_t entity = {.size = sizeof entity, .parent = id}; entity.parent;) {
        MUST(ambit_worker_get_entity(W->api, entity.parent, &entity));
        pose = ambit_pose_compose(AMBIT_ROTATION_YAW, &entity.pose, &pose);
    }
    return pose.position;
}

static void move_the_driven(sim_worker_t *worker) {
    for (uint64_t id = E; id <= F; id++) {
        if (!ambit_worker_holds(worker->api, id))
            continue;
        // Kept before the worker has it, since a compact world rounds it.
        ambit_pose_t pose = {.position = drivers[id].path ? drivers[id].path(now_s() - drivers[id].began_s)
                                                          : absolute_in_worker(id)};
        if (drivers[id].path)
            MUST(ambit_worker_move(worker->api, &id, &pose, 1));
        heap_t *heap = use_heap(NULL);
        APPEND(&film.reels[id].commits, (commit_t){.absolute = pose.position});
        use_heap(heap);
    }
}

static void stamp_commits(void) {
    for (uint64_t id = E; id <= F; id++) {
        reel_t *reel = &film.reels[id];
        if (reel->commits.count && !reel->commits.items[reel->commits.count - 1].time_ns)
            reel->commits.items[reel->commits.count - 1].time_ns = W->committed_ns;
    }
}

void start_filming(void) {
    film.camera.size = sizeof film.camera;
    film.camera.want_absolute = true;
    C->after_poll = shoot;
    W->on_tick = move_the_driven;
    fleet.after_step = stamp_commits;
}

void cut(void) {
    film.reels[E].shots.count = film.reels[F].shots.count = 0;
    film.frames = film.origin_changes = 0;
}

void end_filming(void) {
    for (uint64_t id = E; id <= F; id++) {
        amb_array_free(&film.reels[id].shots);
        amb_array_free(&film.reels[id].commits);
        park(id);
    }
    film = (film_t){0};
    last_origin = (ambit_vec3_t){0};
}

void use_film(TCase *tests) {
    use_fleet(tests);
    tcase_add_checked_fixture(tests, NULL, end_filming);
}

void drive(uint64_t id, ambit_vec3_t (*path)(double time_s)) {
    drivers[id].path = path;
    drivers[id].began_s = now_s();
}

void park(uint64_t id) {
    drive(id, NULL);
}

void spawn_at(uint64_t id, ambit_vec3_t position) {
    MUST(ambit_worker_spawn(W->api, NULL, &id, NULL, &(ambit_pose_t){.position = position}, 1));
}

ambit_vec3_t truth_at(uint64_t id, int64_t time_ns) {
    const reel_t *reel = &film.reels[id];
    REQUIRE(reel->commits.count > 1, "the worker has not committed entity %" PRIu64 " twice", id);
    size_t low = 0, high = reel->commits.count - 1;
    while (high - low > 1)
        *(reel->commits.items[(low + high) / 2].time_ns <= time_ns ? &low : &high) = (low + high) / 2;
    const commit_t *from = &reel->commits.items[low], *to = &reel->commits.items[high];
    REQUIRE(from->time_ns <= time_ns && time_ns <= to->time_ns,
            "entity %" PRIu64 " was drawn at a time that the worker has not covered", id);
    double share = (double)(time_ns - from->time_ns) / (double)(to->time_ns - from->time_ns);
    return amb_vec3_add(from->absolute,
                        amb_vec3_scale(amb_vec3_subtract(to->absolute, from->absolute), share));
}

double worst_error_m(uint64_t id) {
    double worst_m = 0;
    EACH_SHOT(shot, id) {
        ambit_vec3_t wanted = amb_vec3_subtract(truth_at(id, shot->time_ns), shot->origin);
        ambit_vec3_t error = amb_vec3_subtract(amb_vec3_widen(shot->render), wanted);
        REQUIRE(amb_vec3_is_finite(error), "entity %" PRIu64 " was drawn nowhere", id);
        worst_m = fmax(worst_m, amb_vec3_largest(error));
    }
    return worst_m;
}

speeds_t drawn_speeds(uint64_t id) {
    speeds_t speeds = {INFINITY, -INFINITY};
    for (const shot_t *shot = film.reels[id].shots.items, *end = end_of_shots(id); ++shot != end;) {
        double speed =
            (shot->absolute.x - shot[-1].absolute.x) * 1e9 / (double)(shot->at_ns - shot[-1].at_ns);
        speeds = (speeds_t){fmin(speeds.least, speed), fmax(speeds.most, speed)};
    }
    return speeds;
}

static ambit_vec3_t passing(double time_s) {
    return amb_vec3_add(circled, amb_vec3_scale((ambit_vec3_t){4.1037, 0.3119, 2.8393}, time_s - 4));
}

static ambit_vec3_t circling(double time_s) {
    return amb_vec3_add(passing(time_s), (ambit_vec3_t){10 * cos(time_s), sin(3 * time_s), 10 * sin(time_s)});
}

double error_around(ambit_vec3_t place, ambit_origin_mode_t mode) {
    circled = place;
    stage();
    MUST(ambit_client_set_origin(C->api, mode, 0, 0));
    spawn_at(E, passing(0));
    spawn_at(F, circling(0));
    drive(E, passing);
    drive(F, circling);
    LOOK(C, follow(E, 100));
    film.camera.entity = E;
    start_filming();
    run_for(2);
    cut();
    run_for(4);
    REQUIRE(film.reels[E].shots.count == film.frames && film.reels[F].shots.count == film.frames,
            "E or F is missing from a frame");
    return fmax(worst_error_m(E), worst_error_m(F));
}
