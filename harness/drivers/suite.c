/* A heaprig suite, which speaks bench/protocol.h. */
#include "drivers/drivers.h"
#include "process/helpers/timed_loop.h"
#include "protocol/protocol.h"
#include "support/error.h"
#include "support/text.h"
#include "support/units.h"

#include <inttypes.h>
#include <math.h>

/* Any other program leaves the reply empty. */
static bool discover(hr_inquiry *inquiry, GPtrArray *found, GError **error G_GNUC_UNUSED) {
    g_autoptr(GError) flaw = NULL;
    size_t length = 0;
    g_autofree char *reply = hr_mailbox_read(&inquiry->listed.reply, &length, &flaw);
    if (flaw || (length && !hr_suite_description_read(found, reply, length, &flaw))) {
        hr_process_blame(&inquiry->listed.process, inquiry->verdict, HR_CELL_FAILED, "%s",
                         flaw->message);
    }
    return true;
}

static void ask(hr_attempt *attempt) {
    const hr_job *job = attempt->job;
    const hr_cell *cell = job->cell;
    const char *strategy = hr_strategy_base(&cell->description->strategy);
    hr_process *process = &attempt->process;
    hr_pairs_set(&process->environment, HR_REPLY_VARIABLE, hr_mailbox_path(&attempt->reply));
    hr_process_add_word(process, "%s", attempt->calibrates ? HR_CALIBRATE_FLAG : HR_SAMPLE_FLAG);
    hr_process_add_word(process, "benchmark=%s", job->workload->own_name);
    if (strategy) {
        hr_process_add_word(process, "strategy=%s", strategy);
    }
    for (size_t i = 0; i < cell->axes.count; i++) {
        const hr_axis *axis = hr_workload_axis(job->workload, cell->axes.items[i].name, strategy);
        if (axis && !axis->verbatim) {
            hr_process_add_word(process, "%s=%s", axis->name, hr_cell_value(cell, axis->name));
        }
    }
    if (attempt->calibrates) {
        hr_process_add_word(process, "target_ns=%" PRIu64, job->target_ns);
        if (job->aim_ns) {
            hr_process_add_word(process, "least_ns=%" PRIu64, job->aim_ns);
        }
        return;
    }
    hr_process_add_word(process, "operations=%" PRIu64, attempt->operations);
    if (attempt->with_timeline) {
        hr_process_add_word(process, "timeline=1");
    }
    if (attempt->cpu_stat_path) {
        hr_process_add_word(process, "cpu_stat=%s", attempt->cpu_stat_path);
    }
}

static bool is_count(double value) {
    return value >= 1 && value < 0x1p63;
}

static const hr_metric *find_metric(const hr_workload *workload, const char *name) {
    for (unsigned i = 0; i < workload->metrics->len; i++) {
        const hr_metric *metric = workload->metrics->pdata[i];
        if (g_str_equal(metric->name, name)) {
            return metric;
        }
    }
    const hr_metric *own = hr_metric_find(name);
    return own ? own : hr_metric_define(name, HR_UNIT_COUNT, HR_BENCH_NEITHER_IS_BETTER);
}

static bool read_distribution(json_object *distribution, hr_events *events) {
    json_object *buckets = hr_json_get(distribution, "buckets", json_type_array);
    for (size_t i = 0; buckets && i < json_object_array_length(buckets); i++) {
        json_object *bucket = json_object_array_get_idx(buckets, i);
        if (!json_object_is_type(bucket, json_type_array)) {
            return false;
        }
        double value = hr_json_to_number(json_object_array_get_idx(bucket, 0));
        double count = hr_json_to_number(json_object_array_get_idx(bucket, 1));
        if (!isfinite(value) || !is_count(count)) {
            return false;
        }
        hr_events_add(events, value, (uint64_t)count);
    }
    double maximum = hr_json_get_number(distribution, "maximum");
    events->maximum = isfinite(maximum) ? maximum : events->maximum;
    return buckets != NULL;
}

