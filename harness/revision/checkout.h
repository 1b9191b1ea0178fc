#ifndef HR_REVISION_CHECKOUT_H
#define HR_REVISION_CHECKOUT_H

#include "revision/git.h"

typedef struct {
    const char *root;       /* of its working tree, which a submodule may lack */
    const char *git_folder; /* or the file that points to it */
} hr_repository;

/* Makes `tree` a repository with the files of `commit` and of its submodules. It borrows the
 * objects of `source` and has its tags, so that a build can ask git for its version. A submodule's
 * commit comes from the source's copy if that has it, and is fetched if not. */
bool hr_check_out(const hr_repository *source, const char *commit, const char *tree,
                  int64_t deadline_us, GError **error);

#endif
