#include "pool/bias.h"

#include "heaprig/events.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/* Registering takes milliseconds once the process has a second thread, and no time before. */
__attribute__((constructor)) static void register_early(void) {
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

uint64_t hr_bias_new_token(void) {
    static _Atomic uint64_t last;
    return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) ? atomic_fetch_add(&last, 2) + 2
                                                                 : HR_BIAS_REVOKED;
}

typedef struct {
    uint64_t token;
    uint64_t start_ns; /* 0 if its thread has gone, or it was revoked before */
} revocation;

static void revoke_if_owner(hr_cache *cache, void *data) {
    revocation *wanted = data;
    if (atomic_load_explicit(&cache->head.token, memory_order_relaxed) != wanted->token) {
        return;
    }
    wanted->start_ns = hr_now_ns();
    atomic_store(&cache->head.token, HR_BIAS_REVOKED);
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
        hr_abort("the kernel refused a membarrier that it had registered");
    }
    while (atomic_load_explicit(&cache->head.counting, memory_order_acquire) != 0) {
        sched_yield();
    }
}

static void revoke_token(hr_thread *thread, uint64_t token) {
    if (thread && hr_cache_of(thread)->revoked_token == token) {
        return;
    }
    revocation wanted = {token, 0};
    hr_caches_visit(revoke_if_owner, &wanted);
    if (thread) {
        hr_cache_of(thread)->revoked_token = token;
        if (wanted.start_ns != 0) {
            hr_record_pause(thread, HR_PAUSE_OPERATION, wanted.start_ns);
        }
    }
}

bool hr_bias_swap(hr_thread *thread, hr_buffer_cell *cell, uint64_t state, uint64_t next) {
    /* A thread in native state passes NULL, and keeps its bias. */
    hr_thread *caller = thread ? thread : hr_thread_current();
    hr_pool_cache *cache = caller ? hr_pool_cache_of(caller) : NULL;
    if (cache && hr_cell_swap(cache, cell, state, next)) {
        return true;
    }
    uint64_t bias = atomic_load_explicit(&cell->bias, memory_order_acquire);
    if (bias == 0) {
        return atomic_compare_exchange_strong(&cell->state, &state, next);
    }
    revoke_token(cache ? caller : NULL, bias);
    atomic_compare_exchange_strong(&cell->bias, &bias, 0);
    return false;
}