static void read_span(hr_attempt *attempt, json_object *reply) {
    double start_ns = hr_json_get_number(reply, "start_ns");
    double end_ns = hr_json_get_number(reply, "end_ns");
    double threads = hr_json_get_number(reply, "threads");
    if (is_count(threads)) {
        hr_pairs_printf(&attempt->sample->effective, "threads", "%.0f", threads);
        attempt->threads = (unsigned)MIN(threads, G_MAXUINT);
    }
    if (is_count(start_ns) && is_count(end_ns - start_ns)) {
        attempt->measured = (hr_time_span){(uint64_t)start_ns, (uint64_t)end_ns};
    }
}

static bool read_sample(hr_attempt *attempt, json_object *reply, GError **error) {
    hr_sample *sample = attempt->sample;
    json_object *metrics = hr_json_get(reply, "metrics", json_type_object);
    json_object *distributions = hr_json_get(reply, "distributions", json_type_object);
    json_object *effective = hr_json_get(reply, "effective", json_type_object);
    if (!(hr_json_get_number(metrics, "time") > 0)) {
        return hr_cannot_measure(error, "its reply has no time");
    }
    json_object_object_foreach(metrics, metric, value) {
        hr_sample_set(sample, find_metric(attempt->job->workload, metric),
                      hr_json_to_number(value));
    }
    if (distributions) {
        json_object_object_foreach(distributions, name, distribution) {
            if (!read_distribution(distribution, hr_sample_events(sample, name))) {
                return hr_cannot_measure(error, "its reply has a broken distribution \"%s\"", name);
            }
        }
    }
    /* A suite that gives a paused share has looked for pauses. */
    if (!isnan(hr_sample_get(sample, HR_METRIC(paused_share)))) {
        hr_sample_events(sample, HR_METRIC(pause_max)->events);
    }
    if (!isnan(hr_sample_get(sample, HR_METRIC(pauses_throttled)))) {
        hr_sample_events(sample, HR_METRIC(pause_unthrottled_max)->events);
    }
    if (effective) {
        hr_json_to_pairs(effective, &sample->effective);
    }
    hr_sample_set(sample, HR_METRIC(throttled),
                  hr_json_get_number(metrics, HR_METRIC(throttled)->name) /
                      (double)attempt->operations);
    read_span(attempt, reply);
    return true;
}

static json_object *parse_reply(const hr_mailbox *mailbox, GError **error) {
    size_t length = 0;
    g_autofree char *text = hr_mailbox_read(mailbox, &length, error);
    if (text && !length) {
        hr_cannot_measure(error, "exited without a reply");
    }
    return length ? hr_json_parse(text, length, "its reply", error) : NULL;
}

static bool read_reply(hr_attempt *attempt) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) reply = parse_reply(&attempt->reply, &error);
    if (error) {
        return hr_attempt_fail(attempt, error);
    }
    hr_cell *cell = attempt->job->cell;
    int status = hr_name_index(hr_json_get_text(reply, "status"), hr_cell_status_names);
    const char *message = hr_json_get_text(reply, "message");
    attempt->sample->timeline = json_object_get(hr_json_get(reply, "timeline", json_type_object));
    if (status != HR_CELL_OK) {
        return hr_process_blame(&attempt->process, cell,
                                status < 0 ? HR_CELL_FAILED : (hr_cell_status)status, "%s",
                                message ? message : "its reply is not ok, and does not say why");
    }
    if (!attempt->calibrates) {
        return read_sample(attempt, reply, &error) || hr_attempt_fail(attempt, error);
    }
    double operations = hr_json_get_number(reply, "operations");
    attempt->operations = is_count(operations) ? (uint64_t)operations : 0;
    return attempt->operations || hr_process_blame(&attempt->process, cell, HR_CELL_FAILED,
                                                   "its reply has no count of operations");
}

const hr_driver hr_suite_driver = {"benchmark",
                                   "args filter",
                                   .reports_allocator = true,
                                   .reports_footprint = true,
                                   .aligns_code = true,
                                   .timed_loop = HR_LOOP_OF_SUITE,
                                   .discover = discover,
                                   .ask = ask,
                                   .read = read_reply};
