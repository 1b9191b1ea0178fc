#include "process/trace.h"

#include <string.h>

void hr_trace_read(hr_trace *trace, const hr_mailbox *mailbox) {
    trace->records = hr_mailbox_read(mailbox, &trace->length, NULL);
}

void hr_trace_clear(hr_trace *trace) {
    g_free(trace->records);
}

const char *hr_trace_next(const hr_trace *trace, char kind, const char *previous) {
    size_t at = previous ? (size_t)(previous - trace->records) + strlen(previous) + 1 : 0;
    for (; at < trace->length; at += strlen(trace->records + at) + 1) {
        if (trace->records[at] == kind) {
            return trace->records + at + 1;
        }
    }
    return NULL;
}

const char *hr_trace_gap(const hr_trace *trace) {
    return trace->length ? hr_trace_next(trace, HR_TRACE_BLIND, NULL) : "its tracer did not start";
}

GPtrArray *hr_trace_programs(const hr_trace *trace) {
    GPtrArray *programs = g_ptr_array_new();
    for (const char *text = NULL; (text = hr_trace_next(trace, HR_TRACE_STARTED, text));) {
        const char *path = g_intern_string(strchr(text, ' ') + 1);
        if (*path && !g_ptr_array_find(programs, path, NULL)) {
            g_ptr_array_add(programs, (char *)path);
        }
    }
    return programs;
}
