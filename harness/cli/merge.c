#include "store/merge.h"
#include "command.h"

static char *out;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The folder of the store to add to", "DIR"}, {0}};

/* A shard that never started leaves no store. It is named below, and must not cost the others. */
static GPtrArray *open_sources(char **folders, GPtrArray *absent, GError **error) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)hr_store_close);
    for (char **folder = folders; *folder; folder++) {
        bool last_hope = sources->len == 0 && !folder[1];
        if (!hr_store_exists(*folder) && !last_hope) {
            g_ptr_array_add(absent, *folder);
            continue;
        }
        hr_store *source = hr_store_open(*folder, HR_STORE_READ, error);
        if (!source) {
            return NULL;
        }
        g_ptr_array_add(sources, source);
    }
    return g_steal_pointer(&sources);
}

static void note_each(const GPtrArray *sentences, const char *ending) {
    for (guint i = 0; i < sentences->len; i++) {
        hr_note("%s%s", (const char *)sentences->pdata[i], ending);
    }
}

static int merge(const hr_invocation *call, GError **error) {
    if (!out) {
        hr_bad_input(error, "merge: say which store to add to, with --out DIR");
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    g_autoptr(GPtrArray) sources = open_sources(call->arguments, absent, error);
    g_autoptr(hr_store) target = sources ? hr_store_open(out, HR_STORE_CREATE, error) : NULL;
    g_auto(hr_merge_outcome) outcome = {0};
    if (!target || !hr_store_merge(target, sources, &outcome, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    note_each(outcome.notes, "");
    note_each(absent, ": no results.db there");
    note_each(outcome.missing, "");
    hr_note("%s: %zu new %s", out, outcome.added,
            outcome.added == 1 ? "run or shard" : "runs or shards");
    return outcome.missing->len + absent->len > 0 ? HR_EXIT_CANNOT_MEASURE : HR_EXIT_OK;
}

HR_COMMAND(.name = "merge", .arguments = "DIR... --out DIR", .min_arguments = 1,
           .max_arguments = HR_ANY_NUMBER, .summary = "Join stores, and the shards of a run",
           .description = "If a shard is missing, it merges the others, names that one and exits "
                          "3; merging again\nwith it completes the run. What is in the store "
                          "already is left alone.",
           .options = options, .run = merge)
