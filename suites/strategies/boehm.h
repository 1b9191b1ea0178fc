/* The conservative collector of Boehm, Demers and Weiser. */
#define HR_STRATEGY_NAME "boehm"
#define HR_STRATEGY_RANK 1
#define HR_STRATEGY_THREADS HR_ANY_THREAD

static const hr_bench_axis boehm_axes[] = {HR_HEAP_AXIS, {0}};

#ifdef HR_HAVE_BOEHM
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc.h>
#include <gc/gc_mark.h>

/* Called with the collector's lock held. Its thread is paused for the whole collection, the others
 * while the world is stopped. Lazy sweeping is part of allocation, and the library does not time
 * it. */
static void boehm_on_event(GC_EventType event) {
    static uint64_t collection_start_ns, stop_requested_ns;
    uint64_t now_ns = hr_bench_now_ns();
    int collecting = hr_bench_current_thread();
    if (event == GC_EVENT_START) {
        collection_start_ns = now_ns;
    } else if (event == GC_EVENT_PRE_STOP_WORLD) {
        stop_requested_ns = now_ns;
    } else if (event == GC_EVENT_POST_STOP_WORLD && hr_bench_thread_count() > 1) {
        hr_bench_record_time_to_safepoint(now_ns - stop_requested_ns);
    } else if (event == GC_EVENT_POST_START_WORLD) {
        for (unsigned thread = 0; thread < hr_bench_thread_count(); thread++) {
            hr_bench_record_pause(thread, "collection", stop_requested_ns, now_ns);
        }
    } else if (event == GC_EVENT_END && collecting >= 0) {
        hr_bench_record_pause((unsigned)collecting, "collection", collection_start_ns, now_ns);
    }
}

static void boehm_start(const hr_bench *bench) {
    /* Recognising interior pointers pads each object, which doubles a node of two references. */
    GC_set_all_interior_pointers(0);
    GC_set_markers_count(hr_bench_processors());
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_INIT();
    GC_allow_register_threads();
    GC_set_on_collection_event(boehm_on_event);
    uint64_t heap_bytes = hr_bench_heap_bytes(bench);
    if (heap_bytes > 0) {
        GC_set_max_heap_size(heap_bytes);
        /* Otherwise a full heap fails an allocation without a last collection. */
        GC_set_max_retries(2);
        size_t granted = GC_get_heap_size() + (size_t)(1 << 16);
        if (heap_bytes > granted && !GC_expand_hp(heap_bytes - granted)) {
            hr_bench_out_of_memory("Boehm's collector cannot get its heap");
        }
        hr_bench_note_effective("heap", GC_get_heap_size());
    }
}

static void boehm_attach(hr_bench *bench) {
    (void)bench;
    struct GC_stack_base stack;
    if (!GC_thread_is_registered() &&
        (GC_get_stack_base(&stack) != GC_SUCCESS || GC_register_my_thread(&stack) != GC_SUCCESS)) {
        hr_bench_fail("cannot register a thread with Boehm's collector");
    }
}

static void boehm_detach(hr_bench *bench) {
    (void)bench;
    if (hr_bench_current_thread() != 0) {
        GC_unregister_my_thread();
    }
}

static void boehm_read_gauges(hr_bench_gauges *gauges) {
    size_t free_bytes = GC_get_free_bytes();
    gauges->heap_committed = GC_get_heap_size();
    gauges->heap_used =
        gauges->heap_committed > free_bytes ? gauges->heap_committed - free_bytes : 0;
}

static void boehm_read_totals(hr_bench *bench, hr_bench_totals *totals) {
    (void)bench;
    totals->allocated = GC_get_total_bytes();
    totals->collections = GC_get_gc_no();
}

static void boehm_add_object(void *object, size_t bytes, void *sum) {
    (void)object;
    *(uint64_t *)sum += bytes;
}

static void *boehm_add_reachable(void *sum) {
    GC_enumerate_reachable_objects_inner(boehm_add_object, sum);
    return NULL;
}

static uint64_t boehm_measure_live_bytes(hr_bench *bench) {
    (void)bench;
    uint64_t sum = 0;
    GC_gcollect();
    GC_call_with_alloc_lock(boehm_add_reachable, &sum);
    return sum;
}

#define HR_STRATEGY_ALLOCATE(bytes) GC_malloc_atomic(bytes)
#define HR_STRATEGY_ALLOCATE_TRACED(bytes) GC_malloc(bytes)
#define HR_STRATEGY_ALLOCATE_ROOTS(bytes) GC_malloc_uncollectable(bytes)
#define HR_STRATEGY_HOST                                                                           \
    .axes = boehm_axes, .start = boehm_start, .attach = boehm_attach, .detach = boehm_detach,      \
    .read_gauges = boehm_read_gauges, .read_totals = boehm_read_totals,                            \
    .measure_live_bytes = boehm_measure_live_bytes
#else
static const char *boehm_unavailable(const char *strategy) {
    (void)strategy;
    return "this suite was built without Boehm's collector; install libgc-dev and build it again";
}

#define HR_STRATEGY_ALLOCATE(bytes) ((void)(bytes), NULL)
#define HR_STRATEGY_ALLOCATE_TRACED HR_STRATEGY_ALLOCATE
#define HR_STRATEGY_ALLOCATE_ROOTS HR_STRATEGY_ALLOCATE
#define HR_STRATEGY_HOST .axes = boehm_axes, .unavailable = boehm_unavailable
#endif
