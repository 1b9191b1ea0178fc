#include "stats/order.h"
#include "store/database.h"

#include <string.h>

/* Buckets are stored as they lie in memory. */
_Static_assert(sizeof(hr_bucket) == 16 && G_BYTE_ORDER == G_LITTLE_ENDIAN, "see docs/store.md");

static void add_measurements(hr_store *store, const hr_cell *cell, const hr_sample *sample) {
    HR_EACH(const hr_reading, reading, sample->readings) {
        hr_store_execute(store, "INSERT INTO readings VALUES (?, ?, ?, ?)",
                         SQL_VALUES(SQL_INTEGER(cell->id), SQL_INTEGER(sample->round),
                                    SQL_INTEGER(hr_store_metric_id(store, reading->metric)),
                                    SQL_REAL(reading->value)));
    }
    HR_EACH(const hr_distribution, distribution, sample->distributions) {
        const hr_events *events = &distribution->events;
        hr_store_execute(
            store, "INSERT INTO distributions VALUES (?, ?, ?, ?, ?, ?)",
            SQL_VALUES(SQL_INTEGER(cell->id), SQL_TEXT(distribution->name),
                       SQL_INTEGER(sample->round), SQL_INTEGER(events->total),
                       SQL_REAL(events->maximum),
                       SQL_BLOB(events->buckets, events->bucket_count * sizeof(hr_bucket))));
    }
}

bool hr_store_add_sample(hr_store *store, hr_cell *cell, const hr_sample *sample, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    const char *timeline =
        sample->timeline ? json_object_to_json_string_ext(sample->timeline, JSON_C_TO_STRING_PLAIN)
                         : NULL;
    g_autofree char *profile = hr_profile_text(sample->profile);
    hr_store_execute(store, "INSERT INTO samples VALUES (?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_INTEGER(cell->id), SQL_INTEGER(sample->round),
                                SQL_PAIRS(&sample->effective), SQL_TEXT(timeline),
                                SQL_TEXT(profile)));
    add_measurements(store, cell, sample);
    if (sample->round < 0) {
        return hr_store_end(store, true, error);
    }
    hr_store_execute(store,
                     "UPDATE cells SET sample_count = sample_count + 1, effective = ? WHERE id = ?",
                     SQL_VALUES(SQL_PAIRS(&sample->effective), SQL_INTEGER(cell->id)));
    bool added = hr_store_end(store, true, error);
    cell->sample_count += added;
    return added;
}

bool hr_store_restart_cell(hr_store *store, hr_cell *cell, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    const hr_sql_value *of_cell = SQL_VALUES(SQL_INTEGER(cell->id));
    hr_store_execute(store, "DELETE FROM readings WHERE cell = ?", of_cell);
    hr_store_execute(store, "DELETE FROM distributions WHERE cell = ?", of_cell);
    hr_store_execute(store, "DELETE FROM samples WHERE cell = ?", of_cell);
    hr_store_execute(
        store, "UPDATE cells SET sample_count = 0, effective = NULL, operations = 0 WHERE id = ?",
        of_cell);
    if (!hr_store_end(store, true, error)) {
        return false;
    }
    cell->sample_count = 0;
    cell->operations = 0;
    hr_pairs_clear(&cell->effective);
    return true;
}

/* Reads the columns `maximum` and `buckets` into empty `events`. */
static void read_events(hr_query *row, hr_events *events) {
    double maximum = hr_query_real(row);
    size_t size = 0;
    const char *buckets = hr_query_blob(row, &size);
    if (size % sizeof(hr_bucket) != 0) {
        hr_store_damaged(row->store, "a distribution is cut short");
        return;
    }
    for (size_t offset = 0; offset < size; offset += sizeof(hr_bucket)) {
        hr_bucket bucket;
        memcpy(&bucket, buckets + offset, sizeof bucket);
        hr_events_add(events, bucket.value, bucket.count);
    }
    events->maximum = maximum;
}

