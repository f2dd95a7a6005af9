// Records what the client C draws of the entities E and F, a frame each step, beside what the worker W
// committed of them.
#pragma once

#include "grid/vec3.h"
#include "tests/sim/story.h"

typedef struct shot {
    int64_t at_ns;   // on the fleet's clock
    int64_t time_ns; // the render time that the client reported
    ambit_vec3_t absolute;
    ambit_vec3f_t render;
    ambit_vec3_t origin, camera;
} shot_t;

typedef struct commit {
    int64_t time_ns;
    ambit_vec3_t absolute;
} commit_t;

typedef struct reel {
    AMB_ARRAY(shot_t) shots;
    AMB_ARRAY(commit_t) commits;
} reel_t;

typedef struct film {
    ambit_camera_t camera;
    reel_t reels[F + 1]; // by id
    size_t frames, origin_changes;
} film_t;

extern film_t film;

#define EACH_SHOT(shot, id)                                                                                  \
    for (const shot_t *(shot) = film.reels[id].shots.items; (shot) != end_of_shots(id); (shot)++)

const shot_t *end_of_shots(uint64_t id);

void use_film(TCase *tests);
// Call it once the stage is set. Every frame is checked for doubles and for times that go backwards.
void start_filming(void);
// Forgets the frames so far.
void cut(void);
void end_filming(void);

// The worker calls `path` before each commit, with the seconds since this call, and moves the entity there.
void drive(uint64_t id, ambit_vec3_t (*path)(double time_s));
void park(uint64_t id);
void spawn_at(uint64_t id, ambit_vec3_t position);

// The worker's commits, joined by straight lines.
ambit_vec3_t truth_at(uint64_t id, int64_t time_ns);
// The largest difference on any axis between that and what a float renderer was given.
double worst_error_m(uint64_t id);

typedef struct speeds {
    double least, most; // along x from frame to frame, in metres a second
} speeds_t;

speeds_t drawn_speeds(uint64_t id);

// F circles at 10 m from E, which passes through `place` at 5 m/s and carries the camera and the focus.
// Returns the worse error of the two over four seconds.
double error_around(ambit_vec3_t place, ambit_origin_mode_t mode);
