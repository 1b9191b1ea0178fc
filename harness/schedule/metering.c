#include "schedule/metering.h"

#include "meters/meters.h"
#include "schedule/progress.h"

/* Each meter has a range of the negative rounds. */
enum { ROUNDS_OF_A_METER = 100 };

static int round_of(const hr_costly_meter *meter, int taken) {
    int row = 0;
    while (hr_costly_meters[row] != meter) {
        row++;
    }
    return -1 - row * ROUNDS_OF_A_METER - taken;
}

/* -1 on failure. */
static int count_taken(hr_store *store, const hr_cell *cell, const hr_costly_meter *meter,
                       GError **error) {
    g_autoptr(GPtrArray) samples = hr_store_load_samples(store, cell, HR_METERED, error);
    int taken = samples ? 0 : -1;
    for (guint i = 0; samples && i < samples->len; i++) {
        const hr_sample *sample = samples->pdata[i];
        taken += g_strcmp0(hr_pairs_get(&sample->effective, HR_METER_FACT), meter->name) == 0;
    }
    return taken;
}

static bool take_sample(hr_rig *rig, hr_store *store, hr_job *job, const hr_costly_meter *meter,
                        int taken, GError **error) {
    g_autoptr(hr_sample) sample = hr_sample_new(round_of(meter, taken));
    return hr_rig_meter(rig, job, meter, taken == 0, sample, error) &&
           hr_store_begin(store, error) &&
           hr_store_end(store,
                        hr_store_update_cell(store, job->cell, error) &&
                            hr_store_add_sample(store, job->cell, sample, error),
                        error);
}

bool hr_meter_jobs(hr_rig *rig, hr_store *store, const GPtrArray *jobs,
                   const hr_costly_meter *meter, int count, GError **error) {
    hr_progress progress = hr_progress_start();
    g_autofree char *stage = g_strconcat("counting ", meter->name, NULL);
    bool is_new_stage = true;
    bool measured = true;
    for (guint i = 0; measured && i < jobs->len; i++) {
        hr_job *job = jobs->pdata[i];
        if (job->cell->status != HR_CELL_OK || !job->cell->operations ||
            (meter->in_sample.applies && !meter->in_sample.applies(job))) {
            continue;
        }
        int taken = count_taken(store, job->cell, meter, error);
        measured = taken >= 0;
        for (; measured && taken < count && !hr_pairs_get(&job->cell->metered, meter->name);
             taken++) {
            g_autofree char *title = hr_cell_title(job->cell);
            hr_progress_show(&progress, stage, is_new_stage, title, 0);
            is_new_stage = false;
            measured = take_sample(rig, store, job, meter, taken, error);
        }
    }
    hr_progress_clear(&progress);
    return measured;
}

bool hr_meter_plan(hr_rig *rig, hr_store *store, const hr_plan *plan, GError **error) {
    bool measured = true;
    for (const hr_costly_meter *const *meter = hr_costly_meters; measured && *meter; meter++) {
        int count = MIN((*meter)->samples, (int)plan->experiment->samples);
        measured = !hr_experiment_uses(plan->experiment, *meter, false) ||
                   hr_meter_jobs(rig, store, plan->jobs, *meter, count, error);
    }
    return measured;
}
