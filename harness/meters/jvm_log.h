/* Pauses and times to safepoint of a HotSpot JVM (11 or later), from its own log. */
#ifndef HR_METERS_JVM_LOG_H
#define HR_METERS_JVM_LOG_H

#include "model/sample.h"
#include "protocol/pauses.h"

/* The option that makes a JVM append such a log to the file "%s". */
#define HR_JVM_LOG_OPTION "-Xlog:safepoint,gc,gc+stats:file=%s:timenanos,pid:filecount=0"

/* Gives `sample` what a log holds for the `measured` span: its pauses, times to safepoint, paused
 * share and utilisation, and the pauses of its timeline if it has one. A safepoint stops each of
 * `threads` threads, and a stall only its own. Any number of JVMs may share the log, and a line
 * that it holds twice counts once. Shenandoah's pacing has a sum but no lengths, so with it there
 * is only the paused share, and the times to safepoint. */
void hr_jvm_log_parse(const char *text, hr_time_span measured, unsigned threads, hr_sample *sample);

/* The set of the process ids, as text, of the JVMs that kept the log. */
GHashTable *hr_jvm_log_writers(const char *text);

#endif
