#include "charts/rows.h"
#include "report/views.h"

static void add_row(GArray *rows, const char *group, const char *label, const hr_cell *cell,
                    const hr_metric *metric, const hr_grid_axis *series) {
    hr_rows_add(rows, (hr_row){group, label, hr_measured(cell, metric), hr_absence(cell, metric),
                               hr_cell_style(cell, series)});
}

/* The axis whose values stand side by side: strategy, or else the longest. The series wins a tie.
 */
static const hr_grid_axis *compared_axis(hr_view view) {
    if (view.series && g_str_equal(view.series->name, HR_STRATEGY_AXIS)) {
        return view.series;
    }
    return HR_HIGHEST(hr_grid_axis, axis, view.benchmark->axes,
                      2 * axis->values->len + (axis == view.series));
}

/* The other axes that every cell has make the headings. The rest go into the rows' labels. */
static GPtrArray *group_by_heading(hr_view view, GPtrArray *cells) {
    g_autoptr(GPtrArray) axes =
        HR_FILTER(hr_grid_axis, axis, view.benchmark->axes, !hr_find_cell(cells, axis, NULL));
    return hr_grid_groups(&(hr_grid){.cells = cells, .axes = axes}, compared_axis(view), NULL);
}

static char *label_of(hr_view view, const hr_cell *cell, const hr_group *group) {
    g_autofree char *name = hr_view_series_name(view, cell);
    bool in_heading = view.series && hr_pairs_get(&group->setting, view.series->name);
    GString *label = g_string_new(in_heading ? "" : name);
    HR_EACH(const hr_grid_axis, axis, view.benchmark->axes) {
        const char *value = hr_axis_of(axis, cell);
        if (value && axis != view.series && !hr_pairs_get(&group->setting, axis->name)) {
            g_string_append_printf(label, "%s%s %s", label->len ? ", " : "", axis->name, value);
        }
    }
    return g_string_free(label, FALSE);
}

hr_chart *hr_view_bars(hr_view view, const hr_metric *metric, unsigned limit, hr_page *page) {
    g_autoptr(GPtrArray) cells = HR_FILTER(hr_cell, cell, view.cells, hr_has_outcome(cell, metric));
    if (cells->len == 0) {
        return NULL;
    }
    g_autoptr(GPtrArray) groups = group_by_heading(view, cells);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    for (unsigned i = 0, passed = 0; i < groups->len; i++) {
        const hr_group *group = groups->pdata[i];
        if (rows->len > 0 && rows->len + group->cells->len > limit) {
            break;
        }
        g_autofree char *heading = hr_setting_text(&group->setting);
        for (unsigned j = 0; j < group->cells->len && rows->len < limit; j++) {
            if (passed++ < page->drawn) {
                continue;
            }
            g_autofree char *label = label_of(view, group->cells->pdata[j], group);
            add_row(rows, heading, label, group->cells->pdata[j], metric, view.series);
        }
    }
    page->drawn += rows->len;
    page->left = cells->len - page->drawn;
    g_autofree char *phrase = hr_metric_phrase(metric);
    view.cells = cells;
    return hr_chart_draw_rows(hr_view_chart(view, "%s", phrase), hr_metric_ruler(metric),
                              (const hr_row *)rows->data, rows->len);
}

hr_chart *hr_view_overview(const GPtrArray *cells, const hr_metric *metric, const char *subtitle) {
    bool repeats = false;
    for (unsigned i = 1; i < cells->len; i++) {
        repeats = repeats || g_str_equal(((const hr_cell *)cells->pdata[i - 1])->benchmark,
                                         ((const hr_cell *)cells->pdata[i])->benchmark);
    }
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    HR_EACH(const hr_cell, cell, cells) {
        g_autofree char *setting = hr_setting_text(&cell->axes);
        g_autofree char *label = repeats || !*setting
                                     ? g_strdup(repeats ? setting : cell->benchmark)
                                     : g_strdup_printf("%s (%s)", cell->benchmark, setting);
        add_row(rows, repeats ? cell->benchmark : "", label, cell, metric, NULL);
    }
    return hr_chart_draw_rows(hr_chart_new(metric->title, subtitle), hr_metric_ruler(metric),
                              (const hr_row *)rows->data, rows->len);
}
