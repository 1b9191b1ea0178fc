#include "store/scan.h"

#include "model/identity.h"
#include "model/work.h"
#include "store/database.h"

static void learn_defaults(hr_store *store, GHashTable *defaults) {
    g_auto(hr_query) rows =
        hr_query_start(store, "SELECT DISTINCT benchmark, description FROM cells", NULL);
    while (hr_query_next(&rows)) {
        hr_cell cell = {.benchmark = (char *)hr_query_text(&rows)};
        cell.description = hr_query_description(&rows);
        hr_defaults_learn(defaults, &cell);
    }
}

/* The row's first column is all that the next four hold, as one text, which saves parsing them. */
static const hr_cell *shared_cell(hr_query *row, GHashTable *by_text, GPtrArray *cells) {
    const char *text = hr_query_text(row);
    hr_cell *cell = g_hash_table_lookup(by_text, text);
    if (cell) {
        row->column += 4;
        return cell;
    }
    cell = hr_cell_new(hr_query_text(row));
    hr_query_pairs(row, &cell->axes);
    cell->description = hr_query_description(row);
    hr_query_pairs(row, &cell->conditions);
    g_hash_table_insert(by_text, g_strdup(text), cell);
    g_ptr_array_add(cells, cell);
    return cell;
}

static void read_metrics(hr_store *store, hr_scanned_cell *scanned) {
    const hr_sql_value *of_cell = SQL_VALUES(SQL_INTEGER(scanned->id));
    g_array_set_size(scanned->medians, 0);
    g_auto(hr_query) figures =
        hr_query_start(store, "SELECT metric, median FROM figures WHERE cell = ?", of_cell);
    while (hr_query_next(&figures)) {
        hr_reading median = {.metric = hr_query_metric(&figures)};
        median.value = hr_query_real(&figures);
        g_array_append_val(scanned->medians, median);
    }
    g_array_set_size(scanned->accepted, 0);
    g_auto(hr_query) accepted =
        hr_query_start(store, "SELECT metric, reason FROM accepted WHERE cell = ?", of_cell);
    while (hr_query_next(&accepted)) {
        hr_acceptance each = {.metric = hr_query_metric(&accepted)};
        each.reason = g_intern_string(hr_query_text(&accepted));
        g_array_append_val(scanned->accepted, each);
    }
}

bool hr_store_scan(hr_store *store, const GPtrArray *runs, GHashTable *defaults, GPtrArray *cells,
                   hr_cell_visitor *visit, void *context, GError **error) {
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) medians = g_array_new(FALSE, FALSE, sizeof(hr_reading));
    g_autoptr(GArray) accepted = g_array_new(FALSE, FALSE, sizeof(hr_acceptance));
    learn_defaults(store, defaults);
    for (guint i = 0; i < runs->len; i++) {
        const hr_run *run = runs->pdata[i];
        g_auto(hr_query) rows = hr_query_start(
            store,
            "SELECT printf('%d %s %s %s', description, axes, conditions, benchmark), benchmark, "
            "axes, description, conditions, id, conditions NOT NULL, status, metered, shards.run, "
            "cpu_model, topology, memory_bytes FROM cells "
            "LEFT JOIN shards USING (run, shard_index) WHERE cells.run = ? ORDER BY id",
            SQL_VALUES(SQL_INTEGER(run->id)));
        while (hr_query_next(&rows)) {
            hr_scanned_cell scanned = {.cell = shared_cell(&rows, by_text, cells),
                                       .medians = medians,
                                       .accepted = accepted};
            scanned.id = hr_query_integer(&rows);
            scanned.has_conditions = hr_query_integer(&rows);
            scanned.status = hr_query_choice(&rows, hr_cell_status_names);
            g_auto(hr_pairs) metered = {0};
            hr_query_pairs(&rows, &metered);
            scanned.work = g_intern_string(hr_pairs_get(&metered, HR_WORK_FACT));
            scanned.machine = hr_query_integer(&rows) ? hr_query_machine(&rows) : run->machine;
            read_metrics(store, &scanned);
            visit(&scanned, i, context);
        }
    }
    return hr_store_check(store, error);
}

bool hr_store_accept(hr_store *store, int64_t cell, const hr_metric *metric, const char *reason,
                     GError **error) {
    hr_store_execute(store, "INSERT OR REPLACE INTO accepted VALUES (?, ?, ?)",
                     SQL_VALUES(SQL_INTEGER(cell), SQL_INTEGER(hr_store_metric_id(store, metric)),
                                SQL_TEXT(reason)));
    return hr_store_check(store, error);
}
