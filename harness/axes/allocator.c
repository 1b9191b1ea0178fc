#include "axes/allocator.h"

#include "descriptors/words.h"
#include "process/helpers/malloc_probe.h"
#include "process/prefix.h"
#include "support/error.h"

#include <gnu/lib-names.h>
#include <string.h>
#include <sys/stat.h>

static const uint64_t trial_timeout_ns = UINT64_C(30000000000);

static bool is_libc(const char *library) {
    return g_str_equal(library, LIBC_SO) || g_str_has_suffix(library, "/" LIBC_SO);
}

static bool same_file(const char *left, const char *right) {
    struct stat a;
    struct stat b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* The C library goes behind what the user preloads, which would otherwise lose all that it wraps.
 */
void hr_allocator_displace(const char *library, hr_process *process) {
    hr_process_preload(process, hr_helper_path("malloc_bridge.so"));
    if (is_libc(library)) {
        g_autofree char *list =
            g_strconcat(hr_pairs_get(&process->environment, "LD_PRELOAD"), ":" LIBC_SO, NULL);
        hr_pairs_set(&process->environment, "LD_PRELOAD", list);
    }
}

void hr_allocator_preload(const char *library, hr_process *process, hr_mailbox *proof) {
    if (!is_libc(library)) {
        hr_process_preload(process, library);
    }
    if (proof) {
        hr_process_preload(process, hr_helper_path("malloc_probe.so"));
        hr_pairs_set(&process->environment, HR_MALLOC_PROBE_VARIABLE, hr_mailbox_path(proof));
    }
    if (proof && process->is_traced) {
        hr_pairs_set(&process->environment, HR_MALLOC_IMPORTS_VARIABLE, "1");
    }
}

bool hr_allocator_verify(const char *library, const char *function, const char *provider,
                         GError **error) {
    if (!provider) {
        return hr_cannot_measure(error,
                                 "nothing shows that %s served malloc; a statically linked "
                                 "or setuid program cannot take another allocator",
                                 library);
    }
    return same_file(provider, library) ||
           hr_cannot_measure(error,
                             "%s was served by %s, not by %s; the program has its own "
                             "allocator or calls one by name, or LD_PRELOAD is set",
                             function, provider, library);
}

enum { PROCESS, FUNCTION, PROVIDER, FIELD_COUNT };

/* Adds to the count of the process whose id `text` starts with, and returns the sum. */
static int tally(GHashTable *counts, const char *text, int change) {
    void *process = GINT_TO_POINTER(g_ascii_strtoll(text, NULL, 10));
    int sum = GPOINTER_TO_INT(g_hash_table_lookup(counts, process)) + change;
    g_hash_table_insert(counts, process, GINT_TO_POINTER(sum));
    return sum;
}

/* Each program that was started must have answered, unless it was killed before it could. */
static bool check_trace(const char *library, const hr_trace *trace, GHashTable *answers,
                        GError **error) {
    const char *cause = hr_trace_next(trace, HR_TRACE_SEALED, NULL) ?: hr_trace_gap(trace);
    if (cause) {
        return hr_cannot_measure(error, "nothing shows that %s served all its processes: %s",
                                 library, cause);
    }
    for (const char *text = NULL; (text = hr_trace_next(trace, HR_TRACE_KILLED, text));) {
        tally(answers, text, 1);
    }
    for (const char *text = NULL; (text = hr_trace_next(trace, HR_TRACE_STARTED, text));) {
        if (tally(answers, text, -1) < 0) {
            return hr_cannot_measure(error,
                                     "nothing shows that %s served%s; it must keep its user, "
                                     "LD_PRELOAD and " HR_MALLOC_PROBE_VARIABLE,
                                     library, strchr(text, ' '));
        }
    }
    return true;
}

bool hr_allocator_prove(const char *library, const hr_process *process, const hr_mailbox *proof,
                        GError **error) {
    size_t length = 0;
    g_autofree char *text = hr_mailbox_read(proof, &length, error);
    if (!text) {
        return false;
    }
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", FIELD_COUNT);
        if (g_strv_length(fields) == FIELD_COUNT) {
            if (!hr_allocator_verify(library, fields[FUNCTION], fields[PROVIDER], error)) {
                return false;
            }
            tally(answers, fields[PROCESS], g_str_equal(fields[FUNCTION], "malloc"));
        }
    }
    /* One that ended badly may not have got as far as the probe, and has a better cause to give. */
    bool ended_well = process->has_result && !process->timed_out && !process->result.signal &&
                      !process->result.wait_status;
    if (process->is_traced && (ended_well || hr_trace_next(&process->trace, HR_TRACE_BLIND, NULL) ||
                               hr_trace_next(&process->trace, HR_TRACE_SEALED, NULL))) {
        return check_trace(library, &process->trace, answers, error);
    }
    return length || !ended_well || hr_allocator_verify(library, "malloc", NULL, error);
}

