#include "witness/witness.h"

#include "process/helpers/witness_marks.h"
#include "process/prefix.h"
#include "support/file.h"
#include "witness/costs.h"
#include "witness/fingerprint.h"
#include "witness/image.h"

#include <string.h>

/* A child would inherit its parent's counts, and another program would lose them. */
#define ALWAYS                                                                                     \
    "-q --tool=callgrind --command-line-only=yes --vgdb=no --fair-sched=try --trace-children=yes " \
    "--separate-threads=yes --separate-recs=1 --collect-systime=yes "                              \
    "--dump-instr=yes "                                                                            \
    "--dump-line=no --compress-pos=no --dump-before=fork --dump-before=vfork "                     \
    "--dump-before=posix_spawn* --dump-before=execve"

/* Enough to reach the user's function from within the system's. */
#define CALLERS " --separate-callers=6"

/* This more than doubles the time, so a cell's longest sample has it only if it comes first. The
 * caches are the same on every machine, so that a history's runs can be compared. */
#define SIMULATION                                                                                 \
    " --branch-sim=yes --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64"
#define MISSES_FACT "cache_misses"

/* Valgrind counts one instruction for each byte that `rep movsb` moves, and takes as long. */
#define NO_REPEATED_BYTES                                                                          \
    "glibc.cpu.x86_rep_movsb_threshold=0x40000000:glibc.cpu.x86_rep_stosb_threshold=0x40000000"

/* A shorter run than the clock's may miss a rare path. These are enough of one. */
static const double enough_of_the_operations = 0.25, enough_ns = 2.5e6;

typedef struct {
    char *folder;
    hr_detail detail;
} witness;

char *hr_witness_path(void) {
    return g_find_program_in_path("valgrind");
}

static void run_under(hr_process *process, const char *valgrind, const char *options,
                      const char *folder) {
    GPtrArray *own = process->words;
    process->words = g_ptr_array_new_with_free_func(g_free);
    hr_process_add_word(process, "%s", valgrind);
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    for (char **word = words; *word; word++) {
        hr_process_add_word(process, "%s", *word);
    }
    g_autoptr(GString) escaped = g_string_new(folder);
    g_string_replace(escaped, "%", "%%", 0);
    hr_process_add_word(process, "--callgrind-out-file=%s/%%p", escaped->str);
    hr_process_add_word(process, "%s", process->executable);
    g_ptr_array_remove_index(own, 0);
    g_ptr_array_extend_and_steal(process->words, own);
    process->executable = g_intern_string(valgrind);
}

static const char *find_obstacle(const hr_job *job, const char *valgrind) {
    if (!valgrind) {
        return "Valgrind is not installed";
    }
    if (hr_job_runs_jvm(job)) {
        return "a JVM's work depends on how fast it runs";
    }
    if (job->workload->namesakes > 1) {
        return "it can only run together with the other benchmarks of its name";
    }
    return job->workload->driver->timed_loop && hr_is_static_executable(job->executable)
               ? "the timed loop of a statically linked program cannot be found"
               : NULL;
}

static bool begin(hr_attempt *attempt, void *state, GError **error) {
    witness *self = state;
    g_autofree char *valgrind = hr_witness_path();
    const char *obstacle = find_obstacle(attempt->job, valgrind);
    if (obstacle) {
        hr_attempt_miss(attempt, "%s", obstacle);
        return true;
    }
    self->folder = g_dir_make_tmp("heaprig-witness-XXXXXX", error);
    if (!self->folder) {
        return false;
    }
    bool is_first = !hr_pairs_get(&attempt->job->cell->metered, MISSES_FACT);
    self->detail = (hr_detail){is_first || !attempt->with_profile, is_first, attempt->with_profile};
    hr_process *process = &attempt->process;
    g_autofree char *options = g_strconcat(ALWAYS, is_first || attempt->with_profile ? CALLERS : "",
                                           self->detail.has_misses ? SIMULATION : "", NULL);
    run_under(process, valgrind, options, self->folder);
    hr_process_preload(process, hr_helper_path("witness_marks.so"));
    hr_process_prepend_path(process, "GLIBC_TUNABLES", NO_REPEATED_BYTES);
    hr_pairs_set(&process->environment, HR_WITNESS_VARIABLE, self->folder);
    return true;
}

static bool has_label(const hr_dump *dump, const char *label) {
    return g_strcmp0(dump->label, label) == 0;
}

/* Each thread has a dump of the stretch before a pass. */
static bool begins_pass(const GPtrArray *dumps, guint index) {
    const hr_dump *dump = dumps->pdata[index];
    const hr_dump *last = index ? dumps->pdata[index - 1] : NULL;
    return has_label(dump, HR_WITNESS_BEFORE_PASS) &&
           !(last && last->stretch == dump->stretch && g_str_equal(last->process, dump->process));
}

static int count_passes(const GPtrArray *dumps) {
    int count = 0;
    for (guint i = 0; i < dumps->len; i++) {
        count += begins_pass(dumps, i);
    }
    return count;
}

/* Marks the timed dumps of one pass, from 1. Returns false if something else ended one, which only
 * the start of a process does. */
