/* Counts and times the calls of a program's malloc, with the library in helpers/allocations. */
#include "descriptors/words.h"
#include "meters/allocation_figures.h"
#include "meters/tree.h"
#include "process/prefix.h"
#include "protocol/protocol.h"

#include <math.h>
#include <string.h>

#define METRICS "allocations allocated heap_peak malloc_p50 malloc_p99 malloc_max allocator_share"

/* A benchmark's loop gets a power of ten of iterations that takes about so long. Most get the same
 * count on any machine, so that growth which is spread over the iterations repeats too. */
enum { LOOP_NS = 2000000, FEWEST_ITERATIONS = 10, MOST_ITERATIONS = 10000 };

enum { FIRST_INTERVAL_US = 2000, INTERVAL_IN_COSTS = 25 };

/* An allocator may hand out a few blocks by itself as it starts. */
enum { MOST_UNKNOWN_FREES = 64 };

typedef struct {
    uint64_t time_ns, resident_bytes, live_bytes;
} point;

typedef struct {
    hr_mailbox file;
    hr_ledger *ledger;
    int64_t due_us, interval_us;
    point points[HR_TIMELINE_ROWS];
    unsigned count;
} meter;

/* JVMs, collectors and pools measure themselves, and their few mallocs would mislead. */
static bool applies(const hr_job *job) {
    const hr_strategy *strategy = &job->cell->description->strategy;
    return !hr_job_runs_jvm(job) && (strategy->libraries || strategy->role == HR_ROLE_USERS);
}

/* ---- While it runs ---- */

/* It leaves out shared memory, which the ledger is, and the meter's own pages. Proportional sizes
 * are costly, but a fork's pages must not count twice. */
static uint64_t resident_bytes(const hr_ledger *ledger, pid_t root) {
    g_autoptr(GPtrArray) processes = hr_descendants(root);
    bool is_one = processes->len == 1;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < processes->len; i++) {
        g_autofree char *text =
            hr_proc_read(processes->pdata[i], is_one ? "status" : "smaps_rollup", NULL);
        bytes += hr_proc_bytes(text, is_one ? "\nRssAnon:" : "\nPss_Anon:") +
                 hr_proc_bytes(text, is_one ? "\nRssFile:" : "\nPss_File:");
    }
    return bytes - MIN(bytes, (uint64_t)ledger->own_pages * HR_OWN_PAGE_BYTES);
}

static int64_t watch(void *state, pid_t root) {
    meter *self = state;
    int64_t now_us = g_get_monotonic_time();
    if (now_us < self->due_us) {
        return self->due_us;
    }
    if (self->count == HR_TIMELINE_ROWS) {
        self->count /= 2;
        self->interval_us *= 2;
        for (size_t i = 0; i < self->count; i++) {
            const point *pair = &self->points[2 * i];
            self->points[i] = pair[pair[1].live_bytes > pair[0].live_bytes];
        }
    }
    int64_t cpu_before_us = hr_own_cpu_us();
    int64_t live_bytes = hr_ledger_live_bytes(self->ledger);
    point now = {(uint64_t)now_us * 1000, resident_bytes(self->ledger, root),
                 (uint64_t)MAX(live_bytes, 0)};
    self->points[self->count] = now;
    self->count += now.resident_bytes && now.live_bytes;
    self->due_us =
        now_us + MAX(self->interval_us, (hr_own_cpu_us() - cpu_before_us) * INTERVAL_IN_COSTS);
    return self->due_us;
}

static uint64_t few_iterations(const hr_job *job) {
    double calibrated = (double)job->cell->operations;
    double wanted = calibrated * LOOP_NS / (double)MAX(MAX(job->target_ns, job->least_ns), LOOP_NS);
    wanted = MIN(CLAMP(wanted, FEWEST_ITERATIONS, MOST_ITERATIONS), calibrated);
    uint64_t iterations = 1;
    while ((double)(10 * iterations) <= wanted) {
        iterations *= 10;
    }
    return iterations;
}

static bool begin(hr_attempt *attempt, void *state, GError **error) {
    meter *self = state;
    hr_process *process = &attempt->process;
    hr_pairs_set(&process->environment, HR_LEDGER_VARIABLE, hr_mailbox_path(&self->file));
    hr_ledger *ledger = hr_mailbox_map(&self->file, sizeof *ledger, error);
    if (!ledger) {
        return false;
    }
    hr_ledger_open(self->ledger = ledger);
    ledger->with_profile = attempt->with_profile;
    ledger->has_loop = attempt->job->workload->driver->timed_loop != NULL;
    ledger->timing = !ledger->has_loop;
    ledger->ticks_in_ns = hr_tick_clock_now().ticks_in_ns;
    hr_process_preload(process, hr_helper_path("allocations.so"));
    attempt->few_iterations = few_iterations(attempt->job);
    self->interval_us = FIRST_INTERVAL_US;
    process->watch = attempt->with_profile ? watch : NULL;
    process->watcher = self;
    return true;
}

