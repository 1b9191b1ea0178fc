/* Tells the user which cells have no figures, and why. */
#include "meters/meters.h"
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

static char *reason_of(const void *item, const void *context G_GNUC_UNUSED) {
    const hr_cell *cell = item;
    const char *culprit = hr_cell_is_broken(cell) ? cell->benchmark : "";
    return g_strdup_printf("%d %s %s", cell->status, culprit, cell->message);
}

/* Once for each reason. */
static void report_misses(const hr_plan *plan, const hr_costly_meter *meter) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    HR_EACH(const hr_job, job, plan->jobs) {
        const hr_cell *cell = job->cell;
        const char *reason = hr_pairs_get(&cell->metered, meter->name);
        if (reason && g_hash_table_add(told, (char *)reason)) {
            hr_note("no %s for %s: %s", meter->name, cell->benchmark, reason);
        }
    }
}

void hr_plan_report_losses(const hr_plan *plan) {
    g_autoptr(GPtrArray) lost =
        HR_MAP(hr_job, job, plan->jobs, job->cell->status == HR_CELL_OK ? NULL : job->cell);
    g_autoptr(GPtrArray) groups = hr_group_by(lost, reason_of, NULL);
    HR_EACH(const GPtrArray, group, groups) {
        report(group);
    }
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        report_misses(plan, *meter);
    }
}
