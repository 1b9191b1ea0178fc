#include "charts/rows.h"
#include "report/views.h"

hr_chart *hr_view_sizes(hr_view view, const hr_events *sizes) {
    if (!sizes->total) {
        return NULL;
    }
    const hr_cell *cell = view.cells->pdata[0];
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(hr_row));
    const hr_bucket *bucket = sizes->buckets;
    /* Empty classes between the others keep their rows, as in any histogram. */
    for (int power = ilogb(bucket->value); bucket < sizes->buckets + sizes->bucket_count; power++) {
        double most_bytes = ldexp(1, power);
        uint64_t count = bucket->value <= most_bytes ? bucket++->count : 0;
        g_autofree char *size = hr_format_quantity(most_bytes, HR_UNIT_BYTES);
        g_autofree char *label = g_strconcat("up to ", size, NULL);
        hr_rows_add(rows, (hr_row){"", label, HR_BARE_VALUE((double)count / (double)sizes->total),
                                   NULL, hr_cell_style(cell, NULL)});
    }
    hr_ruler ruler = {"Share of the allocations", HR_UNIT_FRACTION, .kind = HR_RULER_FROM_ZERO};
    return hr_chart_draw_rows(hr_view_chart(view, "sizes of allocations"), ruler,
                              (const hr_row *)(void *)rows->data, rows->len);
}
