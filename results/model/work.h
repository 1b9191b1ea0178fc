/* The work that a cell does, as Valgrind saw it, in a form that two builds can be compared by. */
#ifndef HR_MODEL_WORK_H
#define HR_MODEL_WORK_H

#include "model/cell.h"

/* In a cell's `metered`. */
#define HR_WORK_FACT "work"

/* The share by which moved code may change a time, and by which it may if its timed loop lies
 * otherwise in the processor's lines; see hr_most_moved. It never explains more added waiting. */
#define HR_MOST_MOVED 0.25
#define HR_MOST_REALIGNED 1.0
#define HR_MOST_ADDED_WAITING 0.015

typedef struct {
    /* Hashes, which leave addresses out. All are 0 if the files that it reads are not known. */
    uint64_t code; /* each instruction that ran, in the set-up too, and the data that it reaches */
    uint64_t inputs; /* the other files that it reads */
    uint64_t shape;  /* the kinds of instruction in the timed loop, whatever their operands */
    uint64_t files;  /* all of the files that it ran from, addresses and all */
    /* Where the timed instructions lie in their lines, and how the data that they name is aligned.
     */
    uint64_t code_offsets, data_offsets;
    /* The code that registers a program's benchmarks, and its count of calls to do so. */
    uint64_t registry, registrations;
    double instructions, cache_misses, system_calls; /* in one operation */
    bool has_threads;
} hr_work;

void hr_work_write(const hr_work *work, hr_cell *cell);

/* Returns false for a text that is NULL, or of another method. */
bool hr_work_read(const char *text, hr_work *work);

/* Whether two counts of instructions are as close as those of the same work are. */
bool hr_instructions_agree(double before, double after);

/* NULL if they are the same work, wherever its code lies. Otherwise it says what differs. */
const char *hr_work_difference(const hr_work *before, const hr_work *after);

/* For the same work. Only the front of the processor makes a tight loop much slower elsewhere. */
double hr_most_moved(const hr_work *before, const hr_work *after);

#endif
