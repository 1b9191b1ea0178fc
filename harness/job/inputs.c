#include "job/inputs.h"

#include "support/file.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <xxhash.h>

enum { LARGEST_HASHED_BYTES = 256 << 20 };

static const char *hash_text(const char *bytes, size_t length) {
    return hr_intern("%016" PRIx64, XXH3_64bits(bytes, length));
}

static const char *fingerprint_names(const char *path, const char *star) {
    g_autofree char *folder = g_strndup(path, (size_t)(star - path));
    g_auto(GStrv) names = hr_folder_names(folder);
    g_autoptr(GString) matches = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        if (g_str_has_suffix(*name, star + 1)) {
            g_string_append_printf(matches, "%s/", *name);
        }
    }
    return hash_text(matches->str, matches->len);
}

/* A file that is huge or unreadable goes by its identity, which any write changes. */
const char *hr_fingerprint(const char *path) {
    static GHashTable *by_identity;
    by_identity = by_identity ?: g_hash_table_new(NULL, NULL);
    struct stat file;
    if (stat(path, &file) != 0) {
        const char *name = strrchr(path, '/');
        return name && g_str_has_prefix(name, "/*.") ? fingerprint_names(path, name + 1) : "";
    }
    if (!S_ISREG(file.st_mode) || !file.st_size) {
        return "";
    }
    const char *identity =
        hr_intern("%ju %ju %jd %jd.%ld", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                  (intmax_t)file.st_size, (intmax_t)file.st_ctime, file.st_ctim.tv_nsec);
    const char *known = g_hash_table_lookup(by_identity, identity);
    if (!known) {
        g_autoptr(GMappedFile) mapped =
            file.st_size > LARGEST_HASHED_BYTES ? NULL : g_mapped_file_new(path, FALSE, NULL);
        known =
            mapped && g_mapped_file_get_length(mapped)
                ? hash_text(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped))
                : identity;
        g_hash_table_insert(by_identity, (void *)identity, (void *)known);
    }
    return known;
}

/* These change by themselves. A JVM opens the counters of every other JVM that is running. */
static bool is_volatile(const char *path) {
    return strstr(path, "/hsperfdata_") || g_str_has_prefix(path, "/proc/") ||
           g_str_has_prefix(path, "/sys/") ||
           (g_str_has_prefix(path, "/dev/") && !g_str_has_prefix(path, "/dev/shm/"));
}

/* The kernel gives a working directory with its links resolved. Past a link, ".." is not what the
 * text suggests, so it stays. */
static char *name_of(const char *path, const char *directory) {
    g_autofree char *tidy =
        strstr(path, "/..") ? g_strdup(path) : g_canonicalize_filename(path, "/");
    g_autofree char *real = realpath(directory, NULL);
    const char *const roots[] = {directory, real ?: directory};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        const char *rest = g_str_has_prefix(tidy, roots[i]) ? tidy + strlen(roots[i]) : NULL;
        if (rest && (*rest == '/' || !*rest)) {
            return g_strconcat(".", rest, NULL);
        }
    }
    return g_steal_pointer(&tidy);
}

static char *real_name(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return real ? g_strdup(real) : g_canonicalize_filename(path, "/");
}

static GHashTable *new_table(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static GHashTable *real_names(const hr_trace *trace, char kind) {
    GHashTable *names = new_table();
    for (const char *path = NULL; (path = hr_trace_next(trace, kind, path));) {
        g_hash_table_add(names, real_name(path));
    }
    return names;
}

/* A program that lists a folder of plugins or jars loads a new one too. So the names there count,
 * as far as they end like a file that it read and like none that it wrote. */
static char *siblings_of(const char *path, GHashTable *listed) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = real_name(folder);
    const char *extension = strrchr(path + strlen(folder), '.');
    return extension && g_hash_table_contains(listed, real)
               ? g_strconcat(folder, "/*", extension, NULL)
               : NULL;
}

static void add(GHashTable *inputs, const char *path, const char *directory, bool is_written) {
    if (path && *path == '/' && !is_volatile(path)) {
        g_hash_table_insert(inputs, name_of(path, directory),
                            is_written ? NULL : (void *)hr_fingerprint(path));
    }
}

GHashTable *hr_inputs_of(const hr_trace *trace, const char *standard_input, const char *directory) {
    GHashTable *inputs = new_table();
    const char *gap = hr_trace_next(trace, HR_TRACE_OVERFLOW, NULL) ? "it names too many files"
                                                                    : hr_trace_gap(trace);
    if (gap) {
        g_hash_table_insert(inputs, g_strdup(HR_UNKNOWN_INPUTS), (void *)g_intern_string(gap));
        return inputs;
    }
    g_autoptr(GHashTable) written = real_names(trace, HR_TRACE_WRITTEN);
    g_autoptr(GHashTable) listed = real_names(trace, HR_TRACE_LISTED);
    for (const char *kind = (const char[]){HR_TRACE_READ, HR_TRACE_WRITTEN, 0}; *kind; kind++) {
        for (const char *path = NULL; (path = hr_trace_next(trace, *kind, path));) {
            g_autofree char *real = real_name(path);
            g_autofree char *siblings = siblings_of(path, listed);
            add(inputs, path, directory, g_hash_table_contains(written, real) || is_volatile(real));
            add(inputs, siblings, directory, *kind == HR_TRACE_WRITTEN);
        }
    }
    if (standard_input) {
        g_autofree char *real = real_name(standard_input);
        add(inputs, standard_input, directory, g_hash_table_contains(written, real));
    }
    return inputs;
}

bool hr_inputs_are_same(GHashTable *one, GHashTable *other) {
    if (!one || !other || g_hash_table_contains(one, HR_UNKNOWN_INPUTS) ||
        g_hash_table_size(one) != g_hash_table_size(other)) {
        return false;
    }
    GHashTableIter each;
    void *name = NULL;
    void *own = NULL;
    void *theirs = NULL;
    for (g_hash_table_iter_init(&each, one); g_hash_table_iter_next(&each, &name, &own);) {
        if (!g_hash_table_lookup_extended(other, name, NULL, &theirs) || theirs != own) {
            return false;
        }
    }
    return true;
}
