/* To weigh every place at every run would take quadratic time. Instead, running sums point out the
 * places worth weighing at once, and the whole level is reviewed each time it grows by a quarter.
 */
#include "history/replay.h"
#include "stats/order.h"

#include <math.h>

enum { REVIEWED_NIGHTLY = 12, LONGEST_DOUBT = 32, YOUNG_LEVEL = 48 };

/* In standard deviations of the noise. */
static const double alarming_sum = 5.5;
/* Noise that is this many times smaller than the threshold is as good as none. */
static const double finest_noise = 6;
static const double gross_ratio = 1.6;

static hr_stretch stretch_of(const replay *in, const hr_level *level, size_t end) {
    double gross = in->found.logarithmic ? log(gross_ratio) : (gross_ratio - 1) * level->value;
    double rounding = fmax(in->largest * 1e-13, 1e-100);
    return (hr_stretch){in->residuals,
                        level->start,
                        end,
                        fmax(least_height(in, level->value, level->value) / finest_noise, rounding),
                        in->negative ? INFINITY : gross,
                        in->worse};
}

static void hold_to(replay *in, size_t from, size_t to, double value) {
    for (size_t i = from; i < to; i++) {
        in->residuals[i] = in->found.points[i] - value;
    }
}

static void forget_doubts(replay *in) {
    for (int i = 0; i < DOUBTS; i++) {
        in->doubts[i] = (doubt){0, in->count, alarming_sum};
    }
}

/* Where the points begin that may yet prove to be on another level. */
static size_t first_in_doubt(const replay *in) {
    size_t first = in->count;
    for (int i = 0; i < DOUBTS; i++) {
        first = MIN(first, in->doubts[i].since);
    }
    /* The first few runs may have set the level wrong, and then the doubt would never end. */
    size_t patience = MAX(2 * BRIEF_VISIT, (in->count - last_level(in)->start) / 3);
    first = MAX(first, in->count - MIN(in->count, patience));
    return MAX(first, MIN(last_level(in)->start + HR_RUNS_TO_CONFIRM, in->count));
}

/* Learns the last level's value and noise from its points before `end`. */
static void learn(replay *in, size_t end) {
    hr_level *level = last_level(in);
    hr_stretch stretch = stretch_of(in, level, in->count);
    hold_to(in, level->start, in->count, level->value);
    hr_noise *noise = &in->found.noise;
    *noise = hr_stretch_noise(&stretch, end);
    /* The first level stands for its most common mode, and each later one for the same mode. */
    double own_centre = (level->start ? hr_noise_nearest(noise, 0) : noise->modes)->centre;
    g_autofree double *folded = g_new(double, end - level->start);
    for (size_t i = level->start; i < end; i++) {
        double residual = in->residuals[i];
        folded[i - level->start] =
            residual - hr_noise_nearest(noise, residual)->centre + own_centre;
    }
    double moved = hr_median(folded, end - level->start);
    level->value += moved;
    hold_to(in, level->start, in->count, level->value);
    /* Points of earlier levels did not move, and a long level leaves them out. */
    for (size_t m = 0; m < noise->mode_count; m++) {
        noise->modes[m].centre -= end - level->start < YOUNG_LEVEL ? own_centre : moved;
    }
    in->stay = (hr_stay){0};
    for (size_t i = in->count - MIN(in->count - level->start, HR_NOISE_WINDOW); i < in->count;
         i++) {
        hr_stay_extend(&in->stay, noise, in->residuals[i]);
    }
}

/* Makes all the levels after `kept` part of it. */
static void merge_into(replay *in, size_t kept) {
    g_array_set_size(in->found.levels, (guint)kept + 1);
    learn(in, first_in_doubt(in));
}

static void clean_level(replay *in, size_t end) {
    const hr_level *level = last_level(in);
    const hr_noise *noise = &in->found.noise;
    double own_centre = hr_noise_nearest(noise, 0)->centre;
    for (size_t i = level->start; i < end; i++) {
        double centre = hr_noise_nearest(noise, in->residuals[i])->centre;
        double folded = in->residuals[i] - centre + own_centre;
        bool spike = fabs(folded) > noise->reach && fabs(folded - own_centre) > noise->reach;
        in->found.cleaned[i] = level->value + (spike ? 0 : folded);
    }
}

