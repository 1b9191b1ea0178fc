#include "pool/leak.h"

#include "heaprig/events.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_INTERVAL = 128, UNSAMPLED_COUNTDOWN = 8192, PRINTED_LEAKS = 256 };

/* It describes the cell's buffer only while the two have the same generation. */
typedef struct hr_track {
    pthread_mutex_t lock;
    uint32_t generation;
    uint32_t holders;
    bool boxed;
    bool reported;
    hr_leak leak;
} track;

#define DEFAULT_OPTIONS                                                                            \
    { .level = HR_LEAK_SIMPLE, .sampling_interval = DEFAULT_INTERVAL }
static hr_leak_options options = DEFAULT_OPTIONS;

static pthread_mutex_t printed_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t printed[PRINTED_LEAKS];

const char *hr_leak_level_name(hr_leak_level level) {
    static const char *const names[HR_LEAK_LEVEL_COUNT] = {"disabled", "simple", "advanced",
                                                           "paranoid"};
    return names[level];
}

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15U;
    return value ^ value >> 29;
}

/* A random gap, so that no period in the program can hide a leak from the sample. */
static void restart_countdown(hr_cache *cache, void *unused) {
    (void)unused;
    cache->random = cache->random * 6364136223846793005U + 1442695040888963407U;
    uint64_t gaps = 2 * (uint64_t)options.sampling_interval - 1;
    cache->head.countdown = options.level == HR_LEAK_DISABLED ? UNSAMPLED_COUNTDOWN
                            : options.level == HR_LEAK_PARANOID
                                ? 1
                                : 1 + (uint32_t)((cache->random >> 32) * gaps >> 32);
}

void hr_leak_start(void) {
    options = (hr_leak_options)DEFAULT_OPTIONS;
    memset(printed, 0, sizeof printed);
}

void hr_leak_attach(hr_cache *cache) {
    cache->random = mix(hr_now_ns() ^ (uintptr_t)cache);
    restart_countdown(cache, NULL);
}

hr_leak_options hr_leak_read_options(void) {
    return options;
}

hr_status hr_leak_configure(hr_leak_options wanted) {
    if (wanted.level >= HR_LEAK_LEVEL_COUNT) {
        return HR_FAIL(HR_BAD_ARGUMENT, "unknown leak-detection level %u", wanted.level);
    }
    if (wanted.sampling_interval < 1 || wanted.sampling_interval > INT32_MAX) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a sampling interval of %u is not from 1 to %d",
                       wanted.sampling_interval, INT32_MAX);
    }
    options = wanted;
    hr_caches_visit(restart_countdown, NULL);
    return HR_OK;
}

static track *track_of(const hr_pool_cell *cell) {
    return atomic_load_explicit(&cell->track, memory_order_acquire);
}

/* Without memory for a track, the buffer goes untracked. */
static void begin_track(hr_pool_cell *cell, hr_site site) {
    track *self = track_of(cell);
    if (!self) {
        if (!(self = calloc(1, sizeof *self))) {
            return;
        }
        hr_native_add(HR_NATIVE_POOL_RECORDS, sizeof *self);
        pthread_mutex_init(&self->lock, NULL);
        self->reported = true;
        atomic_store_explicit(&cell->track, self, memory_order_release);
    }
    pthread_mutex_lock(&self->lock);
    self->generation = hr_pool_cell_generation(cell);
    self->holders = 0;
    self->boxed = self->reported = false;
    self->leak.allocated = site;
    self->leak.record_count = self->leak.records_dropped = 0;
    pthread_mutex_unlock(&self->lock);
    if (options.level >= HR_LEAK_ADVANCED) {
        hr_pool_cell_set_flag(cell, HR_CELL_RECORDED);
    }
}

/* Returns the buffer's track, locked, if the buffer is tracked, live and not yet reported. */
static track *lock_track(const hr_pool_cell *cell, uint64_t generation) {
    track *self = track_of(cell);
    if (!self || hr_pool_cell_generation(cell) != generation) {
        return NULL;
    }
    pthread_mutex_lock(&self->lock);
    if (self->generation != generation || self->reported) {
        pthread_mutex_unlock(&self->lock);
        return NULL;
    }
    return self;
}

