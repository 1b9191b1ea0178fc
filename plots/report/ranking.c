/* Which value of the subject axis is best, setting by setting. */
#include "report/sections.h"

enum { MOST_OUTCOMES = 4, MOST_SETTINGS_NAMED = 2 };

void hr_factors_add(hr_factors *factors, double factor) {
    if (isfinite(factor) && factor > 0) {
        factors->least = factors->count ? fmin(factors->least, factor) : factor;
        factors->greatest = fmax(factors->greatest, factor);
        factors->count++;
    }
}

void hr_append_factors(GString *out, hr_factors factors) {
    g_autofree char *least = hr_format_quantity(factors.least, HR_UNIT_RATIO);
    g_autofree char *greatest = hr_format_quantity(factors.greatest, HR_UNIT_RATIO);
    g_string_append(out, least);
    if (!g_str_equal(least, greatest)) {
        g_string_append_printf(out, " to %s", greatest);
    }
}

const char *hr_list_separator(unsigned index, unsigned count) {
    return index == 0 ? "" : index + 1 < count ? ", " : " and ";
}

hr_ranking hr_rank(const GPtrArray *cells, const hr_metric *metric) {
    hr_ranking ranking = {HR_FILTER(hr_cell, cell, cells, hr_figure_of(cell, metric)),
                          .margin = NAN};
    ranking.has_intervals =
        !HR_FIND(hr_cell, cell, ranking.cells, isnan(hr_measured(cell, metric).low));
    double worse = metric->better == HR_BENCH_HIGHER_IS_BETTER ? -1 : 1;
    HR_SORT(hr_cell, cell, ranking.cells, worse * hr_measured(cell, metric).value);
    if (ranking.cells->len == 0) {
        return ranking;
    }
    /* A wide interval can reach the best from behind a narrow one that does not. */
    const hr_figure *best = hr_figure_of(ranking.cells->pdata[0], metric);
    ranking.leaders = 1;
    for (unsigned i = 1; ranking.has_intervals && i < ranking.cells->len; i++) {
        if (!hr_figures_differ(best, hr_figure_of(ranking.cells->pdata[i], metric))) {
            void *cell = g_ptr_array_remove_index(ranking.cells, i);
            g_ptr_array_insert(ranking.cells, (int)ranking.leaders++, cell);
        }
    }
    if (ranking.leaders < ranking.cells->len) {
        ranking.next = ranking.cells->pdata[ranking.leaders];
        double next = hr_figure_of(ranking.next, metric)->median;
        double least = fmin(next, best->median);
        ranking.margin = least > 0 ? fmax(next, best->median) / least : NAN;
    }
    return ranking;
}

void hr_ranking_clear(hr_ranking *ranking) {
    g_ptr_array_unref(ranking->cells);
}

/* The settings in which the same cells lead. */
typedef struct {
    char *claim;
    GPtrArray *settings; /* text */
    hr_factors margins;
    const char *next; /* the runner-up, or NULL if it is not always the same */
} outcome;

static void free_outcome(void *data) {
    outcome *one = data;
    g_free(one->claim);
    g_ptr_array_unref(one->settings);
    g_free(one);
}

static char *claim_of(const hr_ranking *ranking, const hr_grid_axis *subject) {
    if (ranking->leaders > 2 && ranking->leaders == subject->values->len) {
        return g_strdup_printf("all %u values of %s tie", ranking->leaders, subject->name);
    }
    GString *claim = g_string_new(NULL);
    if (!g_str_equal(subject->name, HR_STRATEGY_AXIS)) {
        g_string_append_printf(claim, "%s ", subject->name);
    }
    const GPtrArray leaders = {ranking->cells->pdata, ranking->leaders};
    unsigned named = 0;
    HR_EACH(const char, value, subject->values) {
        if (hr_find_cell(&leaders, subject, value)) {
            g_string_append_printf(claim, "%s%s", hr_list_separator(named++, leaders.len), value);
        }
    }
    g_string_append(claim, !ranking->has_intervals                   ? " has the best median"
                           : ranking->leaders == 1                   ? " is best"
                           : ranking->leaders == ranking->cells->len ? " tie"
                                                                     : " tie for best");
    return g_string_free(claim, FALSE);
}

