#include "runner/catalog.h"

#include "bench/protocol.h"
#include "experiment/prefix.h"
#include "runner/allocator.h"
#include "support/error.h"

#include <string.h>

static const uint64_t shipped_timeout_ns = UINT64_C(60000000000);

typedef struct {
    hr_process process;
    hr_mailbox reply;
} answer;

static void clear_answer(answer *self) {
    g_string_free(self->process.listing, TRUE);
    hr_process_clear(&self->process);
    hr_mailbox_close(&self->reply);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(answer, clear_answer)

static const char *note_placeholder(const char *axis G_GNUC_UNUSED, void *found) {
    *(bool *)found = true;
    return "";
}

/* NULL if the text has a placeholder, and so has no value outside a cell. */
static char *fixed_text(const void *context G_GNUC_UNUSED, const char *given) {
    bool varies = false;
    g_autofree char *text = hr_placeholders_fill(given, note_placeholder, &varies);
    return varies ? NULL : g_steal_pointer(&text);
}

static answer new_question(const hr_inquiry *self, const char *option) {
    answer question = {hr_process_new(self->executable, self->timeout_ns), {0}};
    hr_process *process = &question.process;
    if (self->program) {
        hr_process_add_program(process, self->program, fixed_text, NULL);
    }
    hr_process_use_build(process, self->build);
    hr_process_add_word(process, HR_DESCRIBE_FLAG);
    if (option) {
        hr_process_add_word(process, "%s", option);
    }
    hr_pairs_set(&process->environment, HR_REPLY_VARIABLE, hr_mailbox_path(&question.reply));
    process->directory = self->directory;
    process->listing = g_string_new(NULL);
    return question;
}

/* The distinct lines of the listing, interned. */
static GPtrArray *lines_of(const answer *listed) {
    const GString *listing = listed->process.listing;
    GPtrArray *lines = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const char *line = listing->str; *line && lines->len <= HR_MAX_CELLS;) {
        size_t length = strcspn(line, "\n");
        g_autofree char *text = g_strndup(line, length);
        if (length && g_hash_table_add(seen, (char *)g_intern_string(text))) {
            g_ptr_array_add(lines, (char *)g_intern_string(text));
        }
        line += length + (line[length] != '\0');
    }
    return lines;
}

static void offer_allocators(hr_benchmark *benchmark) {
    for (const char *const *name = hr_allocator_names(); *name; name++) {
        hr_strategy strategy = {.name = g_intern_string(*name), .is_malloc = true};
        g_array_append_val(benchmark->strategies, strategy);
    }
    benchmark->takes_malloc_path = true;
}

static void add_placeholder_axis(const char *name, const hr_yaml_node *place G_GNUC_UNUSED,
                                 void *context) {
    hr_benchmark *benchmark = context;
    if (g_str_equal(name, HR_STRATEGY_AXIS)) {
        benchmark->takes_any_strategy = benchmark->kind != HR_KIND_SUITE;
    } else if (!hr_benchmark_axis(benchmark, name, NULL)) {
        hr_axis axis = {g_intern_string(name), "A placeholder", HR_AXIS_TEXT, .fallback = NULL};
        g_array_append_val(benchmark->axes, axis);
    }
}

/* What the program prints even when no benchmark matches is a banner, not a name. Versions before
 * 1.8 refuse a count of iterations, and list nothing when given one. */
