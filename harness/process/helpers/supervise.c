#include "supervision.h"
#include "tracer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

/* A pipeline's last member may outlive its shell by a moment, or by a throttled period. */
static const struct timespec grace = {.tv_nsec = NS_PER_SECOND / 4};

static sigset_t awaited;

typedef struct {
    uint64_t runs, least_ns, warm_up_ns;
    const char *statuses;
    char **command;
} request;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* Reaps the children that have ended, and tells whether any is left. */
static bool has_children(void) {
    pid_t reaped = 0;
    do {
        reaped = waitpid(-1, NULL, WNOHANG);
    } while (reaped > 0);
    return reaped == 0;
}

/* A child's id cannot be reused until it is reaped here. Its orphans become children in turn. */
static void end_descendants(void) {
    while (has_children()) {
        DIR *processes = opendir("/proc");
        if (!processes) {
            return;
        }
        for (const struct dirent *entry; (entry = readdir(processes));) {
            if (hr_parent_process(entry->d_name) == getpid()) {
                pid_t child = (pid_t)strtol(entry->d_name, NULL, 10);
                kill(-child, SIGKILL);
                kill(child, SIGKILL);
            }
        }
        closedir(processes);
        sigtimedwait(&awaited, NULL, &grace);
    }
}

/* The child shares this memory until its exec, so it can say why that failed. */
static pid_t start(char **command, const hr_tracer *tracer, volatile int *start_errno) {
    pid_t child = vfork();
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (tracer) {
            hr_tracer_submit(tracer);
        }
        sigprocmask(SIG_UNBLOCK, &awaited, NULL);
        execv(command[0], command + 1);
        *start_errno = errno;
        _exit(EXIT_FAILURE);
    }
    if (child < 0) {
        *start_errno = errno;
    }
    return child;
}

/* Returns false at any signal but a child's. With no handlers, only a stop interrupts the wait. */
static bool sleep_until_child_ends(const struct timespec *limit, hr_supervision *report) {
    int signal = sigtimedwait(&awaited, NULL, limit);
    if (signal != SIGCHLD && (signal > 0 || errno == EINTR)) {
        report->signal = signal > 0 ? signal : SIGSTOP;
    }
    return !report->signal;
}

static bool await(pid_t child, hr_supervision *report) {
    while (sleep_until_child_ends(NULL, report)) {
        for (pid_t reaped; (reaped = waitpid(-1, &report->wait_status, WNOHANG)) > 0;) {
            if (reaped == child) {
                return true;
            }
        }
    }
    return false;
}

/* A run ends with its last process, so that work in the background is timed too. */
static bool await_the_rest(hr_supervision *report) {
    report->end_ns = now_ns();
    uint64_t deadline_ns = report->end_ns + (uint64_t)grace.tv_nsec;
    while (has_children()) {
        report->left_processes = report->end_ns > deadline_ns;
        if (report->left_processes || !sleep_until_child_ends(&grace, report)) {
            return false;
        }
        report->end_ns = now_ns();
    }
    return true;
}

static bool ended_well(const char *statuses, hr_supervision *report) {
    size_t status = (size_t)WEXITSTATUS(report->wait_status);
    bool is_allowed = !report->start_errno && WIFEXITED(report->wait_status) &&
                      status < strlen(statuses) && statuses[status] == 'y';
    report->refused_zero = !is_allowed && report->wait_status == 0;
    report->wait_status = is_allowed ? 0 : report->wait_status;
    return is_allowed;
}

static struct rusage usage_of_children(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage;
}

/* Returns whether it is certain that no process is left. It leaves the warm-up's usage. */
static bool supervise(const request *asked, const hr_tracer *tracer, hr_supervision *report) {
    report->warm_ns = report->start_ns = now_ns();
    for (bool first = true, more = true; more; first = false) {
        pid_t child = start(asked->command, first ? tracer : NULL, &report->start_errno);
        if (child < 0 || !await(child, report) || !await_the_rest(report)) {
            return false;
        }
        more = ended_well(asked->statuses, report);
        lseek(STDIN_FILENO, 0, SEEK_SET);
        if (more && first && report->end_ns - report->start_ns < asked->warm_up_ns) {
            struct rusage usage = usage_of_children();
            report->cpu_ns = hr_usage_cpu_ns(&usage);
            report->page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
            report->warm_ns = now_ns();
        } else {
            report->runs++;
            more &=
                report->runs < asked->runs || report->end_ns - report->warm_ns < asked->least_ns;
        }
    }
    /* A stop that fell outside the waits has delayed the clock's reading all the same. */
    sigset_t late = awaited;
    sigdelset(&late, SIGCHLD);
    int signal = sigtimedwait(&late, NULL, &(struct timespec){0});
    report->signal = signal > 0 ? signal : 0;
    return true;
}

int main(int count, char **words) {
    enum { RUNS = 1, LEAST_NS, WARM_UP_NS, STATUSES, TRACE, VARIABLES };
    if (count < VARIABLES + 3) {
        return EXIT_FAILURE;
    }
    char **word = words + VARIABLES;
    for (; strcmp(*word, "--") != 0; word++) {
        putenv(*word);
    }
    sigfillset(&awaited);
    sigdelset(&awaited, SIGURG); /* these two neither end nor stop a process */
    sigdelset(&awaited, SIGWINCH);
    sigprocmask(SIG_SETMASK, &awaited, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fcntl(HR_SUPERVISION_FD, F_SETFD, FD_CLOEXEC);
    hr_tracer tracer;
    bool traces = *words[TRACE] && hr_tracer_start(&tracer, words[TRACE]);
    hr_supervision report = {0};
    const request asked = {strtoull(words[RUNS], NULL, 10), strtoull(words[LEAST_NS], NULL, 10),
                           strtoull(words[WARM_UP_NS], NULL, 10), words[STATUSES], word + 1};
    if (!supervise(&asked, traces ? &tracer : NULL, &report)) {
        end_descendants();
    }
    if (traces) {
        hr_tracer_finish(&tracer);
    }
    struct rusage usage = usage_of_children();
    report.cpu_ns = hr_usage_cpu_ns(&usage) - report.cpu_ns;
    report.page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt) - report.page_faults;
    report.peak_rss_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return write(HR_SUPERVISION_FD, &report, sizeof report) != sizeof report;
}
