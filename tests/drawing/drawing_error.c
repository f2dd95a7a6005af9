// Measures the drawn error against the distance from the origin, for several set-ups, and prints it as CSV
// for plot.py.
#include "tests/drawing/film/film.h"

typedef struct setup {
    const char *name;
    ambit_profile_t profile;
    amb_codec_t codec;
    ambit_origin_mode_t origin;
} setup_t;

static const setup_t SETUPS[] = {
    {"floats throughout", AMBIT_PROFILE_COMPACT, AMB_CODEC_EXACT, AMBIT_ORIGIN_NONE},
    {"doubles; no render origin", AMBIT_PROFILE_LARGE, AMB_CODEC_EXACT, AMBIT_ORIGIN_NONE},
    {"source codec", AMBIT_PROFILE_LARGE, AMB_CODEC_SOURCE, AMBIT_ORIGIN_CELL},
    {"Ambit's defaults", AMBIT_PROFILE_LARGE, AMB_CODEC_CELL, AMBIT_ORIGIN_CELL},
    {"exact codec; camera origin", AMBIT_PROFILE_LARGE, AMB_CODEC_EXACT, AMBIT_ORIGIN_CAMERA},
};

static double measure(const setup_t *setup, double distance_m) {
    fleet_begin(1);
    fleet.worlds[0].profile = setup->profile;
    fleet.worlds[0].codec = setup->codec;
    double error_m = error_around((ambit_vec3_t){distance_m, 0, 0}, setup->origin);
    end_filming();
    fleet_end();
    return error_m;
}

int main(void) {
    puts("setup,distance_m,error_m");
    for (size_t i = 0; i < sizeof SETUPS / sizeof *SETUPS; i++) {
        for (int thirds = 6; thirds <= 27; thirds++) {
            double distance_m = pow(10, thirds / 3.0);
            printf("%s,%.0f,%.3g\n", SETUPS[i].name, distance_m, measure(&SETUPS[i], distance_m));
        }
    }
    return 0;
}
