/* Version 1 kept only a cell's labels, and what they led to in `asked`. This works out the
 * descriptors that version 2 keeps, as far as those tell. Every figure and sample stays as it is.
 */
#include "descriptors/fields.h"
#include "model/identity.h"
#include "store/database.h"

/* The harness's axes, as version 1 had them. */
static const hr_axis enforced[] = {
    {"cores", .type = HR_BENCH_COUNT, .default_value = "all", .word = "all"},
    {"placement", .type = HR_BENCH_TEXT, .default_value = "compact"},
    {"cpu_request", .type = HR_BENCH_CPU, .default_value = "none", .word = "none"},
    {"cpu_limit", .type = HR_BENCH_CPU, .default_value = "none", .word = "none"},
    {"cpu_period", .type = HR_BENCH_DURATION, .default_value = "100ms", .word = "none",
     .needs = "cpu_limit"},
    {"memory_limit", .type = HR_BENCH_BYTES, .default_value = "none", .word = "none"},
    {"neighbour", .type = HR_BENCH_TEXT, .default_value = "none"},
};

/* The members of `asked` that are no axes. */
static const char *const consequences[] = {"affinity", "memory_nodes", "allocator", NULL};

/* It gave these for a whole sample, so they are other metrics than today's of the same names. */
static const char *const once_totals[] = {"throttled", "cpu_pressure", "memory_pressure", NULL};

static const char new_tables[] =
    "CREATE TABLE descriptions (id INTEGER PRIMARY KEY, descriptor TEXT NOT NULL UNIQUE);\n"
    "ALTER TABLE cells ADD COLUMN description INTEGER REFERENCES descriptions;\n"
    "ALTER TABLE cells ADD COLUMN claim TEXT;\n"
    "ALTER TABLE cells ADD COLUMN conditions TEXT;\n"
    "ALTER TABLE cells ADD COLUMN metered TEXT;\n"
    "ALTER TABLE samples ADD COLUMN profile TEXT;\n"
    "CREATE TABLE causes (\n"
    "  gate INTEGER NOT NULL REFERENCES gates, judgement INTEGER NOT NULL, function TEXT NOT "
    "NULL,\n"
    "  file TEXT, line INTEGER, metric INTEGER NOT NULL REFERENCES metrics, baseline REAL,\n"
    "  candidate REAL);\n"
    "CREATE INDEX causes_of_gate ON causes (gate);\n"
    "CREATE TABLE inputs (\n"
    "  run INTEGER NOT NULL REFERENCES runs, name TEXT NOT NULL, fingerprint TEXT,\n"
    "  PRIMARY KEY (run, name)) WITHOUT ROWID;\n"
    "CREATE TRIGGER inputs_end_with_their_run AFTER UPDATE OF finished ON runs WHEN new.finished\n"
    "  BEGIN DELETE FROM inputs WHERE run = new.id; END;\n"
    "CREATE TEMP TABLE old_metrics AS SELECT * FROM metrics; DROP TABLE metrics;\n"
    "CREATE TABLE metrics (\n"
    "  id INTEGER PRIMARY KEY, name TEXT NOT NULL, unit TEXT NOT NULL, better TEXT NOT NULL,\n"
    "  per_operation INTEGER NOT NULL, descriptor TEXT NOT NULL,\n"
    "  UNIQUE (name, unit, better, per_operation));\n"
    "CREATE TEMP TABLE old_accepted AS SELECT * FROM accepted; DROP TABLE accepted;\n"
    "CREATE TABLE accepted (\n"
    "  cell INTEGER NOT NULL REFERENCES cells, metric INTEGER NOT NULL REFERENCES metrics,\n"
    "  reason TEXT, PRIMARY KEY (cell, metric));\n"
    "CREATE TEMP TABLE kinds (\n"
    "  benchmark, axes, asked, imported, description, cell_key,\n"
    "  PRIMARY KEY (benchmark, axes, asked));\n";

static const char last_steps[] =
    "UPDATE cells SET description = kinds.description FROM kinds\n"
    "  WHERE (kinds.benchmark, kinds.axes, kinds.asked) IS (cells.benchmark, cells.axes, "
    "cells.asked);\n"
    "INSERT OR IGNORE INTO accepted SELECT id, metric, reason FROM old_accepted\n"
    "  JOIN cells USING (run) JOIN kinds USING (benchmark, axes, cell_key);\n"
    "DROP TABLE kinds; DROP TABLE old_accepted; DROP TABLE old_metrics;";

static void describe_metrics(hr_store *store) {
    g_auto(hr_query) rows = hr_query_start(store, "SELECT * FROM old_metrics", NULL);
    while (hr_query_next(&rows)) {
        int64_t id = hr_query_integer(&rows);
        const char *name = hr_query_text(&rows);
        const char *unit = hr_query_text(&rows);
        const char *better = hr_query_text(&rows);
        hr_metric metric = *hr_metric_define(name, unit, hr_better_parse(better));
        if (metric.family != HR_FAMILY_OWN && g_strv_contains(once_totals, name)) {
            metric = (hr_metric){name, "The total of a whole sample", unit, metric.better,
                                 .family = metric.family};
        }
        g_autoptr(json_object) descriptor = hr_descriptor_write(hr_metric_fields, &metric);
        hr_store_execute(store, "INSERT INTO metrics VALUES (?, ?, ?, ?, ?, ?)",
                         SQL_VALUES(SQL_INTEGER(id), SQL_TEXT(name), SQL_TEXT(unit),
                                    SQL_TEXT(better), SQL_INTEGER(metric.per_operation),
                                    SQL_TEXT(json_object_to_json_string(descriptor))));
    }
}

