#include "compare/budgets.h"

#include "support/units.h"

static hr_judgement *add(hr_comparison *comparison, const hr_cell *cell, const hr_metric *metric,
                         double budget) {
    hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
    judgement->budget = budget;
    return judgement;
}

static void judge_figure(hr_judgement *judgement, const hr_figure *figure) {
    bool floor = figure->metric->better == HR_BENCH_HIGHER_IS_BETTER;
    bool broken = floor ? figure->median < judgement->budget : figure->median > judgement->budget;
    g_autofree char *limit = hr_format_quantity(judgement->budget, figure->metric->unit);
    judgement->verdict = broken ? HR_VERDICT_REGRESSED : HR_VERDICT_UNCHANGED;
    judgement->candidate = figure->median;
    judgement->samples = figure->samples;
    judgement->note = g_strdup_printf("%s its budget of %s",
                                      broken ? (floor ? "under" : "over") : "within", limit);
}

void hr_judge_budgets(hr_comparison *comparison, const GPtrArray *cells, const hr_pairs *budgets) {
    for (const hr_pair *each = budgets->items; each < budgets->items + budgets->count; each++) {
        double budget = g_ascii_strtod(each->value, NULL);
        const hr_metric *metric =
            hr_metric_find(each->name)
                ?: hr_metric_define(each->name, "", HR_BENCH_NEITHER_IS_BETTER);
        guint before = comparison->judgements->len;
        for (guint i = 0; i < cells->len; i++) {
            const hr_figure *figure = hr_cell_figure(cells->pdata[i], each->name);
            if (figure) {
                judge_figure(add(comparison, cells->pdata[i], figure->metric, budget), figure);
            }
        }
        if (comparison->judgements->len == before) {
            add(comparison, &(hr_cell){.benchmark = "*"}, metric, budget)->note =
                g_strdup("it has a budget, but no cell measured it");
        }
    }
}
