/* The SIGSEGV handler behind the polling pages. */
#ifndef HR_SAFEPOINT_HANDLER_H
#define HR_SAFEPOINT_HANDLER_H

/* Puts it on top, unless it is there. Other faults go on to the action that it replaces. */
void hr_handler_install(void);

/* Puts that action back, unless the program has installed another since. */
void hr_handler_remove(void);

#endif
