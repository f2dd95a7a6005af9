// What the manual's snippets of C take for granted: the game around them.
#include <ambit/client.h>
#include <ambit/frames.h>
#include <ambit/worker.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern ambit_client_t *client;
extern ambit_camera_t camera;
extern ambit_client_frame_t frame;
extern const uint8_t *token;
extern uint32_t keys;
extern uint64_t avatar;

extern ambit_worker_t *worker;
extern const ambit_worker_event_t *event;
extern const char *secret;
extern bool running;
extern size_t count;
extern uint64_t id, group, ids[];
extern uint64_t player, team, soldier, mine, spy, tower, scoreboard, target;
extern ambit_vec3f_t aim;
extern uint16_t kinds[];
extern ambit_pose_t absolute_pose, poses[];
extern ambit_body_state_t states[];

int fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void handle(const void *any_event);
void simulate(void);
void draw_model(uint16_t kind, const ambit_posef_t *pose);
void shift_particles_and_terrain(ambit_vec3_t shift);
void apply_to_engine(const ambit_frames_event_t *frames_event);
void step_every_scene(ambit_body_state_t *body_states);
