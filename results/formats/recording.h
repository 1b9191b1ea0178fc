/* What another tool measured, in heaprig's metrics and units. */
#ifndef HR_FORMATS_RECORDING_H
#define HR_FORMATS_RECORDING_H

#include "store/store.h"

typedef struct {
    /* Its status and message tell an error or a skip; `operations` is for each thread. */
    hr_cell *cell;
    GPtrArray *samples; /* hr_sample, one for each repetition */
    int threads;
} hr_recorded_cell;

typedef struct {
    hr_run *run;      /* what the files say of machine and date */
    GPtrArray *cells; /* hr_recorded_cell, in the files' order */
    GHashTable *by_key;
} hr_recording;

hr_recording *hr_recording_new(void);
void hr_recording_free(hr_recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_recording, hr_recording_free)

/* Finds or adds a cell. `axes` may be NULL. */
hr_recorded_cell *hr_recording_cell(hr_recording *recording, const char *benchmark,
                                    const hr_pairs *axes);
hr_sample *hr_recorded_cell_add_sample(hr_recorded_cell *recorded);

/* Adds the recording to the store as one finished run. */
bool hr_store_add_recording(hr_store *store, hr_recording *recording, GError **error);

/* The ns in "ns", "us", "ms", "s", "min", "hr" or "day"; otherwise NAN. */
double hr_ns_in_unit(const char *unit);

/* Reads an ISO 8601 date, with or without a time; without a zone it is UTC. */
bool hr_parse_date(const char *text, int64_t *unix_seconds);

#endif
