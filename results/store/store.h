/* The store: DIR/results.db, an SQLite file that docs/store.md describes.
 *
 * To measure:  hr_store_add_run, with its cells; then hr_store_update_cell after calibration or a
 *              failure, hr_store_add_sample for each sample, and hr_store_finish_run.
 * To resume:   hr_store_resume_run, then hr_store_load_cells; go on from
 *              each one's `status`, `operations` and `sample_count`.
 * To read:     hr_store_open_run, then hr_summary_load.
 *
 * Every write is one transaction, so a kill or a full disk loses at most that write. Several
 * processes may write to one store. A failed write is HR_EXIT_CANNOT_MEASURE.
 * An array that is returned owns its elements; NULL means that `error` is set. */
#ifndef HR_STORE_STORE_H
#define HR_STORE_STORE_H

#include "model/comparison.h"
#include "model/summary.h"

typedef struct hr_store hr_store;

typedef enum {
    HR_STORE_READ,
    HR_STORE_WRITE, /* the store must exist */
    HR_STORE_CREATE /* makes the folder and the store if they are missing */
} hr_store_mode;

/* A newer, damaged or foreign file is refused as bad input, untouched. An older one is migrated: in
 * place to write to it, and in a private copy to read it. With no `directory` the store is private,
 * and gone once it is closed. */
hr_store *hr_store_open(const char *directory, hr_store_mode mode, GError **error);
void hr_store_close(hr_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_store, hr_store_close)

bool hr_store_exists(const char *directory);
const char *hr_store_directory(const hr_store *store);

/* ---- Writing ---- */

/* Adds a run and its `cells` (hr_cell; may be NULL), and sets their ids. */
bool hr_store_add_run(hr_store *store, hr_run *run, GPtrArray *cells, GError **error);
bool hr_store_add_cell(hr_store *store, const hr_run *run, hr_cell *cell, GError **error);

/* Saves status, message, output, operations, asked and conditions. */
bool hr_store_update_cell(hr_store *store, const hr_cell *cell, GError **error);

/* Also counts a timed one in `cell->sample_count`. A cell has at most one sample for each round. A
 * sample of a cell that ran out of memory may be added for its timeline; it yields no figures. */
bool hr_store_add_sample(hr_store *store, hr_cell *cell, const hr_sample *sample, GError **error);

/* Drops the cell's samples and its calibration, so that it can be measured afresh. */
bool hr_store_restart_cell(hr_store *store, hr_cell *cell, GError **error);

/* Notes what the cell's run depends on, for as long as that is unfinished. `inputs` maps names to
 * texts. A name keeps its first text, unless it is given NULL, which takes it out for good. */
bool hr_store_add_inputs(hr_store *store, const hr_cell *cell, GHashTable *inputs, GError **error);
GHashTable *hr_store_load_inputs(hr_store *store, const hr_run *run, GError **error);

/* Gives the runs of a commit HR_SUBJECT_FACT and HR_PLACE_FACT. */
bool hr_store_place_commit(hr_store *store, const char *commit, const char *subject,
                           const char *place, GError **error);

/* Saves `cell->figures`. */
void hr_store_save_figures(hr_store *store, const hr_cell *cell);

/* Works out and saves the run's figures. */
bool hr_store_finish_run(hr_store *store, hr_run *run, GError **error);

/* The newest unfinished run with the plan, shard and label of `like`. It is bad input if there is
 * none, if it was measured on an unlike machine, or if another process is still measuring it. */
hr_run *hr_store_resume_run(hr_store *store, const hr_run *like, GError **error);

/* Drops the samples of all but the newest `keep` runs, keeps their figures, and shrinks the file.
 * Gates are counted apart, each as one; unfinished runs are left alone. */
bool hr_store_prune(hr_store *store, int keep, int64_t *pruned_runs, GError **error);

/* Make the writes between them one transaction; they nest. `hr_store_end` keeps the writes if
 * `succeeded`, drops them if not, and returns whether they were kept. */
bool hr_store_begin(hr_store *store, GError **error);
bool hr_store_end(hr_store *store, bool succeeded, GError **error);

/* ---- Reading ---- */

/* Every hr_run, oldest first. */
GPtrArray *hr_store_load_runs(hr_store *store, GError **error);

/* Sets `found` if the store has the run `uid`, on its own or as a shard of a merged run. */
bool hr_store_has_run(hr_store *store, const char *uid, bool *found, GError **error);

/* The newest run with that label, or that "#ID", or else the own run of the commit that starts so:
 * a side of a gate only if it has no other. With NULL, the newest of all; of a gate, that is its
 * candidate. */
hr_run *hr_store_find_run(hr_store *store, const char *name, GError **error);

/* Opens the store and finds the run that a user's "DIR" or "DIR@LABEL" means. */
hr_store *hr_store_open_run(const char *reference, hr_run **run, GError **error);

/* A run's hr_cell by position, without figures. */
GPtrArray *hr_store_load_cells(hr_store *store, const hr_run *run, GError **error);

/* The cells with their figures. It works on an unfinished run too, where a cell that has no sample
 * yet reads as skipped. */
hr_summary *hr_summary_load(hr_store *store, const hr_run *run, GError **error);

typedef enum { HR_TIMED = 1, HR_METERED = 2, HR_ALL_SAMPLES = 3 } hr_sample_kinds;

/* A cell's hr_sample by round, without `timeline` and `profile`; only a metered one has its
 * `effective`. A pruned run has none. */
GPtrArray *hr_store_load_samples(hr_store *store, const hr_cell *cell, hr_sample_kinds kinds,
                                 GError **error);

/* The hr_cost of all the cell's samples, no two of which profile the same metric. Those in `time`
 * are only shares; see hr_judgement_fit_profiles. */
GArray *hr_store_load_profile(hr_store *store, const hr_cell *cell, GError **error);

/* Pools the distribution `name` of all a cell's samples into `events`. */
bool hr_store_load_events(hr_store *store, const hr_cell *cell, const char *name, hr_events *events,
                          GError **error);

/* Sets `timeline`, which the caller owns, to that of a metered sample, or else of the cell's last
 * sample with one, or to NULL. */
bool hr_store_load_timeline(hr_store *store, const hr_cell *cell, json_object **timeline,
                            GError **error);

/* ---- Gates ---- */

/* Keeps a gate's verdicts with its two runs. */
bool hr_store_add_gate(hr_store *store, const hr_run *baseline, const hr_run *candidate,
                       const hr_comparison *comparison, GError **error);

/* Sets `comparison` to the gate of which `run` is a side, or to NULL if there is none. With a NULL
 * `run`, to the store's newest gate. */
bool hr_store_load_gate(hr_store *store, const hr_run *run, hr_comparison **comparison,
                        GError **error);

/* hr_store_load_profile for one side of a judgement, in the gate of which `run` is a side. */
GArray *hr_store_load_judged_profile(hr_store *store, const hr_run *run,
                                     const hr_judgement *judgement, bool of_candidate,
                                     GError **error);

#endif
