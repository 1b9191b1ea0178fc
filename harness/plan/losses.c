/* Tells the user which cells have no figures, and why. */
#include "plan/plan.h"
#include "support/error.h"
#include "support/text.h"

#include <stdio.h>

enum { CELLS_SHOWN = 8, OUTPUT_LINES_SHOWN = 6, LINE_CHARACTERS_SHOWN = 200 };

static void append_line(GString *out, const char *indent, const char *text) {
    g_autofree char *start =
        g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LINE_CHARACTERS_SHOWN));
    g_string_append(out, indent);
    hr_append_terminal(out, start);
    g_string_append_c(out, '\n');
}

static void report(const GPtrArray *cells) {
    const hr_cell *first = cells->pdata[0];
    hr_note("%u cell%s %s: %s", cells->len, cells->len == 1 ? "" : "s",
            hr_cell_status_name(first->status), first->message);
    g_autoptr(GString) out = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(cells->len, CELLS_SHOWN); i++) {
        g_autofree char *title = hr_cell_title(cells->pdata[i]);
        append_line(out, "  ", title);
    }
    if (cells->len > CELLS_SHOWN) {
        g_string_append_printf(out, "  and %u more\n", cells->len - CELLS_SHOWN);
    }
    if (first->output && first->status != HR_CELL_SKIPPED) {
        g_autofree char *output = g_strchomp(g_strdup(first->output));
        g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
        unsigned count = g_strv_length(lines);
        for (unsigned i = count - MIN(count, OUTPUT_LINES_SHOWN); i < count; i++) {
            append_line(out, "    | ", lines[i]);
        }
    }
    fputs(out->str, stderr);
}

void hr_plan_report_losses(const hr_plan *plan) {
    g_autoptr(GHashTable) by_reason = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        hr_cell *cell = ((const hr_job *)plan->jobs->pdata[i])->cell;
        if (cell->status == HR_CELL_OK) {
            continue;
        }
        const char *culprit = hr_cell_is_broken(cell) ? cell->benchmark : "";
        g_autofree char *reason = g_strdup_printf("%d %s %s", cell->status, culprit, cell->message);
        GPtrArray *group = g_hash_table_lookup(by_reason, reason);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_reason, g_steal_pointer(&reason), group);
        }
        g_ptr_array_add(group, cell);
    }
    for (unsigned i = 0; i < groups->len; i++) {
        report(groups->pdata[i]);
    }
}
