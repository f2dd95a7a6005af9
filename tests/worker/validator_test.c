// The validators pass a healthy worker, and abort on one whose state has been damaged.
#include "tests/worker/rig.h"

#include "worker_api/calls/testing.h"
#include "worker_api/calls/worker.h"

#include <signal.h>

enum { PLAYER = 7, AVATAR = 1, OUT_OF_VIEW = 2, OFFERED = 3, REQUESTED = 4 };

static rig_t *busy_rig(void) {
    rig_t *rig = linked_rig(rig_options("a"));
    list_peer(rig, "b");
    join(rig->gateways, PLAYER, 100, 0);
    run_for(rig, 10);
    expect(rig, AMBIT_WORKER_PLAYER_JOINED);
    spawn(rig, AVATAR, 5);
    spawn(rig, OUT_OF_VIEW, 500);
    spawn(rig, OFFERED, 6);
    spawn(rig, REQUESTED, 7);
    ck_assert_int_eq(ambit_worker_set_avatar(rig->worker, NULL, PLAYER, AVATAR), 0);
    ck_assert_int_eq(ambit_worker_hand_over(rig->worker, OFFERED, "b", NULL, 0), 0);
    tick(rig);
    ck_assert_int_eq(ambit_worker_hand_over(rig->worker, REQUESTED, "b", NULL, 0), 0);
    return rig;
}

typedef enum damage {
    TORN_EVENT,
    OVERRUN_OUTPUT,
    STALE_REGION,
    UNINDEXED_OWNER,
    UNLISTED_MOVE,
    LEAKED_SLOT,
    UNWANTED_ENTITY_KNOWN,
    WANTED_ENTITY_UNSENT,
    WRONG_SUBSCRIPTION_HASH,
    UNLISTED_DIRTY_SEAT,
    ENTITY_WITHOUT_WORLD,
    MISPLACED_REQUEST,
    DANGLING_FORWARDING_ENTRY,
    UNRETAINED_WORLD,
    DAMAGE_COUNT,
} damage_t;

static void inflict(ambit_worker_t *worker, damage_t damage) {
    amb_world_t *world = worker->worlds.list.items[0];
    amb_store_t *store = &world->store;
    amb_subscriber_t *subscriber = world->subscribers.list.items[0];
    amb_slot_t avatar = amb_store_find(store, AVATAR), out_of_view = amb_store_find(store, OUT_OF_VIEW);
    switch (damage) {
    case TORN_EVENT:
        worker->report.inbox.filling.count -= 8;
        break;
    case OVERRUN_OUTPUT:
        subscriber->link->output.sealed = subscriber->link->output.frames.count + 1;
        break;
    case STALE_REGION:
        store->large.items[avatar].position.x = 1000;
        break;
    case UNINDEXED_OWNER:
        amb_store_entity(store, out_of_view)->owner = PLAYER;
        break;
    case UNLISTED_MOVE:
        store->hot.items[avatar].moved_tick = store->tick;
        break;
    case LEAKED_SLOT:
        store->free.count--;
        break;
    case UNWANTED_ENTITY_KNOWN:
        subscriber->marks.items[out_of_view] = AMB_MARK_KNOWN;
        break;
    case WANTED_ENTITY_UNSENT:
        subscriber->marks.items[avatar] = 0;
        break;
    case WRONG_SUBSCRIPTION_HASH:
        subscriber->regions.layers.items[0].keys.hash++;
        break;
    case UNLISTED_DIRTY_SEAT:
        amb_seat_find(&world->seats, PLAYER)->dirty = true;
        break;
    case ENTITY_WITHOUT_WORLD:
        amb_map_remove(&worker->worlds.by_entity, AVATAR);
        break;
    case MISPLACED_REQUEST:
        worker->handover.requests.list.items[0].id = AVATAR;
        break;
    case DANGLING_FORWARDING_ENTRY:
        worker->handover.pending.unanswered.count = 0;
        break;
    case UNRETAINED_WORLD:
        amb_world_release(world);
        break;
    case DAMAGE_COUNT:
        break;
    }
}

// This also shows that the aborts below come from the damage, and not from the rig.
START_TEST(a_healthy_worker_is_valid) {
    rig_t *rig = busy_rig();
    amb_worker_validate(rig->worker);
    ck_assert_uint_eq(status(rig).handovers_pending, 2);
    free_rig(rig);
}

START_TEST(a_damaged_worker_aborts) {
    rig_t *rig = busy_rig();
    inflict(rig->worker, (damage_t)_i);
    amb_worker_validate(rig->worker);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_healthy_worker_is_valid);
    tcase_add_loop_test_raise_signal(tests, a_damaged_worker_aborts, SIGABRT, 0, DAMAGE_COUNT);
}
