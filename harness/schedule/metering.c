#include "schedule/metering.h"

#include "meters/meters.h"
#include "schedule/progress.h"
#include "support/list.h"

/* Each meter has a range of the negative rounds. */
enum { ROUNDS_OF_A_METER = 100 };

/* A brief sample has one in so many of a cell's operations. */
enum { BREVITY = 64 };

static int round_of(const hr_costly_meter *meter, int number) {
    int row = 0;
    while (hr_costly_meters[row] != meter) {
        row++;
    }
    return -1 - row * ROUNDS_OF_A_METER - number;
}

const hr_sample *hr_metered_sample(const GPtrArray *metered, const hr_costly_meter *meter,
                                   int number) {
    return HR_FIND(const hr_sample, each, metered, each->round == round_of(meter, number));
}

bool hr_meter_can_see(const hr_costly_meter *meter, const hr_job *job) {
    return job->cell->status == HR_CELL_OK && job->cell->operations &&
           !hr_pairs_get(&job->cell->metered, meter->name) &&
           (!meter->in_sample.applies || meter->in_sample.applies(job));
}

/* A count of two follows a pass of one, which warms up. A command repeats only for its quota. */
uint64_t hr_meter_operations(const hr_costly_meter *meter, const hr_job *job, int number) {
    uint64_t operations = job->cell->operations;
    if (meter->emulates && job->workload->driver->is_command) {
        return 1;
    }
    bool is_brief = meter->emulates && number != HR_PROFILED_SAMPLE;
    return is_brief ? MAX(operations / BREVITY, MIN(operations, 2)) : operations;
}

static bool can_share(const hr_job *first, const hr_job *other) {
    const hr_driver *driver = first->workload->driver;
    g_autofree char *axes = hr_pairs_text(&first->cell->axes);
    g_autofree char *other_axes = hr_pairs_text(&other->cell->axes);
    return first->workload->program == other->workload->program && first->site == other->site &&
           driver->can_steer && driver->can_steer(first) && driver->can_steer(other) &&
           g_str_equal(axes, other_axes);
}

typedef struct {
    hr_rig *rig;
    hr_store *store;
    const hr_costly_meter *meter;
    int number;
} metering;

static hr_batch *new_batch(const metering *self) {
    hr_batch *batch = g_new(hr_batch, 1);
    *batch = (hr_batch){self->meter, .with_profile = self->number == HR_PROFILED_SAMPLE};
    return batch;
}

static void add_share(const metering *self, hr_batch *batch, hr_job *job) {
    batch->shares[batch->count++] =
        (hr_share){job, hr_sample_new(round_of(self->meter, self->number)),
                   hr_meter_operations(self->meter, job, self->number)};
}

static void free_batch(hr_batch *batch) {
    for (unsigned i = 0; i < batch->count; i++) {
        hr_sample_free(batch->shares[i].metered);
    }
    g_free(batch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_batch, free_batch)

static GPtrArray *plan_batches(const metering *self, const GPtrArray *jobs, GError **error) {
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)free_batch);
    bool may_share = self->meter->emulates && self->number != HR_PROFILED_SAMPLE;
    HR_EACH(hr_job, job, jobs) {
        if (!hr_meter_can_see(self->meter, job)) {
            continue;
        }
        g_autoptr(GPtrArray) taken =
            hr_store_load_samples(self->store, job->cell, HR_METERED, error);
        if (!taken) {
            return NULL;
        }
        if (hr_metered_sample(taken, self->meter, self->number)) {
            continue;
        }
        hr_batch *batch =
            HR_FIND(hr_batch, each, may_share ? batches : NULL,
                    each->count < HR_MOST_SHARES && can_share(each->shares->job, job));
        if (!batch) {
            g_ptr_array_add(batches, batch = new_batch(self));
        }
        add_share(self, batch, job);
    }
    return g_steal_pointer(&batches);
}

