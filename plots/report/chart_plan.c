/* Which charts a run gets. It depends on the axes and metrics, never on an experiment's name. */
#include "report/sections.h"

#include "charts/rows.h"
#include "report/views.h"

enum {
    MOST_BARS = 42,
    MOST_BARS_ON_PAGES = 84,
    MOST_SERIES = 16,
    LONG_SWEEP = 3,     /* values, from which curves say more than bars */
    FEW_BENCHMARKS = 3, /* up to which each gets more settings and timelines */
    MOST_OVERVIEW_PAGES = 30,
    MOST_CELLS_FOR_ALL_METRICS = 200
};

#define INTERVALS "Whiskers are 95% intervals, which need 6 samples."

typedef struct {
    const hr_report *report;
    const hr_grid *benchmark;
    const hr_metric *main;
    const hr_grid_axis *sweep; /* the longest, if it is long */
    GError **error;            /* is set if the store cannot be read */
    unsigned settings;         /* how many to draw, where a chart holds one */
} plan;

static void add(const plan *self, hr_chart *chart, const char *caption) {
    hr_document_add_chart(self->report->document, chart, caption);
}

/* Those with the most figures first, and otherwise in the experiment's order. */
static GPtrArray *fullest_groups(const plan *self, const hr_grid_axis *free,
                                 const hr_grid_axis *also_free, const hr_metric *metric) {
    GPtrArray *groups = hr_grid_groups(self->benchmark, free, also_free);
    HR_SORT(hr_group, group, groups, -(double)hr_count_measured(group->cells, metric));
    return groups;
}

static hr_view view_of(const plan *self, const GPtrArray *groups, unsigned index,
                       const hr_grid_axis *series) {
    return (hr_view){self->benchmark, ((const hr_group *)groups->pdata[index])->cells, series};
}

/* The subject or else the shortest axis, but never `taken`. */
static const hr_grid_axis *series_beside(const plan *self, const hr_grid_axis *taken) {
    const hr_grid_axis *series =
        self->benchmark->subject
            ?: HR_HIGHEST(hr_grid_axis, axis, self->benchmark->axes,
                          axis == taken ? NAN : -(double)axis->values->len);
    return series && series->values->len <= MOST_SERIES ? series : NULL;
}

static void add_bars(const plan *self, const hr_metric *metric) {
    hr_view view = {self->benchmark, self->benchmark->cells, self->benchmark->subject};
    hr_page page = {0};
    for (bool more = true; more;) {
        hr_chart *chart = hr_view_bars(view, metric, MOST_BARS, &page);
        more = page.left > 0 && page.drawn + page.left <= MOST_BARS_ON_PAGES;
        g_autofree char *caption =
            page.left && !more
                ? g_strdup_printf("%s Another %u cells are in the tables.", INTERVALS, page.left)
                : g_strdup(INTERVALS);
        add(self, chart, caption);
    }
}

/* Whether there are figures at two values of `x`, or at one value of a sweep that lost the rest. */
static bool spans(const GPtrArray *cells, const hr_metric *metric, const hr_grid_axis *x) {
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    HR_EACH(const hr_cell, cell, cells) {
        bool lost = cell->status != HR_CELL_OK && x->values->len >= LONG_SWEEP;
        if (hr_axis_of(x, cell) && (lost || hr_figure_of(cell, metric))) {
            g_hash_table_add(values, (char *)hr_axis_of(x, cell));
        }
    }
    return g_hash_table_size(values) >= 2 && hr_count_measured(cells, metric) > 0;
}

static void add_sweeps(const plan *self, const hr_metric *metric, const hr_grid_axis *x,
                       unsigned most) {
    const hr_grid_axis *series = series_beside(self, x);
    g_autoptr(GPtrArray) groups = fullest_groups(self, x, series, metric);
    g_autofree char *caption =
        groups->len > most
            ? g_strdup_printf("%s This is one of %u settings; heaprig plot draws them all.",
                              INTERVALS, groups->len)
            : g_strdup(INTERVALS);
    for (unsigned i = 0; i < MIN(groups->len, most); i++) {
        hr_view view = view_of(self, groups, i, series);
        if (spans(view.cells, metric, x)) {
            add(self, hr_view_sweep(view, metric, x), caption);
        }
    }
}

static void add_metric(const plan *self, const hr_metric *metric) {
    const hr_grid_axis *subject = self->benchmark->subject;
    bool main = metric == self->main;
    if (!self->sweep || (main && subject && subject->values->len > 5)) {
        add_bars(self, metric);
    }
    HR_EACH(const hr_grid_axis, axis, self->benchmark->axes) {
        if (axis == self->sweep) {
            add_sweeps(self, metric, axis, main ? self->settings : (self->settings + 1) / 2);
        } else if (main && axis->numbers && self->benchmark->cells->len > 2) {
            add_sweeps(self, metric, axis, 1);
        }
    }
}

static void add_featured_metrics(const plan *self) {
    const hr_grid *benchmark = self->benchmark;
    for (unsigned i = 0; benchmark->cells->len > 1 && i < benchmark->metrics->len; i++) {
        add_metric(self, benchmark->metrics->pdata[i]);
    }
}

