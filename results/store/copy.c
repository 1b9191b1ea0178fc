#include "store/copy.h"

#define CELL_COLUMNS                                                                               \
    "position, shard_index, benchmark, axes, status, message, output, operations, asked, "         \
    "effective, sample_count, claim, conditions"

static const struct {
    const char *select;
    const char *insert;
} parts_of_a_cell[] = {
    {"SELECT round, effective, timeline FROM samples WHERE cell = ?",
     "INSERT INTO samples VALUES (?, ?, ?, ?)"},
    {"SELECT metric, round, value FROM readings WHERE cell = ?",
     "INSERT INTO readings (cell, metric, round, value) VALUES (?, ?, ?, ?)"},
    {"SELECT name, round, events, maximum, buckets FROM distributions WHERE cell = ?",
     "INSERT INTO distributions VALUES (?, ?, ?, ?, ?, ?)"},
    {"SELECT metric, median, ci_low, ci_high, samples, events FROM figures WHERE cell = ?",
     "INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?)"},
};

static void copy_cell(hr_store *target, int64_t run_id, hr_store *source, const hr_cell *cell) {
    const hr_sql_value *of_cell = SQL_VALUES(SQL_INTEGER(cell->id));
    g_auto(hr_query) row =
        hr_query_start(source, "SELECT " CELL_COLUMNS " FROM cells WHERE id = ?", of_cell);
    int64_t copy = hr_store_copy_rows(target,
                                      "INSERT INTO cells (run, " CELL_COLUMNS
                                      ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                      run_id, &row);
    hr_store_execute(target, "UPDATE cells SET description = ? WHERE id = ?",
                     SQL_VALUES(SQL_INTEGER(hr_store_description_id(target, cell->description)),
                                SQL_INTEGER(copy)));
    for (size_t i = 0; i < G_N_ELEMENTS(parts_of_a_cell); i++) {
        g_auto(hr_query) rows = hr_query_start(source, parts_of_a_cell[i].select, of_cell);
        hr_store_copy_rows(target, parts_of_a_cell[i].insert, copy, &rows);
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
