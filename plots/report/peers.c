/* Each of our strategies against the peers that were measured in the same setting. */
#include "report/sections.h"

#include "charts/rows.h"

enum { MOST_ROWS_DRAWN = 60 };

typedef struct {
    const hr_grid *benchmark;
    const hr_group *group;
    const hr_metric *metric;
    const hr_cell *ours;
    const hr_cell *peer;
} match;

typedef struct {
    hr_sheet *to_best;
    hr_sheet *to_each;
    GArray *rows; /* hr_row: the main metrics against the best peer */
    GStringChunk *text;
} tally;

static const char *strategy_of(const hr_cell *cell) {
    return hr_pairs_get(&cell->axes, HR_STRATEGY_AXIS);
}

/* Above 1 when ours is better. */
static hr_estimate advantage(const match *pair) {
    const hr_figure *ours = hr_figure_of(pair->ours, pair->metric);
    const hr_figure *peer = hr_figure_of(pair->peer, pair->metric);
    if (ours->median <= 0 || peer->median <= 0) {
        return HR_BARE_VALUE(NAN);
    }
    hr_ratio ratio = pair->metric->better == HR_BETTER_HIGHER ? hr_figure_ratio(ours, peer)
                                                              : hr_figure_ratio(peer, ours);
    return (hr_estimate){ratio.ratio, ratio.ci_low, ratio.ci_high};
}

static void add_match(hr_sheet *sheet, const match *pair) {
    hr_sheet_add_text(sheet, pair->benchmark->name);
    hr_sheet_add(sheet, (hr_entry){hr_setting_text(&pair->group->setting), NULL, NAN});
    hr_sheet_add_text(sheet, pair->metric->name);
    const hr_cell *cells[] = {pair->ours, pair->peer};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        hr_sheet_add_text(sheet, strategy_of(cells[i]));
        hr_sheet_add_interval(sheet, hr_figure_interval(hr_figure_of(cells[i], pair->metric)),
                              pair->metric->unit);
    }
    hr_sheet_add_interval(sheet, advantage(pair), HR_UNIT_RATIO);
}

static void add_row(tally *found, const match *pair) {
    hr_estimate ratio = advantage(pair);
    if (isnan(ratio.value)) {
        return;
    }
    g_autofree char *setting = hr_setting_text(&pair->group->setting);
    g_autofree char *heading = g_strdup_printf("%s: %s", pair->benchmark->name, pair->metric->name);
    g_autofree char *label =
        g_strdup_printf("%s%s%s", strategy_of(pair->ours), *setting ? ", " : "", setting);
    g_autofree char *factor = hr_format_value(ratio.value, HR_UNIT_RATIO);
    g_autofree char *note = g_strdup_printf("%s %s", factor, strategy_of(pair->peer));
    hr_row row = {g_string_chunk_insert(found->text, heading),
                  g_string_chunk_insert(found->text, label), ratio,
                  g_string_chunk_insert(found->text, note), hr_cell_style(pair->ours, NULL)};
    g_array_append_val(found->rows, row);
}

static void add_matches(tally *found, match pair) {
    g_auto(hr_ranking) ranking = hr_rank(pair.group->cells, pair.metric);
    g_autoptr(GPtrArray) peers = g_ptr_array_new();
    for (unsigned i = 0; i < ranking.cells->len; i++) {
        if (hr_strategy_is_peer(strategy_of(ranking.cells->pdata[i]))) {
            g_ptr_array_add(peers, ranking.cells->pdata[i]);
        }
    }
    g_auto(hr_ranking) best_first = hr_rank(peers, pair.metric);
    for (unsigned i = 0; i < pair.group->cells->len; i++) {
        pair.ours = pair.group->cells->pdata[i];
        const char *strategy = strategy_of(pair.ours);
        if (!hr_strategy_style(strategy) || hr_strategy_is_peer(strategy) ||
            !hr_figure_of(pair.ours, pair.metric)) {
            continue;
        }
        for (unsigned j = 0; j < peers->len; j++) {
            pair.peer = best_first.cells->pdata[j];
            add_match(j == 0 ? found->to_best : found->to_each, &pair);
            if (j == 0 && pair.metric == pair.benchmark->metrics->pdata[0]) {
                add_row(found, &pair);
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
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    g_ptr_array_extend(metrics, benchmark->metrics, NULL, NULL);
    g_ptr_array_add(metrics, (void *)hr_metric_find("pause_max"));
    for (unsigned i = 0; i < metrics->len; i++) {
        const hr_metric *metric = metrics->pdata[i];
        for (unsigned j = 0; j < groups->len && metric->better != HR_BETTER_NEITHER; j++) {
            add_matches(found, (match){benchmark, groups->pdata[j], .metric = metric});
        }
    }
}

static hr_sheet *new_sheet(const char *peer) {
    return hr_sheet_new("benchmark", "setting", "metric", "strategy", "its figure", peer,
                        "peer's figure", "ratio", NULL);
}

void hr_report_add_peers(const hr_report *report) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    g_autoptr(GStringChunk) text = g_string_chunk_new(1024);
    tally found = {new_sheet("best peer"), new_sheet("peer"), rows, text};
    for (unsigned i = 0; i < report->benchmarks->len; i++) {
        add_benchmark(&found, report->benchmarks->pdata[i]);
    }
    hr_document *document = report->document;
    hr_document_add(document, HR_BLOCK_SECTION, "Against the peers");
    if (rows->len > 0 && rows->len <= MOST_ROWS_DRAWN) {
        hr_chart *chart = hr_chart_new("Ratio to the best peer", "");
        hr_ruler ruler = {"Right of 1×, heaprig's runtime is better", HR_UNIT_RATIO,
                          .kind = HR_RULER_LOGARITHMIC};
        hr_chart_draw_rows(chart, ruler, (const hr_row *)rows->data, rows->len);
        hr_document_add_chart(document, chart,
                              "Each benchmark's main metric, with the ratio's 95% interval and the "
                              "peer that was best in that setting.");
    }
    hr_document_add_sheet(document, found.to_best,
                          "Ratios to the best peer in each setting. Above 1×, heaprig's runtime is "
                          "better; below it, the peer is.");
    hr_document_add_sheet(document, found.to_each, "Ratios to the other peers.");
}
