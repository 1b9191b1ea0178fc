/* A history's way out of the store, and an accepted change's way in. */
#include "history/moved.h"
#include "history/order.h"
#include "history/statuses.h"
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
    hr_acceptance of;
} acceptance;

/* The series of one cell on one kind of machine, under one set of conditions. Its status has a
 * track apart, since a cell that breaks may not get so far as to show its conditions. */
typedef struct {
    size_t machine;
    bool awaits_conditions; /* its runs recorded none, so it goes on under the first that are */
    const hr_cell *first_measured; /* of a status's track */
    GArray *sightings, *acceptances;
    GPtrArray *series;
    GPtrArray *works; /* of each sighting; may hold NULL */
    guint next;       /* figures come in the same order in every run, so this is usually the one */
} track;

typedef struct {
    hr_history *history;
    hr_pairs thresholds; /* of any run, as the newest that has one gives it */
    GHashTable *keys;    /* by scanned cell: its key, and then its conditions */
    GHashTable *by_key;  /* a track may have two */
    GPtrArray *tracks;
} loader;

static void free_track(void *item) {
    track *gone = item;
    g_array_unref(gone->sightings);
    g_array_unref(gone->acceptances);
    g_ptr_array_unref(gone->series);
    g_ptr_array_unref(gone->works);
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

static const char unrecorded[] = "?";
static const char of_status[] = "!";

static char **keys_of(loader *load, const hr_cell *cell) {
    char **keys = g_hash_table_lookup(load->keys, cell);
    if (!keys) {
        keys = g_new0(char *, 3);
        keys[0] = hr_cell_key(cell, load->history->defaults);
        keys[1] = hr_conditions_key(cell);
        g_hash_table_insert(load->keys, (void *)cell, keys);
    }
    return keys;
}

static track *track_of(loader *load, size_t machine, const char *cell_key, const char *conditions) {
    g_autofree char *key = g_strdup_printf("%zu %s\n%s", machine, cell_key, conditions);
    track *found = g_hash_table_lookup(load->by_key, key);
    if (found) {
        return found;
    }
    g_autofree char *earlier = g_strdup_printf("%zu %s\n%s", machine, cell_key, unrecorded);
    found = conditions == of_status ? NULL : g_hash_table_lookup(load->by_key, earlier);
    if (!found || !found->awaits_conditions) {
        found = g_new(track, 1);
        *found = (track){machine, .sightings = g_array_new(FALSE, FALSE, sizeof(sighting)),
                         .acceptances = g_array_new(FALSE, FALSE, sizeof(acceptance)),
                         .series = g_ptr_array_new(), .works = g_ptr_array_new()};
        g_ptr_array_add(load->tracks, found);
    }
    /* Backfilled runs may come before those that recorded no conditions, which then join them. */
    if (conditions != of_status && !g_hash_table_contains(load->by_key, earlier)) {
        g_hash_table_insert(load->by_key, g_steal_pointer(&earlier), found);
    }
    found->awaits_conditions = conditions == unrecorded;
    g_hash_table_insert(load->by_key, g_steal_pointer(&key), found);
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

static void add_readings(loader *load, track *in, const hr_scanned_cell *scanned, guint run,
                         const hr_reading *readings, guint count) {
    g_array_append_vals(in->sightings, &(sighting){run, scanned->id}, 1);
    g_ptr_array_add(in->works, (void *)scanned->work);
    HR_EACH(const hr_acceptance, each, scanned->accepted) {
        g_array_append_vals(in->acceptances, &(acceptance){run, *each}, 1);
    }
    for (const hr_reading *each = readings; each < readings + count; each++) {
        if (isfinite(each->value) && (hr_threshold(&load->thresholds, each->metric, false) > 0 ||
                                      each->metric == hr_metric_status())) {
            hr_series *series = series_of(load->history, in, each->metric);
            series->cell = scanned->cell;
            g_array_append_val(series->values, each->value);
            g_array_append_val(series->runs, run);
        }
    }
}

static void add_cell(const hr_scanned_cell *scanned, guint run, void *context) {
    loader *load = context;
    char **keys = keys_of(load, scanned->cell);
    size_t machine = group_of(load->history, &scanned->machine);
    if (scanned->medians->len) {
        add_readings(
            load, track_of(load, machine, keys[0], scanned->has_conditions ? keys[1] : unrecorded),
            scanned, run, (const void *)scanned->medians->data, scanned->medians->len);
    }
    track *status = track_of(load, machine, keys[0], of_status);
    add_readings(load, status, scanned, run, &(hr_reading){hr_metric_status(), scanned->status}, 1);
    if (scanned->medians->len && scanned->has_conditions) {
        status->first_measured = status->first_measured ?: scanned->cell;
        load->history->conditions_differ |=
            !g_str_equal(keys_of(load, status->first_measured)[1], keys[1]);
    }
}

static bool covers(const hr_series *series, const hr_change *change, size_t accepted) {
    if (series->metric == hr_metric_status()) {
        return accepted == change->index;
    }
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

static bool is_newer(const hr_run *one, const hr_run *other) {
    return one->started_unix == other->started_unix ? one->id > other->id
                                                    : one->started_unix > other->started_unix;
}

/* Commits that were measured later may have come in front of the accepted run, and the change may
 * now show at any of them. */
static void mark_accepted(const hr_history *history, hr_series *series,
                          const acceptance *accepted) {
    guint last = 0;
    while (last < series->runs->len && g_array_index(series->runs, guint, last) != accepted->run) {
        last++;
    }
    const hr_run *run = history->runs->pdata[accepted->run];
    for (guint at = last; at < series->runs->len; at--) {
        HR_EACH(hr_change, change, series->changes) {
            if (change->regression && covers(series, change, at)) {
                change->accepted = true;
                change->reason = accepted->of.reason ?: change->reason;
            }
        }
        if (at == 0 || !is_newer(hr_history_run_at(history, series, at - 1), run)) {
            return;
        }
    }
}

/* Leaves `changes` NULL for a series that is not judged, or for a status that was always ok. */
static void find_changes(const hr_history *history, hr_series *series, unsigned traits) {
    const hr_run *newest = hr_history_run_at(history, series, series->values->len - 1);
    series->threshold = hr_threshold(&newest->thresholds, series->metric, traits);
    if (series->metric != hr_metric_status() && series->threshold > 0) {
        hr_series_find_changes(series);
    }
    if (series->metric == hr_metric_status() &&
        HR_FIND(double, status, series->values, *status != HR_CELL_OK)) {
        hr_find_status_changes(series);
    }
}

static void judge_track(void *item, void *history) {
    const track *of = item;
    unsigned traits = 0;
    HR_EACH(const hr_series, series, of->series) {
        traits |= series->metric == HR_METRIC(time) ? HR_HAS_TIME : 0;
        traits |= series->metric == HR_METRIC(heap_peak) ? HR_HAS_MALLOC : 0;
    }
    HR_EACH(hr_series, series, of->series) {
        find_changes(history, series, traits);
        for (guint a = 0; series->changes && a < of->acceptances->len; a++) {
            const acceptance *accepted = &g_array_index(of->acceptances, acceptance, a);
            if (accepted->of.metric == series->metric) {
                mark_accepted(history, series, accepted);
            }
        }
    }
    hr_mark_moved(of->series, of->works);
}

static bool load_series(hr_store *store, loader *load, GError **error) {
    hr_history *history = load->history;
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, error);
    for (guint i = 0; runs && i < runs->len; i++) {
        if (hr_run_is_of_history(runs->pdata[i])) {
            hr_pairs_set_all(&load->thresholds, &((hr_run *)runs->pdata[i])->thresholds);
            g_ptr_array_add(history->runs, g_steal_pointer(&runs->pdata[i]));
        }
    }
    hr_order_runs(history->runs);
    if (!runs || !hr_store_scan(store, history->runs, history->defaults, history->cells, add_cell,
                                load, error)) {
        return false;
    }
    g_ptr_array_foreach(load->tracks, judge_track, history);
    for (guint i = history->series->len; i-- > 0;) {
        if (!((hr_series *)history->series->pdata[i])->changes) {
            g_ptr_array_remove_index(history->series, i);
        }
    }
    return true;
}

hr_history *hr_history_load(hr_store *store, GError **error) {
    g_autoptr(hr_history) history = hr_history_new();
    g_autoptr(GHashTable) keys =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track);
    loader load = {history, {0}, keys, by_key, tracks};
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
