#include "compare/coverage.h"

#include "compare/judge.h"

#include <math.h>

/* From each cell whose verdicts on its speed are all undecided to the first of them. */
static GHashTable *find_unsure_cells(const hr_comparison *comparison) {
    GHashTable *unsure = g_hash_table_new(NULL, NULL);
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = comparison->judgements->len; i-- > 0;) {
            hr_judgement *judgement = comparison->judgements->pdata[i];
            if (!hr_is_speed(judgement->metric) || !isnan(judgement->budget)) {
                continue;
            }
            if (pass == 0) {
                g_hash_table_insert(unsure, (void *)judgement->cell, judgement);
            } else if (judgement->verdict != HR_VERDICT_UNDECIDED) {
                g_hash_table_remove(unsure, judgement->cell);
            }
        }
    }
    return unsure;
}

static void judge_claims(hr_comparison *comparison, const GPtrArray *cells, bool may_skip) {
    g_autoptr(GHashTable) unsure = find_unsure_cells(comparison);
    g_autoptr(GHashTable) answered = g_hash_table_new(g_str_hash, g_str_equal);
    HR_EACH(const hr_cell, cell, cells) {
        if (cell->claim && cell->status != HR_CELL_SKIPPED &&
            !g_hash_table_contains(unsure, cell)) {
            g_hash_table_add(answered, cell->claim);
        }
    }
    HR_EACH(const hr_cell, cell, cells) {
        hr_judgement *doubt = g_hash_table_lookup(unsure, cell);
        bool is_named = g_strcmp0(cell->claim, cell->benchmark) == 0;
        bool is_unanswered = cell->claim && !g_hash_table_contains(answered, cell->claim);
        if (doubt) {
            doubt->is_required |= is_named || is_unanswered;
        } else if (cell->status == HR_CELL_SKIPPED && (is_unanswered || (is_named && !may_skip))) {
            hr_comparison_lack(comparison, cell, hr_metric_status(),
                               "the experiment names %s, and this was skipped: %s", cell->claim,
                               cell->message ?: "no reason was given");
        }
    }
}

static void judge_threshold(hr_comparison *comparison, const GPtrArray *cells, const char *name,
                            bool is_part) {
    bool is_measured = is_part;
    HR_EACH(hr_judgement, judgement, comparison->judgements) {
        if (g_str_equal(judgement->metric->name, name) && isnan(judgement->budget)) {
            judgement->is_required = is_measured = true;
        }
    }
    /* The candidate may add it. */
    if (!is_measured && !HR_FIND(hr_cell, cell, cells, hr_cell_figure(cell, name))) {
        hr_comparison_lack(comparison, &hr_every_cell, hr_metric_named(name),
                           "it has a threshold, but no cell measured it");
    }
}

void hr_judge_coverage(hr_comparison *comparison, const GPtrArray *cells,
                       const hr_request *request) {
    if (!HR_FIND(hr_judgement, each, comparison->judgements, isnan(each->budget))) {
        hr_comparison_lack(comparison, &hr_every_cell, hr_metric_status(),
                           request->thresholds
                               ? "the two sides have nothing in common that can be judged"
                               : "no cell could be measured");
    }
    judge_claims(comparison, cells, request->may_skip);
    for (size_t i = 0; request->thresholds && i < request->thresholds->count; i++) {
        judge_threshold(comparison, cells, request->thresholds->items[i].name, request->is_part);
    }
}

void hr_judge_measured(hr_comparison *comparison, const GPtrArray *cells) {
    HR_EACH(const hr_cell, cell, cells) {
        if (cell->status != HR_CELL_SKIPPED) {
            hr_comparison_add(comparison, cell, hr_metric_status())->verdict =
                hr_cell_is_broken(cell) ? HR_VERDICT_UNDECIDED : HR_VERDICT_UNCHANGED;
        }
    }
}
