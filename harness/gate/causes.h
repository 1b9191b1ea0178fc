/* Profiles both builds of a cell that regressed, to say why. */
#ifndef HR_GATE_CAUSES_H
#define HR_GATE_CAUSES_H

#include "gate/evidence.h"

/* Gives each regression of the task's cell its causes. If a profile cannot be taken it fails, but
 * still uses those that are stored. */
bool hr_inquest_explain(const hr_inquest *inquest, const hr_task *task, hr_comparison *comparison,
                        GError **error);

#endif
