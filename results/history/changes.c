#include "history/changes.h"

#include "history/levels.h"
#include "history/segments.h"
#include "stats/order.h"
#include "support/units.h"

#include <math.h>

/* In standard deviations of the noise. */
static const double suspect_distance = 5;

enum { FEWEST_TO_SUSPECT = 4, FEWEST_TO_NAME_A_MODE = 4, RAMPS_APART = 10 };

typedef struct {
    const double *values;
    size_t count;
    const hr_metric *metric;
    double threshold;
    hr_levels found;
} search;

static double scaled(const search *in, double value) {
    return in->found.logarithmic ? log(value) : value;
}

/* To thirteen digits, so that an exact series comes back from its logarithms as it was. */
static double value_of(const search *in, double point) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.13g", in->found.logarithmic ? exp(point) : point);
    return g_ascii_strtod(digits, NULL);
}

static const hr_level *last_level(const search *in) {
    return &g_array_index(in->found.levels, hr_level, in->found.levels->len - 1);
}

static hr_change make_change(const search *in, size_t index, size_t last_index, double before,
                             double after) {
    hr_bench_better better = in->metric->better;
    return (hr_change){.index = index,
                       .last_index = last_index,
                       .before = before,
                       .after = after,
                       .ratio = before > 0 ? after / before : 1 + (after - before) / fabs(before),
                       .regression = better == HR_BENCH_NEITHER_IS_BETTER ||
                                     (after > before) == (better == HR_BENCH_LOWER_IS_BETTER),
                       .confirmed = true};
}

static bool is_large(const search *in, const hr_change *change) {
    double size = fabs(change->after - change->before);
    return size > in->metric->resolution &&
           size > in->threshold * fmin(fabs(change->before), fabs(change->after));
}

/* The steps between the levels, with those that lie on a ramp joined. Their ends are scaled. */
static GArray *find_moves(const search *in) {
    const double *cleaned = in->found.cleaned;
    double range = 0;
    for (size_t i = 0; i < in->count; i++) {
        range = fmax(range, fabs(cleaned[i] - cleaned[0]));
    }
    /* The floor keeps an exact series, which has no noise, clear of rounding errors. */
    double noise = fmax(hr_series_noise(cleaned, in->count), fmax(range * 1e-4, 1e-150));
    g_autofree double *points = g_new(double, in->count);
    for (size_t i = 0; i < in->count; i++) {
        points[i] = (cleaned[i] - cleaned[0]) / noise;
    }
    const hr_level *level = (const void *)in->found.levels->data;
    size_t stairs = in->found.levels->len - 1;
    g_autofree size_t *edges = g_new(size_t, stairs + 2);
    for (size_t i = 0; i <= stairs + 1; i++) {
        edges[i] = i <= stairs ? level[i].start : in->count;
    }
    GArray *moves = hr_join_stairs(points, edges, stairs);
    HR_EACH(hr_move, move, moves) {
        bool ramp = move->first < move->last;
        move->before = ramp ? move->before * noise + cleaned[0] : level->value;
        level += move->stairs;
        move->after = ramp ? move->after * noise + cleaned[0] : level->value;
    }
    return moves;
}

static hr_change change_of(const search *in, const hr_move *first, const hr_move *last) {
    return make_change(in, first->first, last->last, value_of(in, first->before),
                       value_of(in, last->after));
}

static bool is_small(const search *in, const hr_move *move) {
    hr_change change = change_of(in, move, move);
    return !is_large(in, &change);
}

/* Moves that are each too small to count are creep when they add up. `level` is the first that
 * `next` leads to. */
static bool adds_up(const search *in, const hr_move *next, const hr_level *level) {
    const hr_move *move = next - 1;
    bool one_ramp = move->first < move->last && next->first < next->last &&
                    next->first <= move->last + RAMPS_APART;
    return (next->after > next->before) == (move->after > move->before) &&
           (level->continues || one_ramp || (is_small(in, move) && is_small(in, next)));
}

/* A regression is undone by any later fall to where it began, even one too small to count.
 * `level` is the one that it led to. */
static bool is_undone(const search *in, const hr_change *change, const hr_level *level) {
    double start = scaled(in, change->before);
    double height = scaled(in, change->after) - start;
    for (level++; level <= last_level(in); level++) {
        double left = (level->value - start) / height;
        if ((level->value - level[-1].value) * height < 0 && left < 0.75) {
            hr_change rest = make_change(in, 0, 0, change->before, value_of(in, level->value));
            if (left <= 0 || !is_large(in, &rest) ||
                left < fmin(in->found.noise.deviation / fabs(height), 0.5)) {
                return true;
            }
        }
    }
    return false;
}