static bool mark_pass(const GPtrArray *dumps, int wanted) {
    int pass = 0;
    bool was_cut = false;
    bool is_whole = true;
    for (guint i = 0; i < dumps->len; i++) {
        hr_dump *dump = dumps->pdata[i];
        pass += begins_pass(dumps, i);
        dump->is_timed = pass == wanted && has_label(dump, HR_WITNESS_TIMED);
        is_whole = is_whole && !(dump->is_timed && was_cut);
        was_cut = !dump->label;
    }
    return is_whole;
}

static bool has_threads(const hr_execution *execution) {
    for (guint i = 0; i < execution->dumps->len; i++) {
        if (((const hr_dump *)execution->dumps->pdata[i])->thread > 1) {
            return true;
        }
    }
    return false;
}

/* What a benchmark does after its last timed stretch cannot have changed the time. */
static void drop_aftermath(GPtrArray *dumps) {
    const char *process = NULL;
    for (guint i = 0; i < dumps->len; i++) {
        const hr_dump *dump = dumps->pdata[i];
        process = dump->is_timed ? dump->process : process;
    }
    for (guint i = dumps->len; i-- > 0 && !((const hr_dump *)dumps->pdata[i])->is_timed;) {
        if (g_strcmp0(((const hr_dump *)dumps->pdata[i])->process, process) == 0) {
            g_ptr_array_remove_index(dumps, i);
        }
    }
}

static void describe_work(const hr_attempt *attempt, hr_execution *execution, bool is_threaded) {
    const hr_job *job = attempt->job;
    const hr_sample *sample = attempt->metered;
    hr_work work = {.instructions = hr_sample_get(sample, HR_METRIC(instructions)),
                    .cache_misses =
                        g_ascii_strtod(hr_pairs_get(&job->cell->metered, MISSES_FACT), NULL),
                    .system_calls = hr_sample_get(sample, HR_METRIC(system_calls)),
                    .has_threads = is_threaded};
    double operations = (double)attempt->operations;
    if (job->workload->driver->is_command || operations * job->operation_ns >= enough_ns ||
        operations >= (double)job->cell->operations * enough_of_the_operations) {
        drop_aftermath(execution->dumps);
        hr_execution_fingerprint(execution, job, &work);
    }
    hr_work_write(&work, job->cell);
}

static void count_share(const hr_execution *execution, const hr_share *share, hr_detail detail,
                        bool is_threaded) {
    hr_execution_count(execution, (double)share->operations, detail, share->metered);
    hr_pairs_printf(&share->metered->effective, "operations", "%" G_GUINT64_FORMAT,
                    share->operations);
    if (detail.profiles_misses) {
        hr_pairs_printf(&share->job->cell->metered, MISSES_FACT, "%.9g",
                        hr_sample_get(share->metered, HR_METRIC(cache_misses)));
    }
    if (is_threaded) {
        hr_pairs_set(&share->metered->effective, HR_THREADED_FACT, "true");
    }
}

/* NULL once each sample has its counts. */
static const char *count_shares(const hr_attempt *attempt, const hr_execution *execution,
                                hr_detail detail, bool is_threaded) {
    const hr_share alone = {attempt->job, attempt->metered, attempt->operations * attempt->threads};
    const hr_share *shares = attempt->share_count ? attempt->shares : &alone;
    int count = (int)MAX(attempt->share_count, 1);
    bool has_loop = attempt->job->workload->driver->timed_loop;
    int first = count_passes(execution->dumps) - (int)attempt->later_passes - count + 1;
    if (has_loop ? first < 1 : !execution->dumps->len) {
        return "Valgrind did not see the part of it that is timed";
    }
    for (guint i = 0; i < execution->dumps->len; i++) {
        ((hr_dump *)execution->dumps->pdata[i])->is_timed = true;
    }
    for (int i = 0; has_loop && i < count; i++) {
        if (!mark_pass(execution->dumps, first + i)) {
            return "its timed loop starts other processes";
        }
    }
    for (int i = 0; i < count; i++) {
        if (has_loop) {
            mark_pass(execution->dumps, first + i);
        }
        count_share(execution, &shares[i], detail, is_threaded);
    }
    return NULL;
}

static void read_counts(hr_attempt *attempt, void *state) {
    const witness *self = state;
    g_auto(hr_execution) execution = {0};
    g_autoptr(GError) error = NULL;
    if (!hr_execution_read(&execution, self->folder, &error)) {
        hr_attempt_miss(attempt, "%s", error->message);
        return;
    }
    bool is_threaded = has_threads(&execution);
    const char *obstacle = count_shares(attempt, &execution, self->detail, is_threaded);
    if (obstacle) {
        hr_attempt_miss(attempt, "%s", obstacle);
    } else if (attempt->with_profile) {
        describe_work(attempt, &execution, is_threaded);
    }
}

static void clear(void *state) {
    witness *self = state;
    if (self->folder) {
        hr_folder_remove(self->folder);
        g_free(self->folder);
    }
}

const hr_costly_meter hr_instruction_meter = {
    "instructions",
    "instructions cache_misses branch_misses system_calls",
    .in_gate = true,
    .samples = 1,
    .in_sample = {sizeof(witness), .begin = begin, .read = read_counts, .clear = clear},
    .emulates = true};