static bool store_batch(hr_store *store, const hr_batch *batch, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    bool stored = true;
    for (const hr_share *each = batch->shares; stored && each < batch->shares + batch->count;
         each++) {
        stored = hr_store_update_cell(store, each->job->cell, error) &&
                 hr_store_add_sample(store, each->job->cell, each->metered, error);
    }
    return hr_store_end(store, stored, error);
}

/* If a process fails that had company, nothing tells whose fault that is. Each of its jobs then
 * gets a turn alone. */
static bool conclude(const metering *self, const hr_batch *batch, bool had_company,
                     GError **error) {
    if (batch->shares->metered->readings->len || !(had_company || batch->count > 1)) {
        return store_batch(self->store, batch, error);
    }
    hr_pairs_remove(&batch->shares->job->cell->metered, self->meter->name);
    for (unsigned i = 0; i < batch->count; i++) {
        g_autoptr(hr_batch) alone = new_batch(self);
        add_share(self, alone, batch->shares[i].job);
        if (!hr_rig_meter(self->rig, alone, error) || !store_batch(self->store, alone, error)) {
            return false;
        }
    }
    return true;
}

/* An emulator's counts do not depend on what else runs. Two copies of a command might both write to
 * its files, though. */
static bool can_overlap(const hr_batch *batch) {
    const hr_job *job = batch ? batch->shares->job : NULL;
    return job && batch->meter->emulates && job->workload->driver->can_steer &&
           job->placement->hardware_threads > 1;
}

typedef struct {
    hr_rig *rig;
    hr_batch *batch; /* NULL once it has run */
    GError *error;
} companion;

static int64_t run_companion(void *context, pid_t supervisor G_GNUC_UNUSED) {
    companion *self = context;
    if (self->batch) {
        hr_rig_meter(self->rig, g_steal_pointer(&self->batch), &self->error);
    }
    return G_MAXINT64;
}

/* `second` may be NULL. */
static bool take_batches(const metering *self, hr_batch *first, hr_batch *second, GError **error) {
    companion other = {self->rig, second, NULL};
    first->watch = second ? run_companion : NULL;
    first->watcher = &other;
    bool ran = hr_rig_meter(self->rig, first, error);
    if (ran) {
        run_companion(&other, 0);
    }
    if (other.error) {
        g_propagate_error(ran ? error : NULL, other.error);
        return false;
    }
    return ran && conclude(self, first, second, error) &&
           (!second || conclude(self, second, true, error));
}

bool hr_meter_jobs(hr_rig *rig, hr_store *store, const GPtrArray *jobs,
                   const hr_costly_meter *meter, int number, bool is_new_stage, GError **error) {
    const metering self = {rig, store, meter, number};
    g_autoptr(GPtrArray) batches = plan_batches(&self, jobs, error);
    hr_progress progress = hr_progress_start();
    g_autofree char *stage = g_strconcat("metering ", meter->name, NULL);
    bool measured = batches != NULL;
    for (guint next = 0; measured && next < batches->len;) {
        hr_batch *first = batches->pdata[next++];
        bool overlaps = can_overlap(first) && can_overlap(hr_pointer_at(batches, next));
        g_autofree char *title = hr_cell_title(first->shares->job->cell);
        hr_progress_show(&progress, stage, is_new_stage && next == 1, title, 0);
        measured = take_batches(&self, first, overlaps ? batches->pdata[next++] : NULL, error);
    }
    hr_progress_clear(&progress);
    return measured;
}

bool hr_meter_plan(hr_rig *rig, hr_store *store, const hr_plan *plan, GError **error) {
    bool measured = true;
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        int count = hr_experiment_uses(plan->experiment, *meter, false)
                        ? MIN((*meter)->samples, (int)plan->experiment->samples)
                        : 0;
        for (int number = 0; measured && number < count; number++) {
            measured = hr_meter_jobs(rig, store, plan->jobs, *meter, number, number == 0, error);
        }
    }
    return measured;
}
