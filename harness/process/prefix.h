/* Where heaprig's parts are. A build folder and an installed prefix have the same shape. */
#ifndef HR_PROCESS_PREFIX_H
#define HR_PROCESS_PREFIX_H

#include "support/file.h"

#define HR_SUITES_FOLDER "libexec/heaprig"
#define HR_HELPERS_FOLDER HR_SUITES_FOLDER "/helpers"
#define HR_EXPERIMENTS_FOLDER "share/heaprig/experiments"
#define HR_BUILD_FACTS_FILE "share/heaprig/build.ini"

/* The folder above the one that holds the running executable, with links resolved. */
const char *hr_own_prefix(void);

/* The path of one of the programs in process/helpers. It is interned. */
const char *hr_helper_path(const char *name);

bool hr_is_executable_file(const char *path);

#endif
