#include "gate/causes.h"

#include "compare/causes.h"
#include "descriptors/words.h"
#include "meters/meters.h"
#include "model/work.h"
#include "schedule/metering.h"

#include <math.h>

typedef struct {
    GArray *of[HR_SIDES]; /* hr_cost */
} profiles;

static void clear_profiles(profiles *self) {
    g_clear_pointer(&self->of[HR_BASELINE], g_array_unref);
    g_clear_pointer(&self->of[HR_CANDIDATE], g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(profiles, clear_profiles)

static void drop_metric(GArray *profile, const hr_metric *metric) {
    guint kept = 0;
    for (guint i = 0; i < profile->len; i++) {
        if (g_array_index(profile, hr_cost, i).metric != metric) {
            g_array_index(profile, hr_cost, kept++) = g_array_index(profile, hr_cost, i);
        }
    }
    g_array_set_size(profile, kept);
}

/* What a meter saw of one side only would all seem to be new. */
static bool load(const hr_inquest *inquest, const hr_task *task, profiles *self, GError **error) {
    clear_profiles(self);
    for (int side = 0; side < HR_SIDES; side++) {
        self->of[side] = hr_store_load_profile(inquest->store, task->sides[side]->cell, error);
        if (!self->of[side]) {
            return false;
        }
    }
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        bool has_missed = hr_pairs_get(&task->sides[HR_BASELINE]->cell->metered, (*meter)->name);
        hr_word name;
        for (const char *rest = (*meter)->metrics; has_missed && hr_words_next(&rest, &name);) {
            drop_metric(self->of[HR_CANDIDATE], hr_metric_named(name.text));
        }
    }
    return true;
}

static bool take_profile(const hr_inquest *inquest, const hr_task *task,
                         const hr_costly_meter *meter, GError **error) {
    return !hr_inquest_may_use(inquest, task, meter, HR_PROFILED_SAMPLE) ||
           hr_inquest_take(inquest, task, (hr_want){meter, HR_PROFILED_SAMPLE}, error);
}

/* A footprint is explained by what is allocated, which no emulation is needed for. */
static bool take_profiles(const hr_inquest *inquest, const hr_task *task, const hr_judgement *time,
                          bool is_slower, GError **error) {
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        if (hr_experiment_uses(inquest->experiment, *meter, true) &&
            (is_slower || !(*meter)->emulates) && !take_profile(inquest, task, *meter, error)) {
            return false;
        }
    }
    hr_work work = {0};
    hr_work_read(hr_pairs_get(&task->sides[HR_CANDIDATE]->cell->metered, HR_WORK_FACT), &work);
    g_auto(profiles) self = {0};
    return !is_slower || !time ||
           (load(inquest, task, &self, error) &&
            ((!work.has_threads &&
              hr_instructions_explain(time, self.of[HR_BASELINE], self.of[HR_CANDIDATE])) ||
             take_profile(inquest, task, &hr_profile_meter, error)));
}

bool hr_inquest_explain(const hr_inquest *inquest, const hr_task *task, hr_comparison *comparison,
                        GError **error) {
    g_autoptr(GPtrArray) regressions = g_ptr_array_new();
    const hr_judgement *time = NULL;
    bool is_slower = false;
    for (guint i = 0; i < comparison->judgements->len; i++) {
        hr_judgement *each = comparison->judgements->pdata[i];
        if (each->cell != task->sides[HR_CANDIDATE]->cell || isnan(each->baseline)) {
            continue;
        }
        time = each->metric == HR_METRIC(time) ? each : time;
        if (each->verdict == HR_VERDICT_REGRESSED) {
            g_ptr_array_add(regressions, each);
            is_slower |= hr_metric_is_twin_of_time(each->metric);
        }
    }
    if (!regressions->len || !hr_task_is_sound(task)) {
        return true;
    }
    bool taken = take_profiles(inquest, task, time, is_slower, error);
    g_auto(profiles) self = {0};
    if (!load(inquest, task, &self, taken ? error : NULL)) {
        return false;
    }
    if (time) {
        hr_judgement_fit_profiles(time, self.of[HR_BASELINE], self.of[HR_CANDIDATE]);
    }
    HR_EACH(hr_judgement, each, regressions) {
        hr_judgement_explain(each, time, self.of[HR_BASELINE], self.of[HR_CANDIDATE]);
    }
    return taken;
}
