#include "store/database.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { SHORTEST_COMMIT = 4 };

static const char *const kind_names[] = {"measured", "imported", "baseline", "candidate", NULL};

#define RUN_COLUMNS                                                                                \
    "uid, kind, name, description, label, commit_id, started, finished, pruned, seed, command, "   \
    "experiment, plan, shard_index, shard_count, cpu_model, topology, memory_bytes, kernel, "      \
    "compiler, flags, facts, thresholds"

/* A process holds one byte of results.lock for the run that it measures, until it ends or dies.
 * Returns false only if another holds it. */
static bool claim(hr_store *store, const hr_run *run) {
    if (store->lock_fd < 0 && store->directory) {
        g_autofree char *path = g_build_filename(store->directory, "results.lock", NULL);
        store->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    }
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = run->id, .l_len = 1};
    return fcntl(store->lock_fd, F_OFD_SETLK, &byte) == 0 || errno != EAGAIN;
}

bool hr_store_add_run(hr_store *store, hr_run *run, GPtrArray *cells, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    bool measured_here = !run->uid && !run->finished;
    run->uid = run->uid ? run->uid : g_uuid_string_random();
    run->started_unix = run->started_unix ? run->started_unix : g_get_real_time() / G_USEC_PER_SEC;
    run->id = hr_store_insert(
        store,
        "INSERT INTO runs (" RUN_COLUMNS ") VALUES "
        "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_VALUES(SQL_TEXT(run->uid), SQL_TEXT(kind_names[run->kind]), SQL_TEXT(run->name),
                   SQL_TEXT(run->description), SQL_TEXT(run->label), SQL_TEXT(run->commit),
                   SQL_INTEGER(run->started_unix), SQL_INTEGER(run->finished),
                   SQL_INTEGER(run->pruned), SQL_INTEGER(run->seed), SQL_TEXT(run->command),
                   SQL_TEXT(run->experiment), SQL_TEXT(run->plan), SQL_INTEGER(run->shard_index),
                   SQL_INTEGER(run->shard_count), SQL_TEXT(run->machine.cpu_model),
                   SQL_TEXT(run->machine.topology), SQL_INTEGER(run->machine.memory_bytes),
                   SQL_TEXT(run->kernel), SQL_TEXT(run->compiler), SQL_TEXT(run->flags),
                   SQL_PAIRS(&run->facts), SQL_PAIRS(&run->thresholds)));
    bool added = hr_store_check(store, error) &&
                 HR_ALL(hr_cell, cell, cells, hr_store_add_cell(store, run, cell, error));
    if (added && measured_here) {
        claim(store, run);
    }
    return hr_store_end(store, added, error);
}

bool hr_store_place_commit(hr_store *store, const char *commit, const char *subject,
                           const char *place, GError **error) {
    hr_store_execute(
        store,
        "UPDATE runs SET facts = json_patch(coalesce(facts, '{}'), json_object(?, ?, ?, ?)) "
        "WHERE commit_id = ?",
        SQL_VALUES(SQL_TEXT(HR_SUBJECT_FACT), SQL_TEXT(subject), SQL_TEXT(HR_PLACE_FACT),
                   SQL_TEXT(place), SQL_TEXT(commit)));
    return hr_store_check(store, error);
}

static hr_run *read_run(hr_query *row) {
    hr_run *run = hr_run_new(HR_RUN_MEASURED);
    run->id = hr_query_integer(row);
    run->uid = g_strdup(hr_query_text(row));
    run->kind = hr_query_choice(row, kind_names);
    run->name = g_strdup(hr_query_text(row));
    run->description = g_strdup(hr_query_text(row));
    run->label = g_strdup(hr_query_text(row));
    run->commit = g_strdup(hr_query_text(row));
    run->started_unix = hr_query_integer(row);
    run->finished = hr_query_integer(row);
    run->pruned = hr_query_integer(row);
    run->seed = (uint64_t)hr_query_integer(row);
    run->command = g_strdup(hr_query_text(row));
    run->experiment = g_strdup(hr_query_text(row));
    run->plan = g_strdup(hr_query_text(row));
    run->shard_index = (int)hr_query_integer(row);
    run->shard_count = (int)hr_query_integer(row);
    run->machine.cpu_model = g_strdup(hr_query_text(row));
    run->machine.topology = g_strdup(hr_query_text(row));
    run->machine.memory_bytes = (uint64_t)hr_query_integer(row);
    run->kernel = g_strdup(hr_query_text(row));
    run->compiler = g_strdup(hr_query_text(row));
    run->flags = g_strdup(hr_query_text(row));
    hr_query_pairs(row, &run->facts);
    hr_query_pairs(row, &run->thresholds);
    return run;
}

GPtrArray *hr_store_load_runs(hr_store *store, GError **error) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)hr_run_free);
    g_auto(hr_query) rows =
        hr_query_start(store, "SELECT id, " RUN_COLUMNS " FROM runs ORDER BY started, id", NULL);
    while (hr_query_next(&rows)) {
        g_ptr_array_add(runs, read_run(&rows));
    }
    return hr_store_check(store, error) ? g_steal_pointer(&runs) : NULL;
}

