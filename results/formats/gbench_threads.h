/* What the figures of a threaded Google Benchmark mean, which depends on the library's version. */
#ifndef HR_FORMATS_GBENCH_THREADS_H
#define HR_FORMATS_GBENCH_THREADS_H

#include "formats/recording.h"

/* What is known of the library that wrote a file. Start from `{0}`, observe each row, then settle.
 */
typedef struct {
    bool divides_time; /* a row showed that it did */
    unsigned eras;     /* a bit for each span of versions that it may be from */
    double cpus;       /* NAN if not known */
    bool is_heaprig;   /* then figures are as we keep them, and counters are our metrics */
} hr_gbench_writer;

void hr_gbench_writer_observe(hr_gbench_writer *writer, json_object *row);
/* `context` may be NULL. */
void hr_gbench_writer_settle(hr_gbench_writer *writer, json_object *context,
                             const hr_recording *recording);

/* What turns a row's figures into ours. A factor is NAN where the file cannot settle it. */
typedef struct {
    double time, cpu_time, rate;
    const char *gap; /* NULL, or which figures are left out and why; static */
} hr_gbench_factors;

hr_gbench_factors hr_gbench_row_factors(const hr_gbench_writer *writer, json_object *row);
int hr_gbench_row_threads(json_object *row);

/* Whether `text` is like "1.9.4" or "v1.9.4-84-g3e7dac66". */
bool hr_gbench_is_version(const char *text);

#endif
