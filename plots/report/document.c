#include "report/document.h"

#include "charts/ruler.h"
#include "support/units.h"

enum { LONGEST_NAME = 96 };

static void clear_entry(void *data) {
    hr_entry *entry = data;
    g_free(entry->text);
    g_free(entry->detail);
}

static void free_sheet(hr_sheet *sheet) {
    g_ptr_array_unref(sheet->columns);
    g_array_unref(sheet->entries);
    g_free(sheet);
}

static void clear_block(void *data) {
    hr_block *block = data;
    g_free(block->text);
    g_clear_pointer(&block->chart, hr_chart_free);
    g_clear_pointer(&block->sheet, free_sheet);
}

hr_document *hr_document_new(const char *title) {
    hr_document *document = g_new(hr_document, 1);
    *document = (hr_document){g_strdup(title), g_array_new(FALSE, FALSE, sizeof(hr_block)),
                              g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_set_clear_func(document->blocks, clear_block);
    return document;
}

void hr_document_free(hr_document *document) {
    g_free(document->title);
    g_hash_table_unref(document->names);
    g_ptr_array_unref(document->charts);
    g_array_unref(document->blocks);
    g_free(document);
}

/* Drops the headings at the end that a block of `kind` would leave empty. */
static void drop_empty_headings(GArray *blocks, hr_block_kind kind) {
    while (blocks->len) {
        hr_block_kind last = g_array_index(blocks, hr_block, blocks->len - 1).kind;
        if (last > HR_BLOCK_SUBSECTION || last < kind) {
            break;
        }
        g_array_set_size(blocks, blocks->len - 1);
    }
}

void hr_document_end(hr_document *document) {
    drop_empty_headings(document->blocks, HR_BLOCK_SECTION);
}

void hr_document_add(hr_document *document, hr_block_kind kind, const char *format, ...) {
    drop_empty_headings(document->blocks, kind);
    va_list arguments;
    va_start(arguments, format);
    hr_block block = {.kind = kind, .text = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(document->blocks, block);
}

/* Lower-case ASCII words joined by hyphens, which mean nothing to a shell, a URL or gnuplot. */
static char *unused_name(const hr_document *document, const char *title) {
    GString *name = g_string_new(NULL);
    bool apart = false;
    for (const char *at = title; *at && name->len < LONGEST_NAME; at++) {
        if (g_ascii_isalnum(*at)) {
            g_string_append_printf(name, "%s%c", apart && name->len ? "-" : "",
                                   g_ascii_tolower(*at));
        }
        apart = !g_ascii_isalnum(*at);
    }
    size_t stem = g_string_append(name, name->len ? "" : "chart")->len;
    for (unsigned number = 2; g_hash_table_contains(document->names, name->str); number++) {
        g_string_append_printf(g_string_truncate(name, stem), "-%u", number);
    }
    return g_string_free(name, FALSE);
}

void hr_document_add_chart(hr_document *document, hr_chart *chart, const char *caption) {
    if (!chart) {
        return;
    }
    chart->name = unused_name(document, chart->title);
    g_hash_table_add(document->names, chart->name);
    g_ptr_array_add(document->charts, chart);
    hr_block block = {.kind = HR_BLOCK_CHART, .text = g_strdup(caption), .chart = chart};
    g_array_append_val(document->blocks, block);
}

void hr_document_add_sheet(hr_document *document, hr_sheet *sheet, const char *caption) {
    if (sheet->entries->len == 0) {
        free_sheet(sheet);
        return;
    }
    hr_block block = {.kind = HR_BLOCK_TABLE, .text = g_strdup(caption), .sheet = sheet};
    g_array_append_val(document->blocks, block);
}

hr_sheet *hr_sheet_new(const char *first_column, ...) {
    hr_sheet *sheet = g_new(hr_sheet, 1);
    *sheet = (hr_sheet){g_ptr_array_new_with_free_func(g_free),
                        g_array_new(FALSE, FALSE, sizeof(hr_entry))};
    g_array_set_clear_func(sheet->entries, clear_entry);
    va_list names;
    va_start(names, first_column);
    for (const char *name = first_column; name; name = va_arg(names, const char *)) {
        hr_sheet_add_column(sheet, name);
    }
    va_end(names);
    return sheet;
}

void hr_sheet_add_column(hr_sheet *sheet, const char *name) {
    g_ptr_array_add(sheet->columns, g_strdup(name));
}

void hr_sheet_add(hr_sheet *sheet, hr_entry entry) {
    g_array_append_val(sheet->entries, entry);
}

void hr_sheet_add_text(hr_sheet *sheet, const char *text) {
    hr_sheet_add(sheet, (hr_entry){g_strdup(text ? text : ""), NULL, NAN});
}

char *hr_format_value(double value, const char *unit) {
    if (!g_str_equal(unit, HR_UNIT_RATIO)) {
        return hr_format_quantity(value, unit);
    }
    const char *format = value < 0.095   ? "%.2g"
                         : value < 9.995 ? "%.2f"
                         : value < 99.95 ? "%.1f"
                                         : "%.0f";
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, format, value), "×", NULL);
}

/* "2.2 – 11 ns", "900 ns – 1.1 µs", or NULL if the ends read the same. */
static char *range_text(const char *low, const char *high) {
    if (g_str_equal(low, high)) {
        return NULL;
    }
    bool one_unit = g_strcmp0(strchr(low, ' '), strchr(high, ' ')) == 0;
    return g_strdup_printf("%.*s – %s", (int)(one_unit ? strcspn(low, " ") : strlen(low)), low,
                           high);
}

void hr_sheet_add_interval(hr_sheet *sheet, hr_estimate interval, const char *unit) {
    if (!isfinite(interval.value)) {
        hr_sheet_add_text(sheet, NULL);
        return;
    }
    hr_entry entry = {hr_format_value(interval.value, unit), NULL, interval.value};
    if (isfinite(interval.low) && isfinite(interval.high)) {
        g_autofree char *low = hr_format_value(interval.low, unit);
        g_autofree char *high = hr_format_value(interval.high, unit);
        entry.detail = range_text(low, high);
    }
    hr_sheet_add(sheet, entry);
}
