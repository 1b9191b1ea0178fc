/* Progress on standard error: a bar on a terminal, and plain lines elsewhere. */
#ifndef HR_SCHEDULE_PROGRESS_H
#define HR_SCHEDULE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool on_terminal;
    int64_t started_us;
    int64_t shown_us;
} hr_progress;

hr_progress hr_progress_start(void);

/* `stage` is such as "round 2 of 10", and `detail` what is about to run. `left_ns` is 0 while it is
 * unknown. A plain line is written when `is_new_stage`, and otherwise only now and then. */
void hr_progress_show(hr_progress *progress, const char *stage, bool is_new_stage,
                      const char *detail, double left_ns);

/* Prints a line about a cell, in place of the bar. */
void hr_progress_note(const hr_progress *progress, const char *title, const char *news);

/* Takes the bar away, so that something else can be printed. */
void hr_progress_clear(const hr_progress *progress);

#endif
