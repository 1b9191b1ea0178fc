/* What one axis does to a metric, with all the other axes held. */
#include "report/sections.h"

enum { MOST_GROUPS_LISTED = 4, MOST_VALUES_LISTED = 6 };

typedef struct {
    const char *value;
    unsigned pairs;
    unsigned higher, lower;
    hr_factors rises, falls;
    double strength; /* the sum of the clear changes' logarithms */
} effect;

static effect effect_of(const GPtrArray *groups, const hr_metric *metric, const hr_grid_axis *axis,
                        const char *value) {
    effect found = {.value = value};
    HR_EACH(const hr_group, group, groups) {
        const hr_figure *base = hr_figure_of(hr_find_cell(group->cells, axis, axis->base), metric);
        const hr_figure *other = hr_figure_of(hr_find_cell(group->cells, axis, value), metric);
        if (!base || !other || isnan(base->ci_low) || isnan(other->ci_low)) {
            continue;
        }
        found.pairs++;
        if (hr_figures_differ(base, other)) {
            bool higher = other->median > base->median;
            double factor = base->median > 0 ? other->median / base->median : NAN;
            *(higher ? &found.higher : &found.lower) += 1;
            hr_factors_add(higher ? &found.rises : &found.falls, factor);
            found.strength += factor > 0 ? fabs(log(factor)) : 1;
        }
    }
    return found;
}

static void append_change(GString *out, const char *verb, unsigned count, hr_factors factors,
                          unsigned pairs) {
    g_string_append(out, verb);
    if (factors.count == count) {
        hr_append_factors(g_string_append(out, " ("), factors);
        g_string_append_c(out, ')');
    }
    if (pairs > 1) {
        g_string_append_printf(out, " in %u of %u comparisons", count, pairs);
    }
}

static void add_strongest_effect(hr_document *document, const GPtrArray *groups,
                                 const hr_metric *metric, const hr_grid_axis *axis) {
    effect strongest = {0};
    for (unsigned i = 0; axis->base && i < axis->values->len; i++) {
        effect found = effect_of(groups, metric, axis, axis->values->pdata[i]);
        if (!g_str_equal(found.value, axis->base) && found.pairs > 0 &&
            found.strength >= strongest.strength) {
            strongest = found;
        }
    }
    if (strongest.pairs == 0) {
        return;
    }
    g_autoptr(GString) change = g_string_new(NULL);
    if (strongest.higher) {
        append_change(change, "rises", strongest.higher, strongest.rises, strongest.pairs);
    }
    if (strongest.lower) {
        append_change(change, change->len ? " and falls" : "falls", strongest.lower,
                      strongest.falls, strongest.pairs);
    }
    hr_document_add(document, HR_BLOCK_ITEM, "%s %s from %s %s to %s.", metric->title,
                    change->len ? change->str : "shows no clear change", axis->name, axis->base,
                    strongest.value);
}

/* "4, 36, 4 and 4", or NULL if the group has fewer than two figures. */
static char *list_figures(const hr_group *group, const hr_metric *metric,
                          const hr_grid_axis *axis) {
    if (hr_count_measured(group->cells, metric) < 2) {
        return NULL;
    }
    GString *list = g_string_new(NULL);
    g_autoptr(GHashTable) distinct = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < axis->values->len; i++) {
        const hr_cell *cell = hr_find_cell(group->cells, axis, axis->values->pdata[i]);
        const hr_figure *figure = hr_figure_of(cell, metric);
        g_autofree char *text = figure ? hr_format_quantity(figure->median, metric->unit)
                                       : g_strdup(cell ? hr_absence(cell, metric) : "not run");
        g_string_append_printf(list, "%s%s", hr_list_separator(i, axis->values->len), text);
        g_hash_table_add(distinct, g_strdup(text));
        if (i + 1 == axis->values->len && g_hash_table_size(distinct) == 1) {
            g_string_printf(list, "always %s", text);
        }
    }
    return g_string_free(list, FALSE);
}

static void add_listing(hr_document *document, const GPtrArray *groups, const hr_metric *metric,
                        const hr_grid_axis *axis) {
    g_autoptr(GString) figures = g_string_new(NULL);
    HR_EACH(const hr_group, group, groups) {
        g_autofree char *list = list_figures(group, metric, axis);
        g_autofree char *setting = hr_setting_text(&group->setting);
        if (list) {
            g_string_append_printf(figures, "%s%s%s%s", figures->len ? "; " : "", list,
                                   *setting ? " with " : "", setting);
        }
    }
    g_autoptr(GString) values = g_string_new(NULL);
    for (unsigned i = 0; i < axis->values->len; i++) {
        g_string_append_printf(values, "%s%s", hr_list_separator(i, axis->values->len),
                               (char *)axis->values->pdata[i]);
    }
    if (figures->len) {
        hr_document_add(document, HR_BLOCK_ITEM, "%s at %s %s is %s.", metric->title, axis->name,
                        values->str, figures->str);
    }
}

void hr_add_effect_finding(hr_document *document, const hr_grid *benchmark, const hr_metric *metric,
                           const hr_grid_axis *axis) {
    g_autoptr(GPtrArray) groups = hr_grid_groups(benchmark, axis, NULL);
    bool few = metric->family == HR_FAMILY_OWN || !axis->numbers ? groups->len <= MOST_GROUPS_LISTED
                                                                 : groups->len == 1;
    if (few && axis->values->len <= MOST_VALUES_LISTED &&
        (axis->values->len > 2 || metric->family == HR_FAMILY_OWN)) {
        add_listing(document, groups, metric, axis);
    } else if (axis != benchmark->subject) {
        add_strongest_effect(document, groups, metric, axis);
    }
}
