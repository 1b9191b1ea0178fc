#include "revision/checkout.h"

#include <string.h>

typedef struct {
    const hr_repository *source;
    const char *tree;
    int64_t deadline_us;
    GError **error;
} checkout;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The source's settings apply, so its filters run and a partial clone fetches what it lacks. */
#define ASK_SOURCE(self, error, ...)                                                               \
    hr_git_until((self)->deadline_us, (self)->tree,                                                \
                 WORDS("--git-dir", (self)->source->git_folder, "--work-tree=.", __VA_ARGS__),     \
                 error)

static bool succeeded(char *answer) {
    bool answered = answer != NULL;
    g_free(answer);
    return answered;
}

static bool in_tree(const checkout *self, const char *const *words) {
    return succeeded(hr_git_until(self->deadline_us, self->tree, words, self->error));
}

static bool write_git_file(const checkout *self, const char *name, const char *lines) {
    g_autofree char *path = g_build_filename(self->tree, ".git", name, NULL);
    g_autofree char *text = g_strconcat(lines, g_str_has_suffix(lines, "\n") ? "" : "\n", NULL);
    return !*lines ||
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, self->error);
}

static bool borrow_history(const checkout *self, const char *commit, const char *common) {
    g_autofree char *objects = g_build_filename(common, "objects", NULL);
    g_autofree char *shallow_path = g_build_filename(common, "shallow", NULL);
    g_autofree char *shallow = NULL;
    g_file_get_contents(shallow_path, &shallow, NULL, NULL);
    g_autofree char *tags =
        ASK_SOURCE(self, NULL, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags");
    g_autofree char *origin = ASK_SOURCE(self, NULL, "config", "remote.origin.url");
    const char *format = strlen(commit) > 40 ? "--object-format=sha256" : "--object-format=sha1";
    return in_tree(self, WORDS("-c", "init.defaultRefFormat=files", "init", "--quiet",
                               "--template=", format)) &&
           write_git_file(self, "objects/info/alternates", objects) &&
           write_git_file(self, "shallow", shallow ?: "") &&
           write_git_file(self, "packed-refs", tags ?: "") &&
           write_git_file(self, "HEAD", commit) &&
           in_tree(self, WORDS("config", "remote.origin.url", origin ?: self->source->root));
}

static bool write_files(const checkout *self, const char *commit) {
    g_autofree char *index = g_build_filename(self->tree, ".git", "index", NULL);
    g_setenv("GIT_INDEX_FILE", index, TRUE);
    bool written =
        succeeded(ASK_SOURCE(self, self->error, "-c", "core.sparseCheckout=false", "-c",
                             "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", "read-tree",
                             "-u", "--reset", "--no-recurse-submodules", commit));
    g_unsetenv("GIT_INDEX_FILE");
    return written;
}

static bool add_submodule(const checkout *self, const char *common, const char *name,
                          const char *path) {
    g_autofree char *entry = hr_git_until(
        0, self->tree, WORDS("--literal-pathspecs", "ls-tree", "HEAD", "--", path), NULL);
    if (!entry || !g_str_has_prefix(entry, "160000 commit ")) {
        return true; /* .gitmodules has outlived it */
    }
    const char *commit = g_strdelimit(entry, "\t", '\0') + strlen("160000 commit ");
    g_autofree char *root = g_build_filename(self->source->root, path, NULL);
    g_autofree char *tree = g_build_filename(self->tree, path, NULL);
    g_autofree char *in_use = g_build_filename(root, ".git", NULL);
    g_autofree char *kept = g_build_filename(common, "modules", name, NULL);
    const hr_repository copies[] = {{root, in_use}, {root, kept}};
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        const checkout inner = {&copies[i], tree, self->deadline_us, NULL};
        if (succeeded(ASK_SOURCE(&inner, NULL, "cat-file", "-e", commit))) {
            return hr_check_out(&copies[i], commit, tree, self->deadline_us, self->error);
        }
    }
    g_autofree char *key = g_strdup_printf("submodule.%s.url", name);
    g_autofree char *url = ASK_SOURCE(self, NULL, "config", key);
    return (!url || in_tree(self, WORDS("config", key, url))) &&
           in_tree(self, WORDS("--literal-pathspecs", "submodule", "--quiet", "update", "--init",
                               "--recursive", "--", path));
}

static bool add_submodules(const checkout *self, const char *common) {
    g_autofree char *listed = HR_GIT(self->tree, NULL, "config", "--file=.gitmodules",
                                     "--name-only", "--get-regexp", "^submodule\\..*\\.path$");
    g_auto(GStrv) keys = g_strsplit(listed ?: "", "\n", -1);
    for (char **key = keys; *key; key++) {
        g_autofree char *path = HR_GIT(self->tree, self->error, "config", "-f.gitmodules", *key);
        *strrchr(*key, '.') = '\0';
        if (!path || !add_submodule(self, common, *key + strlen("submodule."), path)) {
            g_prefix_error(self->error, "%s: ", *key);
            return false;
        }
    }
    return true;
}

bool hr_check_out(const hr_repository *source, const char *commit, const char *tree,
                  int64_t deadline_us, GError **error) {
    const checkout self = {source, tree, deadline_us, error};
    g_mkdir_with_parents(tree, 0777);
    g_autofree char *common =
        ASK_SOURCE(&self, error, "rev-parse", "--path-format=absolute", "--git-common-dir");
    return common && borrow_history(&self, commit, common) && write_files(&self, commit) &&
           add_submodules(&self, common);
}
