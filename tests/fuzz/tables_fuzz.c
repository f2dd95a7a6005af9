// Tables of movement. The first byte chooses the options.
#include "tests/fuzz/support/fuzz.h"

#include "grid/vec3.h"
#include "tools/table/table.h"

enum { WITH_FPS = 1, WITH_SCALE = 2, WITH_Z_UP = 4, SKIPPING = 8 };

// What is accepted can be played.
static void play(const trace_t *trace) {
    EXPECT(trace->movers.count && trace->duration_ns >= 0);
    for (size_t i = 0; i < trace->movers.count; i++) {
        const mover_t *mover = &trace->movers.items[i];
        ambit_pose_t pose = {0};
        EXPECT(mover->first->id && mover->first->time_ns >= 0 && mover->last->time_ns <= trace->duration_ns);
        mover_pose(mover, mover->first->time_ns + (mover->last->time_ns - mover->first->time_ns) / 2, &pose);
        EXPECT(amb_vec3_is_finite(pose.position) && isfinite(pose.rotation[0]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    table_options_t options = {.fps = data[0] & WITH_FPS ? 25 : 0,
                               .scale = data[0] & WITH_SCALE ? 1000 : 0,
                               .up = data[0] & WITH_Z_UP ? UP_Z : UP_UNKNOWN,
                               .skip_bad_rows = data[0] & SKIPPING};
    amb_buffer_t bytes = {0};
    trace_t trace = {0};
    complaint_t complaint = {0};
    EXPECT(amb_buffer_append(&bytes, data + 1, size - 1));
    if (table_parse(&bytes, &options, &(amb_log_t){0}, &trace, &complaint))
        play(&trace);
    else
        EXPECT(*complaint.text);
    trace_free(&trace);
    amb_array_free(&bytes);
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    static const char *const seeds[] = {
        "0time,id,x,y,z\n0,1,0,0,0\n1.5,1,2e3,0,-1\n0,2,5,5,5\n",
        "0\xef\xbb\xbf# a title\r\nTime;ID;X;Y;Z\r\n\r\n0,5;\"a;b\";1,25;0;3\r\n0,25;c;1;2;3\r\n",
        "1frame\tid\tx\ty\n10 \t3\t1.5\t2\n20\t3\t2.5\t2\n",
        "8time,mmsi,lat,lon\n2024-02-29T23:59:59.5Z,2,54.3,10.1\n2024-03-01 02:00+01:00,2,54,10\n",
        "6time id x y z\n13/02/2024 1 1 2 3\n14/02/2024 1 4 5 6\n",
    };
    return number < sizeof seeds / sizeof *seeds &&
           amb_buffer_append(seed, seeds[number], strlen(seeds[number]));
}
