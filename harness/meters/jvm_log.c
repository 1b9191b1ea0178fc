#include "meters/jvm_log.h"

#include "protocol/protocol.h"

enum { MOST_THREADS = 1024 };

/* A line is written when its pause ends. Its decimal mark follows the JVM's locale. */
#define STAMP "^\\[(?<end>\\d{1,18}) *ns *\\] *"
#define NUMBER "\\d{1,15}(?:[.,]\\d{1,15})?"

static const struct {
    const char *pattern;
    double unit_ns;
} line_forms[] = {
    {STAMP "Safepoint \"(?<kind>[^\"]*)\".* Reaching safepoint: (?<reach>" NUMBER
           ") ns.* Total: (?<total>" NUMBER ") ns",
     1},
    /* up to JDK 12 */
    {STAMP "Total time for which application threads were stopped: (?<total>" NUMBER
           ") seconds, Stopping threads took: (?<reach>" NUMBER ") seconds",
     1e9},
    {STAMP "(?:GC\\(\\d+\\) )?(?:[yYO]: )?(?<kind>(?:Allocation|Relocation) Stall) "
           "\\((?<thread>.*)\\) (?<total>" NUMBER ")ms",
     1e6},
};

typedef struct {
    hr_time_span measured;
    GArray *stops;         /* hr_thread_pause of thread 0, each standing for all threads */
    GArray *stalls;        /* hr_thread_pause */
    GArray *reaches;       /* double: times to safepoint */
    GHashTable *thread_of; /* a stalled thread's name to its number */
} events;

static double fetch_number(const GMatchInfo *match, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL);
}

static void add_event(events *self, const GMatchInfo *match, double unit_ns) {
    g_autofree char *end = g_match_info_fetch_named(match, "end");
    g_autofree char *kind = g_match_info_fetch_named(match, "kind");
    g_autofree char *thread = g_match_info_fetch_named(match, "thread");
    uint64_t end_ns = g_ascii_strtoull(end, NULL, 10);
    double total_ns = fetch_number(match, "total") * unit_ns + 0.5;
    hr_thread_pause pause = {
        .span = {total_ns < (double)end_ns ? end_ns - (uint64_t)total_ns : 0, end_ns},
        .kind = g_intern_string(kind ? kind : "safepoint")};
    if (end_ns <= self->measured.start_ns || pause.span.start_ns >= self->measured.end_ns) {
        return;
    }
    if (!thread) {
        double reach_ns = fetch_number(match, "reach") * unit_ns;
        g_array_append_val(self->stops, pause);
        g_array_append_val(self->reaches, reach_ns);
        return;
    }
    if (!g_hash_table_contains(self->thread_of, thread)) {
        g_hash_table_insert(self->thread_of, g_strdup(thread),
                            GUINT_TO_POINTER(g_hash_table_size(self->thread_of)));
    }
    pause.thread = GPOINTER_TO_UINT(g_hash_table_lookup(self->thread_of, thread)) % MOST_THREADS;
    g_array_append_val(self->stalls, pause);
}

static void find_events(events *self, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(line_forms); i++) {
        g_autoptr(GRegex) form =
            g_regex_new(line_forms[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(form, valid, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            add_event(self, match, line_forms[i].unit_ns);
        }
    }
}

static void add_to_timeline(json_object *timeline, hr_thread_pause *pauses, size_t count,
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

static void summarise(GArray *pauses, hr_time_span measured, unsigned threads, hr_sample *sample) {
    hr_thread_pause *list = (hr_thread_pause *)(void *)pauses->data;
    size_t count = pauses->len ? hr_pauses_merge(list, pauses->len, measured) : 0;
    g_autofree double *durations = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        durations[i] = (double)hr_time_span_ns(list[i].span);
    }
    hr_events_add_values(hr_sample_events(sample, "pause"), durations, count);
    hr_bench_figure figures[HR_PAUSE_FIGURES];
    size_t figure_count = hr_pauses_figures(list, count, measured, threads, figures);
    for (size_t i = 0; i < figure_count; i++) {
        hr_sample_set(sample, figures[i].metric, figures[i].value);
    }
    if (sample->timeline) {
        add_to_timeline(sample->timeline, list, count, measured.start_ns);
    }
}

void hr_jvm_log_parse(const char *text, hr_time_span measured, unsigned threads,
                      hr_sample *sample) {
    g_autoptr(GArray) stops = g_array_new(FALSE, FALSE, sizeof(hr_thread_pause));
    g_autoptr(GArray) pauses = g_array_new(FALSE, FALSE, sizeof(hr_thread_pause));
    g_autoptr(GArray) reaches = g_array_sized_new(FALSE, FALSE, sizeof(double), 1);
    g_autoptr(GHashTable) thread_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    find_events(&(events){measured, stops, pauses, reaches, thread_of}, text);
    threads = CLAMP(MAX(threads, g_hash_table_size(thread_of)), 1, MOST_THREADS);
    for (unsigned i = 0; i < stops->len; i++) {
        hr_thread_pause stop = g_array_index(stops, hr_thread_pause, i);
        for (stop.thread = 0; stop.thread < threads; stop.thread++) {
            g_array_append_val(pauses, stop);
        }
    }
    if (reaches->len) {
        hr_events_add_values(hr_sample_events(sample, "ttsp"), (double *)(void *)reaches->data,
                             reaches->len);
    }
    summarise(pauses, measured, threads, sample);
}
