/* What another tool measured, in heaprig's metrics and units. */
#ifndef HR_FORMATS_RECORDING_H
#define HR_FORMATS_RECORDING_H

#include "store/store.h"

typedef struct {
    /* Its status and message tell an error or a skip; `operations` is for each thread. */
    hr_cell *cell;
    GPtrArray *samples; /* hr_sample, one for each repetition */
    int threads;
    const char *origin;    /* the executable or JVM that the file names, or NULL; interned */
    const char *operation; /* for its description, or NULL */
} hr_recorded_cell;

typedef struct {
    hr_run *run;      /* what the files say of machine and date */
    GPtrArray *cells; /* hr_recorded_cell, in the files' order */
    GHashTable *by_key;
    GPtrArray *notes; /* sentences on the figures that were left out, and why */

    /* What the caller knows that a file may not tell. Set them before reading. */
    const hr_pairs *axes;        /* for every cell, in place of its own of the same names */
    const char *library_version; /* of Google Benchmark */
    const char *exit_statuses;   /* that a command may end with: "0,1" */
    bool has_own_clock;          /* it checks threads' times against the cores for itself */
} hr_recording;

hr_recording *hr_recording_new(void);
void hr_recording_free(hr_recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_recording, hr_recording_free)

/* Finds or adds a cell. `axes` may be NULL. */
hr_recorded_cell *hr_recording_cell(hr_recording *recording, const char *benchmark,
                                    const hr_pairs *axes);
/* Fails if another `origin` has recorded this cell, since the two only share a name. */
bool hr_recorded_cell_claim(hr_recorded_cell *recorded, const char *origin, GError **error);
hr_sample *hr_recorded_cell_add_sample(hr_recorded_cell *recorded);

/* Adds the recording to the store as one finished run. */
bool hr_store_add_recording(hr_store *store, hr_recording *recording, GError **error);

/* The ns in "ns", "us", "ms", "s", "min", "hr" or "day"; otherwise NAN. */
double hr_ns_in_unit(const char *unit);

/* Dates the run by the earliest of its files. */
void hr_recording_date(hr_recording *recording, int64_t unix_seconds);

/* Reads an ISO 8601 date, with or without a time; without a zone it is UTC. */
bool hr_parse_date(const char *text, int64_t *unix_seconds);

#endif
