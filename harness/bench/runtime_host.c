#include "cell.h"

#include <heaprig/bench_runtime.h>
#include <heaprig/direct.h>
#include <heaprig/pool.h>
#include <heaprig/runtime.h>
#include <string.h>

/* For a heap that is never collected: enough for a sample of some milliseconds, and quick to touch.
 */
enum { UNCOLLECTED_HEAP_PER_THREAD = 128 << 20 };

static const hr_bench_axis axes[] = {
    HR_HEAP_AXIS,
    HR_LAYOUT_AXIS,
    {.name = "poll",
     .description = "How a running thread notices a stop",
     .type = HR_BENCH_CHOICE,
     .default_value = "thread-page",
     .choices = "thread-page global-page flag"},
    HR_DIRECT_LIMIT_AXIS(HR_BUFFER_STRATEGIES),
    HR_LEAK_DETECTION_AXIS("pooled unpooled"),
    {0},
};

/* Only a thread itself may read what it has allocated, so it adds that here whenever it waits. */
static _Atomic uint64_t allocated;
static _Thread_local uint64_t allocated_and_added;

void hr_bench_fail_with(hr_status status) {
    if (status == HR_OUT_OF_MEMORY || status == HR_OUT_OF_DIRECT_MEMORY ||
        status == HR_OUT_OF_NATIVE_MEMORY) {
        hr_bench_out_of_memory("%s", hr_last_error());
    }
    hr_bench_fail("%s", hr_last_error());
}

/* The choices of an axis are in the order of the runtime's enumeration, the default first. */
static uint64_t chosen(const hr_bench *bench, const char *axis) {
    return hr_bench_has(axis) ? hr_bench_parameter(bench, axis) : 0;
}

static hr_layout_rules layout_of(const hr_bench *bench) {
    return (hr_layout_rules){.mode = (hr_layout_mode)chosen(bench, "layout")};
}

uint64_t hr_bench_object_bytes(const hr_bench *bench, const char *spec) {
    hr_layout layout;
    hr_bench_check(hr_layout_compute(spec, layout_of(bench), &layout));
    uint64_t bytes = layout.size;
    hr_layout_free(&layout);
    return bytes;
}

uint64_t hr_bench_array_bytes(const hr_bench *bench, hr_kind element, uint32_t length) {
    hr_layout_rules rules = layout_of(bench);
    return hr_layout_array_size(hr_layout_array(element, rules),
                                hr_layout_geometry(rules.mode)->alignment, length);
}

static void on_pause(void *data, hr_thread *thread, hr_pause_kind kind, uint64_t start_ns,
                     uint64_t end_ns) {
    (void)data, (void)thread;
    static const char *const names[] = {[HR_PAUSE_COLLECTION] = "collection",
                                        [HR_PAUSE_OPERATION] = "operation",
                                        [HR_PAUSE_DIRECT_BACKOFF] = "direct back-off"};
    int number = hr_bench_current_thread();
    if (number >= 0) {
        hr_bench_record_pause((unsigned)number, names[kind], start_ns, end_ns);
    }
}

static void on_stop(void *data, const hr_stop_event *event) {
    (void)data;
    if (event->threads_awaited > 0) {
        hr_bench_record_time_to_safepoint(event->stopped_ns - event->requested_ns);
    }
}

static void set_limits(const hr_bench *bench, hr_options *options) {
    uint64_t heap = hr_bench_heap_bytes(bench);
    if (options->pretouch && heap == 0) {
        uint64_t wanted = (uint64_t)UNCOLLECTED_HEAP_PER_THREAD * bench->threads;
        uint64_t implied = hr_cell_ergonomics()->max_heap;
        heap = wanted < implied ? wanted : implied;
    }
    options->ergonomics.max_heap = heap;
    options->ergonomics.direct_limit = hr_bench_direct_limit(bench);
    options->min_heap = options->pretouch || hr_bench_has("heap") ? heap : 0;
}

