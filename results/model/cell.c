#include "model/cell.h"

hr_cell *hr_cell_new(const char *benchmark) {
    hr_cell *cell = g_new0(hr_cell, 1);
    cell->benchmark = g_strdup(benchmark);
    cell->figures = g_array_new(FALSE, FALSE, sizeof(hr_figure));
    return cell;
}

void hr_cell_free(hr_cell *cell) {
    if (cell) {
        g_free(cell->benchmark);
        g_free(cell->message);
        g_free(cell->output);
        hr_pairs_clear(&cell->axes);
        hr_pairs_clear(&cell->asked);
        hr_pairs_clear(&cell->conditions);
        hr_pairs_clear(&cell->metered);
        g_free(cell->claim);
        hr_pairs_clear(&cell->effective);
        g_array_unref(cell->figures);
        g_free(cell);
    }
}

const hr_figure *hr_cell_figure(const hr_cell *cell, const char *metric_name) {
    return HR_FIND(hr_figure, each, cell->figures, g_str_equal(each->metric->name, metric_name));
}

const hr_figure *hr_figure_of(const hr_cell *cell, const hr_metric *metric) {
    return cell ? HR_FIND(hr_figure, each, cell->figures, each->metric == metric) : NULL;
}

char *hr_cell_title(const hr_cell *cell) {
    g_autofree char *axes = hr_pairs_text(&cell->axes);
    return g_strconcat(cell->benchmark, *axes ? " " : "", axes, NULL);
}

/* An axis that earlier cells lack goes after the one that precedes it in this cell. */
static void collect_axes(GPtrArray *axes, const hr_cell *cell) {
    guint next = 0;
    for (size_t i = 0; i < cell->axes.count; i++) {
        char *name = cell->axes.items[i].name;
        guint found = 0;
        if (g_ptr_array_find_with_equal_func(axes, name, g_str_equal, &found)) {
            next = found + 1;
        } else {
            g_ptr_array_insert(axes, (int)next++, name);
        }
    }
}

GPtrArray *hr_cells_axes(const GPtrArray *cells) {
    GPtrArray *axes = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++) {
        collect_axes(axes, cells->pdata[i]);
    }
    return axes;
}

static char *label_key(const void *item, const void *axis) {
    const hr_cell *cell = item;
    return g_strdup(axis ? hr_pairs_get(&cell->axes, axis) ?: "\x1f" : cell->benchmark);
}

GPtrArray *hr_cells_split(const GPtrArray *cells, const char *axis) {
    return hr_group_by(cells, label_key, axis);
}
