#include "base/service.h"

#include <signal.h>

int hr_service_start(pthread_t *thread, void *(*serve)(void *unused)) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(thread, NULL, serve, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}
