/* One benchmark of an unmodified Google Benchmark executable. */
#include "drivers/drivers.h"
#include "drivers/google_benchmark_report.h"
#include "drivers/google_benchmark_steering.h"
#include "process/helpers/timed_loop.h"
#include "process/prefix.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MINIMUM_TIME "benchmark_min_time"
#define NO_BENCHMARK "--benchmark_filter=^$"

/* The library also stops when the wall time is so many times the CPU time that it aims for. */
enum { WALL_TIME_FACTOR = 5 };

/* Each thread of the library times only itself, from when it first gets a CPU. Where threads share
 * one, each must run for many of the scheduler's turns, or they would not meet. */
enum { SHARED_TURNS_NS = 50000000 };

/* A workload's traits. */
enum { TAKES_ITERATIONS = 1 };

/* The lines of the listing, interned. */
static GPtrArray *lines_of(const hr_answer *listed) {
    GPtrArray *lines = g_ptr_array_new();
    for (const char *line = listed->process.listing->str; *line && lines->len <= HR_MAX_CELLS;) {
        size_t length = strcspn(line, "\n");
        g_autofree char *text = g_strndup(line, length);
        if (length) {
            g_ptr_array_add(lines, (char *)g_intern_string(text));
        }
        line += length + (line[length] != '\0');
    }
    return lines;
}

static void count_namesakes(const GPtrArray *found) {
    g_autoptr(GHashTable) last = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < found->len; i++) {
        hr_workload *workload = found->pdata[i];
        const hr_workload *earlier = g_hash_table_lookup(last, workload->own_name);
        workload->namesake = earlier ? earlier->namesake + 1 : 0;
        g_hash_table_insert(last, (char *)workload->own_name, workload);
    }
    for (unsigned i = 0; i < found->len; i++) {
        hr_workload *workload = found->pdata[i];
        workload->namesakes =
            ((const hr_workload *)g_hash_table_lookup(last, workload->own_name))->namesake + 1;
    }
}

/* What the program prints even when no benchmark matches is a banner, not a name. Versions before
 * 1.8 complain of a count of iterations, though the program's main may go on regardless. */
static bool discover(hr_inquiry *inquiry, GPtrArray *found, GError **error) {
    g_auto(hr_answer) none = {0};
    g_auto(hr_answer) counted = {0};
    if (!hr_inquire(inquiry, (const char *[]){NO_BENCHMARK, NULL}, &none, error) ||
        !hr_inquire(inquiry, (const char *[]){"--" MINIMUM_TIME "=1x", NO_BENCHMARK, NULL},
                    &counted, error)) {
        return false;
    }
    g_autoptr(GPtrArray) names = lines_of(&inquiry->listed);
    g_autoptr(GPtrArray) banner = lines_of(&none);
    bool takes_iterations = counted.process.result.wait_status == none.process.result.wait_status &&
                            !strstr(counted.process.output->str, MINIMUM_TIME);
    for (unsigned i = 0; i < names->len; i++) {
        if (g_ptr_array_find(banner, names->pdata[i], NULL)) {
            continue;
        }
        hr_workload *workload = hr_workload_new(names->pdata[i]);
        g_autofree char *valid = g_utf8_make_valid(workload->name, -1);
        workload->name = g_intern_string(valid);
        workload->operation = "one iteration of the timed loop";
        workload->traits = takes_iterations ? TAKES_ITERATIONS : 0;
        hr_workload_offer_mallocs(workload);
        g_ptr_array_add(found, workload);
    }
    count_namesakes(found);
    return true;
}

/* It means the same in each of the regular expression libraries that the program may use. */
static void add_exact_pattern(GString *pattern, const char *name) {
    g_string_append(pattern, pattern->len ? "|^" : "^");
    for (; *name; name++) {
        g_string_append_printf(pattern,
                               strchr("\\^[", *name)         ? "\\%c"
                               : strchr(".(){}*+?|$", *name) ? "[%c]"
                                                             : "%c",
                               *name);
    }
    g_string_append_c(pattern, '$');
}

static double threads_of(const hr_job *job) {
    const char *count = g_strrstr(job->workload->own_name, "/threads:");
    return count ? fmax(g_ascii_strtod(count + strlen("/threads:"), NULL), 1) : 1;
}

/* How long the threads should run together, a quota aside. */
static double wanted_ns(const hr_job *job) {
    double sharing = threads_of(job) / job->placement->hardware_threads;
    return fmax((double)job->target_ns, sharing > 1 ? sharing * SHARED_TURNS_NS : 0);
}

/* Unless the name says otherwise, the library counts the CPU time of all threads, and a quota
 * bounds how fast that passes. */
static double minimum_seconds(const hr_attempt *attempt) {
    const hr_job *job = attempt->job;
    if (hr_gbench_is_by_wall_time(job->workload->own_name)) {
        return fmax(wanted_ns(job), (double)job->aim_ns) / 1e9;
    }
    uint64_t millicpus =
        job->limits.cpu_limit_millicpus ?: attempt->rig->outer.limits.cpu_limit_millicpus;
    double cpus = fmin((double)millicpus / 1000, job->placement->hardware_threads);
    return fmax(wanted_ns(job) * fmin(threads_of(job), job->placement->hardware_threads),
                (double)job->aim_ns * fmax(cpus, 1.0 / WALL_TIME_FACTOR)) /
           1e9;
}

