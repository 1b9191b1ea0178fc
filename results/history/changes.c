#include "history/changes.h"

#include "history/segments.h"
#include "stats/order.h"

#include <math.h>

/* In standard deviations of the noise. */
static const double spike_distance = 3.5;
static const double suspect_distance = 5;
static const double smallest_visible = 1.2;

/* Past this share, spikes are the noise: the benchmark has two modes. */
static const double most_spikes = 0.15;
enum { FEWEST_FOR_TWO_MODES = 4, FEWEST_TO_SUSPECT = 4, MOST_SPIKE_PASSES = 3 };

typedef struct {
    const double *values;
    size_t count;
    const hr_metric *metric;
    double threshold;
    bool logarithmic; /* noise grows with the level, so positive values are fitted as logarithms */
    /* The points that are not spikes: where they are, and (scaled value - origin) / noise. */
    size_t *places;
    double *points;
    size_t kept;
    double origin, noise;
} search;

static bool all_positive(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (values[i] <= 0) {
            return false;
        }
    }
    return true;
}

static double scaled(const search *in, double value) {
    return in->logarithmic ? log(value) : value;
}

static double value_of(const search *in, double point) {
    double value = point * in->noise + in->origin;
    return in->logarithmic ? exp(value) : value;
}

/* A spike is far from the median of the `reach` points on each side, so a run of `reach` + 1
 * points is none. */
static bool is_spike(const search *in, size_t index, size_t reach) {
    size_t width = 2 * reach + 1;
    if (width > in->kept) {
        return false;
    }
    size_t start = MIN(index - MIN(index, reach), in->kept - width);
    size_t above = 0;
    size_t below = 0;
    for (size_t i = start; i < start + width; i++) {
        double gap = in->points[i] - in->points[index];
        above += gap > spike_distance * in->noise;
        below += -gap > spike_distance * in->noise;
    }
    return above > reach || below > reach;
}

static size_t drop_spikes(search *in, size_t reach) {
    g_autofree bool *spikes = g_new(bool, in->kept);
    size_t before = in->kept;
    for (size_t i = 0; i < before; i++) {
        spikes[i] = is_spike(in, i, reach);
    }
    in->kept = 0;
    for (size_t i = 0; i < before; i++) {
        in->points[in->kept] = in->points[i];
        in->places[in->kept] = in->places[i];
        in->kept += spikes[i] ? 0 : 1;
    }
    return before - in->kept;
}

/* The floor keeps an exact series, which has no noise, clear of rounding errors. */
static void measure_noise(search *in) {
    double range = 0;
    for (size_t i = 0; i < in->kept; i++) {
        range = MAX(range, fabs(in->points[i] - in->points[0]));
    }
    in->noise = fmax(hr_series_noise(in->points, in->kept), fmax(range * 1e-4, 1e-150));
}

static double noise_with_spikes(const search *in) {
    double squares = 0;
    for (size_t i = 1; i < in->kept; i++) {
        squares += pow(in->points[i] - in->points[i - 1], 2);
    }
    return sqrt(squares / (double)(in->kept - 1) / 2);
}

static void clean(search *in) {
    measure_noise(in);
    size_t spikes = 0;
    for (size_t i = 0; i < in->kept; i++) {
        spikes += is_spike(in, i, HR_RUNS_TO_CONFIRM - 1);
    }
    double count = (double)in->count;
    if (spikes >= FEWEST_FOR_TWO_MODES && (double)spikes > most_spikes * count) {
        in->noise = fmax(in->noise, noise_with_spikes(in));
    } else if (spikes > 0) {
        /* Where spikes are common, a few in a row are to be expected too. */
        size_t reach = HR_RUNS_TO_CONFIRM - 1;
        while (count * pow((double)(spikes - 1) / count, (double)(reach + 1)) > 0.01) {
            reach++;
        }
        for (int pass = 0; pass < MOST_SPIKE_PASSES && drop_spikes(in, reach) > 0; pass++) {
        }
        measure_noise(in);
    }
    in->origin = in->kept > 0 ? in->points[0] : 0;
    for (size_t i = 0; i < in->kept; i++) {
        in->points[i] = (in->points[i] - in->origin) / in->noise;
    }
}

static double median_between(const search *in, size_t from, size_t to) {
    g_autofree double *values = g_new(double, to - from);
    for (size_t i = from; i < to; i++) {
        values[i - from] = in->values[in->places[i]];
    }
    return hr_median(values, to - from);
}

static hr_change make_change(const search *in, size_t index, size_t last_index, double before,
                             double after) {
    hr_bench_better better = in->metric->better;
    return (hr_change){.index = index,
                       .last_index = last_index,
                       .before = before,
                       .after = after,
                       .ratio = before > 0 ? after / before : 1 + (after - before) / fabs(before),
                       .regression = better != HR_BENCH_NEITHER_IS_BETTER &&
                                     (after > before) == (better == HR_BENCH_LOWER_IS_BETTER),
                       .confirmed = true};
}

