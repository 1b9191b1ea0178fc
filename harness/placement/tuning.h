/* The settings of a machine that move a benchmark's times. */
#ifndef HR_PLACEMENT_TUNING_H
#define HR_PLACEMENT_TUNING_H

typedef struct hr_tuning {
    const char *name; /* "governor", "turbo", "smt", "huge pages" */
    char value[32];   /* empty if the kernel does not show it, as in most virtual machines */
    const char *harm; /* what the value does to measurements; NULL if nothing */
    const char *cure; /* a shell command, if there is harm */
} hr_tuning;

enum { HR_TUNING_COUNT = 4 };

/* Reads them from `sysfs`, which is "/sys" or a copy of it. */
void hr_tuning_read(const char *sysfs, hr_tuning out[HR_TUNING_COUNT]);

#endif
