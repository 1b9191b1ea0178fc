#include "tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <search.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_PATHS = 50000, MOST_HARMLESS_STOPS = 1000 };
enum { NONE = -1, WRITES = -2 };

/* The calls that stop a traced process, and which of their arguments hold what. */
static const struct {
    unsigned number;
    int folder, path, flags;
} calls[] = {
    {SYS_openat, 0, 1, 2},        {SYS_openat2, 0, 1, 2},         {SYS_newfstatat, 0, 1, NONE},
    {SYS_statx, 0, 1, NONE},      {SYS_faccessat, 0, 1, NONE},    {SYS_faccessat2, 0, 1, NONE},
    {SYS_execve, NONE, 0, NONE},  {SYS_execveat, 0, 1, NONE},     {SYS_renameat2, 2, 3, WRITES},
    {SYS_linkat, 2, 3, WRITES},   {SYS_ptrace, NONE, NONE, NONE}, {SYS_clone, NONE, NONE, NONE},
#ifdef SYS_renameat
    {SYS_renameat, 2, 3, WRITES},
#endif
#ifdef SYS_open
    {SYS_open, NONE, 0, 1},       {SYS_creat, NONE, 0, WRITES},   {SYS_stat, NONE, 0, NONE},
    {SYS_access, NONE, 0, NONE},  {SYS_rename, NONE, 1, WRITES},  {SYS_link, NONE, 1, WRITES},
#endif
};
enum { CALL_COUNT = sizeof calls / sizeof *calls };

static int records;
#define RECORD(kind, format, ...) dprintf(records, "%c" format "%c", kind, ##__VA_ARGS__, '\0')

static const char *proc_path(pid_t process, const char *name) {
    static char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return path;
}

static void read_link(pid_t process, const char *name, char target[PATH_MAX]) {
    ssize_t length = readlink(proc_path(process, name), target, PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
}

/* It reads as far as the memory is mapped. */
static bool peek(pid_t process, uint64_t address, void *buffer, size_t bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const struct iovec theirs = {(void *)(uintptr_t)address, bytes};
    ssize_t length = process_vm_readv(process, &(struct iovec){buffer, bytes}, 1, &theirs, 1, 0);
    if (length < 0 && errno != EFAULT && errno != ESRCH) {
        RECORD(HR_TRACE_BLIND, "one of its processes forbids tracing");
    }
    return length > 0;
}

/* ---- Files ---- */

static int compare_texts(const void *left, const void *right) {
    return strcmp(left, right);
}

static void record_path(char kind, const char *folder, const char *name) {
    static void *seen;
    static unsigned count;
    char *record = NULL;
    if (count > MOST_PATHS ||
        asprintf(&record, "%c%s%s%s", kind, folder, *folder ? "/" : "", name) < 0) {
        return;
    }
    char *const *kept = tsearch(record, &seen, compare_texts);
    if (kept && *kept != record) {
        free(record);
        return;
    }
    RECORD(++count > MOST_PATHS ? HR_TRACE_OVERFLOW : kind, "%s", record + 1);
}

static void note_call(pid_t process) {
    struct __ptrace_syscall_info call = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, process, sizeof call, &call) < 0) {
        if (errno != ESRCH) {
            RECORD(HR_TRACE_BLIND, "tracing needs Linux 5.3");
        }
        return;
    }
    unsigned row = call.seccomp.ret_data;
    const uint64_t *arguments = call.seccomp.args;
    if (row >= CALL_COUNT || calls[row].path == NONE) {
        /* LeakSanitizer calls ptrace from a thread that it hides from tracers. */
        if (call.seccomp.nr != SYS_clone || (arguments[0] & CLONE_UNTRACED)) {
            RECORD(HR_TRACE_BLIND, "it traces processes itself");
        }
        return;
    }
    char name[PATH_MAX] = "";
    if (!peek(process, arguments[calls[row].path], name, sizeof name - 1) || !*name) {
        return;
    }
    char folder[PATH_MAX] = "";
    if (*name != '/') {
        int opened = calls[row].folder == NONE ? AT_FDCWD : (int)arguments[calls[row].folder];
        char link[32];
        snprintf(link, sizeof link, "fd/%d", opened);
        read_link(process, opened == AT_FDCWD ? "cwd" : link, folder);
    }
    uint64_t flags = calls[row].flags >= 0 ? arguments[calls[row].flags] : 0;
    if (calls[row].number == SYS_openat2) {
        peek(process, flags, &flags, sizeof flags);
    }
    bool writes = calls[row].flags == WRITES || (flags & O_ACCMODE) != O_RDONLY;
    char reads = flags & O_DIRECTORY ? HR_TRACE_LISTED : HR_TRACE_READ;
    record_path(writes ? HR_TRACE_WRITTEN : reads, folder, name);
}

/* ---- Programs ---- */

