#include "report/sections.h"

enum { MOST_BENCHMARKS_IN_WORDS = 60 };

static bool is_ranked(const hr_grid *benchmark, const hr_metric *metric) {
    return benchmark->subject && metric->better != HR_BENCH_NEITHER_IS_BETTER;
}

static void add_absences(hr_document *document, const hr_grid *benchmark, hr_cell_status status) {
    g_autoptr(GPtrArray) cells = HR_FILTER(hr_cell, cell, benchmark->cells, cell->status == status);
    if (cells->len == 0) {
        return;
    }
    g_auto(hr_pairs) shared = {0};
    HR_EACH(const hr_grid_axis, varying, benchmark->axes) {
        g_autoptr(hr_grid_axis) axis = hr_grid_axis_new(cells, varying->name);
        if (axis->values->len == 1 && !hr_find_cell(cells, axis, NULL)) {
            hr_pairs_set(&shared, axis->name, axis->values->pdata[0]);
        }
    }
    g_autofree char *setting = hr_setting_text(&shared);
    const char *reason = hr_absence(cells->pdata[0], HR_METRIC(time));
    hr_document_add(document, HR_BLOCK_ITEM, "%c%s: %u of %u cells%s%s.", g_ascii_toupper(*reason),
                    reason + 1, cells->len, benchmark->cells->len,
                    !*setting        ? ""
                    : cells->len > 1 ? ", all with "
                                     : ", with ",
                    setting);
}

static void add_figures(hr_document *document, const hr_grid *benchmark) {
    g_autoptr(GString) sentence = g_string_new(NULL);
    for (unsigned i = 0; i < benchmark->metrics->len; i++) {
        const hr_metric *metric = benchmark->metrics->pdata[i];
        const hr_figure *figure = hr_figure_of(benchmark->cells->pdata[0], metric);
        g_autofree char *value = hr_format_quantity(figure->median, metric->unit);
        g_string_append_printf(sentence, "%s%s is %s.", i ? " " : "", metric->title, value);
    }
    if (sentence->len) {
        hr_document_add(document, HR_BLOCK_ITEM, "%s", sentence->str);
    }
}

/* The axis with the most values, but for the subject. */
static const hr_grid_axis *longest_axis(const hr_grid *benchmark) {
    return HR_HIGHEST(hr_grid_axis, axis, benchmark->axes,
                      axis == benchmark->subject ? NAN : (double)axis->values->len);
}

/* The main metric is held against every axis. The others are held against the longest, where a
 * ranking does not tell their story. */
static bool has_story(const hr_grid *benchmark, const hr_metric *metric, const hr_grid_axis *axis) {
    bool main = metric == benchmark->metrics->pdata[0];
    bool own = metric->family == HR_FAMILY_OWN;
    bool several = axis->values->len > 2;
    bool probes = several && !axis->numbers && g_ascii_isdigit(*(char *)axis->values->pdata[0]);
    const hr_grid_axis *longest = longest_axis(benchmark);
    if (axis == benchmark->subject) {
        return !longest && (own || (main && several));
    }
    return main || (axis == longest && (own || probes || !benchmark->subject));
}

static void add_sentences(hr_document *document, const hr_grid *benchmark, unsigned metrics) {
    for (unsigned i = 0; i < metrics; i++) {
        const hr_metric *metric = benchmark->metrics->pdata[i];
        if (is_ranked(benchmark, metric)) {
            hr_add_best_finding(document, benchmark, metric);
        }
        for (unsigned j = 0; j < benchmark->axes->len; j++) {
            if (has_story(benchmark, metric, benchmark->axes->pdata[j])) {
                hr_add_effect_finding(document, benchmark, metric, benchmark->axes->pdata[j]);
            }
        }
    }
}

