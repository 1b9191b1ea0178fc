/* One measuring of an experiment, or one import. It owns its strings, and any may be NULL. */
#ifndef HR_MODEL_RUN_H
#define HR_MODEL_RUN_H

#include "support/pairs.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HR_RUN_MEASURED,
    HR_RUN_IMPORTED,
    HR_RUN_BASELINE, /* the two sides of a gate, which history leaves out */
    HR_RUN_CANDIDATE
} hr_run_kind;

/* Two machines are alike when these three are; never by host name. */
typedef struct {
    char *cpu_model;
    char *topology; /* any stable text, such as "1 socket, 2 cores, 4 threads" */
    uint64_t memory_bytes;
} hr_machine;

bool hr_machine_alike(const hr_machine *a, const hr_machine *b);
char *hr_machine_text(const hr_machine *machine);

typedef struct {
    int64_t id; /* the store's */
    char *uid;  /* the same in every store that it is merged into; the store makes it if NULL */
    hr_run_kind kind;
    char *name; /* the experiment's */
    char *description;
    char *label;
    char *commit;
    int64_t started_unix; /* the store takes the clock if 0 */
    bool finished;
    bool pruned; /* its samples are gone, and its figures remain */
    uint64_t seed;
    char *command;    /* that repeats the run */
    char *experiment; /* its text */
    /* Text that is equal just for runs of the same cells and settings, whatever their shard: a
     * checksum of the experiment with --set and --filter, say. Resume and merge go by it. */
    char *plan;
    /* From 1. Both are 0 for a whole run; a merged run has only a count. */
    int shard_index, shard_count;
    hr_machine machine;
    char *kernel;
    char *compiler;
    char *flags;
    hr_pairs facts;      /* anything else, in the order to show: host, build id, governor ... */
    hr_pairs thresholds; /* the experiment's, by metric, as fractions: "time" = "0.03" */
} hr_run;

hr_run *hr_run_new(hr_run_kind kind);
void hr_run_free(hr_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_run, hr_run_free)

#define HR_FILTER_FACT "filter"
#define HR_DIRTY_FACT "uncommitted changes" /* "yes" or "no" */
#define HR_SUBJECT_FACT "commit subject"
#define HR_PLACE_FACT "commit order" /* strverscmp puts a commit's after those of its ancestors */

/* Whether a shard or a filter left some of its experiment's cells out. */
bool hr_run_is_part(const hr_run *run);

/* Whether it is a point of a history: it is finished, and neither a shard nor a side of a gate. */
bool hr_run_is_of_history(const hr_run *run);

/* Whether the checkout that it measured differed from its commit. */
bool hr_run_is_dirty(const hr_run *run);

/* The values of --set in its command. */
GStrv hr_run_sets(const hr_run *run);

/* Its commit, with a full hash shortened; NULL if it has none. The caller frees it. */
char *hr_run_short_commit(const hr_run *run);

/* Its label, or else "#ID". Either finds it again as DIR@NAME. The caller frees it. */
char *hr_run_title(const hr_run *run);

/* ISO 8601 in UTC. The caller frees it. */
char *hr_run_date(const hr_run *run);

#endif