bool hr_store_has_run(hr_store *store, const char *uid, bool *found, GError **error) {
    *found = hr_store_execute(
        store, "SELECT 1 FROM runs WHERE uid = ?1 UNION SELECT 1 FROM shards WHERE uid = ?1",
        SQL_VALUES(SQL_TEXT(uid)));
    return hr_store_check(store, error);
}

typedef bool run_test(const hr_run *run, const void *wanted);

static hr_run *take_newest(GPtrArray *runs, run_test *matches, const void *wanted) {
    for (guint i = runs->len; i-- > 0;) {
        if (matches(runs->pdata[i], wanted)) {
            return g_ptr_array_steal_index(runs, i);
        }
    }
    return NULL;
}

static bool has_label(const hr_run *run, const void *name) {
    return !name || g_strcmp0(run->label, name) == 0;
}

static bool has_id(const hr_run *run, const void *name) {
    g_autofree char *id = g_strdup_printf("#%" G_GINT64_FORMAT, run->id);
    return g_str_equal(id, name);
}

/* How well a run stands for its commit. A gate measures a commit briefly, and its baseline long
 * after that commit's own night. */
static int ownership(const hr_run *run) {
    return 8 * hr_run_is_of_history(run) + 4 * !hr_run_is_dirty(run) + 2 * !hr_run_is_part(run) +
           (run->kind != HR_RUN_BASELINE);
}

static bool has_commit(const hr_run *run, const void *name) {
    return g_strcmp0(run->commit, name) == 0;
}

static bool starts_commit(const hr_run *run, const void *name) {
    return run->commit && strlen(name) >= SHORTEST_COMMIT && g_str_has_prefix(run->commit, name);
}

static hr_run *take_own(GPtrArray *runs, run_test *matches, const char *name) {
    guint best = runs->len;
    for (guint i = 0; i < runs->len; i++) {
        if (matches(runs->pdata[i], name) &&
            (best == runs->len || ownership(runs->pdata[i]) >= ownership(runs->pdata[best]))) {
            best = i;
        }
    }
    return best < runs->len ? g_ptr_array_steal_index(runs, best) : NULL;
}

hr_run *hr_store_find_run(hr_store *store, const char *name, GError **error) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, error);
    if (!runs) {
        return NULL;
    }
    if (runs->len == 0) {
        hr_bad_input(error, "%s: the store has no runs yet", store->directory);
        return NULL;
    }
    hr_run *run = take_newest(runs, has_label, name) ?: take_newest(runs, has_id, name);
    /* The whole name first, so that v1.1 is not v1.10. */
    run = run ?: take_own(runs, has_commit, name) ?: take_own(runs, starts_commit, name);
    if (!run) {
        g_auto(GStrv) titles = g_new0(char *, runs->len + 1);
        for (guint i = 0; i < runs->len; i++) {
            titles[i] = hr_run_title(runs->pdata[runs->len - 1 - i]);
        }
        g_autofree char *hint = hr_did_you_mean(name, (const char *const *)titles);
        hr_bad_input(error, "%s: no run \"%s\"; %s", store->directory, name, hint);
    }
    return run;
}

/* Folders and labels may both hold an @, so the folder is the longest part that exists. */
static char *folder_of(const char *reference) {
    g_autofree char *folder = g_strdup(reference);
    while (!g_file_test(folder, G_FILE_TEST_IS_DIR) && strrchr(folder, '@')) {
        *strrchr(folder, '@') = '\0';
    }
    return g_steal_pointer(&folder);
}

hr_store *hr_store_open_run(const char *reference, hr_run **run, GError **error) {
    g_autofree char *folder = folder_of(reference);
    const char *rest = reference + strlen(folder);
    g_autoptr(hr_store) store = hr_store_open(folder, HR_STORE_READ, error);
    *run = store ? hr_store_find_run(store, *rest ? rest + 1 : NULL, error) : NULL;
    return *run ? g_steal_pointer(&store) : NULL;
}

static bool can_resume(const hr_run *run, const void *wanted) {
    const hr_run *like = wanted;
    return !run->finished && run->kind == like->kind && g_strcmp0(run->plan, like->plan) == 0 &&
           run->shard_index == like->shard_index && run->shard_count == like->shard_count &&
           (!like->label || has_label(run, like->label));
}

hr_run *hr_store_resume_run(hr_store *store, const hr_run *like, GError **error) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, error);
    if (!runs) {
        return NULL;
    }
    g_autoptr(hr_run) run = take_newest(runs, can_resume, like);
    if (!run) {
        hr_bad_input(error,
                     "%s: no unfinished run of this experiment with these options; leave out "
                     "--resume to start one",
                     store->directory);
    } else if (!hr_machine_alike(&run->machine, &like->machine)) {
        g_autofree char *machine = hr_machine_text(&run->machine);
        hr_bad_input(error, "%s: the unfinished run is from another machine (%s); resume it there",
                     store->directory, machine);
    } else if (!claim(store, run)) {
        hr_bad_input(error, "%s: another heaprig is still measuring this run; wait for it",
                     store->directory);
    } else {
        return g_steal_pointer(&run);
    }
    return NULL;
}
