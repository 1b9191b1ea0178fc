/* Tells a step in time that only moved code. */
#ifndef HR_HISTORY_MOVED_H
#define HR_HISTORY_MOVED_H

#include "history/history.h"

/* Marks the changes of one cell's `series` (hr_series). `works` has the text of its hr_work, or
 * NULL, for each run in which it has figures. */
void hr_mark_moved(const GPtrArray *series, const GPtrArray *works);

#endif
