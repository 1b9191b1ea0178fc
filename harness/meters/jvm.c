/* Makes each JVM of a sample keep a log in a temporary folder, and reads them afterwards. */
#include "meters/jvm_log.h"
#include "meters/meters.h"
#include "process/prefix.h"
#include "support/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    char *folder;
    int opened;
} logs;

static bool is_jvm(const hr_job *job) {
    const hr_program *program = job->workload->program;
    if (!program || program->jvm == HR_JVM_IF_JAVA) {
        return job->cell->description->strategy.is_jvm ||
               g_str_has_suffix(job->executable, "/java");
    }
    return program->jvm == HR_JVM_YES;
}

static bool begin(hr_attempt *attempt, void *state, GError **error) {
    logs *self = state;
    g_autoptr(GError) cause = NULL;
    self->folder = g_dir_make_tmp("heaprig-jvm-XXXXXX", &cause);
    if (!self->folder) {
        return hr_cannot_measure(error, "no folder for the JVM's log: %s", cause->message);
    }
    self->opened = open(self->folder, O_PATH | O_CLOEXEC);
    g_autofree char *alias = hr_path_of_open_file(self->opened);
    g_ptr_array_add(
        attempt->jvm_options,
        g_strdup_printf("-Xlog:safepoint,gc:file=%s/%%p.log:timenanos:filecount=0", alias));
    return true;
}

static void read_logs(hr_attempt *attempt, void *state) {
    const logs *log = state;
    g_auto(GStrv) names = hr_folder_names(log->folder);
    g_autoptr(GString) all = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(log->folder, *name, NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL)) {
            g_string_append(all, text);
        }
    }
    if (all->len) {
        hr_jvm_log_parse(all->str, attempt->measured, attempt->threads, attempt->sample);
    }
}

static void clear(void *state) {
    logs *log = state;
    if (!log->folder) {
        return;
    }
    g_auto(GStrv) names = hr_folder_names(log->folder);
    for (char **name = names; *name; name++) {
        unlinkat(log->opened, *name, 0);
    }
    close(log->opened);
    g_rmdir(log->folder);
    g_free(log->folder);
}

const hr_meter hr_jvm_meter = {sizeof(logs), is_jvm, begin, .read = read_logs, .clear = clear};
