/* What the meters ask of the kernel and the loader. */
#ifndef HR_BENCH_SYSTEM_H
#define HR_BENCH_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

uint64_t hr_clock_ns(clockid_t clock);
/* With that of the children that it has waited for. */
uint64_t hr_process_cpu_ns(void);
struct timespec hr_timespec_of(uint64_t time_ns);

/* Memory for the meters that neither the allocator under test nor a conservative collector sees.
 * It lasts as long as the process, and counts as resident only where it is touched. */
void *hr_map_zeroed(size_t bytes);

/* Reads the number after `key` in a file of the kernel's, from its start. */
bool hr_read_keyed_number(int file, const char *key, uint64_t *number);

/* A number from /proc/self/status, such as "VmHWM:". */
bool hr_read_process_status(const char *key, uint64_t *number);

/* The file of the library whose malloc the process calls, or NULL. */
const char *hr_malloc_provider(void);

/* The CPUs that this thread may run on, as "0,1". Free the result. */
char *hr_affinity_list(void);

#endif
