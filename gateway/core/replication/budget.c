#include "gateway/core/replication/budget.h"

#include "base/durations.h"

#include <math.h>
#include <stdlib.h>

#define JUDGED_EVERY_NS (250 * AMB_MS)
// Over TCP a lost segment holds up all behind it for a round trip. Only a longer span tells that from a
// queue.
#define LOSSLESS_JUDGED_EVERY_NS AMB_SECOND
// A delay that even the quickest payload had, and that the gateway's own lateness cannot explain.
#define QUEUEING_NS (150 * AMB_MS)
#define BACKED_OFF_NS (10 * AMB_SECOND)
#define BACK_OFF 0.75
#define CLIMB 1.125
#define SLOW_CLIMB 1.02 // once a queue may have begun, since the signs of it come late
#define HEAVY_LOSS 0.1

enum {
    OUTCOMES_TO_JUDGE = 20,
    LOSS_FLOOR_SHARE = 32,    // a radio loses packets at any rate, so loss alone must not starve a client
    DELAY_FLOOR_BYTES = 4096, // a second
};

budget_t budget_start(uint32_t bytes_per_s, bool is_lossless, int64_t now_ns) {
    return (budget_t){.ceiling = bytes_per_s,
                      .rate = bytes_per_s,
                      .credit = bytes_per_s,
                      .refilled_ns = now_ns,
                      .granted_ns = now_ns,
                      .judged_ns = now_ns,
                      .judged_every_ns = is_lossless ? LOSSLESS_JUDGED_EVERY_NS : JUDGED_EVERY_NS,
                      .least_round_trip_ns = AMB_NEVER,
                      .base_round_trip_ns = AMB_NEVER};
}

void budget_set_ceiling(budget_t *budget, uint32_t bytes_per_s) {
    budget->rate = budget->rate == budget->ceiling ? bytes_per_s : fmin(budget->rate, bytes_per_s);
    budget->ceiling = bytes_per_s;
    budget->credit = fmax(budget->credit, -budget->rate);
}

static double used_rate(const budget_t *budget, int64_t now_ns) {
    return (double)budget->spent / amb_to_seconds(now_ns - budget->judged_ns);
}

// Backing off starts from what was really used, which may be far below the rate.
static void back_off(budget_t *budget, double floor, int64_t now_ns) {
    budget->backed_off_until_ns = now_ns + BACKED_OFF_NS;
    budget->rate = fmax(fmin(floor, budget->rate), BACK_OFF * fmin(budget->rate, used_rate(budget, now_ns)));
}

static void judge(budget_t *budget, int64_t now_ns) {
    if (now_ns - budget->judged_ns < budget->judged_every_ns || budget->least_round_trip_ns == AMB_NEVER)
        return;
    int64_t queueing_ns = budget->least_round_trip_ns - budget->base_round_trip_ns;
    bool enough_outcomes = budget->settled >= OUTCOMES_TO_JUDGE;
    if (queueing_ns > QUEUEING_NS) {
        back_off(budget, fmin(DELAY_FLOOR_BYTES, budget->ceiling / 4), now_ns);
        // If the path itself has grown longer, the base follows in a few seconds. A delay that is still
        // growing or shrinking is a queue, and following that would allow a longer queue each time.
        if (llabs(budget->least_round_trip_ns - budget->judged_round_trip_ns) < QUEUEING_NS / 4)
            budget->base_round_trip_ns += queueing_ns / 8;
    } else if (!enough_outcomes && budget->lost) {
        return;
    } else if (enough_outcomes && (double)budget->lost > HEAVY_LOSS * (double)budget->settled) {
        double floor = fmax(budget->ceiling / LOSS_FLOOR_SHARE, fmin(DELAY_FLOOR_BYTES, budget->ceiling / 4));
        back_off(budget, floor, now_ns);
    } else {
        // A rate that is mostly unused is not what keeps the path clear.
        double factor = used_rate(budget, now_ns) < budget->rate / 2 ? 2
                        : queueing_ns > QUEUEING_NS / 4              ? SLOW_CLIMB
                                                                     : CLIMB;
        budget->rate = fmin(budget->ceiling, budget->rate * factor);
    }
    budget->judged_ns = now_ns;
    budget->judged_round_trip_ns = budget->least_round_trip_ns;
    budget->spent = budget->settled = budget->lost = 0;
    budget->least_round_trip_ns = AMB_NEVER;
}

size_t budget_refill(budget_t *budget, int64_t period_ns, int64_t now_ns) {
    judge(budget, now_ns);
    int64_t elapsed_ns = now_ns - budget->refilled_ns;
    double earned = budget->credit + budget->rate * amb_to_seconds(elapsed_ns);
    double most = budget->rate * amb_to_seconds(amb_max_ns(period_ns, amb_min_ns(elapsed_ns, AMB_SECOND)));
    budget->credit = earned < most ? earned : most;
    budget->refilled_ns = now_ns;
    // Any debt is paid in a second, unless what may not wait takes every byte. The rest must not starve.
    if (budget->credit < 1 && now_ns - budget->granted_ns <= AMB_SECOND + period_ns)
        return 0;
    budget->granted_ns = now_ns;
    return budget->credit < 1 ? (size_t)most + 1 : (size_t)budget->credit;
}

// Debt is limited to a second, because what may not wait is sent whatever the credit.
void budget_spend(budget_t *budget, size_t bytes) {
    budget->spent += bytes;
    budget->credit -= (double)bytes;
    budget->credit = budget->credit < -budget->rate ? -budget->rate : budget->credit;
}

void budget_note_round_trip(budget_t *budget, int64_t at_least_ns, int64_t at_most_ns) {
    budget->least_round_trip_ns = amb_min_ns(budget->least_round_trip_ns, at_least_ns);
    budget->base_round_trip_ns = amb_min_ns(budget->base_round_trip_ns, at_most_ns);
}

void budget_note_outcomes(budget_t *budget, size_t settled, size_t lost) {
    budget->settled += settled;
    budget->lost += lost;
}
