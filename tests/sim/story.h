// Short words for the things that tests do to a fleet and ask of it. Positions are (x, z) on the ground.
// A call that the libraries refuse fails the test.
#pragma once

#include "tests/sim/fleet.h"
#include "tests/support/suite.h"

#include <math.h>

// The usual cast, which `stage` fills in. Entities get the small ids from E on.
extern sim_gateway_t *G;
extern sim_worker_t *W;
extern sim_client_t *C;
enum { E = 1, F = 2, PLAYER = 7, AVATAR = AVATAR_IDS + PLAYER };

// Gives every test of the case a fresh fleet, seeded by AMBIT_SEED or 1.
void use_fleet(TCase *tests);
// One gateway and one linked worker.
void stage_servers(void);
// The same, and a client with free focus and a complete view, which looks from (0, 0).
void stage(void);
// The same, but the worker makes avatars, and the client's default focus follows its own.
void stage_with_avatar(void);
// The same with a second gateway, which it returns. The client is on G.
sim_gateway_t *stage_two_gateways(void);
// Adds a client, and waits until its view is complete.
sim_client_t *join(ambit_claims_t claims);
ambit_claims_t claims_in_group(uint64_t player, uint64_t group);
ambit_claims_t claims_in_world(uint64_t player, const char *world);

ambit_vec3_t at(double x, double z);
void spawn_in(sim_worker_t *worker, const char *world, uint64_t id, double x, double z);
void spawn(sim_worker_t *worker, uint64_t id, double x, double z);
// At (x, z) from the parent.
void spawn_child(sim_worker_t *worker, uint64_t id, uint64_t parent, double x, double z);
// Ids from `first` on, at random between two distances from (0, 0).
void spawn_ring(sim_worker_t *worker, uint64_t first, size_t count, double near_m, double far_m);
void move(sim_worker_t *worker, uint64_t id, double x, double z);
// Moves each by up to 10 cm, to and fro.
void jiggle(sim_worker_t *worker, uint64_t first, size_t count);
void destroy(sim_worker_t *worker, uint64_t id);
void restrict_to(sim_worker_t *worker, uint64_t id, uint64_t group);
void hide_from(sim_worker_t *worker, uint64_t id, uint64_t player);
void set_text(sim_worker_t *worker, uint64_t id, uint32_t index, const char *text);
// Reliably, to those who see it.
void emit_from(sim_worker_t *worker, uint64_t id, uint32_t kind);
ambit_pose_t worker_pose(const sim_worker_t *worker, uint64_t id);

ambit_focus_t disc(double x, double z, double radius_m);
ambit_focus_t follow(uint64_t id, double radius_m);
ambit_focus_t box(double min_x, double min_z, double max_x, double max_z);
#define LOOK(client, ...)                                                                                    \
    MUST(ambit_client_set_foci((client)->api, (ambit_focus_t[]){__VA_ARGS__},                                \
                               sizeof((ambit_focus_t[]){__VA_ARGS__}) / sizeof(ambit_focus_t)))

const sighting_t *seen(const sim_client_t *client, uint64_t id);
bool sees(const sim_client_t *client, uint64_t id);
// Composed with its ancestors, and to within 2 mm.
bool sees_at(const sim_client_t *client, uint64_t id, double x, double z);
// Where the worker has them, to within 2 mm.
bool sees_all_in_place(const sim_client_t *client, const sim_worker_t *worker, uint64_t first, size_t count);
bool has_text(const sim_client_t *client, uint64_t id, uint32_t index, const char *text);
bool has_field(const sim_client_t *client, uint64_t id, uint32_t index);
bool is_complete(const sim_client_t *client);

size_t count_heard(const sim_client_t *client, ambit_client_event_type_t type);
// Counted from 0, among those of the type. Fails the test if there is none. Lives until the next step.
const client_news_t *nth_heard(const sim_client_t *client, ambit_client_event_type_t type, size_t n);
// Runs for that long, and returns how many bytes the gateways sent the client.
uint64_t bytes_sent_during(const sim_client_t *client, double duration_s);
// From now on, the test fails if a payload for the client holds this text. One text for all clients.
void forbid_on_the_wire(sim_client_t *client, const char *text);

#define ASSERT_STAYS(client, id, enter_count, leave_count)                                                   \
    ck_assert_msg(                                                                                           \
        (int)seen(client, id)->enters == (enter_count) && (int)seen(client, id)->leaves == (leave_count),    \
        "entity %" PRIu64 " entered %u times and left %u times, not %d and %d", (uint64_t)(id),              \
        seen(client, id)->enters, seen(client, id)->leaves, (int)(enter_count), (int)(leave_count))

// Over five seconds, the client decodes no pose and is sent no more than one that looks at nothing.
void assert_costs_nothing(sim_client_t *client);
