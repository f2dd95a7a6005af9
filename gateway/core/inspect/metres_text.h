// Distances as an explanation prints them: without an exponent, and never so rounded that a distance seems to
// lie on the wrong side of a limit.
#pragma once

typedef struct metres_text {
    char text[64];
} metres_text_t;

// A radius, range or margin, with the fewest decimals that give the same float.
metres_text_t limit_text(double limit_m);
// How many decimals to give a distance that is compared with `limit_m`, and is `beyond_m` past a boundary:
// at least two, and as many as show the limit and the first digit of a positive `beyond_m`.
int distance_decimals(double limit_m, double beyond_m);
// A positive distance never prints as zero.
metres_text_t distance_text(double distance_m, int decimals);
