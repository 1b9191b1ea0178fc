/* Starting and stopping the runtime. */
#include "gc/collect.h"
#include "heap/heap.h"
#include "heap/roots.h"
#include "heap/slots.h"
#include "heap/watch.h"
#include "safepoint/part.h"

#define SMALLEST_HEAP HR_MIB
#define LARGEST_HEAP ((size_t)1 << 40)
#define LARGEST_COPY_RESERVE (32 * HR_MIB)

hr_heap_state hr_heap;
hr_active_settings hr_active;

#define DECLARATION(constant, code, name, description) extern const hr_collector code;
#define ROW(constant, code, name, description) {&(code), name, description},
HR_COLLECTORS(DECLARATION)
static const struct {
    const hr_collector *code;
    const char *name, *description;
} collectors[] = {HR_COLLECTORS(ROW)};

const char *hr_collector_name(hr_collector_kind collector) {
    return collectors[collector].name;
}

hr_collector_kind hr_collector_named(const char *name) {
    hr_collector_kind kind = 0;
    while (kind < HR_COLLECTOR_COUNT && strcmp(collectors[kind].name, name) != 0) {
        kind++;
    }
    return kind;
}

hr_collector_traits hr_collector_describe(hr_collector_kind collector) {
    const hr_collector *code = collectors[collector].code;
    return (hr_collector_traits){collectors[collector].description, code->collect != NULL,
                                 code->tenured != NULL};
}

const hr_options *hr_runtime_options(void) {
    return &hr_heap.options;
}

const hr_ergonomics *hr_runtime_ergonomics(void) {
    return &hr_heap.ergonomics;
}

hr_heap_stats hr_heap_read_stats(void) {
    const hr_collector *collector = hr_heap.collector;
    return (hr_heap_stats){
        .limit = hr_heap.limit,
        .committed = hr_memory_committed(),
        .committed_peak = hr_memory_committed_peak(),
        .used = collector ? collector->used() : 0,
        .live = hr_heap.live,
        .tenured = collector && collector->tenured ? collector->tenured() : 0,
        .collections = hr_heap.collections,
        .old_collections = hr_heap.old_collections,
        .compactions = hr_heap.compactions,
    };
}

static hr_status check_options(const hr_options *options) {
    if ((unsigned)options->collector >= HR_COLLECTOR_COUNT ||
        (unsigned)options->poll >= HR_POLL_COUNT ||
        (unsigned)options->layout.mode >= HR_LAYOUT_COUNT) {
        return HR_FAIL(HR_BAD_ARGUMENT, "the collector, poll or layout is not one of its enum");
    }
    size_t heap = options->ergonomics.max_heap;
    if (heap != 0 && (heap < SMALLEST_HEAP || heap > LARGEST_HEAP)) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a heap of %zu bytes is outside 1 MiB to 1 TiB", heap);
    }
    return HR_OK;
}

static void activate_layout(const hr_options *options) {
    const hr_geometry *geometry = hr_layout_geometry(options->layout.mode);
    hr_active = (hr_active_settings){
        .array_length_offset = geometry->header_bytes,
        .ref_array_base = hr_layout_array(HR_REF, options->layout).base_offset,
        .alignment = geometry->alignment,
        .poll = options->poll,
        .wide_refs = geometry->ref_bytes == 8,
    };
    hr_slots_start();
}

static uint32_t real_cpus(const hr_container *container) {
    hr_ergonomics real;
    hr_ergonomics_compute(container, &(hr_ergonomics_options){0}, &real);
    return real.processors;
}

/* A limit that the program named is kept exactly. One from the ergonomics shrinks to its share
 * of the address space, which leaves half for threads, buffers and the program. A thread takes 16
 * copy buffers' worth of that space at least, which bounds the copy reserve. */
static hr_status reserve_heap(const hr_collector *collector) {
    size_t named = hr_heap.options.ergonomics.max_heap;
    hr_heap.limit = hr_round_down(named ? named : hr_heap.ergonomics.max_heap, HR_GRANULE);
    size_t room = hr_memory_room();
    hr_memory_limit_arenas(room / 8);
    hr_heap.copy_reserve = HR_MIN(LARGEST_COPY_RESERVE, hr_round_up(room / 16, HR_GRANULE));
    if (hr_heap.options.ergonomics.direct_limit == 0) {
        hr_heap.ergonomics.direct_limit = HR_MIN(hr_heap.ergonomics.direct_limit, room / 4);
    }
    while (
        (!named && hr_heap.limit >= 2 * SMALLEST_HEAP && collector->reservation() > room / 5 * 2) ||
        !hr_memory_reserve(collector->reservation(), !hr_active.wide_refs)) {
        if (named || hr_heap.limit < 2 * SMALLEST_HEAP) {
            return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no address space for a heap of %zu bytes%s",
                           hr_heap.limit,
                           hr_active.wide_refs ? ""
                                               : "; compressed references reach 32 GiB, so use a "
                                                 "smaller heap or the nocoops layout");
        }
        hr_heap.limit = hr_round_down(hr_heap.limit - hr_heap.limit / 8, HR_GRANULE);
    }
    return HR_OK;
}

static void stop_heap(void) {
    if (hr_heap.collector->stop) {
        hr_heap.collector->stop();
    }
    hr_heap.collector = NULL;
    hr_globals_stop();
    hr_types_stop();
    hr_stack_free(&hr_heap.orphan_log);
    hr_world_end();
    hr_memory_unreserve();
}

hr_status hr_runtime_start(const hr_options *options) {
    if (hr_heap.collector) {
        return HR_FAIL(HR_BAD_STATE, "the runtime is running already");
    }
    hr_heap = (hr_heap_state){.options = options ? *options : (hr_options){0}};
    options = &hr_heap.options;
    HR_TRY(check_options(options));
    activate_layout(options);

    hr_container container;
    hr_container_detect(&container);
    hr_ergonomics_options wanted = options->ergonomics;
    wanted.uncompressed_references = hr_active.wide_refs;
    hr_ergonomics_compute(&container, &wanted, &hr_heap.ergonomics);

    const hr_collector *collector = collectors[options->collector].code;
    HR_TRY(hr_world_start((hr_world_settings){options, real_cpus(&container),
                                              hr_container_has_cpu_quota(&container),
                                              options->stress != 0 ? hr_stress_point : NULL}));
    hr_status status = reserve_heap(collector);
    if (status != HR_OK) {
        hr_world_end();
        return status;
    }
    hr_types_start();
    collector->start();
    hr_heap.collector = collector;
    status = hr_parts_start();
    if (status != HR_OK) {
        stop_heap();
    }
    return status;
}

void hr_runtime_stop(void) {
    if (!hr_heap.collector) {
        return;
    }
    hr_world_lock(NULL);
    if (hr_world_threads()) {
        hr_abort("thread \"%s\" is still attached as the runtime stops", hr_world_threads()->name);
    }
    hr_world_unlock();
    hr_watches_stop();
    hr_parts_stop();
    stop_heap();
}
