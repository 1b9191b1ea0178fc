#ifndef HR_HISTORY_ORDER_H
#define HR_HISTORY_ORDER_H

#include "model/run.h"

/* Takes `runs` (hr_run) in the order of their dates, and moves each in front of those of later
 * commits. A run that has no HR_PLACE_FACT goes by its date alone. */
void hr_order_runs(GPtrArray *runs);

#endif
