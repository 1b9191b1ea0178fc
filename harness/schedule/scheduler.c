#include "schedule/scheduler.h"

#include "plan/estimate.h"
#include "schedule/progress.h"

enum { CALIBRATION = -1 };

typedef struct {
    const hr_task *task;
    bool settled;
    int lead;         /* the side whose calibration the others take */
    double least_ns;  /* that a step can take */
    double left_ns;   /* what its remaining steps will take, going by its last */
    int unseen_steps; /* all of its steps, until the first has been timed */
} entry;

typedef struct {
    hr_rig *rig;
    hr_store *store;
    const hr_stop_rule *rule;
    uint64_t seed;
    int furthest_round; /* that has begun */
    entry *entries;
    unsigned count;
    double left_ns;
    int64_t unseen_steps;
    unsigned seen;    /* tasks that have been timed */
    double excess_ns; /* of their first steps over their least cost */
    hr_progress progress;
} session;

/* The side that many after `first`, unless it is missing or takes no more samples. */
static hr_job *sound_side(const entry *each, int first, int turn) {
    hr_job *job = each->task->sides[(first + turn) % HR_MOST_SIDES];
    return job && job->cell->status == HR_CELL_OK ? job : NULL;
}

/* The round that the task takes part in next. */
static int next_round(const session *self, const entry *each) {
    int round = self->rule->most_rounds;
    for (int side = 0; !each->settled && side < HR_MOST_SIDES; side++) {
        const hr_job *job = sound_side(each, 0, side);
        if (job) {
            round = MIN(round, job->cell->operations ? (int)job->cell->sample_count : CALIBRATION);
        }
    }
    return round;
}

static int earliest_round(const session *self) {
    int earliest = self->rule->most_rounds;
    for (unsigned i = 0; i < self->count; i++) {
        earliest = MIN(earliest, next_round(self, &self->entries[i]));
    }
    return earliest;
}

static void estimate(session *self, entry *each, double cost_ns) {
    int steps = MAX(self->rule->most_rounds - next_round(self, each), 0);
    self->left_ns += cost_ns * steps - each->left_ns;
    each->left_ns = cost_ns * steps;
}

/* Tasks that have not run yet are taken to exceed their least cost as the others did. */
static void observe(session *self, entry *each, double cost_ns) {
    if (each->unseen_steps) {
        self->unseen_steps -= each->unseen_steps;
        each->unseen_steps = 0;
        self->seen++;
        self->excess_ns += MAX(cost_ns - each->least_ns, 0);
    }
    estimate(self, each, cost_ns);
}

static double time_left_ns(const session *self) {
    return self->left_ns + self->excess_ns / MAX(self->seen, 1) * (double)self->unseen_steps;
}

static void note(const session *self, const hr_cell *cell, const char *news) {
    g_autofree char *title = hr_cell_title(cell);
    hr_progress_note(&self->progress, title, news);
}

/* All sides run the count of the first that can be calibrated. Calibration also audits a guest. */
static bool calibrate(session *self, const entry *each, GError **error) {
    uint64_t operations = 0;
    for (int turn = 0; turn < HR_MOST_SIDES; turn++) {
        hr_job *job = sound_side(each, each->lead, turn);
        if (job &&
            (!operations || hr_job_awaits_trace(job) ||
             job->cell->description->strategy.is_guest) &&
            !hr_rig_calibrate(self->rig, job, error)) {
            return false;
        }
        if (job && job->cell->status == HR_CELL_OK) {
            operations = operations ?: job->cell->operations;
            job->cell->operations = operations;
        }
    }
    return true;
}

/* It stops at a sample that was too short. That side is the faster, so its count will suit all. */
static bool take_samples(session *self, entry *each, int round, int first, hr_sample **samples,
                         bool *starts_again, GError **error) {
    for (int turn = 0; turn < HR_MOST_SIDES && !*starts_again; turn++) {
        int side = (first + turn) % HR_MOST_SIDES;
        hr_job *job = sound_side(each, first, turn);
        if (job && !hr_rig_sample(self->rig, job, round, round == 0 && self->rule->with_timelines,
                                  &samples[side], error)) {
            return false;
        }
        if (job && !job->cell->operations) {
            note(self, job->cell, "a sample spanned under 10 periods, so the cell starts again");
            each->lead = side;
            *starts_again = true;
        }
    }
    return true;
}

static bool store_side(session *self, hr_cell *cell, int round, const hr_sample *sample,
                       bool starts_again, GError **error) {
    if (cell->status != HR_CELL_OK) {
        note(self, cell, hr_cell_status_name(cell->status));
    }
    bool has_news = round <= 0 || cell->status != HR_CELL_OK;
    return (!has_news || hr_store_update_cell(self->store, cell, error)) &&
           (starts_again ? hr_store_restart_cell(self->store, cell, error)
                         : !sample || hr_store_add_sample(self->store, cell, sample, error));
}

