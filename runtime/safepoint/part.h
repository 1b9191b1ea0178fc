/* How the parts above the heap follow the life of the runtime and of its threads. A part is linked
 * only into programs that use it, and registers itself from a constructor. */
#ifndef HR_SAFEPOINT_PART_H
#define HR_SAFEPOINT_PART_H

#include "heaprig/thread.h"

/* Any hook may be NULL. */
typedef struct {
    hr_status (*start)(void);               /* the heap is up; types may be defined */
    hr_status (*attach)(hr_thread *thread); /* on that thread; thread->parts[id] is the part's */
    void (*detach)(hr_thread *thread);      /* on that thread, which is still running */
    void (*stop)(void);                     /* no thread is attached, and every Cleaner has run */
} hr_part;

void hr_part_register(hr_part_id id, const hr_part *part);

/* If one part fails, those before it are undone. */
hr_status hr_parts_start(void);
hr_status hr_parts_attach(hr_thread *thread);
void hr_parts_detach(hr_thread *thread);
void hr_parts_stop(void);

#endif
