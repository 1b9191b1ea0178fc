#include "gate/budgets.h"

#include "compare/judge.h"

#include <math.h>

void hr_check_cell_budgets(hr_comparison *comparison, const hr_pairs *budgets, const hr_cell *cell,
                           const GPtrArray *samples) {
    for (size_t i = 0; i < budgets->count; i++) {
        hr_judge_budget(comparison, cell, samples, budgets->items[i].name,
                        g_ascii_strtod(budgets->items[i].value, NULL));
    }
}

static bool was_checked(const hr_comparison *comparison, const char *metric_name) {
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const hr_judgement *judgement = comparison->judgements->pdata[i];
        if (!isnan(judgement->budget) && g_str_equal(judgement->metric->name, metric_name)) {
            return true;
        }
    }
    return false;
}

void hr_check_budgets_were_measured(hr_comparison *comparison, const hr_pairs *budgets) {
    for (size_t i = 0; i < budgets->count; i++) {
        const char *name = budgets->items[i].name;
        if (!was_checked(comparison, name)) {
            const hr_metric *metric = hr_metric_find(name);
            hr_judgement *judgement =
                hr_comparison_add(comparison, &(hr_cell){.benchmark = "*"},
                                  metric ? metric : hr_metric_define(name, "", HR_BETTER_NEITHER));
            judgement->budget = g_ascii_strtod(budgets->items[i].value, NULL);
            judgement->note = g_strdup("it has a budget, but no cell measured it");
        }
    }
}

bool hr_check_stored_budgets(hr_store *store, const GPtrArray *cells, const hr_pairs *budgets,
                             hr_comparison *comparison, GError **error) {
    for (guint i = 0; i < cells->len; i++) {
        const hr_cell *cell = cells->pdata[i];
        g_autoptr(GPtrArray) samples = hr_store_load_samples(store, cell, error);
        if (!samples) {
            return false;
        }
        hr_check_cell_budgets(comparison, budgets, cell, samples);
    }
    hr_check_budgets_were_measured(comparison, budgets);
    return true;
}
