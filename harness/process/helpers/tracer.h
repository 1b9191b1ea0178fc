/* Follows one run of a program with ptrace, and records the programs that it starts and the files
 * that it names. The kernel shows these for static programs too, whatever their environment.
 *
 * A record is one of the letters below, a text, and a zero byte. */
#ifndef HR_PROCESS_TRACER_H
#define HR_PROCESS_TRACER_H

#include <stdbool.h>
#include <sys/types.h>

enum {
    HR_TRACE_READ = 'r',     /* an absolute path that was opened or looked for */
    HR_TRACE_WRITTEN = 'w',  /* one that was opened for writing, or renamed to */
    HR_TRACE_LISTED = 'd',   /* one that was opened as a folder */
    HR_TRACE_OVERFLOW = 'o', /* there were more paths than are recorded */
    HR_TRACE_STARTED = 's',  /* "PID PATH" of a program that was executed */
    HR_TRACE_KILLED = 'k',   /* "PID" of a process that a signal ended */
    HR_TRACE_SEALED = 'p',   /* a sentence: a program cannot have loaded the malloc probe */
    HR_TRACE_BLIND = 'b',    /* a sentence: some processes were not seen, or tracing broke them */
    HR_TRACE_SLOWED = 'l',   /* the run was stopped so often that its length means little */
};

typedef struct {
    pid_t process;
    int channel;
} hr_tracer;

/* The tracer is a child that only a wait with __WALL sees, so it is no part of the run. */
bool hr_tracer_start(hr_tracer *tracer, const char *record_path);

/* Has the calling process and its descendants traced. It is safe after vfork. */
void hr_tracer_submit(const hr_tracer *tracer);

/* Waits for the last record, once the traced processes have ended. */
void hr_tracer_finish(const hr_tracer *tracer);

#endif
