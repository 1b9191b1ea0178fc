#include "revision/places.h"

#include "revision/git.h"

#include <string.h>

/* The newest date among a commit and its ancestors, and then their count. The two rise from parent
 * to child whatever the committers' clocks said. The count alone would not do, as a shallow clone
 * or a rewritten history lowers it. */
static char *place_of(const char *folder, const char *id) {
    g_autofree char *dates = HR_GIT(folder, NULL, "log", "--format=%ct", id, "--");
    int64_t newest = 0;
    unsigned count = 0;
    for (const char *line = dates; line; line = strchr(line + 1, '\n'), count++) {
        newest = MAX(newest, g_ascii_strtoll(line, NULL, 10));
    }
    g_autofree char *date = hr_run_date(&(hr_run){.started_unix = newest});
    return dates ? g_strdup_printf("%s #%u", date, count) : NULL;
}

/* Only an id or a tag still means what it meant when the run was stored. */
static char *lasting_name(const char *commit) {
    if (g_regex_match_simple("^[0-9a-f]{7,64}$", commit, 0, 0)) {
        return g_strdup(commit);
    }
    bool is_plain = g_regex_match_simple("^\\w+([-+./]\\w+)*$", commit, 0, 0);
    return is_plain ? g_strconcat("refs/tags/", commit, NULL) : NULL;
}

/* Takes what it finds out of `commits`, which maps lasting names to the runs' own. */
static bool place_from(hr_store *store, const char *folder, GHashTable *commits, GError **error) {
    g_autoptr(GStrvBuilder) question = g_strv_builder_new();
    g_strv_builder_add_many(question, "log", "--no-walk", "--ignore-missing", "--format=%S %H %s",
                            NULL);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(commits, NULL);
    g_strv_builder_addv(question, names);
    g_strv_builder_add(question, "--");
    g_auto(GStrv) words = g_strv_builder_end(question);
    g_autofree char *answer =
        *names ? hr_git_until(0, folder, (const char *const *)words, NULL) : NULL;
    g_autofree char *text = g_utf8_make_valid(answer ?: "", -1);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 3);
        const char *commit =
            g_strv_length(fields) == 3 ? g_hash_table_lookup(commits, fields[0]) : NULL;
        g_autofree char *place = commit ? place_of(folder, fields[1]) : NULL;
        if (place && !hr_store_place_commit(store, commit, fields[2], place, error)) {
            return false;
        }
        g_hash_table_remove(commits, fields[0] ?: "");
    }
    return true;
}

bool hr_place_runs(hr_store *store, const char *folder, GError **error) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, error);
    g_autoptr(GHashTable) commits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HR_EACH(const hr_run, run, runs) {
        bool lacks_place = run->commit && !hr_pairs_get(&run->facts, HR_PLACE_FACT);
        char *name = lacks_place ? lasting_name(run->commit) : NULL;
        if (name) {
            g_hash_table_insert(commits, name, run->commit);
        }
    }
    return runs && place_from(store, folder, commits, error) &&
           place_from(store, ".", commits, error);
}
