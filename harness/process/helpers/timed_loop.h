/* Tells a library that is preloaded into a benchmark when the timed loop runs. Such a library
 * compiles timed_loop.c in, and defines hr_timed_loop.
 *
 * Google Benchmark needs no symbols for this. Its threads meet at a barrier before and after the
 * loop, which broadcasts on one condition variable, and only its timer reads a CPU-time clock in
 * between. A suite calls hr_timed_loop itself, if the process has one. */
#ifndef HR_PROCESS_HELPERS_TIMED_LOOP_H
#define HR_PROCESS_HELPERS_TIMED_LOOP_H

#include <stdbool.h>

/* It holds the driver's `timed_loop`, and is unset where the whole process counts. */
#define HR_TIMED_LOOP_VARIABLE "HEAPRIG_TIMED_LOOP"
#define HR_LOOP_OF_LIBRARY "library"
#define HR_LOOP_OF_SUITE "suite"

/* If it is set, the library's threads are spread as spread.h says. */
#define HR_SPREAD_VARIABLE "HEAPRIG_SPREAD"

/* It steers the library's search for a count, by saying how much CPU time each pass seems to take.
 * Each time is in ns, and ends with a comma, or with a semicolon in a benchmark's last pass. */
#define HR_PASSES_VARIABLE "HEAPRIG_PASSES"

/* A pass is BEGINS, then RESUMES and PAUSES in turn on each of its threads, then ENDS. A process
 * may make several passes, as it warms up or searches for a count. It reports the last. */
typedef enum { HR_LOOP_BEGINS, HR_LOOP_RESUMES, HR_LOOP_PAUSES, HR_LOOP_ENDS } hr_loop_event;

void hr_timed_loop(hr_loop_event event);

/* False during a pass that is known not to be the one that a benchmark reports. */
bool hr_timed_loop_may_be_last(void);

#endif
