#include "report/document.h"

#include "support/text.h"

static void append_line(GString *out, const char *prefix, const char *text) {
    hr_append_markdown(g_string_append(out, prefix), text + strspn(text, " \t"));
    g_string_append_c(out, '\n');
}

/* Indented, because no text can end an indented block as it could a fenced one. */
static void append_code(GString *out, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        hr_append_terminal(g_string_append(out, "\n    "), g_strchomp(*line));
    }
    g_string_append_c(out, '\n');
}

void hr_document_to_markdown(const hr_document *document, GString *out) {
    append_line(out, "# ", document->title);
    for (unsigned i = 0; i < document->blocks->len; i++) {
        const hr_block *block = &g_array_index(document->blocks, hr_block, i);
        switch (block->kind) {
        case HR_BLOCK_SECTION:
        case HR_BLOCK_SUBSECTION:
            append_line(out, block->kind == HR_BLOCK_SECTION ? "\n## " : "\n### ", block->text);
            break;
        case HR_BLOCK_PARAGRAPH:
            append_line(out, "\n", block->text);
            break;
        case HR_BLOCK_WARNING:
            append_line(out, "\n> **Warning.** ", block->text);
            break;
        case HR_BLOCK_ITEM:
            append_line(out, i && block[-1].kind == HR_BLOCK_ITEM ? "- " : "\n- ", block->text);
            break;
        case HR_BLOCK_CODE:
            append_code(out, block->text);
            break;
        case HR_BLOCK_CHART:
            hr_append_markdown(g_string_append(out, "\n!["), block->chart->title);
            g_string_append_printf(out, "](charts/%s.svg)\n", block->chart->name);
            append_line(out, "\n", block->text);
            break;
        case HR_BLOCK_TABLE:
            append_line(out, "\n", block->text);
            hr_table_render(block->table, HR_FORMAT_MARKDOWN, g_string_append_c(out, '\n'));
            break;
        }
    }
}
