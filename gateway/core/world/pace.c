#include "gateway/core/world/pace.h"

static const int64_t MAX_STRIDE_NS = 1100 * AMB_MS; // a second, and some jitter
static const int64_t MAX_GAP_NS = 10 * AMB_SECOND;
enum { FIRST_TICKS = 4 };

void pace_note_departure(entities_t *entities, uint32_t index, int64_t time_ns) {
    entity_t *entity = entity_at(entities, index);
    if (entity->departed_tick == entities->tick && entity->departed_ns && entity->departed_ns <= time_ns)
        return;
    entity->departed_tick = entities->tick;
    entity->departed_ns = time_ns;
}

// A game that moves entities by its clock has gaps that differ by a tick.
static bool is_regular(const body_t *body, uint32_t gap) {
    uint32_t least = gap < body->last_gap ? gap : body->last_gap, most = gap + body->last_gap - least;
    return least && most - least <= least / 4 + (body->stride || least < 4);
}

void pace_note_pause(entities_t *entities, uint32_t index, const host_tick_t *tick) {
    body_t *body = body_at(entities, index);
    uint32_t gap = tick->number - body->moved_at;
    int64_t time_ns = amb_tame_time(tick->time_ns), previous_ns = amb_tame_time(tick->previous_ns),
            moved_ns = amb_tame_time(body->time_ns);
    bool is_short = gap <= UINT8_MAX && time_ns - moved_ns <= MAX_STRIDE_NS;
    if (is_short && is_regular(body, gap))
        body->stride = (uint8_t)(gap > body->last_gap ? gap : body->last_gap);
    else if (gap < body->stride)
        body->stride = (uint8_t)gap;
    body->last_gap = is_short ? (uint8_t)gap : 0;
    int64_t tick_ns = amb_clamp_ns(time_ns - previous_ns, 0, MAX_GAP_NS);
    if (gap <= body->stride)
        pace_note_departure(entities, index, moved_ns);
    else if (previous_ns)
        pace_note_departure(entities, index, time_ns - tick_ns * (body->stride ? body->stride : 1));
}

void pace_change_host(body_t *body, const host_t *host, const host_tick_t *tick) {
    int64_t paused_ns =
        amb_clamp_ns(amb_tame_time(tick->time_ns) - amb_tame_time(body->time_ns), 0, MAX_GAP_NS);
    int64_t ticks = host->gap_ns ? (paused_ns + host->gap_ns / 2) / host->gap_ns : 0;
    body->moved_at = tick->number - (uint32_t)amb_min_ns(ticks, UINT16_MAX);
}

void pace_note_commit(entities_t *entities, host_t *host, bool is_tick, int64_t period_ns) {
    host->ticks += is_tick;
    host->tick_time_ns = host->time_ns;
    if (!host->clock || (!is_tick && host->gap_ns))
        return;
    int64_t gap_ns = amb_clamp_ns(host->clock->gap_ns, 0, MAX_GAP_NS);
    host->gap_ns = host->ticks > FIRST_TICKS ? amb_min_ns(gap_ns, host->last_gap_ns) : gap_ns;
    host->last_gap_ns = gap_ns;
    if (host->ticks > FIRST_TICKS || host->gap_ns <= amb_max_ns(host->told_gap_ns, period_ns) + period_ns / 4)
        return;
    host->told_gap_ns = host->gap_ns;
    for (uint32_t index = 1; host->entities && index < entities->all.count; index++)
        if (body_at(entities, index)->authority == host)
            entities_mark_dirty(entities, index, TRAIT_REDEFINED);
}