/* Namesakes can only run together, and one count would not suit them all. */
static bool takes_count(const hr_workload *workload) {
    return (workload->traits & TAKES_ITERATIONS) && workload->namesakes == 1;
}

/* Before 1.8 the library takes no count, but timed_loop.c can steer a search by CPU time. */
static void ask_for_few(hr_attempt *attempt) {
    hr_process *process = &attempt->process;
    const hr_workload *workload = attempt->job->workload;
    if (takes_count(workload)) {
        hr_process_add_word(process, "--" MINIMUM_TIME "=%" PRIu64 "x", attempt->few_iterations);
        hr_process_add_word(process, "--benchmark_min_warmup_time=1e-9");
    } else if (hr_gbench_is_by_wall_time(workload->own_name)) {
        hr_process_add_word(process, "--" MINIMUM_TIME "=0.002");
    } else {
        hr_process_add_word(process, "--" MINIMUM_TIME "=0.1");
        /* A pass that takes no time is followed by one of ten times the count. */
        g_autoptr(GString) passes = g_string_new(NULL);
        for (uint64_t count = 1; count < attempt->few_iterations; count *= 10) {
            g_string_append(passes, "0,");
        }
        hr_pairs_printf(&process->environment, HR_PASSES_VARIABLE, "%s1000000000000;", passes->str);
    }
}

/* A costly meter's library can spread them too. */
static void spread_threads(hr_attempt *attempt) {
    hr_process *process = &attempt->process;
    double threads = threads_of(attempt->job);
    if (threads == 1 || threads > attempt->job->placement->hardware_threads) {
        return;
    }
    hr_pairs_set(&process->environment, HR_SPREAD_VARIABLE, "1");
    if (!attempt->metered) {
        hr_process_preload(process, hr_helper_path("spread.so"));
        hr_pairs_set(&process->environment, HR_TIMED_LOOP_VARIABLE, HR_LOOP_OF_LIBRARY);
        hr_process_prepend_path(process, "ASAN_OPTIONS", "verify_asan_link_order=0");
    }
}

static void ask(hr_attempt *attempt) {
    hr_process *process = &attempt->process;
    spread_threads(attempt);
    g_autoptr(GString) pattern = g_string_new(NULL);
    add_exact_pattern(pattern, attempt->job->workload->own_name);
    for (unsigned i = 1; i < attempt->share_count; i++) {
        add_exact_pattern(pattern, attempt->shares[i].job->workload->own_name);
    }
    hr_process_add_word(process, "--benchmark_filter=%s", pattern->str);
    hr_process_add_word(process, "--benchmark_repetitions=1");
    hr_process_add_word(process, "--benchmark_out_format=json");
    hr_process_add_word(process, "--benchmark_out=%s", hr_mailbox_path(&attempt->reply));
    if (attempt->job->workload->namesakes > 1 || attempt->share_count > 1) {
        hr_process_add_word(process, "--benchmark_enable_random_interleaving=false");
    }
    if (attempt->share_count) {
        hr_gbench_steer(attempt);
        return;
    }
    if (attempt->few_iterations) {
        ask_for_few(attempt);
        return;
    }
    /* A count of 1 is what the search would find again, or stands for a count that is unknown, as
     * when a benchmark reports only aggregates. */
    if (attempt->operations > 1 && takes_count(attempt->job->workload)) {
        /* Any warm-up time gives one whole pass. Without a count, the search for it warms up. */
        hr_process_add_word(process, "--" MINIMUM_TIME "=%" PRIu64 "x", attempt->operations);
        hr_process_add_word(process, "--benchmark_min_warmup_time=1e-9");
    } else {
        hr_process_add_word(process, "--" MINIMUM_TIME "=%.9f",
                            fmax(minimum_seconds(attempt), (double)attempt->wanted_ns / 1e9));
    }
}

/* From 1.9 the library's search sums the wall time of all threads, and so stops too soon. */
static bool read_report(hr_attempt *attempt) {
    const hr_job *job = attempt->job;
    if (attempt->share_count) {
        return hr_gbench_read_steered(attempt);
    }
    if (!hr_gbench_read_attempt(attempt)) {
        return false;
    }
    /* A report that has only aggregates does not give the count. */
    const char *own_count = strstr(job->workload->own_name, "/iterations:");
    if (attempt->metered && own_count) {
        attempt->operations = g_ascii_strtoull(own_count + strlen("/iterations:"), NULL, 10);
    }
    double operations =
        fmax(wanted_ns(job), (double)job->aim_ns) / hr_sample_get(attempt->sample, HR_METRIC(time));
    if (attempt->calibrates && attempt->threads > 1 && takes_count(job->workload) && !own_count &&
        operations > (double)attempt->operations && operations < 1e15) {
        attempt->operations = (uint64_t)ceil(operations);
    }
    return true;
}

const hr_driver hr_google_benchmark_driver = {"benchmark",
                                              "args filter",
                                              .has_unlisted_metrics = true,
                                              .timed_loop = HR_LOOP_OF_LIBRARY,
                                              .discover = discover,
                                              .can_steer = hr_gbench_can_steer,
                                              .ask = ask,
                                              .read = read_report};
