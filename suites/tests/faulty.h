/* A strategy with the fault that $FAULT names. It cuts blocks from a ring, and reclaims nothing. */
#include <stdlib.h>
#include <string.h>

enum { FAULTY_RING = 48 << 20 };

static const char *faulty_fault;
static char *faulty_ring;
static size_t faulty_used;

static inline bool faulty_is(const char *fault) {
    return strcmp(faulty_fault, fault) == 0;
}

static void faulty_start(const hr_bench *bench) {
    (void)bench;
    faulty_fault = getenv("FAULT") ?: "none";
    faulty_ring = calloc(1, FAULTY_RING);
}

static inline void *faulty_allocate(size_t bytes) {
    if (faulty_is("none")) {
        return malloc(bytes);
    }
    faulty_used = faulty_used + bytes + 8 > FAULTY_RING ? 0 : faulty_used;
    char *block = faulty_ring + faulty_used;
    if (faulty_is("scribbles") && faulty_used > 0) {
        block[-1] = 0;
    }
    faulty_used += faulty_is("repeats") ? 0 : (bytes + 7) / 8 * 8 - (faulty_is("short") ? 8 : 0);
    return faulty_is("misaligns") ? block + 4 : block;
}

static inline void *faulty_allocate_zeroed(size_t bytes) {
    void *block = faulty_allocate(bytes);
    return block ? memset(block, faulty_is("dirty"), bytes) : NULL;
}

#define HR_STRATEGY_THREADS HR_ONE_THREAD
#define HR_STRATEGY_HOST .start = faulty_start
#define HR_STRATEGY_ALLOCATE(bytes) faulty_allocate(bytes)
#ifdef FAULTY_COLLECTS
#define HR_STRATEGY_ALLOCATE_TRACED(bytes) faulty_allocate_zeroed(bytes)
#define HR_STRATEGY_ALLOCATE_ROOTS(bytes) hr_bench_allocate(NULL, bytes)
#else
#define HR_STRATEGY_ALLOCATE_ZEROED(bytes) faulty_allocate_zeroed(bytes)
#define HR_STRATEGY_FREE(block) free(faulty_is("none") ? (block) : NULL)
#endif