/* The path of what serves malloc in a trivial process that preloads `library`; "" if it crashes. */
static const char *try_library(const char *library, GError **error) {
    g_auto(hr_mailbox) proof = {0};
    g_auto(hr_process) process = hr_process_new(hr_helper_path("neighbour"), trial_timeout_ns);
    hr_pairs_set(&process.environment, "LD_PRELOAD", "");
    hr_allocator_preload(library, &process, &proof);
    size_t length = 0;
    g_autofree char *line =
        hr_process_run(&process, error) ? hr_mailbox_read(&proof, &length, error) : NULL;
    if (!line) {
        return NULL;
    }
    g_auto(GStrv) fields = g_strsplit(g_strchomp(line), " ", FIELD_COUNT);
    bool answered = !process.result.wait_status && g_strv_length(fields) == FIELD_COUNT;
    return answered ? g_intern_string(fields[PROVIDER]) : "";
}

static const char *find_by_path(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        hr_bad_input(error, "there is no allocator library %s", path);
        return NULL;
    }
    const char *served = try_library(path, error);
    if (served && !same_file(served, path)) {
        hr_cannot_measure(error,
                          "%s does not replace malloc when it is preloaded; use a shared "
                          "library that defines malloc and free",
                          path);
        return NULL;
    }
    return served ? g_intern_string(path) : NULL;
}

static const char *find_installed(const hr_strategy *strategy, GError **error) {
    hr_word library;
    for (const char *rest = strategy->libraries; hr_words_next(&rest, &library);) {
        const char *served = try_library(library.text, error);
        if (!served || g_str_has_suffix(served, library.text)) {
            return served;
        }
    }
    hr_cannot_measure(error,
                      "%s is not installed, or its library does not replace malloc; on "
                      "Debian: sudo apt-get install %s",
                      hr_strategy_base(strategy), strategy->package);
    return NULL;
}

/* jemalloc complains of a setting that it does not know, and goes on without it. */
bool hr_allocator_check_settings(const char *library, const hr_pairs *variables, GError **error) {
    g_auto(hr_process) process = hr_process_new(hr_helper_path("neighbour"), trial_timeout_ns);
    hr_pairs_set_all(&process.environment, variables);
    hr_allocator_preload(library, &process, NULL);
    if (!hr_process_run(&process, error)) {
        return false;
    }
    const char *complaint = strstr(process.output->str, "<jemalloc>: ");
    return !complaint || hr_bad_input(error, "the allocator refuses this strategy's `env` (%.*s)",
                                      (int)strcspn(complaint, "\n"), complaint);
}

typedef struct {
    const char *library;
    GError *failure;
} finding;

const char *hr_allocator_find(const hr_strategy *strategy, const char *directory, GError **error) {
    static GHashTable *findings;
    findings = findings ? findings : g_hash_table_new(g_str_hash, g_str_equal);
    const char *name = hr_strategy_base(strategy);
    bool is_path = strchr(name, '/');
    g_autofree char *key = is_path ? g_canonicalize_filename(name, directory) : g_strdup(name);
    finding *found = g_hash_table_lookup(findings, key);
    if (!found) {
        found = g_new0(finding, 1);
        found->library = is_path ? find_by_path(key, &found->failure)
                                 : find_installed(strategy, &found->failure);
        g_hash_table_insert(findings, g_steal_pointer(&key), found);
    }
    if (found->failure) {
        g_propagate_error(error, g_error_copy(found->failure));
    }
    return found->library;
}
