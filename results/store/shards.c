/* The shards of one run, which are a family, become one run of the target. */
#include "store/copy.h"

/* A shard that begins later than this after a run is the next night's, which must not be completed
 * with old figures. */
enum { SECOND_ATTEMPT_SECONDS = 12 * 60 * 60 };

int64_t hr_run_holding(hr_store *store, const char *shard_uid) {
    return hr_store_execute(store, "SELECT run FROM shards WHERE uid = ?",
                            SQL_VALUES(SQL_TEXT(shard_uid)));
}

static bool has_index(hr_store *target, int64_t run_id, int index) {
    return hr_store_execute(target, "SELECT 1 FROM shards WHERE run = ? AND shard_index = ?",
                            SQL_VALUES(SQL_INTEGER(run_id), SQL_INTEGER(index)));
}

/* Drops from `family` (hr_source_run) the shards that the target has, and returns the run that
 * holds the newest of them, or 0. */
static int64_t drop_merged(hr_store *target, GPtrArray *family) {
    int64_t newest = 0;
    for (guint i = family->len; i-- > 0;) {
        int64_t holder = hr_run_holding(target, ((hr_source_run *)family->pdata[i])->run->uid);
        if (holder) {
            newest = holder;
            g_ptr_array_remove_index(family, i);
        }
    }
    return newest;
}

/* A merged run keeps, among its facts, when each of its shards began. */
static char *start_fact(int index) {
    return g_strdup_printf("$.\"shard %d began\"", index);
}

static int64_t shard_start_unix(hr_store *target, int64_t run_id, int index) {
    g_autofree char *fact = start_fact(index);
    return hr_store_execute(target,
                            "SELECT coalesce(strftime('%s', json_extract(facts, ?)), started) "
                            "FROM runs WHERE id = ?",
                            SQL_VALUES(SQL_TEXT(fact), SQL_INTEGER(run_id)));
}

#define SIBLING_RUNS                                                                               \
    "SELECT id FROM runs WHERE shard_index = 0 AND shard_count = ? AND plan IS ? AND label IS ? "  \
    "AND commit_id IS ? "
#define SIBLING_VALUES(run)                                                                        \
    SQL_INTEGER((run)->shard_count), SQL_TEXT((run)->plan), SQL_TEXT((run)->label),                \
        SQL_TEXT((run)->commit)

/* The merged run that the new shards of `family` belong to, or 0 if they begin one: the newest that
 * still waits for all of them, or else the nearest in time, of which they are second attempts. */
static int64_t find_run(hr_store *target, const GPtrArray *family) {
    const hr_run *newest = ((hr_source_run *)family->pdata[0])->run;
    int64_t waiting = hr_store_execute(target, SIBLING_RUNS "AND NOT finished ORDER BY started, id",
                                       SQL_VALUES(SIBLING_VALUES(newest)));
    if (HR_FIND(hr_source_run, from, family, has_index(target, waiting, from->run->shard_index))) {
        waiting = 0;
    }
    bool is_whole = (int)family->len == newest->shard_count;
    return waiting
               ?: hr_store_execute(target,
                                   SIBLING_RUNS
                                   "AND NOT (finished AND ?) AND abs(started - ?6) < ? "
                                   "ORDER BY abs(started - ?6) DESC, id",
                                   SQL_VALUES(SIBLING_VALUES(newest), SQL_INTEGER(is_whole),
                                              SQL_INTEGER(newest->started_unix),
                                              SQL_INTEGER(SECOND_ATTEMPT_SECONDS)));
}

static void note_run_again(const hr_source_run *from, hr_merge_outcome *outcome) {
    g_autofree char *date = hr_run_date(from->run);
    g_ptr_array_add(outcome->notes,
                    g_strdup_printf("%s: left out shard %d/%d of %s: it was run again",
                                    from->store->directory, from->run->shard_index,
                                    from->run->shard_count, date));
}

/* The run gets a new uid, so that a store which has copied it does not take it for the same. */
static void remove_shard(hr_store *target, int64_t run_id, int index) {
#define OF_ITS_CELLS " WHERE cell IN (SELECT id FROM cells WHERE run = ? AND shard_index = ?)"
    static const char *const steps[] = {
        "DELETE FROM samples" OF_ITS_CELLS,
        "DELETE FROM readings" OF_ITS_CELLS,
        "DELETE FROM distributions" OF_ITS_CELLS,
        "DELETE FROM figures" OF_ITS_CELLS,
        "DELETE FROM accepted" OF_ITS_CELLS,
        "DELETE FROM cells WHERE run = ? AND shard_index = ?",
        "DELETE FROM shards WHERE run = ? AND shard_index = ?",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        hr_store_execute(target, steps[i], SQL_VALUES(SQL_INTEGER(run_id), SQL_INTEGER(index)));
    }
    g_autofree char *uid = g_uuid_string_random();
    hr_store_execute(target, "UPDATE runs SET uid = ? WHERE id = ?",
                     SQL_VALUES(SQL_TEXT(uid), SQL_INTEGER(run_id)));
}

/* Leaves only the newest attempt at each shard, so that one that was run again wins. */
static void drop_superseded(hr_store *target, GPtrArray *family, hr_merge_outcome *outcome) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < family->len;) {
        const hr_source_run *from = family->pdata[i];
        if (g_hash_table_add(seen, GINT_TO_POINTER(from->run->shard_index))) {
            i++;
            continue;
        }
        if (!hr_run_holding(target, from->run->uid)) {
            note_run_again(from, outcome);
        }
        g_ptr_array_remove_index(family, i);
    }
}

