/* Joins stores, and the shards of a run. */
#ifndef HR_STORE_MERGE_H
#define HR_STORE_MERGE_H

#include "store/store.h"

typedef struct {
    size_t added; /* runs and shards that the target did not have */
    /* Sentences. `missing` names each shard that is absent or unfinished. */
    GPtrArray *missing;
    GPtrArray *notes;
} hr_merge_outcome;

void hr_merge_outcome_clear(hr_merge_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_merge_outcome, hr_merge_outcome_clear)

/* Copies into `target` what it lacks of `sources` (hr_store), in one transaction.
 *
 * Finished shards with the same plan, label, commit and count become one run. While a shard is
 * missing that run is unfinished, and a later merge completes it. A shard that was run again
 * soon after takes the place of its earlier attempt. Other finished runs are copied as
 * they are, with their gates and accepted changes. */
bool hr_store_merge(hr_store *target, const GPtrArray *sources, hr_merge_outcome *outcome,
                    GError **error);

#endif
