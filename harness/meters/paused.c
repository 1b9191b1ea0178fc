#include "meters/paused.h"

#include "protocol/protocol.h"

void hr_timeline_add_pauses(json_object *timeline, hr_thread_pause *pauses, size_t count,
                            uint64_t start_ns) {
    count = count ? hr_pauses_keep_longest(pauses, count, HR_TIMELINE_PAUSES) : 0;
    json_object *list = hr_json_add_array(timeline, "pauses");
    for (const hr_thread_pause *pause = pauses; count--; pause++) {
        json_object *entry = hr_json_append_object(list);
        hr_json_set_number(entry, "thread", pause->thread);
        hr_json_set_text(entry, "kind", pause->kind);
        hr_json_set_number(entry, "start_ns", (double)(pause->span.start_ns - start_ns));
        hr_json_set_number(entry, "duration_ns", (double)hr_time_span_ns(pause->span));
    }
}

void hr_sample_add_pauses(hr_sample *sample, const hr_thread_pause *pauses, size_t count,
                          hr_time_span measured, unsigned threads) {
    g_autofree double *durations = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        durations[i] = (double)hr_time_span_ns(pauses[i].span);
    }
    hr_events_add_values(hr_sample_events(sample, "pause"), durations, count);
    hr_reading figures[HR_PAUSE_FIGURES];
    size_t figure_count = hr_pauses_figures(pauses, count, measured, threads, figures);
    for (size_t i = 0; i < figure_count; i++) {
        hr_sample_set(sample, figures[i].metric, figures[i].value);
    }
}
