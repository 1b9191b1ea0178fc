#include "command.h"

#include "report/report.h"

#include <stdio.h>

static int report(const hr_invocation *call, GError **error) {
    g_autofree char *page = hr_report_write(call->arguments[0], error);
    if (page) {
        puts(page);
    }
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "report", .arguments = "RUN", .min_arguments = 1, .max_arguments = 1,
           .summary = "Write a stored run's report again",
           .description = "RUN is DIR, for its newest run, or DIR@LABEL. The report goes to\n"
                          "DIR/report: index.html, index.md and charts/.",
           .run = report)