static hr_change change_of(const search *in, const hr_move *move) {
    size_t index = in->places[move->first];
    if (move->first < move->last) {
        return make_change(in, index, in->places[move->last], value_of(in, move->before),
                           value_of(in, move->after));
    }
    return make_change(in, index, index, median_between(in, move->from, move->first),
                       median_between(in, move->first, move->to));
}

static bool is_large(const search *in, const hr_change *change) {
    double size = fabs(change->after - change->before);
    return size > in->metric->resolution &&
           size > in->threshold * fmin(fabs(change->before), fabs(change->after));
}

static bool counts(const search *in, const hr_move *move) {
    hr_change change = change_of(in, move);
    return fabs(move->after - move->before) >= smallest_visible * fmax(1, move->spread) &&
           is_large(in, &change);
}

static bool rises(const hr_move *move) {
    return move->after > move->before;
}

/* Moves that are each too small to count are creep when they add up. */
static void add_confirmed(const search *in, GArray *changes) {
    g_autoptr(GArray) found = hr_find_moves(in->points, in->kept);
    const hr_move *moves = (const void *)found->data;
    for (guint i = 0; i < found->len;) {
        hr_move move = moves[i++];
        bool small = !counts(in, &move);
        for (;
             small && i < found->len && rises(&moves[i]) == rises(&move) && !counts(in, &moves[i]);
             i++) {
            move.last = moves[i].last;
            move.after = moves[i].after;
        }
        if (counts(in, &move)) {
            hr_change change = change_of(in, &move);
            g_array_append_val(changes, change);
        }
    }
}

/* The newest points, when too few to confirm anything are far off to one side. */
static void add_suspected(const search *in, GArray *changes) {
    enum { RECENT = 20 };
    size_t settled =
        changes->len > 0 ? g_array_index(changes, hr_change, changes->len - 1).last_index : 0;
    for (size_t fresh = HR_RUNS_TO_CONFIRM - 1; fresh > 0; fresh--) {
        size_t index = in->count - MIN(fresh, in->count);
        size_t from = MAX(settled, index - MIN(index, RECENT));
        if (index < FEWEST_TO_SUSPECT || from >= index) {
            continue;
        }
        g_autofree double *recent = g_memdup2(in->values + from, (index - from) * sizeof(double));
        double level = hr_median(recent, index - from);
        hr_change change = make_change(in, index, index, level, in->values[in->count - 1]);
        bool far = is_large(in, &change);
        for (size_t i = index; i < in->count; i++) {
            double gap = scaled(in, in->values[i]) - scaled(in, level);
            far = far && (change.after > level ? gap : -gap) > suspect_distance * in->noise;
        }
        if (far) {
            change.confirmed = false;
            g_array_append_val(changes, change);
            return;
        }
    }
}

static void mark_recovered(const search *in, GArray *changes) {
    for (guint i = 0; i < changes->len; i++) {
        hr_change *change = &g_array_index(changes, hr_change, i);
        for (guint j = i + 1; change->regression && !change->recovered && j < changes->len; j++) {
            const hr_change *later = &g_array_index(changes, hr_change, j);
            hr_change left = make_change(in, 0, 0, change->before, later->after);
            double gap = fabs(scaled(in, left.after) - scaled(in, left.before));
            bool back = !left.regression || !is_large(in, &left) || gap < in->noise;
            change->recovered = later->confirmed && back;
        }
    }
}

GArray *hr_find_changes(const double *values, size_t count, const hr_metric *metric,
                        double threshold) {
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(hr_change));
    if (count <= FEWEST_TO_SUSPECT) {
        return changes;
    }
    g_autofree size_t *places = g_new(size_t, count);
    g_autofree double *points = g_new(double, count);
    search in = {values, count,  metric, threshold, all_positive(values, count),
                 places, points, count,  0,         0};
    for (size_t i = 0; i < count; i++) {
        places[i] = i;
        points[i] = scaled(&in, values[i]);
    }
    clean(&in);
    add_confirmed(&in, changes);
    add_suspected(&in, changes);
    mark_recovered(&in, changes);
    return changes;
}

bool hr_change_is_open(const hr_change *change) {
    return change->regression && change->confirmed && !change->accepted && !change->recovered;
}

const char *hr_change_state(const hr_change *change) {
    if (change->accepted) {
        return "accepted";
    }
    if (!change->confirmed) {
        return "suspected";
    }
    if (!change->regression) {
        return "improvement";
    }
    return change->recovered ? "recovered" : "regression";
}

const char *hr_change_kind(const hr_change *change) {
    return change->last_index > change->index ? "creep" : "step";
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