/* The sample of the round in the row's next column. */
static hr_sample *read_round(hr_query *row, GHashTable *by_round) {
    return g_hash_table_lookup(by_round, GINT_TO_POINTER(hr_query_integer(row)));
}

GPtrArray *hr_store_load_samples(hr_store *store, const hr_cell *cell, hr_sample_kinds kinds,
                                 GError **error) {
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)hr_sample_free);
    g_autoptr(GHashTable) by_round = g_hash_table_new(NULL, NULL);
    const hr_sql_value *of_cell = SQL_VALUES(SQL_INTEGER(cell->id));

    /* A sample that another process adds meanwhile is not in `by_round`, and is left out. */
    g_auto(hr_query) rows =
        hr_query_start(store,
                       "SELECT round, iif(round < 0, effective, NULL) FROM samples "
                       "WHERE cell = ? AND iif(round < 0, ?, ?) ORDER BY round",
                       SQL_VALUES(SQL_INTEGER(cell->id), SQL_INTEGER(kinds & HR_METERED),
                                  SQL_INTEGER(kinds & HR_TIMED)));
    while (hr_query_next(&rows)) {
        hr_sample *sample = hr_sample_new((int)hr_query_integer(&rows));
        hr_query_pairs(&rows, &sample->effective);
        g_ptr_array_add(samples, sample);
        g_hash_table_insert(by_round, GINT_TO_POINTER(sample->round), sample);
    }

    g_auto(hr_query) readings =
        hr_query_start(store, "SELECT round, metric, value FROM readings WHERE cell = ?", of_cell);
    while (hr_query_next(&readings)) {
        hr_sample *sample = read_round(&readings, by_round);
        const hr_metric *metric = hr_query_metric(&readings);
        if (sample) {
            hr_sample_set(sample, metric, hr_query_real(&readings));
        }
    }

    g_auto(hr_query) distributions = hr_query_start(
        store, "SELECT round, name, maximum, buckets FROM distributions WHERE cell = ?", of_cell);
    while (hr_query_next(&distributions)) {
        hr_sample *sample = read_round(&distributions, by_round);
        if (sample) {
            read_events(&distributions, hr_sample_events(sample, hr_query_text(&distributions)));
        }
    }
    return hr_store_check(store, error) ? g_steal_pointer(&samples) : NULL;
}

bool hr_store_load_events(hr_store *store, const hr_cell *cell, const char *name, hr_events *events,
                          GError **error) {
    g_auto(hr_query) rows = hr_query_start(
        store, "SELECT maximum, buckets FROM distributions WHERE cell = ? AND name = ?",
        SQL_VALUES(SQL_INTEGER(cell->id), SQL_TEXT(name)));
    while (hr_query_next(&rows)) {
        g_auto(hr_events) more = {0};
        read_events(&rows, &more);
        hr_events_pool(events, &more);
    }
    return hr_store_check(store, error);
}

GArray *hr_store_load_profile(hr_store *store, const hr_cell *cell, GError **error) {
    g_autoptr(GArray) profile = hr_profile_new();
    g_auto(hr_query) rows =
        hr_query_start(store, "SELECT profile FROM samples WHERE cell = ? AND profile IS NOT NULL",
                       SQL_VALUES(SQL_INTEGER(cell->id)));
    while (hr_query_next(&rows)) {
        hr_query_profile(&rows, profile);
    }
    return hr_store_check(store, error) ? g_steal_pointer(&profile) : NULL;
}

bool hr_store_load_timeline(hr_store *store, const hr_cell *cell, json_object **timeline,
                            GError **error) {
    g_auto(hr_query) rows =
        hr_query_start(store,
                       "SELECT timeline FROM samples WHERE cell = ? AND timeline IS NOT NULL "
                       "ORDER BY round >= 0, round DESC",
                       SQL_VALUES(SQL_INTEGER(cell->id)));
    *timeline = hr_query_next(&rows) ? json_tokener_parse(hr_query_text(&rows)) : NULL;
    return hr_store_check(store, error);
}