static bool try_step(replay *in, size_t at) {
    hr_stretch stretch = stretch_of(in, last_level(in), in->count);
    hr_split split = hr_weigh_split(&stretch, at);
    if (!split.significant) {
        return false;
    }
    hr_level next = {.start = split.at, .value = last_level(in)->value + split.height};
    learn(in, split.at);
    clean_level(in, split.at);
    if (in->found.levels->len > 1) {
        hr_judge_last_step(in, split.at);
    }
    next.first_height = next.value - last_level(in)->value;
    g_array_append_val(in->found.levels, next);
    learn(in, in->count);
    if (hr_count_false_steps(in, in->count) == 1) {
        merge_into(in, in->found.levels->len - 2);
        return false;
    }
    forget_doubts(in);
    size_t home = hr_find_home(in);
    if (home + 1 < in->found.levels->len) {
        merge_into(in, home);
    } else {
        hr_judge_last_step(in, in->count);
    }
    in->next_review = in->count + 1;
    return true;
}

/* More runs tell better where the last step was, and which mode its first runs were in. */
static void place_last_step(replay *in, size_t end) {
    hr_level *level = last_level(in);
    hr_stretch stretch = stretch_of(in, level - 1, end);
    hold_to(in, level->start, end, level[-1].value);
    hr_split split = hr_reweigh_split(&stretch, level->start);
    if (split.significant && split.height * level->first_height > 0) {
        for (; level->start < split.at; level->start++) {
            in->found.cleaned[level->start] = level[-1].value;
        }
        level->start = split.at;
        level->value = level[-1].value + split.height;
    }
}

static void review(replay *in) {
    size_t end = first_in_doubt(in);
    bool stepped = in->found.levels->len > 1;
    if (stepped && end - last_level(in)->start < YOUNG_LEVEL) {
        place_last_step(in, end);
    }
    learn(in, end);
    size_t false_steps = stepped ? hr_count_false_steps(in, end) : 0;
    if (false_steps > 0) {
        merge_into(in, in->found.levels->len - 1 - false_steps);
        forget_doubts(in);
    } else if (stepped) {
        hr_judge_last_step(in, end);
    }
    hr_stretch stretch = stretch_of(in, last_level(in), in->count);
    size_t length = in->count - stretch.start;
    in->next_review = in->count + 1 + (length - MIN(length, REVIEWED_NIGHTLY)) / 4;
    size_t ways = !hr_stretch_has_room(&stretch) ? 0 : in->found.noise.common > 1 ? 2 : 1;
    for (size_t way = 0; way < ways; way++) {
        size_t at = hr_suggest_split(&stretch, &in->found.noise, way == 1);
        if (at && try_step(in, at)) {
            return;
        }
    }
}

/* Whether the newest point is in a common mode, and has been for no longer than is usual. */
static bool is_at_home(const replay *in) {
    const hr_mode *mode = in->stay.mode;
    return mode && mode < in->found.noise.modes + in->found.noise.common &&
           in->stay.length <= mode->longest_stay;
}

/* Adds the newest point to the doubts, and weighs those that it makes alarming. */
static bool follow_doubts(replay *in) {
    const hr_noise *noise = &in->found.noise;
    double residual = in->residuals[in->count - 1];
    const hr_mode *mode = hr_noise_nearest(noise, residual);
    double z = (residual - mode->centre) / noise->deviation;
    bool stuck = mode != hr_noise_nearest(noise, 0) && !is_at_home(in);
    double drift = fabs(z) > 5 ? 0 : CLAMP(z, -3, 3);
    const double added[DOUBTS] = {drift - 0.6, -drift - 0.6, fabs(z) > 2.5 || stuck ? 2.4 : -1};
    hr_stretch stretch = stretch_of(in, last_level(in), in->count);
    for (int i = 0; i < DOUBTS; i++) {
        doubt *each = &in->doubts[i];
        each->sum += added[i];
        if (each->sum > each->peak && hr_stretch_has_room(&stretch) && try_step(in, each->since)) {
            return true;
        }
        each->peak = fmax(each->peak, each->sum);
        /* A doubt that nothing bears out means that the noise is not what it was. */
        bool stale = in->count - each->since > LONGEST_DOUBT;
        if (each->sum <= 0 || stale) {
            *each = (doubt){0, in->count, alarming_sum};
        }
        if (stale) {
            learn(in, MAX(first_in_doubt(in), in->count - HR_RUNS_TO_CONFIRM));
        }
    }
    return false;
}

