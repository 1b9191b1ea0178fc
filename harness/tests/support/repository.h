/* A git repository whose commits build the program `bench` of builds.h. */
#ifndef HR_SUPPORT_REPOSITORY_H
#define HR_SUPPORT_REPOSITORY_H

#include "builds.h"

#define BUILD "--build-command", "sh make.sh"

/* Runs a script in which `commit NAME CPU [BUILDS]` makes and tags a commit "change NAME". Its
 * benchmark `a` takes CPU ns, and `b` takes 1000. It builds unless BUILDS is `false`, and each
 * build adds its folder to builds.log. $HEAPRIG and $SCRIPTS are set. */
hr_test_output hr_test_shell(const char *script);

/* Makes the test's folder a repository, and runs `script` in it. All commits have one date. */
void hr_test_make_repository(const char *script);

#endif
