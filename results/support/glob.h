/* The one way in which users' patterns match names. */
#ifndef HR_SUPPORT_GLOB_H
#define HR_SUPPORT_GLOB_H

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* A shell's `*`, `?` and `[...]`, where `*` also crosses a slash. A name always matches itself, so
 * one with brackets needs no escapes. */
static inline bool hr_glob_matches(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

#endif
