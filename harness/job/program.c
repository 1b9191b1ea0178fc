#include "job/program.h"

#include "support/glob.h"
#include "support/text.h"

bool hr_values_have(const hr_values *values, const char *text) {
    return HR_FIND(hr_yaml_node, value, HR_NODES(values), g_strcmp0(value->text, text) == 0);
}

bool hr_globs_match(const hr_values *globs, const char *name) {
    return !globs->count ||
           HR_FIND(hr_yaml_node, glob, HR_NODES(globs), hr_glob_matches(glob->text, name));
}

static const char placeholder[] = "\\{(\\{[\\w-]+\\})\\}|(?<!\\$)\\{([^\\W\\d][\\w-]*)\\}";

enum { ESCAPED_GROUP = 1, AXIS_GROUP = 2 };

typedef struct {
    hr_placeholder_lookup lookup;
    void *context;
    bool lacks_value;
} filling;

static gboolean fill_one(const GMatchInfo *match, GString *out, void *data) {
    filling *fill = data;
    g_autofree char *escaped = g_match_info_fetch(match, ESCAPED_GROUP);
    g_autofree char *axis = g_match_info_fetch(match, AXIS_GROUP);
    const char *value = *escaped ? escaped : fill->lookup(axis, fill->context);
    fill->lacks_value |= !value;
    g_string_append(out, value ?: "");
    return FALSE;
}

char *hr_placeholders_fill(const char *text, hr_placeholder_lookup lookup, void *context) {
    filling fill = {lookup, context, false};
    g_autofree char *filled =
        g_regex_replace_eval(hr_regex(placeholder, 0), text, -1, 0, 0, fill_one, &fill, NULL);
    return fill.lacks_value ? NULL : g_steal_pointer(&filled);
}

static gboolean escape_one(const GMatchInfo *match, GString *out, void *kept) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append_printf(out, kept && g_strv_contains(kept, name) ? "{%s}" : "{{%s}}", name);
    return FALSE;
}

char *hr_placeholders_escape(const char *text, const char *const *kept) {
    const GRegex *braces = hr_regex("\\{([\\w-]+)\\}", 0);
    return g_regex_replace_eval(braces, text, -1, 0, 0, escape_one, (void *)kept, NULL);
}

typedef struct {
    hr_placeholder_visitor visit;
    const hr_yaml_node *place;
    void *context;
} visiting;

static const char *visit_one(const char *axis, void *data) {
    const visiting *walk = data;
    walk->visit(axis, walk->place, walk->context);
    return "";
}

void hr_placeholders_visit(const hr_program *program, hr_placeholder_visitor visit, void *context) {
    const hr_yaml_node *variables = program->environment ?: &(hr_yaml_node){0};
    const hr_values lists[] = {
        program->words,
        program->preparation,
        {NULL, (const hr_yaml_node *const *)variables->items, variables->count},
        {NULL, &program->directory, program->directory != NULL},
        {NULL, &program->input, program->input != NULL}};
    for (const hr_values *list = lists; list < lists + G_N_ELEMENTS(lists); list++) {
        for (unsigned i = 0; i < list->count; i++) {
            visiting walk = {visit, list->values[i], context};
            g_free(hr_placeholders_fill(walk.place->text, visit_one, &walk));
        }
    }
}

void hr_process_add_program(hr_process *process, const hr_program *program,
                            hr_placeholder_lookup lookup, void *context) {
    for (unsigned i = program->executable ? 0 : 1; i < program->words.count; i++) {
        char *word = hr_placeholders_fill(program->words.values[i]->text, lookup, context);
        if (word) {
            g_ptr_array_add(process->words, word);
        }
    }
    const hr_yaml_node *variables = program->environment;
    for (unsigned i = 0; variables && i < variables->count; i++) {
        g_autofree char *value = hr_placeholders_fill(variables->items[i]->text, lookup, context);
        if (value) {
            hr_pairs_set(&process->environment, variables->keys[i]->text, value);
        }
    }
}
