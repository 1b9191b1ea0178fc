#include "process/interruption.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/eventfd.h>

static volatile sig_atomic_t interrupted;
static int interruption_event = -1;

static void note_interruption(int signal G_GNUC_UNUSED) {
    int saved = errno;
    interrupted = true;
    eventfd_write(interruption_event, 1);
    errno = saved;
}

void hr_catch_interruptions(void) {
    if (interruption_event >= 0) {
        return;
    }
    interruption_event = eventfd(0, EFD_CLOEXEC);
    const struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGHUP, &action, &hangup);
    if (hangup.sa_handler == SIG_IGN) {
        sigaction(SIGHUP, &hangup, NULL); /* nohup */
    }
}

bool hr_interrupted(void) {
    return interrupted;
}

int hr_interruption_event(void) {
    return interruption_event;
}
