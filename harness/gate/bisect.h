/* Finds the commit that brought a regression, by gating commits against the start of a range. */
#ifndef HR_GATE_BISECT_H
#define HR_GATE_BISECT_H

#include "gate/builds.h"

typedef struct {
    /* Of the last good commit against the first bad one; of the whole range if it has no
     * regression.
     */
    hr_comparison *comparison;
    /* hr_commit, oldest first: those that may be the first bad one. None without a regression. */
    GArray *suspects;
    bool is_confirmed; /* `comparison` shows the regression too */
} hr_bisection;

void hr_bisection_clear(hr_bisection *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_bisection, hr_bisection_clear)

/* Narrows the experiment's filters to the benchmarks that regressed. A commit between the ends that
 * does not build or cannot be judged is passed over; an end that does not build is an error. */
bool hr_bisect(hr_experiment *experiment, const hr_builder *builder, const hr_gate_options *options,
               const hr_commit *from, const hr_commit *to, hr_bisection *found, GError **error);

#endif
