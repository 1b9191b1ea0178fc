#include "symbols/symbols.h"

#include "symbols/source.h"
#include "symbols/spans.h"

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

enum { MOST_OPEN_OBJECTS = 64 };

/* As patterns. The debug information of such a library is large, and of no use to the user. */
static const char *const system_objects[] = {"/usr/lib/*.so*",
                                             "/usr/lib64/*.so*",
                                             "/lib/*.so*",
                                             "/lib64/*.so*",
                                             "linux-vdso*",
                                             "*/libstdc++.so*",
                                             "*/libgcc_s.so*",
                                             "*/libc++.so*",
                                             "*/libbenchmark.so*",
                                             "*/libexec/heaprig/helpers/*",
                                             NULL};
static const char *const system_files[] = {
    "/usr/include/*", "/usr/lib/*", "*/include/c++/*", "*/benchmark/benchmark.h", "/rustc/*", NULL};
static const char *const system_functions[] = {"std::*", "__gnu_cxx::*", NULL};

typedef struct {
    struct stat status; /* a later build may take its path */
    Dwfl *session;
    Dwfl_Module *code; /* NULL, unless it is the user's own */
    GArray *symbols;
    hr_source *source; /* or NULL */
    hr_frame nameless;
    GHashTable *frames; /* by address */
} object_file;

static bool matches(const char *const *patterns, const char *text) {
    while (*patterns && !g_pattern_match_simple(*patterns, text)) {
        patterns++;
    }
    return *patterns != NULL;
}

bool hr_is_system_object(const char *path) {
    return matches(system_objects, path);
}

/* Where this variable is set, libdw would ask a server for what it does not find here. */
static int find_local_debug_file(Dwfl_Module *module, void **data, const char *name,
                                 Dwarf_Addr base, const char *path, const char *link,
                                 GElf_Word checksum, char **found) {
    static const char variable[] = "DEBUGINFOD_URLS";
    g_autofree char *servers = g_strdup(g_getenv(variable));
    g_unsetenv(variable);
    int file = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (servers) {
        g_setenv(variable, servers, TRUE);
    }
    return file;
}

static GArray *read_symbols(Dwfl_Module *module) {
    GArray *symbols = hr_spans_new();
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        hr_code_span span = {0};
        span.symbol = dwfl_module_getsym_info(module, i, &symbol, &span.start, NULL, NULL, NULL);
        if (span.symbol && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
            span.end = span.start + symbol.st_size;
            g_array_append_val(symbols, span);
        }
    }
    return hr_spans_finish(symbols);
}

/* Two builds may differ in a library's version, and in the whole name of an executable. */
static const char *name_for_all_of(const char *path) {
    g_autofree char *base = g_filename_display_basename(path);
    const char *suffix = strstr(base, ".so");
    bool is_installed = g_str_has_prefix(path, "/usr/") || g_str_has_prefix(path, "/bin/");
    g_autofree char *name = suffix ? g_strdup_printf("[%.*s.so]", (int)(suffix - base), base)
                                   : g_strdup_printf("[%s]", is_installed ? base
                                                             : *path      ? "program"
                                                                          : "unknown");
    return hr_plain_name(name);
}

static object_file *open_object(const char *path, const struct stat *status) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_local_debug_file};
    g_autofree char *real = realpath(path, NULL);
    bool is_system = !*path || matches(system_objects, real ?: path);
    object_file *object = g_new(object_file, 1);
    *object = (object_file){*status, dwfl_begin(&callbacks),
                            .nameless = {{.function = name_for_all_of(real ?: path)}, is_system},
                            .frames = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                                            (GDestroyNotify)g_array_unref)};
    Dwfl_Module *module = real && S_ISREG(status->st_mode)
                              ? dwfl_report_elf(object->session, real, real, -1, 0, true)
                              : NULL;
    dwfl_report_end(object->session, NULL, NULL);
    object->symbols = read_symbols(module);
    object->code = is_system ? NULL : module;
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(object->code, &bias);
    object->source = dwarf ? hr_source_new(dwarf) : NULL;
    return object;
}

static void close_object(void *item) {
    object_file *object = item;
    g_hash_table_unref(object->frames);
    hr_source_free(object->source);
    g_array_unref(object->symbols);
    dwfl_end(object->session);
    g_free(object);
}

