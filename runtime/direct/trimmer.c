#include "direct/trimmer.h"

#include "base/service.h"

#include <time.h>

enum { SMALL_BYTES = 8 << 20, PERIOD_SECONDS = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static bool running;
static pthread_t trimmer;
static hr_trim_idle *_Atomic duties[HR_PART_COUNT];

static bool wait_a_period(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += PERIOD_SECONDS;
    pthread_mutex_lock(&lock);
    while (running && pthread_cond_clockwait(&stopped, &lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    bool go_on = running;
    pthread_mutex_unlock(&lock);
    return go_on;
}

static void *trim_while_running(void *unused) {
    pthread_setname_np(pthread_self(), "hr-trimmer");
    while (wait_a_period()) {
        for (size_t part = 0; part < HR_PART_COUNT; part++) {
            hr_trim_idle *duty = duties[part];
            if (duty) {
                duty();
            }
        }
    }
    return unused;
}

/* If the thread cannot be made, the next growth tries again. */
void hr_trimmer_notice_growth(hr_part_id part, size_t held_bytes, hr_trim_idle *trim_idle) {
    if (held_bytes <= SMALL_BYTES || duties[part]) {
        return;
    }
    pthread_mutex_lock(&lock);
    if (!running) {
        running = hr_service_start(&trimmer, trim_while_running) == 0;
    }
    duties[part] = running ? trim_idle : NULL;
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
    for (size_t part = 0; part < HR_PART_COUNT; part++) {
        duties[part] = NULL;
    }
}
