#include "model/summary.h"

static const double crowded_share = 0.05;

hr_summary *hr_summary_new(const hr_run *run, GPtrArray *cells) {
    hr_summary *summary = g_new(hr_summary, 1);
    *summary = (hr_summary){run, cells, hr_cells_axes(cells), g_ptr_array_new()};
    HR_EACH(const hr_cell, cell, cells) {
        HR_EACH(const hr_figure, figure, cell->figures) {
            hr_metrics_insert(summary->metrics, figure->metric);
        }
    }
    return summary;
}

void hr_summary_free(hr_summary *summary) {
    if (summary) {
        g_ptr_array_unref(summary->cells);
        g_ptr_array_unref(summary->axes);
        g_ptr_array_unref(summary->metrics);
        g_free(summary);
    }
}

static double taken_share(const hr_cell *cell) {
    const hr_figure *taken = hr_figure_of(cell, HR_METRIC(others_share));
    /* A short sample has no share, so a few that have one may be just the disturbed ones. */
    return taken && 2 * taken->samples > cell->sample_count ? taken->median : 0;
}

char *hr_summary_crowding(const hr_summary *summary) {
    g_autoptr(GPtrArray) crowded =
        HR_FILTER(hr_cell, cell, summary->cells, taken_share(cell) > crowded_share);
    const hr_cell *worst = HR_HIGHEST(hr_cell, cell, crowded, taken_share(cell));
    if (!worst) {
        return NULL;
    }
    g_autofree char *share = hr_format_quantity(taken_share(worst), HR_UNIT_FRACTION);
    g_autofree char *title = hr_cell_title(worst);
    return g_strdup_printf("Other processes took up to %s of the CPUs of %u of %u cells, most in "
                           "%s. Their times and pauses may be too high: measure again on an idle "
                           "machine.",
                           share, crowded->len, summary->cells->len, title);
}
