/* Google Benchmark's JSON, from 2016 to version 1.9.
 *
 *     g_autoptr(hr_recording) recording = hr_recording_new();
 *     hr_gbench_read(text, length, "my_bench", recording, &error);
 *
 * Whatever the version, `time` is the wall time of one iteration of one thread, and
 * items_per_second and bytes_per_second count all threads. Other counters keep their values and
 * have no direction. Aggregates are dropped, unless there is nothing else: then the median, or else
 * the mean, is the one sample. A figure of several threads that the file cannot settle is left out,
 * with a note in the recording. Benchmarks that share a name are NAME, `NAME #2`, `NAME #3`. */
#ifndef HR_FORMATS_GBENCH_H
#define HR_FORMATS_GBENCH_H

#include "formats/recording.h"

/* Adds to `recording`. A document with no benchmarks adds nothing and is no error. */
bool hr_gbench_read(const char *text, size_t length, const char *source, hr_recording *recording,
                    GError **error);

#endif
