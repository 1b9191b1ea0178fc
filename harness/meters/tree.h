/* The processes of a running sample, as /proc shows them. */
#ifndef HR_METERS_TREE_H
#define HR_METERS_TREE_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* Their ids, as text. `root` must be a subreaper. */
GPtrArray *hr_descendants(pid_t root);

/* One of a process's files in /proc, which the caller frees. It is empty if the process is gone.
 * `length` may be NULL. */
char *hr_proc_read(const char *process, const char *file, size_t *length);

/* The size after `label` in such a file, which gives kB; 0 if there is none. */
uint64_t hr_proc_bytes(const char *text, const char *label);

/* The CPU time of the calling thread, by which a watcher spaces its looks. */
int64_t hr_own_cpu_us(void);

#endif
