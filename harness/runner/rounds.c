#include "runner/rounds.h"

#include "runner/estimate.h"
#include "runner/progress.h"

enum { CALIBRATION = -1 };

typedef struct {
    hr_job *job;
    double left_ns;   /* what its remaining steps will take, going by its last */
    int unseen_steps; /* all of its steps, until the first has been timed */
} task;

typedef struct {
    hr_rig *rig;
    hr_store *store;
    const hr_run *run;
    int rounds;
    int furthest_round; /* that has begun */
    task *tasks;
    unsigned count;
    double left_ns;
    int64_t unseen_steps;
    unsigned seen;    /* cells that have been timed */
    double excess_ns; /* of their first steps over their least cost */
    hr_progress progress;
} session;

/* The round that the cell takes part in next. */
static int next_round(const session *self, const hr_cell *cell) {
    if (cell->status != HR_CELL_OK) {
        return self->rounds;
    }
    return cell->operations ? (int)cell->sample_count : CALIBRATION;
}

static int earliest_round(const session *self) {
    int earliest = self->rounds;
    for (unsigned i = 0; i < self->count; i++) {
        earliest = MIN(earliest, next_round(self, self->tasks[i].job->cell));
    }
    return earliest;
}

static void estimate(session *self, task *each, double cost_ns) {
    int steps = MAX(self->rounds - next_round(self, each->job->cell), 0);
    self->left_ns += cost_ns * steps - each->left_ns;
    each->left_ns = cost_ns * steps;
}

/* Cells that have not run yet are taken to exceed their least cost as the others did. */
static void observe(session *self, task *each, double cost_ns) {
    if (each->unseen_steps) {
        self->unseen_steps -= each->unseen_steps;
        each->unseen_steps = 0;
        self->seen++;
        self->excess_ns += MAX(cost_ns - hr_job_least_cost_ns(each->job), 0);
    }
    estimate(self, each, cost_ns);
}

static double time_left_ns(const session *self) {
    return self->left_ns + self->excess_ns / MAX(self->seen, 1) * (double)self->unseen_steps;
}

static bool take_step(session *self, hr_job *job, int round, GError **error) {
    hr_cell *cell = job->cell;
    if (round == CALIBRATION) {
        return hr_rig_calibrate(self->rig, job, error) &&
               hr_store_update_cell(self->store, cell, error);
    }
    g_autoptr(hr_sample) sample = NULL;
    if (!hr_rig_sample(self->rig, job, round, round == 0, &sample, error)) {
        return false;
    }
    if (!cell->operations) {
        return hr_store_restart_cell(self->store, cell, error);
    }
    /* The status goes first, so that a kill in between cannot pass a failed sample off as good. */
    return (cell->status == HR_CELL_OK || hr_store_update_cell(self->store, cell, error)) &&
           (!sample || hr_store_add_sample(self->store, cell, sample, error));
}

/* Each round's order follows from the seed alone, so a resumed run keeps it. */
static unsigned *shuffled(unsigned count, uint64_t seed, int round) {
    const guint32 words[] = {(guint32)seed, (guint32)(seed >> 32), (guint32)round};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(words, G_N_ELEMENTS(words));
    unsigned *order = g_new0(unsigned, count);
    for (unsigned i = 0; i < count; i++) {
        unsigned other = (unsigned)g_rand_int_range(random, 0, (gint32)i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static bool take_round(session *self, int round, GError **error) {
    enum { MOST_LINES = 20 };
    g_autofree unsigned *order = shuffled(self->count, self->run->seed, round);
    g_autofree char *stage = round == CALIBRATION
                                 ? g_strdup("calibrating")
                                 : g_strdup_printf("round %d of %d", round + 1, self->rounds);
    bool is_new_stage =
        round > self->furthest_round && round % (self->rounds / MOST_LINES + 1) <= 0;
    self->furthest_round = MAX(self->furthest_round, round);
    for (unsigned i = 0; i < self->count; i++) {
        task *each = &self->tasks[order[i]];
        const hr_cell *cell = each->job->cell;
        if (next_round(self, cell) != round) {
            continue;
        }
        g_autofree char *title = hr_cell_title(cell);
        hr_progress_show(&self->progress, stage, is_new_stage, title, time_left_ns(self));
        is_new_stage = false;
        int64_t started_us = g_get_monotonic_time();
        if (!take_step(self, each->job, round, error)) {
            return false;
        }
        observe(self, each, (double)(g_get_monotonic_time() - started_us) * 1000);
        if (cell->status != HR_CELL_OK) {
            hr_progress_note(&self->progress, title, hr_cell_status_name(cell->status));
        } else if (!cell->operations) {
            hr_progress_note(&self->progress, title, HR_SHORT_SAMPLE_NOTE);
        }
    }
    return true;
}

bool hr_rounds_measure(hr_rig *rig, hr_plan *plan, hr_store *store, hr_run *run, GError **error) {
    g_autofree task *tasks = g_new0(task, plan->jobs->len);
    session self = {.rig = rig,
                    .store = store,
                    .run = run,
                    .rounds = (int)plan->experiment->samples,
                    .furthest_round = CALIBRATION - 1,
                    .tasks = tasks,
                    .count = plan->jobs->len,
                    .progress = hr_progress_start()};
    for (unsigned i = 0; i < self.count; i++) {
        tasks[i].job = plan->jobs->pdata[i];
        tasks[i].unseen_steps = self.rounds - next_round(&self, tasks[i].job->cell);
        self.unseen_steps += tasks[i].unseen_steps;
        estimate(&self, &tasks[i], hr_job_least_cost_ns(tasks[i].job));
    }
    bool measured = true;
    for (int round; measured && (round = earliest_round(&self)) < self.rounds;) {
        measured = take_round(&self, round, error);
    }
    hr_progress_clear(&self.progress);
    return measured && hr_store_finish_run(store, run, error);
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

hr_run *hr_rounds_resume(hr_store *store, hr_plan *plan, const hr_run *like, GError **error) {
    g_autoptr(hr_run) run = hr_store_resume_run(store, like, error);
    g_autoptr(GPtrArray) cells = run ? hr_store_load_cells(store, run, error) : NULL;
    if (!cells) {
        return NULL;
    }
    if (cells->len != plan->jobs->len ||
        g_strcmp0(hr_pairs_get(&run->facts, HR_BUILD_ID_FACT),
                  hr_pairs_get(&like->facts, HR_BUILD_ID_FACT)) != 0) {
        hr_bad_input(error,
                     "cannot resume: the programs have changed since the run began, so their "
                     "samples would not be comparable; leave out --resume to start again");
        return NULL;
    }
    /* The plans are equal, so the cells are in the same order. */
    for (unsigned i = 0; i < cells->len; i++) {
        if (!adopt_cell(plan->jobs->pdata[i], (hr_cell **)&cells->pdata[i], error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&run);
}
