/* Starts a process under its supervisor, and waits for its end. */
#include "process/interruption.h"
#include "process/mailbox.h"
#include "process/prefix.h"
#include "process/process.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_END, WRITE_END };
enum { OUTPUT, LISTING, RESULT, PIPE_COUNT, INTERRUPTION = PIPE_COUNT };

/* How long the supervisor gets to end the program's processes before its cgroup does it. */
enum { STOP_GRACE_US = 3 * G_USEC_PER_SEC };

/* ---- Starting ---- */

typedef struct {
    hr_process *process;
    GStrv words;
    int pipes[PIPE_COUNT][2];
    pid_t harness;
    pid_t supervisor;
} launch;

static GStrv supervisor_words(const hr_process *process, const char *trace_path) {
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, g_strdup(hr_helper_path("supervise")));
    g_ptr_array_add(words, g_strdup_printf("%" PRIu64, process->runs));
    g_ptr_array_add(words, g_strdup_printf("%" PRIu64, process->least_ns));
    g_ptr_array_add(words, g_strdup_printf("%" PRIu64, process->warm_up_ns));
    g_ptr_array_add(words, g_strdup(process->statuses ?: "y"));
    g_ptr_array_add(words, g_strdup(trace_path));
    HR_EACH(const hr_pair, variable, &process->environment) {
        g_ptr_array_add(words, g_strconcat(variable->name, "=", variable->value, NULL));
    }
    g_ptr_array_add(words, g_strdup("--"));
    g_ptr_array_add(words, g_strdup(process->executable));
    for (unsigned i = 0; i < process->words->len; i++) {
        g_ptr_array_add(words, g_strdup(process->words->pdata[i]));
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

static bool inherit(int from, int to) {
    return dup2(from, to) == to && fcntl(to, F_SETFD, 0) == 0;
}

/* grep and tar skip work when they find that they write to /dev/null. */
static int standard_output(const launch *self) {
    return self->process->is_silenced
               ? open("/dev/zero", O_WRONLY | O_CLOEXEC)
               : self->pipes[self->process->listing ? LISTING : OUTPUT][WRITE_END];
}

/* Runs between fork and exec. A session of its own keeps the terminal's signals from the sample. */
static void become_supervisor(void *argument) {
    const launch *self = argument;
    const hr_process *process = self->process;
    setsid();
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    hr_supervision failure = {.start_errno =
                                  process->placement ? hr_placement_apply(process->placement) : 0};
    if (!failure.start_errno) {
        if (getppid() == self->harness && (!process->directory || chdir(process->directory) == 0) &&
            inherit(open(process->input ?: "/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) &&
            inherit(standard_output(self), STDOUT_FILENO) &&
            inherit(self->pipes[OUTPUT][WRITE_END], STDERR_FILENO) &&
            inherit(self->pipes[RESULT][WRITE_END], HR_SUPERVISION_FD)) {
            execv(self->words[0], self->words);
        }
        failure.start_errno = errno;
    }
    _exit(write(self->pipes[RESULT][WRITE_END], &failure, sizeof failure) < 0 ? 2 : 1);
}

static void close_ends(launch *self, int end) {
    for (int i = 0; i < PIPE_COUNT; i++) {
        if (self->pipes[i][end] >= 0) {
            close(self->pipes[i][end]);
        }
    }
}

static bool start(launch *self, GError **error) {
    static bool adopts_orphans;
    adopts_orphans = adopts_orphans || prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    for (int i = 0; i < PIPE_COUNT; i++) {
        if ((i != LISTING || self->process->listing) && pipe2(self->pipes[i], O_CLOEXEC) != 0) {
            return hr_cannot_measure(error, "cannot make a pipe: %s", g_strerror(errno));
        }
    }
    if (self->process->group) {
        self->supervisor = hr_cgroup_spawn(self->process->group, become_supervisor, self, error);
        return self->supervisor > 0;
    }
    self->supervisor = fork();
    if (self->supervisor == 0) {
        become_supervisor(self);
    }
    return self->supervisor > 0 || hr_cannot_measure(error, "cannot fork: %s", g_strerror(errno));
}

/* ---- Waiting ---- */

/* Returns false at the end of the pipe. */
static bool drain(hr_process *process, int which, int pipe) {
    if (which == RESULT) {
        process->has_result =
            read(pipe, &process->result, sizeof process->result) == sizeof process->result;
        return false;
    }
    static char block[1 << 16];
    ssize_t length = read(pipe, block, sizeof block);
    if (length <= 0) {
        return false;
    }
    if (which == LISTING) {
        process->flooded = process->listing->len > HR_MAX_LISTING_BYTES;
        g_string_append_len(process->listing, block, process->flooded ? 0 : length);
    }
    if (process->hear) {
        process->hear(process->watcher, block, (size_t)length);
    }
    ssize_t kept = MIN(length, HR_KEPT_OUTPUT_BYTES);
    g_string_append_len(process->output, block + length - kept, kept);
    g_string_erase(process->output, 0,
                   MAX((ssize_t)process->output->len - HR_KEPT_OUTPUT_BYTES, 0));
    return true;
}

/* Sleeps until something is ready or `until_us`, and returns how many pipes were. */
static int serve(hr_process *process, struct pollfd *watched, int64_t until_us) {
    int64_t wait_us = MAX(until_us - g_get_monotonic_time(), 0);
    struct timespec timeout = {wait_us / G_USEC_PER_SEC, wait_us % G_USEC_PER_SEC * 1000};
    int ready = ppoll(watched, PIPE_COUNT + 1, &timeout, NULL);
    for (int i = 0; ready > 0 && i < PIPE_COUNT; i++) {
        if (watched[i].revents && !drain(process, i, watched[i].fd)) {
            watched[i].fd = -1;
        }
    }
    return ready;
}

static void await(launch *self) {
    hr_process *process = self->process;
    struct pollfd watched[PIPE_COUNT + 1] = {[INTERRUPTION] = {hr_interruption_event(), POLLIN, 0}};
    for (int i = 0; i < PIPE_COUNT; i++) {
        watched[i] = (struct pollfd){self->pipes[i][READ_END], POLLIN, 0};
    }
    int64_t deadline_us = g_get_monotonic_time() + (int64_t)(process->timeout_ns / 1000);
    while (watched[RESULT].fd >= 0 && !hr_interrupted() && !process->flooded &&
           !process->timed_out) {
        int64_t look_us =
            process->watch ? process->watch(process->watcher, self->supervisor) : deadline_us;
        serve(process, watched, MIN(look_us, deadline_us));
        process->timed_out = watched[RESULT].fd >= 0 && g_get_monotonic_time() >= deadline_us;
    }
    watched[INTERRUPTION].fd = -1;
    if (watched[RESULT].fd >= 0) {
        kill(self->supervisor, SIGTERM);
    }
    deadline_us = g_get_monotonic_time() + STOP_GRACE_US;
    while (watched[RESULT].fd >= 0 && g_get_monotonic_time() < deadline_us) {
        serve(process, watched, deadline_us);
    }
    if (!process->has_result) {
        kill(self->supervisor, SIGKILL);
    }
    for (bool more = true; more && g_get_monotonic_time() < deadline_us;) {
        more = serve(process, watched, 0) > 0;
    }
}

/* The processes of a supervisor that was killed become children of this one, and so do theirs in
 * turn. The kernel lists children as they came, so these are the ones after the supervisor. */
static void end_orphans(pid_t supervisor) {
    waitid(P_PID, (id_t)supervisor, &(siginfo_t){0}, WEXITED | WNOWAIT);
    for (bool found = true; found;) {
        g_autofree char *text = NULL;
        g_file_get_contents("/proc/thread-self/children", &text, NULL, NULL);
        bool is_orphan = false;
        found = false;
        char *rest = text;
        for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;) {
            if (is_orphan && kill(child, SIGKILL) == 0) {
                kill(-child, SIGKILL);
                found |= waitpid(child, NULL, __WALL) == child;
            }
            is_orphan |= child == supervisor;
        }
    }
}

bool hr_process_run(hr_process *process, GError **error) {
    g_auto(hr_mailbox) trace = {0};
    g_auto(GStrv) words =
        supervisor_words(process, process->is_traced ? hr_mailbox_path(&trace) : "");
    launch self = {process, words, {{-1, -1}, {-1, -1}, {-1, -1}}, getpid(), 0};
    bool started = !hr_interrupted() && start(&self, error);
    close_ends(&self, WRITE_END);
    if (started) {
        process->affinity = process->placement ? hr_process_cpu_list(self.supervisor) : NULL;
        await(&self);
        if (!process->has_result) {
            end_orphans(self.supervisor);
        }
        if (process->is_traced) {
            hr_trace_read(&process->trace, &trace);
        }
        struct rusage usage = {0};
        wait4(self.supervisor, NULL, 0, &usage);
        process->tree_cpu_ns = hr_usage_cpu_ns(&usage);
    }
    close_ends(&self, READ_END);
    if (hr_interrupted()) {
        g_clear_error(error);
        return hr_cannot_measure(error, "interrupted");
    }
    return started;
}
