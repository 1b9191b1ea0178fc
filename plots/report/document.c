#include "report/document.h"

enum { LONGEST_NAME = 96 };

static void clear_block(void *data) {
    hr_block *block = data;
    g_free(block->text);
    g_clear_pointer(&block->chart, hr_chart_free);
    g_clear_pointer(&block->table, hr_table_free);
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
    hr_block block = {.kind = kind, .text = HR_FORMATTED(format)};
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

void hr_document_add_table(hr_document *document, hr_table *table, const char *caption) {
    if (hr_table_row_count(table) == 0) {
        hr_table_free(table);
        return;
    }
    hr_block block = {.kind = HR_BLOCK_TABLE, .text = g_strdup(caption), .table = table};
    g_array_append_val(document->blocks, block);
}
