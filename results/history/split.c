/* A step needs two witnesses. Student's t says that it is no accident of the scatter about a mode.
 * A likelihood ratio says that it is no run of the spikes and other modes that the past has shown.
 * Evidence is the logarithm of that ratio. */
#include "history/split.h"

#include "stats/order.h"
#include "stats/student.h"

#include <glib.h>
#include <math.h>

enum {
    LEAST_WINDOW = 48,
    MOST_FREEDOM = 100,
    LOOK_BACK = 16,
    RUNS_FOR_GROSS = 5,
    RUNS_TO_SEE_MODES = 10
};

static const double least_evidence = 12;
static const double least_gross_evidence = 4.5;
/* What it costs to suppose that the noise changed along with the level. */
static const double new_noise_cost = 4;
/* By how much a rise must beat a fall, where the modes allow both. */
static const double direction_margin = 4;

/* The evidence that moves a known step, and that of a point which belongs to the old level. */
static const double reason_to_move = 2;
static const double dissent = 2.5;

/* One account of the points after a step. */
typedef struct {
    double height;
    hr_noise before, after;
    size_t inliers, freedom;
    double evidence;
} account;

static size_t earliest(const hr_stretch *stretch) {
    return stretch->start + (stretch->start ? HR_RUNS_TO_CONFIRM : HR_SHORTEST_PAST);
}

bool hr_stretch_has_room(const hr_stretch *stretch) {
    return earliest(stretch) + HR_RUNS_TO_CONFIRM <= stretch->end;
}

hr_noise hr_stretch_noise(const hr_stretch *stretch, size_t at) {
    size_t count = MIN(at, CLAMP(at - stretch->start, LEAST_WINDOW, HR_NOISE_WINDOW));
    const double *window = stretch->residuals + at - count;
    /* Later points tell the scatter too, which matters when the past is short. */
    size_t first_seen = at - MIN(at, LEAST_WINDOW);
    size_t seen = MIN(stretch->end - first_seen, LEAST_WINDOW);
    double rough = hr_neighbour_deviation(stretch->residuals + first_seen, seen);
    return hr_noise_learn(window, count, hr_stray_distance(seen) * rough, stretch->least_deviation);
}

/* Sets the height, from a first guess, and the scatter on both sides. */
static void fit_height(account *of, const double *points, size_t count) {
    g_autofree double *gaps = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        gaps[i] = points[i] - of->height;
        gaps[i] -= hr_noise_nearest(&of->after, gaps[i])->centre;
    }
    double middle = hr_median(gaps, count);
    g_autofree double *sizes = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        sizes[i] = fabs(gaps[i] - middle);
    }
    const double normal_quartile = 0.6745;
    double reach = fmax(of->before.reach, 3.5 * hr_median(sizes, count) / normal_quartile);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(gaps[i] - middle) <= reach) {
            sum += gaps[i] - middle;
            squares += pow(gaps[i] - middle, 2);
            of->inliers++;
        }
    }
    double inliers = (double)MAX(of->inliers, 1);
    squares = fmax(0, squares - sum * sum / inliers);
    of->height += middle + sum / inliers;
    of->freedom = MAX(of->before.inliers - of->before.common + of->inliers, 2) - 1;
    double pooled = sqrt((of->before.squares + squares) / (double)of->freedom);
    double own = sqrt(squares / fmax(inliers - 1, 1));
    bool past_tells = of->before.inliers >= LOOK_BACK;
    of->before.deviation =
        past_tells ? of->before.deviation : fmax(pooled, of->before.deviation / 2);
    of->after.deviation = of->before.deviation;
    if (own > 1.5 * of->before.deviation) {
        of->after.deviation = own;
        of->evidence -= new_noise_cost;
    }
}

/* Sets each point's evidence for the new level, and returns their sum. */
static double weigh_points(const account *of, const double *points, size_t count, double *each) {
    hr_stay old = {0};
    hr_stay new = {0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        each[i] = hr_noise_likelihood(&of->after, &new, points[i] - of->height) -
                  hr_noise_likelihood(&of->before, &old, points[i]);
        sum += each[i];
    }
    return sum;
}

