// Opens a link's records, cuts them into frames, and hands each frame to the code that it is for. A commit
// that spans frames stays in the input until it is whole.
#pragma once

#include "gateway/core/workers/worker.h"

// `size` bytes have been put in the room of worker->input.
void frames_receive(worker_t *worker, size_t size);