static void add_confirmed(const search *in, GArray *changes) {
    g_autoptr(GArray) found = find_moves(in);
    const hr_move *moves = (const void *)found->data;
    const hr_level *level = &g_array_index(in->found.levels, hr_level, 1);
    for (guint i = 0; i < found->len;) {
        const hr_move *first = &moves[i];
        bool counts = false;
        do {
            for (size_t stair = 0; stair < moves[i].stairs; stair++) {
                counts |= level++->counts;
            }
        } while (++i < found->len && adds_up(in, &moves[i], level));
        if (counts) {
            hr_change change = change_of(in, first, &moves[i - 1]);
            const hr_change *last =
                changes->len ? &g_array_index(changes, hr_change, changes->len - 1) : NULL;
            /* With no direction every change is a regression, but for the one that undoes another.
             */
            if (in->metric->better == HR_BENCH_NEITHER_IS_BETTER && last && last->recovered) {
                change.regression = (change.after > change.before) == (last->after > last->before);
            }
            change.recovered = change.regression && is_undone(in, &change, level - 1);
            g_array_append_val(changes, change);
        }
    }
}

/* The value of the mode that the point is nearest to. */
static double mode_near(const search *in, size_t index) {
    double level = last_level(in)->value;
    return level + hr_noise_nearest(&in->found.noise, in->found.points[index] - level)->centre;
}

/* The newest points, when they are far off to one side but do not yet confirm anything. */
static void add_suspected(const search *in, GArray *changes) {
    const double *points = in->found.points;
    size_t newest = in->count - 1;
    double level = mode_near(in, newest);
    size_t settled =
        changes->len > 0 ? g_array_index(changes, hr_change, changes->len - 1).last_index : 0;
    size_t index = in->count;
    while (index - 1 > MAX(settled, last_level(in)->start) &&
           (points[index - 1] - mode_near(in, index - 1)) * copysign(1, points[newest] - level) >
               suspect_distance * in->found.noise.deviation) {
        index--;
    }
    hr_change change = make_change(in, index, index, value_of(in, level), in->values[newest]);
    if (index < in->count && index >= FEWEST_TO_SUSPECT && is_large(in, &change)) {
        change.confirmed = false;
        g_array_append_val(changes, change);
    }
}

static char *remark_on_modes(const search *in) {
    const hr_noise *noise = &in->found.noise;
    const hr_mode *other = &noise->modes[1];
    if (noise->common < 2 || other->count < FEWEST_TO_NAME_A_MODE) {
        return NULL;
    }
    double level = last_level(in)->value;
    hr_change gap = make_change(in, 0, 0, value_of(in, level + noise->modes[0].centre),
                                value_of(in, level + other->centre));
    g_autofree char *usual = hr_format_quantity(gap.before, in->metric->unit);
    g_autofree char *rarer = hr_format_quantity(gap.after, in->metric->unit);
    return is_large(in, &gap) ? g_strdup_printf("its runs fall into modes, near %s and %s; a step "
                                                "from one to the other is found late, if at all",
                                                usual, rarer)
                              : NULL;
}

static char *remark_on_cycle(const search *in) {
    double level = last_level(in)->value;
    hr_change swing = make_change(in, 0, 0, value_of(in, level),
                                  value_of(in, level + 3 * in->found.noise.deviation));
    bool matters = in->found.levels->len > 1 || in->found.noise.common > 1 || is_large(in, &swing);
    size_t period = matters ? hr_find_period(in->found.points, in->count) : 0;
    return period ? g_strdup_printf("it has a cycle of %zu runs; a step that is smaller than the "
                                    "cycle's swing is found late, if at all",
                                    period)
                  : NULL;
}

GArray *hr_find_changes(const double *values, size_t count, const hr_metric *metric,
                        double threshold, char **remark) {
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(hr_change));
    if (count < HR_FEWEST_TO_JUDGE) {
        if (remark) {
            *remark = g_strdup_printf("too short to judge: %zu of the %d runs that it takes", count,
                                      HR_FEWEST_TO_JUDGE);
        }
        return changes;
    }
    g_auto(hr_levels) found = hr_find_levels(values, count, metric, threshold);
    const search in = {values, count, metric, threshold, found};
    if (found.levels->len > 1) {
        add_confirmed(&in, changes);
    }
    add_suspected(&in, changes);
    if (remark) {
        *remark = remark_on_cycle(&in);
        *remark = *remark ? *remark : remark_on_modes(&in);
    }
    return changes;
}

bool hr_change_is_open(const hr_change *change) {
    return change->regression && change->confirmed && !change->accepted && !change->recovered;
}

const char *hr_change_state(const hr_change *change) {
    if (change->accepted) {
        return "accepted";
    }
    if (change->moved) {
        return "moved";
    }
    if (!change->confirmed) {
        return "suspected";
    }
    if (!change->regression) {
        return "improvement";
    }
    return change->recovered ? "recovered" : "regression";
}

char *hr_change_state_and_reason(const hr_change *change) {
    return g_strjoin(": ", hr_change_state(change), change->reason, NULL);
}

const char *hr_change_kind(const hr_change *change) {
    return change->last_index > change->index ? "creep" : "step";
}

static bool all_positive(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (values[i] <= 0) {
            return false;
        }
    }
    return true;
}

double hr_relative_noise(const double *values, size_t count) {
    if (!all_positive(values, count)) {
        return NAN;
    }
    g_autofree double *logarithms = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        logarithms[i] = log(values[i]);
    }
    return hr_series_noise(logarithms, count);
}