static bool gains_privileges(const char *file) {
    struct stat status;
    return stat(file, &status) == 0 &&
           (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(file, "security.capability", NULL, 0) > 0));
}

static bool has_dynamic_linker(pid_t process) {
    FILE *file = fopen(proc_path(process, "auxv"), "r");
    bool lacks = false;
    for (ElfW(auxv_t) entry; file && fread(&entry, sizeof entry, 1, file) == 1;) {
        lacks |= entry.a_type == AT_BASE && entry.a_un.a_val == 0;
    }
    if (file) {
        fclose(file);
    }
    return !lacks;
}

static bool keeps_preload(pid_t process) {
    FILE *file = fopen(proc_path(process, "environ"), "r");
    char *variable = NULL;
    size_t size = 0;
    bool is_alive = false;
    bool keeps = false;
    while (file && getdelim(&variable, &size, '\0', file) > 0) {
        is_alive = true;
        keeps |= strncmp(variable, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 &&
                 variable[strlen("LD_PRELOAD=")];
    }
    free(variable);
    if (file) {
        fclose(file);
    }
    /* A process that has been killed meanwhile reads as empty too, but is no longer stopped. */
    return keeps || (!is_alive && ptrace(PTRACE_GETEVENTMSG, process, 0, &size) < 0);
}

static void note_program(pid_t process) {
    char file[PATH_MAX];
    read_link(process, "exe", file);
    record_path(HR_TRACE_READ, "", file);
    RECORD(HR_TRACE_STARTED, "%d %s", process, file);
    if (gains_privileges(file)) {
        RECORD(HR_TRACE_SEALED, "%s is setuid or has other privileges, so it ignores LD_PRELOAD",
               file);
        if (getuid() != 0) {
            RECORD(HR_TRACE_BLIND, "%s does not get its privileges while it is traced", file);
        }
    } else if (!has_dynamic_linker(process)) {
        RECORD(HR_TRACE_SEALED, "%s is statically linked", file);
    } else if (!keeps_preload(process)) {
        RECORD(HR_TRACE_SEALED, "%s was started without LD_PRELOAD", file);
    }
}

/* ---- Following ---- */

static void follow(void) {
    int status = 0;
    uint64_t stops = 0;
    for (pid_t process; (process = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status)) {
            if (WIFSIGNALED(status)) {
                RECORD(HR_TRACE_KILLED, "%d", process);
            }
            continue;
        }
        if (++stops == MOST_HARMLESS_STOPS) {
            RECORD(HR_TRACE_SLOWED, "");
        }
        int event = status >> 16;
        if (event == PTRACE_EVENT_SECCOMP) {
            note_call(process);
        } else if (event == PTRACE_EVENT_EXEC) {
            note_program(process);
        }
        bool stays_stopped = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
        ptrace(stays_stopped ? PTRACE_LISTEN : PTRACE_CONT, process, 0,
               (long)(event ? 0 : WSTOPSIG(status)));
    }
}

/* The process sends its id, learns whether it is traced, and says whether its calls will stop. */
static void attach(int channel) {
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL;
    pid_t process = 0;
    bool works = read(channel, &process, sizeof process) == sizeof process &&
                 ptrace(PTRACE_SEIZE, process, 0, options) == 0;
    if (write(channel, &works, 1) != 1 || !works || read(channel, &works, 1) != 1 || !works) {
        RECORD(HR_TRACE_BLIND, "this system forbids ptrace or seccomp");
    }
}

bool hr_tracer_start(hr_tracer *tracer, const char *record_path) {
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0) {
        return false;
    }
    *tracer = (hr_tracer){(pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0), channel[0]};
    if (tracer->process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(channel[0]);
        records = open(record_path, O_WRONLY | O_APPEND);
        attach(channel[1]);
        follow();
        _exit(EXIT_SUCCESS);
    }
    close(channel[1]);
    return tracer->process > 0;
}

static bool filter_calls(void) {
    struct sock_filter code[2 * CALL_COUNT + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [2 * CALL_COUNT + 1] = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    for (unsigned i = 0; i < CALL_COUNT; i++) {
        code[2 * i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i].number, 0, 1);
        code[2 * i + 2] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_TRACE | i);
    }
    const struct sock_fprog filter = {sizeof code / sizeof *code, code};
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) ==
           0;
}

void hr_tracer_submit(const hr_tracer *tracer) {
    pid_t self = getpid();
    bool works = false;
    prctl(PR_SET_PTRACER, tracer->process);
    if (write(tracer->channel, &self, sizeof self) > 0 && read(tracer->channel, &works, 1) > 0 &&
        works) {
        /* Only an administrator may filter the calls of a process that can gain privileges. */
        works = filter_calls() || (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && filter_calls());
        send(tracer->channel, &works, 1, MSG_NOSIGNAL);
    }
}

void hr_tracer_finish(const hr_tracer *tracer) {
    close(tracer->channel);
    waitpid(tracer->process, NULL, __WALL);
}
