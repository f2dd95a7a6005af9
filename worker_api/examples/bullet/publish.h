// Runs the world in real time as a worker. Gateways get absolute doubles and never hear of a frame.
#pragma once

#include <ambit/worker.h>

// Throws if no gateway takes the poses.
void publish(ambit_worker_options_t options, double duration_s);
