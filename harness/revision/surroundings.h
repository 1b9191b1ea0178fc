#ifndef HR_REVISION_SURROUNDINGS_H
#define HR_REVISION_SURROUNDINGS_H

/* A text that changes with whatever outside a commit may decide what `command` makes of it: the
 * variables, the programs on the PATH, the system's packages, and the files and folders that the
 * command or the compiler's variables name. The caller frees it. */
char *hr_build_surroundings(const char *command);

#endif
