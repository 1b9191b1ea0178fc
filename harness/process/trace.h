/* What the tracer saw of one run. */
#ifndef HR_PROCESS_TRACE_H
#define HR_PROCESS_TRACE_H

#include "process/helpers/tracer.h"
#include "process/mailbox.h"

/* `{0}` has no records. */
typedef struct {
    char *records;
    size_t length;
} hr_trace;

void hr_trace_read(hr_trace *trace, const hr_mailbox *mailbox);
void hr_trace_clear(hr_trace *trace);

/* The text of the next record of that kind after `previous`, or with NULL the first; else NULL. */
const char *hr_trace_next(const hr_trace *trace, char kind, const char *previous);

/* The interned path of each program that was started, once. */
GPtrArray *hr_trace_programs(const hr_trace *trace);

/* Why processes may have run unseen, or NULL if none did. */
const char *hr_trace_gap(const hr_trace *trace);

#endif
