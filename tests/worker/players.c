#include "tests/worker/players.h"

rig_t *seated_rig(ambit_worker_options_t options) {
    rig_t *rig = linked_rig(options);
    join(rig->gateways, PLAYER, SESSION, 0);
    run_for(rig, 10);
    expect(rig, AMBIT_WORKER_PLAYER_JOINED);
    spawn(rig, AVATAR, 5);
    ck_assert_int_eq(ambit_worker_set_avatar(rig->worker, NULL, PLAYER, AVATAR), 0);
    tick(rig);
    HEARD(rig->gateways, "entity 1, seat 100 in 0 groups");
    return rig;
}

void give_avatar(rig_t *giver) {
    list_peer(giver, "b");
    ck_assert_int_eq(ambit_worker_hand_over(giver->worker, AVATAR, "nobody", NULL, 0), AMBIT_ENOTFOUND);
    ck_assert_int_eq(ambit_worker_hand_over(giver->worker, AVATAR, "b", "bag", 4), 0);
    tick(giver);
    HEARD(giver->gateways, "handed over 1, offer to b");
    expect(giver, AMBIT_WORKER_ENTITY_DEPARTED);
    expect(giver, AMBIT_WORKER_PLAYER_DEPARTED);
}

rig_t *giving_rig(void) {
    rig_t *giver = seated_rig(rig_options("a"));
    give_avatar(giver);
    return giver;
}

void pass_letter(const rig_t *from, rig_t *to) {
    Amb__Link__Relay relay = AMB__LINK__RELAY__INIT;
    relay.from = (char *)ambit_worker_name(from->worker);
    relay.body = (ProtobufCBinaryData){from->gateways->letter.count, from->gateways->letter.items};
    SEND(to->gateways, RELAY, &relay);
    run_for(to, 10);
}

const char *delivered(rig_t *rig) {
    static char list[TRANSCRIPT_BYTES];
    list[0] = 0;
    run_for(rig, 10);
    for (ambit_worker_event_t event; ambit_worker_next_event(rig->worker, &event);) {
        bool is_input = event.type == AMBIT_WORKER_INPUT;
        size_t used = strlen(list);
        if (is_input || event.type == AMBIT_WORKER_MESSAGE)
            snprintf(list + used, sizeof list - used, "%s%s %u", used ? ", " : "",
                     is_input ? "input" : "message", is_input ? event.input : event.data[0]);
    }
    return list;
}
