/* What merge.c and shards.c share. */
#ifndef HR_STORE_COPY_H
#define HR_STORE_COPY_H

#include "store/database.h"
#include "store/merge.h"

typedef struct {
    hr_store *store;
    hr_run *run;
} hr_source_run;

/* Copies a run's cells, with their samples and figures, into the target's run `run_id`. */
bool hr_copy_cells(hr_store *target, int64_t run_id, const hr_source_run *from, GError **error);

/* The id of the merged run that has this shard, or 0. */
int64_t hr_run_holding(hr_store *store, const char *shard_uid);

/* Joins `shards` (hr_source_run) into runs of the target. */
bool hr_join_shards(hr_store *target, GPtrArray *shards, hr_merge_outcome *outcome, GError **error);

#endif
