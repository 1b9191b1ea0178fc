#include "history/statuses.h"

#include <math.h>

static hr_cell_status status_at(const hr_series *series, guint index) {
    return (hr_cell_status)g_array_index(series->values, double, index);
}

/* Running out of memory is a result, and so better than a failure. */
static int badness(hr_cell_status status) {
    return status == HR_CELL_TIMEOUT ? HR_CELL_FAILED : (int)status;
}

void hr_find_status_changes(hr_series *series) {
    series->changes = g_array_new(FALSE, FALSE, sizeof(hr_change));
    hr_cell_status level = status_at(series, 0); /* the last but for skips */
    guint first_open = 0;
    for (guint i = 1; i < series->values->len; i++) {
        hr_cell_status now = status_at(series, i);
        for (guint c = first_open; now != HR_CELL_SKIPPED && c < series->changes->len; c++) {
            hr_change *change = &g_array_index(series->changes, hr_change, c);
            change->recovered |= change->after == HR_CELL_SKIPPED ||
                                 badness(now) <= badness((hr_cell_status)change->before);
            first_open += c == first_open && change->recovered;
        }
        if (badness(now) > badness(level) && now != status_at(series, i - 1)) {
            hr_change change = {i, i, level, now, NAN, .regression = true, .confirmed = true};
            g_array_append_val(series->changes, change);
        }
        level = now == HR_CELL_SKIPPED ? level : now;
    }
}

/* Whether the series has a point in the newest run of its experiment. */
static bool is_current(const hr_history *history, const hr_series *series) {
    const hr_run *last = hr_history_run_at(history, series, series->values->len - 1);
    guint newest = history->runs->len - 1;
    while (g_strcmp0(((const hr_run *)history->runs->pdata[newest])->name, last->name) != 0) {
        newest--;
    }
    return history->runs->pdata[newest] == last;
}

static void judge_series(hr_comparison *verdicts, const hr_history *history,
                         const hr_series *series) {
    bool is_status = series->metric == hr_metric_status();
    hr_judgement *judgement = hr_comparison_add(verdicts, series->cell, series->metric);
    judgement->verdict = HR_VERDICT_UNCHANGED;
    HR_EACH(const hr_change, change, series->changes) {
        if (hr_change_is_open(change)) {
            bool is_skip = is_status && change->after == HR_CELL_SKIPPED;
            judgement->verdict =
                MAX(judgement->verdict, is_skip ? HR_VERDICT_UNDECIDED : HR_VERDICT_REGRESSED);
        }
    }
    if (judgement->verdict == HR_VERDICT_UNDECIDED) {
        judgement->note = g_strdup("it was measured once, and is now skipped");
    } else if (is_status && !series->changes->len &&
               badness(status_at(series, series->values->len - 1)) == HR_CELL_FAILED &&
               is_current(history, series)) {
        judgement->verdict = HR_VERDICT_UNDECIDED;
        judgement->note = g_strdup("it has failed in every run that tried it");
    }
}

hr_comparison *hr_history_judge(const hr_history *history) {
    hr_comparison *verdicts = hr_comparison_new("history", "newest run", false);
    HR_EACH(const hr_series, series, history->series) {
        judge_series(verdicts, history, series);
    }
    const hr_run *newest = history->runs->len ? history->runs->pdata[history->runs->len - 1] : NULL;
    for (size_t i = 0; newest && !hr_run_is_part(newest) && i < newest->thresholds.count; i++) {
        const char *name = newest->thresholds.items[i].name;
        if (!HR_FIND(hr_series, series, history->series, g_str_equal(series->metric->name, name))) {
            hr_comparison_lack(verdicts, &hr_every_cell, hr_metric_named(name),
                               "it has a threshold, but no run measured it");
        }
    }
    if (!history->series->len) {
        hr_comparison_lack(verdicts, &hr_every_cell, hr_metric_status(),
                           "no finished run has a figure to judge");
    }
    hr_comparison_conclude(verdicts);
    return verdicts;
}
