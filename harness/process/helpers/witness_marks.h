/* The library that a program has preloaded under Callgrind. It ends a dump wherever timing starts
 * or stops, with one of these commands, which becomes the label of the stretch that has ended. */
#ifndef HR_PROCESS_HELPERS_WITNESS_MARKS_H
#define HR_PROCESS_HELPERS_WITNESS_MARKS_H

#define HR_WITNESS_BEFORE_PASS "dump before"
#define HR_WITNESS_TIMED "dump timed"
#define HR_WITNESS_PAUSED "dump paused"

/* It holds the folder of the dumps. */
#define HR_WITNESS_VARIABLE "HEAPRIG_WITNESS"

#endif
