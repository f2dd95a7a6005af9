// Rigs with a seated player, and the handover of its avatar from one rig to another.
#pragma once

#include "tests/worker/rig.h"

enum { PLAYER = 7, AVATAR = 1, SESSION = 100 };

rig_t *seated_rig(ambit_worker_options_t options);
// Offers the avatar, with the seat, to the worker "b".
void give_avatar(rig_t *giver);
// The worker "a", just after give_avatar.
rig_t *giving_rig(void);
// Relays the latest letter of one rig to the other.
void pass_letter(const rig_t *from, rig_t *to);

// Polls, and takes every event. Lists those from players, as "message 1, input 2". Lives until the next call.
const char *delivered(rig_t *rig);
#define DELIVERED(rig, text) ck_assert_str_eq(delivered(rig), text)