/* `asked` has the canonical form of a value that was given, and the default of one that was not. */
static hr_axis axis_of(const hr_cell *cell, const char *name) {
    const hr_axis *guess = hr_description_axis(cell->description, name);
    const char *asked = hr_pairs_get(&cell->asked, name);
    if (!hr_pairs_get(&cell->axes, name)) {
        return (hr_axis){name, .type = HR_BENCH_TEXT,
                         .default_value = g_str_equal(asked, "default") ? NULL : asked};
    }
    bool is_respelled = asked && !g_str_equal(asked, hr_pairs_get(&cell->axes, name));
    return is_respelled ? (hr_axis){name, .type = HR_BENCH_HEAP} : *guess;
}

static const hr_description *describe_measured(const hr_cell *cell) {
    g_autoptr(GArray) axes = g_array_new(FALSE, FALSE, sizeof(hr_axis));
    g_array_append_vals(axes, enforced, G_N_ELEMENTS(enforced));
    g_auto(hr_pairs) names = {0};
    hr_pairs_set_all(&names, &cell->axes);
    hr_pairs_set_all(&names, &cell->asked);
    const hr_description known = {.axes = enforced, .axis_count = G_N_ELEMENTS(enforced)};
    for (const hr_pair *each = names.items; each < names.items + names.count; each++) {
        if (!hr_description_axis(&known, each->name) &&
            (hr_pairs_get(&cell->axes, each->name) || !g_strv_contains(consequences, each->name))) {
            hr_axis axis = axis_of(cell, each->name);
            g_array_append_val(axes, axis);
        }
    }
    const char *strategy = hr_pairs_get(&names, HR_STRATEGY_AXIS);
    return hr_description_intern(
        &(hr_description){.strategy = strategy ? hr_strategy_named(strategy) : (hr_strategy){0},
                          .axes = (const void *)axes->data,
                          .axis_count = axes->len});
}

static void describe_cells(hr_store *store) {
    hr_store_script(store,
                    "INSERT INTO kinds SELECT benchmark, axes, asked, max(kind = 'imported'), 0, 0 "
                    "FROM cells JOIN runs ON runs.id = run GROUP BY benchmark, axes, asked");
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)hr_cell_free);
    g_auto(hr_query) rows =
        hr_query_start(store, "SELECT benchmark, rowid, axes, asked FROM kinds", NULL);
    while (hr_query_next(&rows)) {
        hr_cell *cell = hr_cell_new(hr_query_text(&rows));
        cell->id = hr_query_integer(&rows);
        hr_query_pairs(&rows, &cell->axes);
        hr_query_pairs(&rows, &cell->asked);
        g_ptr_array_add(cells, cell);
    }
    hr_cells_guess_descriptions(cells);
    HR_EACH(const hr_cell, cell, cells) {
        /* An accepted change named its cell by the labels, which a guess keys as they are. */
        g_autofree char *key = hr_cell_key(cell, NULL);
        bool imported = hr_store_execute(store, "SELECT imported FROM kinds WHERE rowid = ?",
                                         SQL_VALUES(SQL_INTEGER(cell->id)));
        const hr_description *description = imported ? cell->description : describe_measured(cell);
        hr_store_execute(store, "UPDATE kinds SET description = ?, cell_key = ? WHERE rowid = ?",
                         SQL_VALUES(SQL_INTEGER(hr_store_description_id(store, description)),
                                    SQL_TEXT(key), SQL_INTEGER(cell->id)));
    }
}

/* A cell that never paused had a paused share, but no figures for its pauses. They are zero. */
static void add_zero_pauses(hr_store *store) {
    static const hr_metric *const pauses[] = {HR_METRIC(pause_p50), HR_METRIC(pause_p99),
                                              HR_METRIC(pause_max)};
    for (size_t i = 0; i < G_N_ELEMENTS(pauses); i++) {
        hr_store_execute(
            store,
            "INSERT OR IGNORE INTO figures SELECT cell, ?, 0, ci_low, ci_high, samples, 0 "
            "FROM figures WHERE metric = ? AND median = 0",
            SQL_VALUES(SQL_INTEGER(hr_store_metric_id(store, pauses[i])),
                       SQL_INTEGER(hr_store_metric_id(store, HR_METRIC(paused_share)))));
    }
}

void hr_store_migrate_from_1(hr_store *store) {
    hr_store_script(store, new_tables);
    describe_metrics(store);
    describe_cells(store);
    add_zero_pauses(store);
    hr_store_script(store, last_steps);
}
