#include "gateway/core/world/teams.h"

static entity_details_t *details_of(const entities_t *entities, uint64_t id) {
    return entity_at(entities, entities_find(entities, id))->details;
}

void teams_drop_lookout(entities_t *entities, uint32_t index) {
    entity_details_t *details = entity_at(entities, index)->details;
    if (!details || !details->is_lookout)
        return;
    details->is_lookout = false;
    if (details->next_lookout)
        details_of(entities, details->next_lookout)->previous_lookout = details->previous_lookout;
    if (details->previous_lookout)
        details_of(entities, details->previous_lookout)->next_lookout = details->next_lookout;
    else if (details->next_lookout)
        amb_map_put(&entities->lookouts, details->team, details->next_lookout);
    else
        amb_map_remove(&entities->lookouts, details->team);
}

static bool make_room(entities_t *entities, entity_t *entity, bool is_lookout) {
    if (!entity->details)
        entity->details = calloc(1, sizeof *entity->details);
    if (is_lookout && !entities->team_memo)
        entities->team_memo = calloc(TEAM_MEMO_SLOTS, sizeof *entities->team_memo);
    return entity->details &&
           (!is_lookout ||
            (entities->team_memo && amb_map_reserve(&entities->lookouts, entities->lookouts.count + 1)));
}

bool teams_set(entities_t *entities, uint32_t index, uint64_t team, bool is_lookout) {
    entity_t *entity = entity_at(entities, index);
    is_lookout = is_lookout && team && !entity->is_ghost;
    if (entity_team(entity) == team && (!team || entity->details->is_lookout == is_lookout))
        return true;
    if (!make_room(entities, entity, is_lookout))
        return false;
    teams_drop_lookout(entities, index);
    entity_details_t *details = entity->details;
    details->team = team;
    if (!is_lookout)
        return true;
    details->is_lookout = true;
    details->previous_lookout = 0;
    details->next_lookout = amb_map_get(&entities->lookouts, team);
    if (details->next_lookout)
        details_of(entities, details->next_lookout)->previous_lookout = entity->id;
    return amb_map_put(&entities->lookouts, team, entity->id);
}
