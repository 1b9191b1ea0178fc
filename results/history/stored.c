/* A history's way out of the store, and an accepted change's way in. */
#include "history/history.h"
#include "model/identity.h"
#include "store/scan.h"

#include <math.h>

/* A step may be placed this many runs away once more runs are known. */
enum { ACCEPTED_WITHIN = 2 };

/* A run that has a cell. */
typedef struct {
    guint run;
    int64_t cell;
} sighting;

typedef struct {
    guint run;
    const hr_metric *metric;
} acceptance;

/* The series of one cell on one kind of machine. */
typedef struct {
    size_t machine;
    GArray *sightings, *acceptances;
    GPtrArray *series;
    guint next; /* figures come in the same order in every run, so this is usually the one */
} track;

typedef struct {
    hr_history *history;
    hr_pairs thresholds; /* of any run, as the newest that has one gives it */
    GHashTable *keys;    /* by scanned cell */
    GHashTable *tracks;  /* by machine and key */
} loader;

static void free_track(void *item) {
    track *gone = item;
    g_array_unref(gone->sightings);
    g_array_unref(gone->acceptances);
    g_ptr_array_unref(gone->series);
    g_free(gone);
}

static size_t group_of(hr_history *history, const hr_machine *machine) {
    for (guint i = 0; i < history->machines->len; i++) {
        if (hr_machine_alike(&g_array_index(history->machines, hr_machine, i), machine)) {
            return i;
        }
    }
    hr_machine copy = {g_strdup(machine->cpu_model), g_strdup(machine->topology),
                       machine->memory_bytes};
    g_array_append_val(history->machines, copy);
    return history->machines->len - 1;
}

static track *track_of(loader *load, const hr_scanned_cell *scanned) {
    const hr_cell *cell = scanned->cell;
    if (!g_hash_table_contains(load->keys, cell)) {
        g_hash_table_insert(load->keys, (void *)cell, hr_cell_key(cell, load->history->defaults));
    }
    size_t machine = group_of(load->history, &scanned->machine);
    g_autofree char *key =
        g_strdup_printf("%zu %s", machine, (char *)g_hash_table_lookup(load->keys, cell));
    track *found = g_hash_table_lookup(load->tracks, key);
    if (!found) {
        found = g_new(track, 1);
        *found = (track){machine, g_array_new(FALSE, FALSE, sizeof(sighting)),
                         g_array_new(FALSE, FALSE, sizeof(acceptance)), g_ptr_array_new(), 0};
        g_hash_table_insert(load->tracks, g_steal_pointer(&key), found);
    }
    return found;
}

static hr_series *series_of(hr_history *history, track *in, const hr_metric *metric) {
    for (guint tried = 0; tried < in->series->len; tried++) {
        hr_series *series = in->series->pdata[in->next];
        in->next = in->next + 1 < in->series->len ? in->next + 1 : 0;
        if (series->metric == metric) {
            return series;
        }
    }
    hr_series *series = hr_history_add_series(history, NULL, metric);
    series->machine = in->machine;
    series->sightings = g_array_ref(in->sightings);
    g_ptr_array_add(in->series, series);
    return series;
}

static void add_cell(const hr_scanned_cell *scanned, guint run, void *context) {
    loader *load = context;
    track *in = track_of(load, scanned);
    g_array_append_vals(in->sightings, &(sighting){run, scanned->id}, 1);
    for (guint i = 0; i < scanned->accepted->len; i++) {
        g_array_append_vals(in->acceptances, &(acceptance){run, scanned->accepted->pdata[i]}, 1);
    }
    for (guint i = 0; i < scanned->medians->len; i++) {
        const hr_reading *median = &g_array_index(scanned->medians, hr_reading, i);
        if (isfinite(median->value) && hr_threshold(&load->thresholds, median->metric, false) > 0) {
            hr_series *series = series_of(load->history, in, median->metric);
            series->cell = scanned->cell;
            g_array_append_val(series->values, median->value);
            g_array_append_val(series->runs, run);
        }
    }
}

