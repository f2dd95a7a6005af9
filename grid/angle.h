// Angles in radians: wrapping them, and turning from one to another the short way round.
#pragma once

#include <math.h>

#define AMB_FULL_TURN 6.283185307179586

// Within half a turn of zero.
static inline double amb_wrap_angle(double angle) {
    return fabs(angle) <= AMB_FULL_TURN / 2 ? angle : remainder(angle, AMB_FULL_TURN);
}

// Measures from the nearer end, so that both ends come out exactly.
static inline float amb_mix_by(double from, double to, double change, double share) {
    return (float)(share < 0.5 ? from + change * share : to - change * (1 - share));
}

static inline float amb_mix_angle(double from, double to, double share) {
    return amb_mix_by(from, to, amb_wrap_angle(to - from), share);
}
