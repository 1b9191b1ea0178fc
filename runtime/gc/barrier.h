/* What the write barrier logs, beside the old slots that are given a young object. */
#ifndef HR_GC_BARRIER_H
#define HR_GC_BARRIER_H

#include "heap/mutator.h"

typedef enum {
    HR_BARRIER_YOUNG,       /* nothing */
    HR_BARRIER_REMEMBERING, /* the tenured slots that are given a recent object */
    HR_BARRIER_MARKING,     /* the old slots that are given an unmarked object */
} hr_barrier_mode;

/* The world is stopped. A thread for which remembering proves costly ends it at any time. */
void hr_barrier_set(hr_barrier_mode mode);
bool hr_barrier_remembers(void);

/* Takes over a detaching thread's log. Needs the world lock. */
void hr_barrier_disown(hr_mutator *mutator);

#endif
