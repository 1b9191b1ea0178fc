/* The leak detector. A tracked buffer has holders: its boxes, and the retained views and composites
 * that hold a reference to it. It has leaked if it has been boxed, and is live with no holder. */
#ifndef HR_POOL_LEAK_H
#define HR_POOL_LEAK_H

#include "pool/cache.h"

void hr_leak_start(void);
void hr_leak_attach(hr_cache *cache);

/* For a cell that is being allocated, after the cache's countdown has been lowered. Tracks it if
 * that has run out. */
void hr_leak_sample(hr_cache *cache, hr_pool_cell *cell, hr_site site);

/* `holder`, which is being allocated, takes a reference, and is tracked if `held` is. */
void hr_leak_inherit(hr_pool_cell *holder, hr_buffer_id held, hr_site site);

/* Returns whether the buffer is tracked. If so, hr_leak_drop_holder must follow. */
bool hr_leak_add_box(hr_buffer_id id);
/* A Cleaner action. */
void hr_leak_drop_holder(void *cell, size_t generation);

/* Reports the cell's buffer if it is tracked and live, and frees its track. */
void hr_leak_finish(hr_pool_cell *cell);

#endif
