/* The store's runs over time: the series that changed, and then others as room allows. */
#include "report/sections.h"

#include "formats/verdicts.h"
#include "report/views.h"

enum { FEWEST_RUNS = 4, MOST_CHANGED_CHARTS = 24, FEWEST_CHARTS = 6, TICKS = 6, MOST_MARKERS = 60 };

static const hr_change *change_at(const hr_series *series, unsigned index) {
    return &g_array_index(series->changes, hr_change, index);
}

static void add_level(hr_curve *levels, double x, double level) {
    hr_curve_add(levels, (hr_point){.x = x, .y = HR_BARE_VALUE(level)});
}

static void add_changes(hr_lines *lines, const hr_series *series) {
    hr_curve *levels =
        hr_lines_add(lines, "level", (hr_style){HR_BLACK, HR_NO_MARKER, true}, HR_SHAPE_LINE);
    add_level(levels, 0, change_at(series, 0)->before);
    HR_EACH(const hr_change, change, series->changes) {
        add_level(levels, (double)change->index - 0.5, change->before);
        add_level(levels, (double)change->last_index - 0.5, change->after);
        bool worse = change->regression;
        hr_style style = {worse ? HR_VERMILION : HR_GREEN, worse ? HR_SQUARE : HR_DIAMOND, false};
        style.colour = change->moved ? HR_BLACK : style.colour;
        const char *name = change->moved ? "moved" : worse ? "regression" : "improvement";
        add_level(hr_lines_curve(lines, name, style, HR_SHAPE_MARKERS), (double)change->index,
                  change->after);
    }
    add_level(levels, series->values->len - 1, change_at(series, series->changes->len - 1)->after);
}

static hr_chart *chart_of(const hr_history *history, const hr_series *series) {
    unsigned count = series->values->len;
    g_auto(hr_lines)
        lines = {.x = {.title = "Runs, oldest first", .kind = HR_RULER_TIGHT},
                 .y = {series->metric->title, series->metric->unit, .kind = HR_RULER_TIGHT},
                 .plot_height = 220};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    hr_style style = hr_cell_style(series->cell, NULL);
    style.dashed = false;
    hr_curve *curve =
        hr_lines_add(&lines, series->changes->len ? "measured" : "", style, HR_SHAPE_LINE);
    for (unsigned i = 0; i < count; i++) {
        const hr_run *run = hr_history_run_at(history, series, i);
        bool by_commit = hr_pairs_get(&run->facts, HR_PLACE_FACT);
        g_ptr_array_add(names, by_commit ? hr_run_short_commit(run) : hr_run_date(run));
        hr_curve_add(curve, (hr_point){.x = i,
                                       .y = HR_BARE_VALUE(g_array_index(series->values, double, i)),
                                       .label = names->pdata[i],
                                       .unmarked = count > MOST_MARKERS});
        if (i % ((count + TICKS - 1) / TICKS) == 0) {
            g_autofree char *tick = g_strndup(names->pdata[i], strlen("2000-01-01"));
            hr_ruler_add_tick(&lines.x, i, tick);
        }
    }
    if (series->changes->len) {
        add_changes(&lines, series);
    }
    g_autofree char *phrase = hr_metric_phrase(series->metric);
    g_autofree char *title = g_strdup_printf("%s: history of %s", series->cell->benchmark, phrase);
    g_autofree char *setting = hr_setting_text(&series->cell->axes);
    g_autofree char *machine = hr_history_machine_text(history, series);
    g_autofree char *subtitle =
        history->machines->len > 1 || history->conditions_differ
            ? g_strdup_printf("%s%son %s", setting, *setting ? ", " : "", machine)
            : g_strdup(setting);
    return hr_chart_draw_lines(hr_chart_new(title, subtitle), &lines);
}

static void add_rows(hr_table *table, const hr_history *history, const hr_series *series) {
    HR_EACH(const hr_change, change, series->changes) {
        const hr_run *run = hr_history_run_at(history, series, change->index);
        hr_table_take_text(table, hr_cell_title(series->cell));
        hr_table_add_text(table, series->metric->name);
        hr_table_take_text(table, hr_run_date(run));
        hr_table_take_text(table, hr_history_change_title(history, series, change));
        hr_table_add_change(table, series, change);
        hr_table_add_text(table, hr_change_kind(change));
        hr_table_take_text(table, hr_change_state_and_reason(change));
    }
}

/* 3 with an open regression, 2 with any change, 1 for a steady cost, and 0 for the rest. */
static int interest_of(const hr_series *series) {
    if (HR_FIND(hr_change, change, series->changes, hr_change_is_open(change))) {
        return 3;
    }
    return series->changes->len
               ? 2
               : series->metric == HR_METRIC(time) && series->values->len >= FEWEST_RUNS;
}

static void add_history(hr_document *document, const hr_history *history) {
    hr_document_add(document, HR_BLOCK_SECTION, "History");
    hr_table *table = hr_table_new("cell", "metric", "first seen", "between", "before", "after",
                                   "change", "kind", "state", NULL);
    unsigned charts = 0;
    for (int interest = 3; interest > 0; interest--) {
        HR_EACH(const hr_series, series, history->series) {
            if (interest_of(series) != interest) {
                continue;
            }
            add_rows(table, history, series);
            if (series->metric != hr_metric_status() &&
                charts < (interest > 1 ? MOST_CHANGED_CHARTS : FEWEST_CHARTS)) {
                charts++;
                hr_document_add_chart(document, chart_of(history, series),
                                      interest > 1
                                          ? "One figure for each run, and the levels between "
                                            "change points. The axis does not start at zero."
                                          : "No change point. The axis does not start at zero.");
            }
        }
    }
    hr_document_add_table(document, table, "Change points, open regressions first.");
}

bool hr_report_add_history(const hr_report *report, GError **error) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(report->store, error);
    if (!runs || runs->len < FEWEST_RUNS) {
        return runs != NULL;
    }
    g_autoptr(hr_history) history = hr_history_load(report->store, error);
    if (history) {
        add_history(report->document, history);
    }
    return history != NULL;
}
