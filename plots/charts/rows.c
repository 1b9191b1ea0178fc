#include "charts/rows.h"

extern const char hr_bars_gp[], hr_dots_gp[];

enum { LABEL_WIDTH = 360, LABEL_LINES = 4, ROW_GAP = 6, GROUP_GAP = 6, INDENT = 10 };

typedef struct {
    hr_chart *chart;
    hr_ruler ruler;
    hr_box plot;
    bool forest;
    GString *block;
    int label_width;
} layout;

void hr_rows_add(GArray *rows, hr_row row) {
    row.group = g_intern_string(row.group);
    row.label = g_intern_string(row.label);
    row.note = g_intern_string(row.note);
    g_array_append_val(rows, row);
}

static char *value_text(const hr_row *row, const char *unit) {
    return row->note ? g_strdup(row->note) : hr_format_quantity(row->value.value, unit);
}

static void measure(layout *page, const hr_row *rows, size_t count) {
    int label_width = 0;
    int value_width = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = value_text(&rows[i], page->ruler.unit);
        label_width = MAX(label_width, hr_text_width(rows[i].label));
        if (!isnan(rows[i].value.value)) {
            value_width = MAX(value_width, hr_text_width(text));
        }
        hr_ruler_include_interval(&page->ruler, rows[i].value);
    }
    if (page->forest) {
        hr_ruler_include(&page->ruler, 1);
    }
    hr_ruler_fit(&page->ruler);
    /* A value stands beside its label. A forest plot has it, with its verdict, on the right. */
    page->label_width = MIN(label_width, LABEL_WIDTH - value_width / 2);
    page->plot.left =
        HR_PADDING + 2 * INDENT + page->label_width + (page->forest ? 0 : value_width + INDENT);
    page->plot.right = HR_CHART_WIDTH - 2 * HR_PADDING - (page->forest ? value_width : 0);
}

static void draw_value(layout *page, const hr_row *row, int middle) {
    g_autofree char *text = value_text(row, page->ruler.unit);
    bool absent = isnan(row->value.value);
    int end = page->forest ? HR_CHART_WIDTH - HR_PADDING : page->plot.left - INDENT;
    int x = absent ? page->plot.left + INDENT : end;
    hr_canvas_text(page->chart, x, middle, text, absent ? HR_TEXT_ALERT : HR_TEXT_RIGHT);
    const double line[] = {middle,          row->value.value,  row->value.low,
                           row->value.high, row->style.colour, row->style.marker};
    hr_append_data_line(page->block, line, G_N_ELEMENTS(line));
}

/* Both draw from the pixel row `top`, and return the first free one. */
static int draw_heading(layout *page, const char *heading, int top) {
    g_auto(GStrv) lines = hr_text_wrap(heading, HR_CHART_WIDTH * 4 / 5, LABEL_LINES);
    int middle = top + GROUP_GAP + HR_LINE_HEIGHT / 2;
    int bottom = hr_canvas_lines(page->chart, HR_PADDING, middle, lines, HR_TEXT_BOLD) - 5;
    /* Blanks the grid behind the heading. */
    g_string_append_printf(
        page->chart->body,
        "set object rectangle from screen 0, screen down(%d) to screen 1, "
        "screen down(%d) front fillcolor rgb \"white\" fillstyle solid noborder\n",
        top, bottom);
    return bottom;
}

static int draw_row(layout *page, const hr_row *row, int top) {
    g_auto(GStrv) lines = hr_text_wrap(row->label, page->label_width + 1, LABEL_LINES);
    int height = (int)MAX(g_strv_length(lines), 1) * HR_LINE_HEIGHT + ROW_GAP;
    hr_canvas_lines(page->chart, HR_PADDING + INDENT, top + (ROW_GAP + HR_LINE_HEIGHT) / 2, lines,
                    HR_TEXT_LEFT);
    draw_value(page, row, top + height / 2);
    hr_canvas_record(page->chart, row->label, row->group, row->value, page->ruler.unit, row->note);
    return top + height;
}

hr_chart *hr_chart_draw_rows(hr_chart *chart, hr_ruler ruler, const hr_row *rows, size_t count) {
    g_autoptr(GString) block = g_string_new(NULL);
    layout page = {chart, ruler, {0}, g_str_equal(ruler.unit, HR_UNIT_RATIO), .block = block};
    measure(&page, rows, count);
    int y = page.plot.top = hr_canvas_begin(chart);
    for (size_t i = 0; i < count; i++) {
        if (!g_str_equal(rows[i].group, i ? rows[i - 1].group : "")) {
            y = draw_heading(&page, rows[i].group, y);
        }
        y = draw_row(&page, &rows[i], y);
    }
    page.plot.bottom = y + ROW_GAP;
    hr_ruler_draw_x(&page.ruler, chart, page.plot);
    if (page.forest) {
        g_string_append(chart->body,
                        "set arrow from 1, graph 0 to 1, graph 1 nohead linecolor rgb ink\n");
    }
    g_string_append_printf(chart->body, "$rows << END\n%sEND\n", block->str);
    bool bars = page.ruler.kind == HR_RULER_FROM_ZERO && !page.forest;
    return hr_canvas_end(chart, page.plot, bars ? hr_bars_gp : hr_dots_gp);
}

hr_row_range hr_page_range(const char *things, unsigned total, unsigned page, unsigned pages) {
    hr_row_range range = {.first = total * page / pages};
    range.count = total * (page + 1) / pages - range.first;
    if (pages > 1) {
        g_snprintf(range.text, sizeof range.text, "%s %u to %u of %u", things, range.first + 1,
                   range.first + range.count, total);
    }
    return range;
}
