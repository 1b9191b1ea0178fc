/* Ties jobs to a run in the store: a new one, or the one that was cut short. */
#include "plan/plan.h"
#include "schedule/scheduler.h"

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
    if (cells->len != jobs->len || g_strcmp0(hr_pairs_get(&run->facts, HR_BUILD_ID_FACT),
                                             hr_pairs_get(&like->facts, HR_BUILD_ID_FACT)) != 0) {
        hr_bad_input(error,
                     "cannot resume: the programs have changed since the run began, so their "
                     "samples would not be comparable; leave out --resume to start again");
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
        return hr_store_add_run(store, *run, cells, error);
    }
    g_autoptr(hr_run) like = *run;
    *run = resume_run(store, jobs, like, error);
    return *run != NULL;
}
