/* Starts a process inside a group.
 *
 * A write to cgroup.procs takes a system-wide lock that first waits out an RCU grace period,
 * which is several times the rest of a sample's overhead. So a v2 group is entered at birth,
 * through clone3, and a v1 group through `tasks`, which moves the one thread without that lock. */
#include "cgroup/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct launch {
    const hr_cgroup *group;
    void (*child)(void *argument);
    void *argument;
    int entrances[HR_CGROUP_ROLE_COUNT]; /* files to which the child writes itself, or -1 */
    int complaints[2];                   /* a pipe for the errno of a failed entry */
} launch;

static _Noreturn __attribute__((noinline)) void enter_and_run(const launch *plan) {
    for (int i = 0; i < HR_CGROUP_ROLE_COUNT; i++) {
        if (plan->entrances[i] >= 0 && write(plan->entrances[i], "0", 1) != 1) {
            int cause = errno;
            _exit(write(plan->complaints[1], &cause, sizeof cause) > 0 ? 126 : 127);
        }
    }
    plan->child(plan->argument);
    _exit(127);
}

/* The clones return the child's id, or -1 with errno. */

#if defined(__x86_64__) && !HR_SANITIZED
/* Sharing memory spares a copy of the page tables, which grows with the run. The child borrows the
 * stack and so may return from no call, not even from syscall(), and libc has no clone3. */
static pid_t clone_with(struct clone_args *arguments, const launch *plan) {
    arguments->flags |= CLONE_VM;
    long result = SYS_clone3;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(arguments), "S"(sizeof *arguments)
                     : "rcx", "r11", "memory");
    if (result == 0) {
        enter_and_run(plan);
    }
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    return (pid_t)result;
}
#else
static pid_t clone_with(struct clone_args *arguments, const launch *plan) {
    long result = syscall(SYS_clone3, arguments, sizeof *arguments);
    if (result == 0) {
        enter_and_run(plan);
    }
    return (pid_t)result;
}
#endif

static pid_t clone_into(const char *directory, const launch *plan) {
    int group = open(directory, O_PATH | O_CLOEXEC);
    if (group < 0) {
        return -1;
    }
    struct clone_args arguments = {.flags = CLONE_VFORK | CLONE_INTO_CGROUP,
                                   .exit_signal = SIGCHLD,
                                   .cgroup = (unsigned)group};
    pid_t process = clone_with(&arguments, plan);
    close(group);
    return process;
}

static pid_t clone_here(const launch *plan) {
    pid_t process = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (process == 0) {
        enter_and_run(plan);
    }
    return process;
}

static bool open_entrances(launch *plan, hr_cgroup_version version, const char *name) {
    for (int i = 0; i < HR_CGROUP_ROLE_COUNT; i++) {
        const char *directory = plan->group->directories[i];
        if (directory != NULL && plan->group->run->hierarchies[i].version == version) {
            g_autofree char *path = g_build_filename(directory, name, NULL);
            plan->entrances[i] = open(path, O_WRONLY | O_CLOEXEC);
            if (plan->entrances[i] < 0) {
                return false;
            }
        }
    }
    return true;
}

static pid_t start(launch *plan) {
    if (!open_entrances(plan, HR_CGROUP_V1, "tasks")) {
        return -1;
    }
    const char *unified = hr_cgroup_directory(plan->group, HR_CGROUP_UNIFIED);
    pid_t process = unified == NULL ? -1 : clone_into(unified, plan);
    /* Kernels before 5.7 and containers' system call filters refuse that clone. */
    if (process < 0 && open_entrances(plan, HR_CGROUP_V2, "cgroup.procs")) {
        process = clone_here(plan);
    }
    int cause = 0;
    if (process > 0 && read(plan->complaints[0], &cause, sizeof cause) > 0) {
        waitpid(process, NULL, 0);
        errno = cause;
        return -1;
    }
    return process;
}

pid_t hr_cgroup_spawn(const hr_cgroup *group, void (*child)(void *argument), void *argument,
                      GError **error) {
    launch plan = {group, child, argument, .entrances = {-1, -1, -1}, .complaints = {-1, -1}};
    pid_t process = pipe2(plan.complaints, O_CLOEXEC | O_NONBLOCK) == 0 ? start(&plan) : -1;
    if (process < 0) {
        hr_cannot_measure(error, "cannot start a process in its cgroup: %s", g_strerror(errno));
    }
    int files[] = {plan.entrances[0], plan.entrances[1], plan.entrances[2], plan.complaints[0],
                   plan.complaints[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i] >= 0) {
            close(files[i]);
        }
    }
    return process;
}
