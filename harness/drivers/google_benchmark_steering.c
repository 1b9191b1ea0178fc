#include "drivers/google_benchmark_steering.h"

#include "formats/gbench.h"
#include "process/helpers/timed_loop.h"

#include <math.h>
#include <string.h>

/* The library multiplies the count by ten while a pass takes a tenth of the minimum time or less.
 * After a longer pass it aims at 1.4 times the minimum. */
static const double leap = 10, overshoot = 1.4;

/* The search also ends when the real time is five times the minimum. */
static const double least_minimum_ns = 2e9, minimum_over_native = 200;

bool hr_gbench_can_steer(const hr_job *job) {
    static const char *const own_ways[] = {"/real_time",   "/manual_time", "/min_time:",
                                           "/iterations:", "/repeats:",    "/min_warmup_time:"};
    const char *name = job->workload->own_name;
    for (size_t i = 0; i < G_N_ELEMENTS(own_ways); i++) {
        if (strstr(name, own_ways[i])) {
            return false;
        }
    }
    return job->workload->namesakes == 1 &&
           (!strstr(name, "/threads:") || g_str_has_suffix(name, "/threads:1"));
}

/* The count is rounded to one digit. Its short stride comes first, so that all the earlier passes
 * add only a ninth. */
static uint64_t add_passes(GString *passes, double wanted, double minimum_ns) {
    double scale = pow(leap, floor(log10(wanted)));
    double stride = round(wanted / scale);
    if (stride > 1) {
        g_string_append_printf(passes, "%.0f,", minimum_ns * overshoot / stride);
    }
    for (uint64_t count = 1; count < (uint64_t)scale; count *= (uint64_t)leap) {
        g_string_append(passes, "0,");
    }
    g_string_append_printf(passes, "%.0f;", 2 * minimum_ns);
    return (uint64_t)(stride * scale);
}

void hr_gbench_steer(hr_attempt *attempt) {
    hr_share *end = attempt->shares + attempt->share_count;
    double minimum_ns = least_minimum_ns;
    for (const hr_share *each = attempt->shares; each < end; each++) {
        double native_ns = (double)each->operations * each->job->operation_ns;
        minimum_ns = fmax(minimum_ns, 1e9 * ceil(native_ns * minimum_over_native / 1e9));
    }
    g_autoptr(GString) passes = g_string_new(NULL);
    for (hr_share *each = attempt->shares; each < end; each++) {
        each->operations = add_passes(passes, (double)each->operations, minimum_ns);
    }
    hr_pairs_set(&attempt->process.environment, HR_PASSES_VARIABLE, passes->str);
    hr_process_add_word(&attempt->process, "--benchmark_min_time=%.0f", minimum_ns / 1e9);
}

static bool is_as_steered(const hr_recorded_cell *recorded, const hr_share *share) {
    const hr_cell *cell = recorded->cell;
    const char *name = share->job->workload->own_name;
    return cell->status == HR_CELL_OK && cell->operations == share->operations &&
           (!g_str_is_ascii(name) || g_str_equal(cell->benchmark, name));
}

bool hr_gbench_read_steered(hr_attempt *attempt) {
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_recording) recording = hr_recording_new();
    size_t length = 0;
    g_autofree char *text = hr_mailbox_read(&attempt->reply, &length, &error);
    if (!text || !hr_gbench_read(text, length, "its report", recording, &error)) {
        return hr_attempt_fail(attempt, error);
    }
    bool obeyed = recording->cells->len == attempt->share_count;
    for (unsigned i = 0; obeyed && i < attempt->share_count; i++) {
        obeyed = is_as_steered(recording->cells->pdata[i], &attempt->shares[i]);
    }
    attempt->operations = attempt->shares[0].operations;
    return obeyed || hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_FAILED,
                                      "it did not run the iterations that it was steered to");
}
