// What line of sight has decided about an entity, in words.
#pragma once

#include "gateway/core/interest/rules.h"

typedef struct sight_text {
    char text[192];
} sight_text_t;

// A sentence without its subject.
sight_text_t sight_text(sight_verdict_t verdict);
// A space and a sentence on why occluders do not hide the entity. Empty if its kind needs no sight.
sight_text_t sight_text_of_sent(const policy_t *policy, const entities_t *entities, uint32_t index);