static void add_ranking_rows(hr_table *table, const hr_grid *benchmark, const hr_metric *metric) {
    g_autoptr(GPtrArray) groups = hr_grid_groups(benchmark, benchmark->subject, NULL);
    HR_EACH(const hr_group, group, groups) {
        g_auto(hr_ranking) ranking = hr_rank(group->cells, metric);
        if (ranking.cells->len == 0 ||
            (ranking.cells->len == 1 && metric != benchmark->metrics->pdata[0])) {
            continue;
        }
        void **cells = ranking.cells->pdata;
        g_autoptr(GString) ties = g_string_new(ranking.has_intervals ? "" : "(no interval)");
        for (unsigned j = 1; j < ranking.leaders; j++) {
            g_string_append_printf(ties, "%s%s", j > 1 ? ", " : "",
                                   hr_axis_of(benchmark->subject, cells[j]));
        }
        hr_table_add_text(table, benchmark->name);
        hr_table_take_text(table, hr_setting_text(&group->setting));
        hr_table_add_text(table, metric->name);
        hr_table_add_text(table, hr_axis_of(benchmark->subject, cells[0]));
        hr_table_add_measurement(table, hr_measured(cells[0], metric), metric->unit);
        hr_table_add_text(table, ties->str);
        hr_table_add_text(table, hr_axis_of(benchmark->subject, ranking.next));
        hr_table_add_quantity(table, ranking.margin, HR_UNIT_RATIO);
    }
}

static void add_overall_range(const hr_report *report) {
    const hr_metric *metric = report->summary->metrics->pdata[0];
    const GPtrArray *cells = report->summary->cells;
    const hr_cell *ends[] = {HR_HIGHEST(hr_cell, cell, cells, -hr_measured(cell, metric).value),
                             HR_HIGHEST(hr_cell, cell, cells, hr_measured(cell, metric).value)};
    if (ends[0] == ends[1]) {
        return;
    }
    g_autoptr(GString) sentence = g_string_new(metric->title);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autofree char *value =
            hr_format_quantity(hr_measured(ends[i], metric).value, metric->unit);
        g_autofree char *title = hr_cell_title(ends[i]);
        g_string_append_printf(sentence, " %s %s (%s)", i ? "to" : "ranges from", value, title);
    }
    hr_document_add(report->document, HR_BLOCK_ITEM, "%s.", sentence->str);
}

void hr_report_add_findings(const hr_report *report) {
    hr_document *document = report->document;
    hr_document_add(document, HR_BLOCK_SECTION, "Findings");
    unsigned count = report->benchmarks->len;
    bool detailed = count <= HR_MOST_DETAILED_BENCHMARKS;
    if (!detailed && report->summary->metrics->len) {
        add_overall_range(report);
    }
    hr_table *table = hr_table_new("benchmark", "setting", "metric", "best", "figure", "tied with",
                                   "next", "ahead by", NULL);
    for (unsigned i = 0; i < count; i++) {
        const hr_grid *benchmark = report->benchmarks->pdata[i];
        unsigned metrics = detailed ? benchmark->metrics->len : MIN(benchmark->metrics->len, 1);
        if (count <= MOST_BENCHMARKS_IN_WORDS) {
            hr_document_add(document, HR_BLOCK_SUBSECTION, "%s", benchmark->name);
            if (benchmark->cells->len == 1 && detailed) {
                add_figures(document, benchmark);
            }
            add_sentences(document, benchmark, metrics);
            for (hr_cell_status status = HR_CELL_OK + 1; hr_cell_status_names[status]; status++) {
                add_absences(document, benchmark, status);
            }
        }
        for (unsigned j = 0; j < metrics; j++) {
            if (is_ranked(benchmark, benchmark->metrics->pdata[j])) {
                add_ranking_rows(table, benchmark, benchmark->metrics->pdata[j]);
            }
        }
    }
    hr_document_add(document, HR_BLOCK_SUBSECTION, "The best for each setting");
    hr_document_add_table(
        document, table,
        "Cells are compared only when their other axes agree. They tie when their "
        "95% intervals overlap, or they differ by less than the meter resolves.");
}