void hr_leak_sample(hr_cache *cache, hr_pool_cell *cell, hr_site site) {
    if (cache->head.countdown != 0) {
        return;
    }
    if (options.level != HR_LEAK_DISABLED) {
        begin_track(cell, site);
    }
    restart_countdown(cache, NULL);
    hr_cache_age(cache, cache->head.countdown);
}

static bool add_holder(hr_buffer_id id, bool is_box) {
    track *self = lock_track(hr_pool_cell_of(id.cell), id.generation);
    if (self) {
        self->holders++;
        self->boxed |= is_box;
        pthread_mutex_unlock(&self->lock);
    }
    return self != NULL;
}

bool hr_leak_add_box(hr_buffer_id id) {
    return add_holder(id, true);
}

void hr_leak_inherit(hr_pool_cell *holder, hr_buffer_id held, hr_site site) {
    if (add_holder(held, false)) {
        begin_track(holder, site);
    }
}

void hr_buffer_record_use(hr_buffer_id id, const char *action, hr_site site) {
    track *self = lock_track(hr_pool_cell_of(id.cell), id.generation);
    if (self) {
        hr_leak *leak = &self->leak;
        memmove(leak->records + 1, leak->records, (HR_LEAK_RECORDS - 1) * sizeof *leak->records);
        leak->records[0] = (hr_leak_record){action, site};
        if (leak->record_count < HR_LEAK_RECORDS) {
            leak->record_count++;
        } else {
            leak->records_dropped++;
        }
        pthread_mutex_unlock(&self->lock);
    }
}

static bool is_first_of_its_kind(const hr_leak *leak) {
    uint64_t hash = mix((uintptr_t)leak->allocated);
    for (size_t i = 0; i < leak->record_count; i++) {
        hash = mix(hash ^ (uintptr_t)leak->records[i].site);
    }
    pthread_mutex_lock(&printed_lock);
    size_t i = 0;
    while (i < PRINTED_LEAKS - 1 && printed[i] != 0 && printed[i] != hash) {
        i++;
    }
    bool first = printed[i] != hash;
    printed[i] = hash;
    pthread_mutex_unlock(&printed_lock);
    return first;
}

static void print(const hr_leak *leak) {
    flockfile(stderr);
    fprintf(stderr, "LEAK: the buffer allocated at %s was never released\n", leak->allocated);
    for (size_t i = 0; i < leak->record_count; i++) {
        fprintf(stderr, "  %s %s at %s\n",
                i == 0 ? "last use:" : "  before:", leak->records[i].action, leak->records[i].site);
    }
    if (leak->records_dropped > 0) {
        fprintf(stderr, "  and %" PRIu64 " earlier uses\n", leak->records_dropped);
    }
    if (options.level < HR_LEAK_ADVANCED) {
        fputs("  the leak-detection level `advanced` also shows where it was last used\n", stderr);
    }
    funlockfile(stderr);
}

static void report_and_unlock(track *self) {
    self->reported = true;
    hr_leak leak = self->leak;
    pthread_mutex_unlock(&self->lock);
    if (options.report) {
        options.report(options.data, &leak);
    } else if (is_first_of_its_kind(&leak)) {
        print(&leak);
    }
}

void hr_leak_drop_holder(void *cell, size_t generation) {
    track *self = lock_track(cell, generation);
    if (!self) {
        return;
    }
    /* Another holder may have released the buffer just before it let go. */
    if (--self->holders == 0 && self->boxed && hr_pool_cell_generation(cell) == generation) {
        report_and_unlock(self);
    } else {
        pthread_mutex_unlock(&self->lock);
    }
}

void hr_leak_finish(hr_pool_cell *cell) {
    track *self = lock_track(cell, hr_pool_cell_generation(cell));
    if (self) {
        report_and_unlock(self);
    }
    if ((self = track_of(cell))) {
        pthread_mutex_destroy(&self->lock);
        free(self);
        hr_native_subtract(HR_NATIVE_POOL_RECORDS, sizeof *self);
    }
}
