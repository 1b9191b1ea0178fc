#include "witness_marks.h"

#include "timed_loop.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

/* A dump is slow, so only the first pauses are seen. In the others, counting is switched off. */
enum { DUMPED_PAUSES = 2 };

static atomic_bool is_counted;       /* the pass under way */
static _Atomic(const char *) ending; /* the label of the untimed stretch under way, or NULL */
static atomic_uint pauses, running;
static pthread_key_t at_thread_exit;
static _Thread_local bool is_off __attribute__((tls_model("initial-exec")));

/* A process keeps its id when it executes another program, whose dumps would replace its own. */
__attribute__((constructor)) static void keep_earlier_dumps(void) {
    const char *path = RUNNING_ON_VALGRIND ? getenv(HR_WITNESS_VARIABLE) : NULL;
    DIR *folder = path ? opendir(path) : NULL;
    if (!folder) {
        return;
    }
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    char name[NAME_MAX + 64];
    int length = snprintf(name, sizeof name, "%d.", getpid());
    char own[32];
    memcpy(own, name, sizeof own);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, own, (size_t)length) == 0) {
            snprintf(name, sizeof name, "%ld_%ld_%s", now.tv_sec, now.tv_nsec, entry->d_name);
            renameat(dirfd(folder), entry->d_name, dirfd(folder), name);
        }
    }
    closedir(folder);
}

/* Callgrind's own request would dump only the calling thread. */
static void dump(const char *label) {
    (void)VALGRIND_MONITOR_COMMAND(label);
}

static void switch_off(bool off) {
    if (is_off != off) {
        is_off = off;
        CALLGRIND_TOGGLE_COLLECT;
    }
}

/* A later thread gets this one's number from Valgrind, and its switch. */
static void end_thread(void *unused) {
    (void)unused;
    switch_off(false);
}

__attribute__((constructor)) static void watch_threads(void) {
    pthread_key_create(&at_thread_exit, end_thread);
}

static void resume(void) {
    running++;
    const char *label = atomic_exchange(&ending, NULL);
    switch_off(false);
    if (label) {
        dump(label);
    }
}

/* A dump ends the stretch of every thread. */
static void suspend(void) {
    if (--running == 0 && pauses++ < DUMPED_PAUSES) {
        dump(HR_WITNESS_TIMED);
        ending = HR_WITNESS_PAUSED;
    } else {
        switch_off(true);
        pthread_setspecific(at_thread_exit, &is_off);
    }
}

void hr_timed_loop(hr_loop_event event) {
    if (event == HR_LOOP_BEGINS) {
        is_counted = hr_timed_loop_may_be_last();
        ending = HR_WITNESS_BEFORE_PASS;
        pauses = 0;
    } else if (is_counted && event == HR_LOOP_RESUMES) {
        resume();
    } else if (is_counted && event == HR_LOOP_PAUSES) {
        suspend();
    } else if (is_counted && !ending) {
        dump(HR_WITNESS_TIMED);
        switch_off(false);
    }
}
