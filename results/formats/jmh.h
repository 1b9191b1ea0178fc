/* JMH's JSON (-rf json).
 *
 * The mode, the parameters, the JVM and its options are a cell's axes, and each measured iteration
 * is a sample. `thrpt` gives `throughput`, and the other modes `time`. In `sample` mode the timed
 * calls are also the events behind `request_p50` and `request_p99`. The GC profiler's bytes for an
 * operation are `allocated`; other secondary metrics keep their names. */
#ifndef HR_FORMATS_JMH_H
#define HR_FORMATS_JMH_H

#include "formats/recording.h"

/* Adds to `recording`. */
bool hr_jmh_read(const char *text, size_t length, const char *source, hr_recording *recording,
                 GError **error);

#endif