static bool covers(const hr_series *series, const hr_change *change, size_t accepted) {
    if (accepted + ACCEPTED_WITHIN < change->index) {
        return false;
    }
    if (accepted + ACCEPTED_WITHIN >= change->last_index) {
        bool creep = change->last_index > change->index;
        return accepted <= change->last_index + ACCEPTED_WITHIN +
                               (creep ? (change->last_index - change->index) / 2 : 0);
    }
    double share_since =
        (double)(change->last_index - accepted) / (double)(change->last_index - change->index + 1);
    return share_since * fabs(change->after - change->before) <
           series->threshold * fabs(change->before);
}

static void mark_accepted(hr_series *series, const acceptance *accepted) {
    guint at = 0;
    while (at < series->runs->len && g_array_index(series->runs, guint, at) != accepted->run) {
        at++;
    }
    for (guint i = 0; at < series->runs->len && i < series->changes->len; i++) {
        hr_change *change = &g_array_index(series->changes, hr_change, i);
        change->accepted = change->accepted || covers(series, change, at);
    }
}

static void judge_track(void *key G_GNUC_UNUSED, void *item, void *history) {
    const track *of = item;
    bool has_time = false;
    for (guint i = 0; i < of->series->len; i++) {
        has_time = has_time || ((hr_series *)of->series->pdata[i])->metric == HR_METRIC(time);
    }
    for (guint i = 0; i < of->series->len; i++) {
        hr_series *series = of->series->pdata[i];
        const hr_run *newest = hr_history_run_at(history, series, series->values->len - 1);
        series->threshold = hr_threshold(&newest->thresholds, series->metric, has_time);
        if (series->threshold == 0) {
            continue;
        }
        hr_series_find_changes(series);
        for (guint a = 0; a < of->acceptances->len; a++) {
            const acceptance *accepted = &g_array_index(of->acceptances, acceptance, a);
            if (accepted->metric == series->metric) {
                mark_accepted(series, accepted);
            }
        }
    }
}

static bool belongs(const hr_run *run) {
    return run->finished && run->shard_index == 0 &&
           (run->kind == HR_RUN_MEASURED || run->kind == HR_RUN_IMPORTED);
}

static bool load_series(hr_store *store, loader *load, GError **error) {
    hr_history *history = load->history;
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, error);
    for (guint i = 0; runs && i < runs->len; i++) {
        if (belongs(runs->pdata[i])) {
            hr_pairs_set_all(&load->thresholds, &((hr_run *)runs->pdata[i])->thresholds);
            g_ptr_array_add(history->runs, g_steal_pointer(&runs->pdata[i]));
        }
    }
    if (!runs || !hr_store_scan(store, history->runs, history->defaults, history->cells, add_cell,
                                load, error)) {
        return false;
    }
    g_hash_table_foreach(load->tracks, judge_track, history);
    for (guint i = history->series->len; i-- > 0;) {
        if (!((hr_series *)history->series->pdata[i])->changes) {
            g_ptr_array_remove_index(history->series, i);
        }
    }
    return true;
}

hr_history *hr_history_load(hr_store *store, GError **error) {
    g_autoptr(hr_history) history = hr_history_new();
    g_autoptr(GHashTable) keys = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) tracks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_track);
    loader load = {history, {0}, keys, tracks};
    bool loaded = hr_store_begin(store, error) &&
                  hr_store_end(store, load_series(store, &load, error), error);
    hr_pairs_clear(&load.thresholds);
    return loaded ? g_steal_pointer(&history) : NULL;
}

bool hr_history_accept(hr_store *store, const hr_series *series, hr_change *change,
                       const char *reason, GError **error) {
    const sighting *seen = &g_array_index(series->sightings, sighting, 0);
    while (seen->run != g_array_index(series->runs, guint, change->last_index)) {
        seen++;
    }
    change->accepted = hr_store_accept(store, seen->cell, series->metric, reason, error);
    return change->accepted;
}