/* ---- Afterwards ---- */

/* One that calibration saw start, and that has not loaded the meter. */
static const char *unseen_program(const hr_job *job, const hr_ledger *ledger) {
    for (unsigned i = 0; job->programs && i < job->programs->len; i++) {
        bool is_seen = ledger->program_count >= HR_MOST_PROGRAMS;
        for (uint32_t row = 0; !is_seen && row < ledger->program_count; row++) {
            is_seen = strncmp(ledger->programs[row], job->programs->pdata[i], PATH_MAX) == 0;
        }
        if (!is_seen) {
            return job->programs->pdata[i];
        }
    }
    return ledger->program_count ? NULL : job->executable;
}

/* A counter of the program's own keeps its name. Google Benchmark gets `allocs_per_iter` from a
 * last pass, whose count it does not report. */
static bool measures_itself(const hr_sample *sample) {
    return !isnan(hr_sample_get(sample, HR_METRIC(paused_share))) ||
           HR_FIND(hr_reading, each, sample->readings,
                   hr_words_have(METRICS " allocs_per_iter", each->metric->name));
}

static bool has_seen_all(const hr_attempt *attempt, const hr_ledger *ledger) {
    const char *unseen = unseen_program(attempt->job, ledger);
    if (ledger->is_full) {
        hr_attempt_miss(attempt, "the meter ran out of memory, or met more than %d threads at once",
                        HR_MOST_ACCOUNTS);
    } else if (unseen) {
        hr_attempt_miss(attempt,
                        "%s did not load the meter: it is statically linked or setuid, runs only "
                        "at times, or was "
                        "started without LD_PRELOAD and " HR_LEDGER_VARIABLE,
                        unseen);
    } else if (*ledger->own_malloc) {
        hr_attempt_miss(attempt, "%.*s has a malloc of its own", PATH_MAX, ledger->own_malloc);
    } else if (ledger->unknown_frees > MOST_UNKNOWN_FREES) {
        hr_attempt_miss(attempt, "it gets blocks from its allocator by a function that the meter "
                                 "does not know, such as tc_malloc or mi_malloc");
    } else if (attempt->is_shared) {
        hr_attempt_miss(attempt, "it can only run together with other benchmarks of its name");
    } else if (ledger->has_loop && !ledger->pass.end_ticks) {
        hr_attempt_miss(attempt, "its timed loop was not found");
    } else if (measures_itself(attempt->sample)) {
        hr_attempt_miss(attempt, "it reports its own allocations or pauses");
    } else {
        return true;
    }
    return false;
}

/* NULL if too few looks fell in the span. */
static json_object *timeline_of(const meter *self, hr_time_span span) {
    g_autoptr(json_object) timeline =
        json_tokener_parse("{\"columns\": [\"time_ns\", \"rss\", \"live\"]}");
    json_object *rows = hr_json_add_array(timeline, "rows");
    for (const point *each = self->points; each < self->points + self->count; each++) {
        if (each->time_ns >= span.start_ns && each->time_ns <= span.end_ns) {
            json_object *row = json_object_new_array();
            json_object_array_add(row, json_object_new_uint64(each->time_ns - span.start_ns));
            json_object_array_add(row, json_object_new_uint64(each->resident_bytes));
            json_object_array_add(row, json_object_new_uint64(each->live_bytes));
            json_object_array_add(rows, row);
        }
    }
    return hr_json_length(rows) >= 3 ? g_steal_pointer(&timeline) : NULL;
}

static void read_ledger(hr_attempt *attempt, void *state) {
    const meter *self = state;
    if (has_seen_all(attempt, self->ledger)) {
        hr_tick_clock clock = hr_tick_clock_now();
        attempt->metered->timeline =
            timeline_of(self, hr_counted_span(attempt, self->ledger, &clock));
        hr_allocation_figures(attempt, self->ledger, &clock);
        const hr_supervision *result = &attempt->process.result;
        hr_pairs_printf(&attempt->metered->effective, "process_ns", "%" G_GUINT64_FORMAT,
                        result->end_ns - result->start_ns);
    }
}

static void clear(void *state) {
    hr_mailbox_close(&((meter *)state)->file);
}

const hr_costly_meter hr_allocations_meter = {
    "allocations",
    METRICS,
    .in_run = true,
    .in_gate = true,
    .samples = 2,
    .in_sample = {sizeof(meter), applies, begin, .read = read_ledger, .clear = clear}};
