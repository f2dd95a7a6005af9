#include "gateway/core/interest/verdict.h"

#include "gateway/core/world/regions.h"

#include <string.h>

bool verdict_reserve(verdict_t *verdict, size_t entities) {
    size_t room = entities + BLOCK_POINTS;
    if (!amb_array_reserve(&verdict->marks, room))
        return false;
    for (; verdict->marks.count < room; verdict->marks.count++)
        verdict->marks.items[verdict->marks.count] = (mark_t){0};
    // An entity that leaves and enters in one tick has two handles among the unusual.
    return amb_array_reserve(&verdict->unusual, 2 * room) && amb_array_reserve(&verdict->leaving, room) &&
           amb_array_reserve(&verdict->owned, room) && amb_array_reserve(&verdict->arrivals, room) &&
           amb_array_reserve(&verdict->found, room) && amb_array_reserve(&verdict->ranking, room);
}

void verdict_clear(verdict_t *verdict) {
    if (!++verdict->stamp) {
        memset(verdict->marks.items, 0, verdict->marks.count * sizeof(mark_t));
        verdict->stamp = 1;
    }
    verdict->unusual.count = verdict->leaving.count = verdict->owned.count = 0;
    verdict->arrivals.count = 0;
    verdict->view_searches = 0;
    verdict->marks_whole_view = false;
}

void verdict_add_arrival(verdict_t *verdict, const entities_t *entities, uint32_t root) {
    if (verdict_mark(verdict, root) & MARK_ARRIVING)
        return;
    verdict_add_mark(verdict, root, MARK_ARRIVING);
    amb_prefetch_span(AMB_L2, entity_at(entities, root), sizeof(entity_t));
    amb_prefetch(AMB_L2, &entities->records.items[root]);
    append(&verdict->arrivals, (ranked_t){.index = root});
}

void verdict_free(verdict_t *verdict) {
    agenda_free(&verdict->agenda);
    amb_array_free(&verdict->marks);
    amb_array_free(&verdict->unusual);
    amb_array_free(&verdict->leaving);
    amb_array_free(&verdict->owned);
    amb_array_free(&verdict->arrivals);
    amb_array_free(&verdict->found);
    amb_array_free(&verdict->ranking);
}
