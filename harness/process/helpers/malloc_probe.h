/* Preloaded ahead of an allocator, the probe appends "PID FUNCTION PATH" to the file that the first
 * variable names, where PATH is the library or executable that serves FUNCTION in that process.
 * Each program gives one line for malloc. If the second variable is set, it gives one more for each
 * other allocating function that it takes from a library with a malloc of its own. */
#ifndef HR_PROCESS_MALLOC_PROBE_H
#define HR_PROCESS_MALLOC_PROBE_H

#define HR_MALLOC_PROBE_VARIABLE "HEAPRIG_MALLOC_PROBE"
#define HR_MALLOC_IMPORTS_VARIABLE "HEAPRIG_MALLOC_IMPORTS"

/* Only the allocation meter defines this. It stands before the allocator, whose malloc this gives.
 */
void *hr_metered_malloc(void);

#endif
