/* The runtime's own threads. */
#ifndef HR_BASE_SERVICE_H
#define HR_BASE_SERVICE_H

#include <pthread.h>

/* As pthread_create. The thread takes none of the program's signals, but only its own faults. */
int hr_service_start(pthread_t *thread, void *(*serve)(void *unused));

#endif