static void configure_buffers(const hr_bench *bench) {
    hr_direct_configure(
        (hr_direct_options){.paced = hr_strategy_named(bench->strategy).paces_direct});
    hr_leak_options leaks = hr_leak_read_options();
    leaks.level = (hr_leak_level)chosen(bench, "leak_detection");
    /* The options are all zero in a suite that never uses the pool, and so does not link it. */
    if (leaks.sampling_interval > 0) {
        hr_bench_check(hr_leak_configure(leaks));
    }
}

static void start(const hr_bench *bench) {
    hr_collector_kind named = hr_collector_named(bench->strategy);
    hr_options options = {
        .collector = named < HR_COLLECTOR_COUNT ? named : 0,
        .layout = layout_of(bench),
        .poll = (hr_poll_kind)chosen(bench, "poll"),
        .ergonomics = hr_bench_processor_options(),
        .disable_explicit_gc = hr_bench_has("explicit_gc") &&
                               strcmp(hr_bench_choice(bench, "explicit_gc"), "disabled") == 0,
        .events = {.pause = on_pause, .stop = on_stop},
    };
    options.pretouch = !hr_collector_describe(options.collector).collects;
    set_limits(bench, &options);
    hr_bench_check(hr_runtime_start(&options));
    configure_buffers(bench);
    hr_bench_note_effective("heap", hr_heap_read_stats().limit);
    hr_bench_note_effective("direct_limit", hr_runtime_ergonomics()->direct_limit);
}

static unsigned variant(void) {
    return hr_variant_active() + 1;
}

static void attach(hr_bench *bench) {
    char name[32];
    snprintf(name, sizeof name, "bench-%d", hr_bench_current_thread());
    hr_bench_check(hr_thread_attach(name, &bench->thread));
}

static void add_allocated(const hr_bench *bench) {
    uint64_t so_far = hr_thread_allocated(bench->thread);
    allocated += so_far - allocated_and_added;
    allocated_and_added = so_far;
}

static void detach(hr_bench *bench) {
    add_allocated(bench);
    hr_thread_detach(bench->thread);
}

static void block(hr_bench *bench) {
    add_allocated(bench);
    hr_native_enter(bench->thread);
}

static void unblock(hr_bench *bench) {
    hr_native_leave(bench->thread);
}

static hr_collector_traits collector(void) {
    return hr_collector_describe(hr_runtime_options()->collector);
}

static void read_gauges(hr_bench_gauges *gauges) {
    hr_heap_stats heap = hr_heap_read_stats();
    gauges->heap_used = heap.used;
    gauges->heap_committed = heap.committed;
    gauges->direct = hr_native_read(HR_NATIVE_DIRECT).bytes;
    gauges->pool = hr_native_read(HR_NATIVE_POOL).bytes;
}

static void read_peaks(hr_bench_gauges *peaks) {
    peaks->heap_committed = hr_heap_read_stats().committed_peak;
    peaks->direct = hr_native_read(HR_NATIVE_DIRECT).peak_bytes;
    peaks->pool = hr_native_read(HR_NATIVE_POOL).peak_bytes;
}

static void read_totals(hr_bench *bench, hr_bench_totals *totals) {
    (void)bench;
    hr_heap_stats heap = hr_heap_read_stats();
    totals->allocated = allocated;
    if (collector().collects) {
        totals->collections = heap.collections;
    } else {
        totals->capacity = heap.limit;
    }
    if (collector().has_old_space) {
        totals->old_collections = heap.old_collections;
        totals->tenured = heap.tenured;
    }
}

static uint64_t measure_live_bytes(hr_bench *bench) {
    if (!collector().collects) {
        return HR_UNMEASURED;
    }
    hr_collect(bench->thread, HR_COLLECT_FULL);
    return hr_heap_read_stats().live;
}

const hr_bench_host hr_runtime_host = {
    .strategies = HR_COLLECTOR_STRATEGIES,
    .axes = axes,
    .start = start,
    .variant = variant,
    .stop = hr_runtime_stop,
    .attach = attach,
    .detach = detach,
    .block = block,
    .unblock = unblock,
    .read_gauges = read_gauges,
    .read_peaks = read_peaks,
    .read_totals = read_totals,
    .measure_live_bytes = measure_live_bytes,
};