/* Drops the shards of which the run has a newer attempt. */
static void drop_outdated(hr_store *target, int64_t run_id, GPtrArray *family,
                          hr_merge_outcome *outcome) {
    for (guint i = family->len; i-- > 0;) {
        const hr_source_run *from = family->pdata[i];
        if (has_index(target, run_id, from->run->shard_index) &&
            from->run->started_unix < shard_start_unix(target, run_id, from->run->shard_index)) {
            note_run_again(from, outcome);
            g_ptr_array_remove_index(family, i);
        }
    }
}

static bool copy_shard(hr_store *target, hr_run *merged, const hr_source_run *from,
                       hr_merge_outcome *outcome, GError **error) {
    const hr_run *shard = from->run;
    if (!shard->finished) {
        return true;
    }
    if (!merged->id && !hr_store_add_run(target, merged, NULL, error)) {
        return false;
    }
    g_autofree char *date = hr_run_date(shard);
    if (has_index(target, merged->id, shard->shard_index)) {
        remove_shard(target, merged->id, shard->shard_index);
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("shard %d/%d of %s replaces its earlier attempt",
                                        shard->shard_index, shard->shard_count, date));
    }
    g_autofree char *fact = start_fact(shard->shard_index);
    hr_store_execute(target, "UPDATE runs SET facts = json_set(facts, ?, ?) WHERE id = ?",
                     SQL_VALUES(SQL_TEXT(fact), SQL_TEXT(date), SQL_INTEGER(merged->id)));
    if (!hr_machine_alike(&shard->machine, &merged->machine)) {
        g_autofree char *machine = hr_machine_text(&shard->machine);
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("shard %d/%d ran on a different machine (%s); compare its "
                                        "cells only with each other",
                                        shard->shard_index, shard->shard_count, machine));
    }
    outcome->added++;
    hr_store_execute(target, "INSERT INTO shards VALUES (?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_INTEGER(merged->id), SQL_INTEGER(shard->shard_index),
                                SQL_TEXT(shard->uid), SQL_TEXT(shard->machine.cpu_model),
                                SQL_TEXT(shard->machine.topology),
                                SQL_INTEGER(shard->machine.memory_bytes)));
    return hr_copy_cells(target, merged->id, from, error);
}

/* NULL if the run has the shard, and no newer attempt at it is unfinished. */
static char *explain_missing(hr_store *target, const hr_run *any, const GPtrArray *family,
                             int index) {
    const char *name = any->name ? any->name : "the run";
    HR_EACH(const hr_source_run, from, family) {
        if (from->run->shard_index == index && !from->run->finished) {
            return g_strdup_printf("shard %d/%d of %s is unfinished in %s; finish it with --resume",
                                   index, any->shard_count, name, from->store->directory);
        }
    }
    if (has_index(target, any->id, index)) {
        return NULL;
    }
    return g_strdup_printf("shard %d/%d of %s is missing; run it with --shard %d/%d and the same "
                           "options, label and commit as the others",
                           index, any->shard_count, name, index, any->shard_count);
}

/* `family` is newest first. */
static bool join_family(hr_store *target, GPtrArray *family, hr_merge_outcome *outcome,
                        GError **error) {
    hr_run merged = *((hr_source_run *)family->pdata[0])->run;
    g_autofree char *uid = g_uuid_string_random();
    merged.uid = uid;
    drop_superseded(target, family, outcome);
    int64_t holder = drop_merged(target, family);
    merged.id = family->len > 0 ? find_run(target, family) : holder;
    drop_outdated(target, merged.id, family, outcome);
    merged.shard_index = 0;
    merged.finished = false;
    if (!HR_ALL(hr_source_run, from, family, copy_shard(target, &merged, from, outcome, error))) {
        return false;
    }
    guint missing_before = outcome->missing->len;
    for (int index = 1; index <= merged.shard_count; index++) {
        char *sentence = explain_missing(target, &merged, family, index);
        if (sentence) {
            g_ptr_array_add(outcome->missing, sentence);
        }
    }
    if (outcome->missing->len == missing_before) {
        hr_store_execute(target, "UPDATE runs SET finished = 1 WHERE id = ? AND NOT finished",
                         SQL_VALUES(SQL_INTEGER(merged.id)));
    }
    return true;
}

static int newest_first(const void *left, const void *right) {
    const hr_run *a = (*(hr_source_run *const *)left)->run;
    const hr_run *b = (*(hr_source_run *const *)right)->run;
    int64_t gap =
        a->started_unix == b->started_unix ? b->id - a->id : b->started_unix - a->started_unix;
    return (gap > 0) - (gap < 0);
}

static char *family_key(const void *item, const void *context G_GNUC_UNUSED) {
    const hr_run *run = ((const hr_source_run *)item)->run;
    return g_strdup_printf("%d %p %p %p", run->shard_count, g_intern_string(run->plan),
                           g_intern_string(run->label), g_intern_string(run->commit));
}

bool hr_join_shards(hr_store *target, GPtrArray *shards, hr_merge_outcome *outcome,
                    GError **error) {
    g_ptr_array_sort(shards, newest_first);
    g_autoptr(GPtrArray) families = hr_group_by(shards, family_key, NULL);
    return HR_ALL(GPtrArray, family, families, join_family(target, family, outcome, error));
}