/* The same noise with just the mode that stands for the level. */
static hr_noise with_one_mode(const hr_noise *noise) {
    hr_noise one = *noise;
    one.modes[0] = *hr_noise_nearest(noise, 0);
    one.modes[0].share = 1 - noise->stray_share;
    one.mode_count = one.common = 1;
    return one;
}

/* Of two accounts that both explain something, the smaller step needs less evidence. */
static bool is_preferred(const account *one, const account *other) {
    double least = one->before.deviation;
    double smaller = log(fmax(fabs(other->height), least) / fmax(fabs(one->height), least));
    bool both = fmin(one->evidence, other->evidence) > least_gross_evidence;
    return one->evidence + (both ? 2 * smaller : 0) > other->evidence;
}

/* The typical new point may belong to any of the modes, or the modes may have become one. Sets
 * `rival` to the evidence for the best step in the other direction. */
static account best_account(const hr_noise *noise, const double *points, size_t count,
                            double *rival) {
    g_autofree double *scratch = g_memdup2(points, count * sizeof *points);
    double typical = hr_select(scratch, count, count / 2);
    account best = {.evidence = -INFINITY};
    double by_direction[2] = {-INFINITY, -INFINITY};
    for (size_t m = 0; m < noise->common + (noise->common > 1); m++) {
        bool merged = m == noise->common;
        account tried = {.before = *noise,
                         .after = merged ? with_one_mode(noise) : *noise,
                         .evidence = merged ? -new_noise_cost : 0};
        tried.height = typical - tried.after.modes[merged ? 0 : m].centre;
        fit_height(&tried, points, count);
        tried.evidence += weigh_points(&tried, points, count, scratch);
        by_direction[tried.height > 0] = fmax(by_direction[tried.height > 0], tried.evidence);
        best = m == 0 || is_preferred(&tried, &best) ? tried : best;
    }
    *rival = by_direction[best.height <= 0];
    return best;
}

/* A guess that is too early makes a small step look smaller, so greater heights are tried too. */
static size_t likeliest_start(const hr_stretch *stretch, size_t at, account of, double inertia) {
    size_t from = MAX(earliest(stretch), at - MIN(at, LOOK_BACK));
    size_t count = stretch->end - from;
    g_autofree double *each = g_new(double, count);
    double most = -INFINITY;
    size_t best = at;
    for (int tries = fabs(of.height) < 3 * of.before.deviation ? 3 : 1; tries > 0; tries--) {
        weigh_points(&of, stretch->residuals + from, count, each);
        double sum = 0;
        for (size_t i = count; i-- > 0;) {
            sum += each[i];
            double evidence = sum + (from + i == at ? inertia : 0);
            if (evidence > most && count - i >= HR_RUNS_TO_CONFIRM) {
                most = evidence;
                best = from + i;
            }
        }
        of.height *= M_SQRT2;
    }
    return best;
}

/* Enough points must speak for the step with none between them that speaks against it. */
static bool is_seconded(const account *of, const double *points, size_t count) {
    g_autofree double *each = g_new(double, count);
    weigh_points(of, points, count, each);
    size_t in_a_row = 0;
    for (size_t i = 0; i < count && in_a_row < HR_RUNS_TO_CONFIRM; i++) {
        in_a_row = each[i] < -dissent ? 0 : in_a_row + (each[i] > 0);
    }
    return in_a_row == HR_RUNS_TO_CONFIRM && of->inliers >= HR_RUNS_TO_CONFIRM;
}

