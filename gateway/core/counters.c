#include "gateway/core/counters.h"

void histogram_add(histogram_t *histogram, double first_bound, double value) {
    int bucket = 0;
    for (; bucket < HISTOGRAM_BUCKETS - 1 && value > first_bound; bucket++)
        first_bound *= 2;
    histogram->buckets[bucket]++;
    histogram->sum += value;
}

static void add_histogram(histogram_t *total, const histogram_t *part) {
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        total->buckets[i] += part->buckets[i];
    total->sum += part->sum;
}

#define ADD_COUNTER(name, help) total->name += part->name;

void counters_absorb(counters_t *total, counters_t *part) {
    GATEWAY_COUNTERS(ADD_COUNTER)
    for (int i = 0; i < REFUSAL_KINDS; i++)
        total->refusals[i] += part->refusals[i];
    add_histogram(&total->round_trip_s, &part->round_trip_s);
    add_histogram(&total->view_size, &part->view_size);
    *part = (counters_t){0};
}
