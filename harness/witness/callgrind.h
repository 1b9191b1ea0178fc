/* What Callgrind saw: a folder of its dumps, each of one thread over one stretch of a process. */
#ifndef HR_WITNESS_CALLGRIND_H
#define HR_WITNESS_CALLGRIND_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HR_EXECUTIONS,
    HR_CACHE_MISSES,
    HR_BRANCH_MISSES,
    HR_SYSTEM_CALLS,
    HR_EVENT_KINDS
} hr_event_kind;

/* An instruction that was executed. Its address is its object file's own. */
typedef struct {
    uint64_t address;
    uint64_t counts[HR_EVENT_KINDS];
} hr_spot;

typedef struct {
    uint64_t address;
    const char *object, *callee; /* as in the callee's hr_context */
    uint64_t count;              /* 0 for a call that was under way when the stretch began */
    uint64_t instructions;
} hr_call;

/* A function, as it was reached through certain callers. Equal texts are the same pointer. */
typedef struct {
    const char *object;   /* "" for code that is in no file's .text */
    const char *function; /* starts with "0x" if it has no symbol */
    const char *name;     /* of the function and its callers */
    GArray *spots;        /* hr_spot */
    GArray *calls;        /* hr_call */
} hr_context;

typedef struct {
    char *process;
    int stretch, thread; /* each from 1 */
    char *label;         /* that the process gave as the stretch ended, or NULL */
    GPtrArray *contexts; /* hr_context */
    bool is_timed;       /* for the reader to set */
} hr_dump;

typedef struct {
    GPtrArray *dumps; /* hr_dump, by process and then by stretch */
    GStringChunk *texts;
} hr_execution;

/* Reads each file of `folder`, whose name up to a dot or a dash tells its process. Fails if one is
 * cut short, as when the disk is full. */
bool hr_execution_read(hr_execution *execution, const char *folder, GError **error);
void hr_execution_clear(hr_execution *execution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_execution, hr_execution_clear)

/* Whether the function is in a library that heaprig preloads, and so no part of the program. */
bool hr_context_is_ours(const hr_context *context);

#endif
