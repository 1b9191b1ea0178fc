#include "store/merge.h"

#include "compare/comparison.h"
#include "store/database.h"
#include "store/summary.h"

typedef struct {
    hr_store *store;
    hr_run *run;
} source_run;

void hr_merge_outcome_clear(hr_merge_outcome *outcome) {
    g_clear_pointer(&outcome->missing, g_ptr_array_unref);
    g_clear_pointer(&outcome->notes, g_ptr_array_unref);
}

static bool copy_cell(hr_store *target, const hr_run *into, hr_store *source, hr_cell *cell,
                      GError **error) {
    g_autoptr(GPtrArray) samples =
        hr_store_load_samples(source, cell, HR_SAMPLE_EVENTS | HR_SAMPLE_DETAILS, error);
    int64_t sample_count = cell->sample_count;
    bool copied = samples && hr_store_add_cell(target, into, cell, error);
    for (guint i = 0; copied && i < samples->len; i++) {
        copied = hr_store_add_sample(target, cell, samples->pdata[i], error);
    }
    if (!copied) {
        return false;
    }
    /* A pruned cell has these, but no samples to derive them from. */
    hr_store_save_figures(target, cell);
    hr_store_execute(
        target, "UPDATE cells SET sample_count = ?, effective = ? WHERE id = ?",
        SQL_VALUES(SQL_INTEGER(sample_count), SQL_PAIRS(&cell->effective), SQL_INTEGER(cell->id)));
    return hr_store_check(target, error);
}

static bool copy_cells(hr_store *target, int64_t run_id, const source_run *from, GError **error) {
    const hr_run into = {.id = run_id, .shard_index = from->run->shard_index};
    g_autoptr(hr_summary) summary = hr_summary_load(from->store, from->run, error);
    bool copied = summary != NULL;
    for (guint i = 0; copied && i < summary->cells->len; i++) {
        copied = copy_cell(target, &into, from->store, summary->cells->pdata[i], error);
    }
    return copied;
}

static int64_t run_with_uid(hr_store *store, const char *uid) {
    return hr_store_execute(store, "SELECT id FROM runs WHERE uid = ?", SQL_VALUES(SQL_TEXT(uid)));
}

static int64_t run_holding(hr_store *store, const char *shard_uid) {
    return hr_store_execute(store, "SELECT run FROM shards WHERE uid = ?",
                            SQL_VALUES(SQL_TEXT(shard_uid)));
}

static void add_shard_row(hr_store *target, int64_t run_id, int64_t index, const char *uid,
                          const hr_machine *machine) {
    hr_store_execute(target, "INSERT OR IGNORE INTO shards VALUES (?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_INTEGER(run_id), SQL_INTEGER(index), SQL_TEXT(uid),
                                SQL_TEXT(machine->cpu_model), SQL_TEXT(machine->topology),
                                SQL_INTEGER(machine->memory_bytes)));
}

/* ---- Whole runs ---- */

/* A run that was merged from shards keeps the record of which machine measured which cell. */
static void copy_shard_rows(hr_store *target, int64_t run_id, const source_run *from) {
    const hr_sql_value *of_run = SQL_VALUES(SQL_INTEGER(from->run->id));
    g_auto(hr_query) shards = hr_query_start(
        from->store,
        "SELECT shard_index, uid, cpu_model, topology, memory_bytes FROM shards WHERE run = ?",
        of_run);
    while (hr_query_next(&shards)) {
        int64_t index = hr_query_integer(&shards);
        const char *uid = hr_query_text(&shards);
        hr_machine machine = hr_query_machine(&shards);
        add_shard_row(target, run_id, index, uid, &machine);
    }
    g_auto(hr_query) cells = hr_query_start(
        from->store, "SELECT shard_index, benchmark, axes FROM cells WHERE run = ? AND shard_index",
        of_run);
    while (hr_query_next(&cells)) {
        int64_t index = hr_query_integer(&cells);
        const char *benchmark = hr_query_text(&cells);
        hr_store_execute(
            target, "UPDATE cells SET shard_index = ? WHERE run = ? AND benchmark = ? AND axes = ?",
            SQL_VALUES(SQL_INTEGER(index), SQL_INTEGER(run_id), SQL_TEXT(benchmark),
                       SQL_TEXT(hr_query_text(&cells))));
    }
}

