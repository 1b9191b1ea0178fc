#include "store/merge.h"

#include "store/copy.h"

void hr_merge_outcome_clear(hr_merge_outcome *outcome) {
    g_clear_pointer(&outcome->missing, g_ptr_array_unref);
    g_clear_pointer(&outcome->notes, g_ptr_array_unref);
}

static int64_t run_with_uid(hr_store *store, const char *uid) {
    return hr_store_execute(store, "SELECT id FROM runs WHERE uid = ?", SQL_VALUES(SQL_TEXT(uid)));
}

static void copy_cell(hr_store *target, int64_t run_id, hr_store *source, const hr_cell *cell) {
    static const struct {
        const char *select, *insert;
    } parts[] = {
        {"SELECT * FROM samples WHERE cell = ?", "INSERT INTO samples VALUES (?, ?, ?, ?, ?)"},
        {"SELECT * FROM readings WHERE cell = ?", "INSERT INTO readings VALUES (?, ?, ?, ?)"},
        {"SELECT * FROM distributions WHERE cell = ?",
         "INSERT INTO distributions VALUES (?, ?, ?, ?, ?, ?)"},
        {"SELECT * FROM figures WHERE cell = ?",
         "INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?)"},
    };
    const hr_sql_value *of_cell = SQL_VALUES(SQL_INTEGER(cell->id));
    g_auto(hr_query) row = hr_query_start(source, "SELECT * FROM cells WHERE id = ?", of_cell);
    int64_t copy = hr_store_copy_rows(
        target, "INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run_id, &row);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_auto(hr_query) rows = hr_query_start(source, parts[i].select, of_cell);
        hr_store_copy_rows(target, parts[i].insert, copy, &rows);
    }
}

bool hr_copy_cells(hr_store *target, int64_t run_id, const hr_source_run *from, GError **error) {
    /* Loading them keeps a cell that does not parse out of the target. */
    g_autoptr(GPtrArray) cells = hr_store_load_cells(from->store, from->run, error);
    for (guint i = 0; cells && i < cells->len; i++) {
        copy_cell(target, run_id, from->store, cells->pdata[i]);
    }
    return cells && hr_store_check(from->store, error) && hr_store_check(target, error);
}

static bool copy_gate(hr_store *target, const hr_run *candidate, const hr_source_run *from,
                      GError **error) {
    g_autoptr(hr_comparison) gate = NULL;
    if (!hr_store_load_gate(from->store, from->run, &gate, error)) {
        return false;
    }
    g_auto(hr_query) row = hr_query_start(
        from->store, "SELECT uid FROM gates JOIN runs ON runs.id = baseline WHERE candidate = ?",
        SQL_VALUES(SQL_INTEGER(from->run->id)));
    if (!gate || !hr_query_next(&row)) {
        return true;
    }
    const hr_run baseline = {.id = run_with_uid(target, hr_query_text(&row))};
    return hr_store_add_gate(target, &baseline, candidate, gate, error);
}

/* The same shards may have been merged both here and there. */
static bool has_its_shards(hr_store *target, const hr_source_run *from) {
    g_auto(hr_query) shards = hr_query_start(from->store, "SELECT uid FROM shards WHERE run = ?",
                                             SQL_VALUES(SQL_INTEGER(from->run->id)));
    bool all = from->run->shard_count > 0;
    while (all && hr_query_next(&shards)) {
        all = hr_run_holding(target, hr_query_text(&shards)) != 0;
    }
    return all;
}

static bool copy_run(hr_store *target, const hr_source_run *from, hr_merge_outcome *outcome,
                     GError **error) {
    if (run_with_uid(target, from->run->uid) || has_its_shards(target, from)) {
        return true;
    }
    hr_run copy = *from->run;
    if (!hr_store_add_run(target, &copy, NULL, error) ||
        !hr_copy_cells(target, copy.id, from, error)) {
        return false;
    }
    outcome->added++;
    /* A run that was merged from shards keeps the record of which machine measured which. */
    g_auto(hr_query) shards = hr_query_start(from->store, "SELECT * FROM shards WHERE run = ?",
                                             SQL_VALUES(SQL_INTEGER(from->run->id)));
    hr_store_copy_rows(target, "INSERT OR IGNORE INTO shards VALUES (?, ?, ?, ?, ?, ?)", copy.id,
                       &shards);
    return copy.kind != HR_RUN_CANDIDATE || copy_gate(target, &copy, from, error);
}

/* A cell's position is the same in every store that has its run. */
static void copy_accepted(hr_store *target, hr_store *source) {
    g_auto(hr_query) rows =
        hr_query_start(source,
                       "SELECT uid, position, metric, reason FROM accepted "
                       "JOIN cells ON cells.id = cell JOIN runs ON runs.id = run",
                       NULL);
    while (hr_query_next(&rows)) {
        int64_t run = run_with_uid(target, hr_query_text(&rows));
        int64_t position = hr_query_integer(&rows);
        int64_t metric = hr_store_metric_id(target, hr_query_metric(&rows));
        hr_store_execute(target,
                         "INSERT OR IGNORE INTO accepted SELECT id, ?, ? FROM cells WHERE run = ? "
                         "AND position = ?",
                         SQL_VALUES(SQL_INTEGER(metric), SQL_TEXT(hr_query_text(&rows)),
                                    SQL_INTEGER(run), SQL_INTEGER(position)));
    }
}

/* Copies the store's whole runs, and sets its shards aside. */
static bool take_runs(hr_store *target, hr_store *source, const GPtrArray *runs, GPtrArray *shards,
                      hr_merge_outcome *outcome, GError **error) {
    for (guint i = 0; i < runs->len; i++) {
        hr_source_run from = {source, runs->pdata[i]};
        if (from.run->shard_index > 0) {
            g_ptr_array_add(shards, g_memdup2(&from, sizeof from));
        } else if (!from.run->finished) {
            g_autofree char *title = hr_run_title(from.run);
            g_ptr_array_add(outcome->notes, g_strdup_printf("left out %s@%s: it is unfinished",
                                                            source->directory, title));
        } else if (!copy_run(target, &from, outcome, error)) {
            return false;
        }
    }
    copy_accepted(target, source);
    return hr_store_check(source, error);
}

static bool merge_all(hr_store *target, const GPtrArray *sources, hr_merge_outcome *outcome,
                      GError **error) {
    g_autoptr(GPtrArray) run_lists =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sources->len; i++) {
        GPtrArray *runs = hr_store_load_runs(sources->pdata[i], error);
        if (!runs) {
            return false;
        }
        g_ptr_array_add(run_lists, runs);
        if (!take_runs(target, sources->pdata[i], runs, shards, outcome, error)) {
            return false;
        }
    }
    return hr_join_shards(target, shards, outcome, error);
}

bool hr_store_merge(hr_store *target, const GPtrArray *sources, hr_merge_outcome *outcome,
                    GError **error) {
    *outcome = (hr_merge_outcome){0, g_ptr_array_new_with_free_func(g_free),
                                  g_ptr_array_new_with_free_func(g_free)};
    /* A source is read in one transaction too, so that a prune cannot halve a run meanwhile. */
    guint begun = 0;
    while (begun < sources->len && hr_store_begin(sources->pdata[begun], error)) {
        begun++;
    }
    bool merged = begun == sources->len && hr_store_begin(target, error) &&
                  hr_store_end(target, merge_all(target, sources, outcome, error), error);
    while (begun > 0) {
        hr_store_end(sources->pdata[--begun], false, NULL);
    }
    return merged;
}