static object_file *object_at(const char *path) {
    static GHashTable *objects;
    objects = objects ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_object);
    struct stat status = {0};
    stat(path, &status);
    object_file *object = g_hash_table_lookup(objects, path);
    if (!object || object->status.st_ino != status.st_ino ||
        object->status.st_ctim.tv_sec != status.st_ctim.tv_sec ||
        object->status.st_ctim.tv_nsec != status.st_ctim.tv_nsec) {
        if (g_hash_table_size(objects) >= MOST_OPEN_OBJECTS) {
            g_hash_table_remove_all(objects);
        }
        object = open_object(path, &status);
        g_hash_table_insert(objects, g_strdup(path), object);
    }
    return object;
}

static GArray *find_frames(const object_file *object, uint64_t address) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(hr_frame));
    if (object->source) {
        hr_source_frames(object->source, address, frames);
    }
    if (frames->len == 0) {
        const hr_code_span *span = hr_span_at(object->symbols, address);
        hr_frame frame = object->nameless;
        frame.place.function = span ? hr_plain_name(span->symbol) : frame.place.function;
        /* Where there is debug information, only the linker's stubs have no name. */
        frame.is_system |= !span && object->source;
        g_array_append_val(frames, frame);
    }
    HR_EACH(hr_frame, frame, frames) {
        frame->is_system |= frame->place.file ? matches(system_files, frame->place.file)
                                              : matches(system_functions, frame->place.function);
    }
    return frames;
}

static void append_frames(object_file *object, uint64_t address, GArray *frames) {
    GArray *found = g_hash_table_lookup(object->frames, &address);
    if (!found) {
        found = find_frames(object, address);
        g_hash_table_insert(object->frames, g_memdup2(&address, sizeof address), found);
    }
    g_array_append_vals(frames, found->data, found->len);
}

void hr_frames_at(const char *object, uint64_t address, GArray *frames) {
    append_frames(object_at(object), address, frames);
}

/* The function that the instruction which ends at `last` calls directly, or NULL. */
static const hr_code_span *called_at(const object_file *object, uint64_t last) {
    enum { CALL_BYTES = 5, X86_CALL = 0xe8, ARM_CALL = 0x25 };
    Dwarf_Addr offset = last;
    Dwarf_Addr bias = 0;
    Elf_Scn *section =
        object->code ? dwfl_module_address_section(object->code, &offset, &bias) : NULL;
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf || offset >= data->d_size || offset < CALL_BYTES) {
        return NULL;
    }
    const unsigned char *bytes = (const unsigned char *)data->d_buf + offset + 1 - CALL_BYTES;
    uint32_t word = 0;
    memcpy(&word, bytes + 1, sizeof word);
#ifdef __aarch64__
    uint64_t target = word >> 26 == ARM_CALL ? last - 3 + (uint64_t)((int32_t)(word << 6) >> 4) : 0;
#else
    uint64_t target = *bytes == X86_CALL ? last + 1 + (uint64_t)(int32_t)word : 0;
#endif
    const hr_code_span *span = hr_span_at(object->symbols, target);
    return span && span->start == target ? span : NULL;
}

/* A function that ends by jumping to another has left the stack, but the call still names it.
 * `inner` is the next address on the stack, or 0 if that is in another file. */
static void append_departed(object_file *caller, uint64_t call, uint64_t inner, GArray *frames) {
    const hr_code_span *called = called_at(caller, call);
    const hr_code_span *running = hr_span_at(caller->symbols, inner);
    if (called && called != running &&
        (!running || hr_plain_name(running->symbol) != hr_plain_name(called->symbol))) {
        guint depth = frames->len;
        append_frames(caller, called->start, frames);
        g_array_set_size(frames, depth + 1);
    }
}

/* The measured program could write to the table, so nothing in it is trusted. */
void hr_profile_add_captured(GArray *profile, const hr_metric *metric, const hr_stack_table *table,
                             const hr_stack *stack, double value) {
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(hr_frame));
    object_file *object = NULL;
    hr_code_address previous = {0};
    for (unsigned i = MIN(stack->depth, HR_MOST_FRAMES); i-- > 0;) {
        hr_code_address each = stack->frames[i];
        bool stays = object && each.object == previous.object;
        if (object) {
            append_departed(object, previous.address, stays ? each.address : 0, frames);
        }
        if (!stays) {
            g_autofree char *path =
                g_strndup(table->objects[each.object % HR_MOST_OBJECTS], sizeof *table->objects);
            object = object_at(path);
        }
        append_frames(object, each.address, frames);
        previous = each;
    }
    if (frames->len == 0) {
        hr_frames_at("", 0, frames);
    }
    hr_profile_add_stack(profile, metric, frames, value);
}