static bool copy_gate(hr_store *target, const hr_run *candidate, const source_run *from,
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
static bool has_its_shards(hr_store *target, const source_run *from) {
    g_auto(hr_query) shards = hr_query_start(from->store, "SELECT uid FROM shards WHERE run = ?",
                                             SQL_VALUES(SQL_INTEGER(from->run->id)));
    bool all = from->run->shard_count > 0;
    while (all && hr_query_next(&shards)) {
        all = run_holding(target, hr_query_text(&shards)) != 0;
    }
    return all;
}

static bool copy_run(hr_store *target, const source_run *from, hr_merge_outcome *outcome,
                     GError **error) {
    if (run_with_uid(target, from->run->uid) || has_its_shards(target, from)) {
        return true;
    }
    hr_run copy = *from->run;
    if (!hr_store_add_run(target, &copy, NULL, error) ||
        !copy_cells(target, copy.id, from, error)) {
        return false;
    }
    outcome->added++;
    copy_shard_rows(target, copy.id, from);
    return copy.kind != HR_RUN_CANDIDATE || copy_gate(target, &copy, from, error);
}

static void copy_accepted(hr_store *target, hr_store *source) {
    g_auto(hr_query) rows = hr_query_start(
        source, "SELECT uid, cell_key, metric, reason FROM accepted JOIN runs ON runs.id = run",
        NULL);
    while (hr_query_next(&rows)) {
        const char *uid = hr_query_text(&rows);
        const char *key = hr_query_text(&rows);
        int64_t metric = hr_store_metric_id(target, hr_query_metric(&rows));
        hr_store_execute(
            target, "INSERT OR IGNORE INTO accepted SELECT id, ?, ?, ? FROM runs WHERE uid = ?",
            SQL_VALUES(SQL_TEXT(key), SQL_INTEGER(metric), SQL_TEXT(hr_query_text(&rows)),
                       SQL_TEXT(uid)));
    }
}

/* ---- Shards ---- */

static bool are_siblings(const hr_run *a, const hr_run *b) {
    return a->shard_count == b->shard_count && g_strcmp0(a->plan, b->plan) == 0 &&
           g_strcmp0(a->label, b->label) == 0 && g_strcmp0(a->commit, b->commit) == 0;
}

static bool has_index(hr_store *target, int64_t run_id, int index) {
    return hr_store_execute(target, "SELECT 1 FROM shards WHERE run = ? AND shard_index = ?",
                            SQL_VALUES(SQL_INTEGER(run_id), SQL_INTEGER(index)));
}

/* Drops from `family` (source_run) the shards that the target has, and returns the run that holds
 * the newest of them, or 0. */
static int64_t drop_merged(hr_store *target, GPtrArray *family) {
    int64_t newest = 0;
    for (guint i = family->len; i-- > 0;) {
        int64_t holder = run_holding(target, ((source_run *)family->pdata[i])->run->uid);
        if (holder) {
            newest = holder;
            g_ptr_array_remove_index(family, i);
        }
    }
    return newest;
}

/* The newest merged run that still waits for all of `family`, or 0. */
static int64_t find_waiting_run(hr_store *target, const hr_run *like, const GPtrArray *family) {
    int64_t waiting = hr_store_execute(
        target,
        "SELECT id FROM runs WHERE NOT finished AND shard_index = 0 AND shard_count = ? AND "
        "plan IS ? AND label IS ? AND commit_id IS ? ORDER BY started, id",
        SQL_VALUES(SQL_INTEGER(like->shard_count), SQL_TEXT(like->plan), SQL_TEXT(like->label),
                   SQL_TEXT(like->commit)));
    for (guint i = 0; i < family->len; i++) {
        if (has_index(target, waiting, ((source_run *)family->pdata[i])->run->shard_index)) {
            return 0;
        }
    }
    return waiting;
}

/* Leaves only the newest attempt at each shard, so that one that was run again wins. */
static void drop_superseded(hr_store *target, GPtrArray *family, hr_merge_outcome *outcome) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < family->len;) {
        const source_run *from = family->pdata[i];
        if (g_hash_table_add(seen, GINT_TO_POINTER(from->run->shard_index))) {
            i++;
            continue;
        }
        if (!run_holding(target, from->run->uid)) {
            g_autofree char *date = hr_run_date(from->run);
            g_ptr_array_add(outcome->notes,
                            g_strdup_printf("%s: left out shard %d/%d of %s: it was run again",
                                            from->store->directory, from->run->shard_index,
                                            from->run->shard_count, date));
        }
        g_ptr_array_remove_index(family, i);
    }
}

