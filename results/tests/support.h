/* What the tests of results/ share. */
#ifndef HR_RESULTS_TEST_SUPPORT_H
#define HR_RESULTS_TEST_SUPPORT_H

#include "formats/recording.h"
#include "store/store.h"
#include "test.h"

#include <math.h>
#include <string.h>

#define ASSERT_OK(succeeded) ck_assert_msg(succeeded, "%s", error ? error->message : #succeeded)
#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no \"%s\" in:\n%.3000s", part, (const char *)(text))
/* Equal to nine digits. */
#define ASSERT_CLOSE(actual, expected)                                                             \
    ck_assert_double_eq_tol(actual, expected, 1e-9 * fabs((double)(expected)) + 1e-300)

/* The first call moves into a temporary folder, which goes when the test passes. */
void enter_scratch(void);

/* Opens or creates a store in that folder. */
hr_store *scratch_store(const char *name);

double normal(GRand *random);

/* A recording of a measured run, to add cells to. */
hr_recording *new_run(const char *label);

/* Adds `count` samples of one scalar to a cell, spread evenly within 1% of `level`. */
hr_recorded_cell *add_level(hr_recording *run, const char *benchmark, const char *metric,
                            double level, guint count);

/* Stores the run as finished, and frees it. */
void keep_run(hr_store *store, hr_recording *run);

typedef struct {
    hr_run *run;
    hr_summary *summary;
} loaded_run;

loaded_run load_run(hr_store *store, const char *label);
void loaded_run_clear(loaded_run *loaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(loaded_run, loaded_run_clear)

const hr_figure *figure_of(const loaded_run *loaded, guint cell, const char *metric);

#endif
