#include "compare/witnessed.h"

#include "model/work.h"
#include "support/units.h"

#include <math.h>

/* An estimate leans past its threshold from this share of it, once it rests on so many pairs. */
static const double leaning = 0.75;
enum { TELLING_PAIRS = 15 };

static hr_judgement *judgement_at(const hr_hearing *hearing, guint index) {
    const GPtrArray *all = hearing->comparison->judgements;
    return hearing->first + index < all->len ? all->pdata[hearing->first + index] : NULL;
}

hr_judgement *hr_hearing_find(const hr_hearing *hearing, const hr_metric *metric) {
    hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)) && each->metric != metric; i++) {
    }
    return each;
}

bool hr_is_by_clock(const hr_judgement *judgement) {
    return hr_metric_is_twin_of_time(judgement->metric) &&
           judgement->metric != HR_METRIC(instructions) && judgement->ratio > 0;
}

/* A ratio of the metric as a ratio of times. */
static double as_time(const hr_judgement *judgement, double ratio) {
    return judgement->metric->better == HR_BENCH_HIGHER_IS_BETTER ? 1 / ratio : ratio;
}

static double slowdown(const hr_judgement *judgement) {
    return as_time(judgement, judgement->ratio) - 1;
}

static double least_slowdown(const hr_judgement *judgement) {
    return fmin(as_time(judgement, judgement->ci_low), as_time(judgement, judgement->ci_high)) - 1;
}

static double most_slowdown(const hr_judgement *judgement) {
    return fmax(as_time(judgement, judgement->ci_low), as_time(judgement, judgement->ci_high)) - 1;
}

/* The wider limit is for what the processor does, so the CPU time must bear the change out. */
static double limit_of(const hr_hearing *hearing, const hr_judgement *judgement) {
    const hr_judgement *cpu_time = hr_hearing_find(hearing, HR_METRIC(cpu_time));
    return cpu_time && fabs(slowdown(cpu_time)) > fabs(slowdown(judgement)) / 2
               ? hearing->most_moved
               : HR_MOST_MOVED;
}

static bool is_within_reach(const hr_hearing *hearing, const hr_judgement *judgement) {
    bool is_sure = judgement->verdict != HR_VERDICT_UNDECIDED;
    double limit = limit_of(hearing, judgement);
    return hr_is_by_clock(judgement) && judgement->verdict != HR_VERDICT_UNCHANGED &&
           (is_sure ? slowdown(judgement) : most_slowdown(judgement)) <
               (is_sure || least_slowdown(judgement) > 0 ? limit : HR_MOST_MOVED) &&
           1 + slowdown(judgement) > 1 / (1 + limit);
}

/* Other work on the machine only ever adds to it. */
static double least_waiting_ns(const GPtrArray *samples) {
    double least = INFINITY;
    for (guint i = 0; i < samples->len; i++) {
        least = fmin(least, hr_sample_get(samples->pdata[i], HR_METRIC(time)) -
                                hr_sample_get(samples->pdata[i], HR_METRIC(cpu_time)));
    }
    return fmax(least, 0);
}

static bool waits_more(const hr_hearing *hearing) {
    const hr_judgement *time = hr_hearing_find(hearing, HR_METRIC(time));
    return !time || !(least_waiting_ns(hearing->candidate) - least_waiting_ns(hearing->baseline) <=
                      HR_MOST_ADDED_WAITING * time->baseline);
}

bool hr_may_have_moved(const hr_hearing *hearing, bool at_last) {
    bool may = false;
    const hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)); i++) {
        may |= is_within_reach(hearing, each) &&
               (at_last || each->verdict != HR_VERDICT_UNDECIDED ||
                (each->samples >= TELLING_PAIRS && least_slowdown(each) > 0 &&
                 slowdown(each) > leaning * each->threshold));
    }
    return may && !waits_more(hearing);
}

void hr_doubt_near_limit(const hr_hearing *hearing) {
    hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)); i++) {
        each->is_open |= hr_is_by_clock(each) && each->verdict == HR_VERDICT_REGRESSED &&
                         least_slowdown(each) < limit_of(hearing, each);
    }
}

static void settle(hr_judgement *judgement, hr_verdict verdict, const char *note) {
    judgement->verdict = verdict;
    judgement->is_open = judgement->is_required = false;
    g_free(judgement->note);
    judgement->note = g_strdup(note);
}

/* Beside other work a side may seem to wait more, until it has one sample to itself. */
static void keep_open(const hr_hearing *hearing) {
    hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)); i++) {
        each->is_open |= is_within_reach(hearing, each);
    }
    hr_qualify_regressions(hearing, HR_VERDICT_REGRESSED,
                           "the work is the same, but it waits more");
}

void hr_excuse_same_work(const hr_hearing *hearing, bool could_move) {
    hr_doubt_near_limit(hearing);
    if (waits_more(hearing)) {
        keep_open(hearing);
        return;
    }
    hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)); i++) {
        bool has_changed = each->verdict != HR_VERDICT_UNDECIDED ||
                           (least_slowdown(each) > 0 && slowdown(each) > each->threshold);
        if (!is_within_reach(hearing, each)) {
            each->is_open &= !hr_is_by_clock(each) || each->verdict != HR_VERDICT_UNCHANGED;
        } else if (has_changed && could_move) {
            settle(each, HR_VERDICT_MOVED, NULL);
        } else if (!has_changed) {
            settle(each, HR_VERDICT_UNCHANGED, "a wider threshold, since the work is the same");
            each->threshold = fmax(each->threshold, HR_MOST_MOVED);
        }
    }
}

void hr_qualify_regressions(const hr_hearing *hearing, hr_verdict verdict, const char *note) {
    hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)); i++) {
        if (hr_is_by_clock(each) && each->verdict == HR_VERDICT_REGRESSED && !each->note) {
            each->verdict = verdict;
            each->is_required |= verdict == HR_VERDICT_UNDECIDED;
            each->note = g_strdup(note);
        }
    }
}

void hr_weigh_more_instructions(const hr_hearing *hearing, bool is_rewritten) {
    bool is_faster = false;
    bool is_slower = false;
    hr_judgement *each = NULL;
    for (guint i = 0; (each = judgement_at(hearing, i)); i++) {
        if (hr_is_by_clock(each)) {
            is_faster |= each->verdict == HR_VERDICT_IMPROVED;
            is_slower |= each->verdict == HR_VERDICT_REGRESSED;
            each->is_open &=
                (is_rewritten && slowdown(each) < -each->threshold) ||
                (each->verdict == HR_VERDICT_UNDECIDED && each->samples < TELLING_PAIRS);
        }
    }
    if (is_rewritten && is_faster && !is_slower) {
        hr_judgement *count = hr_hearing_find(hearing, HR_METRIC(instructions));
        g_autofree char *title = hr_judgement_title(count);
        g_autofree char *change = hr_format_change(count->ratio);
        hr_comparison_note(hearing->comparison,
                           "%s executes more instructions (%s), but other ones, and is faster.",
                           title, change);
        g_ptr_array_remove(hearing->comparison->judgements, count);
    }
}
