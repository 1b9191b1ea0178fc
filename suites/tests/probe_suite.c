/* Benchmarks whose true figures are known, for holding the meters against. */
#include <heaprig/bench_runtime.h>
#include <heaprig/object.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MILLISECOND_NS = 1000000 };

static void sleep_milliseconds(hr_bench *bench, uint64_t count) {
    hr_bench_sleep_until(bench, hr_bench_now_ns() + count * MILLISECOND_NS);
}

static void sleep_each(hr_bench *bench, uint64_t operations) {
    sleep_milliseconds(bench, operations);
    hr_bench_count(bench, "naps", (double)operations);
    hr_bench_count(bench, "naps_each", (double)operations);
    hr_bench_record_request(bench, 123456789);
}

HR_BENCHMARK(.name = "sleep", .run = sleep_each,
             .parameters = {{"mood", "Unused", HR_BENCH_CHOICE, "calm", "calm cross"},
                            {"depth", "Unused", HR_BENCH_COUNT, "2", .minimum = 1, .maximum = 9,
                             .strategies = "jemalloc"}},
             .metrics = {{"naps"}, {"naps_each", .per_operation = true}, {"never_counted"}})

static void burn(hr_bench *bench, uint64_t operations) {
    (void)bench;
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec <
             (int64_t)operations * MILLISECOND_NS);
}

HR_BENCHMARK(.name = "burn", .run = burn)

static void touch_64_mebibytes(hr_bench *bench) {
    hr_bench_allocate(bench, 64 << 20);
}

HR_BENCHMARK(.name = "touch", .set_up = touch_64_mebibytes, .run = burn, .single_driver = true)

static void grow_at_first(hr_bench *bench, uint64_t operations) {
    (void)operations;
    static uint64_t calls;
    bool grows = calls++ < hr_bench_parameter(bench, "calls");
    hr_bench_allocate(bench, grows ? 8 << 20 : 0);
    hr_bench_count(bench, "grew", grows);
}

HR_BENCHMARK(.name = "grow", .run = grow_at_first, .single_driver = true,
             .parameters = {{"calls", "", HR_BENCH_COUNT, "3"}}, .metrics = {{"grew"}})

static void end_badly(hr_bench *bench, uint64_t operations) {
    sleep_milliseconds(bench, operations);
    const char *how = hr_bench_choice(bench, "how");
    if (strcmp(how, "oom") == 0) {
        hr_bench_out_of_memory("full");
    } else if (strcmp(how, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(how, "typo") == 0) {
        hr_bench_parameter(bench, "hwo");
    }
    hr_bench_fail("a \"quoted\"\ncause");
}

#define HOW .parameters = {{"how", "", HR_BENCH_CHOICE, "fail", "fail oom kill typo"}}
HR_BENCHMARK(.name = "end", .run = end_badly, HOW)
HR_BENCHMARK(.name = "end-while-measured", .run = end_badly, .operations = 10, HOW)

/* The first trial stalls. Each trial is a process of its own, so a file tells which this is. */
static void stall_once(hr_bench *bench, uint64_t operations) {
    static int calls;
    if (++calls == 2 && remove("stall") == 0) {
        sleep_milliseconds(bench, 10);
    }
    for (uint64_t i = 0; i < operations; i++) {
        hr_bench_keep(i);
    }
}

HR_BENCHMARK(.name = "stall", .run = stall_once, .single_driver = true, .granule = 8)

static void do_nothing(hr_bench *bench, uint64_t operations) {
    (void)bench, (void)operations;
}

HR_BENCHMARK(.name = "nothing", .run = do_nothing)

static void allocate_kibibytes(hr_bench *bench, uint64_t operations) {
    for (uint64_t i = 0; i < operations; i++) {
        hr_ref array;
        hr_bench_check(hr_allocate_array(bench->thread, HR_BYTE, 1024 - 16, &array));
    }
}

HR_BENCHMARK(.name = "allocate", HR_ON_RUNTIME, .run = allocate_kibibytes, .granule = 10)

/* A brief pause, and then a long one during which the file cpu.stat counts a throttled time. */
static void pause_twice(hr_bench *bench, uint64_t operations) {
    (void)operations;
    uint64_t start_ns = hr_bench_now_ns();
    sleep_milliseconds(bench, 2);
    hr_bench_record_pause(0, "brief", start_ns, start_ns + 100000);
    start_ns = hr_bench_now_ns();
    sleep_milliseconds(bench, 20);
    FILE *file = fopen("cpu.stat", "r+");
    if (file) {
        fputs("throttled_usec 20000\n", file);
        fclose(file);
    }
    hr_bench_record_pause(0, "long", start_ns, hr_bench_now_ns());
}

HR_BENCHMARK(.name = "pause", HR_ON_RUNTIME, .run = pause_twice, .operations = 1,
             .single_driver = true)

/* A heap that keeps 1 GiB alive, takes 1 MiB for good in each operation, has a young collection for
 * each, and grows until it is collected whole after `room` of them. */
enum { MEBIBYTE = 1 << 20, MODEL_LIVE = 1024 };
static uint64_t model_operations, model_room;

static void fill_model(hr_bench *bench, uint64_t operations) {
    model_room = hr_bench_parameter(bench, "room");
    uint64_t cycles_before = model_operations / model_room;
    model_operations += operations;
    uint64_t cycles = model_operations / model_room - cycles_before;
    hr_bench_count(bench, "cycles", (double)cycles);
}

static void read_model_totals(hr_bench *bench, hr_bench_totals *totals) {
    (void)bench;
    totals->allocated = totals->tenured = model_operations * MEBIBYTE;
    totals->collections = model_operations;
    totals->old_collections = model_operations / model_room;
}

static void read_model_peaks(hr_bench_gauges *peaks) {
    uint64_t filled = model_operations < model_room ? model_operations : model_room;
    peaks->heap_committed = (MODEL_LIVE + filled) * MEBIBYTE;
}

static uint64_t model_live_bytes(hr_bench *bench) {
    (void)bench;
    return (uint64_t)MODEL_LIVE * MEBIBYTE;
}

static const hr_bench_host model_host = {.strategies = "model",
                                         .read_totals = read_model_totals,
                                         .read_peaks = read_model_peaks,
                                         .measure_live_bytes = model_live_bytes};

HR_BENCHMARK(.name = "tenure", .host = &model_host, .run = fill_model, .single_driver = true,
             .parameters = {{"room", "", HR_BENCH_COUNT, "1024"}}, .metrics = {{"cycles"}})
