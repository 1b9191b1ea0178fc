#include "job/attempt.h"

void hr_attempt_miss(const hr_attempt *attempt, const char *format, ...) {
    g_autofree char *reason = HR_FORMATTED(format);
    hr_pairs_set(&attempt->job->cell->metered,
                 hr_pairs_get(&attempt->metered->effective, HR_METER_FACT), reason);
}

bool hr_attempt_has_missed(const hr_attempt *attempt) {
    return hr_pairs_get(&attempt->job->cell->metered,
                        hr_pairs_get(&attempt->metered->effective, HR_METER_FACT));
}
