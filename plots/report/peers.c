/* Each of our strategies, and of the user's, against the peers that were measured in the same
 * setting. */
#include "report/sections.h"

#include "charts/rows.h"

enum { MOST_ROWS_IN_A_CHART = 60, MOST_CHARTS = 8 };

typedef struct {
    const hr_grid *benchmark;
    const hr_grid_axis *strategies;
    const hr_group *group;
    const hr_metric *metric;
    const hr_cell *ours;
    const hr_cell *peer;
} match;

typedef struct {
    hr_table *to_best;
    hr_table *to_each;
    GArray *rows; /* hr_row: the main metrics against the best peer */
} tally;

static bool is_peer(const hr_cell *cell) {
    return hr_strategy_of(cell) && hr_strategy_of(cell)->role == HR_ROLE_PEER;
}

/* Above 1 when ours is better. */
static hr_measurement advantage(const match *pair) {
    const hr_figure *ours = hr_figure_of(pair->ours, pair->metric);
    const hr_figure *peer = hr_figure_of(pair->peer, pair->metric);
    if (ours->median <= 0 || peer->median <= 0) {
        return HR_BARE_VALUE(NAN);
    }
    return pair->metric->better == HR_BENCH_HIGHER_IS_BETTER ? hr_figure_ratio(ours, peer)
                                                             : hr_figure_ratio(peer, ours);
}

static void add_match(hr_table *table, const match *pair) {
    hr_table_add_text(table, pair->benchmark->name);
    hr_table_take_text(table, hr_setting_text(&pair->group->setting));
    hr_table_add_text(table, pair->metric->name);
    const hr_cell *cells[] = {pair->ours, pair->peer};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        hr_table_add_text(table, hr_axis_of(pair->strategies, cells[i]));
        hr_table_add_measurement(table, hr_measured(cells[i], pair->metric), pair->metric->unit);
    }
    hr_table_add_measurement(table, advantage(pair), HR_UNIT_RATIO);
}

static void add_row(tally *found, const match *pair) {
    hr_measurement ratio = advantage(pair);
    if (isnan(ratio.value)) {
        return;
    }
    g_autofree char *setting = hr_setting_text(&pair->group->setting);
    const char *strategy = hr_axis_of(pair->strategies, pair->ours);
    g_autofree char *heading =
        g_strdup_printf("%s: %s%s%s", pair->benchmark->name, pair->metric->name,
                        *setting ? " of " : "", *setting ? strategy : "");
    g_autofree char *factor = hr_format_quantity(ratio.value, HR_UNIT_RATIO);
    g_autofree char *note =
        g_strdup_printf("%s %s", factor, hr_axis_of(pair->strategies, pair->peer));
    hr_rows_add(found->rows, (hr_row){heading, *setting ? setting : strategy, ratio, note,
                                      hr_cell_style(pair->ours, NULL)});
}

static void add_matches(tally *found, match pair) {
    g_autoptr(GPtrArray) peers = HR_FILTER(hr_cell, cell, pair.group->cells, is_peer(cell));
    g_auto(hr_ranking) ranking = hr_rank(peers, pair.metric);
    for (unsigned i = 0; i < ranking.cells->len; i++) {
        pair.peer = ranking.cells->pdata[i];
        add_match(i == 0 ? found->to_best : found->to_each, &pair);
        if (i == 0 && pair.metric == pair.benchmark->metrics->pdata[0]) {
            add_row(found, &pair);
        }
    }
}

static void add_metric(tally *found, match pair, const GPtrArray *groups) {
    const GPtrArray *names = pair.strategies->values;
    for (unsigned i = 0; i < names->len; i++) {
        for (unsigned j = 0; j < groups->len; j++) {
            pair.group = groups->pdata[j];
            pair.ours = hr_find_cell(pair.group->cells, pair.strategies, names->pdata[i]);
            if (hr_figure_of(pair.ours, pair.metric) && !is_peer(pair.ours)) {
                add_matches(found, pair);
            }
        }
    }
}

static void add_benchmark(tally *found, const hr_grid *benchmark) {
    const hr_grid_axis *strategies = hr_grid_find_axis(benchmark, HR_STRATEGY_AXIS);
    if (!strategies) {
        return;
    }
    g_autoptr(GPtrArray) groups = hr_grid_groups(benchmark, strategies, NULL);
    g_autoptr(GPtrArray) metrics = g_ptr_array_copy(benchmark->metrics, NULL, NULL);
    g_ptr_array_add(metrics, (void *)HR_METRIC(pause_max));
    HR_EACH(const hr_metric, metric, metrics) {
        if (metric->better != HR_BENCH_NEITHER_IS_BETTER) {
            add_metric(found, (match){benchmark, strategies, .metric = metric}, groups);
        }
    }
}

static void add_charts(hr_document *document, const GArray *rows) {
    const hr_ruler ruler = {"Right of 1×, the strategy is better than the peer", HR_UNIT_RATIO,
                            .kind = HR_RULER_LOGARITHMIC};
    unsigned pages = (rows->len + MOST_ROWS_IN_A_CHART - 1) / MOST_ROWS_IN_A_CHART;
    for (unsigned page = 0; page < MIN(pages, MOST_CHARTS); page++) {
        hr_row_range span = hr_page_range("settings", rows->len, page, pages);
        hr_chart *chart = hr_chart_new("Ratio to the best peer", span.text);
        hr_chart_draw_rows(chart, ruler, &g_array_index(rows, hr_row, span.first), span.count);
        hr_document_add_chart(document, chart,
                              "Each benchmark's main metric, with the ratio's 95% interval and the "
                              "peer that was best in that setting.");
    }
}

static hr_table *new_table(const char *peer) {
    return hr_table_new("benchmark", "setting", "metric", "strategy", "its figure", peer,
                        "peer's figure", "ratio", NULL);
}

void hr_report_add_peers(const hr_report *report) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    tally found = {new_table("best peer"), new_table("peer"), rows};
    for (unsigned i = 0; i < report->benchmarks->len; i++) {
        add_benchmark(&found, report->benchmarks->pdata[i]);
    }
    hr_document *document = report->document;
    hr_document_add(document, HR_BLOCK_SECTION, "Against the peers");
    add_charts(document, rows);
    hr_document_add_table(document, found.to_best,
                          "Ratios to the best peer in each setting. Above 1×, the strategy is "
                          "better; below it, the peer is.");
    hr_document_add_table(document, found.to_each, "Ratios to the other peers.");
}
