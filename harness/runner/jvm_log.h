/* Pauses and times to safepoint of a HotSpot JVM (11 or later), from its own log. */
#ifndef HR_RUNNER_JVM_LOG_H
#define HR_RUNNER_JVM_LOG_H

#include "bench/pauses.h"
#include "store/records.h"

/* A temporary folder that takes one log for each JVM of a sample. */
typedef struct hr_jvm_log hr_jvm_log;

hr_jvm_log *hr_jvm_log_new(GError **error);
void hr_jvm_log_free(hr_jvm_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_jvm_log, hr_jvm_log_free)

/* The option that makes a JVM write there. */
const char *hr_jvm_log_option(const hr_jvm_log *log);

/* Gives `sample` what the logs hold for the `measured` span: its pauses, times to safepoint, paused
 * share and utilisation, and the pauses of its timeline if it has one. A safepoint stops each of
 * `threads` threads, and a stall only its own. Nothing is added if no JVM wrote a log. */
void hr_jvm_log_read(const hr_jvm_log *log, hr_time_span measured, unsigned threads,
                     hr_sample *sample);

/* The same for the text of a log. */
void hr_jvm_log_parse(const char *text, hr_time_span measured, unsigned threads, hr_sample *sample);

#endif
