/* The free blocks that no thread caches. Each size class has spans, which are runs of pages cut
 * into blocks, and before them a depot, through which batches pass from threads that release to
 * threads that allocate. The bin of bare cells has a depot too. */
#ifndef HR_POOL_CENTRAL_H
#define HR_POOL_CENTRAL_H

#include "pool/cells.h"
#include "pool/size_class.h"

/* Takes from 1 to `most` cells. Fails as hr_pages_take does. */
HR_MUST_CHECK hr_status hr_central_take(size_t bin, hr_buffer_cell **cells, size_t most,
                                        size_t *count);
void hr_central_give(size_t bin, hr_buffer_cell *const *cells, size_t count);
/* Cells of any bins, linked by `next`. */
void hr_central_give_list(hr_pool_cell *list);

/* Frees the spans that only depots hold on to. */
void hr_central_empty_depots(void);

/* Of the free blocks in spans. Takes no lock. */
size_t hr_central_stranded_bytes(void);

void hr_central_stop(void);

#endif
