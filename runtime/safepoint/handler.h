/* The SIGSEGV handler behind the polling pages. */
#ifndef HR_SAFEPOINT_HANDLER_H
#define HR_SAFEPOINT_HANDLER_H

void hr_handler_install(void);
void hr_handler_remove(void);

#endif
