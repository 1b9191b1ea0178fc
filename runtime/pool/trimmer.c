#include "pool/trimmer.h"

#include "pool/central.h"
#include "pool/pages.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

enum { SMALL_POOL_BYTES = 8 << 20, PERIOD_SECONDS = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static bool running;
static pthread_t trimmer;

static bool wait_a_period(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PERIOD_SECONDS;
    pthread_mutex_lock(&lock);
    while (running && pthread_cond_timedwait(&stopped, &lock, &deadline) == 0) {
    }
    bool go_on = running;
    pthread_mutex_unlock(&lock);
    return go_on;
}

static void *trim_while_running(void *unused) {
    pthread_setname_np(pthread_self(), "pool-trimmer");
    while (wait_a_period()) {
        hr_central_empty_idle_depots();
        hr_pages_return_idle();
    }
    return unused;
}

/* If the thread cannot be made, the next growth tries again. It takes none of the program's
 * signals. */
void hr_trimmer_notice_growth(size_t pool_bytes) {
    if (pool_bytes <= SMALL_POOL_BYTES) {
        return;
    }
    pthread_mutex_lock(&lock);
    if (!running) {
        sigset_t all;
        sigset_t previous;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &previous);
        running = pthread_create(&trimmer, NULL, trim_while_running, NULL) == 0;
        pthread_sigmask(SIG_SETMASK, &previous, NULL);
    }
    pthread_mutex_unlock(&lock);
}

void hr_trimmer_stop(void) {
    pthread_mutex_lock(&lock);
    bool was_running = running;
    running = false;
    pthread_cond_signal(&stopped);
    pthread_mutex_unlock(&lock);
    if (was_running) {
        pthread_join(trimmer, NULL);
    }
}
