#include "report/document.h"

#include "support/error.h"
#include "support/text.h"

extern const char hr_page_css[], hr_page_js[];

static void append_element(GString *out, const char *tag, const char *text) {
    g_string_append_printf(out, "<%s>", tag);
    hr_append_xml(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

static void append_code(GString *out, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_string_append(out, "<pre>");
    for (char **line = lines; *line; line++) {
        hr_append_xml(out, g_strchomp(*line));
        g_string_append(out, line[1] ? "\n" : "");
    }
    g_string_append(out, "</pre>");
}

static void append_entry(GString *out, const hr_entry *entry) {
    g_autofree char *order = isfinite(entry->number) ? hr_format_number(entry->number) : NULL;
    if (order) {
        g_string_append_printf(out, "<td data-order=\"%s\">", order);
    } else {
        g_string_append(out, "<td>");
    }
    hr_append_xml(out, entry->text ? entry->text : "");
    if (entry->detail) {
        append_element(g_string_append_c(out, ' '), "small", entry->detail);
    }
    g_string_append(out, "</td>");
}

static void append_table(GString *out, const hr_block *block) {
    const hr_table *table = block->table;
    g_string_append(out, "<div class=\"sheet\">");
    append_element(out, "p", block->text);
    g_string_append(out, "<div class=\"scroll\" tabindex=\"0\"><table><thead><tr>");
    for (size_t i = 0; i < hr_table_column_count(table); i++) {
        g_string_append(out, hr_table_holds_numbers(table, i) ? "<th class=\"number\">" : "<th>");
        append_element(out, "button", hr_table_entry(table, 0, i)->text);
        g_string_append(out, "</th>");
    }
    g_string_append(out, "</tr></thead><tbody>\n");
    for (size_t line = 1; line <= hr_table_row_count(table); line++) {
        g_string_append(out, "<tr>");
        for (size_t i = 0; i < hr_table_column_count(table); i++) {
            append_entry(out, hr_table_entry(table, line, i));
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div></div>");
}

/* As an image, a chart keeps its ids to itself, runs nothing, and can be copied or saved. */
static bool append_image(GString *out, const hr_chart *chart, const char *folder, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.svg", folder, chart->name);
    g_autofree char *picture = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &picture, &size, &cause)) {
        return hr_cannot_measure(error, "%s", cause->message);
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)picture, size);
    g_string_append_printf(out, "<img loading=\"lazy\" width=\"%d\" height=\"%d\" alt=\"",
                           HR_CHART_WIDTH, chart->height);
    hr_append_xml(out, chart->title);
    hr_append_xml(g_string_append(out, ". "), chart->subtitle);
    hr_append_xml(g_string_append(out, ". "), chart->series->str);
    g_string_append(g_string_append(out, "\" src=\"data:image/svg+xml;base64,"), encoded);
    g_string_append(out, "\">");
    return true;
}

/* A picture that gnuplot did not draw is part of the page, so that its boxes can be pointed at. */
static bool append_chart(GString *out, const hr_block *block, const char *folder, GError **error) {
    const hr_chart *chart = block->chart;
    g_string_append(out, "<figure>");
    if (chart->is_svg) {
        g_string_append(out, chart->body->str);
    } else if (!append_image(out, chart, folder, error)) {
        return false;
    }
    hr_append_xml(g_string_append(out, "<figcaption>"), block->text);
    g_string_append_printf(out,
                           " <a href=\"charts/%s.svg\">SVG</a> <a href=\"charts/%s.csv\">data</a>",
                           chart->name, chart->name);
    if (!chart->is_svg) {
        g_string_append_printf(out, " <a href=\"charts/%s.gp\">script</a>", chart->name);
    }
    g_string_append(out, "</figcaption></figure>");
    return true;
}

static void append_contents(GString *out, const hr_document *document) {
    g_string_append(out, "<nav aria-label=\"Contents\"><input id=\"filter\" type=\"search\" "
                         "placeholder=\"Filter\" aria-label=\"Filter by words\">\n");
    for (unsigned i = 0; i < document->blocks->len; i++) {
        const hr_block *block = &g_array_index(document->blocks, hr_block, i);
        if (block->kind <= HR_BLOCK_SUBSECTION) {
            g_string_append_printf(out, "<a href=\"#part-%u\"%s>", i,
                                   block->kind == HR_BLOCK_SECTION ? "" : " class=\"minor\"");
            hr_append_xml(out, block->text);
            g_string_append(out, "</a>\n");
        }
    }
    g_string_append(out, "</nav>\n");
}

/* Sections do not nest: each heading starts a new one. */
static bool append_block(GString *out, const hr_block *block, unsigned number, const char *folder,
                         GError **error) {
    switch (block->kind) {
    case HR_BLOCK_SECTION:
    case HR_BLOCK_SUBSECTION:
        g_string_append_printf(out, "</section><section id=\"part-%u\">", number);
        append_element(out, block->kind == HR_BLOCK_SECTION ? "h2" : "h3", block->text);
        break;
    case HR_BLOCK_PARAGRAPH:
    case HR_BLOCK_ITEM:
        append_element(out, block->kind == HR_BLOCK_ITEM ? "li" : "p", block->text);
        break;
    case HR_BLOCK_WARNING:
        append_element(out, "aside", block->text);
        break;
    case HR_BLOCK_CODE:
        append_code(out, block->text);
        break;
    case HR_BLOCK_TABLE:
        append_table(out, block);
        break;
    case HR_BLOCK_CHART:
        return append_chart(out, block, folder, error);
    }
    return true;
}

bool hr_document_to_html(const hr_document *document, const char *chart_folder, GString *out,
                         GError **error) {
    g_string_append(out,
                    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    append_element(out, "title", document->title);
    g_string_append_printf(out, "\n<style>\n%s</style></head><body>\n", hr_page_css);
    append_contents(out, document);
    append_element(g_string_append(out, "<main><section>"), "h1", document->title);
    bool in_list = false;
    for (unsigned i = 0; i < document->blocks->len; i++) {
        const hr_block *block = &g_array_index(document->blocks, hr_block, i);
        if (in_list != (block->kind == HR_BLOCK_ITEM)) {
            in_list = !in_list;
            g_string_append(out, in_list ? "<ul>" : "</ul>");
        }
        if (!append_block(g_string_append_c(out, '\n'), block, i, chart_folder, error)) {
            return false;
        }
    }
    g_string_append_printf(out, "%s</section></main>\n<script>\n%s</script></body></html>\n",
                           in_list ? "</ul>" : "", hr_page_js);
    return true;
}
