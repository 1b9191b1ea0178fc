/* Errors are sums of squares, in units of the noise's variance. */
#include "history/segments.h"

#include <math.h>
#include <stdbool.h>

enum { SHORTEST_RAMP = 10, RAMP_GRID = 16 };

/* How much less error makes a single stair a ramp, and how much more a further stair may add. */
static const double ramp_must_save = 14;
static const double joining_may_cost = 4;
/* What a stair must save over a straight line through it, to be a step on any slope. */
static const double step_must_save = 16;

/* Over the points before an index. */
typedef struct {
    double values, squares, moments;
} totals;

static double sum(const totals *up_to, size_t from, size_t to) {
    return up_to[to].values - up_to[from].values;
}

static double mean(const totals *up_to, size_t from, size_t to) {
    return sum(up_to, from, to) / (double)(to - from);
}

static double level_error(const totals *up_to, size_t from, size_t to) {
    return up_to[to].squares - up_to[from].squares - sum(up_to, from, to) * mean(up_to, from, to);
}

/* Least squares on a share that rises from 0 before `first` to 1 at `last`. Returns the error. */
static double fit_move(const totals *up_to, hr_move *move) {
    double count = (double)(move->to - move->from);
    double rising = (double)(move->last - move->first);
    double risen = (double)(move->to - move->last);
    double shares = rising / 2 + risen;
    double share_squares = rising * (2 * rising + 1) / (6 * (rising + 1)) + risen;
    double moments = up_to[move->last].moments - up_to[move->first].moments -
                     ((double)move->first - 1) * sum(up_to, move->first, move->last);
    double products = moments / (rising + 1) + sum(up_to, move->last, move->to);

    double level = mean(up_to, move->from, move->to);
    double covariance = products - shares * level;
    double height = covariance / (share_squares - shares * shares / count);
    double error = fmax(0, level_error(up_to, move->from, move->to) - height * covariance);
    move->before = level - height * shares / count;
    move->after = move->before + height;
    return error;
}

/* Tries a coarse grid of ends, then ever finer ones around the best. Returns the error. */
static double fit_ramp(const totals *up_to, size_t from, size_t to, hr_move *best) {
    *best = (hr_move){.first = from + 1, .last = to - 1, .from = from, .to = to};
    double least = fit_move(up_to, best);
    for (ptrdiff_t stride = (ptrdiff_t)(to - from) / RAMP_GRID + 1, reach = RAMP_GRID; stride > 0;
         stride /= 2, reach = 2) {
        const hr_move centre = *best;
        for (ptrdiff_t i = -reach; i <= reach; i++) {
            for (ptrdiff_t j = -reach; j <= reach; j++) {
                hr_move move = centre;
                move.first += (size_t)(i * stride);
                move.last += (size_t)(j * stride);
                bool valid = from < move.first && move.first < move.last && move.last < to;
                double error = valid ? fit_move(up_to, &move) : INFINITY;
                if (error < least) {
                    least = error;
                    *best = move;
                }
            }
        }
    }
    return least;
}

static bool rises_at(const totals *up_to, const size_t *edge) {
    return mean(up_to, edge[0], edge[1]) > mean(up_to, edge[-1], edge[0]);
}

static bool is_sharp(const totals *up_to, const size_t *edge) {
    size_t reach = MIN(edge[0] - edge[-1], edge[1] - edge[0]);
    size_t from = *edge - reach;
    size_t to = *edge + reach;
    double n = 2 * (double)reach;
    double with_line =
        up_to[to].moments - up_to[from].moments - ((double)*edge - 0.5) * sum(up_to, from, to);
    double with_step = (sum(up_to, *edge, to) - sum(up_to, from, *edge)) / 2;
    double overlap = (n * n / 8) / (n * (n * n - 1) / 12);
    return pow(with_step - overlap * with_line, 2) / (n / 4 - overlap * n * n / 8) > step_must_save;
}

/* Makes one move of the stair at `edge` and of as many of the `later` ones as lie on a ramp with
 * it. Returns how many stairs it took. */
static size_t take_stairs(const totals *up_to, const size_t *edge, size_t later, hr_move *move) {
    *move = (hr_move){.first = edge[0], .last = edge[0], .from = edge[-1], .to = edge[1]};
    double stair_error = fit_move(up_to, move);
    if (is_sharp(up_to, edge)) {
        return 1;
    }
    hr_move ramp;
    double excess = fit_ramp(up_to, edge[-1], edge[1], &ramp) - stair_error;
    if (excess < -ramp_must_save && ramp.last - ramp.first >= SHORTEST_RAMP) {
        *move = ramp;
    }
    size_t taken = 1;
    for (; taken <= later && rises_at(up_to, edge + taken) == rises_at(up_to, edge); taken++) {
        stair_error += level_error(up_to, edge[taken], edge[taken + 1]);
        double joined = fit_ramp(up_to, edge[-1], edge[taken + 1], &ramp) - stair_error;
        if (is_sharp(up_to, edge + taken) || ramp.last - ramp.first < SHORTEST_RAMP ||
            joined > (taken == 1 ? 0 : fmin(excess / 2, 0)) + joining_may_cost) {
            break;
        }
        excess = joined;
        *move = ramp;
    }
    return taken;
}

GArray *hr_join_stairs(const double *values, const size_t *edges, size_t stairs) {
    size_t count = edges[stairs + 1];
    g_autofree totals *up_to = g_new0(totals, count + 1);
    for (size_t i = 0; i < count; i++) {
        up_to[i + 1] =
            (totals){up_to[i].values + values[i], up_to[i].squares + values[i] * values[i],
                     up_to[i].moments + values[i] * (double)i};
    }
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(hr_move));
    for (size_t i = 1; i <= stairs;) {
        hr_move move;
        size_t taken = take_stairs(up_to, edges + i, stairs - i, &move);
        move.stairs = taken;
        g_array_append_val(moves, move);
        i += taken;
    }
    return moves;
}
