#include "store/database.h"
#include "support/text.h"

#include <math.h>
#include <sqlite3.h>

void hr_store_damaged(hr_store *store, const char *cause) {
    if (!store->failure) {
        hr_bad_input(&store->failure,
                     "%s: the store is damaged (%s); restore it from a copy, or use another folder",
                     store->path, cause);
    }
}

void hr_store_keep_failure(hr_store *store) {
    int code = sqlite3_errcode(store->database);
    const char *cause = sqlite3_errmsg(store->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
        hr_store_damaged(store, cause);
    } else if (store->failure) {
        return;
    } else if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY) {
        hr_bad_input(&store->failure, "%s: %s; check the permissions of the file and its folder",
                     store->path, cause);
    } else {
        bool disk = code == SQLITE_FULL || code == SQLITE_IOERR;
        hr_cannot_measure(&store->failure, "%s: %s%s", store->path, cause,
                          disk ? "; what was stored is safe: free some space and go on" : "");
    }
}

bool hr_store_check(hr_store *store, GError **error) {
    if (!store->failure) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&store->failure));
    return false;
}

static int bind_pairs(sqlite3_stmt *statement, int index, const hr_pairs *pairs) {
    if (pairs->count == 0) {
        return sqlite3_bind_text(statement, index, "{}", -1, SQLITE_STATIC);
    }
    g_autoptr(json_object) object = hr_json_from_pairs(pairs);
    const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
    return sqlite3_bind_text(statement, index, text, -1, SQLITE_TRANSIENT);
}

static int bind_value(sqlite3_stmt *statement, int index, const hr_sql_value *value) {
    switch (value->type) {
    case HR_SQL_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case HR_SQL_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case HR_SQL_TEXT:
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_TRANSIENT);
    case HR_SQL_BLOB:
        return sqlite3_bind_blob64(statement, index, value->data, (sqlite3_uint64)value->integer,
                                   SQLITE_TRANSIENT);
    default:
        return bind_pairs(statement, index, value->data);
    }
}

hr_query hr_query_start(hr_store *store, const char *sql, const hr_sql_value *values) {
    hr_query query = {.store = store, .statement = g_hash_table_lookup(store->statements, sql)};
    if (!query.statement && !store->failure) {
        if (sqlite3_prepare_v2(store->database, sql, -1, &query.statement, NULL) == SQLITE_OK) {
            g_hash_table_insert(store->statements, (void *)sql, query.statement);
        } else {
            hr_store_keep_failure(store);
        }
    }
    for (int i = 0; !store->failure && values && values[i].type != HR_SQL_END; i++) {
        if (bind_value(query.statement, i + 1, &values[i]) != SQLITE_OK) {
            hr_store_keep_failure(store);
        }
    }
    return query;
}

bool hr_query_next(hr_query *query) {
    if (query->store->failure) {
        return false;
    }
    query->column = 0;
    int code = sqlite3_step(query->statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        hr_store_keep_failure(query->store);
    }
    return code == SQLITE_ROW;
}

void hr_query_clear(hr_query *query) {
    sqlite3_reset(query->statement);
}

int64_t hr_query_integer(hr_query *query) {
    return sqlite3_column_int64(query->statement, query->column++);
}

double hr_query_real(hr_query *query) {
    sqlite3_value *value = sqlite3_column_value(query->statement, query->column++);
    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
}

const char *hr_query_text(hr_query *query) {
    return (const char *)sqlite3_column_text(query->statement, query->column++);
}

const void *hr_query_blob(hr_query *query, size_t *size) {
    const void *blob = sqlite3_column_blob(query->statement, query->column);
    *size = (size_t)sqlite3_column_bytes(query->statement, query->column++);
    return blob;
}

void hr_query_pairs(hr_query *query, hr_pairs *pairs) {
    const char *text = hr_query_text(query);
    if (text && !g_str_equal(text, "{}")) {
        g_autoptr(json_object) object = json_tokener_parse(text);
        if (!object) {
            hr_store_damaged(query->store, "a JSON column does not parse");
        }
        hr_json_to_pairs(object, pairs);
    }
}

hr_machine hr_query_machine(hr_query *query) {
    hr_machine machine = {.cpu_model = (char *)hr_query_text(query)};
    machine.topology = (char *)hr_query_text(query);
    machine.memory_bytes = (uint64_t)hr_query_integer(query);
    return machine;
}

unsigned hr_query_choice(hr_query *query, const char *const *names) {
    int index = hr_name_index(hr_query_text(query), names);
    if (index < 0) {
        hr_store_damaged(query->store, "a column holds an unknown word");
    }
    return (unsigned)MAX(index, 0);
}

int64_t hr_store_execute(hr_store *store, const char *sql, const hr_sql_value *values) {
    g_auto(hr_query) query = hr_query_start(store, sql, values);
    int64_t result = 0;
    while (hr_query_next(&query)) {
        result = hr_query_integer(&query);
    }
    return result;
}

int64_t hr_store_insert(hr_store *store, const char *sql, const hr_sql_value *values) {
    hr_store_execute(store, sql, values);
    return sqlite3_last_insert_rowid(store->database);
}

/* Binds the row's next column. An id means nothing in another store, so it becomes the target's. */
static void copy_column(hr_query *into, hr_query *row, int64_t owner) {
    const char *name = sqlite3_column_name(row->statement, row->column);
    sqlite3_stmt *insert = into->statement;
    int place = row->column + 1;
    if (g_str_equal(name, "metric")) {
        sqlite3_bind_int64(insert, place, hr_store_metric_id(into->store, hr_query_metric(row)));
    } else if (g_str_equal(name, "description")) {
        sqlite3_bind_int64(insert, place,
                           hr_store_description_id(into->store, hr_query_description(row)));
    } else if (g_str_equal(name, "run") || g_str_equal(name, "cell")) {
        sqlite3_bind_int64(insert, place, owner);
    } else if (!g_str_equal(name, "id")) {
        sqlite3_bind_value(insert, place, sqlite3_column_value(row->statement, row->column));
    }
    row->column = place;
}

int64_t hr_store_copy_rows(hr_store *target, const char *insert, int64_t owner, hr_query *rows) {
    g_auto(hr_query) into = hr_query_start(target, insert, NULL);
    while (!target->failure && hr_query_next(rows)) {
        while (rows->column < sqlite3_column_count(rows->statement)) {
            copy_column(&into, rows, owner);
        }
        hr_query_next(&into);
        hr_query_clear(&into);
    }
    return sqlite3_last_insert_rowid(target->database);
}

void hr_store_script(hr_store *store, const char *sql) {
    if (!store->failure && sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK) {
        hr_store_keep_failure(store);
    }
}

bool hr_store_begin(hr_store *store, GError **error) {
    if (store->depth == 0) {
        hr_store_execute(store, store->writing ? "BEGIN IMMEDIATE" : "BEGIN", NULL);
    }
    store->depth += !store->failure;
    return hr_store_check(store, error);
}

bool hr_store_end(hr_store *store, bool succeeded, GError **error) {
    bool outermost = --store->depth == 0;
    if (outermost && succeeded) {
        hr_store_execute(store, "COMMIT", NULL);
    }
    succeeded = hr_store_check(store, succeeded ? error : NULL) && succeeded;
    if (outermost && !succeeded) {
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
        g_hash_table_remove_all(store->ids);
        g_hash_table_remove_all(store->descriptors);
    }
    return succeeded;
}
