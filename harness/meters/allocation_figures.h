/* From the ledger of a process that has ended to the figures of its metered sample. */
#ifndef HR_METERS_ALLOCATION_FIGURES_H
#define HR_METERS_ALLOCATION_FIGURES_H

#include "job/attempt.h"
#include "process/helpers/allocations/ledger.h"

/* How hr_ticks runs against CLOCK_MONOTONIC. */
typedef struct {
    uint64_t ticks, ns; /* at one moment */
    double ticks_in_ns;
    double reading_ticks; /* between two fenced readings with nothing in between */
} hr_tick_clock;

hr_tick_clock hr_tick_clock_now(void);

/* The ledger's last pass, or else the whole process. */
hr_time_span hr_counted_span(const hr_attempt *attempt, const hr_ledger *ledger,
                             const hr_tick_clock *clock);

void hr_allocation_figures(hr_attempt *attempt, const hr_ledger *ledger,
                           const hr_tick_clock *clock);

#endif
