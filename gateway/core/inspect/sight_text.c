#include "gateway/core/inspect/sight_text.h"

#include <inttypes.h>
#include <stdio.h>

sight_text_t sight_text(sight_verdict_t verdict) {
    sight_text_t out = {""};
    switch (verdict.reason) {
    case SIGHT_BLOCKED:
        (void)snprintf(out.text, sizeof out.text,
                       "is behind occluder %" PRIu64
                       ", wherever it and the player move in the look-ahead time.",
                       verdict.by);
        break;
    case SIGHT_NO_EYE:
        return (sight_text_t){"needs line of sight, and the player has no eye: no avatar, and no focus from "
                              "its worker that follows an entity."};
    case SIGHT_NO_LEVEL:
        return (sight_text_t){"needs line of sight, and a worker that may have occluders has yet to answer."};
    case SIGHT_CLEAR:
        return (sight_text_t){"is in line of sight, or may be within the look-ahead time."};
    case SIGHT_HEARD:
        return (sight_text_t){"is near enough to be heard, so occluders do not matter."};
    case SIGHT_SHARED:
        (void)snprintf(out.text, sizeof out.text,
                       "is out of the player's own sight, but entity %" PRIu64 " sees it for the team.",
                       verdict.by);
        break;
    case SIGHT_LATELY:
        return (sight_text_t){"has just gone out of sight, and leaves once the client has drawn that."};
    }
    return out;
}

sight_text_t sight_text_of_sent(const policy_t *policy, const entities_t *entities, uint32_t index) {
    sight_text_t out = {""};
    if (!policy->sight || !entity_kind_rules(entities, index)->needs_sight)
        return out;
    uint32_t exempt = rules_find_exempt(policy, entities, index);
    if (exempt == index)
        return (sight_text_t){" It is on the player's team, so occluders do not matter."};
    if (exempt)
        (void)snprintf(out.text, sizeof out.text,
                       " Its descendant, entity %" PRIu64
                       ", is on the player's team, so occluders do not matter.",
                       entity_at(entities, exempt)->id);
    else
        (void)snprintf(out.text, sizeof out.text, " It %.180s", sight_text(rules_sight(policy, index)).text);
    return out;
}