static void add_throttling(const plan *self) {
    const hr_grid_axis *limit = hr_grid_find_axis(self->benchmark, "cpu_limit");
    if (limit && limit == self->sweep) {
        add_sweeps(self, HR_METRIC(throttled), limit, 1);
        g_autoptr(GPtrArray) groups =
            fullest_groups(self, limit, NULL, HR_METRIC(pause_unthrottled_max));
        add(self, hr_view_stretched_pauses(view_of(self, groups, 0, NULL), limit),
            "The gap between the curves is the kernel's throttling, not the collector.");
    }
}

static void add_heatmap(const plan *self) {
    const hr_grid_axis *cores = hr_grid_find_axis(self->benchmark, "cores");
    const hr_grid_axis *limit = hr_grid_find_axis(self->benchmark, "cpu_limit");
    limit = limit ? limit : hr_grid_find_axis(self->benchmark, "memory_limit");
    if (cores && limit) {
        g_autoptr(GPtrArray) groups = fullest_groups(self, cores, limit, self->main);
        add(self, hr_view_heatmap(view_of(self, groups, 0, cores), self->main, limit),
            "Medians. Darker is more.");
    }
}

static void add_tradeoff(const plan *self) {
    const hr_grid_axis *series = series_beside(self, NULL);
    const hr_metric *cost = hr_grid_features(self->benchmark, HR_METRIC(cpu_time))
                                ? HR_METRIC(cpu_time)
                                : HR_METRIC(time);
    if (series && series == self->benchmark->subject) {
        /* Only the heap trades one for the other; under other axes the work itself differs. */
        const hr_grid_axis *heap = hr_grid_find_axis(self->benchmark, "heap");
        g_autoptr(GPtrArray) groups = fullest_groups(self, series, heap, cost);
        add(self, hr_view_tradeoff(view_of(self, groups, 0, series), cost),
            "Lower left is better. No cell beats a point on the front in both cost and footprint.");
    }
}

static void add_percentiles(const plan *self, const hr_metric *metric, const char *name,
                            const hr_grid_axis *series) {
    g_autoptr(GPtrArray) groups = fullest_groups(self, series, NULL, metric);
    hr_view view = view_of(self, groups, 0, series);
    g_autoptr(GArray) events = g_array_new(FALSE, TRUE, sizeof(hr_events));
    g_array_set_clear_func(events, (GDestroyNotify)hr_events_clear);
    g_array_set_size(events, view.cells->len);
    for (unsigned i = 0; i < view.cells->len; i++) {
        const hr_cell *cell = view.cells->pdata[i];
        if (hr_figure_of(cell, metric) && !*self->error) {
            hr_store_load_events(self->report->store, cell, metric->events,
                                 &g_array_index(events, hr_events, i), self->error);
        }
    }
    add(self, hr_view_percentiles(view, (const hr_events *)events->data, name),
        "The n events of all samples, pooled. Each curve ends at its longest event.");
}

/* Tails by the CPU limit, if it varies, and by the subject, if there are tails to compare. */
static void add_distributions(const plan *self) {
    static const struct {
        const hr_metric *metric;
        const char *name;
    } kinds[] = {{HR_METRIC(request_p99), "Request latency"},
                 {HR_METRIC(pause_p99), "Pause"},
                 {HR_METRIC(malloc_p99), "Allocator call"},
                 {HR_METRIC(ttsp_p50), "Time to safepoint"}};
    const hr_grid_axis *limit = hr_grid_find_axis(self->benchmark, "cpu_limit");
    const hr_grid_axis *series = series_beside(self, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const hr_metric *metric = kinds[i].metric;
        if (!hr_grid_features(self->benchmark, metric)) {
            continue;
        }
        bool by_limit = limit && limit != series && limit->values->len <= MOST_SERIES &&
                        (metric == self->main || limit == self->sweep);
        add_percentiles(self, metric, kinds[i].name, series);
        if (by_limit) {
            add_percentiles(self, metric, kinds[i].name, limit);
        }
    }
}

static void add_utilisation(const plan *self) {
    const hr_grid_axis *series = series_beside(self, NULL);
    if (hr_grid_features(self->benchmark, HR_METRIC(pause_p99)) &&
        !self->benchmark->uses_no_memory) {
        g_autoptr(GPtrArray) groups = fullest_groups(self, series, NULL, HR_METRIC(mmu_1ms));
        add(self, hr_view_utilisation(view_of(self, groups, 0, series)),
            "The least share of any window of that length that pauses left to a thread. Higher is "
            "better.");
    }
}

/* What a program asks for hardly depends on its malloc, so one cell stands for all. */
static void add_sizes(const plan *self) {
    g_autoptr(GPtrArray) cells = HR_FILTER(hr_cell, cell, self->benchmark->cells,
                                           hr_measured(cell, HR_METRIC(allocations)).value > 0);
    g_auto(hr_events) sizes = {0};
    if (cells->len && hr_store_load_events(self->report->store, cells->pdata[0], HR_SIZE_EVENTS,
                                           &sizes, self->error)) {
        const GPtrArray one = {cells->pdata, 1};
        add(self, hr_view_sizes((hr_view){self->benchmark, &one, NULL}, &sizes),
            "The bytes that each allocation asked for.");
    }
}

