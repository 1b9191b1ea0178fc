/* The costly meter that counts a program's work under Valgrind's Callgrind. */
#ifndef HR_WITNESS_WITNESS_H
#define HR_WITNESS_WITNESS_H

#include "job/attempt.h"

/* A sample with a profile also leaves the cell its hr_work. */
extern const hr_costly_meter hr_instruction_meter;

/* The path of Valgrind, or NULL if it is not installed. The caller frees it. */
char *hr_witness_path(void);

#endif
