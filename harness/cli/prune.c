#include "command.h"
#include "store/store.h"
#include "support/quantity.h"

static char *keep_text;

static const GOptionEntry options[] = {{"keep", 0, 0, G_OPTION_ARG_STRING, &keep_text,
                                        "How many of the newest runs keep their samples", "N"},
                                       {0}};

static int prune(const hr_invocation *call, GError **error) {
    uint64_t keep = 0;
    if (!keep_text || !hr_parse_count(keep_text, 0, G_MAXINT, &keep, NULL)) {
        hr_bad_input(error, "prune: say how many runs keep their samples, such as --keep 30");
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_store) store = hr_store_open(call->arguments[0], HR_STORE_WRITE, error);
    int64_t pruned = 0;
    if (!store || !hr_store_prune(store, (int)keep, &pruned, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    hr_note("%s: dropped the samples of %" G_GINT64_FORMAT " run%s; all figures remain",
            call->arguments[0], pruned, pruned == 1 ? "" : "s");
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "prune", .arguments = "DIR --keep N", .min_arguments = 1, .max_arguments = 1,
           .summary = "Drop old runs' raw samples, and keep their figures",
           .description = "export, compare and history work on a pruned run as before. Its report "
                          "lacks the charts\nof distributions and timelines.",
           .options = options, .run = prune)