/* Without commas, which the sentence needs for itself: "cores=2 cpu_limit=500m". */
static char *setting_phrase(const hr_pairs *setting) {
    return setting->count > 1 ? hr_pairs_text(setting) : hr_setting_text(setting);
}

static void add_outcome(GPtrArray *outcomes, const hr_ranking *ranking, const hr_group *group,
                        const hr_grid_axis *subject) {
    g_autofree char *claim = claim_of(ranking, subject);
    const char *next = hr_axis_of(subject, ranking->next);
    outcome *one = HR_FIND(outcome, each, outcomes, g_str_equal(each->claim, claim));
    if (!one) {
        one = g_new(outcome, 1);
        *one = (outcome){g_steal_pointer(&claim), g_ptr_array_new_with_free_func(g_free),
                         .next = next};
        g_ptr_array_add(outcomes, one);
    }
    g_ptr_array_add(one->settings, setting_phrase(&group->setting));
    hr_factors_add(&one->margins, ranking->leaders == 1 ? ranking->margin : NAN);
    one->next = g_strcmp0(one->next, next) == 0 ? next : NULL;
}

static void append_outcome(GString *out, const outcome *one, unsigned setting_count,
                           unsigned group_count) {
    unsigned count = one->settings->len;
    if (count > 1 && count == setting_count) {
        g_string_append_printf(out, count == 2 ? "in both" : "in all %u", count);
        g_string_append(out, count < group_count ? " comparable settings, " : " settings, ");
    } else if (count > MOST_SETTINGS_NAMED) {
        g_string_append_printf(out, "in %u of %u settings, ", count, setting_count);
    } else if (group_count > 1) {
        for (unsigned i = 0; i < count; i++) {
            g_string_append_printf(out, "%swith %s", i ? " and " : "",
                                   (char *)one->settings->pdata[i]);
        }
        g_string_append(out, ", ");
    }
    g_string_append(out, one->claim);
    if (one->margins.count == count) {
        hr_append_factors(g_string_append(out, " ("), one->margins);
        g_string_append_printf(out, " ahead of %s)", one->next ? one->next : "the next");
    }
}

void hr_add_best_finding(hr_document *document, const hr_grid *benchmark, const hr_metric *metric) {
    g_autoptr(GPtrArray) groups = hr_grid_groups(benchmark, benchmark->subject, NULL);
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func(free_outcome);
    unsigned ranked = 0;
    bool certain = true;
    bool partial = false;
    HR_EACH(const hr_group, group, groups) {
        g_auto(hr_ranking) ranking = hr_rank(group->cells, metric);
        if (ranking.cells->len >= 2) {
            add_outcome(outcomes, &ranking, group, benchmark->subject);
            ranked++;
            certain = certain && ranking.has_intervals;
            partial = partial || ranking.cells->len < group->cells->len;
        }
    }
    if (ranked == 0) {
        return;
    }
    HR_SORT(outcome, one, outcomes, -(double)one->settings->len);
    g_autoptr(GString) sentence = g_string_new(metric->title);
    g_string_append(sentence, partial ? " (among those with a figure): " : ": ");
    for (unsigned i = 0; i < MIN(outcomes->len, MOST_OUTCOMES); i++) {
        append_outcome(g_string_append(sentence, i ? "; " : ""), outcomes->pdata[i], ranked,
                       groups->len);
    }
    hr_document_add(document, HR_BLOCK_ITEM, "%s.%s%s", sentence->str,
                    outcomes->len > MOST_OUTCOMES ? " The table below has the other settings." : "",
                    certain ? "" : " Some figures have no interval, so a lead may be noise.");
}
