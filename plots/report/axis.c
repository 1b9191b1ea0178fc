#include "report/grid.h"

enum { MOST_PROBES = 8 };

/* A few values with two within 1% of each other, such as 999m and 1, probe an edge. They are no
 * sweep. */
static bool sort_if_sweep(GPtrArray *values, GArray *numbers) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(values, NULL, NULL);
    unsigned next = 0;
    HR_SORT(char, value, sorted, g_array_index(numbers, double, next++));
    double *rising = (double *)(void *)numbers->data;
    hr_sort(rising, numbers->len);
    for (unsigned i = 1; i < values->len; i++) {
        if (rising[i] <= rising[i - 1] * (values->len <= MOST_PROBES ? 1.01 : 1)) {
            return false;
        }
    }
    g_ptr_array_set_size(values, 0);
    g_ptr_array_extend(values, sorted, NULL, NULL);
    return true;
}

hr_grid_axis *hr_grid_axis_new(const GPtrArray *cells, const char *name) {
    hr_grid_axis *axis = g_new(hr_grid_axis, 1);
    *axis = (hr_grid_axis){.name = name, .values = g_ptr_array_new()};
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned placed = 0;
    unsigned multiples = 0; /* of the live size, which share no scale with bytes */
    HR_EACH(const hr_cell, cell, cells) {
        const hr_axis *declared = hr_description_axis(cell->description, name);
        char *value = (char *)hr_axis_of(axis, cell);
        if (value && g_hash_table_add(seen, value)) {
            double number = declared ? hr_axis_number(declared, value) : NAN;
            g_ptr_array_add(axis->values, value);
            g_array_append_val(numbers, number);
            placed += isnan(number) ? 0 : 1;
            multiples += g_str_has_suffix(value, "x") ? 1 : 0;
        }
        if (value && cell->status == HR_CELL_OK && (!axis->base || g_str_equal(value, "none"))) {
            axis->base = value;
        }
    }
    axis->of_names = placed == 0;
    if (placed == numbers->len && (multiples == 0 || multiples == placed) &&
        sort_if_sweep(axis->values, numbers)) {
        axis->numbers = g_steal_pointer(&numbers);
    }
    return axis;
}

void hr_grid_axis_free(hr_grid_axis *axis) {
    g_ptr_array_unref(axis->values);
    g_clear_pointer(&axis->numbers, g_array_unref);
    g_free(axis);
}

const char *hr_axis_of(const hr_grid_axis *axis, const hr_cell *cell) {
    return axis && cell ? hr_pairs_get(&cell->axes, axis->name) : NULL;
}

const hr_strategy *hr_strategy_of(const hr_cell *cell) {
    return hr_pairs_get(&cell->axes, HR_STRATEGY_AXIS) && cell->description
               ? &cell->description->strategy
               : NULL;
}

/* For series that have no look of their own. The lengths have no common factor, so a pair repeats
 * only after 72 series. */
static const unsigned colours[] = {HR_BLUE,   HR_VERMILION, HR_GREEN, HR_PINK,
                                   HR_ORANGE, HR_SKY,       HR_BLACK, HR_OLIVE};
static const hr_marker markers[] = {HR_CIRCLE,      HR_SQUARE,        HR_TRIANGLE,
                                    HR_DIAMOND,     HR_WEDGE,         HR_OPEN_CIRCLE,
                                    HR_OPEN_SQUARE, HR_OPEN_TRIANGLE, HR_CROSS};

/* A strategy with a colour looks the same in every chart of every report. Peers are dashed. */
hr_style hr_cell_style(const hr_cell *cell, const hr_grid_axis *series) {
    bool by_strategy = !series || g_str_equal(series->name, HR_STRATEGY_AXIS);
    const hr_strategy *strategy = by_strategy ? hr_strategy_of(cell) : NULL;
    if (strategy && strategy->colour) {
        return (hr_style){strategy->colour, strategy->marker, strategy->role == HR_ROLE_PEER};
    }
    unsigned number = 0;
    while (series && number < series->values->len &&
           g_strcmp0(series->values->pdata[number], hr_axis_of(series, cell)) != 0) {
        number++;
    }
    /* Users' own strategies start past the styles that look like built-in ones. */
    number += strategy ? 3 : 0;
    return (hr_style){colours[number % G_N_ELEMENTS(colours)],
                      markers[number % G_N_ELEMENTS(markers)], false};
}
