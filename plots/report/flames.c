/* A differential flame graph for each regression of a gate, in each metric that explains it. */
#include "report/sections.h"

#include "charts/flame.h"
#include "formats/verdicts.h"

enum { MOST_GRAPHS = 60 };

static void add_stacks(hr_flame *flame, const GArray *profile, const hr_metric *metric,
                       bool is_candidate) {
    HR_EACH(const hr_cost, cost, profile) {
        if (cost->metric == metric && cost->value > 0) {
            g_autofree char *stack =
                g_strconcat(cost->callers, cost->place.function, "\n", cost->callees, NULL);
            hr_flame_add(flame, stack, is_candidate ? 0 : cost->value,
                         is_candidate ? cost->value : 0);
        }
    }
}

/* A metric that is zero has no rows, so only a cause tells it from an absent one. */
static bool explains(const hr_judgement *judgement, const hr_metric *metric, double baseline) {
    return HR_FIND(hr_cause, cause, judgement->causes, cause->metric == metric) ||
           (baseline > 0 && (!judgement->causes || metric == judgement->metric));
}

static void add_graph(hr_document *document, const char *title, const GArray *baseline,
                      const GArray *candidate, const hr_metric *metric) {
    g_autoptr(hr_flame) flame = hr_flame_new();
    add_stacks(flame, baseline, metric, false);
    add_stacks(flame, candidate, metric, true);
    g_autofree char *before = NULL;
    g_autofree char *after = NULL;
    hr_format_pair(hr_profile_total(baseline, metric), hr_profile_total(candidate, metric),
                   metric->unit, &before, &after);
    g_autofree char *subtitle = g_strdup_printf("%s → %s in one operation", before, after);
    hr_document_add_chart(
        document, hr_chart_draw_flame(hr_chart_new(title, subtitle), flame, metric->unit),
        "Each function stands on its caller, and is as wide as what it and its callees spend. Its "
        "coloured part is the change. Point at one for its figures.");
}

/* `titles` holds those of the graphs so far, as a cell may have several regressions. */
static bool add_regression(const hr_report *report, const hr_comparison *gate,
                           const hr_judgement *judgement, GHashTable *titles, GError **error) {
    const hr_run *run = report->summary->run;
    g_autoptr(GArray) baseline =
        hr_store_load_judged_profile(report->store, run, judgement, false, error);
    g_autoptr(GArray) candidate =
        baseline ? hr_store_load_judged_profile(report->store, run, judgement, true, error) : NULL;
    if (!candidate) {
        return false;
    }
    g_autofree char *cell = hr_judgement_title(judgement);
    HR_EACH(const hr_judgement, time, gate->judgements) {
        g_autofree char *its_cell =
            time->metric == HR_METRIC(time) ? hr_judgement_title(time) : NULL;
        if (g_strcmp0(its_cell, cell) == 0) {
            hr_judgement_fit_profiles(time, baseline, candidate);
        }
    }
    g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < candidate->len; i++) {
        const hr_metric *metric = g_array_index(candidate, hr_cost, i).metric;
        if (!g_hash_table_add(metrics, (void *)metric)) {
            continue;
        }
        double before = hr_profile_total(baseline, metric);
        g_autofree char *title = g_strdup_printf("%s: %s by function", cell, metric->name);
        if (hr_profile_total(candidate, metric) > fmax(before, 0) &&
            explains(judgement, metric, before) && g_hash_table_add(titles, g_strdup(title))) {
            add_graph(report->document, title, baseline, candidate, metric);
        }
    }
    return true;
}

bool hr_report_add_flames(const hr_report *report, const hr_comparison *gate, GError **error) {
    g_autoptr(GHashTable) titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) rows = hr_comparison_rows(gate);
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "Flame graphs");
    HR_EACH(const hr_verdict_row, row, rows) {
        if (row->lead->verdict != HR_VERDICT_REGRESSED) {
            break;
        }
        if (g_hash_table_size(titles) >= MOST_GRAPHS) {
            hr_document_add(report->document, HR_BLOCK_PARAGRAPH,
                            "The other regressions have no graph here. For theirs, gate them "
                            "apart with --filter.");
            break;
        }
        hr_judgement explained = *row->lead;
        explained.causes = (GArray *)hr_verdict_row_causes(row);
        if (!add_regression(report, gate, &explained, titles, error)) {
            return false;
        }
    }
    return true;
}
