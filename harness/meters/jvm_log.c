#include "meters/jvm_log.h"

#include "meters/paused.h"
#include "support/text.h"

enum { MOST_THREADS = 1024 };

/* A line is written when its pause ends. Its decimal mark follows the JVM's locale. */
#define STAMP "^\\[(?<end>\\d{1,18}) *ns *\\]\\[(?<jvm>\\d{1,9}) *\\] *"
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
    /* Shenandoah's pacing, which is only summed over each cycle */
    {STAMP "(?<total>[1-9]\\d{0,14}) of +(?<cycle>\\d{1,15}) ms \\([^)\\n]*\\): "
           "(?!<total>|<average )(?<thread>.*)",
     1e6},
};

typedef struct {
    hr_thread_pause pause; /* its thread is numbered within its JVM */
    unsigned jvm;
    bool stops_all; /* a safepoint, and no stall of one thread */
} event;

typedef struct {
    hr_time_span measured;
    GArray *list;     /* event */
    GHashTable *jvms; /* a process id to the JVM's number */
    GPtrArray *held;  /* for each JVM, a table from a held thread's name to its number */
    GArray *reaches;  /* double: times to safepoint */
    double paced_ns;
    unsigned threads; /* of each JVM */
} events;

static GHashTable *new_names(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Names are numbered as they first appear. */
static unsigned number_of(GHashTable *names, const char *name) {
    if (!g_hash_table_contains(names, name)) {
        g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(g_hash_table_size(names)));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
}

static double fetch_number(const GMatchInfo *match, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text ? g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL) : 0;
}

static void add_event(events *self, const GMatchInfo *match, double unit_ns) {
    g_autofree char *end = g_match_info_fetch_named(match, "end");
    g_autofree char *kind = g_match_info_fetch_named(match, "kind");
    g_autofree char *thread = g_match_info_fetch_named(match, "thread");
    uint64_t end_ns = g_ascii_strtoull(end, NULL, 10);
    double total_ns = fetch_number(match, "total") * unit_ns + 0.5;
    double cycle_ns = fetch_number(match, "cycle") * unit_ns;
    double span_ns = cycle_ns > 0 ? cycle_ns : total_ns;
    hr_thread_pause pause = {
        .span = {span_ns < (double)end_ns ? end_ns - (uint64_t)span_ns : 0, end_ns},
        .kind = g_intern_string(kind ? kind : "safepoint")};
    if (end_ns <= self->measured.start_ns || pause.span.start_ns >= self->measured.end_ns) {
        return;
    }
    g_autofree char *process = g_match_info_fetch_named(match, "jvm");
    unsigned jvm = number_of(self->jvms, process);
    if (jvm == self->held->len) {
        g_ptr_array_add(self->held, new_names());
    }
    if (thread) {
        unsigned number = number_of(self->held->pdata[jvm], thread);
        self->threads = MAX(self->threads, number + 1);
        pause.thread = number % MOST_THREADS;
    } else {
        double reach_ns = fetch_number(match, "reach") * unit_ns;
        g_array_append_val(self->reaches, reach_ns);
    }
    if (cycle_ns <= 0) {
        g_array_append_vals(self->list, &(event){pause, jvm, !thread}, 1);
    } else if (hr_pauses_merge(&pause, 1, self->measured)) {
        self->paced_ns += total_ns * (double)hr_time_span_ns(pause.span) / cycle_ns;
    }
}

static void find_events(events *self, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GHashTable) seen = new_names();
    for (size_t i = 0; i < G_N_ELEMENTS(line_forms); i++) {
        const GRegex *form = hr_regex(line_forms[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(form, valid, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            if (g_hash_table_add(seen, g_match_info_fetch(match, 0))) {
                add_event(self, match, line_forms[i].unit_ns);
            }
        }
    }
}

/* Each JVM's threads get numbers of their own, so that its pauses do not join another's. */
static GArray *thread_pauses(const events *self) {
    GArray *pauses = g_array_sized_new(FALSE, FALSE, sizeof(hr_thread_pause), 1);
    for (unsigned i = 0; i < self->list->len; i++) {
        event each = g_array_index(self->list, event, i);
        each.pause.thread += each.jvm * self->threads;
        for (unsigned left = each.stops_all ? self->threads : 1; left--; each.pause.thread++) {
            g_array_append_val(pauses, each.pause);
        }
    }
    return pauses;
}

/* The JVMs are laid over one another, so that a launcher which only waits dilutes nothing. */
static double paused_share(const events *self, const hr_thread_pause *pauses, size_t count) {
    g_autofree hr_thread_pause *overlaid = g_memdup2(pauses, count * sizeof *pauses);
    for (size_t i = 0; i < count; i++) {
        overlaid[i].thread %= self->threads;
    }
    double paused_ns = self->paced_ns;
    for (size_t i = hr_pauses_merge(overlaid, count, self->measured); i--;) {
        paused_ns += (double)hr_time_span_ns(overlaid[i].span);
    }
    return MIN(paused_ns / ((double)hr_time_span_ns(self->measured) * self->threads), 1);
}

void hr_jvm_log_parse(const char *text, hr_time_span measured, unsigned threads,
                      hr_sample *sample) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(event));
    g_autoptr(GHashTable) jvms = new_names();
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) reaches = g_array_new(FALSE, FALSE, sizeof(double));
    events self = {measured, found, jvms, held, reaches, .threads = threads};
    find_events(&self, text);
    self.threads = CLAMP(self.threads, 1, MOST_THREADS);
    if (reaches->len) {
        hr_events_add_values(hr_sample_events(sample, "ttsp"), (double *)(void *)reaches->data,
                             reaches->len);
    }
    g_autoptr(GArray) pauses = thread_pauses(&self);
    hr_thread_pause *list = (hr_thread_pause *)(void *)pauses->data;
    size_t count = hr_pauses_merge(list, pauses->len, measured);
    if (self.paced_ns <= 0) {
        hr_sample_add_pauses(sample, list, count, measured, self.threads);
    }
    hr_sample_set(sample, HR_METRIC(paused_share), paused_share(&self, list, count));
    if (sample->timeline) {
        hr_timeline_add_pauses(sample->timeline, list, count, measured.start_ns);
    }
}

GHashTable *hr_jvm_log_writers(const char *text) {
    GHashTable *writers = new_names();
    const GRegex *form = hr_regex(STAMP "Using ", G_REGEX_MULTILINE | G_REGEX_RAW);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(form, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_hash_table_add(writers, g_match_info_fetch_named(match, "jvm"));
    }
    return writers;
}
