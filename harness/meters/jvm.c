/* The JVMs of a sample: which they are, their pauses, and whether one died of a full heap.
 *
 * They are found by watching the sample's processes, since anything may start one. The option that
 * makes them log would stop a JVM that lacks it or cannot open the log. So it is given only once an
 * earlier process of the cell, usually its calibration, has shown JVMs that can all take it. */
#include "meters/jvm_log.h"
#include "meters/jvm_process.h"
#include "meters/meters.h"
#include "meters/tree.h"
#include "support/error.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The briefest JVM lives for about 20 ms. Calibration is not timed, so it can look more often. */
enum { INTERVAL_US = 8000, CALIBRATING_INTERVAL_US = 3000, INTERVAL_IN_COSTS = 50 };

enum { LONGEST_ERROR_BYTES = 512 };

#define NAME "jvm"
#define OPTIONS "jvm_options"
#define NO_LOG "jvm_log"
#define NETTY "netty"

typedef struct {
    const hr_attempt *attempt;
    int64_t (*other_watch)(void *watcher, pid_t supervisor);
    void *other_watcher;
    int64_t due_us;
    GHashTable *threads; /* a process's id to its count of threads when it was last no JVM */
    GHashTable *jvms;    /* a process's id to its hr_jvm_process */
    GString *log;        /* NULL if none was asked for */
    int log_file;
    GHashTable *writers; /* of the log, once the process has ended */
    bool threw, ran_out; /* what the output says */
} jvm_watch;

static hr_jvm_choice choice_of(const hr_job *job) {
    return job->cell->description->strategy.is_jvm ? HR_JVM_YES
           : job->workload->driver->is_command     ? job->workload->program->jvm
                                                   : HR_JVM_IF_SEEN;
}

static bool applies(const hr_job *job) {
    const hr_strategy *strategy = &job->cell->description->strategy;
    return job->workload->driver->is_command || strategy->is_jvm || strategy->jvm_option;
}

/* ---- While it runs ---- */

/* The log's pages are charged to the sample, so they are given back as they are read. */
static void drain_log(jvm_watch *self) {
    static char block[1 << 16];
    for (ssize_t length; self->log && (length = pread(self->log_file, block, sizeof block,
                                                      (off_t)self->log->len)) > 0;) {
        g_string_append_len(self->log, block, length);
        fallocate(self->log_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  (off_t)self->log->len);
    }
}

/* A JVM starts threads once it is loaded, so only a change in their count calls for a search. */
static void look_at(jvm_watch *self, const char *process) {
    enum { LINKS_OF_ONE_THREAD = 3 };
    g_autofree char *path = g_build_filename("/proc", process, "task", NULL);
    struct stat tasks;
    if (g_hash_table_contains(self->jvms, process) || stat(path, &tasks) != 0 ||
        tasks.st_nlink <= LINKS_OF_ONE_THREAD ||
        tasks.st_nlink == GPOINTER_TO_SIZE(g_hash_table_lookup(self->threads, process))) {
        return;
    }
    hr_jvm_process *jvm =
        hr_jvm_process_read(process, self->attempt->job->workload->driver->is_command);
    g_hash_table_insert(jvm ? self->jvms : self->threads, g_strdup(process),
                        jvm ?: GSIZE_TO_POINTER(tasks.st_nlink));
}

static int64_t watch(void *state, pid_t root) {
    jvm_watch *self = state;
    bool calibrates = self->attempt->calibrates;
    int64_t interval_us = calibrates ? CALIBRATING_INTERVAL_US : INTERVAL_US;
    int64_t now_us = g_get_monotonic_time();
    if (!self->due_us) {
        self->due_us = now_us + interval_us;
    }
    if (now_us >= self->due_us) {
        int64_t cpu_before_us = hr_own_cpu_us();
        g_autoptr(GPtrArray) processes = hr_descendants(root);
        unsigned known = g_hash_table_size(self->jvms);
        for (unsigned i = 0; i < processes->len; i++) {
            look_at(self, processes->pdata[i]);
        }
        /* Reading a JVM is done once, and must not hide the one that it starts. */
        bool is_free = calibrates || g_hash_table_size(self->jvms) > known;
        int64_t cost_us = is_free ? 0 : hr_own_cpu_us() - cpu_before_us;
        drain_log(self);
        self->due_us = now_us + MAX(interval_us, INTERVAL_IN_COSTS * cost_us);
    }
    int64_t other_us =
        self->other_watch ? self->other_watch(self->other_watcher, root) : G_MAXINT64;
    return MIN(self->due_us, other_us);
}

static bool says(const GString *text, const char *pattern) {
    const GRegex *regex = hr_regex(pattern, G_REGEX_RAW);
    return g_regex_match_full(regex, text->str, (gssize)text->len, 0, 0, NULL, NULL);
}

