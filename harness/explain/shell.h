/* Follows a container's command to the `java` that it starts. */
#ifndef HR_EXPLAIN_SHELL_H
#define HR_EXPLAIN_SHELL_H

#include "environment.h"

/* Passes through wrappers such as tini and env, and the script of `sh -c`. Appends the arguments of
 * `java` to `arguments`, leaves `environment` as that process gets it, and returns NULL; or else
 * returns what it could not follow. */
const char *hr_follow_command(hr_environment *environment, const GPtrArray *command,
                              GPtrArray *arguments);

/* Whether hr_follow_command knows the program that this word names. */
bool hr_is_known_program(const char *word);

#endif