static bool is_significant(const hr_stretch *stretch, size_t at, const account *of, double rival) {
    size_t count = stretch->end - at;
    bool gross = count >= RUNS_FOR_GROSS && fabs(of->height) >= stretch->gross;
    double landing = hr_noise_nearest(&of->after, 0)->centre + of->height;
    bool on_mode =
        fabs(landing - hr_noise_nearest(&of->before, landing)->centre) < of->before.reach;
    /* To wait is costly only while a regression goes unreported. */
    bool urgent = gross && (!on_mode || of->height * stretch->worse > 0);
    double needed = urgent ? least_gross_evidence : least_evidence;
    size_t past = MIN(of->before.inliers, at - stretch->start);
    /* The shortest past need not agree with itself, if all of it is far better than the present. */
    const double *first = stretch->residuals;
    if (gross && at == HR_SHORTEST_PAST &&
        fmin((landing - first[0]) * stretch->worse, (landing - first[1]) * stretch->worse) >
            stretch->gross / 2) {
        past = HR_SHORTEST_PAST;
    }
    if (past < HR_SHORTEST_PAST || of->evidence < needed ||
        (count < RUNS_TO_SEE_MODES && of->evidence < rival + direction_margin) ||
        !is_seconded(of, stretch->residuals + at, count)) {
        return false;
    }
    double error = hypot(of->before.deviation / sqrt((double)past),
                         of->after.deviation / sqrt((double)of->inliers));
    /* By now about n² places and ends have been tried. */
    double tried = pow((double)stretch->end, 2);
    double chance = fmax((gross ? 0.2 : 0.0005) / tried, 1e-11);
    return hr_student_tail(fabs(of->height) / error, MIN(of->freedom, MOST_FREEDOM)) < chance;
}

static hr_split weigh(const hr_stretch *stretch, size_t at, double inertia) {
    at = CLAMP(at, earliest(stretch), stretch->end - HR_RUNS_TO_CONFIRM);
    for (int moves = 0;; moves++) {
        hr_noise noise = hr_stretch_noise(stretch, at);
        double rival = 0;
        account best = best_account(&noise, stretch->residuals + at, stretch->end - at, &rival);
        bool hopeful = inertia > 0 || best.evidence > 1;
        size_t likeliest = hopeful && moves < 2 ? likeliest_start(stretch, at, best, inertia) : at;
        if (likeliest == at) {
            double offset = hr_noise_nearest(&noise, 0)->centre;
            return (hr_split){at, offset + best.height, is_significant(stretch, at, &best, rival)};
        }
        at = likeliest;
    }
}

hr_split hr_weigh_split(const hr_stretch *stretch, size_t at) {
    return weigh(stretch, at, 0);
}

hr_split hr_reweigh_split(const hr_stretch *stretch, size_t at) {
    return weigh(stretch, at, reason_to_move);
}

double hr_evidence_apart(const hr_noise *noise, const double *points, size_t count, double height) {
    g_autofree double *each = g_new(double, count);
    const account shifted = {.height = height, .before = *noise, .after = *noise};
    const account merged = {.height = height, .before = *noise, .after = with_one_mode(noise)};
    return fmax(weigh_points(&shifted, points, count, each),
                weigh_points(&merged, points, count, each) - new_noise_cost);
}

size_t hr_suggest_split(const hr_stretch *stretch, const hr_noise *noise, bool within_modes) {
    size_t count = stretch->end - stretch->start;
    const double *points = stretch->residuals + stretch->start;
    g_autofree double *clipped = g_memdup2(points, count * sizeof *points);
    double middle = hr_median(clipped, count);
    double total = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double centre = within_modes ? hr_noise_nearest(noise, points[i])->centre : middle;
        double share = (points[i] - centre) / noise->reach;
        clipped[i] = CLAMP(share, -1, 1);
        total += clipped[i];
        squares += clipped[i] * clipped[i];
    }
    double length = (double)count;
    /* Most stretches are level, and are not worth weighing. */
    double most = fmin(length / 3, 12) * (squares - total * total / length) / length;
    size_t best = 0;
    double excess = 0;
    for (size_t left = 1; left + HR_RUNS_TO_CONFIRM <= count; left++) {
        excess += clipped[left - 1] - total / length;
        double gain = excess * excess * length / (double)(left * (count - left));
        if (gain > most && stretch->start + left >= earliest(stretch)) {
            most = gain;
            best = stretch->start + left;
        }
    }
    return best;
}