static double eventfulness(const hr_cell *cell) {
    const hr_figure *longest = hr_figure_of(cell, HR_METRIC(pause_max));
    return cell->status == HR_CELL_OOM ? INFINITY : longest ? longest->median : 0;
}

/* For each subject, a cell that ran out of memory and the one that paused longest. */
static void add_timelines(const plan *self) {
    g_autoptr(GPtrArray) cells = g_ptr_array_copy(self->benchmark->cells, NULL, NULL);
    HR_SORT(hr_cell, cell, cells, -eventfulness(cell));
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < cells->len && g_hash_table_size(drawn) < self->settings; i++) {
        hr_cell *cell = cells->pdata[i];
        g_autoptr(json_object) timeline = NULL;
        g_autofree char *kind = g_strconcat(hr_cell_status_name(cell->status),
                                            hr_axis_of(self->benchmark->subject, cell), NULL);
        bool is_metered = hr_figure_of(cell, HR_METRIC(heap_peak)) != NULL;
        if (g_hash_table_contains(drawn, kind) || (eventfulness(cell) == 0 && !is_metered) ||
            self->benchmark->uses_no_memory) {
            continue;
        }
        if (!hr_store_load_timeline(self->report->store, cell, &timeline, self->error)) {
            return;
        }
        const GPtrArray one = {&cells->pdata[i], 1};
        hr_chart *chart =
            timeline ? hr_view_timeline((hr_view){self->benchmark, &one, NULL}, timeline) : NULL;
        if (chart) {
            add(self, chart,
                is_metered ? "One sample, with its longest calls. The gap between the curves is "
                             "fragmentation, with the program's code and stacks."
                           : "One sample, with its longest pauses.");
            g_hash_table_add(drawn, g_steal_pointer(&kind));
        }
    }
}

/* A benchmark's charts, in order. Each adds what the data allows, and perhaps nothing. */
static void (*const charts[])(const plan *self) = {
    add_featured_metrics, add_throttling,  add_heatmap, add_tradeoff,
    add_distributions,    add_utilisation, add_sizes,   add_timelines,
};

static bool add_benchmark(const hr_report *report, const hr_grid *benchmark, GError **error) {
    if (benchmark->metrics->len == 0) {
        return true;
    }
    const hr_grid_axis *sweep = HR_HIGHEST(
        hr_grid_axis, axis, benchmark->axes,
        axis->numbers && axis->values->len >= LONG_SWEEP ? (double)axis->values->len : NAN);
    plan self = {report, benchmark, benchmark->metrics->pdata[0],
                 sweep,  error,     .settings = report->benchmarks->len <= FEW_BENCHMARKS ? 4 : 1};
    hr_document_add(report->document, HR_BLOCK_SUBSECTION, "%s", benchmark->name);
    for (size_t i = 0; i < G_N_ELEMENTS(charts) && !*error; i++) {
        charts[i](&self);
    }
    return !*error;
}

static void add_overview_pages(hr_document *document, const GPtrArray *cells,
                               const hr_metric *metric) {
    unsigned pages = (cells->len + MOST_BARS - 1) / MOST_BARS;
    for (unsigned page = 0; page < MIN(pages, MOST_OVERVIEW_PAGES); page++) {
        hr_row_range span = hr_page_range("cells", cells->len, page, pages);
        const GPtrArray part = {cells->pdata + span.first, span.count};
        hr_document_add_chart(document, hr_view_overview(&part, metric, span.text), INTERVALS);
    }
    if (pages > MOST_OVERVIEW_PAGES) {
        hr_document_add(document, HR_BLOCK_PARAGRAPH, "The other cells are in the tables.");
    }
}

/* Benchmarks side by side: all of them if they are many, or else those with one cell. */
static void add_overview(const hr_report *report, bool many) {
    bool all_metrics = report->summary->cells->len <= MOST_CELLS_FOR_ALL_METRICS;
    for (unsigned i = 0; i < report->summary->metrics->len; i++) {
        const hr_metric *metric = report->summary->metrics->pdata[i];
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        HR_EACH(const hr_grid, benchmark, report->benchmarks) {
            unsigned rank = 0;
            bool wanted = benchmark->metrics->len
                              ? g_ptr_array_find(benchmark->metrics, metric, &rank)
                              : i == 0;
            if (wanted && (all_metrics || rank == 0) && (many || benchmark->cells->len == 1)) {
                g_ptr_array_extend(cells, benchmark->cells, NULL, NULL);
            }
        }
        add_overview_pages(report->document, cells, metric);
    }
}

bool hr_report_add_charts(const hr_report *report, GError **error) {
    bool many = report->benchmarks->len > HR_MOST_DETAILED_BENCHMARKS;
    hr_document_add(report->document, HR_BLOCK_SECTION, "Charts");
    add_overview(report, many);
    return many ||
           HR_ALL(hr_grid, benchmark, report->benchmarks, add_benchmark(report, benchmark, error));
}
