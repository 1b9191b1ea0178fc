/* What a job's processes read, which is how heaprig knows their code: a script, a library, a
 * plugin, a class and a module are all files that a process opens or looks for. */
#ifndef HR_JOB_INPUTS_H
#define HR_JOB_INPUTS_H

#include "process/trace.h"

/* As a name: the inputs are not all known. Its value says why. */
#define HR_UNKNOWN_INPUTS ""

/* A text that changes with the file's contents, or with the names that "FOLDER/" "*.EXTENSION"
 * matches. It is empty for a file that is empty, missing or not regular. It is interned. */
const char *hr_fingerprint(const char *path);

/* Maps each path to its fingerprint, or to NULL if the run wrote it. A path that starts with
 * `directory` is relative to that, so that it means the same in another copy of a build. The file
 * that is the standard input, if any, was opened before the trace began. */
GHashTable *hr_inputs_of(const hr_trace *trace, const char *standard_input, const char *directory);

/* Whether both are known, and are files of the same names and contents. Either may be NULL. */
bool hr_inputs_are_same(GHashTable *one, GHashTable *other);

#endif
