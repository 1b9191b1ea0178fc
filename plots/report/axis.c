#include "report/grid.h"

#include "support/quantity.h"

typedef bool (*quantity_parser)(const char *text, uint64_t *quantity, GError **error);

static bool parse_thousandths(const char *text, uint64_t *thousandths, GError **error) {
    double factor = 0;
    bool parsed = hr_parse_multiple(text, &factor, error);
    *thousandths = (uint64_t)fmin(factor * 1000, 1e18);
    return parsed;
}

static GArray *parse_values(const GPtrArray *values, quantity_parser parse) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 0; i < values->len; i++) {
        const char *text = values->pdata[i];
        bool unlimited = g_str_equal(text, "none") || g_str_equal(text, "all");
        uint64_t quantity = 0;
        if (!unlimited && !parse(text, &quantity, NULL)) {
            return NULL;
        }
        double number = unlimited ? INFINITY : (double)quantity;
        g_array_append_val(numbers, number);
    }
    return g_steal_pointer(&numbers);
}

typedef struct {
    double number;
    void *text;
} numbered_value;

static int compare_numbers(const void *a, const void *b) {
    double first = ((const numbered_value *)a)->number;
    double second = ((const numbered_value *)b)->number;
    return (first > second) - (first < second);
}

enum { MOST_PROBES = 8 };

/* A few values with two within 1% of each other, such as 999m and 1, probe an edge. They are no
 * sweep. */
static bool sort_if_sweep(GPtrArray *values, GArray *numbers) {
    g_autofree numbered_value *sorted = g_new(numbered_value, values->len + 1);
    for (unsigned i = 0; i < values->len; i++) {
        sorted[i] = (numbered_value){g_array_index(numbers, double, i), values->pdata[i]};
    }
    qsort(sorted, values->len, sizeof *sorted, compare_numbers);
    for (unsigned i = 1; i < values->len; i++) {
        if (sorted[i].number <= sorted[i - 1].number * (values->len <= MOST_PROBES ? 1.01 : 1)) {
            return false;
        }
    }
    for (unsigned i = 0; i < values->len; i++) {
        g_array_index(numbers, double, i) = sorted[i].number;
        values->pdata[i] = sorted[i].text;
    }
    return true;
}

hr_grid_axis *hr_grid_axis_new(const GPtrArray *cells, const char *name) {
    hr_grid_axis *axis = g_new(hr_grid_axis, 1);
    *axis = (hr_grid_axis){.name = name, .values = g_ptr_array_new()};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cells->len; i++) {
        char *value = (char *)hr_axis_of(axis, cells->pdata[i]);
        if (value && g_hash_table_add(seen, value)) {
            g_ptr_array_add(axis->values, value);
        }
        if (value && ((const hr_cell *)cells->pdata[i])->status == HR_CELL_OK &&
            (!axis->base || g_str_equal(value, "none"))) {
            axis->base = value;
        }
    }
    static const quantity_parser parsers[] = {hr_parse_millicores, parse_thousandths,
                                              hr_parse_bytes, hr_parse_duration};
    for (size_t i = 0; i < G_N_ELEMENTS(parsers) && !axis->numbers; i++) {
        axis->numbers = parse_values(axis->values, parsers[i]);
    }
    if (axis->numbers && !sort_if_sweep(axis->values, axis->numbers)) {
        g_clear_pointer(&axis->numbers, g_array_unref);
    }
    return axis;
}

void hr_grid_axis_free(hr_grid_axis *axis) {
    g_ptr_array_unref(axis->values);
    g_clear_pointer(&axis->numbers, g_array_unref);
    g_free(axis);
}

const char *hr_axis_of(const hr_grid_axis *axis, const hr_cell *cell) {
    return axis ? hr_pairs_get(&cell->axes, axis->name) : NULL;
}

hr_style hr_cell_style(const hr_cell *cell, const hr_grid_axis *series) {
    const char *strategy = hr_pairs_get(&cell->axes, HR_STRATEGY_AXIS);
    bool by_strategy = !series || g_str_equal(series->name, HR_STRATEGY_AXIS);
    if (by_strategy && hr_strategy_style(strategy)) {
        return *hr_strategy_style(strategy);
    }
    /* Users' own strategies start past the styles that look like built-in ones. */
    size_t number = by_strategy && strategy ? 3 : 0;
    for (unsigned i = 0; series && i < series->values->len; i++) {
        if (g_strcmp0(series->values->pdata[i], hr_axis_of(series, cell)) == 0) {
            break;
        }
        number += !hr_strategy_style(series->values->pdata[i]);
    }
    return hr_numbered_style(number);
}
