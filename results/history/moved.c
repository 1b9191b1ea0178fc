#include "history/moved.h"

#include "model/work.h"

#include <math.h>

/* A step may truly lie one run away from where it was found. */
enum { RUNS_BEFORE = 2, RUNS_AFTER = 1 };

/* The most that moved code explains of a change between those runs; 0 if it explains none. */
static double most_moved(const GPtrArray *works, size_t first, size_t last) {
    hr_work before;
    hr_work after;
    double most = 0;
    for (size_t i = first; i < last; i++) {
        if (!hr_work_read(works->pdata[i], &before) || !hr_work_read(works->pdata[i + 1], &after) ||
            hr_work_difference(&before, &after)) {
            return 0;
        }
        most = fmax(most, before.files != after.files ? hr_most_moved(&before, &after) : 0);
    }
    return most;
}

static double least_waiting_ns(const hr_series *time, const hr_series *cpu_time, size_t first,
                               size_t last) {
    double least = INFINITY;
    for (size_t i = first; i <= last; i++) {
        least = fmin(least, g_array_index(time->values, double, i) -
                                g_array_index(cpu_time->values, double, i));
    }
    return fmax(least, 0);
}

/* Only a series with a figure in each of the runs lines up with their works. */
static const hr_series *whole_series(const GPtrArray *series, const hr_metric *metric,
                                     guint count) {
    return HR_FIND(const hr_series, each, series,
                   each->metric == metric && each->values->len == count);
}

void hr_mark_moved(const GPtrArray *series, const GPtrArray *works) {
    const hr_series *time = whole_series(series, HR_METRIC(time), works->len);
    const hr_series *cpu_time = whole_series(series, HR_METRIC(cpu_time), works->len);
    HR_EACH(const hr_series, each, time && cpu_time ? series : NULL) {
        bool is_by_clock = hr_metric_is_twin_of_time(each->metric) &&
                           each->metric != HR_METRIC(instructions) &&
                           each->values->len == works->len;
        HR_EACH(hr_change, change, is_by_clock ? each->changes : NULL) {
            size_t first = change->index - MIN(change->index, RUNS_BEFORE);
            size_t last = MIN(change->last_index + RUNS_AFTER, works->len - 1);
            double added_ns = least_waiting_ns(time, cpu_time, change->last_index, last) -
                              least_waiting_ns(time, cpu_time, first, change->index - 1);
            double most = most_moved(works, first, last);
            double cpu_change = g_array_index(cpu_time->values, double, last) /
                                g_array_index(cpu_time->values, double, first);
            most = fabs(log(cpu_change)) > fabs(log(change->ratio)) / 2 ? most
                                                                        : fmin(most, HR_MOST_MOVED);
            change->moved =
                fabs(log(change->ratio)) < log1p(most) &&
                added_ns <= HR_MOST_ADDED_WAITING * g_array_index(time->values, double, first);
            change->regression &= !change->moved;
        }
    }
}
