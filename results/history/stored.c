/* A history's way out of the store, and an accepted change's way in. */
#include "compare/judge.h"
#include "history/history.h"
#include "store/database.h"

#include <math.h>

/* A step may be placed this many runs away once more runs are known. */
enum { ACCEPTED_WITHIN = 2 };

/* The series of one cell on one kind of machine. */
typedef struct {
    const hr_cell *cell;
    size_t machine;
    GPtrArray *series;
    guint next; /* figures come in the same order in every run, so this is usually the one */
} track;

typedef struct {
    hr_store *store;
    hr_history *history;
    GHashTable *by_key;  /* owns each track; by machine and hr_cell_key */
    GHashTable *by_text; /* by machine and the stored text, which saves parsing the axes */
} loader;

static void free_track(void *item) {
    g_ptr_array_unref(((track *)item)->series);
    g_free(item);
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

/* The row's next columns are the benchmark and the axes, twice. */
static track *track_of(loader *load, size_t machine, hr_query *row) {
    const char *benchmark = hr_query_text(row);
    g_autofree char *text = g_strdup_printf("%zu %s %s", machine, hr_query_text(row), benchmark);
    track *found = g_hash_table_lookup(load->by_text, text);
    if (found) {
        return found;
    }
    g_autoptr(hr_cell) cell = hr_cell_new(benchmark);
    hr_query_pairs(row, &cell->axes);
    g_autofree char *cell_key = hr_cell_key(cell);
    g_autofree char *key = g_strdup_printf("%zu %s", machine, cell_key);
    found = g_hash_table_lookup(load->by_key, key);
    if (!found) {
        found = g_new(track, 1);
        *found = (track){cell, machine, g_ptr_array_new(), 0};
        g_ptr_array_add(load->history->cells, g_steal_pointer(&cell));
        g_hash_table_insert(load->by_key, g_steal_pointer(&key), found);
    }
    g_hash_table_insert(load->by_text, g_steal_pointer(&text), found);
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
    hr_series *series = hr_history_add_series(history, in->cell, metric);
    series->machine = in->machine;
    g_ptr_array_add(in->series, series);
    return series;
}

static void load_run(loader *load, guint run_index) {
    const hr_run *run = load->history->runs->pdata[run_index];
    g_auto(hr_query) cells =
        hr_query_start(load->store,
                       "SELECT id, shards.run, cpu_model, topology, memory_bytes, benchmark, axes, "
                       "axes FROM cells "
                       "LEFT JOIN shards USING (run, shard_index) WHERE cells.run = ? ORDER BY id",
                       SQL_VALUES(SQL_INTEGER(run->id)));
    while (hr_query_next(&cells)) {
        g_auto(hr_query) figures =
            hr_query_start(load->store, "SELECT metric, median FROM figures WHERE cell = ?",
                           SQL_VALUES(SQL_INTEGER(hr_query_integer(&cells))));
        bool from_shard = hr_query_integer(&cells) != 0;
        hr_machine of_shard = hr_query_machine(&cells);
        track *in =
            track_of(load, group_of(load->history, from_shard ? &of_shard : &run->machine), &cells);
        while (hr_query_next(&figures)) {
            const hr_metric *metric = hr_query_metric(&figures);
            double value = hr_query_real(&figures);
            if (isfinite(value) && hr_threshold(&run->thresholds, metric, false) > 0) {
                hr_series *series = series_of(load->history, in, metric);
                g_array_append_val(series->values, value);
                g_array_append_val(series->runs, run_index);
            }
        }
    }
}

static void set_thresholds(const hr_history *history, const track *of) {
    bool has_time = false;
    for (guint i = 0; i < of->series->len; i++) {
        has_time =
            has_time || ((hr_series *)of->series->pdata[i])->metric == hr_metric_find("time");
    }
    for (guint i = 0; i < of->series->len; i++) {
        hr_series *series = of->series->pdata[i];
        const hr_run *newest = hr_history_run_at(history, series, series->values->len - 1);
        series->threshold = hr_threshold(&newest->thresholds, series->metric, has_time);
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

static void mark_accepted(hr_store *store, const hr_history *history, hr_series *series) {
    g_autofree char *key = hr_cell_key(series->cell);
    const hr_metric *metric = series->metric;
    g_auto(hr_query) rows =
        hr_query_start(store,
                       "SELECT run FROM accepted JOIN metrics ON metrics.id = metric "
                       "WHERE cell_key = ? AND name = ? AND unit = ?",
                       SQL_VALUES(SQL_TEXT(key), SQL_TEXT(metric->name), SQL_TEXT(metric->unit)));
    while (hr_query_next(&rows)) {
        int64_t run = hr_query_integer(&rows);
        size_t at = 0;
        while (at < series->runs->len && hr_history_run_at(history, series, at)->id != run) {
            at++;
        }
        for (guint i = 0; at < series->runs->len && i < series->changes->len; i++) {
            hr_change *change = &g_array_index(series->changes, hr_change, i);
            change->accepted = change->accepted || covers(series, change, at);
        }
    }
}

static bool belongs(const hr_run *run) {
    return run->finished && run->shard_index == 0 &&
           (run->kind == HR_RUN_MEASURED || run->kind == HR_RUN_IMPORTED);
}

static bool load_series(loader *load, GError **error) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(load->store, error);
    if (!runs) {
        return false;
    }
    hr_history *history = load->history;
    for (guint i = 0; i < runs->len; i++) {
        if (belongs(runs->pdata[i])) {
            g_ptr_array_add(history->runs, g_steal_pointer(&runs->pdata[i]));
            load_run(load, history->runs->len - 1);
        }
    }
    GHashTableIter tracks;
    g_hash_table_iter_init(&tracks, load->by_key);
    for (void *each = NULL; g_hash_table_iter_next(&tracks, NULL, &each);) {
        set_thresholds(history, each);
    }
    for (guint i = history->series->len; i-- > 0;) {
        hr_series *series = history->series->pdata[i];
        if (series->threshold == 0) {
            g_ptr_array_remove_index(history->series, i);
            continue;
        }
        hr_series_find_changes(series);
        if (series->changes->len > 0) {
            mark_accepted(load->store, history, series);
        }
    }
    return true;
}

hr_history *hr_history_load(hr_store *store, GError **error) {
    g_autoptr(hr_history) history = hr_history_new();
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_track);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    loader load = {store, history, by_key, by_text};
    bool loaded =
        hr_store_begin(store, error) && hr_store_end(store, load_series(&load, error), error);
    return loaded ? g_steal_pointer(&history) : NULL;
}

bool hr_history_accept(hr_store *store, const hr_history *history, const hr_series *series,
                       hr_change *change, const char *reason, GError **error) {
    g_autofree char *key = hr_cell_key(series->cell);
    hr_store_execute(
        store, "INSERT OR REPLACE INTO accepted VALUES (?, ?, ?, ?)",
        SQL_VALUES(SQL_INTEGER(hr_history_run_at(history, series, change->last_index)->id),
                   SQL_TEXT(key), SQL_INTEGER(hr_store_metric_id(store, series->metric)),
                   SQL_TEXT(reason)));
    change->accepted = hr_store_check(store, error);
    return change->accepted;
}
