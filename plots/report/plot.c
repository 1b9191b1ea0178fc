#include "report/plot.h"

#include "report/document.h"
#include "report/views.h"
#include "store/store.h"
#include "support/glob.h"
#include "support/text.h"

#define BENCHMARK_AXIS "benchmark"

/* Cairo draws no PNG over 32,767 pixels high, and ours have two for each of these. */
enum { MOST_HEIGHT = 16000 };

static const char *format_of(const char *path, GError **error) {
    static const char *const endings[] = {".svg", ".png", ".pdf"};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(lower, endings[i])) {
            return endings[i] + 1;
        }
    }
    hr_bad_input(error, "-o %s: the name must end in .svg, .png or .pdf", path);
    return NULL;
}

/* `word` may be NULL. */
static bool check_name(const char *option, const char *kind, const char *word, GPtrArray *names,
                       GError **error) {
    if (!word || g_strv_contains(hr_terminated(names), word)) {
        return true;
    }
    g_autofree char *advice = hr_did_you_mean(word, hr_terminated(names));
    return hr_bad_input(error, "%s: this run has no %s \"%s\"; %s", option, kind, word, advice);
}

static const hr_metric *find_metric(const hr_summary *summary, const char *name, GError **error) {
    g_autoptr(GPtrArray) names = HR_MAP(hr_metric, metric, summary->metrics, metric->name);
    const hr_metric *found =
        HR_FIND(hr_metric, metric, summary->metrics, !name || g_str_equal(metric->name, name));
    return found || check_name("--metric", "metric", name ?: "time", names, error) ? found : NULL;
}

static bool apply_condition(GPtrArray *cells, const hr_summary *summary, const char *condition,
                            GError **error) {
    g_auto(GStrv) sides = g_strsplit(condition, "=", 2);
    if (g_strv_length(sides) != 2) {
        return hr_bad_input(error, "--where %s: write AXIS=VALUE, such as cores=2", condition);
    }
    if (!check_name("--where", "axis", g_strstrip(sides[0]), summary->axes, error)) {
        return false;
    }
    g_autoptr(hr_grid_axis) axis = hr_grid_axis_new(summary->cells, sides[0]);
    bool whole = g_ptr_array_find_with_equal_func(axis->values, sides[1], g_str_equal, NULL);
    g_auto(GStrv) values = g_strsplit(sides[1], ",", whole ? 1 : -1);
    for (char **value = values; *value; value++) {
        if (!check_name("--where", axis->name, g_strstrip(*value), axis->values, error)) {
            return false;
        }
    }
    for (unsigned i = cells->len; i-- > 0;) {
        const char *value = hr_axis_of(axis, cells->pdata[i]);
        if (value && !g_strv_contains((const char *const *)values, value)) {
            g_ptr_array_remove_index(cells, i);
        }
    }
    return true;
}

static bool check_glob(const char *glob, const GPtrArray *cells, GError **error) {
    g_autoptr(GPtrArray) names = HR_MAP(hr_cell, cell, cells, cell->benchmark);
    return HR_FIND(char, name, names, hr_glob_matches(glob, name)) ||
           check_name("--benchmark", "benchmark", glob, names, error);
}

static bool is_wanted(const hr_cell *cell, char **globs) {
    while (globs && *globs && !hr_glob_matches(*globs, cell->benchmark)) {
        globs++;
    }
    return !globs || *globs;
}

static GPtrArray *select_cells(const hr_plot_request *request, const hr_summary *summary,
                               GError **error) {
    for (char **glob = request->benchmarks; glob && *glob; glob++) {
        if (!check_glob(*glob, summary->cells, error)) {
            return NULL;
        }
    }
    g_autoptr(GPtrArray) cells =
        HR_FILTER(hr_cell, cell, summary->cells, is_wanted(cell, request->benchmarks));
    for (char **condition = request->where; condition && *condition; condition++) {
        if (!apply_condition(cells, summary, *condition, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&cells);
}

static void add_panels(hr_chart *chart, const hr_grid *benchmark, const hr_metric *metric,
                       const hr_plot_request *request) {
    const hr_grid_axis *series =
        request->series ? hr_grid_find_axis(benchmark, request->series) : benchmark->subject;
    if (!request->x) {
        hr_chart_stack(chart, hr_view_bars((hr_view){benchmark, benchmark->cells, series}, metric,
                                           G_MAXUINT / 2, &(hr_page){0}));
        return;
    }
    g_autoptr(hr_grid_axis) x = hr_grid_axis_new(benchmark->cells, request->x);
    const hr_grid_axis *varying = hr_grid_find_axis(benchmark, request->x);
    series = series == varying && !request->series ? NULL : series;
    g_autoptr(GPtrArray) groups = hr_grid_groups(benchmark, varying, series);
    for (unsigned i = 0; x->values->len && i < groups->len && chart->height <= MOST_HEIGHT; i++) {
        hr_view view = {benchmark, ((const hr_group *)groups->pdata[i])->cells,
                        series || x->numbers ? series : varying};
        if (hr_count_measured(view.cells, metric) > 0) {
            hr_chart_stack(chart, hr_view_sweep(view, metric, x));
        }
    }
}

static hr_chart *make_chart(const hr_plot_request *request, const hr_summary *summary,
                            const GPtrArray *cells, const hr_metric *metric) {
    if (g_strcmp0(request->x, BENCHMARK_AXIS) == 0) {
        return hr_view_overview(cells, metric, "");
    }
    hr_chart *chart = hr_chart_new("", "");
    g_autoptr(GPtrArray) benchmarks = hr_grids_new(cells, summary->axes);
    for (unsigned i = 0; i < benchmarks->len && chart->height <= MOST_HEIGHT; i++) {
        add_panels(chart, benchmarks->pdata[i], metric, request);
    }
    return chart;
}

static bool plot(const hr_plot_request *request, const hr_summary *summary, const char *format,
                 GError **error) {
    hr_cells_spell_out(summary->cells);
    const char *x = g_strcmp0(request->x, BENCHMARK_AXIS) == 0 ? NULL : request->x;
    const hr_metric *metric = find_metric(summary, request->metric, error);
    if (!metric || !check_name("--x", "axis", x, summary->axes, error) ||
        !check_name("--series", "axis", request->series, summary->axes, error)) {
        return false;
    }
    g_autoptr(GPtrArray) cells = select_cells(request, summary, error);
    if (!cells) {
        return false;
    }
    g_autoptr(hr_chart) chart =
        hr_count_measured(cells, metric) ? make_chart(request, summary, cells, metric) : NULL;
    if (!chart || chart->height == 0) {
        return hr_bad_input(error, "none of the chosen cells has a figure for %s%s%s", metric->name,
                            x ? " and the axis " : "", x ? x : "");
    }
    if (chart->height > MOST_HEIGHT) {
        return hr_bad_input(error,
                            "%u cells make too tall a chart; choose fewer with --benchmark GLOB or "
                            "--where AXIS=VALUE",
                            cells->len);
    }
    return hr_chart_publish(chart, request->output, format, error);
}

bool hr_plot_write(const hr_plot_request *request, GError **error) {
    const char *format = format_of(request->output, error);
    g_autoptr(hr_run) run = NULL;
    g_autoptr(hr_store) store = format ? hr_store_open_run(request->run, &run, error) : NULL;
    g_autoptr(hr_summary) summary = store ? hr_summary_load(store, run, error) : NULL;
    return summary && plot(request, summary, format, error);
}
