#include "job/attempt.h"

void hr_attempt_miss(const hr_attempt *attempt, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *reason = g_strdup_vprintf(format, values);
    va_end(values);
    hr_pairs_set(&attempt->job->cell->metered,
                 hr_pairs_get(&attempt->metered->effective, HR_METER_FACT), reason);
}