/* Old spikes can blur where a doubt began, so a fresh run on one side is weighed by itself. */
static bool follow_run(replay *in) {
    const hr_noise *noise = &in->found.noise;
    double side = copysign(1, in->residuals[in->count - 1] - noise->modes->centre);
    size_t length = 0;
    while (length <= 2 * BRIEF_VISIT && in->count - length > last_level(in)->start &&
           side * (in->residuals[in->count - 1 - length] - noise->modes->centre) > noise->reach) {
        length++;
    }
    hr_stretch stretch = stretch_of(in, last_level(in), in->count);
    return length >= HR_RUNS_TO_CONFIRM && length <= 2 * BRIEF_VISIT && !is_at_home(in) &&
           hr_stretch_has_room(&stretch) && try_step(in, in->count - length);
}

static void leave_logarithms(replay *in) {
    in->found.logarithmic = false;
    in->largest = 0;
    for (size_t i = 0; i < in->count; i++) {
        in->found.points[i] = in->values[i];
        in->found.cleaned[i] = exp(in->found.cleaned[i]);
        in->largest = fmax(in->largest, in->values[i]);
    }
    for (hr_level *level = level_at(in, 0); level <= last_level(in); level++) {
        level->value = exp(level->value);
        level->first_height = level->start ? level[-1].value * expm1(level->first_height) : 0;
        hold_to(in, level->start, level < last_level(in) ? level[1].start : in->count,
                level->value);
    }
    learn(in, first_in_doubt(in));
}

static void add_point(replay *in) {
    double value = in->values[in->count];
    if (in->found.logarithmic && value <= 0) {
        leave_logarithms(in);
    }
    double point = in->found.logarithmic ? log(value) : value;
    in->largest = fmax(in->largest, fabs(point));
    in->negative |= value < 0;
    in->found.points[in->count] = point;
    in->residuals[in->count++] = point - last_level(in)->value;
    hr_stay_extend(&in->stay, &in->found.noise, in->residuals[in->count - 1]);
    if (in->count <= HR_SHORTEST_PAST) {
        forget_doubts(in);
        learn(in, in->count);
    } else if (!follow_run(in) && !follow_doubts(in) && in->count >= in->next_review) {
        review(in);
    }
}

hr_levels hr_find_levels(const double *values, size_t count, const hr_metric *metric,
                         double threshold) {
    g_autofree double *residuals = g_new(double, count);
    replay in = {.found = {.levels = g_array_new(FALSE, FALSE, sizeof(hr_level)),
                           .logarithmic = values[0] > 0,
                           .points = g_new(double, count),
                           .cleaned = g_new0(double, count)},
                 .values = values,
                 .threshold = threshold,
                 .resolution = metric->resolution,
                 .worse = metric->better == HR_BENCH_HIGHER_IS_BETTER ? -1 : 1,
                 .residuals = residuals};
    hr_level first = {.value = values[0] > 0 ? log(values[0]) : values[0]};
    g_array_append_val(in.found.levels, first);
    while (in.count < count) {
        add_point(&in);
    }
    learn(&in, first_in_doubt(&in));
    clean_level(&in, count);
    return in.found;
}

void hr_levels_clear(hr_levels *levels) {
    g_array_unref(levels->levels);
    g_free(levels->points);
    g_free(levels->cleaned);
}
