#include "reply.h"

#include "cell.h"
#include "events.h"
#include "protocol/protocol.h"
#include "system.h"
#include "timeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_NOTES = 8 };

static struct {
    const char *name;
    uint64_t value;
} notes[MOST_NOTES];
static size_t note_count;

void hr_bench_note_effective(const char *name, uint64_t value) {
    if (note_count < MOST_NOTES) {
        notes[note_count].name = name;
        notes[note_count++].value = value;
    }
}

json_object *hr_reply_put(json_object *parent, const char *key, json_object *child) {
    if (key) {
        json_object_object_add(parent, key, child);
    } else {
        json_object_array_add(parent, child);
    }
    return child;
}

void hr_reply_put_text(json_object *object, const char *key, const char *text) {
    if (text) {
        hr_reply_put(object, key, json_object_new_string(text));
    }
}

void hr_reply_put_number(json_object *object, const char *key, uint64_t number) {
    if (number != HR_UNMEASURED) {
        hr_reply_put(object, key, json_object_new_uint64(number));
    }
}

void hr_reply_send(json_object *reply) {
    if (json_object_to_file_ext(getenv(HR_REPLY_VARIABLE), reply, JSON_C_TO_STRING_NOSLASHESCAPE)) {
        fprintf(stderr, "cannot write the reply: %s", json_util_get_last_err());
        _exit(EXIT_FAILURE);
    }
    json_object_put(reply);
}

static json_object *new_reply(hr_cell_status status) {
    json_object *reply = json_object_new_object();
    hr_reply_put_text(reply, "status", hr_cell_status_name(status));
    return reply;
}

static void put_distribution(json_object *parent, const char *name, const hr_histogram *histogram) {
    json_object *buckets = NULL;
    hr_histogram_bucket bucket;
    for (size_t cursor = 0; hr_histogram_next(histogram, &cursor, &bucket);) {
        if (!buckets) {
            json_object *distribution = hr_reply_put(parent, name, json_object_new_object());
            hr_reply_put_number(distribution, "maximum", histogram->maximum);
            buckets = hr_reply_put(distribution, "buckets", json_object_new_array());
        }
        json_object *pair = hr_reply_put(buckets, NULL, json_object_new_array_ext(2));
        hr_reply_put_number(pair, NULL, bucket.value);
        hr_reply_put_number(pair, NULL, bucket.count);
    }
}

static void put_distributions(json_object *reply) {
    const hr_trial_events *events = hr_trial_events_recorded();
    json_object *distributions = hr_reply_put(reply, "distributions", json_object_new_object());
    put_distribution(distributions, "pause", &events->pause);
    put_distribution(distributions, "ttsp", &events->time_to_safepoint);
    put_distribution(distributions, "request", &events->request);
    if (hr_timeline_stop()->last.throttled_ns != HR_UNMEASURED) {
        put_distribution(distributions, "pause_unthrottled", &events->pause_unthrottled);
    }
}

static void put_number_as_text(json_object *object, const char *key, uint64_t number) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    hr_reply_put_text(object, key, text);
}

static void put_effective(json_object *reply) {
    json_object *effective = hr_reply_put(reply, "effective", json_object_new_object());
    hr_reply_put_text(effective, "allocator", hr_malloc_provider());
    char *affinity = hr_affinity_list();
    hr_reply_put_text(effective, "affinity", affinity);
    free(affinity);
    put_number_as_text(effective, "processors", hr_bench_processors());
    for (size_t i = 0; i < note_count; i++) {
        put_number_as_text(effective, notes[i].name, notes[i].value);
    }
}

static void put_pauses(json_object *timeline, uint64_t origin_ns) {
    hr_trial_events *events = hr_trial_events_recorded();
    size_t count = hr_pauses_keep_longest(events->pauses, events->pause_count, HR_TIMELINE_PAUSES);
    json_object *list = hr_reply_put(timeline, "pauses", json_object_new_array());
    for (const hr_thread_pause *pause = events->pauses; pause < events->pauses + count; pause++) {
        json_object *item = hr_reply_put(list, NULL, json_object_new_object());
        hr_reply_put_number(item, "thread", pause->thread);
        hr_reply_put_text(item, "kind", pause->kind);
        hr_reply_put_number(item, "start_ns", pause->span.start_ns - origin_ns);
        hr_reply_put_number(item, "duration_ns", hr_time_span_ns(pause->span));
        hr_reply_put(item, "throttled", json_object_new_boolean(pause->throttled));
    }
}

static void put_timeline(json_object *reply, uint64_t origin_ns) {
    static const char *const names[] = {"time_ns", "rss",  "heap",        "heap_committed",
                                        "direct",  "pool", "throttled_ns"};
    const hr_timeline *measured = hr_timeline_stop();
    if (measured->row_count == 0) {
        return;
    }
    json_object *timeline = hr_reply_put(reply, "timeline", json_object_new_object());
    json_object *columns = hr_reply_put(timeline, "columns", json_object_new_array());
    json_object *rows = hr_reply_put(timeline, "rows", json_object_new_array());
    for (size_t i = 0; i < measured->row_count; i++) {
        const hr_timeline_row *row = &measured->rows[i];
        const uint64_t values[] = {row->time_ns > origin_ns ? row->time_ns - origin_ns : 0,
                                   row->rss,
                                   row->gauges.heap_used,
                                   row->gauges.heap_committed,
                                   row->gauges.direct,
                                   row->gauges.pool,
                                   row->throttled_ns};
        json_object *list = hr_reply_put(rows, NULL, json_object_new_array());
        for (size_t column = 0; column < sizeof values / sizeof *values; column++) {
            hr_reply_put_number(list, NULL, values[column]);
            if (i == 0 && values[column] != HR_UNMEASURED) {
                hr_reply_put_text(columns, NULL, names[column]);
            }
        }
    }
    put_pauses(timeline, origin_ns);
}

void hr_reply_sample(const hr_outcome *outcome) {
    json_object *reply = new_reply(HR_CELL_OK);
    hr_reply_put_number(reply, "operations", outcome->operations);
    hr_reply_put_number(reply, "threads", hr_cell_bench()->threads);
    hr_reply_put_number(reply, "start_ns", outcome->measured.start_ns);
    hr_reply_put_number(reply, "end_ns", outcome->measured.end_ns);
    json_object *metrics = hr_reply_put(reply, "metrics", json_object_new_object());
    for (size_t i = 0; i < outcome->figure_count; i++) {
        const hr_reading *figure = &outcome->figures[i];
        if (isfinite(figure->value)) {
            hr_reply_put(metrics, figure->metric->name, json_object_new_double(figure->value));
        }
    }
    put_distributions(reply);
    put_effective(reply);
    put_timeline(reply, outcome->measured.start_ns);
    hr_reply_send(reply);
}

void hr_reply_calibration(uint64_t operations) {
    json_object *reply = new_reply(HR_CELL_OK);
    hr_reply_put_number(reply, "operations", operations);
    hr_reply_send(reply);
}

void hr_reply_abandoned(const hr_outcome *outcome) {
    json_object *reply = new_reply(outcome->status);
    hr_reply_put_text(reply, "message", outcome->message);
    if (outcome->status == HR_CELL_OOM && hr_trial_events_recorded()) {
        hr_trial_events_stop();
        const hr_timeline *timeline = hr_timeline_stop();
        if (timeline->row_count > 0) {
            hr_time_span span = {timeline->rows[0].time_ns, timeline->last.time_ns};
            hr_trial_events_settle(span);
            put_timeline(reply, span.start_ns);
        }
    }
    hr_reply_send(reply);
}
