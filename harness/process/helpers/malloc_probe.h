/* Preloaded ahead of an allocator, the probe appends a line for each process to the file that this
 * variable names: the path of the library or executable that serves malloc there. */
#ifndef HR_PROCESS_MALLOC_PROBE_H
#define HR_PROCESS_MALLOC_PROBE_H

#define HR_MALLOC_PROBE_VARIABLE "HEAPRIG_MALLOC_PROBE"

#endif
