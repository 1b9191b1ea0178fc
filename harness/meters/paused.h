/* Puts the pauses that a meter has found into a sample. They come from hr_pauses_merge. */
#ifndef HR_METERS_PAUSED_H
#define HR_METERS_PAUSED_H

#include "model/sample.h"
#include "protocol/pauses.h"

/* Their lengths, their share and the utilisation. */
void hr_sample_add_pauses(hr_sample *sample, const hr_thread_pause *pauses, size_t count,
                          hr_time_span measured, unsigned threads);

/* The longest of them. It reorders `pauses`. */
void hr_timeline_add_pauses(json_object *timeline, hr_thread_pause *pauses, size_t count,
                            uint64_t start_ns);

#endif
