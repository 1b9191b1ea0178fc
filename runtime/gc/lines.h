/* The old space of `generational`: the start of the heap's range, in lines of 32 bytes with a
 * mark each. Objects stay where they are, and runs of unmarked lines are reused, lowest first.
 * Where objects die at random, lines of 256 bytes would pin three times the live size.
 *
 * Between markings a line is free (0), tenured, or recent: taken since the latest marking. A
 * marking paints the lines of the objects that it reaches, and lines taken while it runs are fresh:
 * what is in them survives it unmarked. A minor marking spares the tenured lines as well. The sweep
 * that follows tenures the spared and the painted, frees the rest, and must finish before the next
 * marking begins. */
#ifndef HR_GC_LINES_H
#define HR_GC_LINES_H

#include "heap/mutator.h"
#include "heaprig/type.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    HR_LINE_SHIFT = 5,
    HR_LINE_BYTES = 1 << HR_LINE_SHIFT,
    HR_SMALL_OBJECT = 256, /* a larger one gets a run of lines to itself */
};

enum { HR_TENURED = 1, HR_RECENT = 2, HR_PAINTED = 4, HR_FRESH = 8 };

typedef struct {
    uintptr_t marks_base; /* plus an address's line number, the address of its mark */
    uint8_t spared;       /* the marks that the latest marking leaves alone */
    bool marking;
    _Atomic size_t occupied; /* the bytes of the lines that are not free */
    _Atomic size_t taken;    /* ever */
} hr_lines_state;

extern hr_lines_state hr_lines;

HR_INLINE uint8_t *hr_line_mark(uintptr_t marks_base, const char *address) {
    return (uint8_t *)(marks_base + ((uintptr_t)address >> HR_LINE_SHIFT));
}

HR_INLINE uint8_t hr_line_mark_at(const char *address) {
    return __atomic_load_n(hr_line_mark(hr_lines.marks_base, address), __ATOMIC_RELAXED);
}

/* Of the marking that is running, or was the latest. */
HR_INLINE bool hr_lines_marking_is_minor(void) {
    return hr_lines.spared & HR_TENURED;
}

void hr_lines_start(size_t size);
void hr_lines_stop(void);

/* Takes a run of `least` bytes, or up to `most` if that is more, within the first `capacity`
 * bytes. Threads call it concurrently. */
hr_region hr_lines_take(hr_holes *holes, size_t least, size_t most, size_t capacity);

/* The rest need the world stopped. */

/* No line at or past this offset is occupied. */
size_t hr_lines_extent(void);
bool hr_lines_hold(hr_region object);

void hr_lines_begin_marking(bool minor);
void hr_lines_end_marking(void);

/* Sweeps about `bytes` more, and returns whether the sweep has finished. */
bool hr_lines_sweep(size_t bytes);

/* Returns to the system about `most` bytes of the free memory past the offset `kept`. The sweep
 * has finished. Returns whether nothing is left to return. */
bool hr_lines_release(size_t kept, size_t most);

/* After a compaction, the first `live` bytes are all that is occupied. */
void hr_lines_reset(size_t live);

#endif
