#include "revision/git.h"

#include "support/error.h"

#include <string.h>

static const uint64_t no_timeout_ns = UINT64_C(1) << 62;

bool hr_run_tool(hr_process *process, int64_t deadline_us, GError **error) {
    int64_t left_us = MAX(deadline_us - g_get_monotonic_time(), 0);
    process->timeout_ns = deadline_us ? (uint64_t)left_us * 1000 : no_timeout_ns;
    if (!hr_process_run(process, error)) {
        return false;
    }
    if (process->timed_out) {
        return hr_cannot_measure(error, "--max-time ran out");
    }
    process->result.left_processes = false;
    g_autoptr(hr_cell) ending = hr_cell_new("");
    return hr_process_succeeded(process, ending) || hr_cannot_measure(error, "%s", ending->message);
}

char *hr_git_until(int64_t deadline_us, const char *folder, const char *const *words,
                   GError **error) {
    /* Otherwise a question may rewrite the index, start a daemon or print more than was asked. */
    static const char *const quietly[] = {
        "--no-optional-locks",     "-c", "core.fsmonitor=false",        "-c",
        "log.showSignature=false", "-c", "i18n.logOutputEncoding=UTF-8"};
    g_autofree char *git = g_find_program_in_path("git");
    if (!git) {
        hr_cannot_measure(error, "git is not on the PATH; install it");
        return NULL;
    }
    g_autoptr(GString) answer = g_string_new(NULL);
    g_auto(hr_process) process = hr_process_new(git, 0);
    process.directory = folder;
    process.listing = answer;
    for (size_t i = 0; i < G_N_ELEMENTS(quietly); i++) {
        hr_process_add_word(&process, "%s", quietly[i]);
    }
    for (; *words; words++) {
        hr_process_add_word(&process, "%s", *words);
    }
    if (!hr_run_tool(&process, deadline_us, error)) {
        if (process.output->len && process.result.wait_status) {
            g_clear_error(error);
            hr_cannot_measure(error, "git: %s",
                              g_strdelimit(g_strstrip(process.output->str), "\n", ' '));
        }
        return NULL;
    }
    return g_strndup(answer->str, answer->len - (g_str_has_suffix(answer->str, "\n") ? 1 : 0));
}

static const char *advise_on_depth(const char *folder, const char *otherwise) {
    g_autofree char *shallow = HR_GIT(folder, NULL, "rev-parse", "--is-shallow-repository");
    return g_strcmp0(shallow, "true") == 0
               ? "this clone is shallow, so fetch more of it: git fetch --unshallow, or "
                 "`fetch-depth: 0` in GitHub Actions"
               : otherwise;
}

/* From git's format "%H %h %s". */
static hr_commit read_commit(const char *line) {
    g_autofree char *text = g_utf8_make_valid(line, -1);
    g_auto(GStrv) fields = g_strsplit(text, " ", 3);
    g_autofree char *title = g_strdup_printf("%s \"%s\"", fields[1], fields[2]);
    return (hr_commit){g_intern_string(fields[0]), g_intern_string(fields[2]),
                       g_intern_string(title)};
}

bool hr_git_find(const char *folder, const char *name, hr_commit *commit, GError **error) {
    /* In two steps, as a name such as ":/text" would take the suffix for more of its text. */
    g_autofree char *object =
        *name == '-' ? NULL : HR_GIT(folder, NULL, "rev-parse", "--verify", "--quiet", name);
    g_autofree char *peeled = g_strconcat(object ?: "", "^{commit}", NULL);
    g_autofree char *answer =
        object ? HR_GIT(folder, NULL, "log", "-1", "--format=%H %h %s", peeled, "--") : NULL;
    if (!answer) {
        hr_bad_input(error, "no commit \"%s\" in %s; %s", name, folder,
                     advise_on_depth(folder, "check its name, or fetch it"));
        return false;
    }
    *commit = read_commit(answer);
    return true;
}

bool hr_git_find_range(const char *folder, const char *range, hr_commit *from, hr_commit *to,
                       GError **error) {
    g_auto(GStrv) ends = g_strsplit(range, "..", -1);
    if (g_strv_length(ends) != 2 || *ends[1] == '.') {
        hr_bad_input(error, "\"%s\" is no range of commits; write A..B, as in v1.4..main", range);
        return false;
    }
    return hr_git_find(folder, *ends[0] ? ends[0] : "HEAD", from, error) &&
           hr_git_find(folder, *ends[1] ? ends[1] : "HEAD", to, error);
}

GArray *hr_git_line(const char *folder, const hr_commit *from, const hr_commit *to,
                    GError **error) {
    g_autofree char *range = g_strconcat(from->id, "..", to->id, NULL);
    g_autofree char *answer = HR_GIT(folder, error, "log", "--ancestry-path",
                                     "--format=%P%n%H %h %s", "--topo-order", range, "--");
    if (!answer) {
        return NULL;
    }
    if (!*answer) {
        hr_bad_input(error, "%s does not come after %s; %s", to->title, from->title,
                     advise_on_depth(folder, "start the range at one of its ancestors, such as "
                                             "the one that `git merge-base` prints"));
        return NULL;
    }
    /* A commit comes before all its parents, and only those that descend from `from` are listed. */
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    g_autoptr(GHashTable) descends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(descends, g_strdup(from->id));
    for (char **pair = lines; pair[0] && pair[1]; pair += 2) {
        g_hash_table_add(descends, g_strndup(pair[1], strlen(from->id)));
    }
    GArray *line = g_array_new(FALSE, FALSE, sizeof(hr_commit));
    const char *next = to->id;
    for (char **pair = lines; next && pair[0] && pair[1]; pair += 2) {
        if (g_str_has_prefix(pair[1], next)) {
            hr_commit commit = read_commit(pair[1]);
            g_array_prepend_val(line, commit);
            char *parents = pair[0];
            do {
                next = strsep(&parents, " ");
            } while (next && !g_hash_table_contains(descends, next));
        }
    }
    return line;
}

bool hr_git_is_dirty(const char *folder) {
    g_autofree char *changes = HR_GIT(folder, NULL, "status", "--porcelain", "-uno");
    return changes && *changes;
}
