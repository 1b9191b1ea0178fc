#include "formats/import.h"
#include "command.h"
#include "revision/places.h"

static char *out;
static hr_import_options given;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The folder of the store", "DIR"},
    {"label", 0, 0, G_OPTION_ARG_STRING, &given.label, "Name the run, for DIR@LABEL", "LABEL"},
    {"commit", 0, 0, G_OPTION_ARG_STRING, &given.commit, "The commit that was measured", "ID"},
    {"date", 0, 0, G_OPTION_ARG_STRING, &given.date, "When it was measured, in ISO 8601", "DATE"},
    {"machine", 0, 0, G_OPTION_ARG_STRING, &given.machine,
     "Name the machine, so that history keeps it apart from others", "NAME"},
    {"order", 0, 0, G_OPTION_ARG_STRING, &given.order,
     "Order the files as given, oldest first, or by when they were modified", "given|modified"},
    {"axis", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.axes,
     "Give every benchmark this axis, to keep it apart from its namesakes", "NAME=VALUE"},
    {"library-version", 0, 0, G_OPTION_ARG_STRING, &given.library_version,
     "The version of Google Benchmark, where the files do not tell it", "VERSION"},
    {"exit-statuses", 0, 0, G_OPTION_ARG_STRING, &given.exit_statuses,
     "The statuses that hyperfine's commands may end with (0)", "N,N"},
    {0}};

static int import(const hr_invocation *call, GError **error) {
    if (!out) {
        hr_bad_input(error, "import: say which store to add to, with --out DIR");
        return HR_EXIT_BAD_INPUT;
    }
    if (!hr_import((const char *const *)call->arguments, &given, out, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_store) store = given.commit ? hr_store_open(out, HR_STORE_WRITE, error) : NULL;
    return !store || hr_place_runs(store, ".", error) ? HR_EXIT_OK : HR_EXIT_CANNOT_MEASURE;
}

HR_COMMAND(.name = "import", .arguments = "FILE... --out DIR", .min_arguments = 1,
           .max_arguments = HR_ANY_NUMBER,
           .summary = "Add Google Benchmark, JMH or hyperfine JSON files to a store",
           .description = "Each file becomes a run, labelled with the file's name. With --label, "
                          "--commit or --date,\nthe files make one run together. If any file is "
                          "bad, nothing is added.",
           .options = options, .run = import)
