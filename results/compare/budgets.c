#include "compare/budgets.h"

#include "support/units.h"

static hr_judgement *add(hr_comparison *comparison, const hr_cell *cell, const hr_metric *metric,
                         double budget) {
    hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
    judgement->budget = budget;
    judgement->is_required = true;
    return judgement;
}

static void judge_figure(hr_judgement *judgement, const hr_figure *figure) {
    bool floor = figure->metric->better == HR_BENCH_HIGHER_IS_BETTER;
    bool broken = floor ? figure->median < judgement->budget : figure->median > judgement->budget;
    g_autofree char *limit = NULL;
    g_autofree char *beside = NULL;
    hr_format_pair(judgement->budget, broken ? figure->median : NAN, figure->metric->unit, &limit,
                   &beside);
    judgement->verdict = broken ? HR_VERDICT_REGRESSED : HR_VERDICT_UNCHANGED;
    judgement->candidate = figure->median;
    judgement->samples = figure->samples;
    judgement->note = g_strdup_printf("%s its budget of %s",
                                      broken ? (floor ? "under" : "over") : "within", limit);
}

/* A cell that was killed has not kept its budgets. Of one that failed, nobody knows. */
static void judge_loss(hr_judgement *judgement, hr_cell_status status) {
    judgement->verdict = status == HR_CELL_FAILED ? HR_VERDICT_UNDECIDED : HR_VERDICT_REGRESSED;
    judgement->note = g_strdup_printf("its status is %s, so it has not kept its budget",
                                      hr_cell_status_name(status));
}

void hr_judge_budgets(hr_comparison *comparison, const GPtrArray *cells, const hr_pairs *budgets,
                      bool is_part) {
    for (const hr_pair *each = budgets->items; each < budgets->items + budgets->count; each++) {
        double budget = g_ascii_strtod(each->value, NULL);
        guint before = comparison->judgements->len;
        HR_EACH(const hr_cell, cell, cells) {
            const hr_figure *figure = hr_cell_figure(cell, each->name);
            if (figure) {
                judge_figure(add(comparison, cell, figure->metric, budget), figure);
            } else if (cell->status != HR_CELL_OK && cell->status != HR_CELL_SKIPPED) {
                judge_loss(add(comparison, cell, hr_metric_named(each->name), budget),
                           cell->status);
            }
        }
        if (comparison->judgements->len == before && !is_part) {
            add(comparison, &hr_every_cell, hr_metric_named(each->name), budget)->note =
                g_strdup("it has a budget, but no cell measured it");
        }
    }
}