#define UNCAUGHT "Exception in thread \""
#define FULL "(java\\.lang|io\\.netty\\.util\\.internal)\\.OutOf(Direct)?MemoryError"

/* Listens for the words in which HotSpot itself reports the error. A long trace may follow them, so
 * the end of the output would not do. */
static void hear(void *state, const char *block, size_t length) {
    jvm_watch *self = state;
    if (!self->log && !g_hash_table_size(self->jvms)) {
        return; /* Searching would slow a command that prints much. */
    }
    const GString *before = self->attempt->process.output;
    size_t kept = MIN(before->len, LONGEST_ERROR_BYTES);
    g_autoptr(GString) text = g_string_new_len(before->str + before->len - kept, (gssize)kept);
    g_string_append_len(text, block, (gssize)length);
    self->threw |= memmem(text->str, text->len, UNCAUGHT, strlen(UNCAUGHT)) != NULL;
    if (!self->ran_out && memmem(text->str, text->len, "MemoryError", strlen("MemoryError"))) {
        self->ran_out = says(text, "(" UNCAUGHT ".*\" |(Terminating|Aborting) due to |"
                                   "during initialization of .*\\n)" FULL "|Exception: " FULL
                                   " thrown from the UncaughtExceptionHandler") ||
                        (self->threw && says(text, "\\nCaused by: " FULL));
    }
}

static void append_log_option(hr_process *process, const char *variable, const char *path) {
    const char *own = hr_pairs_get(&process->environment, variable) ?: g_getenv(variable);
    g_autofree char *options = g_strdup_printf("%s " HR_JVM_LOG_OPTION, own ?: "", path);
    hr_pairs_set(&process->environment, variable, g_strchug(options));
}

/* A JVM empties the log that it opens, which the seal prevents. It reads $_JAVA_OPTIONS last, so no
 * -Xlog:disable cancels that. A script may replace either variable, so a command gets both, with
 * two spellings of the path, since a JVM complains of one that is given twice. */
