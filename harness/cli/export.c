#include "formats/export.h"
#include "command.h"

#include <stdio.h>

static int export(const hr_invocation *call, GError **error) {
    g_autoptr(hr_run) run = NULL;
    g_autoptr(hr_store) store = hr_store_open_run(call->arguments[0], &run, error);
    g_autoptr(hr_summary) summary = store ? hr_summary_load(store, run, error) : NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!summary) {
        return HR_EXIT_BAD_INPUT;
    }
    if (!g_str_equal(call->format_name, "gbench")) {
        g_autoptr(hr_table) table = hr_summary_table(summary);
        hr_table_render(table, call->format, out);
    } else if (!hr_export_gbench(store, summary, out, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    if (!run->finished) {
        hr_note("%s is unfinished; these are its figures so far", call->arguments[0]);
    }
    fputs(out->str, stdout);
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "export", .arguments = "RUN", .min_arguments = 1, .max_arguments = 1,
           .summary = "Print a stored run's figures",
           .description = "RUN is DIR, for its newest run, or DIR@LABEL. Times are ns and sizes "
                          "bytes.\nThe format gbench is Google Benchmark's JSON.",
           .formats = "csv json text markdown gbench", .run = export)
