/* Reads many runs' figures quickly, for a history, and keeps the changes that were accepted. */
#ifndef HR_STORE_SCAN_H
#define HR_STORE_SCAN_H

#include "store/store.h"

typedef struct {
    const hr_metric *metric;
    const char *reason; /* interned, or NULL */
} hr_acceptance;

typedef struct {
    int64_t id;
    /* Its benchmark, axes, description and conditions. Cells that agree on them share it. */
    const hr_cell *cell;
    bool has_conditions; /* false if it was stored before they were recorded */
    hr_cell_status status;
    hr_machine machine; /* its shard's, or else its run's */
    const char *work;   /* see model/work.h; interned, or NULL */
    GArray *medians;    /* hr_reading */
    GArray *accepted;   /* hr_acceptance, for each change that was accepted at this cell */
} hr_scanned_cell;

typedef void hr_cell_visitor(const hr_scanned_cell *scanned, guint run, void *context);

/* Visits each cell of `runs` (hr_run) in order, with the index of its run. First it teaches
 * `defaults` (see model/identity.h) all that the store knows. `cells` takes each shared hr_cell. */
bool hr_store_scan(hr_store *store, const GPtrArray *runs, GHashTable *defaults, GPtrArray *cells,
                   hr_cell_visitor *visit, void *context, GError **error);

bool hr_store_accept(hr_store *store, int64_t cell, const hr_metric *metric, const char *reason,
                     GError **error);

#endif
