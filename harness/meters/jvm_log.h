/* Pauses and times to safepoint of a HotSpot JVM (11 or later), from its own log. */
#ifndef HR_METERS_JVM_LOG_H
#define HR_METERS_JVM_LOG_H

#include "model/sample.h"
#include "protocol/pauses.h"

/* Gives `sample` what the text of a log holds for the `measured` span: its pauses, times to
 * safepoint, paused share and utilisation, and the pauses of its timeline if it has one. A
 * safepoint stops each of `threads` threads, and a stall only its own. */
void hr_jvm_log_parse(const char *text, hr_time_span measured, unsigned threads, hr_sample *sample);

#endif
