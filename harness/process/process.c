#include "process/process.h"

#include "process/mailbox.h"

#include <fcntl.h>

hr_process hr_process_new(const char *executable, uint64_t timeout_ns) {
    hr_process process = {.executable = executable,
                          .words = g_ptr_array_new_with_free_func(g_free),
                          .timeout_ns = timeout_ns,
                          .output = g_string_new(NULL)};
    g_ptr_array_add(process.words, g_strdup(executable));
    return process;
}

void hr_process_clear(hr_process *process) {
    g_ptr_array_unref(process->words);
    hr_pairs_clear(&process->environment);
    g_string_free(process->output, TRUE);
    g_free(process->affinity);
    hr_trace_clear(&process->trace);
}

void hr_process_add_word(hr_process *process, const char *format, ...) {
    g_ptr_array_add(process->words, HR_FORMATTED(format));
}

void hr_process_prepend_path(hr_process *process, const char *variable, const char *first) {
    const char *own = hr_pairs_get(&process->environment, variable);
    const char *rest = own ? own : g_getenv(variable);
    g_autofree char *list = g_strconcat(first, rest && *rest ? ":" : NULL, rest, NULL);
    hr_pairs_set(&process->environment, variable, list);
}

/* LD_PRELOAD has no way to quote a space or a colon, so such a file is kept open instead. */
static const char *preloadable(const char *library) {
    static GHashTable *aliases;
    if (!strpbrk(library, " :$")) {
        return library;
    }
    aliases = aliases ? aliases : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(aliases, library)) {
        g_hash_table_insert(aliases, g_strdup(library),
                            hr_path_of_open_file(open(library, O_RDONLY | O_CLOEXEC)));
    }
    return g_hash_table_lookup(aliases, library);
}

void hr_process_preload(hr_process *process, const char *library) {
    hr_process_prepend_path(process, "LD_PRELOAD", preloadable(library));
}

void hr_process_use_build(hr_process *process, const char *build) {
    if (build) {
        g_autofree char *folders = g_strdup_printf("%s/lib:%s", build, build);
        hr_process_prepend_path(process, "LD_LIBRARY_PATH", folders);
    }
}
