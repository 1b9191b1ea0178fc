#include "store/database.h"

#define APPLICATION_ID 1752330855 /* "hrrg" */
#define SCHEMA_VERSION 2

/* Users keep stores for years, so these tables never change. A new store starts with them too, and
 * takes the same steps as an old one. docs/store.md describes the result. */
static const char version_1[] =
    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT,\n"
    "  description TEXT, label TEXT, commit_id TEXT, started INTEGER NOT NULL,\n"
    "  finished INTEGER NOT NULL, pruned INTEGER NOT NULL, seed INTEGER, command TEXT,\n"
    "  experiment TEXT, plan TEXT, shard_index INTEGER, shard_count INTEGER, cpu_model TEXT,\n"
    "  topology TEXT, memory_bytes INTEGER, kernel TEXT, compiler TEXT, flags TEXT, facts TEXT,\n"
    "  thresholds TEXT);\n"
    "CREATE TABLE shards (\n"
    "  run INTEGER NOT NULL REFERENCES runs, shard_index INTEGER NOT NULL,\n"
    "  uid TEXT NOT NULL UNIQUE, cpu_model TEXT, topology TEXT, memory_bytes INTEGER,\n"
    "  PRIMARY KEY (run, shard_index));\n"
    "CREATE TABLE cells (\n"
    "  id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,\n"
    "  shard_index INTEGER, benchmark TEXT NOT NULL, axes TEXT NOT NULL, status TEXT NOT NULL,\n"
    "  message TEXT, output TEXT, operations INTEGER, asked TEXT, effective TEXT,\n"
    "  sample_count INTEGER NOT NULL DEFAULT 0);\n"
    "CREATE INDEX cells_of_run ON cells (run);\n"
    "CREATE TABLE metrics (\n"
    "  id INTEGER PRIMARY KEY, name TEXT NOT NULL, unit TEXT NOT NULL, better TEXT NOT NULL,\n"
    "  UNIQUE (name, unit, better));\n"
    "CREATE TABLE samples (\n"
    "  cell INTEGER NOT NULL REFERENCES cells, round INTEGER NOT NULL, effective TEXT,\n"
    "  timeline TEXT, PRIMARY KEY (cell, round));\n"
    "CREATE TABLE readings (\n"
    "  cell INTEGER NOT NULL REFERENCES cells, round INTEGER NOT NULL,\n"
    "  metric INTEGER NOT NULL REFERENCES metrics, value REAL NOT NULL,\n"
    "  PRIMARY KEY (cell, round, metric)) WITHOUT ROWID;\n"
    "CREATE TABLE distributions (\n"
    "  cell INTEGER NOT NULL REFERENCES cells, name TEXT NOT NULL, round INTEGER NOT NULL,\n"
    "  events INTEGER NOT NULL, maximum REAL, buckets BLOB, PRIMARY KEY (cell, name, round));\n"
    "CREATE TABLE figures (\n"
    "  cell INTEGER NOT NULL REFERENCES cells, metric INTEGER NOT NULL REFERENCES metrics,\n"
    "  median REAL NOT NULL, ci_low REAL, ci_high REAL, samples INTEGER NOT NULL,\n"
    "  events INTEGER NOT NULL, PRIMARY KEY (cell, metric)) WITHOUT ROWID;\n"
    "CREATE TABLE gates (\n"
    "  id INTEGER PRIMARY KEY, baseline INTEGER NOT NULL REFERENCES runs,\n"
    "  candidate INTEGER NOT NULL UNIQUE REFERENCES runs, baseline_title TEXT,\n"
    "  candidate_title TEXT, verdict TEXT NOT NULL);\n"
    "CREATE TABLE remarks (\n"
    "  gate INTEGER NOT NULL REFERENCES gates, kind TEXT NOT NULL, text TEXT NOT NULL);\n"
    "CREATE TABLE judgements (\n"
    "  gate INTEGER NOT NULL REFERENCES gates, benchmark TEXT NOT NULL, axes TEXT NOT NULL,\n"
    "  metric INTEGER NOT NULL REFERENCES metrics, verdict TEXT NOT NULL, baseline REAL,\n"
    "  candidate REAL, ratio REAL, ci_low REAL, ci_high REAL, threshold REAL, budget REAL,\n"
    "  samples INTEGER, note TEXT);\n"
    "CREATE INDEX judgements_of_gate ON judgements (gate);\n"
    "CREATE TABLE accepted (\n"
    "  run INTEGER NOT NULL REFERENCES runs, cell_key TEXT NOT NULL,\n"
    "  metric INTEGER NOT NULL REFERENCES metrics, reason TEXT,\n"
    "  PRIMARY KEY (cell_key, metric, run));\n";

static bool is_empty(hr_store *store) {
    return hr_store_execute(store, "SELECT count(*) FROM sqlite_master", NULL) == 0;
}

static int64_t version_of(hr_store *store) {
    return hr_store_execute(store, "PRAGMA user_version", NULL);
}

/* One transaction, in which another process may turn out to have got there first. */
static bool bring_up_to_date(hr_store *store, GError **error) {
    hr_store_script(store, "BEGIN IMMEDIATE");
    store->depth = 1;
    if (is_empty(store)) {
        hr_store_script(store, version_1);
        hr_store_script(store, "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID));
    }
    if (version_of(store) < SCHEMA_VERSION) {
        hr_store_migrate_from_1(store);
        hr_store_script(store, "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION));
    }
    return hr_store_end(store, true, error);
}

/* A reader meets damage where it reads. A writer must know before it changes anything. */
static void check_pages(hr_store *store) {
    g_auto(hr_query) query = hr_query_start(store, "PRAGMA quick_check(1)", NULL);
    if (hr_query_next(&query) && g_strcmp0(hr_query_text(&query), "ok") != 0) {
        hr_store_damaged(store, "it fails SQLite's quick_check");
    }
}

bool hr_store_prepare_schema(hr_store *store, hr_store_mode mode, GError **error) {
    if (mode == HR_STORE_CREATE && is_empty(store) && !bring_up_to_date(store, error)) {
        return false;
    }
    int64_t application = hr_store_execute(store, "PRAGMA application_id", NULL);
    int64_t version = version_of(store);
    if (!hr_store_check(store, error)) {
        return false;
    }
    if (application != APPLICATION_ID || version < 1) {
        return hr_bad_input(error, "%s: not a heaprig store; use another folder", store->path);
    }
    if (version > SCHEMA_VERSION) {
        return hr_bad_input(error,
                            "%s: a newer heaprig wrote this store (schema version %d; this one "
                            "reads up to %d); upgrade heaprig, or use another folder",
                            store->path, (int)version, SCHEMA_VERSION);
    }
    if (mode != HR_STORE_READ) {
        check_pages(store);
    } else if (version < SCHEMA_VERSION) {
        hr_store_take_copy(store);
    }
    if (version < SCHEMA_VERSION && !bring_up_to_date(store, error)) {
        return false;
    }
    if (mode == HR_STORE_READ) {
        hr_store_script(store, "PRAGMA query_only = ON");
    }
    return hr_store_check(store, error);
}
