// Why amb_focus_make refused a game's focus, in words that both libraries give.
#pragma once

#include <ambit/error.h>
#include <ambit/narrow_focus.h>

static inline const char *amb_focus_fault(const ambit_narrow_focus_t *given, int error) {
    if (error == AMBIT_ELIMIT)
        return "a focus's kinds make at most 16 runs of consecutive numbers";
    if (error == AMBIT_ENOTFINITE)
        return "a focus has a number that is not finite";
    if (given->kind_count && !given->kinds)
        return "a focus has a kind_count, but its kinds are NULL";
    if (given->interval > AMBIT_MAX_TIER_INTERVAL)
        return "a focus's interval is at most 64 ticks";
    const ambit_focus_t *focus = &given->focus;
    if (focus->kind == AMBIT_FOCUS_BOX)
        return given->half_angle_rad != 0 ? "a box cannot be a cone" : "a box's min must not exceed its max";
    if (focus->kind != AMBIT_FOCUS_DISC && focus->kind != AMBIT_FOCUS_FOLLOW)
        return "a focus's kind is AMBIT_FOCUS_DISC, AMBIT_FOCUS_FOLLOW or AMBIT_FOCUS_BOX";
    if (focus->radius_m < 0)
        return "a focus's radius must not be negative";
    const ambit_vec3_t *way = &given->direction;
    if (focus->kind == AMBIT_FOCUS_DISC && way->x == 0 && way->y == 0 && way->z == 0)
        return "a cone needs a direction, unless it follows an entity";
    return "a cone's half-angle is in radians, from 0 to pi";
}
