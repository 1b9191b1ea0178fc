#include "direct/fence.h"

#include "base/wait.h"

#include <linux/membarrier.h>

static bool membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool hr_fence_is_available(void) {
    return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

/* Registering takes milliseconds once the process has a second thread, and no time before. */
__attribute__((constructor)) static void register_early(void) {
    hr_fence_is_available();
}

void hr_fence_await(const _Atomic uint32_t *busy) {
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
        hr_abort("the kernel refused a membarrier that it had registered");
    }
    for (uint32_t rounds = 0; atomic_load_explicit(busy, memory_order_acquire) != 0;) {
        hr_back_off(&rounds);
    }
}
