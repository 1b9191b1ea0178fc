/* A cell's status is a series too, whose values are hr_cell_status. One run confirms a change. */
#ifndef HR_HISTORY_STATUSES_H
#define HR_HISTORY_STATUSES_H

#include "history/history.h"

/* Sets the series' changes: each time that the cell broke, or could no longer be measured. Such a
 * change is recovered once the cell is as well as it was. */
void hr_find_status_changes(hr_series *series);

/* The verdicts on a history: its open regressions, and what its newest runs left unjudged. */
hr_comparison *hr_history_judge(const hr_history *history);

#endif