static bool copy_shard(hr_store *target, hr_run *merged, const source_run *from,
                       hr_merge_outcome *outcome, GError **error) {
    const hr_run *shard = from->run;
    if (!shard->finished) {
        return true;
    }
    if (!merged->id && !hr_store_add_run(target, merged, NULL, error)) {
        return false;
    }
    if (!hr_machine_alike(&shard->machine, &merged->machine)) {
        g_autofree char *machine = hr_machine_text(&shard->machine);
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("shard %d/%d ran on a different machine (%s); compare its "
                                        "cells only with each other",
                                        shard->shard_index, shard->shard_count, machine));
    }
    outcome->added++;
    add_shard_row(target, merged->id, shard->shard_index, shard->uid, &shard->machine);
    return copy_cells(target, merged->id, from, error);
}

static char *explain_missing(const hr_run *any, const GPtrArray *family, int index) {
    const char *name = any->name ? any->name : "the run";
    for (guint i = 0; i < family->len; i++) {
        const source_run *from = family->pdata[i];
        if (from->run->shard_index == index) {
            return g_strdup_printf("shard %d/%d of %s is unfinished in %s; finish it with --resume",
                                   index, any->shard_count, name, from->store->directory);
        }
    }
    return g_strdup_printf("shard %d/%d of %s is missing; run it with --shard %d/%d and the same "
                           "options, label and commit as the others",
                           index, any->shard_count, name, index, any->shard_count);
}

/* `family` is newest first. */
static bool join_shards(hr_store *target, GPtrArray *family, hr_merge_outcome *outcome,
                        GError **error) {
    hr_run merged = *((source_run *)family->pdata[0])->run;
    g_autofree char *uid = g_uuid_string_random();
    merged.uid = uid;
    drop_superseded(target, family, outcome);
    int64_t holder = drop_merged(target, family);
    merged.id = family->len > 0 ? find_waiting_run(target, &merged, family) : holder;
    merged.shard_index = 0;
    merged.finished = false;
    for (guint i = 0; i < family->len; i++) {
        if (!copy_shard(target, &merged, family->pdata[i], outcome, error)) {
            return false;
        }
    }
    guint missing_before = outcome->missing->len;
    for (int index = 1; index <= merged.shard_count; index++) {
        if (!has_index(target, merged.id, index)) {
            g_ptr_array_add(outcome->missing, explain_missing(&merged, family, index));
        }
    }
    if (outcome->missing->len == missing_before) {
        hr_store_execute(target, "UPDATE runs SET finished = 1 WHERE id = ? AND NOT finished",
                         SQL_VALUES(SQL_INTEGER(merged.id)));
    }
    return true;
}

static int newest_first(const void *left, const void *right) {
    const hr_run *a = (*(source_run *const *)left)->run;
    const hr_run *b = (*(source_run *const *)right)->run;
    int64_t gap =
        a->started_unix == b->started_unix ? b->id - a->id : b->started_unix - a->started_unix;
    return (gap > 0) - (gap < 0);
}

static bool join_families(hr_store *target, GPtrArray *shards, hr_merge_outcome *outcome,
                          GError **error) {
    g_ptr_array_sort(shards, newest_first);
    bool joined = true;
    while (joined && shards->len > 0) {
        g_autoptr(GPtrArray) family = g_ptr_array_new_with_free_func(g_free);
        const hr_run *first = ((source_run *)shards->pdata[0])->run;
        for (guint i = 0; i < shards->len;) {
            if (are_siblings(((source_run *)shards->pdata[i])->run, first)) {
                g_ptr_array_add(family, g_ptr_array_steal_index(shards, i));
            } else {
                i++;
            }
        }
        joined = join_shards(target, family, outcome, error);
    }
    return joined;
}

/* Copies the store's whole runs, and sets its shards aside. */
static bool take_runs(hr_store *target, hr_store *source, const GPtrArray *runs, GPtrArray *shards,
                      hr_merge_outcome *outcome, GError **error) {
    for (guint i = 0; i < runs->len; i++) {
        source_run from = {source, runs->pdata[i]};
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

bool hr_store_merge(hr_store *target, const GPtrArray *sources, hr_merge_outcome *outcome,
                    GError **error) {
    *outcome = (hr_merge_outcome){0, g_ptr_array_new_with_free_func(g_free),
                                  g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) run_lists =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func(g_free);
    if (!hr_store_begin(target, error)) {
        return false;
    }
    bool merged = true;
    for (guint i = 0; merged && i < sources->len; i++) {
        GPtrArray *runs = hr_store_load_runs(sources->pdata[i], error);
        if (runs) {
            g_ptr_array_add(run_lists, runs);
        }
        merged = runs && take_runs(target, sources->pdata[i], runs, shards, outcome, error);
    }
    return hr_store_end(target, merged && join_families(target, shards, outcome, error), error);
}
