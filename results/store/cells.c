#include "store/database.h"

bool hr_store_add_cell(hr_store *store, const hr_run *run, hr_cell *cell, GError **error) {
    cell->id = hr_store_insert(
        store,
        "INSERT INTO cells (run, position, shard_index, benchmark, axes, description, claim, "
        "status) VALUES (?, ?, ?, ?, ?, ?, ?, 'ok')",
        SQL_VALUES(SQL_INTEGER(run->id), SQL_INTEGER(cell->position), SQL_INTEGER(run->shard_index),
                   SQL_TEXT(cell->benchmark), SQL_PAIRS(&cell->axes),
                   SQL_INTEGER(hr_store_description_id(store, cell->description)),
                   SQL_TEXT(cell->claim)));
    return hr_store_update_cell(store, cell, error);
}

bool hr_store_update_cell(hr_store *store, const hr_cell *cell, GError **error) {
    hr_store_execute(
        store,
        "UPDATE cells SET status = ?, message = ?, output = ?, operations = ?, "
        "asked = ?, conditions = ?, metered = ? WHERE id = ?",
        SQL_VALUES(SQL_TEXT(hr_cell_status_name(cell->status)), SQL_TEXT(cell->message),
                   SQL_TEXT(cell->output), SQL_INTEGER(cell->operations), SQL_PAIRS(&cell->asked),
                   SQL_PAIRS(&cell->conditions), SQL_PAIRS(&cell->metered), SQL_INTEGER(cell->id)));
    return hr_store_check(store, error);
}

GPtrArray *hr_store_load_cells(hr_store *store, const hr_run *run, GError **error) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)hr_cell_free);
    g_auto(hr_query) rows = hr_query_start(
        store,
        "SELECT benchmark, id, position, axes, status, message, output, operations, asked, "
        "effective, sample_count, description, claim, conditions, metered FROM "
        "cells WHERE run = ? ORDER BY position, id",
        SQL_VALUES(SQL_INTEGER(run->id)));
    while (hr_query_next(&rows)) {
        hr_cell *cell = hr_cell_new(hr_query_text(&rows));
        g_ptr_array_add(cells, cell);
        cell->id = hr_query_integer(&rows);
        cell->position = hr_query_integer(&rows);
        hr_query_pairs(&rows, &cell->axes);
        cell->status = hr_query_choice(&rows, hr_cell_status_names);
        cell->message = g_strdup(hr_query_text(&rows));
        cell->output = g_strdup(hr_query_text(&rows));
        cell->operations = (uint64_t)hr_query_integer(&rows);
        hr_query_pairs(&rows, &cell->asked);
        hr_query_pairs(&rows, &cell->effective);
        cell->sample_count = hr_query_integer(&rows);
        cell->description = hr_query_description(&rows);
        cell->claim = g_strdup(hr_query_text(&rows));
        hr_query_pairs(&rows, &cell->conditions);
        hr_query_pairs(&rows, &cell->metered);
    }
    return hr_store_check(store, error) ? g_steal_pointer(&cells) : NULL;
}
