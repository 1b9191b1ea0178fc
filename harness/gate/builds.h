#ifndef HR_GATE_BUILDS_H
#define HR_GATE_BUILDS_H

#include "gate/gate.h"
#include "revision/build.h"

/* Opens the builder, and loads the experiment that its builds are for. An executable of the user's
 * checkout stands for the one at the same place in each commit's. */
hr_experiment *hr_experiment_for_builds(const char *reference, const hr_experiment_changes *changes,
                                        hr_builder *builder, GError **error);

/* hr_gate, where each side for which `builds` has one is a commit: baseline, then candidate. The
 * verdicts and the error then name the commit, and not the folder that it was built in. */
hr_comparison *hr_gate_builds(const hr_experiment *experiment, const hr_gate_options *options,
                              hr_build *const *builds, bool *finished, GError **error);

#endif
