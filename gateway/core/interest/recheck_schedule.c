// The loops here have no branches, because those would be taken at random.
#include "gateway/core/interest/recheck_schedule.h"

// In whole blocks, which the compiler unrolls and turns into vector code.
static void list_due_slots(recheck_schedule_t *schedule, const view_t *view, const entities_t *entities,
                           uint8_t states, due_checks_t *due) {
    const view_t columns = *view;
    const uint8_t *traits = entities->traits.items;
    const uint16_t odometer = schedule->odometer;
    const size_t end = (columns.length + AMB_COLUMN_SPARE - 1) & ~(AMB_COLUMN_SPARE - 1u);
    // Sight can change in any tick. A change of groups makes an outlier, or makes every slot due.
    const bool reads_traits = !schedule->is_plain || entities->dirty.count || entities->has_sight_rules;
    const uint8_t due_traits =
        reads_traits ? TRAITS_DIRTY | (entities->has_sight_rules ? TRAIT_HAS_RULES : 0) : 0;
    uint8_t *restrict flags = due->flags.items, found = 0;
    for (size_t first = 0; reads_traits && first < end; first += AMB_COLUMN_SPARE)
        for (size_t slot = first; slot < first + AMB_COLUMN_SPARE; slot++)
            flags[slot] = traits[columns.entity[slot]];
    for (size_t slot = 0; slot < end; slot++) {
        uint8_t by_traits = flags[slot] & due_traits;
        found |= by_traits;
        flags[slot] =
            by_traits | (columns.state[slot] & states) | recheck_is_due(odometer, columns.check_at[slot]);
    }
    schedule->is_plain = !found;
    amb_list_flagged(flags, columns.length, UINT8_MAX, &due->slots);
}

static void take_due_outsiders(recheck_schedule_t *schedule, amb_u32s_t *due) {
    outsider_t *listed = schedule->outsiders.items;
    const uint16_t odometer = schedule->odometer;
    size_t count = schedule->outsiders.count, waiting = 0;
    for (size_t i = 0; i < count; i++) {
        outsider_t outsider = listed[i];
        due->items[i - waiting] = outsider.entity;
        listed[waiting] = outsider;
        waiting += !recheck_is_due(odometer, outsider.check_at);
    }
    due->count = count - waiting;
    schedule->outsiders.count = waiting;
}

void recheck_advance(recheck_schedule_t *schedule, view_t *view, const entities_t *entities, double shift_m,
                     bool all, int64_t now_ns, due_checks_t *due) {
    uint32_t shift = speed_bound_units(&entities->speed_bound, shift_m),
             travel = shift + speed_bound_travel(&entities->speed_bound);
    schedule->odometer = (uint16_t)(schedule->odometer + travel);
    schedule->until_search -= travel < schedule->until_search ? travel : schedule->until_search;
    // A shift beyond the limit may have been rounded down, so the odometer cannot vouch for any slot.
    for (uint32_t slot = 0; (all || shift > SPEED_MAX_LIMIT) && slot < view->length; slot++)
        view->check_at[slot] = schedule->odometer;
    bool linger_ends = now_ns >= schedule->linger_end_ns;
    if (linger_ends)
        schedule->linger_end_ns = AMB_NEVER;
    list_due_slots(schedule, view, entities, VIEW_RESTLESS | (linger_ends ? VIEW_LINGERING : 0), due);

    due->outsiders.count = 0;
    due->searches = !schedule->until_search || schedule->outsiders.count > schedule->max_outsiders ||
                    schedule->outsiders.count > entities->all.count;
    if (!due->searches)
        take_due_outsiders(schedule, &due->outsiders);
}