static bool add_google_benchmarks(const hr_inquiry *self, const answer *listed, GPtrArray *found,
                                  GError **error) {
    g_auto(answer) none = new_question(self, "--benchmark_filter=^$");
    g_auto(answer) counted = new_question(self, "--benchmark_min_time=1x");
    if (!hr_process_run(&none.process, error) || !hr_process_run(&counted.process, error)) {
        return false;
    }
    g_autoptr(GPtrArray) names = lines_of(listed);
    g_autoptr(GPtrArray) banner = lines_of(&none);
    g_autoptr(GPtrArray) names_when_counted = lines_of(&counted);
    bool takes_iterations = false;
    for (unsigned i = 0; i < names->len; i++) {
        if (g_ptr_array_find(banner, names->pdata[i], NULL)) {
            continue;
        }
        if (!found->len) {
            takes_iterations = g_ptr_array_find(names_when_counted, names->pdata[i], NULL);
        }
        hr_benchmark *benchmark =
            hr_benchmark_new(names->pdata[i], HR_KIND_GOOGLE_BENCHMARK, self->program);
        g_autofree char *valid = g_utf8_make_valid(benchmark->name, -1);
        benchmark->name = g_intern_string(valid);
        benchmark->takes_iterations = takes_iterations;
        offer_allocators(benchmark);
        g_ptr_array_add(found, benchmark);
    }
    return true;
}

static bool inquire(const hr_inquiry *self, GPtrArray *found, hr_cell *verdict, GError **error) {
    g_auto(answer) listed = new_question(self, NULL);
    if (!hr_process_run(&listed.process, error)) {
        return false;
    }
    if (!hr_process_succeeded(&listed.process, verdict)) {
        return true;
    }
    g_autoptr(GError) flaw = NULL;
    size_t length = 0;
    g_autofree char *reply = hr_mailbox_read(&listed.reply, &length, &flaw);
    if (length) {
        hr_description_read(found, reply, length, self->program, &flaw);
    } else if (!flaw && !add_google_benchmarks(self, &listed, found, error)) {
        return false;
    }
    if (flaw || !found->len) {
        hr_process_blame(&listed.process, verdict, HR_CELL_FAILED, "%s",
                         flaw ? flaw->message
                              : "lists no benchmarks; if it is neither a heaprig suite nor a "
                                "Google Benchmark executable, use `command:`");
    }
    return true;
}

bool hr_catalog_add_executable(GPtrArray *benchmarks, const hr_inquiry *inquiry, GError **error) {
    const hr_program *program = inquiry->program;
    g_autofree char *file = g_path_get_basename(inquiry->executable);
    g_autoptr(hr_cell) verdict = hr_cell_new(program ? program->name->text : file);
    g_autoptr(GPtrArray) found = hr_benchmarks_new();
    if (!inquire(inquiry, found, verdict, error)) {
        return false;
    }
    if (verdict->status != HR_CELL_OK) {
        hr_benchmark *stub = hr_benchmark_new(verdict->benchmark, HR_KIND_SUITE, program);
        stub->broken = g_steal_pointer(&verdict);
        g_ptr_array_set_size(found, 0);
        g_ptr_array_add(found, stub);
    }
    for (unsigned i = 0; i < found->len; i++) {
        hr_benchmark *benchmark = found->pdata[i];
        benchmark->executable = g_intern_string(inquiry->executable);
        if (program) {
            hr_placeholders_visit(program, add_placeholder_axis, benchmark);
        }
    }
    g_ptr_array_extend_and_steal(benchmarks, g_steal_pointer(&found));
    return true;
}

bool hr_catalog_add_shipped(GPtrArray *benchmarks, const char *prefix, const char *build,
                            GError **error) {
    g_autofree char *folder = g_build_filename(prefix, HR_SUITES_FOLDER, NULL);
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        hr_inquiry inquiry = {.executable = path, .build = build, .timeout_ns = shipped_timeout_ns};
        if (hr_is_executable_file(path) &&
            !hr_catalog_add_executable(benchmarks, &inquiry, error)) {
            return false;
        }
    }
    return true;
}

void hr_catalog_add_command(GPtrArray *benchmarks, const hr_program *program) {
    hr_benchmark *benchmark = hr_benchmark_new(program->name->text, HR_KIND_COMMAND, program);
    offer_allocators(benchmark);
    hr_placeholders_visit(program, add_placeholder_axis, benchmark);
    g_ptr_array_add(benchmarks, benchmark);
}
