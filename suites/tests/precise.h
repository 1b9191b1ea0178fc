/* Our own moving collector, brought in as a user's would be. */
static void precise_start(const hr_bench *bench) {
    hr_runtime_host.start(bench);
}

#define PRECISE_FORWARD(step)                                                                      \
    static void precise_##step(hr_bench *bench) {                                                  \
        hr_runtime_host.step(bench);                                                               \
    }
PRECISE_FORWARD(attach)
PRECISE_FORWARD(detach)
PRECISE_FORWARD(block)
PRECISE_FORWARD(unblock)

static void precise_read_totals(hr_bench *bench, hr_bench_totals *totals) {
    hr_runtime_host.read_totals(bench, totals);
}

static const hr_bench_axis precise_axes[] = {HR_HEAP_AXIS, HR_LAYOUT_AXIS, {0}};

#define HR_STRATEGY_THREADS HR_ANY_THREAD
#define HR_STRATEGY_OBJECTS "objects/objects_on_runtime.h"
#define HR_STRATEGY_HOST                                                                           \
    .axes = precise_axes, .start = precise_start, .attach = precise_attach,                        \
    .detach = precise_detach, .block = precise_block, .unblock = precise_unblock,                  \
    .read_totals = precise_read_totals
