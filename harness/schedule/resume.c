/* Ties jobs to a run in the store: a new one, or the one that was cut short. */
#include "job/inputs.h"
#include "plan/build_id.h"
#include "schedule/scheduler.h"

/* Under another value of one of these, a program may load files that it never looked for. */
static const char *const search_variables[] = {
    "$PATH",       "$LD_LIBRARY_PATH", "$LD_PRELOAD", "$JAVA_HOME", "$CLASSPATH", "$PYTHONPATH",
    "$PYTHONHOME", "$PERL5LIB",        "$NODE_PATH",  "$RUBYLIB",   "$LUA_PATH",  "$LUA_CPATH"};

/* The inputs that are known before anything runs. No file's name starts as theirs do. */
static GHashTable *given_inputs(const GPtrArray *jobs) {
    GHashTable *inputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(inputs, "an executable or allocator", hr_jobs_checksum(jobs));
    g_autoptr(GChecksum) conditions = g_checksum_new(G_CHECKSUM_MD5);
    for (unsigned i = 0; i < jobs->len; i++) {
        g_autofree char *text = hr_pairs_text(&((const hr_job *)jobs->pdata[i])->cell->conditions);
        g_checksum_update(conditions, (const unsigned char *)text, -1);
    }
    g_hash_table_insert(inputs, "their conditions, such as MALLOC_CONF or an outer cgroup's limits",
                        g_strdup(g_checksum_get_string(conditions)));
    for (size_t i = 0; i < G_N_ELEMENTS(search_variables); i++) {
        const char *value = g_getenv(search_variables[i] + 1) ?: "";
        g_hash_table_insert(inputs, (void *)search_variables[i],
                            g_compute_checksum_for_string(G_CHECKSUM_MD5, value, -1));
    }
    return inputs;
}

static const char *first_change(GHashTable *then, const GPtrArray *jobs) {
    const char *directory = ((const hr_job *)jobs->pdata[0])->site->directory;
    g_autoptr(GHashTable) given = given_inputs(jobs);
    GHashTableIter each;
    g_hash_table_iter_init(&each, then);
    for (char *name, *value; g_hash_table_iter_next(&each, (void **)&name, (void **)&value);) {
        g_autofree char *path = g_build_filename(*name == '/' ? "/" : directory, name, NULL);
        if (!g_str_equal(value, g_hash_table_lookup(given, name) ?: hr_fingerprint(path))) {
            return name;
        }
    }
    return NULL;
}

static bool check_inputs(hr_store *store, const hr_run *run, const GPtrArray *jobs,
                         GError **error) {
    g_autoptr(GHashTable) then = hr_store_load_inputs(store, run, error);
    if (!then) {
        return false;
    }
    const char *gap = g_hash_table_size(then) ? g_hash_table_lookup(then, HR_UNKNOWN_INPUTS)
                                              : "an older heaprig began it";
    if (gap) {
        return hr_bad_input(error,
                            "cannot resume: nothing shows which code the run has measured, as %s; "
                            "leave out --resume to start again",
                            gap);
    }
    const char *change = first_change(then, jobs);
    return !change ||
           hr_bad_input(error,
                        "cannot resume: the programs have changed since the run began (%s), so "
                        "their samples would not be comparable; leave out --resume to start again",
                        change);
}

/* Swaps the job's cell for the stored one. */
static bool adopt_cell(hr_job *job, hr_cell **stored, GError **error) {
    g_autofree char *then = hr_pairs_text(&(*stored)->asked);
    g_autofree char *now = hr_pairs_text(&job->cell->asked);
    if ((*stored)->status == HR_CELL_OK &&
        (job->cell->status != HR_CELL_OK || !g_str_equal(then, now))) {
        g_autofree char *title = hr_cell_title(job->cell);
        return hr_bad_input(error, "cannot resume: %s was measured with %s, but now: %s", title,
                            then, job->cell->message ? job->cell->message : now);
    }
    hr_cell *fresh = job->cell;
    job->cell = *stored;
    *stored = fresh;
    return true;
}

static hr_run *resume_run(hr_store *store, const GPtrArray *jobs, const hr_run *like,
                          GError **error) {
    g_autoptr(hr_run) run = hr_store_resume_run(store, like, error);
    g_autoptr(GPtrArray) cells = run ? hr_store_load_cells(store, run, error) : NULL;
    if (!cells) {
        return NULL;
    }
    if (cells->len != jobs->len) {
        hr_bad_input(error, "cannot resume: the programs have changed their benchmarks since the "
                            "run began; leave out --resume to start again");
        return NULL;
    }
    if (jobs->len && !check_inputs(store, run, jobs, error)) {
        return NULL;
    }
    /* The plans are equal, so the cells are in the same order. */
    for (unsigned i = 0; i < cells->len; i++) {
        if (!adopt_cell(jobs->pdata[i], (hr_cell **)&cells->pdata[i], error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&run);
}

bool hr_schedule_open(hr_store *store, hr_run **run, const GPtrArray *jobs, bool resume,
                      GError **error) {
    if (!resume) {
        g_autoptr(GPtrArray) cells = hr_jobs_cells(jobs);
        g_autoptr(GHashTable) inputs = given_inputs(jobs);
        return hr_store_begin(store, error) &&
               hr_store_end(
                   store,
                   hr_store_add_run(store, *run, cells, error) &&
                       (!cells->len || hr_store_add_inputs(store, cells->pdata[0], inputs, error)),
                   error);
    }
    g_autoptr(hr_run) like = *run;
    *run = resume_run(store, jobs, like, error);
    return *run != NULL;
}
