/* Runs one program to its end, under helpers/supervise, and leaves none of its processes. */
#ifndef HR_PROCESS_PROCESS_H
#define HR_PROCESS_PROCESS_H

#include "cgroup/cgroup.h"
#include "model/cell.h"
#include "placement/placement.h"
#include "process/helpers/supervision.h"
#include "process/trace.h"

enum { HR_KEPT_OUTPUT_BYTES = 4096, HR_MAX_LISTING_BYTES = 16 << 20 };

typedef struct {
    const char *executable;
    GPtrArray *words;      /* from argument 0; owned */
    hr_pairs environment;  /* on top of the inherited one */
    const char *directory; /* NULL stays here */
    uint64_t runs;         /* back to back; 0 means 1 */
    uint64_t least_ns;     /* keeps running it again until so much time has passed */
    uint64_t warm_up_ns;   /* a first run that is shorter comes on top, and does not count */
    uint64_t timeout_ns;
    bool is_traced;   /* which slows it, so its time must not count */
    bool is_silenced; /* its standard output is discarded, with no pipe to wait for */
    /* Each of these may be NULL. */
    const char *input;    /* the file that is its standard input */
    const char *statuses; /* that it may exit with, as in supervision.h; by default 0 */
    hr_cgroup *group;
    const hr_placement *placement;
    GString *listing; /* takes all of standard output */
    /* Is called while it runs, and returns when to call it again, as g_get_monotonic_time counts.
     */
    int64_t (*watch)(void *watcher, pid_t supervisor);
    /* Is given all of the output, while `output` still ends with what came before. */
    void (*hear)(void *watcher, const char *block, size_t length);
    void *watcher;

    /* What came of it. */
    hr_supervision result;
    bool has_result;      /* false if the supervisor itself was killed */
    uint64_t tree_cpu_ns; /* of the supervisor too */
    bool timed_out;
    bool flooded;    /* the listing outgrew its limit */
    GString *output; /* the end of standard output and error */
    char *affinity;  /* read back, if it was pinned */
    hr_trace trace;
} hr_process;

hr_process hr_process_new(const char *executable, uint64_t timeout_ns);
void hr_process_clear(hr_process *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_process, hr_process_clear)

void hr_process_add_word(hr_process *process, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the process look for libraries in a build's folder first, as a copied build still names
 * the original's in its run path. With NULL it does nothing. */
void hr_process_use_build(hr_process *process, const char *build);

/* Puts `first` in front of the colon-separated list that the variable would otherwise hold. */
void hr_process_prepend_path(hr_process *process, const char *variable, const char *first);

/* Puts `library` first in LD_PRELOAD. Its path must outlast this process, as an interned one does.
 */
void hr_process_preload(hr_process *process, const char *library);

/* Fails only if this process could not do its own part, or was interrupted. */
bool hr_process_run(hr_process *process, GError **error);

/* Whether the program ended well. If not, it gives `cell` the status, cause and last output. */
bool hr_process_succeeded(const hr_process *process, hr_cell *cell);

/* Gives `cell` a status other than ok, the cause and the program's last output. Returns false. */
bool hr_process_blame(const hr_process *process, hr_cell *cell, hr_cell_status status,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif
