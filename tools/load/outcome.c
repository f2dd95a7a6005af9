#include "tools/load/outcome.h"

#include "tools/cli/numbers.h"

#include <inttypes.h>
#include <stdio.h>

void outcome_add(outcome_t *outcome, const client_thread_t *client_thread, double share) {
    const tally_t *start = &client_thread->at_start, *end = &client_thread->at_end;
    tally_t *measured = &outcome->measured;
    outcome->clients += client_thread->joined;
    outcome->turned_away += client_thread->turned_away;
    outcome->join_bytes += client_thread->join_bytes;
    outcome->updates += end->updates;
    if (end->most_resumes > outcome->most_resumes)
        outcome->most_resumes = end->most_resumes;
    outcome->view_checks += client_thread->audit.checks;
    outcome->views_lagging += client_thread->audit.lagging;
    outcome->view_errors += client_thread->audit.errors;
    measured->at_s += (end->at_s - start->at_s) * share;
    measured->updates += end->updates - start->updates;
    measured->enters += end->enters - start->enters;
    measured->leaves += end->leaves - start->leaves;
    measured->snapshots += end->snapshots - start->snapshots;
    measured->bytes += end->bytes - start->bytes;
    measured->bytes_sent += end->bytes_sent - start->bytes_sent;
    measured->payloads += end->payloads - start->payloads;
    measured->events += end->events - start->events;
    measured->resumes += end->resumes - start->resumes;
    // A gap from before the start may have been filled since.
    if (end->payloads_lost > start->payloads_lost)
        measured->payloads_lost += end->payloads_lost - start->payloads_lost;
}

static double ratio(uint64_t count, double per) {
    return per > 0 ? (double)count / per : 0;
}

static double client_kb_per_second(const outcome_t *outcome, uint64_t bytes) {
    return ratio(bytes, 1000 * outcome->measured.at_s * outcome->clients);
}

static double join_kb(const outcome_t *outcome) {
    return ratio(outcome->join_bytes, 1000.0 * outcome->clients);
}

static void print_shots(const shot_summary_t *shots) {
    printf("  shots       %.1f%% of %s rewound to within %d cm of where the target was drawn\n"
           "              median %.2f cm, p99 %.2f cm, worst %.2f cm; %" PRIu64 " not rewound\n",
           100 * shots->share_within_tolerance, count_text((double)shots->fired).text, SHOT_TOLERANCE_CM,
           100 * shots->median_m, 100 * shots->p99_m, 100 * shots->worst_m, shots->fired - shots->rewound);
}

void outcome_print(const outcome_t *outcome) {
    const tally_t *measured = &outcome->measured;
    printf("%s: %s clients among %s entities, measured for %.1f s\n", outcome->scenario.name,
           count_text(outcome->clients).text, count_text(outcome->scenario.entities).text, measured->at_s);
    printf("  updates     %s a second, %.2f bytes each\n",
           count_text(ratio(measured->updates, measured->at_s)).text,
           ratio(measured->bytes, (double)measured->updates));
    printf("  snapshots   %.1f a second for each client; %" PRIu64 " payloads lost, %" PRIu64 " resumes\n",
           ratio(measured->snapshots, measured->at_s * outcome->clients), measured->payloads_lost,
           measured->resumes);
    printf("  a client    %.1f kB/s down and %.1f up; %.0f kB to join\n",
           client_kb_per_second(outcome, measured->bytes),
           client_kb_per_second(outcome, measured->bytes_sent), join_kb(outcome));
    if (outcome->scenario.matches) {
        printf("  inputs      %.1f a second from each client\n",
               ratio(outcome->inputs, measured->at_s * outcome->clients));
        print_shots(&outcome->shots);
    }
    if (outcome->scenario.game)
        printf("  game        %s events and %s inputs delivered\n", count_text((double)measured->events).text,
               count_text((double)outcome->inputs).text);
    printf("  generator   %.0f%% of a core; %" PRIu64 " of %" PRIu64 " ticks late\n",
           measured->at_s > 0 ? 100 * outcome->cpu_s / measured->at_s : 0, outcome->late_ticks,
           outcome->ticks);
    printf("  views       %" PRIu64 " checked against brute force: %" PRIu64 " lagging, %" PRIu64 " errors\n",
           outcome->view_checks, outcome->views_lagging, outcome->view_errors);
}

static void print_count(const char *key, uint64_t value) {
    printf(", \"%s\": %" PRIu64, key, value);
}

static void print_real(const char *key, double value) {
    printf(", \"%s\": %.3f", key, value);
}

static void print_shots_json(const shot_summary_t *shots) {
    print_count("shots", shots->fired);
    print_count("shots_rewound", shots->rewound);
    printf(", \"rewind_share_within_3_cm\": %.6f", shots->share_within_tolerance);
    print_real("rewind_median_cm", 100 * shots->median_m);
    print_real("rewind_p99_cm", 100 * shots->p99_m);
    print_real("rewind_worst_cm", 100 * shots->worst_m);
}

void outcome_print_json(const outcome_t *outcome) {
    const tally_t *measured = &outcome->measured;
    printf("{\"scenario\": \"%s\"", outcome->scenario.name);
    print_count("entities", outcome->scenario.entities);
    print_count("clients", outcome->clients);
    print_count("updates", outcome->updates);
    print_count("view_checks", outcome->view_checks);
    print_count("views_lagging", outcome->views_lagging);
    print_count("view_errors", outcome->view_errors);
    print_count("turned_away", outcome->turned_away);
    print_count("most_resumes", outcome->most_resumes);
    print_real("join_seconds", outcome->join_s);
    print_real("join_kb", join_kb(outcome));
    print_real("seconds", measured->at_s);
    print_count("measured_updates", measured->updates);
    print_real("updates_per_second", ratio(measured->updates, measured->at_s));
    print_real("bytes_per_update", ratio(measured->bytes, (double)measured->updates));
    print_count("bytes", measured->bytes);
    print_real("down_kb_per_second", client_kb_per_second(outcome, measured->bytes));
    print_real("up_kb_per_second", client_kb_per_second(outcome, measured->bytes_sent));
    print_count("enters", measured->enters);
    print_count("leaves", measured->leaves);
    print_count("snapshots", measured->snapshots);
    print_count("payloads", measured->payloads);
    print_count("payloads_lost", measured->payloads_lost);
    print_count("resumes", measured->resumes);
    print_count("events", measured->events);
    print_count("inputs", outcome->inputs);
    print_count("ticks", outcome->ticks);
    print_count("late_ticks", outcome->late_ticks);
    print_real("cpu_seconds", outcome->cpu_s);
    if (outcome->scenario.matches)
        print_shots_json(&outcome->shots);
    puts("}");
}
