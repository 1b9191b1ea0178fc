#include "plan/build_id.h"

#include "process/prefix.h"

#include <string.h>

enum { BUILD_ID_DIGITS = 16, LARGEST_HASHED_BYTES = 256 << 20 };

static void hash_file(GChecksum *checksum, GHashTable *seen, const char *path) {
    if (!g_hash_table_add(seen, g_strdup(path)) || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (file) {
        g_checksum_update(checksum, (const unsigned char *)g_mapped_file_get_contents(file),
                          (gssize)MIN(g_mapped_file_get_length(file), LARGEST_HASHED_BYTES));
    }
}

static void hash_libraries(GChecksum *checksum, GHashTable *seen, const char *folder) {
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_str_has_suffix(*name, ".so") || strstr(*name, ".so.")) {
            hash_file(checksum, seen, path);
        }
    }
}

/* A command's code may also be among its arguments. Other files there may be its output. */
static void hash_arguments(GChecksum *checksum, GHashTable *seen, const hr_job *job) {
    static const char *const code[] = {".jar", ".java", ".class", ".py", ".js", ".rb", ".sh", NULL};
    const hr_program *program = job->workload->program;
    for (unsigned i = 0; program && i < program->words.count; i++) {
        g_autofree char *word =
            hr_placeholders_fill(program->words.values[i]->text, hr_job_placeholder, (void *)job);
        g_autofree char *path = g_canonicalize_filename(word, job->site->directory);
        const char *extension = strrchr(word, '.');
        if (extension && g_strv_contains(code, extension)) {
            hash_file(checksum, seen, path);
        }
    }
}

char *hr_plan_build_id(const hr_plan *plan) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        const hr_job *job = plan->jobs->pdata[i];
        hash_file(checksum, seen, job->executable);
        hash_arguments(checksum, seen, job);
        if (job->allocator && strchr(job->cell->description->strategy.name, '/')) {
            hash_file(checksum, seen, job->allocator);
        }
    }
    if (plan->site.build) {
        g_autofree char *libraries = g_build_filename(plan->directory, "lib", NULL);
        hash_libraries(checksum, seen, plan->directory);
        hash_libraries(checksum, seen, libraries);
    }
    return g_strndup(g_checksum_get_string(checksum), BUILD_ID_DIGITS);
}
