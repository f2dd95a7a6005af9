// Preloaded into a gateway, makes Intel's cipher library fail to start, so that it seals with libsodium.
#include <stddef.h>
#include <stdint.h>

__attribute__((visibility("default"))) void *alloc_mb_mgr(uint64_t flags) {
    (void)flags;
    return NULL;
}
