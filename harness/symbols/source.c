#include "symbols/source.h"

#include "symbols/spans.h"

#include <dwarf.h>
#include <libiberty/demangle.h>

#define UNNAMED_NAMESPACE "(anonymous namespace)::"

struct hr_source {
    GArray *units;
    GHashTable *functions; /* the spans of each unit that has been read */
    GHashTable *names;     /* by the entry that declares the function */
};

const char *hr_plain_name(const char *symbol) {
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, "@"));
    g_autofree char *demangled = cplus_demangle(bare, DMGL_AUTO);
    g_autoptr(GString) name = g_string_new(demangled ?: bare);
    static const char *const suffixes[] = {".cold",      ".part.",     ".isra.",
                                           ".constprop", ".lto_priv.", ".llvm."};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        const char *suffix = strstr(name->str, suffixes[i]);
        g_string_truncate(name, suffix ? (size_t)(suffix - name->str) : name->len);
    }
    g_string_replace(name, UNNAMED_NAMESPACE, "", 0);
    g_string_replace(name, "[abi:cxx11]", "", 0);
    g_autofree char *valid = g_utf8_make_valid(g_strdelimit(name->str, "\n", ' '), -1);
    return g_intern_string(valid);
}

hr_source *hr_source_new(Dwarf *dwarf) {
    hr_source *source = g_new(hr_source, 1);
    *source = (hr_source){hr_spans_new(),
                          g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                          g_hash_table_new(NULL, NULL)};
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;) {
        hr_spans_add_entry(source->units, &entry);
    }
    hr_spans_finish(source->units);
    return source;
}

void hr_source_free(hr_source *source) {
    if (source) {
        g_array_unref(source->units);
        g_hash_table_unref(source->functions);
        g_hash_table_unref(source->names);
        g_free(source);
    }
}

/* ---- Names ---- */

static Dwarf_Die declaration_of(Dwarf_Die entry) {
    enum { MOST_HOPS = 8 };
    Dwarf_Attribute link;
    for (int hop = 0; hop < MOST_HOPS && (dwarf_attr(&entry, DW_AT_abstract_origin, &link) ||
                                          dwarf_attr(&entry, DW_AT_specification, &link));
         hop++) {
        dwarf_formref_die(&link, &entry);
    }
    return entry;
}

/* gcc gives no mangled name to what is local to a file, so this spells out its scopes. */
static const char *qualified_name(Dwarf_Die *declaration) {
    g_autoptr(GString) name = g_string_new("");
    Dwarf_Off wanted = dwarf_dieoffset(declaration);
    Dwarf_Die scope;
    Dwarf_Die next;
    dwarf_diecu(declaration, &scope, NULL, NULL);
    while (dwarf_dieoffset(&scope) < wanted && dwarf_child(&scope, &scope) == 0) {
        while (dwarf_siblingof(&scope, &next) == 0 && dwarf_dieoffset(&next) <= wanted) {
            scope = next;
        }
        if (dwarf_diename(&scope)) {
            g_string_append_printf(name, "%s%s", name->len ? "::" : "", dwarf_diename(&scope));
        }
    }
    return hr_plain_name(name->len ? name->str : "?");
}

static const char *name_of(hr_source *source, Dwarf_Die *function) {
    Dwarf_Die declaration = declaration_of(*function);
    const char *name = g_hash_table_lookup(source->names, declaration.addr);
    if (!name) {
        Dwarf_Attribute found;
        const char *mangled =
            dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &found));
        name = mangled ? hr_plain_name(mangled) : qualified_name(&declaration);
        g_hash_table_insert(source->names, declaration.addr, (void *)name);
    }
    return name;
}

/* ---- Frames ---- */

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, attribute, &found), &number);
    return number;
}

static hr_frame frame_in(Dwarf_Die *unit, const char *function, const char *file, int line) {
    Dwarf_Attribute found;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &found));
    bool is_rooted = file && (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder)));
    g_autofree char *path = is_rooted ? g_canonicalize_filename(file, folder) : g_strdup(file);
    g_autofree char *valid = path ? g_utf8_make_valid(path, -1) : NULL;
    return (hr_frame){.place = {function, g_intern_string(valid), file ? line : 0}};
}

/* Moves `scope` to the function that is inlined into it at the address, if there is one. */
static bool enter_inlined(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end;) {
        int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&child, address) != 1) {
            end = dwarf_siblingof(&child, &child);
        } else if (tag == DW_TAG_lexical_block) {
            end = dwarf_child(&child, &child);
        } else {
            *scope = child;
            return true;
        }
    }
    return false;
}

static int add_function(Dwarf_Die *function, void *spans) {
    hr_spans_add_entry(spans, function);
    return DWARF_CB_OK;
}

static const GArray *functions_of(hr_source *source, Dwarf_Die *unit) {
    GArray *spans = g_hash_table_lookup(source->functions, unit->addr);
    if (!spans) {
        Dwarf_Die split = {0};
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        spans = hr_spans_new();
        dwarf_getfuncs(split.addr ? &split : unit, add_function, spans, 0);
        g_hash_table_insert(source->functions, unit->addr, hr_spans_finish(spans));
    }
    return spans;
}

void hr_source_frames(hr_source *source, uint64_t address, GArray *frames) {
    hr_code_span *span = hr_span_at(source->units, address);
    const hr_code_span *function =
        span ? hr_span_at(functions_of(source, &span->entry), address) : NULL;
    if (!function) {
        return;
    }
    Dwarf_Die *unit = &span->entry;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    Dwarf_Die scope = function->entry;
    const char *name = name_of(source, &scope);
    for (; enter_inlined(&scope, address); name = name_of(source, &scope)) {
        const char *file = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
        hr_frame caller = frame_in(unit, name, file, (int)number_of(&scope, DW_AT_call_line));
        g_array_append_val(frames, caller);
    }
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    dwarf_lineno(row, &line);
    hr_frame innermost = frame_in(unit, name, dwarf_linesrc(row, NULL, NULL), line);
    g_array_append_val(frames, innermost);
}
