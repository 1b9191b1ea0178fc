#include "witness/callgrind.h"

#include "process/prefix.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 32, IGNORED = -1 };

static const struct {
    const char *name;
    hr_event_kind kind;
} events[] = {{"Ir", HR_EXECUTIONS},     {"D1mr", HR_CACHE_MISSES}, {"D1mw", HR_CACHE_MISSES},
              {"Bcm", HR_BRANCH_MISSES}, {"Bim", HR_BRANCH_MISSES}, {"sysCount", HR_SYSTEM_CALLS}};

typedef struct {
    GStringChunk *texts;
    hr_dump *dump;
    int kinds[MOST_COLUMNS];
    GHashTable *objects, *functions; /* by their numbers */
    const char *object;
    hr_context *context;
    hr_call call;
    bool is_in_call; /* the next line of costs is the call's */
    bool is_whole;
} reader;

static void free_context(void *item) {
    hr_context *context = item;
    g_array_unref(context->spots);
    g_array_unref(context->calls);
    g_free(context);
}

static void free_dump(void *item) {
    hr_dump *dump = item;
    g_free(dump->process);
    g_free(dump->label);
    g_ptr_array_unref(dump->contexts);
    g_free(dump);
}

static bool skip(const char **line, const char *prefix) {
    bool is_there = g_str_has_prefix(*line, prefix);
    *line += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* "(7) text" gives a text its number, and "(7)" stands for it from then on. */
static const char *read_name(const reader *self, GHashTable *names, const char *line) {
    char *rest = NULL;
    void *number = GSIZE_TO_POINTER(strtoull(line + (*line != '\0'), &rest, 10));
    if (g_str_has_prefix(rest, ") ")) {
        const char *text = g_str_equal(rest + 2, "???") ? "" : rest + 2;
        g_hash_table_insert(names, number, g_string_chunk_insert_const(self->texts, text));
    }
    return g_hash_table_lookup(names, number) ?: g_string_chunk_insert_const(self->texts, "");
}

static void read_columns(reader *self, const char *line) {
    g_auto(GStrv) names = g_strsplit(line, " ", MOST_COLUMNS);
    for (int column = 0; names[column]; column++) {
        for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
            if (g_str_equal(names[column], events[i].name)) {
                self->kinds[column] = (int)events[i].kind;
            }
        }
    }
}

static void begin_context(reader *self, const char *name) {
    g_autofree char *function = g_strndup(name, strcspn(name, "'"));
    self->context = g_new(hr_context, 1);
    *self->context = (hr_context){self->object, g_string_chunk_insert_const(self->texts, function),
                                  name, g_array_new(FALSE, FALSE, sizeof(hr_spot)),
                                  g_array_new(FALSE, FALSE, sizeof(hr_call))};
    g_ptr_array_add(self->dump->contexts, self->context);
}

static void read_costs(reader *self, const char *line) {
    char *rest = NULL;
    hr_spot spot = {.address = strtoull(line, &rest, 0)};
    for (int column = 0; column < MOST_COLUMNS && *rest == ' '; column++) {
        uint64_t count = strtoull(rest + 1, &rest, 10);
        if (self->kinds[column] != IGNORED) {
            spot.counts[self->kinds[column]] += count;
        }
    }
    if (self->is_in_call) {
        self->call.address = spot.address;
        self->call.object = self->call.object ?: self->object;
        self->call.instructions = spot.counts[HR_EXECUTIONS];
        g_array_append_val(self->context->calls, self->call);
        self->call.object = NULL;
        self->is_in_call = false;
    } else {
        g_array_append_val(self->context->spots, spot);
    }
}

static void read_line(reader *self, const char *line) {
    if (g_ascii_isdigit(*line) && self->context) {
        read_costs(self, line);
    } else if (skip(&line, "ob=")) {
        self->object = read_name(self, self->objects, line);
    } else if (skip(&line, "fn=")) {
        begin_context(self, read_name(self, self->functions, line));
    } else if (skip(&line, "cob=")) {
        self->call.object = read_name(self, self->objects, line);
    } else if (skip(&line, "cfn=")) {
        self->call.callee = read_name(self, self->functions, line);
    } else if (skip(&line, "calls=")) {
        self->call.count = strtoull(line, NULL, 10);
        self->is_in_call = true;
    } else if (skip(&line, "events: ")) {
        read_columns(self, line);
    } else if (skip(&line, "part: ")) {
        self->dump->stretch = (int)strtol(line, NULL, 10);
    } else if (skip(&line, "thread: ")) {
        self->dump->thread = (int)strtol(line, NULL, 10);
    } else if (skip(&line, "desc: Trigger: ") && g_str_has_prefix(line, "dump ") &&
               !self->dump->label) {
        self->dump->label = g_strdup(line);
    } else if (skip(&line, "totals:")) {
        self->is_whole = true;
    }
}

/* Callgrind makes one file as a process starts, and leaves it empty. */
static bool read_dump(hr_execution *execution, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    const char *nothing = g_string_chunk_insert_const(execution->texts, "");
    reader self = {execution->texts,       g_new(hr_dump, 1), .objects = objects,
                   .functions = functions, .object = nothing, .call.callee = nothing};
    *self.dump = (hr_dump){g_strndup(name, strcspn(name, ".-")),
                           .contexts = g_ptr_array_new_with_free_func(free_context)};
    for (int column = 0; column < MOST_COLUMNS; column++) {
        self.kinds[column] = IGNORED;
    }
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, file) > 0) {
        read_line(&self, g_strchomp(line));
    }
    bool is_empty = ftell(file) == 0;
    free(line);
    fclose(file);
    if (is_empty) {
        free_dump(self.dump);
    } else {
        g_ptr_array_add(execution->dumps, self.dump);
    }
    return is_empty || self.is_whole;
}

static int in_order(const void *left, const void *right) {
    const hr_dump *a = *(const hr_dump *const *)left;
    const hr_dump *b = *(const hr_dump *const *)right;
    return strcmp(a->process, b->process) ?: a->stretch - b->stretch ?: a->thread - b->thread;
}

bool hr_execution_read(hr_execution *execution, const char *folder, GError **error) {
    *execution =
        (hr_execution){g_ptr_array_new_with_free_func(free_dump), g_string_chunk_new(1 << 16)};
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        if (!read_dump(execution, folder, *name)) {
            return hr_cannot_measure(error, "Valgrind could not write its counts to %s",
                                     g_get_tmp_dir());
        }
    }
    g_ptr_array_sort(execution->dumps, in_order);
    return true;
}

void hr_execution_clear(hr_execution *execution) {
    g_clear_pointer(&execution->dumps, g_ptr_array_unref);
    g_clear_pointer(&execution->texts, g_string_chunk_free);
}

bool hr_context_is_ours(const hr_context *context) {
    return strstr(context->object, "/" HR_HELPERS_FOLDER "/") ||
           strstr(context->object, "/vgpreload_");
}
