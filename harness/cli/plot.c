#include "command.h"

#include "report/plot.h"

static hr_plot_request request;

static const GOptionEntry options[] = {
    {"metric", 0, 0, G_OPTION_ARG_STRING, &request.metric, "What to draw (default: time)",
     "METRIC"},
    {"x", 0, 0, G_OPTION_ARG_STRING, &request.x,
     "The axis along the bottom, or \"benchmark\" (default: bars)", "AXIS"},
    {"series", 0, 0, G_OPTION_ARG_STRING, &request.series,
     "The axis that tells curves apart (default: strategy)", "AXIS"},
    {"benchmark", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request.benchmarks,
     "Only these benchmarks; may be repeated", "GLOB"},
    {"where", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request.where,
     "Only cells with one of these values; may be repeated", "AXIS=A,B"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, "A .svg, .png or .pdf file", "FILE"},
    {0}};

static int plot(const hr_invocation *call, GError **error) {
    request.run = call->arguments[0];
    if (request.output) {
        hr_plot_write(&request, error);
    } else {
        hr_bad_input(error, "plot needs a file to write: add -o chart.svg, .png or .pdf");
    }
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "plot", .arguments = "RUN -o FILE", .min_arguments = 1, .max_arguments = 1,
           .summary = "Draw one chart of a stored run",
           .description = "RUN is DIR, for its newest run, or DIR@LABEL. Each benchmark, and each\n"
                          "setting of the other axes, gets a panel. The chart's data goes to\n"
                          "FILE.csv, and a gnuplot script that redraws it to FILE.gp.",
           .options = options, .run = plot)
