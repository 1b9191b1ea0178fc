#include "compare/causes.h"

#include <math.h>

enum { MOST_CAUSES = 8 };

/* A cause that weighs less than this share of the heaviest is left out. */
static const double least_share = 0.03;

/* A sampler's shares waver, so a function's time must also rise by this share of the whole. */
static const double least_sampled_share = 0.02;

typedef struct {
    hr_cause cause;
    double weight;
} suspect;

bool hr_instructions_explain(const hr_judgement *time, const GArray *baseline,
                             const GArray *candidate) {
    double rise = hr_profile_total(candidate, HR_METRIC(instructions)) /
                      hr_profile_total(baseline, HR_METRIC(instructions)) -
                  1;
    return rise > 0 && rise > (time->ratio - 1) / 3;
}

static void add_suspects(GArray *suspects, const hr_metric *metric, double weight, double least,
                         const GArray *baseline, const GArray *candidate) {
    g_autoptr(GArray) changes = hr_profile_changes(baseline, candidate, metric);
    for (guint i = 0; i < changes->len; i++) {
        const hr_cause *cause = &g_array_index(changes, hr_cause, i);
        suspect each = {*cause, (cause->candidate - cause->baseline) * weight};
        if (each.weight > least) {
            g_array_append_val(suspects, each);
        }
    }
}

/* Each count is weighed by the time that one of its events roughly takes. */
static void add_time_suspects(GArray *suspects, double time_ns, const GArray *baseline,
                              const GArray *candidate) {
    double instructions = hr_profile_total(baseline, HR_METRIC(instructions));
    const struct {
        const hr_metric *metric;
        double ns;
    } events[] = {{HR_METRIC(allocations), 20},
                  {HR_METRIC(instructions), instructions > 0 ? fmin(time_ns / instructions, 1) : 0},
                  {HR_METRIC(cache_misses), 3},
                  {HR_METRIC(branch_misses), 0.5},
                  {HR_METRIC(system_calls), 300}};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        add_suspects(suspects, events[i].metric, events[i].ns, time_ns / 2000, baseline, candidate);
    }
    if (hr_profile_total(baseline, HR_METRIC(time)) > 0) {
        add_suspects(suspects, HR_METRIC(time), 1, time_ns * least_sampled_share, baseline,
                     candidate);
    }
}

static int heaviest_first(const void *left, const void *right) {
    double a = ((const suspect *)left)->weight;
    double b = ((const suspect *)right)->weight;
    return (a < b) - (a > b);
}

void hr_judgement_explain(hr_judgement *judgement, const hr_judgement *time, const GArray *baseline,
                          const GArray *candidate) {
    const hr_metric *metric = judgement->metric;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(suspect));
    if (hr_metric_is_twin_of_time(metric) && time) {
        add_time_suspects(suspects, time->baseline, baseline, candidate);
    } else {
        metric = metric->family == HR_FAMILY_FOOTPRINT ? HR_METRIC(allocated) : metric;
        add_suspects(suspects, metric, 1, 0, baseline, candidate);
    }
    g_array_sort(suspects, heaviest_first);
    g_autoptr(GArray) causes = g_array_new(FALSE, FALSE, sizeof(hr_cause));
    for (guint i = 0; i < MIN(suspects->len, MOST_CAUSES); i++) {
        const suspect *each = &g_array_index(suspects, suspect, i);
        if (each->weight >= g_array_index(suspects, suspect, 0).weight * least_share) {
            g_array_append_val(causes, each->cause);
        }
    }
    judgement->causes = causes->len ? g_steal_pointer(&causes) : NULL;
}
