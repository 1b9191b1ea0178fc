/* Measures two builds in shuffled pairs, and judges them.
 *
 * A round takes one pair of samples of each open cell. The cells come in a shuffled order, and a
 * coin decides which build goes first, so whatever drifts falls on both alike. At fixed rounds the
 * gate looks at each cell, and closes those whose verdicts are clear. */
#ifndef HR_GATE_GATE_H
#define HR_GATE_GATE_H

#include "experiment/experiment.h"
#include "store/store.h"

enum { HR_GATE_FEWEST_PAIRS = 8, HR_GATE_USUAL_PAIRS = 64, HR_GATE_MOST_PAIRS = 500 };

typedef struct {
    const char *baseline, *candidate; /* build folders */
    /* What to call the two sides, and their commits. With NULL, the folders tell. */
    const char *baseline_title, *candidate_title, *baseline_commit, *candidate_commit;
    const char *checkouts[2]; /* of the commits, from which the causes name their files */
    unsigned most_pairs;
    int64_t deadline_us; /* as g_get_monotonic_time counts; 0 for none */
    hr_store *store;     /* keeps both runs and the verdicts */
    const char *label;   /* of the candidate's run; may be NULL */
    const char *command_line;
    gboolean resume;
} hr_gate_options;

/* A gate that is cut short still gives the verdicts that its samples allow, and is not `finished`.
 */
hr_comparison *hr_gate(const hr_experiment *experiment, const hr_gate_options *options,
                       bool *finished, GError **error);

#endif
