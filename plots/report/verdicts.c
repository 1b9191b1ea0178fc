/* A gate or a comparison: its verdicts in words, as forest plots and as a table. */
#include "report/sections.h"

#include "charts/rows.h"
#include "formats/verdicts.h"

enum { MOST_ROWS = 40, MOST_SENTENCES = 20 };

static const hr_style verdict_styles[] = {
    [HR_VERDICT_UNCHANGED] = {HR_GREY, HR_CIRCLE, false},
    [HR_VERDICT_MOVED] = {HR_GREY, HR_OPEN_CIRCLE, false},
    [HR_VERDICT_IMPROVED] = {HR_BLUE, HR_DIAMOND, false},
    [HR_VERDICT_UNDECIDED] = {HR_BLACK, HR_OPEN_CIRCLE, false},
    [HR_VERDICT_REGRESSED] = {HR_VERMILION, HR_SQUARE, false},
};

static void add_sentences(hr_document *document, const GArray *rows) {
    unsigned count = 0;
    for (unsigned i = 0; i < rows->len && count < MOST_SENTENCES; i++) {
        const hr_verdict_row *row = &g_array_index(rows, hr_verdict_row, i);
        if (row->lead->verdict == HR_VERDICT_REGRESSED ||
            row->lead->verdict == HR_VERDICT_IMPROVED) {
            count++;
            g_autofree char *text = hr_verdict_row_text(row);
            hr_document_add(document, HR_BLOCK_ITEM, "%s: %s %s.", row->title,
                            row->lead->metric->name, text);
        }
    }
}

static void add_tables(hr_document *document, const GArray *rows) {
    hr_document_add_table(document,
                          hr_verdict_table(rows, HR_VERDICT_REGRESSED, HR_VERDICT_IMPROVED),
                          "What changed, or may have, from the baseline to the candidate.");
    for (unsigned i = 0; i < rows->len; i++) {
        hr_table *causes = hr_cause_table(rows, i);
        if (causes) {
            g_autofree char *caption =
                g_strdup_printf("Why %s regressed.", g_array_index(rows, hr_verdict_row, i).title);
            hr_document_add_table(document, causes, caption);
        }
    }
    hr_document_add_table(document, hr_verdict_table(rows, HR_VERDICT_MOVED, HR_VERDICT_UNCHANGED),
                          "What only moved, or is unchanged.");
}

static void add_forest(hr_document *document, const GPtrArray *judgements,
                       const hr_metric *metric) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    unsigned count = 0;
    HR_EACH(const hr_judgement, judgement, judgements) {
        if (judgement->metric != metric || !isfinite(judgement->ratio) || ++count > MOST_ROWS) {
            continue;
        }
        g_autofree char *change = hr_format_change(judgement->ratio);
        g_autofree char *label = hr_judgement_title(judgement);
        g_autofree char *note =
            g_strdup_printf("%s %s", change, hr_verdict_name(judgement->verdict));
        hr_measurement ratio = {judgement->ratio, judgement->ci_low, judgement->ci_high};
        hr_rows_add(rows, (hr_row){"", label, ratio, note, verdict_styles[judgement->verdict]});
    }
    if (count == 0) {
        return;
    }
    g_autofree char *title = g_strdup_printf("%s: candidate over baseline", metric->title);
    g_autofree char *subtitle =
        count > MOST_ROWS ? g_strdup_printf("%d of %u cells", MOST_ROWS, count) : g_strdup("");
    hr_chart *chart = hr_chart_new(title, subtitle);
    hr_ruler ruler = {metric->better == HR_BENCH_HIGHER_IS_BETTER ? "Left of 1× is worse"
                                                                  : "Right of 1× is worse",
                      HR_UNIT_RATIO, .kind = HR_RULER_LOGARITHMIC};
    hr_chart_draw_rows(chart, ruler, (const hr_row *)rows->data, rows->len);
    hr_document_add_chart(document, chart, "Each ratio with its interval, regressions first.");
}

static void add_items(hr_document *document, const char *prefix, const GPtrArray *texts) {
    for (unsigned i = 0; i < texts->len; i++) {
        hr_document_add(document, HR_BLOCK_ITEM, "%s%s", prefix, (const char *)texts->pdata[i]);
    }
}

void hr_report_add_comparison(hr_document *document, const hr_comparison *comparison) {
    g_autoptr(GPtrArray) judgements = g_ptr_array_new();
    g_ptr_array_extend(judgements, comparison->judgements, NULL, NULL);
    HR_SORT(hr_judgement, each, judgements, -(double)each->verdict); /* regressions first */
    g_autofree char *headline = hr_comparison_headline(comparison);
    hr_document_add(document, HR_BLOCK_SECTION, comparison->paired ? "Gate" : "Comparison");
    hr_document_add(document, HR_BLOCK_PARAGRAPH, "%s against %s. The verdict is %s.",
                    comparison->candidate, comparison->baseline, headline);
    add_items(document, "", comparison->notes);
    g_autoptr(GArray) rows = hr_comparison_rows(comparison);
    g_autoptr(GPtrArray) folds = hr_verdict_folds(rows);
    add_sentences(document, rows);
    add_items(document, "", folds);
    add_items(document, "Only in the candidate: ", comparison->added);
    add_items(document, "Only in the baseline: ", comparison->removed);
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    for (unsigned i = 0; i < rows->len; i++) {
        const hr_judgement *judgement = g_array_index(rows, hr_verdict_row, i).lead;
        const hr_metric *metric = judgement->metric;
        bool wanted = i == 0 || judgement->verdict != HR_VERDICT_UNCHANGED ||
                      metric == HR_METRIC(time) || metric == HR_METRIC(pause_p99) ||
                      metric == HR_METRIC(peak_rss);
        if (wanted && !g_ptr_array_find(drawn, metric, NULL)) {
            g_ptr_array_add(drawn, (void *)metric);
            add_forest(document, judgements, metric);
        }
    }
    add_tables(document, rows);
}
