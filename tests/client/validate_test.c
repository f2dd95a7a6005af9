// The validator accepts a client in the middle of everything, and aborts on each kind of damage.
#include "tests/client/scripted/scripted.h"

#include "client_api/client.h"

#include <signal.h>

enum { CART = 1, RIDER = 2 };

typedef enum damage {
    CHILD_COUNT,
    PARENT_CYCLE,
    HANDLE,
    STALE_COUNT,
    ID_MAP,
    QUEUED_UPDATE,
    FIELD_MASK,
    EVENT_OFFSET,
    REFERENCE_COUNT,
    TRACK_PARENT,
    LEG_TIME,
    CLOCK_TARGET,
    JUMP_NUMBER,
    INPUT_NUMBER,
    UNCONFIRMED_COUNT,
    STREAM_OFFSET,
    EARLY_SEGMENT,
    ACK_DEADLINE,
    SESSION_STATE,
    DAMAGES
} damage_t;

// With a family, a field, unread events, and input and a message that the gateway has not acknowledged.
static void make_busy(void) {
    connect_client(1);
    STATE(A, {.handle = 1, .id = CART}, {.handle = 2, .id = RIDER, .parent = 1, .fields = {"hat"}});
    ck_assert_int_eq(ambit_client_set_foci(client, &(ambit_focus_t){.kind = AMBIT_FOCUS_FOLLOW}, 1), 0);
    run_ms(50);
    A->deaf = true;
    ck_assert_int_eq(ambit_client_send_input(client, 0, "a", 1), 1);
    ck_assert_int_eq(ambit_client_send_input(client, 0, "b", 1), 2);
    ck_assert_int_eq(ambit_client_send_message(client, 0, "use", 3), 0);
    send_pose(A, 1, 5, world_ns());
    ck_assert_int_eq(ambit_client_poll(client), 0);
}

static void inflict(damage_t damage) {
    amb_replica_t *replica = &client->replica;
    amb_view_t *view = &replica->view;
    amb_entity_t *cart = amb_view_find(view, CART), *rider = amb_view_find(view, RIDER);
    amb_connection_t *connection = client->session.current;
    switch (damage) {
    case CHILD_COUNT:
        cart->child_count--, rider->child_count++;
        break;
    case PARENT_CYCLE:
        cart->parent = rider, rider->child_count++;
        break;
    case HANDLE:
        view->handles.items[0] = cart;
        break;
    case STALE_COUNT:
        view->stale_count++;
        break;
    case ID_MAP:
        amb_map_remove(&view->by_id, RIDER);
        break;
    case QUEUED_UPDATE:
        view->poses.items[cart->handle].queued_update = 0;
        break;
    case FIELD_MASK:
        rider->fields.present |= 1 << 5;
        break;
    case EVENT_OFFSET:
        replica->events.bytes.count--;
        break;
    case REFERENCE_COUNT:
        cart->track->reference_count++;
        break;
    case TRACK_PARENT:
        rider->track->leg.parent = NULL, cart->track->reference_count--;
        break;
    case LEG_TIME:
        cart->track->leg.last_ns++;
        break;
    case CLOCK_TARGET:
        replica->scene.clock.target_ns++;
        break;
    case JUMP_NUMBER:
        replica->foci.wanted.jump_number = 0;
        break;
    case INPUT_NUMBER:
        connection->inputs->list.items[1].number++;
        break;
    case UNCONFIRMED_COUNT:
        client->session.outbox.unconfirmed++;
        break;
    case STREAM_OFFSET:
        connection->outgoing.next++, connection->outgoing.sent--;
        break;
    case EARLY_SEGMENT:
        connection->incoming.early_mask = 1;
        break;
    case ACK_DEADLINE:
        connection->unacked_payloads = 1, connection->ack_by_ns = AMB_NEVER;
        break;
    case SESSION_STATE:
        client->session.state = AMBIT_CLIENT_STATE_RESUMING;
        break;
    case DAMAGES:
        break;
    }
}

START_TEST(a_busy_client_is_valid_and_validating_changes_nothing) {
    make_busy();
    amb_client_validate(client);
    amb_client_validate(client);
    ck_assert_uint_eq(amb_view_find(&client->replica.view, CART)->child_count, 1);
    ck_assert_uint_eq(amb_view_find(&client->replica.view, CART)->track->reference_count, 1);
}
END_TEST

START_TEST(each_kind_of_damage_aborts) {
    make_busy();
    inflict((damage_t)_i);
    amb_client_validate(client);
}
END_TEST

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_test(tests, a_busy_client_is_valid_and_validating_changes_nothing);
    tcase_add_loop_test_raise_signal(tests, each_kind_of_damage_aborts, SIGABRT, 0, DAMAGES);
}
