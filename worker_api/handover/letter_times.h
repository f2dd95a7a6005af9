// Takes the times in a letter from its sender's clock to this worker's.
#pragma once

#include "proto/handover.pb-c.h"

// This worker's latest commit: its time on the game's clock, or 0, and when it was made.
typedef struct amb_last_commit {
    int64_t time_ns, made_ns;
    uint64_t epoch; // the epoch clock's reading then
} amb_last_commit_t;

// Adds the skew that the gateway has measured between the two workers.
void amb_letter_shift_times(const Amb__Handover__Letter *letter, int64_t skew_ns);
// The time of an offer's poses, unless a clock has stepped since the offer was made and the time is far out.
// Then the latest commit's time stands in, so that the game does not advance the family by hours.
int64_t amb_offer_time_ns(const Amb__Handover__Offer *offer, amb_last_commit_t last, int64_t now_ns);
// On the clock of `now_ns`. The ages in an offer count from then, and a partition may have held it up.
int64_t amb_offer_made_ns(const Amb__Handover__Offer *offer, amb_last_commit_t last, int64_t now_ns);
