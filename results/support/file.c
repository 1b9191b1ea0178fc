#include "support/file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

bool hr_check_memory(size_t bytes, const char *source, GError **error) {
    void *room = g_try_malloc(bytes + 1);
    bool enough = room != NULL;
    g_free(room);
    return enough || hr_cannot_measure(error,
                                       "%s: out of memory while reading it; allow the "
                                       "process more memory, or split the file",
                                       source);
}

static bool read_stream(FILE *stream, const char *path, size_t limit_bytes, GString *text,
                        GError **error) {
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > limit_bytes;
    char block[1 << 16];
    for (size_t got; !too_large && (got = fread(block, 1, sizeof block, stream)) > 0;) {
        if (text->len + got >= text->allocated_len &&
            !hr_check_memory(2 * (text->len + got), path, error)) {
            return false;
        }
        g_string_append_len(text, block, (gssize)got);
        too_large = text->len > limit_bytes;
    }
    if (too_large) {
        return hr_bad_input(error, "%s: larger than the limit of %zu MiB; split it", path,
                            limit_bytes >> 20);
    }
    return !ferror(stream) || hr_bad_input(error, "%s: %s", path, g_strerror(errno));
}

GString *hr_read_text(const char *path, size_t limit_bytes, GError **error) {
    FILE *stream = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    if (!stream) {
        hr_bad_input(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    bool whole = read_stream(stream, path, limit_bytes, text, error);
    if (stream != stdin) {
        fclose(stream);
    }
    if (!whole) {
        return NULL;
    }
    const char *end = NULL;
    if (!g_utf8_validate_len(text->str, text->len, &end)) {
        hr_bad_input(error, "%s:%zu: not UTF-8 text; unpack it, or save it as UTF-8", path,
                     hr_line_at(text->str, (size_t)(end - text->str)));
        return NULL;
    }
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf")) {
        g_string_erase(text, 0, 3);
    }
    return g_steal_pointer(&text);
}

size_t hr_line_at(const char *text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text[i] == '\n';
    }
    return line;
}

char *hr_file_text(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

GStrv hr_folder_names(const char *folder) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, hr_compare_texts);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

void hr_folder_remove(const char *folder) {
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        remove(path);
    }
    remove(folder);
}
