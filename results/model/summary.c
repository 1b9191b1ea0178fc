#include "model/summary.h"

static const double crowded_share = 0.05;

hr_summary *hr_summary_new(const hr_run *run, GPtrArray *cells) {
    hr_summary *summary = g_new(hr_summary, 1);
    *summary = (hr_summary){run, cells, hr_cells_axes(cells), g_ptr_array_new()};
    for (guint i = 0; i < cells->len; i++) {
        const GArray *figures = ((const hr_cell *)cells->pdata[i])->figures;
        for (guint f = 0; f < figures->len; f++) {
            hr_metrics_insert(summary->metrics, g_array_index(figures, hr_figure, f).metric);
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

char *hr_summary_crowding(const hr_summary *summary) {
    const hr_cell *worst = NULL;
    double most = 0;
    unsigned crowded = 0;
    for (guint i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        const hr_figure *taken = hr_figure_of(cell, HR_METRIC(others_share));
        /* A short sample has no share, so a few that have one may be just the disturbed ones. */
        if (taken && taken->median > crowded_share && 2 * taken->samples > cell->sample_count) {
            crowded++;
            worst = taken->median > most ? cell : worst;
            most = fmax(most, taken->median);
        }
    }
    if (!worst) {
        return NULL;
    }
    g_autofree char *share = hr_format_quantity(most, HR_UNIT_FRACTION);
    g_autofree char *title = hr_cell_title(worst);
    return g_strdup_printf("Other processes took up to %s of the CPUs of %u of %u cells, most in "
                           "%s. Their times and pauses may be too high: measure again on an idle "
                           "machine.",
                           share, crowded, summary->cells->len, title);
}
