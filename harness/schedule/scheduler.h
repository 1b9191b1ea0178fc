/* Measures jobs into a store. It calibrates each task once, then takes rounds that each visit every
 * open task once, in an order that the seed shuffles, so that the machine's drift falls on all
 * alike. Each result is stored as it comes. A task that has to start again catches up with the
 * others before they go on. A rule says when to stop. */
#ifndef HR_SCHEDULE_SCHEDULER_H
#define HR_SCHEDULE_SCHEDULER_H

#include "schedule/rig.h"
#include "store/store.h"

enum { HR_MOST_SIDES = 2 };

/* Jobs that run one count of operations, back to back in each round and in a random order: one cell
 * of a run, or a gate's cell in both builds. A side may be NULL. */
typedef struct {
    hr_job *sides[HR_MOST_SIDES];
} hr_task;

typedef struct {
    int most_rounds;
    bool with_timelines; /* for each cell's first sample */
    /* Sets `settled` if the task needs no more than its `rounds`. It is asked when every open task
     * has as many, and again after a resumption. With NULL, each task takes all rounds. */
    bool (*look)(void *context, const hr_task *task, int rounds, bool *settled, GError **error);
    void *context;
} hr_stop_rule;

/* Takes the samples that `tasks` (hr_task) still lack. Their cells must be in the store. */
bool hr_schedule(hr_rig *rig, hr_store *store, const GArray *tasks, uint64_t seed,
                 const hr_stop_rule *rule, GError **error);

/* Stores `run` with the cells of `jobs`. Or, to `resume`, replaces it with the unfinished run that
 * is like it, and gives the jobs its progress: it is bad input if the programs, CPUs or limits are
 * no longer the same. */
bool hr_schedule_open(hr_store *store, hr_run **run, const GPtrArray *jobs, bool resume,
                      GError **error);

#endif
