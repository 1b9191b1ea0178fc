/* What later runs say of a confirmed step. These are the only ways for one to be withdrawn. */
#include "history/replay.h"

/* In standard deviations of the noise: the least step that counts, and one that is never doubted.
 */
static const double smallest_visible = 1.2;
static const double plainly_visible = 2.5;
/* Student's t that keeps a faint step, and a faint visit that has ended. */
static const double step_keeps = 4;
static const double visit_keeps = 6;
/* Evidence for a level in hindsight. One that has ended costs nothing to forget. */
static const double past_needs = 3.5;
static const double visit_needs = 16;
/* The least share of points that makes a mode, and the least chance that explains a run of spikes:
 * one anywhere, or one just where the series starts. */
static const double rare_share = 0.04;
static const double run_of_spikes = 1e-6;
static const double start_of_spikes = 1e-4;

static bool is_same_level(const replay *in, const hr_level *one, const hr_level *other) {
    double near =
        fmax(least_height(in, one->value, other->value) / 2, 2 * in->found.noise.deviation);
    return fabs(one->value - other->value) <= fmin(near, fabs(height_of(last_level(in))) / 2);
}

/* The evidence, by the noise as it is known now, that the level before the last was a level. */
static double evidence_for_past(const replay *in) {
    const hr_level *level = last_level(in);
    size_t count = MIN(level->start - level[-1].start, HR_NOISE_WINDOW);
    double past[HR_NOISE_WINDOW];
    for (size_t i = 0; i < count; i++) {
        past[i] = in->found.points[level->start - count + i] - level->value;
    }
    return hr_evidence_apart(&in->found.noise, past, count, -height_of(level));
}

/* Whether every run since a regression is worse than every run of the level before it, or is
 * over half the way up. Then it lasts, whatever the noise has turned out to be. */
static bool stands_clear(const replay *in, size_t end) {
    const hr_level *level = last_level(in);
    double worst_before = -INFINITY;
    double best_since = INFINITY;
    for (size_t i = level[-1].start; i < end; i++) {
        double badness = in->found.points[i] * in->worse;
        worst_before = i < level->start ? fmax(worst_before, badness) : worst_before;
        best_since = i < level->start ? best_since : fmin(best_since, badness);
    }
    double halfway = (level[-1].value + height_of(level) / 2) * in->worse;
    return level->counts && best_since > fmin(worst_before, halfway);
}

size_t hr_count_false_steps(const replay *in, size_t end) {
    if (stands_clear(in, end)) {
        return 0;
    }
    const hr_level *level = last_level(in);
    const hr_noise *noise = &in->found.noise;
    double height = fabs(height_of(level));
    double past = (double)(level->start - level[-1].start);
    double since = (double)(end - level->start);
    double t = height / noise->deviation / sqrt(1 / past + 1 / since);
    /* Only a step that rested on few runs, or that has shrunk, may have been luck. */
    bool was_guess = past <= BRIEF_VISIT || height_of(level) / level->first_height < 0.85;
    bool was_visit = level[-1].start > 0 && is_same_level(in, level - 2, level);
    if (height < plainly_visible * noise->deviation && was_guess &&
        t < (was_visit ? visit_keeps : step_keeps)) {
        return was_visit ? 2 : 1;
    }
    size_t returns = 0;
    for (size_t i = level->start; i < end; i++) {
        double back = -copysign(1, height_of(level)) * in->residuals[i];
        returns += back > fmax(noise->reach, height / 2);
    }
    double share = (double)returns / since;
    bool recurs = returns >= 2;
    bool was_mode = returns >= HR_RUNS_TO_CONFIRM && share > rare_share;
    if (was_visit) {
        bool was_spikes = pow(share, past) > run_of_spikes;
        return was_spikes || (was_mode && evidence_for_past(in) < visit_needs) ? 2 : 0;
    }
    /* Spikes are for the worse, so a series that starts with some seems to improve. */
    bool was_spikes = recurs && noise->common == 1 && height_of(level) * in->worse < 0 &&
                      pow(share, past) > start_of_spikes;
    return was_spikes || (was_mode && evidence_for_past(in) < past_needs);
}

void hr_judge_last_step(replay *in, size_t end) {
    hr_level *level = last_level(in);
    const hr_noise *noise = &in->found.noise;
    double scatter = sqrt(noise->squares / (double)noise->inliers);
    for (hr_level *first = level; first > level_at(in, 0); first--) {
        if (first < level && (first->counts || height_of(first) * height_of(level) <= 0)) {
            break;
        }
        double height = fabs(level->value - first[-1].value);
        double least = least_height(in, level->value, first[-1].value);
        double error = scatter * sqrt(1 / (double)(end - level->start) +
                                      1 / (double)(first->start - first[-1].start));
        if (level->counts ? height + 2 * error >= least
                          : height - error > least && height >= smallest_visible * scatter) {
            level->counts = true;
            for (hr_level *each = first; each <= level; each++) {
                each->continues = each > first;
            }
            return;
        }
    }
    level->counts = level->continues = false;
}

size_t hr_find_home(const replay *in) {
    size_t last = in->found.levels->len - 1;
    const hr_level *now = level_at(in, last);
    size_t home = last;
    size_t turns = 0;
    size_t stays = 0;
    size_t longest_away = 0;
    for (size_t i = last; i-- > 0 && now->start - level_at(in, i + 1)->start < HR_NOISE_WINDOW;) {
        const hr_level *level = level_at(in, i);
        turns += i + 1 < last && height_of(level + 1) * height_of(level + 2) < 0;
        if (!is_same_level(in, level, now)) {
            longest_away = MAX(longest_away, level[1].start - level->start);
            continue;
        }
        stays++;
        size_t visits = MIN(stays, (turns + 1) / 2);
        home = visits >= (longest_away > BRIEF_VISIT ? 3 : 2) ? i : home;
    }
    return home;
}
