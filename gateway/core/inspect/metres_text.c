#include "gateway/core/inspect/metres_text.h"

#include <math.h>
#include <stdio.h>

enum { MIN_DECIMALS = 2, MAX_DECIMALS = 9 };

static double rounded(double metres, int decimals) {
    return round(metres * pow(10, decimals)) / pow(10, decimals);
}

static int limit_decimals(double limit_m) {
    int decimals = 0;
    while (decimals < MAX_DECIMALS && (float)rounded(limit_m, decimals) != (float)limit_m)
        decimals++;
    return decimals;
}

metres_text_t limit_text(double limit_m) {
    return distance_text(limit_m, limit_decimals(limit_m));
}

int distance_decimals(double limit_m, double beyond_m) {
    int decimals = limit_decimals(limit_m) > MIN_DECIMALS ? limit_decimals(limit_m) : MIN_DECIMALS;
    while (decimals < MAX_DECIMALS && beyond_m > 0 && beyond_m * pow(10, decimals) < 0.95)
        decimals++;
    return decimals;
}

metres_text_t distance_text(double distance_m, int decimals) {
    metres_text_t metres;
    (void)snprintf(metres.text, sizeof metres.text, "%.*f", decimals,
                   distance_m > 0 ? fmax(distance_m, pow(10, -decimals)) : distance_m);
    return metres;
}
