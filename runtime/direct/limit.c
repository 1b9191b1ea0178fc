#include "direct/limit.h"

#include "direct/batch.h"
#include "direct/ledger.h"
#include "heaprig/cleaner.h"
#include "heaprig/direct.h"
#include "heaprig/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

enum { LAST_SLEEP_MS = 256, PACE_STEP_BYTES = 4 << 20, PACE_FULL_STEP_BYTES = 16 << 20 };

static size_t limit;
static bool paced;
static hr_limit_reclaimer *reclaimers[HR_PART_COUNT];
static size_t (*stranded_bytes)(void);

/* One thread at a time makes room, and others reserve nothing meanwhile. Otherwise they could take
 * all that it frees and turn it into new garbage, and it would fail with room to be had. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool turn_taken;
static _Thread_local bool my_turn;
_Atomic bool hr_limit_used_since_collection;

/* Direct bytes at which pacing collects next, and (under `turn`) collects the whole heap. */
static _Atomic size_t pace_trigger;
static size_t pace_full_trigger;

void hr_limit_start(void) {
    limit = hr_runtime_ergonomics()->direct_limit;
    hr_limit_set_paced(false);
}

void hr_direct_set_limit(size_t bytes) {
    limit = bytes;
}

size_t hr_limit_bytes(void) {
    return limit;
}

void hr_limit_set_reclaimer(hr_part_id part, hr_limit_reclaimer *reclaimer) {
    reclaimers[part] = reclaimer;
}

bool hr_limit_is_closed(void) {
    return HR_UNLIKELY(atomic_load_explicit(&turn_taken, memory_order_relaxed)) && !my_turn;
}

void hr_limit_set_stranded(size_t (*count_bytes)(void)) {
    stranded_bytes = count_bytes;
}

static size_t limit_with_allowance(void) {
    size_t allowance = stranded_bytes ? hr_less(stranded_bytes(), limit / 8) : 0;
    return limit + HR_MIN(allowance, SIZE_MAX - limit);
}

bool hr_limit_is_overdrawn(void) {
    return hr_ledger_read(&hr_ledger.reserved) > limit;
}

bool hr_limit_has_room(size_t bytes) {
    return bytes <= hr_less(limit_with_allowance(), hr_ledger_read(&hr_ledger.reserved));
}

HR_INLINE bool try_reserve(size_t bytes, size_t ceiling) {
    if (hr_limit_is_closed()) {
        return false;
    }
    size_t reserved = hr_ledger_read(&hr_ledger.reserved);
    do {
        if (bytes > hr_less(ceiling, reserved)) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&hr_ledger.reserved, &reserved, reserved + bytes));
    hr_limit_note_use();
    return true;
}

static __attribute__((noinline)) bool try_overdraft(size_t bytes) {
    return try_reserve(bytes, limit_with_allowance());
}

bool hr_limit_try_reserve(size_t bytes) {
    return try_reserve(bytes, limit) || try_overdraft(bytes);
}

bool hr_limit_try_reserve_pages(size_t bytes) {
    return try_reserve(bytes, limit);
}

void hr_limit_unreserve(size_t bytes) {
    atomic_fetch_sub(&hr_ledger.reserved, bytes);
}

static void begin_turn(hr_thread *thread) {
    hr_native_enter(thread);
    pthread_mutex_lock(&turn);
    hr_native_leave(thread);
    my_turn = true;
    atomic_store(&turn_taken, true);
}

static void end_turn(void) {
    atomic_store(&turn_taken, false);
    my_turn = false;
    pthread_mutex_unlock(&turn);
}

static void sleep_natively(hr_thread *thread, long milliseconds) {
    struct timespec left = {0, milliseconds * 1000000};
    hr_native_enter(thread);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
    hr_native_leave(thread);
}

static hr_status attempt_after_cleaners(hr_thread *thread, hr_limit_attempt *attempt, void *data) {
    hr_cleaner_drain(thread);
    hr_status status = attempt(data);
    /* Backwards, so that the pool, whose reclaimer stops the threads, comes last. */
    for (size_t part = HR_PART_COUNT; part-- > 0 && status != HR_OK;) {
        if (reclaimers[part]) {
            reclaimers[part](thread);
            status = attempt(data);
        }
    }
    return status;
}

