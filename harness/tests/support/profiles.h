/* Profiles of time, as the meter `profile` leaves them in the store `out`. */
#ifndef HR_TEST_PROFILES_H
#define HR_TEST_PROFILES_H

#include "runs.h"

#define SLOWDOWNS HR_BUILD_DIR "/harness/slowdowns_subject"

/* Measures one program, given as the keys of a YAML map, and returns the profile of the cell whose
 * title has `words`. The caller frees it. */
GArray *hr_test_profile(const char *program, const char *words);

/* The part of the time that is charged to the function. */
double hr_test_share(const GArray *profile, const char *function);

#endif
