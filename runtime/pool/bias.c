#include "pool/bias.h"

#include "base/numbers.h"
#include "direct/fence.h"
#include "heaprig/events.h"

enum { MOST_DOUBLINGS = 10 };

void hr_bias_renew(hr_cache *cache) {
    static _Atomic uint64_t last_token = HR_NO_BIAS;
    if (atomic_load(&cache->head.token) != HR_NO_BIAS || cache->sweeps_until_token-- > 0) {
        return;
    }
    cache->sweeps_until_token = 1U << HR_MIN(cache->tokens, (uint32_t)MOST_DOUBLINGS);
    cache->tokens++;
    if (hr_fence_is_available()) {
        atomic_store(&cache->head.token, atomic_fetch_add(&last_token, 1) + 1);
    }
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
    atomic_store(&cache->head.token, HR_NO_BIAS);
    hr_fence_await(&cache->head.counting);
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
    if (cache && hr_pool_cell_swap(cache, cell, state, next) != HR_SWAP_FAILED) {
        return true;
    }
    uint64_t bias = atomic_load_explicit(&cell->bias, memory_order_acquire);
    if (bias == HR_NO_BIAS) {
        return atomic_compare_exchange_strong(&cell->state, &state, next);
    }
    revoke_token(cache ? caller : NULL, bias);
    atomic_compare_exchange_strong(&cell->bias, &bias, HR_NO_BIAS);
    return false;
}
