// Frames from a worker, as a gateway reads them.
#include "tests/fuzz/support/frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    feed_frames(data, size, AT_GATEWAY);
    return 0;
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    return record_frames(number, seed, AT_GATEWAY);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_frames(data, size, capacity, seed, &amb__link__to_gateway__descriptor);
}
