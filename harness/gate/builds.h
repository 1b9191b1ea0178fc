/* What the commands that gate builds share. */
#ifndef HR_GATE_BUILDS_H
#define HR_GATE_BUILDS_H

#include "gate/gate.h"
#include "revision/build.h"

/* A row for a GOptionEntry table, and what reads its value, which may be NULL. */
// clang-format off
#define HR_MOST_PAIRS_OPTION(text)                                                                 \
    {"max-pairs", 0, 0, G_OPTION_ARG_STRING, &(text),                                              \
     "Give up on a cell after this many pairs (default 64)", "N"}
// clang-format on
bool hr_choose_pairs(const char *text, const hr_experiment *experiment, hr_gate_options *options,
                     GError **error);

/* Opens the builder, and loads the experiment that its builds are for. An executable of the user's
 * checkout stands for the one at the same place in each commit's. */
hr_experiment *hr_experiment_for_builds(const char *reference, const hr_experiment_changes *changes,
                                        hr_builder *builder, GError **error);

/* hr_gate, where each side for which `builds` has one is a commit: baseline, then candidate. The
 * verdicts and the error then name the commit, and not the folder that it was built in. */
hr_comparison *hr_gate_builds(const hr_experiment *experiment, const hr_gate_options *options,
                              hr_build *const *builds, bool *finished, GError **error);

#endif
