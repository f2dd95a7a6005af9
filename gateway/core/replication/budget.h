// How many bytes a client may be sent in a tick. The rate starts at the world's budget, backs off under loss
// or a growing delay, and climbs back when the path is clear.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct budget {
    double ceiling, rate; // bytes a second
    double credit;        // bytes; below 0 after a tick that overshot
    int64_t refilled_ns;
    int64_t granted_ns; // when a tick last had any bytes

    // The evidence since the rate was last judged.
    int64_t judged_ns, judged_every_ns;
    size_t spent, settled, lost;
    int64_t least_round_trip_ns;

    int64_t judged_round_trip_ns; // least_round_trip_ns at the last judgement
    int64_t base_round_trip_ns;   // of the empty path
    int64_t backed_off_until_ns;  // some seconds after it last had to back off
} budget_t;

budget_t budget_start(uint32_t bytes_per_s, bool is_lossless, int64_t now_ns);
// A rate that the path has not forced down follows the ceiling at once.
void budget_set_ceiling(budget_t *budget, uint32_t bytes_per_s);
// The bytes that this tick may use. A late tick gets those of the ticks that it stands for, up to a second's.
size_t budget_refill(budget_t *budget, int64_t period_ns, int64_t now_ns);
void budget_spend(budget_t *budget, size_t bytes);

// The gateway's own lateness blurs a round trip: the path took between `at_least_ns` and `at_most_ns`.
void budget_note_round_trip(budget_t *budget, int64_t at_least_ns, int64_t at_most_ns);
void budget_note_outcomes(budget_t *budget, size_t settled, size_t lost);
