#include "history/noise.h"

#include "stats/order.h"

#include <glib.h>
#include <math.h>

enum { FEWEST_IN_COMMON_MODE = 3, LONGEST_PERIOD = 32, FEWEST_PERIODS = 3, FEWEST_FOR_PERIOD = 21 };

static const double least_common_share = 0.15;
/* One point is weak evidence of a mode, so most of its weight goes to the strays. */
static const double discount = 0.75;
/* The strays that are expected of a series that has shown none. */
static const double prior_strays = 0.05;

double hr_stray_distance(size_t count) {
    return 3.5 + 20 / (double)count;
}

double hr_neighbour_deviation(const double *points, size_t count) {
    double gaps[2 * HR_NOISE_WINDOW];
    size_t used = 0;
    for (size_t i = count - MIN(count, HR_NOISE_WINDOW); i + 1 < count; i++) {
        for (size_t j = i + 1; j < MIN(i + 3, count); j++) {
            gaps[used++] = fabs(points[j] - points[i]) / M_SQRT2;
        }
    }
    if (used == 0) {
        return 0;
    }
    /* Of any three points two share a mode, so the smallest gaps lie within modes. The median of
     * the gaps that are like them is less coarse, and their mean square is precise. */
    const double normal_quarter = 0.3186;
    const double normal_half = 0.6745;
    double deviation = hr_select(gaps, used, used / 4) / normal_quarter;
    size_t within = 0;
    for (size_t i = 0; i < used; i++) {
        within += gaps[i] <= 3 * deviation;
    }
    double reach = hr_stray_distance(count) * hr_select(gaps, used, within / 2) / normal_half;
    double squares = 0;
    within = 0;
    for (size_t i = 0; i < used; i++) {
        squares += gaps[i] <= reach ? gaps[i] * gaps[i] : 0;
        within += gaps[i] <= reach;
    }
    return sqrt(squares / (double)within);
}

/* The middle of the span of that `width` which holds the most points. */
static double densest(const double *sorted, size_t count, double width) {
    size_t best = 0;
    size_t most = 0;
    for (size_t low = 0, high = 0; low < count; low++) {
        while (high < count && sorted[high] - sorted[low] <= width) {
            high++;
        }
        if (high - low > most) {
            best = low;
            most = high - low;
        }
    }
    return sorted[best + most / 2];
}

/* Moves the mode to the mean of the points within reach. Returns their sum of squares. */
static double centre_mode(hr_mode *mode, const double *points, size_t count, double reach) {
    double sum = 0;
    double squares = 0;
    mode->count = 0;
    for (size_t i = 0; i < count; i++) {
        double gap = points[i] - mode->centre;
        if (fabs(gap) <= reach) {
            sum += gap;
            squares += gap * gap;
            mode->count++;
        }
    }
    double mean = sum / (double)MAX(mode->count, 1);
    mode->centre += mean;
    return fmax(0, squares - sum * mean);
}

/* Noise that wanders is wider than neighbours show, so the reach grows until it holds the mode. */
static double find_reach(const double *sorted, size_t count, double reach) {
    hr_mode mode = {.centre = densest(sorted, count, reach)};
    size_t held = 0;
    do {
        held = mode.count;
        double squares = centre_mode(&mode, sorted, count, reach);
        reach = fmax(reach, 3.5 * sqrt(squares / (double)MAX(mode.count, 1)));
    } while (mode.count > held);
    return reach;
}

/* Takes the densest mode out of `sorted`, and returns how many points are left. */
static size_t take_mode(hr_noise *noise, double *sorted, size_t left, size_t count) {
    hr_mode *mode = &noise->modes[noise->mode_count++];
    double middle = densest(sorted, left, noise->reach);
    mode->centre = middle;
    double squares = centre_mode(mode, sorted, left, noise->reach);
    mode->share =
        ((double)mode->count - (noise->common ? discount : 0)) / ((double)count + prior_strays);
    noise->stray_share -= mode->share;
    bool common = mode->count >= FEWEST_IN_COMMON_MODE &&
                  (double)mode->count >= least_common_share * (double)count;
    if (noise->common == 0 || (common && noise->common + 1 == noise->mode_count)) {
        noise->common++;
        noise->squares += squares;
        noise->inliers += mode->count;
    }
    size_t kept = 0;
    for (size_t i = 0; i < left; i++) {
        sorted[kept] = sorted[i];
        kept += fabs(sorted[i] - middle) > noise->reach;
    }
    return kept;
}

