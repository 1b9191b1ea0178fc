/* Sharing a stop's work with the parked threads, up to one for each CPU. */
#ifndef HR_SAFEPOINT_SHARE_H
#define HR_SAFEPOINT_SHARE_H

#include "safepoint/world.h"

bool hr_share_has_helpers(void);

/* Runs `task` on the caller, and on the parked threads that join before it returns there. Only
 * spinning threads notice by themselves; a long task calls hr_share_wake_helpers(). */
void hr_share(hr_member *self, void (*task)(hr_thread *worker));
void hr_share_wake_helpers(void);

/* Joins the open task, if there is one and it has room. The caller is parked. */
void hr_share_help(hr_member *self);

#endif
