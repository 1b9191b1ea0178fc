/* Ctrl-C and its kin, turned from a death into a failure that the caller can clean up after. */
#ifndef HR_PROCESS_INTERRUPTION_H
#define HR_PROCESS_INTERRUPTION_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE end the running program and make
 * hr_process_run fail, where they would have killed this process. */
void hr_catch_interruptions(void);
bool hr_interrupted(void);

/* A descriptor that becomes readable at an interruption, or -1 if they are not caught. */
int hr_interruption_event(void);

#endif
