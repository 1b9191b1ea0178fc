/* Incremental marking of the old space, in slices that follow young collections.
 *
 * The barrier logs each old slot that is given an unmarked or young object. A young collection
 * shades every old object that it meets in a root, a logged slot or a survivor. So when no work is
 * left right after one, everything reachable is marked.
 *
 * An object is marked when its header has the colour, which each whole marking changes. A minor
 * marking keeps the colour and passes over tenured objects; remembered.h supplies their slots.
 *
 * The roots are shaded again and again, and many slots may hold one object. So an object that waits
 * in the shared pool of work is flagged in its header, and is not put there a second time. */
#ifndef HR_GC_MARK_H
#define HR_GC_MARK_H

#include "gc/lines.h"
#include "heap/mutator.h"
#include "heap/slots.h"

extern uint64_t hr_marked_colour; /* in its place in a mark word */

/* Whether an old object will survive the marking that is running, or has just ended. */
HR_INLINE bool hr_is_marked(char *object) {
    return (hr_line_mark_at(object) & hr_lines.spared) ||
           (hr_mark_word((hr_ref){object}) & hr_marked_colour);
}

/* The world is stopped for each of these. */

/* Comes just before a young collection, and with the sweep finished. */
void hr_marking_begin(bool minor);

/* Takes the objects that a worker has shaded. */
void hr_marking_add(hr_stack *shaded);

/* Marks until it has passed both the deadline and `least_bytes` more. Returns whether marking is
 * complete, in which case the weak phase has run and the sweep may begin. */
bool hr_marking_step(hr_mutator *self, uint64_t deadline_ns, size_t least_bytes);

size_t hr_marked_bytes(void);

/* Drops a marking, if one is running, and frees its tables. */
void hr_marking_abandon(void);

#endif