hr_noise hr_noise_learn(const double *points, size_t count, double least_reach,
                        double least_deviation) {
    double sorted[HR_NOISE_WINDOW];
    memcpy(sorted, points, count * sizeof *points);
    hr_sort(sorted, count);
    hr_noise noise = {.stray_share = 1,
                      .reach = find_reach(sorted, count, fmax(least_reach, 3.5 * least_deviation))};
    for (size_t left = count; left > 0 && noise.mode_count < HR_MOST_MODES;) {
        left = take_mode(&noise, sorted, left, count);
    }
    double freedom = (double)MAX(noise.inliers - noise.common, 1);
    noise.deviation = fmax(sqrt(noise.squares / freedom), least_deviation);
    hr_stay stay = {0};
    for (size_t i = 0; i < count; i++) {
        hr_stay_extend(&stay, &noise, points[i]);
        if (stay.mode) {
            hr_mode *mode = &noise.modes[stay.mode - noise.modes];
            mode->longest_stay = MAX(mode->longest_stay, stay.length);
        }
    }
    return noise;
}

static const hr_mode *nearest_of(const hr_mode *modes, size_t count, double point) {
    const hr_mode *nearest = modes;
    for (const hr_mode *mode = modes + 1; mode < modes + count; mode++) {
        nearest = fabs(point - mode->centre) < fabs(point - nearest->centre) ? mode : nearest;
    }
    return nearest;
}

const hr_mode *hr_noise_nearest(const hr_noise *noise, double point) {
    return nearest_of(noise->modes, noise->common, point);
}

void hr_stay_extend(hr_stay *stay, const hr_noise *noise, double point) {
    const hr_mode *mode = nearest_of(noise->modes, noise->mode_count, point);
    mode = noise->mode_count > 0 && fabs(point - mode->centre) <= noise->reach ? mode : NULL;
    *stay = (hr_stay){mode, mode == stay->mode ? stay->length + 1 : 1};
}

double hr_noise_likelihood(const hr_noise *noise, hr_stay *stay, double point) {
    hr_stay_extend(stay, noise, point);
    /* Strays come in every size, so their density falls with their distance. */
    double distance = fabs(point - hr_noise_nearest(noise, point)->centre);
    double density = noise->stray_share / (4 * fmax(distance, 3.5 * noise->deviation));
    for (const hr_mode *mode = noise->modes; mode < noise->modes + noise->mode_count; mode++) {
        double z = fabs(point - mode->centre) / noise->deviation;
        bool remains = mode == stay->mode && mode < noise->modes + noise->common &&
                       stay->length > 1 && stay->length <= mode->longest_stay;
        if (z < 8) {
            density +=
                (remains ? 1 : mode->share) * exp(-z * z / 2) / (sqrt(2 * M_PI) * noise->deviation);
        }
    }
    return log(density);
}

/* Between points `lag` apart. Spikes sway both measures, but seldom both at once. */
typedef struct {
    double mean, upper_quartile;
} spacing;

static spacing spacing_at(const double *points, size_t count, size_t lag) {
    double gaps[HR_NOISE_WINDOW];
    size_t used = count - lag;
    double sum = 0;
    for (size_t i = 0; i < used; i++) {
        gaps[i] = fabs(points[i + lag] - points[i]);
        sum += gaps[i];
    }
    return (spacing){sum / (double)used, hr_select(gaps, used, used * 3 / 4)};
}

size_t hr_find_period(const double *points, size_t count) {
    if (count < FEWEST_FOR_PERIOD) {
        return 0;
    }
    points += count - MIN(count, HR_NOISE_WINDOW);
    count = MIN(count, HR_NOISE_WINDOW);
    spacing widest = {0, 0};
    size_t period = 0;
    double closest = INFINITY;
    for (size_t lag = 1; lag <= MIN(LONGEST_PERIOD, count / FEWEST_PERIODS); lag++) {
        spacing apart = spacing_at(points, count, lag);
        if (apart.upper_quartile < widest.upper_quartile / 2.5 && apart.mean < widest.mean / 2 &&
            apart.mean < closest) {
            period = lag;
            closest = apart.mean;
        } else if (period) {
            break;
        }
        widest = apart.upper_quartile > widest.upper_quartile ? apart : widest;
    }
    return period;
}
