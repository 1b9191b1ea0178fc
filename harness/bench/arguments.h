/* NAME=VALUE arguments, in a NULL-ended list. */
#ifndef HR_BENCH_ARGUMENTS_H
#define HR_BENCH_ARGUMENTS_H

#include <stdint.h>

/* The first value of `name`, or NULL. */
const char *hr_argument(char *const *arguments, const char *name);

/* The same as a whole number, or 0 if it is not given. */
uint64_t hr_argument_number(char *const *arguments, const char *name);

/* Fails the trial, naming `name`, unless `text` is a whole number. */
uint64_t hr_argument_parse_number(const char *name, const char *text);

#endif