static bool ask_for_log(jvm_watch *self, hr_attempt *attempt, GError **error) {
    self->log = g_string_new(NULL);
    self->log_file = memfd_create("heaprig-jvm", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (self->log_file < 0 || fcntl(self->log_file, F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
        return hr_cannot_measure(error, "no file for the JVM's log: %s", g_strerror(errno));
    }
    g_autofree char *path = hr_path_of_open_file(self->log_file);
    g_autofree char *respelled = g_strconcat("/", path, NULL);
    append_log_option(&attempt->process, "_JAVA_OPTIONS", path);
    if (attempt->job->workload->driver->is_command) {
        append_log_option(&attempt->process, "JAVA_TOOL_OPTIONS", respelled);
    }
    return true;
}

static bool begin(hr_attempt *attempt, void *state, GError **error) {
    jvm_watch *self = state;
    hr_process *process = &attempt->process;
    *self = (jvm_watch){attempt, process->watch, process->watcher,
                        .threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .jvms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    process->watch = watch;
    process->hear = hear;
    process->watcher = self;
    const hr_pairs *known = &attempt->job->cell->conditions;
    bool logs = choice_of(attempt->job) == HR_JVM_YES ||
                (attempt->job->workload->driver->is_command && hr_pairs_get(known, NAME) &&
                 !hr_pairs_get(known, NO_LOG));
    return !logs || ask_for_log(self, attempt, error);
}

/* ---- Afterwards ---- */

static bool holds_keys(GHashTable *all, GHashTable *some) {
    g_autoptr(GList) keys = g_hash_table_get_keys(some);
    const GList *each = keys;
    while (each && g_hash_table_contains(all, each->data)) {
        each = each->next;
    }
    return !each;
}

static int by_text(const void *left, const void *right) {
    return strcmp(left, right);
}

/* Takes over a list of interned strings. Their order and repeats depend on timing, so they go. */
static void set_joined(hr_pairs *pairs, const char *name, GList *values) {
    g_autoptr(GList) sorted = g_list_sort(values, by_text);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const GList *each = sorted; each; each = each->next) {
        if (!each->prev || each->prev->data != each->data) {
            g_string_append_printf(text, text->len ? " | %s" : "%s", (char *)each->data);
        }
    }
    hr_pairs_set(pairs, name, text->str);
}

/* Returns false if a JVM may have come and gone between two looks. */
static bool find_conditions(const jvm_watch *self, hr_pairs *found) {
    g_autoptr(GList) jvms = g_hash_table_get_values(self->jvms);
    if (choice_of(self->attempt->job) == HR_JVM_NO || !holds_keys(self->jvms, self->writers)) {
        return false;
    }
    if (!jvms) {
        return self->log != NULL;
    }
    GList *names = NULL;
    GList *options = NULL;
    bool can_log = true;
    for (const GList *each = jvms; each; each = each->next) {
        const hr_jvm_process *jvm = each->data;
        names = g_list_prepend(names, (char *)jvm->name);
        options = g_list_prepend(options, (char *)jvm->options);
        can_log &= jvm->can_log;
    }
    set_joined(found, NAME, names);
    set_joined(found, OPTIONS, options);
    if (!can_log) {
        hr_pairs_set(found, NO_LOG, "none");
    }
    return true;
}

/* Other meters' conditions stay. */
static void replace_conditions(hr_pairs *conditions, const hr_pairs *found) {
    static const char *const own[] = {NAME, OPTIONS, NO_LOG, NULL};
    g_auto(hr_pairs) earlier = *conditions;
    *conditions = (hr_pairs){0};
    for (size_t i = 0; i < earlier.count; i++) {
        if (!g_strv_contains(own, earlier.items[i].name)) {
            hr_pairs_set(conditions, earlier.items[i].name, earlier.items[i].value);
        }
    }
    hr_pairs_set_all(conditions, found);
}

/* A cell that fails has conditions too, so that it stays in its history. The first sample overrules
 * calibration, as a first run may also build something or fill a cache. */
static void stop(hr_attempt *attempt, void *state) {
    jvm_watch *self = state;
    hr_cell *cell = attempt->job->cell;
    const hr_process *process = &attempt->process;
    drain_log(self);
    self->writers = hr_jvm_log_writers(self->log ? self->log->str : "");
    g_auto(hr_pairs) found = {0};
    if (!cell->sample_count && find_conditions(self, &found)) {
        replace_conditions(&cell->conditions, &found);
    }
    bool jvm_ran = g_hash_table_size(self->jvms) || g_hash_table_size(self->writers);
    if (jvm_ran && self->ran_out && process->result.wait_status && !process->timed_out &&
        cell->status == HR_CELL_OK) {
        hr_process_blame(process, cell, HR_CELL_OOM, "its JVM died of an OutOfMemoryError");
    }
}

static void check_conditions(hr_attempt *attempt, const jvm_watch *self) {
    hr_cell *cell = attempt->job->cell;
    const char *netty = hr_pairs_get(&attempt->sample->effective, NETTY);
    g_auto(hr_pairs) found = {0};
    find_conditions(self, &found);
    if (netty) {
        hr_pairs_set(&found, NETTY, netty);
    }
    for (size_t i = 0; i < found.count && cell->status == HR_CELL_OK; i++) {
        const hr_pair *now = &found.items[i];
        const char *before = hr_pairs_get(&cell->conditions, now->name);
        if (!before) {
            hr_pairs_set(&cell->conditions, now->name, now->value);
        } else if (!g_str_equal(before, now->value)) {
            hr_process_blame(&attempt->process, cell, HR_CELL_FAILED,
                             "%s was \"%s\" in its first sample and is \"%s\" in this one; make "
                             "every run the same, or make the difference an axis",
                             now->name, before, now->value);
        }
    }
}

/* A strategy's label must not stand over figures that its options had no part in. */
static void prove_options(const hr_attempt *attempt, const hr_values *options) {
    hr_cell *cell = attempt->job->cell;
    const char *seen = hr_pairs_get(&cell->conditions, OPTIONS);
    for (unsigned i = 0; i < options->count && cell->status == HR_CELL_OK; i++) {
        const char *option = options->values[i]->text;
        if (!seen) {
            hr_process_blame(&attempt->process, cell, HR_CELL_SKIPPED,
                             "its strategy has `jvm_options`, but it started no JVM");
        } else if (hr_jvm_option_is_recorded(option) && !strstr(seen, option)) {
            hr_process_blame(&attempt->process, cell, HR_CELL_FAILED,
                             "%s did not reach its JVM; the command must keep _JAVA_OPTIONS",
                             option);
        }
    }
}

/* With -Xlog:async a JVM drops lines that come too fast, and says so. */
static void read_pauses(hr_attempt *attempt, void *state) {
    const jvm_watch *self = state;
    check_conditions(attempt, self);
    if (attempt->job->named && !attempt->calibrates) {
        prove_options(attempt, &attempt->job->named->jvm_options);
    }
    if (g_hash_table_size(self->writers) && holds_keys(self->writers, self->jvms) &&
        !strstr(self->log->str, "messages dropped due to async logging")) {
        hr_jvm_log_parse(self->log->str, attempt->measured, attempt->threads, attempt->sample);
    }
}

static void clear(void *state) {
    jvm_watch *self = state;
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->jvms);
    g_clear_pointer(&self->writers, g_hash_table_unref);
    if (self->log) {
        close(self->log_file);
        g_string_free(self->log, TRUE);
    }
}

const hr_meter hr_jvm_meter = {sizeof(jvm_watch), applies, begin, stop, read_pauses, clear};