/* A later round collects only if there can be new garbage, so a thread alone collects once. */
static hr_status make_room(hr_thread *thread, bool first_round, hr_limit_attempt *attempt,
                           void *data) {
    begin_turn(thread);
    hr_status status = attempt_after_cleaners(thread, attempt, data);
    if (status != HR_OK && (first_round || atomic_load(&hr_limit_used_since_collection))) {
        hr_collect(thread, paced ? HR_COLLECT_FULL : HR_COLLECT_EXPLICIT);
        status = attempt_after_cleaners(thread, attempt, data);
        atomic_store(&hr_limit_used_since_collection, status == HR_OK);
    }
    end_turn();
    return status;
}

static hr_status back_off(hr_thread *thread, size_t size, hr_limit_attempt *attempt, void *data) {
    uint64_t start_ns = hr_now_ns();
    hr_status status = make_room(thread, true, attempt, data);
    for (long ms = 1; ms <= LAST_SLEEP_MS && status == HR_OUT_OF_DIRECT_MEMORY; ms *= 2) {
        sleep_natively(thread, ms);
        status = make_room(thread, false, attempt, data);
    }
    hr_record_pause(thread, HR_PAUSE_DIRECT_BACKOFF, start_ns);
    if (status == HR_OUT_OF_DIRECT_MEMORY) {
        hr_set_error(
            "Cannot reserve %zu bytes of direct buffer memory (allocated: %zu, limit: %zu)", size,
            hr_native_read(HR_NATIVE_DIRECT).bytes + hr_native_read(HR_NATIVE_POOL).bytes, limit);
    }
    return status;
}

hr_status hr_limit_obtain(hr_thread *thread, size_t size, hr_limit_attempt *attempt, void *data) {
    hr_status status = attempt(data);
    return status != HR_OK ? back_off(thread, size, attempt, data) : status;
}

void hr_limit_set_paced(bool on) {
    paced = on;
    atomic_store(&pace_trigger, PACE_STEP_BYTES);
    pace_full_trigger = PACE_FULL_STEP_BYTES;
}

static size_t direct_bytes(void) {
    return hr_less(hr_ledger_read(&hr_ledger.held[HR_NATIVE_DIRECT].bytes),
                   hr_ledger_read(&hr_batch_queued.bytes));
}

/* Each step grows with what the collection has to trace or failed to free, so the cost of pacing
 * for each byte allocated stays bounded. */
static void collect_for_pace(hr_thread *thread) {
    hr_collect(thread, HR_COLLECT_YOUNG);
    hr_cleaner_drain(thread);
    if (direct_bytes() > pace_full_trigger) {
        hr_collect(thread, HR_COLLECT_FULL);
        hr_cleaner_drain(thread);
        size_t live = hr_heap_read_stats().live;
        pace_full_trigger = 2 * direct_bytes() + HR_MAX((size_t)PACE_FULL_STEP_BYTES, live);
    }
    bool has_old_space = hr_collector_describe(hr_runtime_options()->collector).has_old_space;
    size_t traced = has_old_space ? 0 : hr_heap_read_stats().used;
    size_t survived = direct_bytes();
    size_t step = HR_MAX(traced, survived / 4);
    atomic_store(&pace_trigger, survived + HR_MAX(step, (size_t)PACE_STEP_BYTES));
}

static bool pace_is_due(void) {
    return direct_bytes() >= hr_ledger_read(&pace_trigger);
}

void hr_limit_pace(hr_thread *thread) {
    if (paced && pace_is_due()) {
        uint64_t start_ns = hr_now_ns();
        begin_turn(thread);
        if (pace_is_due()) {
            collect_for_pace(thread);
        }
        end_turn();
        hr_record_pause(thread, HR_PAUSE_DIRECT_BACKOFF, start_ns);
    }
}
