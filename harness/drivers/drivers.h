/* The kinds of program. Each is one file in this folder, and one row of `hr_drivers`. */
#ifndef HR_DRIVERS_DRIVERS_H
#define HR_DRIVERS_DRIVERS_H

#include "job/attempt.h"

/* It ends with NULL. Of those with one key, the first to find benchmarks in a program drives them.
 */
extern const hr_driver *const hr_drivers[];

/* The first with that key, or NULL. */
const hr_driver *hr_driver_for(const char *key);

/* What an executable did when it was asked to list its benchmarks. */
typedef struct {
    hr_process process; /* with its `listing` */
    hr_mailbox reply;
} hr_answer;

void hr_answer_clear(hr_answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_answer, hr_answer_clear)

struct hr_inquiry {
    const char *executable;    /* NULL for a command */
    const hr_program *program; /* NULL for a shipped suite */
    const hr_site *site;
    hr_cell *verdict; /* a driver blames it if the program is broken */
    hr_answer listed; /* of an executable, asked with no option */
};

/* Runs the executable with HR_DESCRIBE_FLAG and `options`, which may be NULL. */
bool hr_inquire(const hr_inquiry *inquiry, const char *const *options, hr_answer *answer,
                GError **error);

/* Appends the benchmarks of a suite's reply to DESCRIBE. */
bool hr_suite_description_read(GPtrArray *workloads, const char *text, size_t length,
                               GError **error);

#endif
