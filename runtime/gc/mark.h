/* Incremental marking of the old space, in slices that follow young collections.
 *
 * The barrier logs each old slot that is given an unmarked or young object. A young collection
 * shades every old object that it meets in a root, a logged slot or a survivor. So when no work is
 * left right after one, everything reachable is marked. */
#ifndef HR_GC_MARK_H
#define HR_GC_MARK_H

#include "gc/lines.h"
#include "gc/slots.h"
#include "safepoint/mutator.h"

/* Whether an old object will survive the marking that is running, or survived the latest. */
HR_INLINE bool hr_is_marked(char *object) {
    uint64_t colour = hr_mark_word((hr_ref){object}) >> HR_MARK_COLOUR_SHIFT & HR_FRESH;
    return colour == hr_lines.colour ||
           __atomic_load_n(hr_line_mark(hr_lines.marks_base, object), __ATOMIC_RELAXED) == HR_FRESH;
}

/* The world is stopped for each of these. */

/* Comes just before a young collection, and with the sweep finished. */
void hr_marking_begin(void);

/* Takes the objects that a worker has shaded. */
void hr_marking_add(hr_stack *shaded);

/* Marks until it has passed both the deadline and `least_bytes` more. Returns whether marking is
 * complete, in which case the weak phase has run and the sweep may begin. */
bool hr_marking_step(hr_mutator *self, uint64_t deadline_ns, size_t least_bytes);

size_t hr_marked_bytes(void);

/* Drops a marking, if one is running, and frees its tables. */
void hr_marking_abandon(void);

#endif
