#include "revision/build.h"
#include "command.h"

#include <stdio.h>

static hr_builder builder;

static const GOptionEntry options[] = {HR_BUILDER_OPTIONS(builder), {0}};

static int build(const hr_invocation *call, GError **error) {
    hr_commit commit;
    if (!hr_builder_open(&builder, ".", error) ||
        !hr_git_find(builder.repository.root, call->arguments[0], &commit, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_build) built = hr_build_commit(&builder, &commit, error);
    if (built) {
        puts(built->folder);
    }
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "build", .arguments = "REV --build-command CMD", .min_arguments = 1,
           .max_arguments = 1,
           .summary = "Build a commit outside your checkout, and print its folder",
           .description = "The folder is in the cache that gate, backfill and bisect share.",
           .options = options, .run = build)
