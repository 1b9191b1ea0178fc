#include "plan/build_id.h"

#include "job/inputs.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

enum { BUILD_ID_DIGITS = 16 };

static void add_text(GChecksum *checksum, const char *text) {
    g_checksum_update(checksum, (const unsigned char *)text, (gssize)strlen(text) + 1);
}

char *hr_jobs_checksum(const GPtrArray *jobs) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    HR_EACH(const hr_job, job, jobs) {
        const char *const files[] = {job->executable, job->allocator,
                                     job->preparer ? NULL : job->input};
        for (size_t k = 0; k < G_N_ELEMENTS(files); k++) {
            if (files[k] && g_hash_table_add(seen, (void *)files[k])) {
                add_text(checksum, hr_fingerprint(files[k]));
            }
        }
    }
    return g_strndup(g_checksum_get_string(checksum), BUILD_ID_DIGITS);
}

/* A link to a folder counts by where it leads, as it may lead to the whole machine. */
static void add_tree(GChecksum *checksum, const char *root, const char *folder) {
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        add_text(checksum, path + strlen(root));
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            add_text(checksum, hr_fingerprint(path));
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            add_tree(checksum, root, path);
        } else {
            g_autofree char *real = realpath(path, NULL);
            const char *target = real ?: path;
            bool is_inside = g_str_has_prefix(target, root) && strchr("/", target[strlen(root)]);
            add_text(checksum, is_inside ? target + strlen(root) : target);
        }
    }
}

char *hr_plan_build_id(const hr_plan *plan) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_autofree char *programs = hr_jobs_checksum(plan->jobs);
    g_autofree char *root =
        plan->site.build && !plan->file ? realpath(plan->site.build, NULL) : NULL;
    add_text(checksum, programs);
    if (root) {
        add_tree(checksum, root, root);
    }
    return g_strndup(g_checksum_get_string(checksum), BUILD_ID_DIGITS);
}

/* Returns false if some are unknown. Paths do not count, as each build has its own. */
static bool collect_fingerprints(const hr_plan *plan, GHashTable *sides, unsigned side) {
    HR_EACH(const hr_job, job, plan->jobs) {
        if (job->inputs ? g_hash_table_contains(job->inputs, HR_UNKNOWN_INPUTS)
                        : hr_job_awaits_trace(job) && job->cell->status != HR_CELL_SKIPPED) {
            return false;
        }
        g_autoptr(GList) values = job->inputs ? g_hash_table_get_values(job->inputs) : NULL;
        for (const GList *each = values; each; each = each->next) {
            if (each->data && *(const char *)each->data) {
                unsigned seen = GPOINTER_TO_UINT(g_hash_table_lookup(sides, each->data));
                g_hash_table_insert(sides, each->data, GUINT_TO_POINTER(seen | side));
            }
        }
    }
    return true;
}

static gboolean is_of_one_side(void *fingerprint G_GNUC_UNUSED, void *sides, void *both) {
    return sides != both;
}

bool hr_plans_read_alike(const hr_plan *one, const hr_plan *other) {
    enum { ONE = 1, OTHER = 2 };
    g_autoptr(GHashTable) sides = g_hash_table_new(g_str_hash, g_str_equal);
    return g_str_equal(one->origin, other->origin) ||
           (collect_fingerprints(one, sides, ONE) && collect_fingerprints(other, sides, OTHER) &&
            !g_hash_table_find(sides, is_of_one_side, GUINT_TO_POINTER(ONE | OTHER)));
}
