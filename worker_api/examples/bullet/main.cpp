// Stable single-precision physics 10,000 km from the origin. physics.cpp is the part to copy.
#include "measure.h"
#include "publish.h"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <getopt.h>

static const char HELP[] = R"(Usage: ambit-bullet [--publish [--dev] [--gateway HOST:PORT] [--for S]]

Simulates stacks of boxes and a projectile in single-precision Bullet, with Ambit's physics frames and
without, and prints how far each strays. The status is 1 unless frames make the difference.

  --publish            run in real time as a worker instead; the world needs rotation = quaternion
  --dev                use the development secret instead of AMBIT_AUTH_WORKER_SECRET
  --gateway HOST:PORT  the gateway's worker port (default 127.0.0.1:7401)
  --for S              stop after this many seconds (default 60)
)";

constexpr int EXIT_WRONG_CALL = 2;
constexpr double MAX_DURATION_S = 3600; // the projectile falls for ever, and leaves the far band in the end

static int wrong_call(const char *cause) {
    std::fprintf(stderr, "ambit-bullet: %s; see --help\n", cause);
    return EXIT_WRONG_CALL;
}

static int run(int argc, char **argv) {
    const option table[] = {
        {"publish", no_argument, nullptr, 'p'},       {"dev", no_argument, nullptr, 'd'},
        {"gateway", required_argument, nullptr, 'g'}, {"for", required_argument, nullptr, 'f'},
        {"help", no_argument, nullptr, 'h'},          {}};
    ambit_worker_options_t options = ambit_worker_defaults();
    bool publishing = false;
    const char *duration = "60";
    for (int code; (code = getopt_long(argc, argv, "h", table, nullptr)) != -1;) {
        if (code == 'p')
            publishing = true;
        else if (code == 'd')
            options.secret = ambit_dev_secret();
        else if (code == 'g')
            options.gateways = optarg;
        else if (code == 'f')
            duration = optarg;
        else
            return code == 'h' ? std::fputs(HELP, stdout) < 0 : wrong_call("cannot use that option");
    }
    if (optind < argc)
        return wrong_call("it takes only options");
    if (!publishing)
        return argc > 1 ? wrong_call("those options need --publish") : !measure();
    char *end;
    double duration_s = std::strtod(duration, &end);
    if (*end || !(duration_s > 0 && duration_s <= MAX_DURATION_S))
        return wrong_call("--for takes seconds, above 0 and up to 3600");
    publish(options, duration_s);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ambit-bullet: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
