/* Builds commits of the user's repository, outside its checkout, and keeps the builds. */
#ifndef HR_REVISION_BUILD_H
#define HR_REVISION_BUILD_H

#include "revision/cache.h"
#include "revision/checkout.h"

typedef struct {
    char *command; /* for bash, at the root of a checkout */
    char *folder;  /* where in the checkout it leaves the build, or one program; NULL for "build" */
    gboolean no_cache;
    int64_t deadline_us;

    /* hr_builder_open sets these, which are interned. */
    hr_repository repository;
    const char *recipe; /* all that decides a build, but for the commit */
} hr_builder;

/* Rows for a GOptionEntry table. */
// clang-format off
#define HR_BUILDER_OPTIONS(builder)                                                                \
    {"build-command", 0, 0, G_OPTION_ARG_FILENAME, &(builder).command,                             \
     "The shell command that builds a fresh checkout, from its root", "CMD"},                      \
    {"build-dir", 0, 0, G_OPTION_ARG_FILENAME, &(builder).folder,                                  \
     "Where in the checkout that leaves the programs (default build)", "DIR"},                  \
    {"no-cache", 0, 0, G_OPTION_ARG_NONE, &(builder).no_cache, "Use no earlier build", NULL}
// clang-format on

/* Checks the options, and finds the repository: the one around the working directory, or else the
 * one around the file `nearby`. */
bool hr_builder_open(hr_builder *builder, const char *nearby, GError **error);

/* Sets the deadline from the value of --max-time, which may be NULL. */
bool hr_builder_limit(hr_builder *builder, const char *most_time, GError **error);

typedef struct {
    hr_commit commit;
    char *folder; /* that holds the programs; it stays until the build is freed */
    hr_cache_entry *entry;
} hr_build;

/* If the command fails, its last output is printed. The error is bad input only if the command
 * succeeds and leaves no build folder. */
hr_build *hr_build_commit(const hr_builder *builder, const hr_commit *commit, GError **error);
void hr_build_free(hr_build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_build, hr_build_free)

/* Rewrites the paths into the build's checkout as git would name them: "3f2a1c9:build/bench".
 * `*text` may be NULL. */
void hr_build_name_paths(const hr_build *build, char **text);

#endif