/* A step is one transaction, so a kill never parts a pair, or a sample from its status. */
static bool take_step(session *self, entry *each, int round, int first, GError **error) {
    hr_job *sides[HR_MOST_SIDES];
    hr_sample *samples[HR_MOST_SIDES] = {0};
    for (int side = 0; side < HR_MOST_SIDES; side++) {
        sides[side] = sound_side(each, 0, side);
    }
    bool starts_again = false;
    bool begun = (round == CALIBRATION
                      ? calibrate(self, each, error)
                      : take_samples(self, each, round, first, samples, &starts_again, error)) &&
                 hr_store_begin(self->store, error);
    bool stored = begun;
    for (int side = 0; side < HR_MOST_SIDES; side++) {
        if (stored && round == CALIBRATION && sides[side] && sides[side]->inputs) {
            stored =
                hr_store_add_inputs(self->store, sides[side]->cell, sides[side]->inputs, error);
        }
        stored = stored && (!sides[side] || store_side(self, sides[side]->cell, round,
                                                       samples[side], starts_again, error));
        hr_sample_free(samples[side]);
    }
    return begun && hr_store_end(self->store, stored, error);
}

static bool look(session *self, int round, GError **error) {
    const hr_stop_rule *rule = self->rule;
    for (entry *each = self->entries; rule->look && each < self->entries + self->count; each++) {
        if (next_round(self, each) == round &&
            !rule->look(rule->context, each->task, round, &each->settled, error)) {
            return false;
        }
        if (each->settled) {
            observe(self, each, 0);
        }
    }
    return true;
}

static unsigned *shuffled(unsigned count, GRand *random) {
    unsigned *order = g_new0(unsigned, count);
    for (unsigned i = 0; i < count; i++) {
        unsigned other = (unsigned)g_rand_int_range(random, 0, (gint32)i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* Each round's order follows from the seed alone, so a resumed run keeps it. */
static bool take_round(session *self, int round, GError **error) {
    enum { MOST_LINES = 20 };
    int rounds = self->rule->most_rounds;
    const guint32 words[] = {(guint32)self->seed, (guint32)(self->seed >> 32), (guint32)round};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(words, G_N_ELEMENTS(words));
    g_autofree unsigned *order = shuffled(self->count, random);
    g_autofree char *stage = round == CALIBRATION
                                 ? g_strdup("calibrating")
                                 : g_strdup_printf("round %d of %s%d", round + 1,
                                                   self->rule->look ? "at most " : "", rounds);
    bool is_new_stage = round > self->furthest_round && round % (rounds / MOST_LINES + 1) <= 0;
    self->furthest_round = MAX(self->furthest_round, round);
    for (unsigned i = 0; i < self->count; i++) {
        entry *each = &self->entries[order[i]];
        int first = g_rand_int_range(random, 0, HR_MOST_SIDES);
        if (next_round(self, each) != round) {
            continue;
        }
        g_autofree char *title =
            hr_cell_title((sound_side(each, 0, 0) ?: sound_side(each, 0, 1))->cell);
        hr_progress_show(&self->progress, stage, is_new_stage, title, time_left_ns(self));
        is_new_stage = false;
        int64_t started_us = g_get_monotonic_time();
        if (!take_step(self, each, round, first, error)) {
            return false;
        }
        observe(self, each, (double)(g_get_monotonic_time() - started_us) * 1000);
    }
    return true;
}

bool hr_schedule(hr_rig *rig, hr_store *store, const GArray *tasks, uint64_t seed,
                 const hr_stop_rule *rule, GError **error) {
    g_autofree entry *entries = g_new0(entry, tasks->len);
    session self = {rig,
                    store,
                    rule,
                    seed,
                    CALIBRATION - 1,
                    entries,
                    tasks->len,
                    .progress = hr_progress_start()};
    for (entry *each = entries; each < entries + self.count; each++) {
        each->task = &g_array_index(tasks, hr_task, each - entries);
        for (int side = 0; side < HR_MOST_SIDES; side++) {
            const hr_job *job = sound_side(each, 0, side);
            each->least_ns += job ? hr_job_least_cost_ns(job) : 0;
        }
        each->unseen_steps = rule->most_rounds - next_round(&self, each);
        self.unseen_steps += each->unseen_steps;
        estimate(&self, each, each->least_ns);
    }
    bool measured = true;
    for (int round; measured && (round = earliest_round(&self)) < rule->most_rounds;) {
        measured = look(&self, round, error) && take_round(&self, round, error);
    }
    hr_progress_clear(&self.progress);
    return measured;
}
